"""Covariance and correlation matrices. A correlation with a constant column is NaN."""

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .errors import InputError
from .moments import column_moments, cross_moments
from .scaling import column_summary, constant_columns
from .table import CACHE_CELLS, Table, as_matrix, checked_table, spans

# How far a correlation that was printed with two decimals can be from the true one.
PRINTED_ERROR = 0.005


def covariance_matrix(X: ArrayLike, row_weights: ArrayLike | None = None) -> Floats:
    """p x p, with divisor n - 1 and weights rescaled to average 1."""
    table = checked_table(X, row_weights)
    covariance = cross_moments(table).covariance
    assert covariance is not None
    constant = constant_columns(table)
    covariance[constant] = covariance[:, constant] = 0
    return covariance


def correlation_matrix(X: ArrayLike, row_weights: ArrayLike | None = None) -> Floats:
    return correlation_from_covariance(covariance_matrix(X, row_weights))


def correlation_from_covariance(C: ArrayLike) -> Floats:
    covariance = as_matrix(C, "matrix")
    varies = covariance.diagonal() > 0
    deviations = np.sqrt(np.where(varies, covariance.diagonal(), np.nan))
    correlation = np.clip(covariance / np.outer(deviations, deviations), -1, 1)
    np.fill_diagonal(correlation, np.where(varies, 1, np.nan))
    return np.asarray(correlation)


@np.errstate(invalid="ignore", divide="ignore")
def cross_correlations(A: ArrayLike, B: ArrayLike, row_weights: ArrayLike | None = None) -> Floats:
    """a x b correlations of the columns of A, each over the rows where it is present, with B's."""
    second = checked_table(B, row_weights)
    first = Table(as_matrix(A), second.kept, second.weights)
    if len(first.values) != len(second.values):
        raise InputError(
            f"The tables have {len(first.values)} and {len(second.values)} rows; they must match."
        )
    (n, a), b = first.shape, second.shape[1]
    centre_a, centre_b = column_summary(first).mean, column_moments(second).mean
    weights = np.ones(n) if second.weights is None else second.weights
    total, sum_a, squares_a = np.zeros((3, a, 1))
    sum_b, squares_b, products = np.zeros((3, a, b))
    for rows in spans(n, max(CACHE_CELLS // (a + b), 32), "Computing correlations"):
        x, y, w = (first.block(rows) - centre_a).T, second.block(rows) - centre_b, weights[rows]
        counted = w[None, :]
        if (is_missing := np.isnan(x)).any():
            x[is_missing] = 0
            counted = w * ~is_missing
        total += counted.sum(axis=1, keepdims=True)
        sum_a[:, 0] += x @ w
        products += x @ (y * w[:, None])
        squares_a[:, 0] += np.square(x, out=x) @ w
        sum_b += counted @ y
        squares_b += counted @ np.square(y)
    spread_a, spread_b = squares_a - sum_a**2 / total, squares_b - sum_b**2 / total
    correlations = (products - sum_a * sum_b / total) / np.sqrt(spread_a * spread_b)
    correlations[~(spread_b > 1e-12 * squares_b)] = np.nan
    correlations[constant_columns(first)] = correlations[:, constant_columns(second)] = np.nan
    return np.asarray(np.clip(correlations, -1, 1))


def checked_covariance(matrix: ArrayLike) -> Floats:
    """A symmetric copy of a matrix that is positive semi-definite but for rounding in print."""
    given = as_matrix(matrix, "matrix")
    p, width = given.shape
    if p != width or p == 0:
        raise InputError(f"A covariance or correlation matrix is square, not {p} x {width}.")
    if not np.isfinite(given).all():
        Table(given, None, None).refuse_non_finite()
    variances = given.diagonal()
    if variances.min() < 0:
        raise InputError(
            f"The variance at index {np.argmin(variances)} is negative; check the diagonal."
        )
    if not variances.any():
        raise InputError("Every variance is 0, so there is no variation to analyse.")
    deviations = np.sqrt(np.where(variances > 0, variances, variances.max()))
    relative = given / deviations / deviations[:, None]
    asymmetry = np.abs(relative - relative.T)
    if asymmetry.max() > 2.01 * PRINTED_ERROR:
        i, j = divmod(int(asymmetry.argmax()), p)
        raise InputError(
            f"The matrix is not symmetric: it has {given[i, j]:g} at index ({i}, {j}) and "
            f"{given[j, i]:g} at ({j}, {i}); check those entries."
        )
    # Independent errors of size e move an eigenvalue by less than about 2 e sqrt(p).
    lowest = np.linalg.eigvalsh((relative + relative.T) / 2)[0]
    if lowest < -2 * PRINTED_ERROR * np.sqrt(p):
        raise InputError(
            f"No data could give this matrix: it is not positive semi-definite (an eigenvalue of "
            f"its correlations is {lowest:.3g}); check its entries."
        )
    return (given + given.T) / 2
