"""Every decision about how a file is read, as data. Following a plan takes no guess."""

from collections.abc import Mapping
from typing import Literal

import msgspec

from .read_settings import ReadSettings
from .settings import Role

Why = Literal[
    "above the table",
    "under the column names",
    "without data",
    "of summary figures",
    "of codes for the columns",
    "flagged by the export",
]
Notation = Literal["number", "percent", "magnitude", "flagged", "numbered"]
Topic = Literal[
    "header",
    "heading kept",
    "decimal",
    "second table",
    "matrix",
    "not a matrix",
    "transposed",
    "not transposed",
    "pivoted",
    "not pivoted",
    "summary kept",
    "dash is zero",
    "dash is missing",
    "absent is zero",
    "answers",
]


class PlannedRow(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A row of the file that is no sample."""

    row: int  # counted from 1
    why: Why
    text: str  # how it starts


class PlannedCode(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A number that is taken to mean missing, unasked."""

    value: float
    columns: tuple[str, ...]
    cells: int
    settings: tuple[str, ...]  # the entries of `missing_codes` that would do the same


class Guess(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The evidence for a decision that no setting asked for."""

    topic: Topic
    evidence: str
    doubtful: bool = False  # whether the other reading is plausible too
    other: tuple[str, ...] = ()  # what the other reading needs, such as its columns


class ReadPlan(ReadSettings, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """The settings with every guess filled in, and the decisions that follow from them.

    Columns that are not mentioned hold plain numbers, so a wide table has a short plan.
    """

    # Cells -> table. Rows are counted from 1, and columns from 0.
    names: tuple[str, ...] = ()  # one for each column of the file, blank where it has none
    header: tuple[str, ...] = ()  # the header row alone, where `names` joins it with a second
    second_header_row: int | None = None
    first_row: int = 1
    last_row: int | None = None
    left_out: tuple[PlannedRow, ...] = ()
    text_columns: tuple[int, ...] = ()
    comma_columns: tuple[int, ...] = ()
    units: Mapping[int, str] = {}
    aligned: bool = False  # parted by spaces, so a short row does not show which cell it lacks

    # Table -> one row a sample. Columns go by their names in the file.
    notations: Mapping[str, Notation] = {}
    summaries: tuple[PlannedRow, ...] = ()  # these stay in the Dataset, outside the fit
    known_export: str | None = None
    annotation_columns: Mapping[str, int] = {}  # of a transposed table, with their places

    # Values and roles. Columns go by their names before `rename`.
    codes: tuple[PlannedCode, ...] = ()
    orders: Mapping[str, tuple[str, ...]] = {}  # the levels that count as 1, 2, 3, ...
    roles: Mapping[str, Role] = {}  # of all but the variables; the first group colours the plots
    reasons: Mapping[str, str] = {}  # why a number is not a variable
    possible_codes: tuple[str, ...] = ()  # variables that may be no measurements
    among_labels: tuple[str, ...] = ()  # variables that text parts from most of the others

    guesses: tuple[Guess, ...] = ()

    @property
    def settings(self) -> ReadSettings:
        """The part that a user can set."""
        return ReadSettings(**{it: getattr(self, it) for it in ReadSettings.__struct_fields__})

    def for_new_rows(self) -> ReadSettings:
        """What another file needs to give the same names and numbers, whatever its layout."""
        return ReadSettings(
            dash="zero" if self.dash == "zero" else None,
            long=self.long,
            column_types=(
                *(it for it in self.column_types if it[1] == "number"),
                *((name, "fraction") for name, its in self.notations.items() if its == "percent"),
            ),
            rename=self.rename,
            relabel=self.relabel,
            level_order=tuple((name, "|".join(order)) for name, order in self.orders.items()),
        )
