"""PCA of a table with missing cells: an estimate of what the complete table would give.

A filled cell is a prediction, so it varies less than a measured one and agrees too well with the
components. The model therefore counts the variance that the filled cells lack.
"""

from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats, Mask
from .classical import SOLVERS, classical_model, existing_components
from .em import em_moments, suits_em
from .missing import Imputation, fill_with_means, impute
from .model import Model
from .moments import Moments, column_moments
from .parallel import FEWEST_ROWS_TO_JUDGE, parallel_analysis
from .retention import above_residual_noise
from .robust import robust_rows
from .scaling import SCALINGS, median_and_mad
from .table import Table, product_spans

MOST_IMPUTING_COMPONENTS = 10
ROBUST_ROUNDS = 2
_SLIGHT = 0.05  # percent of the variance
_ROUGH = 2e-3  # the tolerance of a first pass, or of a refit that is one among many


@dataclass(frozen=True, eq=False)
class IncompleteFit:
    model: Model
    imputation: Imputation
    moments: Moments | None  # of the complete table, as estimated; None after plain mean filling


@dataclass(frozen=True, eq=False)
class _Request:
    scaling: str
    column_weights: Floats
    k: int
    solver: str = "auto"
    spare_scale: Floats | None = None
    tolerance: float | None = None


def fit_incomplete(
    table: Table,
    method: str,
    scaling: str,
    column_weights: Floats,
    k: int,
    imputing_components: int | None,
    plain_means: bool,
) -> IncompleteFit:
    """Up to k components of a table with NaN cells; `fitting.fit_with_missing` has the options."""
    request = _Request(scaling, column_weights, k, method if method in SOLVERS else "auto")
    components = 0 if plain_means else imputing_components
    if plain_means:
        table = replace(table, values=fill_with_means(table.values, table.row_weights))
    if method == "robust":
        table, spare_scale = _inliers(table, request, components)
        request = replace(request, spare_scale=spare_scale)
    if components is None:
        components = _imputing_components(table, scaling)
    imputation = _filled(table, scaling, components)
    model, moments = _model(table, imputation.values, None if plain_means else components, request)
    if method == "robust":
        model = replace(model, method="robust", inliers=table.mask)
    return IncompleteFit(model, imputation, moments)


def refit_incomplete(table: Table, like: Model, k: int, robust: bool = False) -> Model:
    """Up to k components of other rows, whose gaps are treated as the model's were."""
    table = _with_observed_columns(replace(table, values=table.block(), kept=None), like.mean)
    components = like.imputing_components
    request = _Request(like.scaling, like.column_weights, k, "auto", like.scale, _ROUGH)
    if robust:
        table, _ = _inliers(table, request, components or 0)
    first_guess = 0 if suits_em(np.isnan(table.block())) else components or 0
    filled = _filled(table, like.scaling, min(first_guess, _most_components(table)), _ROUGH)
    return _model(table, filled.values, components, request)[0]


def scaled_estimate(model: Model, moments: Moments) -> Floats:
    """p x p: the matrix whose eigenvectors the model has, from the estimated covariances."""
    assert moments.covariance is not None and model.n_rows
    factor, n = np.sqrt(model.column_weights) / model.scale, model.n_rows
    shift = model.scaled(moments.mean[None])[0]
    off_centre = np.outer(shift, shift) * n / (n - 1) * model.inflation
    return np.asarray(moments.covariance * np.outer(factor, factor) + off_centre)


def _inliers(table: Table, request: _Request, components: int | None) -> tuple[Table, Floats]:
    """Outliers bend the filling, and a poor filling makes outliers, so the two take turns."""
    medians = median_and_mad(table)[0]
    filled = np.where(np.isnan(table.values), medians, table.values)
    for done in range(ROBUST_ROUNDS + 1):
        bulk, scale = robust_rows(
            replace(table, values=filled), request.scaling, request.column_weights
        )
        bulk = _with_observed_columns(replace(bulk, values=table.values), medians)
        if components is None:
            components = _imputing_components(bulk, request.scaling)
        if done < ROBUST_ROUNDS:
            count = min(components, _most_components(bulk))
            filled = _filled(bulk, request.scaling, count, _ROUGH).values
    return bulk, scale


