"""A table as it was understood: one row a sample, numbers in one block, text beside it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np
import pandas as pd

from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError

from .notices import Notice
from .read_plan import ReadPlan
from .read_settings import ReadSettings
from .settings import Role


@dataclass(frozen=True)
class Source:
    """A file on disk, and the name that its user knows it by."""

    path: Path
    name: str

    @classmethod
    def at(cls, path: Path) -> "Source":
        if not (path := path.expanduser()).is_file():
            raise InputError(
                f"{path} is not a file." if path.exists() else f"There is no file {path}."
            )
        return cls(path, path.name)

    def open(self) -> BinaryIO:
        return self.path.open("rb")


@dataclass(frozen=True, eq=False)
class FrameSource:
    """A table in memory, whose column names are unique text and whose index is not used."""

    frame: pd.DataFrame
    name: str

    def open(self) -> BinaryIO:
        """As a Parquet file."""
        return BytesIO(
            pd.DataFrame({name: _storable(it) for name, it in self.frame.items()}).to_parquet(
                index=False
            )
        )


def _storable(column: pd.Series) -> pd.Series:
    """Parquet has no sparse numbers, intervals or mixed objects; the last two are read as text."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        return column.astype("str").astype(
            pd.CategoricalDtype(column.cat.categories.map(str).unique())
        )
    if isinstance(column.dtype, pd.SparseDtype):
        return pd.Series(column.to_numpy())
    return column if column.dtype.kind in "biufM" else column.astype("str")


AnySource = Source | FrameSource


@dataclass(frozen=True)
class BelowLimit:
    """Cells such as '<0.05' or '< LOD', which are NaN in `Dataset.numbers`."""

    rows: Ints
    columns: Ints  # positions in `Dataset.numbers`
    limits: Floats  # NaN where the cell does not state its limit


@dataclass(frozen=True, eq=False)
class Dataset:
    """A row's position here is its identity: it is never renumbered."""

    name: str
    columns: tuple[str, ...]  # unique names, in the file's order; V1, V2, ... without a header
    numeric: tuple[str, ...]  # the columns of `numbers`
    numbers: Floats  # rows x numeric, read-only, NaN where missing
    text: Mapping[str, pd.Categorical]  # every other column; one with an order is in both
    roles: Mapping[str, Role]  # suggested, for every column; the first group colours the plots
    reasons: Mapping[str, str] = field(default_factory=dict)  # why a number is not a variable
    times: Mapping[str, np.ndarray] = field(default_factory=dict)  # dates, also as datetime64
    plan: ReadPlan = field(default_factory=ReadPlan)
    file_format: str = "text"
    sheets: tuple[str, ...] = ()
    below_limit: BelowLimit | None = None
    image_size: tuple[int, int] | None = None  # width and height, when the rows are pictures
    notices: tuple[Notice, ...] = ()
    drawn: tuple[str, ...] = ()  # groups that were drawn from the result, and so cannot test it
    crosses: Mapping[str, tuple[str, str]] = field(default_factory=dict)  # with their two parts
    # The words that stand among a column's numbers, by row. They are NaN in `numbers`.
    words: Mapping[str, pd.Series] = field(default_factory=dict)
    # Other names for the columns, such as gene symbols or questions, under their own heading.
    annotations: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    # Each sample's row and each name's column in the file, from 1; the reverse when transposed.
    row_origins: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    column_origins: Mapping[str, int] = field(default_factory=dict)

    @property
    def n_rows(self) -> int:
        return len(self.numbers)

    @property
    def understood(self) -> ReadSettings:
        """The settings, with every guess filled in."""
        return self.plan.settings

    @property
    def guessed_codes(self) -> tuple[str, ...]:
        """The numbers that were taken to mean missing, as entries of `missing_codes`."""
        return tuple(entry for code in self.plan.codes for entry in code.settings)

    @cached_property
    def summary_rows(self) -> Ints:
        """The rows that seem to be totals or averages, and so stay out of a fit."""
        rows = [] if self.plan.samples_in == "columns" else self.plan.summaries
        return np.flatnonzero(np.isin(self.row_origins, [it.row for it in rows]))

    @property
    def is_matrix(self) -> bool:
        """Whether `numbers` is a covariance or correlation matrix, not samples."""
        return self.plan.content == "matrix"

    @cached_property
    def position(self) -> Mapping[str, int]:
        """Where each numeric column is in `numbers`."""
        return {name: index for index, name in enumerate(self.numeric)}


def as_amounts(labels: pd.Categorical) -> Floats:
    """Each label as the number that it spells, or NaN."""
    levels = pd.to_numeric(list(labels.categories), errors="coerce")
    amounts: Floats = np.append(levels, np.nan)[labels.codes]
    return amounts
