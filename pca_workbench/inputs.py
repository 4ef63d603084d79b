"""What a caller may pass as a table: a DataFrame, an array or a path."""

import os
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pca_analysis.data.dataset import AnySource, FrameSource, Source
from pca_analysis.data.notices import counted, listed
from pca_analysis.model.fit import Fit
from pca_core.arrays import Floats
from pca_core.errors import InputError

TableLike = Any  # a pandas or polars DataFrame, a 2-D array, or the path of a file

# A table in memory has its rows as its owner wants them.
AS_GIVEN = {"samples_in": "rows"}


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
        return AS_GIVEN if isinstance(self.source, FrameSource) else {}

    def check_width(self, fit: Fit) -> None:
        """An array's columns have only their places to go by."""
        names = fit.recipe.preparation.inputs if fit.saved else fit.dataset.columns
        if self.is_array and list(self.labels)[-1:] != list(names[-1:]):
            raise InputError(
                f"An array of {counted(len(self.labels), 'column')} does not match the model's "
                f"columns, {listed(names)}. Pass a DataFrame, whose columns are matched by name."
            )


def given_table(data: TableLike, name: str = "The table") -> Given:
    if isinstance(data, str | os.PathLike):
        return Given(Source.at(Path(data).expanduser()))
    frame = data.to_pandas() if hasattr(data, "to_pandas") else data
    if is_array := not isinstance(frame, pd.DataFrame):
        frame = _array_as_frame(frame)
    names = [_as_text(label) for label in frame.columns]
    if len(labels := dict(zip(names, frame.columns, strict=True))) < len(names):
        repeated = pd.Index(names)[pd.Index(names).duplicated()].unique().tolist()
        raise InputError(f"Columns are known by name, and {listed(repeated)} is used twice.")
    index, id_name = frame.index, None
    frame = frame.set_axis(names, axis="columns").reset_index(drop=True)
    if index.name is not None or not index.equals(frame.index):
        id_name = _as_text(index.name or "index")
        while id_name in labels:
            id_name += "_"
        ids = index.map(_as_text) if isinstance(index, pd.MultiIndex) else index
        frame = pd.concat([pd.Series(ids, name=id_name), frame], axis="columns")
    return Given(FrameSource(frame, name), index, labels, id_name, is_array)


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


def _as_text(label: Hashable) -> str:
    return " ".join(map(str, label)).strip() if isinstance(label, tuple) else str(label)
