"""How far each row lies within the kept components (T²) and off them (Q), and why."""

from collections.abc import Iterator

import numpy as np

from .arrays import Floats, Mask
from .errors import InputError
from .model import Model
from .resampling import folds, quietly, refit, trusted_rows, weights_or_ones, without
from .scaling import median_and_mad
from .table import CACHE_CELLS, Table, spans


def scaled_blocks(X: Floats, model: Model, task: str) -> Iterator[tuple[slice, Floats]]:
    for rows in spans(len(X), max(CACHE_CELLS // X.shape[1], 4), task):
        yield rows, model.scaled(X[rows])


def q_residuals(X: Floats, kept: Model) -> Floats:
    """n: |z - z V V'|² for each scaled row z of X (n x p)."""
    q = np.empty(len(X))
    for rows, Z in scaled_blocks(X, kept, "Measuring the residuals"):
        residuals = _residuals(Z, kept)
        q[rows] = np.einsum("ij,ij->i", residuals, residuals)
        # What rounding leaves of a row that the components hold exactly is no residual.
        q[rows][q[rows] < 1e-22 * np.einsum("ij,ij->i", Z, Z)] = 0
    return q


def q_contributions(X_rows: Floats, kept: Model) -> Floats:
    """rows x p: the squared residuals, which sum to each row's Q."""
    return _residuals(kept.scaled(X_rows), kept) ** 2


def t_squared_contributions(X_rows: Floats, kept: Model) -> Floats:
    """rows x p: z_j Σ_a t_a v_ja / λ_a, which sum to each row's T² and may be negative.

    After Westerhuis, Gurden and Smilde (2000).
    """
    Z, vectors = kept.scaled(X_rows), kept.eigenvectors[:, : kept.rank]
    return Z * ((Z @ vectors / kept.eigenvalues[: kept.rank]) @ vectors.T)


def _residuals(Z: Floats, kept: Model) -> Floats:
    vectors = kept.eigenvectors[:, : kept.rank]
    return Z - (Z @ vectors) @ vectors.T


def held_out_q(X: Floats, kept: Model, row_weights: Floats | None = None) -> Floats:
    """Q of rows of X (n x p) under refits, centre and scale included, that left them out.

    A sample of what new rows will give, not one value a row: a robust fit's gross outliers take
    no part.
    """
    weights = weights_or_ones(row_weights, len(X))
    rows = np.flatnonzero(weights > 0)
    trusted = np.isin(rows, trusted_rows(kept, weights))
    weights = without(weights, rows[~trusted])
    q = np.empty(len(rows))
    # The fewer the rows, the worse a model gets for losing some, so the fewer a fold takes.
    for fold in folds(len(rows), max(10, 2000 // len(rows)), "Setting the limit for new rows"):
        with quietly():
            trained = refit(X, without(weights, rows[fold]), kept, kept.n_components)
            q[fold] = q_residuals(X[rows[fold]], trained) if trained else np.nan
    if not trusted.all():
        # The inliers alone would understate Q: a robust fit also trims the tail of sound rows.
        centre, spread = cube_root_bulk(q)
        q = q[trusted | (np.cbrt(q) <= centre + 3 * spread)]
    return q[~np.isnan(q)]


def cube_root_bulk(q: Floats) -> tuple[float, float]:
    """The median and the scaled MAD of ∛Q, nearly normal for sound rows; NaN is skipped."""
    centre, spread = median_and_mad(Table(np.cbrt(q[~np.isnan(q), None]), None, None))
    return float(centre[0]), float(spread[0])


def group_difference(X: Floats, model: Model, selected: Mask) -> Floats:
    """p: (mean of the selected rows - mean of the rest) / standard deviation of all the rows."""
    n, chosen = len(X), int(selected.sum())
    if chosen in (0, n):
        raise InputError("Select some of the rows, but not all, to compare them with the rest.")
    contrast = np.where(selected, 1 / chosen, -1 / (n - chosen))
    origin = model.scaled(X[:1])
    difference, total, squares = np.zeros((3, X.shape[1]))
    for rows, Z in scaled_blocks(X, model, "Comparing the selection"):
        shifted = Z - origin
        difference += contrast[rows] @ shifted
        total += shifted.sum(axis=0)
        squares += np.einsum("ij,ij->j", shifted, shifted)
    deviations = np.sqrt((squares - total**2 / n).clip(0) / (n - 1))
    return np.asarray(np.divide(difference, deviations, out=0 * total, where=deviations > 0))
