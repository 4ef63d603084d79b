"""What a user can say about how a file is read. `None` means "decide for me"."""

from collections.abc import Iterable
from typing import Annotated, Literal, TypeVar

import msgspec
from msgspec import Meta

Value = TypeVar("Value")
Number = Annotated[int, Meta(ge=1, le=1_000_000_000)]


class ReadSettings(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """File -> Dataset."""

    separator: Annotated[
        Literal["comma", "semicolon", "tab", "pipe", "spaces"] | None,
        Meta(description="What stands between the cells of a text file."),
    ] = None
    decimal: Annotated[Literal["point", "comma"] | None, Meta(description="The decimal mark.")] = (
        None
    )
    encoding: Annotated[
        str | None, Meta(description="The text encoding, such as utf-8, cp1252 or shift_jis.")
    ] = None
    header_row: Annotated[
        Annotated[int, Meta(ge=0, le=10_000)] | None,
        Meta(description="The row that holds the column names, counted from 1; 0 for none."),
    ] = None
    sheet: Annotated[str | None, Meta(description="The sheet of a workbook.")] = None
    samples_in: Annotated[
        Literal["rows", "columns"] | None,
        Meta(description="Whether each sample is a row or a column of the file."),
    ] = None
    content: Annotated[
        Literal["samples", "matrix"] | None,
        Meta(description="Measured samples, or a covariance or correlation matrix."),
    ] = None
    missing_codes: Annotated[
        tuple[str, ...],
        Meta(description="More values that mean missing, such as -999 or COLUMN=-999."),
    ] = ()
    guess_missing_codes: Annotated[
        bool, Meta(description="Take a code such as -999 as missing when it plainly is one.")
    ] = True
    dash: Annotated[
        Literal["missing", "zero"] | None,
        Meta(description="What a lone dash, or a pair that a long table omits, means."),
    ] = None
    long: Annotated[
        tuple[str, ...],
        Meta(description="Pivot a table with a row for each measurement, as ID,NAME,VALUE."),
    ] = ()
    skip_rows: Annotated[
        tuple[Number, ...], Meta(description="Rows of the file to leave out, counted from 1.")
    ] = ()
    keep_rows: Annotated[
        tuple[Number, ...],
        Meta(description="Rows of the file to bring back as data, counted from 1."),
    ] = ()
    skip_columns: Annotated[
        tuple[Number, ...],
        Meta(description="With samples in columns, columns of the file that are none, from 1."),
    ] = ()
    keep_columns: Annotated[
        tuple[Number, ...],
        Meta(description="With samples in columns, columns of the file to bring back, from 1."),
    ] = ()
    label_column: Annotated[
        str | None,
        Meta(description="With samples in columns, the column that names the variables."),
    ] = None
    column_types: Annotated[
        tuple[tuple[str, Literal["number", "fraction", "text", "as-typed"]], ...],
        Meta(description="How a column is read, as COLUMN=number, fraction, text or as-typed."),
    ] = ()
    column_decimals: Annotated[
        tuple[tuple[str, Literal["point", "comma"]], ...],
        Meta(description="One column's decimal mark, as COLUMN=point or comma."),
    ] = ()
    rename: Annotated[
        tuple[tuple[str, str], ...], Meta(description="A column's new name, as OLD=NEW.")
    ] = ()
    relabel: Annotated[
        tuple[tuple[str, str], ...],
        Meta(description="A level's new name, as COLUMN=OLD|NEW. Levels of one name merge."),
    ] = ()
    level_order: Annotated[
        tuple[tuple[str, str], ...],
        Meta(description="The order of levels, as COLUMN=LOW|MID|HIGH; fitted, they are 1, 2, 3."),
    ] = ()

    def names_of(self, column: str) -> set[str]:
        """A setting may call a column by its name in the file, or by its new one."""
        new = dict(self.rename)
        return {new.get(column, column)} | ({column} - set(new.values()))

    def decimal_of(self, column: str) -> str | None:
        return [self.decimal, *self.chosen_for(column, self.column_decimals)][-1]

    def chosen_for(self, column: str, pairs: Iterable[tuple[str, Value]]) -> list[Value]:
        """What a setting of pairs says of a column of the file, the latest last."""
        return [value for name, value in pairs if name in self.names_of(column)]
