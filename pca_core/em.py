"""The mean and covariance matrix of a table with missing cells, by the EM algorithm.

Each round replaces a missing cell by its regression on the rest of its row, and adds the variance
that this prediction lacks (Dempster, Laird and Rubin 1977).
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, Mask
from .moments import Moments, column_moments
from .progress import report
from .table import CACHE_CELLS, Table, spans

TASK = "Estimating the covariances"
MOST_VARIABLES = 300
TOLERANCE = 1e-4
FEWEST_ROUNDS, MOST_ROUNDS = 4, 400
_WORK_OF_A_ROUND, _WORK_OF_ALL_ROUNDS = 1e7, 2e8  # in units of about 20 ns


@dataclass(frozen=True, eq=False)
class _Batch:
    """Rows that lack the same number of cells, m."""

    rows: slice
    columns: Ints  # rows x m


def suits_em(missing: Mask) -> bool:
    """Whether a table with these missing cells (n x p) is tall enough, and a round affordable."""
    n, p = missing.shape
    observed_rows = n - missing.sum() / p
    affordable = _work(missing) <= max(_WORK_OF_A_ROUND, 5 * n * p)
    return p <= MOST_VARIABLES and observed_rows > p and affordable


def em_moments(table: Table, filled: Table, k: int, tolerance: float | None = None) -> Moments:
    """The moments of `table`, which has NaN cells and k components that stand out from noise.

    `filled` has a first guess in each of those cells.
    """
    n, p = table.shape
    start = column_moments(filled)
    deviations = np.sqrt(start.variances)
    missing = np.isnan(table.block())
    order = np.argsort(missing.sum(axis=1), kind="stable")
    missing = missing[order]
    weights = np.ones(n) if table.weights is None else table.weights[order]
    Z = filled.block()[order] - start.mean
    Z /= np.where(deviations > 0, deviations, 1)
    batches = list(_batches(missing))

    mean, covariance = _moments(Z, weights, np.diag(weights @ missing))
    rounds = int(np.clip(_WORK_OF_ALL_ROUNDS / _work(missing), FEWEST_ROUNDS, MOST_ROUNDS))
    precision, observed_share = np.eye(p), 1 - float(missing.mean())
    for done in range(rounds):
        report(TASK, done / rounds)
        precision = _shrunk_inverse(covariance, precision, k, table.effective_rows, observed_share)
        lacking = sum(_refill(Z, weights, batch, mean, precision) for batch in batches)
        before = covariance
        mean, covariance = _moments(Z, weights, lacking + np.zeros((p, p)))
        # Relative to the covariance itself, so that the smallest eigenvalues settle too.
        change = precision @ (covariance - before)
        if np.sum(change * change.T) < p * (tolerance or TOLERANCE) ** 2:
            break
    covariance *= np.outer(deviations, deviations) * table.inflation
    return Moments(start.mean + mean * deviations, covariance.diagonal().copy(), covariance)


def _work(missing: Mask) -> float:
    counts, (n, p) = missing.sum(axis=1, dtype=float), missing.shape
    return float(counts**2 @ (2 + counts / 50) + n * p * (0.3 + p / 300))


def _batches(missing: Mask) -> Iterator[_Batch]:
    """For rows in the order of their number of missing cells."""
    counts, starts, sizes = np.unique(missing.sum(axis=1), return_index=True, return_counts=True)
    for count, start, size in zip(counts.tolist(), starts, sizes, strict=True):
        for span in spans(size if count else 0, 8 * CACHE_CELLS // max(count**2, missing.shape[1])):
            rows = slice(start + span.start, start + span.stop)
            yield _Batch(rows, np.nonzero(missing[rows])[1].reshape(-1, count))


def _refill(Z: Floats, weights: Floats, batch: _Batch, mean: Floats, precision: Floats) -> Floats:
    """Move the batch's missing cells to their expectation; p x p, the covariance that they lack.

    With P the precision matrix, the missing part m of a row has covariance C = (P_mm)⁻¹, and its
    expectation is z_m - C (P (z - mean))_m, wherever it stands now.
    """
    p, rows, columns = len(mean), Z[batch.rows], batch.columns
    pairs = columns[:, :, None] * p + columns[:, None, :]
    covariances = np.linalg.inv(precision.take(pairs))
    lines = np.arange(len(rows))[:, None]
    pull = ((rows - mean) @ precision)[lines, columns]
    rows[lines, columns] -= np.einsum("ijk,ik->ij", covariances, pull)
    covariances *= weights[batch.rows, None, None]
    return np.bincount(pairs.ravel(), covariances.ravel(), p * p).reshape(p, p).astype(float)


def _moments(Z: Floats, weights: Floats, lacking: Floats) -> tuple[Floats, Floats]:
    n = len(Z)
    mean = weights @ Z / n
    weighted = Z if (weights == 1).all() else Z * np.sqrt(weights[:, None])
    return mean, (weighted.T @ weighted - n * np.outer(mean, mean) + lacking) / (n - 1)


def _shrunk_inverse(
    covariance: Floats, precision: Floats, k: int, n: float, observed_share: float
) -> Floats:
    """The precision matrix for the next round's regressions, kept from fitting noise.

    In units of each variable's residual deviation, the eigenvalues after the first k move towards
    their mean, as far as chance explains their spread (after Ledoit and Wolf 2004). The most that
    they move, s / (1 + s) for a share s of cells observed, leaves noise with the spread that it
    has in a complete table; plain EM would exaggerate it.
    """
    units = np.sqrt(np.outer(precision.diagonal(), precision.diagonal()))
    values, vectors = np.linalg.eigh((covariance + 1e-10 * np.eye(len(units))) * units)
    values = values.clip(1e-12 * values[-1])  # variables that add up exactly leave only rounding
    rest = values[: max(len(values) - k, 1)]
    level = rest.mean()
    chance = (len(rest) + 6) / n  # three standard errors above the spread that noise would have
    by_chance = chance / max(float(np.var(rest / level)), chance)
    rest += by_chance * observed_share / (1 + observed_share) * (level - rest)
    return np.asarray(vectors / values @ vectors.T * units)
