"""What a caller may pass as a table: a DataFrame, an array or a path."""

import os
from collections.abc import Collection, Hashable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pca_analysis.data.dataset import AnySource, FrameSource, Source
from pca_analysis.data.notices import counted, listed
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.model.fit import Fit
from pca_analysis.reading import read_dataset
from pca_core.arrays import Floats
from pca_core.errors import InputError

TableLike = Any  # a pandas or polars DataFrame, a 2-D array, or the path of a file

_ROWS_SEARCHED_FOR_IDS = 1000


@dataclass(frozen=True)
class Given:
    """A source, with what its results need in order to carry the caller's own labels."""

    source: AnySource
    index: pd.Index | None = None
    labels: Mapping[str, Hashable] = field(default_factory=dict)  # of the columns, by their text
    id: str | None = None  # the column that was made from the index
    is_array: bool = False

    @property
    def read_changes(self) -> Mapping[str, Any]:
        """A table in memory has its rows as its owner wants them."""
        return {"samples_in": "rows"} if isinstance(self.source, FrameSource) else {}

    def with_index_as_id(self) -> "Given":
        if self.id or self.index is None or not isinstance(self.source, FrameSource):
            return self
        name = as_text(self.index.name or "id")
        while name in self.labels:
            name += "_"
        ids = self.index.map(as_text) if isinstance(self.index, pd.MultiIndex) else self.index
        frame = pd.concat([pd.Series(ids, name=name), self.source.frame], axis="columns")
        return replace(self, source=FrameSource(frame, self.source.name), id=name)

    def named(self, read: ReadSettings) -> "Given":
        """With even a plain index as its id, unless a column has ids or the rows are reshaped."""
        if self.id or not isinstance(self.source, FrameSource):
            return self
        start = self.source.frame.iloc[:_ROWS_SEARCHED_FOR_IDS]
        if read.long or read.samples_in == "columns" or read.content == "matrix":
            return self
        dataset = (
            None if self.is_array else read_dataset(FrameSource(start, self.source.name), read)
        )
        has_own = dataset and (dataset.is_matrix or "id" in dataset.roles.values())
        return self if has_own else self.with_index_as_id()

    def as_sheet_of(self, data: "Given") -> "Given":
        """A sample sheet's plain index is its key, if the data go by theirs and no column is."""
        sheet = self.source
        if self.id or not (data.id and isinstance(sheet, FrameSource)):
            return self
        assert self.index is not None and data.index is not None
        if self.labels.keys() & {data.id, *data.labels} or not self.index.isin(data.index).any():
            return self
        whole = sheet.frame.select_dtypes("integer")
        rivals = [name for name, it in whole.items() if it.is_unique and it.isin(data.index).any()]
        if rivals and not self.index.equals(data.index):
            raise InputError(
                f"Both the sample sheet's index and its column {rivals[0]!r} could name the rows. "
                "Give the two tables' ids the same name, with set_index or rename_axis."
            )
        return self.with_index_as_id()

    def boolean_orders(self, wanted: Collection[str]) -> list[tuple[str, str]]:
        """Booleans are groups, so it takes an order to fit those that are `wanted`."""
        if not isinstance(self.source, FrameSource):
            return []
        frame = self.source.frame
        return [(it, "False|True") for it in wanted if it in frame and frame[it].dtype.kind == "b"]

    def check_width(self, fit: Fit) -> None:
        """An array's columns have only their places to go by."""
        if self.is_array and list(self.labels)[-1:] != [fit.recipe.last_column]:
            raise InputError(
                f"An array of {counted(len(self.labels), 'column')} does not match the fitted "
                "table. Pass a DataFrame, whose columns are matched by name."
            )


def given_table(data: TableLike, name: str = "The table") -> Given:
    if isinstance(data, str | os.PathLike):
        return Given(Source.at(Path(data)))
    frame = data.to_pandas() if hasattr(data, "to_pandas") else data
    if is_array := not isinstance(frame, pd.DataFrame):
        frame = _array_as_frame(frame)
    names = [as_text(label) for label in frame.columns]
    if len(labels := dict(zip(names, frame.columns, strict=True))) < len(names):
        repeated = pd.Index(names)[pd.Index(names).duplicated()].unique().tolist()
        raise InputError(f"Columns are known by name, and {listed(repeated)} is used twice.")
    source = FrameSource(frame.set_axis(names, axis="columns").reset_index(drop=True), name)
    given = Given(source, frame.index, labels, is_array=is_array)
    is_plain = frame.index.name is None and frame.index.dtype.kind in "iu"
    return given if is_plain else given.with_index_as_id()


def as_text(label: object) -> str:
    """The name of a column or a row. That of a MultiIndex is its parts, with spaces between."""
    return " ".join(map(str, label)).strip() if isinstance(label, tuple | list) else str(label)


def _array_as_frame(data: object) -> pd.DataFrame:
    try:
        values: Floats = np.ma.asarray(data, dtype=float).filled(np.nan)
    except (TypeError, ValueError):
        values = np.empty(0)
    if values.ndim != 2 or np.iscomplexobj(data):  # type: ignore[arg-type]
        raise InputError(
            "Pass a DataFrame, a two-dimensional array of real numbers or the path of a file, "
            f"not this {type(data).__name__}."
        )
    return pd.DataFrame(values, columns=[f"V{j + 1}" for j in range(values.shape[1])])
