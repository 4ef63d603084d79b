"""Element-wise cross-validation of the number of components."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .errors import InputError
from .incomplete_rows import observed_products
from .model import Model
from .progress import within
from .resampling import folds, refit, rows_worth_refilling, without
from .scaling import missing_counts
from .table import CACHE_CELLS, spans, weights_or_ones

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
    fewest components whose error is within a (paired) standard error of the least. Missing cells
    (NaN) are neither predicted nor used to predict.
    """
    weights = model.counted_weights(weights_or_ones(row_weights, len(X)))
    p, rows, has_missing = X.shape[1], np.flatnonzero(weights), bool(missing_counts(X).any())
    if has_missing:
        rows = rows_worth_refilling(rows, p)
    if len(rows) < 4 or p < 2:
        raise InputError("Cross-validation needs at least 4 rows and 2 variables.")
    shares = np.zeros(len(X))
    shares[rows] = weights[rows] / weights[rows].sum()
    most = min(MOST_COMPONENTS, model.rank, p - 1)
    # Sums over the rows stand in for their errors, which would rival the table in size.
    means, sums, products = np.zeros(most + 1), np.zeros(most + 1), np.zeros((most + 1, most + 1))
    cell_errors = _observed_cell_errors if has_missing else _cell_errors
    for done, fold in enumerate(folds(len(rows), N_FOLDS)):
        held = rows[fold]
        with within("Cross-validating", done / N_FOLDS):
            trained = refit(X, without(shares, held), model, most)
        if trained is None:
            raise InputError("Cross-validation needs more rows that differ from one another.")
        most = min(most, trained.n_components)
        tried = slice(most + 1)
        means, sums, products = means[tried], sums[tried], products[tried, tried]
        for part in spans(len(held), max(CACHE_CELLS // p, 4)):
            share = shares[held[part]]
            errors = share[:, None] * cell_errors(X[held[part]], trained, model.scale, most)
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


def _observed_cell_errors(X: Floats, trained: Model, scale: Floats, most: int) -> Floats:
    """As `_cell_errors`, with the components made orthogonal within each row's observed cells.

    A few cells would be fitted exactly, so each score has a ridge: that which its component's
    size against the later ones implies, times the share of the component that the row lacks.
    """
    observed, vectors = ~np.isnan(X), trained.eigenvectors[:, :most]
    eigenvalues, p = trained.eigenvalues[:most], len(scale)
    noise = (trained.total_variance - np.cumsum(eigenvalues)) / (p - np.arange(1, most + 1))
    ridge = np.maximum(noise, 1e-9 * eigenvalues) / np.maximum(eigenvalues - noise, 1e-9 * noise)
    products = observed_products(observed, vectors)
    unseen = (1 - np.einsum("ijj->ij", products)).clip(1e-9)
    roots = np.linalg.cholesky(products + (ridge * unseen)[:, None, :] * np.eye(most))
    bases = np.linalg.inv(roots) @ vectors.T * observed[:, None, :]
    Z = np.where(observed, trained.scaled(X), 0)
    residuals, unexplained = Z.copy(), np.ones(X.shape)
    units = (trained.scale / scale) ** 2 / observed.sum(axis=1, keepdims=True).clip(1)
    errors = [np.sum(residuals**2 * units, axis=1)]
    for basis in bases.transpose(1, 0, 2):
        residuals -= basis * np.einsum("ij,ij->i", basis, Z)[:, None]
        unexplained -= basis**2
        errors.append(np.sum((residuals / unexplained.clip(1e-12)) ** 2 * units, axis=1))
    return np.column_stack(errors)
