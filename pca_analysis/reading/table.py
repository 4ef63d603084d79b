"""A file's table as it is laid out, before anyone knows which way its samples run."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pca_core.arrays import Floats, Ints, Mask

from ..data.dataset import BelowLimit, Dataset
from ..data.notices import Notice
from ..data.read_plan import Guess, PlannedRow, ReadPlan, Why
from .cells import Cells

UNNAMED = "Unnamed: "
DASHES = pa.array(list("-–—−"))


@dataclass(frozen=True)
class NotedCells:
    """Cells of numeric columns that hold more than a number, or something else."""

    rows: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    columns: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    text: pa.Array = field(default_factory=lambda: pa.array([], pa.string()))

    def moved(self, rows: Ints, columns: Ints) -> "NotedCells":
        """The same cells in new places; one whose place is negative is dropped."""
        stays = (rows >= 0) & (columns >= 0)
        return NotedCells(rows[stays], columns[stays], self.text.filter(stays))


@dataclass(frozen=True)
class RawTable:
    dataset: Dataset  # with no roles yet, and `numbers` still writable
    named: bool = True  # whether the column names come from the file
    subheadings: tuple[Sequence[str], ...] = ()  # rows between the header and the numbers
    unreadable: NotedCells = field(default_factory=NotedCells)  # words and infinities
    ragged: tuple[Notice, ...] = ()  # kept apart, because half a matrix is rightly ragged
    signs: NotedCells = field(default_factory=NotedCells)  # a cell's %, currency or lone dash
    head: Cells | None = None  # the file's first rows as typed

    @property
    def plan(self) -> ReadPlan:
        return self.dataset.plan

    def changed(self, **fields: Any) -> "RawTable":
        """With other values in its dataset."""
        return replace(self, dataset=replace(self.dataset, **fields))

    def planned(self, *guesses: Guess, **decisions: Any) -> "RawTable":
        guessed = (*self.plan.guesses, *guesses)
        return replace(self, dataset=understanding(self.dataset, guesses=guessed, **decisions))

    def with_cells_moved(self, place: Callable[[Ints, Ints], tuple[Ints, Ints]]) -> "RawTable":
        """Follow `numbers` with what is noted of single cells. A negative place drops a note."""
        below = self.dataset.below_limit
        if below is not None:
            rows, columns = place(below.rows, below.columns)
            stays = (rows >= 0) & (columns >= 0)
            below = BelowLimit(rows[stays], columns[stays], below.limits[stays])
        return replace(
            self.changed(below_limit=below if below and len(below.rows) else None),
            unreadable=self.unreadable.moved(*place(self.unreadable.rows, self.unreadable.columns)),
            signs=self.signs.moved(*place(self.signs.rows, self.signs.columns)),
        )

    def without_rows(self, file_rows: Collection[int]) -> "RawTable":
        dataset = self.dataset
        if not file_rows or (kept := ~np.isin(dataset.row_origins, list(file_rows))).all():
            return self
        count, new_row = int(kept.sum()), new_places(kept)
        return self.with_cells_moved(lambda rows, columns: (new_row[rows], columns)).changed(
            numbers=dataset.numbers[:count] if kept[:count].all() else dataset.numbers[kept],
            text={name: it[kept].remove_unused_categories() for name, it in dataset.text.items()},
            row_origins=dataset.row_origins[kept],
        )

    def with_columns(
        self, numbers: Mapping[str, Floats], text: Mapping[str, pd.Categorical]
    ) -> "RawTable":
        """Each named column becomes numbers, text, or both."""
        if not (numbers or text):
            return self
        old, named = self.dataset, {*numbers, *text}
        numeric = [it for it in old.columns if it in (numbers if it in named else old.position)]
        values = np.empty((old.n_rows, len(numeric)))
        for place, name in enumerate(numeric):
            values[:, place] = (
                numbers[name] if name in named else old.numbers[:, old.position[name]]
            )
        labels = {name: it for name, it in old.text.items() if name not in named} | dict(text)
        new_column = pd.Index(numeric).get_indexer(pd.Index(old.numeric))
        return self.with_cells_moved(lambda rows, columns: (rows, new_column[columns])).changed(
            numeric=tuple(numeric),
            numbers=values,
            text={name: labels[name] for name in old.columns if name in labels},
        )


def new_places(kept: Mask) -> Ints:
    """Where each item stands once only the kept ones remain; -1 for the others."""
    return np.where(kept, np.cumsum(kept) - 1, -1)


def planned_row(row: int, why: Why, cells: Sequence[str]) -> PlannedRow:
    return PlannedRow(int(row), why, " ".join(filter(None, cells[:12]))[:41] or "…")


def labels_of(dataset: Dataset, name: str) -> list[str]:
    if name in dataset.text:
        labels: list[str] = dataset.text[name].to_numpy(dtype=object, na_value="").tolist()
        return labels
    return [number_label(value) for value in dataset.numbers[:, dataset.position[name]]]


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
    return replace(dataset, plan=msgspec.structs.replace(dataset.plan, **guesses))


def with_notices(dataset: Dataset, *notices: Notice) -> Dataset:
    return replace(dataset, notices=(*dataset.notices, *notices))
