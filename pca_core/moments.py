"""Means, variances and covariances in one pass.

Sums are taken about a provisional mean and then corrected, which loses no digits to a large offset
(Chan, Golub and LeVeque 1983).
"""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .table import Table


@dataclass(frozen=True, eq=False)
class Moments:
    mean: Floats  # p
    variances: Floats  # p
    covariance: Floats | None = None  # p x p, where it was asked for


@np.errstate(invalid="ignore", over="ignore")
def column_moments(table: Table) -> Moments:
    n, p = table.shape
    shift = _provisional_mean(table)
    weights = np.ones(n) if table.weights is None else table.weights
    sums, squares = np.zeros(p), np.zeros(p)
    for rows, columns in table.tiles():
        block = table.block(rows, columns) - shift[columns]
        sums[columns] += weights[rows] @ block
        squares[columns] += weights[rows] @ np.square(block, out=block)
    if not np.isfinite(squares).all():
        table.refuse_non_finite()
    return Moments(shift + sums / n, np.maximum(squares - sums * (sums / n), 0) / table.divisor)


@np.errstate(invalid="ignore", over="ignore")
def cross_moments(table: Table) -> Moments:
    """With the covariance matrix, sum of w (x - mean)(x - mean)' / (n - 1)."""
    n, p = table.shape
    shift = _provisional_mean(table)
    sums, products = np.zeros(p), np.zeros((p, p))
    for rows, block in table.shifted(shift, "Computing covariances"):
        if table.weights is None:
            sums += np.ones(len(block)) @ block
        else:
            sums += table.weights[rows] @ block
            block *= np.sqrt(table.weights[rows, None])
        products += block.T @ block
    if not np.isfinite(products).all():
        table.refuse_non_finite()
    products -= n * np.outer(sums / n, sums / n)
    products /= table.divisor
    return Moments(shift + sums / n, np.maximum(products.diagonal(), 0), products)


def _provisional_mean(table: Table) -> Floats:
    n, p = table.shape
    if table.weights is None:
        return np.asarray(table.block(slice(None, None, max(n // 256, 16))).mean(axis=0))
    # A sample of rows could miss the few that carry the weight.
    total = np.zeros(p)
    for rows, columns in table.tiles():
        total[columns] += table.weights[rows] @ table.block(rows, columns)
    return total / n
