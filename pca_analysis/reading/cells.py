"""Rows of cells, held as one long column so that a wide table costs no more than a tall one."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pca_core.arrays import Ints, Mask

from ..data.read_settings import ReadSettings


@dataclass(frozen=True)
class Cells:
    text: pa.Array  # every cell, row after row, without its padding
    starts: Ints  # where each row starts in `text`, then where the last one ends
    typed: Mask | None = None  # cells that were stored as numbers, so have a decimal point

    def __len__(self) -> int:
        return len(self.starts) - 1

    @cached_property
    def widths(self) -> Ints:
        return np.diff(self.starts)

    @cached_property
    def filled(self) -> Mask:
        return np.asarray(pc.binary_length(self.text)) > 0

    def row(self, index: int) -> list[str]:
        cells: list[str] = self.text[self.starts[index] : self.starts[index + 1]].to_pylist()
        return cells

    def from_row(self, first: int) -> "Cells":
        start = self.starts[first]
        typed = None if self.typed is None else self.typed[start:]
        return Cells(self.text[start:], self.starts[first:] - start, typed)

    def before_row(self, end: int) -> "Cells":
        stop = self.starts[end]
        typed = None if self.typed is None else self.typed[:stop]
        return Cells(self.text[:stop], self.starts[: end + 1], typed)

    def rectangle(self, width: int, rows: Ints | None = None) -> "Cells":
        """All or some rows, each cut or padded to `width`."""
        if rows is None or len(rows) == len(self):
            if (self.widths == width).all():
                return self
            rows = np.arange(len(self))
        across = np.arange(width)
        absent = (across >= self.widths[rows, None]).ravel()
        places = np.where(absent, len(self.text), (self.starts[rows, None] + across).ravel())
        text = pa.concat_arrays([self.text, pa.array([""])]).take(places)
        typed = None if self.typed is None else np.append(self.typed, False)[places]
        return Cells(text, np.arange(len(rows) + 1) * width, typed)

    def blanked(self, rows: Sequence[int]) -> "Cells":
        """With these rows emptied, so that the others keep their numbers."""
        if not rows:
            return self
        blank = np.repeat(np.isin(np.arange(len(self)), rows), self.widths)
        return replace(self, text=pc.if_else(blank, "", self.text))

    def per_row(self, marked: Mask) -> Ints:
        """How many cells of each row are marked."""
        return np.diff(np.searchsorted(np.flatnonzero(marked), self.starts))


@dataclass(frozen=True)
class Lines:
    """Whole lines of text, not yet split."""

    text: str
    separator: str


# Rows as text, or a job that makes their cells, so that threads share the work; and how far through
# the file they reach.
Block = tuple[Lines | Callable[[], Cells], float]


@dataclass(frozen=True)
class Grid:
    """What a text file and a sheet have in common."""

    head: Cells  # the first rows, from which the layout is guessed
    rest: Callable[[], Iterable[Block]]
    most_rows: int
    understood: ReadSettings
    file_format: str
    sheets: Sequence[str] = ()
