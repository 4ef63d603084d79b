"""Filling the gaps (NaN) of a table before it is fitted."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Ints
from .classical import scaled_table
from .errors import InputError
from .progress import report
from .scaled import Scaled
from .scaling import constant_columns, extremes
from .solvers import by_eig, descending_eigh
from .table import EPSILON, Table, checked_table, product_spans

# How far the filled values may still have to go, in deviations (root mean square).
TOLERANCE_PER_CELL = 1e-10
TOLERANCES = 1e-8, 1e-4
DIRECT_UP_TO = 200  # the shorter side of a table that is decomposed afresh in each round
CELLS_OF_ALL_ROUNDS = 2e9


@dataclass(frozen=True, eq=False)
class Imputation:
    values: Floats  # n x p, with the cells that were present unchanged
    iterations: int
    converged: bool


def fill_with_means(X: ArrayLike, row_weights: ArrayLike | None = None) -> Floats:
    """A copy of X with each gap set to its column's weighted mean."""
    return _mean_filled(checked_table(X, row_weights))[0].values


def impute(
    X: ArrayLike,
    n_components: int,
    scaled: bool = True,
    row_weights: ArrayLike | None = None,
    tolerance: float | None = None,
) -> Imputation:
    """Regularised iterative PCA (Josse and Husson 2012), as missMDA's imputePCA.

    A round refits the filled table and refills the gaps from k components, each shrunk by
    1 - noise / eigenvalue. Every second round is extrapolated (Varadhan and Roland 2008).
    """
    table, is_missing = _mean_filled(checked_table(X, row_weights))
    n, p = table.shape
    most = min(n - 2, p - 1)
    if not 1 <= n_components <= max(most, 1):
        raise InputError(
            f"Gaps in {n:,} rows and {p:,} variables can be filled from 1 to {max(most, 1)} "
            f"components, not {n_components}."
        )
    is_missing = is_missing[~constant_columns(table)[is_missing % p]]
    if most < 1 or not len(is_missing):
        return Imputation(table.values, 0, True)

    cells, missing_columns = table.values.reshape(-1), is_missing % p
    rounds = int(np.clip(CELLS_OF_ALL_ROUNDS / (n * p), 60, 1000))
    tolerance = tolerance or float(np.clip(TOLERANCE_PER_CELL * n * p, *TOLERANCES))
    scaling = "standardize" if scaled else "center"
    basis = np.random.default_rng(0).standard_normal((p, n_components + 8))
    current, earlier, longest = cells[is_missing], None, 2.0
    slowness = 1.0  # 1 / (1 - rate of convergence): the way still to go, in steps of this size
    for done in range(1, rounds + 1):
        data, _ = scaled_table(table, scaling, np.ones(p), p <= min(n, DIRECT_UP_TO), np.ones(p))
        eigenvalues, vectors, basis = _components(data, n_components + 1, basis)
        refilled = _fitted_cells(data, _shrinkage(data, eigenvalues), vectors[:, :-1], is_missing)
        deviations = np.sqrt(data.variances)
        units = data.factor / np.where(deviations > 0, deviations, deviations.max())
        step = refilled - current
        in_units = step * units[missing_columns]
        change = float(np.sqrt(in_units @ in_units / len(is_missing)))
        cells[is_missing] = current = refilled
        rounding = 4 * EPSILON * float(np.abs(data.centre * units)[deviations > 0].max())
        settled = change <= max(tolerance / slowness, rounding)
        if settled or done == rounds:
            break
        report("Filling gaps", max(done / rounds, np.log(change) / np.log(tolerance / slowness)))
        if earlier is None:
            earlier = step
            continue
        first = earlier * units[missing_columns]
        ratio = np.linalg.norm(first) / max(float(np.linalg.norm(in_units - first)), 1e-300)
        slowness = float(np.clip(ratio, slowness, 1000))
        reach = float(np.clip(ratio, 1, longest))
        current = current + (reach - 1) * (2 * earlier + (reach + 1) * (step - earlier))
        cells[is_missing], earlier = current, None
        longest = min(2 * longest, 32) if reach == longest else longest
    return Imputation(table.values, done, settled)


@np.errstate(invalid="ignore", over="ignore")
def _mean_filled(table: Table) -> tuple[Table, Ints]:
    """A filled, row-major copy, and the ascending flat positions of its gaps."""
    n, p = table.shape
    weights = np.ones(n) if table.weights is None else table.weights
    filled = replace(table, values=np.array(table.values, order="C"))
    cells = filled.values.reshape(-1)
    is_missing = np.flatnonzero(np.isnan(cells))
    cells[is_missing] = 0
    sums, present = np.zeros((2, p))
    for rows, columns in filled.tiles():
        sums[columns] += weights[rows] @ filled.block(rows, columns)
        present[columns] += weights[rows] @ ~np.isnan(table.block(rows, columns))
    if not np.isfinite(sums).all() or (table.kept is not None and np.isinf(cells).any()):
        Table(filled.values, None, None).refuse_non_finite()
    if not present.all():
        raise InputError(
            f"The column at index {np.argmin(present)} has no values to fill its gaps from; "
            "leave it out."
        )
    # Clipped, or the rounding of a long sum would make a constant column vary.
    cells[is_missing] = np.clip(sums / present, *extremes(table))[is_missing % p]
    return filled, is_missing


def _components(data: Scaled, k: int, basis: Floats) -> tuple[Floats, Floats, Floats]:
    """k eigenpairs, and the basis to start from in the next round.

    A large table gets one step of subspace iteration a round: it and its gaps settle together.
    """
    if min(data.table.shape) <= max(DIRECT_UP_TO, basis.shape[1]):
        spectrum = by_eig(data, k)
        return spectrum.eigenvalues, spectrum.eigenvectors, basis
    image = data.transposed_times(np.linalg.qr(data.times(basis)).Q)
    values, turn = descending_eigh(image.T @ image)
    basis = np.linalg.qr(image @ turn).Q
    return values[:k] / data.table.divisor, basis[:, :k], basis


def _shrinkage(data: Scaled, eigenvalues: Floats) -> Floats:
    """The share of each of k components that is signal, given k + 1 eigenvalues."""
    (n, p), kept = data.table.shape, eigenvalues[:-1]
    k = len(kept)
    left_out = data.variances.sum() - kept.sum()
    noise = n * p / min(p, n - 1) * left_out / ((n - 1 - k) * (p - k))
    noise = max(min(noise, eigenvalues[-1]), 0)
    return np.divide(kept - noise, kept, out=np.zeros(k), where=kept > 1e-12 * kept[0])


def _fitted_cells(data: Scaled, shrinkage: Floats, vectors: Floats, is_missing: Ints) -> Floats:
    values = data.table.values
    n, p = values.shape
    every_row = replace(data, table=Table(values, None, None))
    scores = np.column_stack([every_row.times(vectors) * shrinkage, np.ones(n)])
    patterns = np.vstack([vectors.T / data.factor, data.centre])
    fitted = np.empty(len(is_missing))
    for rows in product_spans(n, min(p, 64)):
        start, stop = np.searchsorted(is_missing, [rows.start * p, rows.stop * p])
        fitted[start:stop] = (scores[rows] @ patterns).take(is_missing[start:stop] - rows.start * p)
    return fitted
