"""Element-wise cross-validation of the number of components."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .errors import InputError
from .model import Model
from .resampling import folds, quietly, refit, sample_of, trusted_rows, weights_or_ones, without

N_FOLDS = 7
MOST_COMPONENTS = 20
SAMPLED_CELLS = 2_000_000
FEWEST_SAMPLED_ROWS = 500
# Smooth spectra go on predicting their own noise; a gain below this share of the total is none.
NEGLIGIBLE = 1e-4


@dataclass(frozen=True, eq=False)
class CrossValidation:
    errors: Floats  # mean squared error of a scaled cell, with 0, 1, ... components
    best: int


def cross_validate(X: Floats, model: Model, row_weights: Floats | None = None) -> CrossValidation:
    """Predict each cell of a held-out row of X (n x p) from that row's other cells.

    This is the eigenvector method of Bro, Kjeldahl, Smilde and Kiers (2008). The error of cell j
    is its ordinary residual over 1 - Σ v_j², so no cell needs a fit of its own. `best` is the
    fewest components whose error is within a (paired) standard error of the least.
    """
    weights = weights_or_ones(row_weights, len(X))
    p = X.shape[1]
    rows = sample_of(trusted_rows(model, weights), max(SAMPLED_CELLS // p, FEWEST_SAMPLED_ROWS))
    if len(rows) < 4 or p < 2:
        raise InputError("Cross-validation needs at least 4 rows and 2 variables.")
    if len(rows) < len(X):
        X, weights = X[rows], weights[rows]
    most = min(MOST_COMPONENTS, model.rank, p - 1)
    errors = np.zeros((len(X), most + 1))
    for held in folds(len(X), N_FOLDS, "Cross-validating"):
        with quietly():
            trained = refit(X, without(weights, held), model, most)
        if trained is None:
            raise InputError("Cross-validation needs more rows that differ from one another.")
        most = min(most, trained.n_components)
        errors[held, : most + 1] = _cell_errors(X[held], trained, model.scale, most)

    errors, shares = errors[:, : most + 1], weights / weights.sum()
    means = shares @ errors
    excess = errors - errors[:, [np.argmin(means)]]
    standard_errors = np.sqrt(shares**2 @ (excess - shares @ excess) ** 2)
    as_good = means - means.min() <= np.maximum(standard_errors, NEGLIGIBLE * means[0])
    return CrossValidation(means, int(np.argmax(as_good)))


def _cell_errors(X: Floats, trained: Model, scale: Floats, most: int) -> Floats:
    """Each row's mean squared error with 0..most components, all folds on the one `scale`."""
    residuals = trained.scaled(X)
    units = (trained.scale / scale) ** 2 / len(scale)
    unexplained = np.ones(len(scale))
    errors = [residuals**2 @ units]
    for vector in trained.eigenvectors.T[:most]:
        residuals = residuals - np.outer(residuals @ vector, vector)
        unexplained -= vector**2
        errors.append(residuals**2 @ (units / unexplained.clip(1e-12) ** 2))
    return np.column_stack(errors)
