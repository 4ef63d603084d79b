"""How far each row lies within the kept components (T²) and off them (Q), and why.

Rows may have missing cells (NaN), and are then judged by the cells that they have.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Mask
from .errors import InputError
from .incomplete_rows import incomplete_contributions
from .model import COMPLETING_COMPONENTS, Model, t_squared
from .progress import within
from .resampling import folds, refit, rows_worth_refilling, without
from .scaling import median_and_mad, missing_counts
from .table import CACHE_CELLS, Table, spans, weights_or_ones

_INCOMPLETE_CELLS_AT_ONCE = 2_000_000


@dataclass(frozen=True, eq=False)
class Distances:
    """One value a row; NaN for an empty row."""

    t_squared: Floats
    q: Floats


def scaled_blocks(X: Floats, model: Model, task: str) -> Iterator[tuple[slice, Floats]]:
    for rows in spans(len(X), max(CACHE_CELLS // X.shape[1], 4), task):
        yield rows, model.scaled(X[rows])


def distances(X: Floats, model: Model, k: int) -> Distances:
    """T² = Σ t² / λ and Q = |z - z V V'|² of the rows of X (n x p), in the first k components."""
    kept = model.leading(min(k, model.rank))
    found = Distances(*np.empty((2, len(X))))
    for rows, Z in scaled_blocks(X, kept, "Measuring the residuals"):
        scores = Z @ kept.eigenvectors
        residuals = Z - scores @ kept.eigenvectors.T
        found.t_squared[rows] = t_squared(scores, kept.eigenvalues)
        q = np.einsum("ij,ij->i", residuals, residuals)
        # What rounding leaves of a row that the components hold exactly is no residual.
        found.q[rows] = np.where(q < 1e-22 * np.einsum("ij,ij->i", Z, Z), 0, q)
    incomplete = np.flatnonzero(np.isnan(found.q))
    step = _INCOMPLETE_CELLS_AT_ONCE // (X.shape[1] + 4 * max(k, COMPLETING_COMPONENTS) ** 2)
    for span in spans(len(incomplete), step, "Measuring the rows with gaps"):
        of_t_squared, of_q = contributions(X[incomplete[span]], model, k)
        found.t_squared[incomplete[span]] = of_t_squared.sum(axis=1)
        found.q[incomplete[span]] = of_q.sum(axis=1)
    return found


def contributions(X_rows: Floats, model: Model, k: int) -> tuple[Floats, Floats]:
    """Each variable's part of T² and of Q (rows x p each), which sum to them.

    That of T² is z_j Σ_a t_a v_ja / λ_a, and may be negative (Westerhuis, Gurden and Smilde 2000).
    """
    k = min(k, model.rank)
    Z, vectors = model.scaled(X_rows), model.eigenvectors[:, :k]
    scores = Z @ vectors
    of_t_squared = Z * ((scores / model.eigenvalues[:k]) @ vectors.T)
    of_q = (Z - scores @ vectors.T) ** 2
    incomplete = np.isnan(scores[:, 0]) & ~np.isnan(Z).all(axis=1)
    if incomplete.any():
        of_t_squared[incomplete], of_q[incomplete] = incomplete_contributions(
            Z[incomplete], model, k
        )
    return of_t_squared, of_q


def held_out_distances(
    X: Floats, kept: Model, row_weights: Floats | None = None, margin: int = 0
) -> Distances:
    """Of rows of X (n x p) under refits, centre and scale included, that left them out.

    A sample of what new rows will give, not one value a row: a robust fit's gross outliers take
    no part. `margin` rows on either side of a held-out run are left out of its refit too.
    """
    weights = weights_or_ones(row_weights, len(X))
    rows = np.flatnonzero(weights > 0)
    weights = kept.counted_weights(weights)
    k, has_missing = kept.n_components, bool(missing_counts(X).any())
    if has_missing:
        every, rows = rows, rows_worth_refilling(rows, X.shape[1])
        weights = without(weights, np.setdiff1d(every, rows))
    counted = weights[rows] > 0
    found = np.full((2, len(rows)), np.nan)
    # The fewer the rows, the worse a model gets for losing some, so the fewer a fold takes.
    runs = folds(len(rows), max(10, (500 if has_missing else 2000) // len(rows)))
    for done, run in enumerate(runs):
        others = without(weights, rows[max(run.start - margin, 0) : run.stop + margin])
        with within("Setting the limits for new rows", done / len(runs)):
            if trained := refit(X, others, kept, max(k, COMPLETING_COMPONENTS * has_missing)):
                held = distances(X[rows[run]], trained, k)
                found[:, run] = held.t_squared, held.q
    if not counted.all():
        # The inliers alone would understate both: a robust fit also trims the tail of sound rows.
        bounds = np.array([centre + 3 * spread for centre, spread in map(cube_root_bulk, found)])
        found = found[:, counted | ~(np.cbrt(found) > bounds[:, None]).any(axis=0)]
    return Distances(*(values[~np.isnan(values)] for values in found))


def cube_root_bulk(q: Floats) -> tuple[float, float]:
    """The median and the scaled MAD of ∛Q, nearly normal for sound rows; NaN is skipped."""
    if np.isnan(q).all():
        return np.nan, np.nan
    centre, spread = median_and_mad(Table(np.cbrt(q[:, None]), None, None))
    return float(centre[0]), float(spread[0])


@np.errstate(invalid="ignore", divide="ignore")
def group_difference(
    X: Floats, model: Model, selected: Mask, row_weights: Floats | None = None
) -> Floats:
    """p: (mean of the selected rows - mean of the rest) / standard deviation of all the rows.

    Each is over the observed cells, and the result is 0 where one side has none.
    """
    if selected.all() or not selected.any():
        raise InputError("Select some of the rows, but not all, to compare them with the rest.")
    weights = weights_or_ones(row_weights, len(X))
    sides = np.array([selected, ~selected]) * (weights / weights.mean())
    origin = np.nan_to_num(model.scaled(X[:1]))
    counts, sums, squares = np.zeros((3, 2, X.shape[1]))
    for rows, Z in scaled_blocks(X, model, "Comparing the selection"):
        observed = ~np.isnan(Z)
        shifted = np.where(observed, Z - origin, 0)
        counts += sides[:, rows] @ observed
        sums += sides[:, rows] @ shifted
        squares += sides[:, rows] @ shifted**2
    n, means = counts.sum(axis=0), sums / counts
    deviations = np.sqrt((squares.sum(axis=0) - sums.sum(axis=0) ** 2 / n).clip(0) / (n - 1))
    return np.asarray(
        np.where(deviations > 0, np.nan_to_num((means[0] - means[1]) / deviations), 0)
    )