def _imputing_components(table: Table, scaling: str) -> int:
    """Those that parallel analysis keeps: filling from a component of noise would make it real."""
    most = min(MOST_IMPUTING_COMPONENTS, _most_components(table))
    filled, by_em = _filled(table, scaling, 0).values, suits_em(np.isnan(table.block()))
    rough = _plain_model(table, filled, "standardize", most)
    # The EM algorithm hardly depends on this number, so there the quicker test will do.
    count = parallel_analysis(filled if by_em else table.values, rough, table.row_weights).keep
    if table.shape[1] < table.shape[0] < FEWEST_ROWS_TO_JUDGE:  # too few cells to show a component
        return max(count, 1)
    if by_em:
        return count
    # Here the model rests on the filling, so it also takes what strong components were hiding.
    while 0 < count < most:
        filled = _filled(table, scaling, count, _ROUGH).values
        rough = _plain_model(table, filled, "standardize", most)
        # Filling settles ever more slowly as the components that it uses get smaller.
        if above_residual_noise(rough) <= count or rough.explained_percent[count] < _SLIGHT:
            break
        count += 1
    return count


def _most_components(table: Table) -> int:
    n, p = table.shape
    return max(min(n - 2, p - 1), 1)


def _with_observed_columns(table: Table, fallback: Floats) -> Table:
    """The table, with `fallback` (p) for the gaps of any column that its own rows never observe."""
    unobserved = np.isnan(table.block()).all(axis=0)
    if not unobserved.any():
        return table
    values = np.where(unobserved & np.isnan(table.values), fallback, table.values)
    return replace(table, values=values)


def _filled(table: Table, scaling: str, k: int, tolerance: float | None = None) -> Imputation:
    if not k:
        return Imputation(fill_with_means(table.values, table.row_weights), 0, True)
    return impute(table.values, k, SCALINGS[scaling].divides, table.row_weights, tolerance)


def _plain_model(table: Table, filled: Floats, scaling: str, k: int) -> Model:
    ones = np.ones(table.shape[1])
    return classical_model(replace(table, values=filled), scaling, ones, k, spare_scale=ones)


def _model(
    table: Table, filled_values: Floats, components: int | None, request: _Request
) -> tuple[Model, Moments | None]:
    """With no `components`, the filled cells count as measured."""
    filled, missing = replace(table, values=filled_values), np.isnan(table.block())
    moments, lacking = None, np.zeros(table.shape[1])
    if components is not None and suits_em(missing):
        moments = em_moments(table, filled, components, request.tolerance)
    elif components is not None:
        lacking = _lacking_variances(filled, missing, components, request.scaling)
        moments = column_moments(filled)
        moments = Moments(moments.mean, moments.variances + lacking)
    existing = existing_components(table.shape, request.scaling)
    model = classical_model(
        filled,
        request.scaling,
        request.column_weights,
        min(request.k, existing),
        request.solver,
        request.spare_scale,
        moments,
        observed=table if moments else None,
    )
    # What the cells lack is noise, of which every component takes the same share.
    share = float(lacking @ (model.column_weights / model.scale**2)) / existing
    eigenvalues = np.where(model.eigenvalues > 0, model.eigenvalues + share, 0)
    model = replace(model, eigenvalues=eigenvalues, lacking_variance=share)
    return replace(model, imputing_components=components), moments


def _lacking_variances(filled: Table, missing: Mask, components: int, scaling: str) -> Floats:
    """p: what each column's variance lacks, going by the residuals of its observed cells."""
    n, p = filled.shape
    weights = np.ones(n) if filled.weights is None else filled.weights
    k = min(components, n - 2, p - 1)
    squares = column_moments(filled).variances * filled.divisor
    if k:
        plain = "standardize" if SCALINGS[scaling].divides else "center"
        model, squares = _plain_model(filled, filled.values, plain, k), np.zeros(p)
        for rows in product_spans(n, min(p, 64)):
            block = filled.block(rows)
            residuals = block - model.reconstruct(model.project(block))
            squares += weights[rows] @ np.where(missing[rows], 0, residuals) ** 2
    parameters = p + k * (n + p - k - 1)
    freedom = max(1 - parameters / (missing.size - int(missing.sum())), 0.2)
    absent = weights @ missing
    return np.asarray(absent * squares / ((n - absent) * freedom * filled.divisor))
