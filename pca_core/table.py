"""A checked table of numbers, read in blocks so that a large one is never copied."""

from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Ints, Mask
from .errors import InputError
from .progress import report

EPSILON = float(np.finfo(float).eps)
EVERYTHING = slice(None)
CACHE_CELLS = 1 << 15


@dataclass(frozen=True, eq=False)
class Table:
    """The n rows of `values` that have a positive weight."""

    values: Floats
    kept: Ints | None  # None for every row
    weights: Floats | None  # of the kept rows, averaging 1; None when they are equal
    inflation: float = 1.0  # multiplies every variance, to make up for trimmed tails
    efficiency: float = 1.0  # of rows that were chosen by their values, against a random sample

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.values if self.kept is None else self.kept), self.values.shape[1]

    @property
    def divisor(self) -> float:
        return (self.shape[0] - 1) / self.inflation

    @property
    def effective_rows(self) -> float:
        rows = self.shape[0] if self.weights is None else effective_count(self.weights)
        return rows * self.efficiency

    @property
    def row_weights(self) -> Floats | None:
        """One for each row of `values`, 0 for those not kept; None when all count equally."""
        if self.kept is None:
            return self.weights
        weights = np.zeros(len(self.values))
        weights[self.kept] = 1 if self.weights is None else self.weights
        return weights

    @property
    def mask(self) -> Mask:
        weights = self.row_weights
        return np.ones(len(self.values), bool) if weights is None else weights > 0

    def block(self, rows: slice = EVERYTHING, columns: slice = EVERYTHING) -> Floats:
        return self.values[rows if self.kept is None else self.kept[rows], columns]

    def shifted(self, shift: Floats, task: str) -> Iterator[tuple[slice, Floats]]:
        """Blocks of rows minus `shift`. They share one buffer: new memory costs more than sums."""
        buffer = None
        for rows in product_spans(*self.shape, task):
            block = self.block(rows)
            buffer = np.empty_like(block) if buffer is None else buffer[: len(block)]
            yield rows, np.subtract(block, shift, out=buffer)

    def tiles(self) -> Iterator[tuple[slice, slice]]:
        """Rows and columns of pieces that fit the processor's cache, in the order of memory."""
        n, p = self.shape
        if self.values.flags.f_contiguous:
            height = max(min(n, 4096), 1)
            width = CACHE_CELLS // height
        else:
            width = max(min(p, 4096), 1)
            height = max(CACHE_CELLS // width // 16, 1) * 16
        for columns in spans(p, width):
            for rows in spans(n, height):
                yield rows, columns

    def refuse_non_finite(self) -> None:
        """Name the first cell that is not a finite number. Called once a sum has shown one."""
        for rows, columns in self.tiles():
            block = self.block(rows, columns)
            if len(found := np.argwhere(~np.isfinite(block))):
                i, j = found[0]
                row = rows.start + i if self.kept is None else self.kept[rows][i]
                what = "missing (NaN)" if np.isnan(block[i, j]) else "infinite"
                raise InputError(
                    f"The value at row index {row}, column index {columns.start + j} is {what}; "
                    "fill it in or leave the row out."
                )
        raise InputError("The values are too large to square; express them in larger units.")


def weights_or_ones(row_weights: Floats | None, n_rows: int) -> Floats:
    return np.ones(n_rows) if row_weights is None else np.asarray(row_weights, dtype=float)


def effective_count(weights: Floats) -> float:
    """(Σw)² / Σw²: how many rows of equal weight would be as precise (Kish 1965)."""
    shares = weights / weights.sum()
    return float(1 / (shares @ shares))


def spans(length: int, step: int, task: str | None = None) -> Iterator[slice]:
    """Consecutive slices that cover `length`, reporting progress when the `task` is named."""
    step = max(step, 1)
    for start in range(0, length, step):
        if task:
            report(task, start / length)
        yield slice(start, min(start + step, length))


def product_spans(length: int, width: int, task: str | None = None) -> Iterator[slice]:
    """Slices long enough for a quick matrix product, yet a small part of the whole."""
    return spans(length, max(min(length // 16, 2048), min(4 * width, 1024), 512), task)


def as_floats(values: ArrayLike, what: str) -> Floats:
    try:
        if np.iscomplexobj(values):
            raise TypeError("some are complex")
        if isinstance(values, np.ma.MaskedArray):
            return np.asarray(np.ma.filled(values.astype(float), np.nan))
        return np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {what} must be an array of real numbers ({error}).") from None


def as_matrix(values: ArrayLike, what: str = "data") -> Floats:
    matrix = as_floats(values, what)
    if matrix.ndim != 2:
        raise InputError(f"The {what} must have rows and columns, not the shape {matrix.shape}.")
    return matrix


def column_names(X: object) -> tuple[Hashable, ...] | None:
    """Of a DataFrame of any library."""
    return tuple(X.columns) if hasattr(X, "columns") else None


def matched_columns(X: Any, variables: tuple[Hashable, ...] | None) -> Any:
    """The columns named by `variables`, in that order. Without names, X as it is."""
    names = column_names(X)
    if variables is None or names is None or names == variables:
        return X
    counts, wanted = Counter(names), Counter(variables)
    if unmatched := [name for name in variables if not counts[name] == wanted[name] == 1]:
        raise InputError(
            f"Columns are matched by name, and the rows and the model do not each have one named "
            f"{unmatched[0]!r}. To match them by position, pass an array."
        )
    return X[list(variables)]


def checked_weights(weights: ArrayLike, count: int, of: str) -> Floats:
    """One finite, non-negative weight for each of `count` rows or columns."""
    checked = as_floats(weights, f"{of} weights")
    if checked.shape != (count,):
        raise InputError(
            f"There must be one weight for each of the {count} {of}s, "
            f"not an array of shape {checked.shape}."
        )
    if len(bad := np.flatnonzero(~np.isfinite(checked) | (checked < 0))):
        raise InputError(
            f"The weight at {of} index {bad[0]} is {checked[bad[0]]:g}; "
            "weights must be finite and not negative."
        )
    return checked


def checked_table(X: ArrayLike, row_weights: ArrayLike | None = None) -> Table:
    """At least two rows and one column. Cells are checked later, by the first sum over them."""
    values = as_matrix(X)
    kept = weights = None
    if row_weights is not None:
        weights = checked_weights(row_weights, len(values), "row")
        if not weights.all():
            kept = np.flatnonzero(weights)
            weights = weights[kept]
        weights = weights / weights.mean() if (weights != weights[:1]).any() else None
    table = Table(values, kept, weights)
    n, p = table.shape
    if p == 0:
        raise InputError("The data have no columns; PCA needs at least one variable.")
    if n < 2:
        rows = "rows" if kept is None else "rows of positive weight"
        raise InputError(f"PCA needs at least 2 {rows}, and the data have {n}.")
    return table
