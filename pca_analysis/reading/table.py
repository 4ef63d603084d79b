"""A file's table as it is laid out, before anyone knows which way its samples run."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pca_core.arrays import Ints

from ..data.dataset import Dataset
from ..data.notices import Notice, counted, listed
from .numbers import INFINITY

UNNAMED = "Unnamed: "


@dataclass(frozen=True)
class Unreadable:
    """Cells of numeric columns that hold neither a number nor a known mark for missing."""

    rows: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    columns: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    text: pa.Array = field(default_factory=lambda: pa.array([], pa.string()))


@dataclass(frozen=True)
class RawTable:
    dataset: Dataset  # with no roles yet, and `numbers` still writable
    named: bool = True  # whether the column names come from the file
    subheadings: tuple[Sequence[str], ...] = ()  # rows between the header and the numbers
    unreadable: Unreadable = field(default_factory=Unreadable)
    ragged: tuple[Notice, ...] = ()  # kept apart, because half a matrix is rightly ragged

    def notices(self) -> list[Notice]:
        """What is left to say once the table is taken as one sample a row."""
        skipped = left_out(self.subheadings, "under the column names")
        return [*skipped, *self.ragged, *self._unreadable_notices()]

    def _unreadable_notices(self) -> list[Notice]:
        cells, names = self.unreadable, self.dataset.numeric
        if not (count := len(cells.rows)):
            return []
        places = [
            f"{quoted(text)} (row {row + 1:,} of {names[column]})"
            for text, row, column in zip(
                cells.text[:3].to_pylist(), cells.rows, cells.columns, strict=False
            )
        ]
        if count > len(places):
            places.append(f"{count - len(places):,} more")
        cause = "is not a number and counts" if count == 1 else "are not numbers and count"
        text = f"{counted(count, 'cell')} {cause} as missing: {listed(places)}."
        if pc.any(pc.match_substring_regex(cells.text, INFINITY)).as_py():
            text += " An infinite value usually comes from a division by zero or the log of zero."
        return [Notice(text, "warning")]


def left_out(rows: Sequence[Sequence[str]], where: str) -> list[Notice]:
    """The notice for rows that hold something, though not a sample."""
    if not rows:
        return []
    starts = [quoted(" ".join(filter(None, row[:12])) or "…") for row in rows]
    return [Notice(f"Left out {counted(len(rows), 'row')} {where}: {listed(starts, 3)}.")]


def quoted(text: str) -> str:
    return f"'{text}'" if len(text) <= 40 else f"'{text[:39]}…'"


def unique_names(names: Iterable[str]) -> tuple[str, ...]:
    """Blank and repeated names mended as pandas does: 'Unnamed: 0', and 'x', 'x.1'."""
    mended = [name or f"{UNNAMED}{place}" for place, name in enumerate(names)]
    taken = set(mended)
    if len(taken) == len(mended):
        return tuple(mended)
    repeats: dict[str, int] = {}
    for place, name in enumerate(mended):
        if name in repeats:
            while mended[place] in taken:
                repeats[name] += 1
                mended[place] = f"{name}.{repeats[name]}"
            taken.add(mended[place])
        repeats.setdefault(name, 0)
    return tuple(mended)


def numbered_names(count: int) -> tuple[str, ...]:
    return tuple(f"V{place}" for place in range(1, count + 1))


def categorical(cells: pa.Array | Sequence[str], missing: Sequence[str] = ()) -> pd.Categorical:
    """Text as typed, with levels in order of appearance. Only blanks and `missing` are missing."""
    text = cells if isinstance(cells, pa.Array) else pa.array(cells, pa.string())
    coded = text.dictionary_encode("encode")
    levels, codes = coded.dictionary, coded.indices.to_numpy()
    present = ~np.asarray(pc.is_in(levels, pa.array(["", None, *missing])))
    if not present.all():
        levels, codes = levels.filter(present), np.where(present, present.cumsum() - 1, -1)[codes]
    return pd.Categorical.from_codes(codes, pd.Index(pd.array(levels, dtype="str")), validate=False)


def number_label(value: float) -> str:
    """A number as a name: 1100, not 1100.0."""
    return "" if np.isnan(value) else repr(float(value)).removesuffix(".0")


def understanding(dataset: Dataset, **guesses: Any) -> Dataset:
    return replace(dataset, understood=msgspec.structs.replace(dataset.understood, **guesses))


def with_notices(dataset: Dataset, *notices: Notice) -> Dataset:
    return replace(dataset, notices=(*dataset.notices, *notices))
