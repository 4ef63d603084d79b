"""The scaled table as an operator: products with it never make a scaled copy."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .arrays import Floats
from .table import EVERYTHING, Table, product_spans, spans

# Subtracting the centre after a product saves a pass and costs log10(centre / spread) digits.
LARGEST_HARMLESS_OFFSET = 300
LONGEST_PRODUCT = 5120


@dataclass(frozen=True, eq=False)
class Scaled:
    """Z = sqrt(row weights) (X - centre) factor, n x p."""

    table: Table
    centre: Floats  # p
    factor: Floats  # p
    variances: Floats  # p, the diagonal of Z'Z / divisor
    covariance: Floats | None = None  # Z'Z / divisor, if the first pass gave it

    @property
    def shape(self) -> tuple[int, int]:
        return self.table.shape

    @property
    def divisor(self) -> float:
        return self.table.divisor

    @property
    def tall(self) -> bool:
        n, p = self.table.shape
        return n >= p

    def block(self, rows: slice = EVERYTHING, columns: slice = EVERYTHING) -> Floats:
        block = self.table.block(rows, columns) - self.centre[columns]
        block *= self.factor[columns]
        if self.table.weights is not None:
            block *= np.sqrt(self.table.weights[rows, None])
        return block

    def slabs(self, task: str) -> Iterator[Floats]:
        """Blocks of rows of Z if it is tall, and of Z' if it is wide."""
        shape = self.table.shape
        for span in product_spans(max(shape), min(shape), task):
            yield self.block(rows=span) if self.tall else self.block(columns=span).T

    def times(self, vectors: Floats) -> Floats:
        """Z @ vectors, for p x k vectors."""
        table, weighted = self.table, vectors * self.factor[:, None]
        if self._centre_afterwards:
            product = _product_less(table.values, weighted, self.centre @ weighted)
            product = product if table.kept is None else product[table.kept]
        else:
            product = np.zeros((table.shape[0], vectors.shape[1]))
            for rows, columns, block in self._centred_blocks():
                product[rows] += block @ weighted[columns]
        if table.weights is not None:
            product *= np.sqrt(table.weights[:, None])
        return product

    def transposed_times(self, vectors: Floats) -> Floats:
        """Z' @ vectors, for n x k vectors."""
        table = self.table
        if table.weights is not None:
            vectors = vectors * np.sqrt(table.weights[:, None])
        if self._centre_afterwards:
            if table.kept is not None:
                given, vectors = vectors, np.zeros((len(table.values), vectors.shape[1]))
                vectors[table.kept] = given
            product = _product_less(table.values.T, vectors, vectors.sum(axis=0), self.centre)
        else:
            product = np.zeros((table.shape[1], vectors.shape[1]))
            for rows, columns, block in self._centred_blocks():
                product[columns] += block.T @ vectors[rows]
        product *= self.factor[:, None]
        return product

    @cached_property
    def _centre_afterwards(self) -> bool:
        values, flags = self.table.values, self.table.values.flags
        offsets = np.abs(self.centre * self.factor)
        return (
            # Multiplying by the few rows that are left out costs less than gathering the others.
            (self.table.kept is None or (2 * self.shape[0] > len(values) and _is_finite(values)))
            and (flags.c_contiguous or flags.f_contiguous)
            and bool((offsets <= LARGEST_HARMLESS_OFFSET * np.sqrt(self.variances)).all())
        )

    def _centred_blocks(self) -> Iterator[tuple[slice, slice, Floats]]:
        n, p = self.table.shape
        for columns in product_spans(p, min(n, 128)):
            for rows in product_spans(n, min(p, 128)):
                yield rows, columns, self.table.block(rows, columns) - self.centre[columns]


@np.errstate(invalid="ignore", over="ignore")
def _is_finite(values: Floats) -> bool:
    return bool(np.isfinite(np.ones(len(values)) @ values).all())


def _product_less(A: Floats, B: Floats, row: Floats, times: Floats | None = None) -> Floats:
    """A @ B - outer(times or ones, row), in parts: BLAS would pack a long A into tens of MB."""
    product = np.empty((len(A), B.shape[1]))
    for part in spans(len(A), LONGEST_PRODUCT):
        np.matmul(A[part], B, out=product[part])
        product[part] -= row if times is None else np.outer(times[part], row)
    return product
