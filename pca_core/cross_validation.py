"""Element-wise cross-validation of the number of components."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .errors import InputError
from .model import Model
from .resampling import folds, quietly, refit, trusted_rows, weights_or_ones, without
from .table import CACHE_CELLS, spans

N_FOLDS = 7
MOST_COMPONENTS = 20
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
    rows = trusted_rows(model, weights)
    if len(rows) < 4 or p < 2:
        raise InputError("Cross-validation needs at least 4 rows and 2 variables.")
    shares = np.zeros(len(X))
    shares[rows] = weights[rows] / weights[rows].sum()
    most = min(MOST_COMPONENTS, model.rank, p - 1)
    # Sums over the rows stand in for their errors, which would rival the table in size.
    means, sums, products = np.zeros(most + 1), np.zeros(most + 1), np.zeros((most + 1, most + 1))
    for fold in folds(len(rows), N_FOLDS, "Cross-validating"):
        held = rows[fold]
        with quietly():
            trained = refit(X, without(shares, held), model, most)
        if trained is None:
            raise InputError("Cross-validation needs more rows that differ from one another.")
        most = min(most, trained.n_components)
        tried = slice(most + 1)
        means, sums, products = means[tried], sums[tried], products[tried, tried]
        for part in spans(len(held), max(CACHE_CELLS // p, 4)):
            share = shares[held[part]]
            errors = share[:, None] * _cell_errors(X[held[part]], trained, model.scale, most)
            means += errors.sum(axis=0)
            sums += share @ errors
            products += errors.T @ errors

    least = np.argmin(means)
    excess = means - means[least]
    squares = products.diagonal() - 2 * products[least] + products[least, least]
    squares += excess**2 * (shares @ shares) - 2 * excess * (sums - sums[least])
    standard_errors = np.sqrt(squares.clip(0))
    as_good = excess <= np.maximum(standard_errors, NEGLIGIBLE * means[0])
    return CrossValidation(means, int(np.argmax(as_good)))


def _cell_errors(X: Floats, trained: Model, scale: Floats, most: int) -> Floats:
    """Each row's mean squared error with 0..most components, all folds on the one `scale`."""
    residuals = trained.scaled(X)
    units = (trained.scale / scale) ** 2 / len(scale)
    unexplained = np.ones(len(scale))
    errors = [residuals**2 @ units]
    for vector in trained.eigenvectors.T[:most]:
        residuals -= np.outer(residuals @ vector, vector)
        unexplained -= vector**2
        errors.append(residuals**2 @ (units / unexplained.clip(1e-12) ** 2))
    return np.column_stack(errors)
