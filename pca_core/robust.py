"""ROBPCA (Hubert, Rousseeuw and Vanden Branden 2005): find the bulk of the rows, and fit those.

The search does not depend on how many components are asked for, so one fit serves any number.
"""

from dataclasses import replace
from math import ceil
from statistics import NormalDist

import numpy as np

from .arrays import Floats, Ints
from .classical import classical_model, existing_components, scaled_table
from .errors import InputError
from .mcd import CONFIDENCE, TASK, mcd_inliers, outlyingness, smallest
from .model import Model
from .retention import above_residual_noise
from .scaling import MAD_TO_DEVIATION, SCALINGS, constant_columns, median_and_mad
from .table import Table, product_spans

COVERAGE = 0.75  # the share of rows that is assumed to be sound
FEWEST_ROWS = 5
ROWS_PER_DIMENSION = 5
WIDEST_DIRECT = 50  # variables that the MCD takes without a reduction
SEARCHED_COMPONENTS = 10


def robust_model(table: Table, scaling: str, column_weights: Floats, k: int) -> Model:
    """Up to k components of the inliers, whose centre and scale are their own as well."""
    bulk, spare_scale = robust_rows(table, scaling, column_weights)
    k = min(k, existing_components(bulk.shape, scaling))
    model = classical_model(bulk, scaling, column_weights, k, spare_scale=spare_scale)
    return replace(model, method="robust", inliers=bulk.mask)


def robust_rows(table: Table, scaling: str, column_weights: Floats) -> tuple[Table, Floats]:
    """The inliers, and the scale of all rows, for any column that varies only among outliers."""
    n, p = table.shape
    if n < FEWEST_ROWS:
        raise InputError(
            f"The robust method needs at least {FEWEST_ROWS} rows, and the data have {n}; "
            "choose another method."
        )
    _, spare_scale = scaled_table(table, scaling, column_weights)
    random = np.random.default_rng(0)
    Z, spread = _standardised(table, random)
    if p <= WIDEST_DIRECT and n >= ROWS_PER_DIMENSION * p:
        rows, points = np.arange(n), Z
    else:
        from_variances = SCALINGS[scaling].from_variances or np.sqrt
        Z *= np.sqrt(column_weights) * spread / from_variances(spread**2)
        rows, points = _near_subspace(Z, ceil(COVERAGE * n), random)
    trusted, shortfall, efficiency = mcd_inliers(points, ceil(COVERAGE * len(points)), random)
    del Z, points

    kept = rows[trusted] if table.kept is None else table.kept[rows[trusted]]
    bulk = Table(table.values, kept, None, shortfall, efficiency)
    if constant_columns(bulk).all():
        raise InputError(
            "Most rows are identical, which leaves the robust method nothing to analyse; "
            "choose another method."
        )
    return bulk, spare_scale


def _standardised(table: Table, random: np.random.Generator) -> tuple[Floats, Floats]:
    """A copy scaled by median and MAD, which outliers cannot inflate, and that scale.

    In a column that is mostly one value, the tightest rows would be those that share it, and
    all others would be outliers. It is scaled by its typical departure instead, and blurred.
    """
    n, _ = table.shape
    centre, spread = median_and_mad(table)
    constant = constant_columns(table)
    spread[constant] = 1
    Z = table.block() - centre
    Z[:, constant] = 0
    for column in np.flatnonzero((np.count_nonzero(Z, axis=0) <= n / 2) & ~constant):
        departures = np.abs(Z[:, column])
        spread[column] = MAD_TO_DEVIATION * np.median(departures[departures > 0])
        Z[:, column] += 0.5 * spread[column] * random.standard_normal(n)
    Z /= spread
    return Z, spread


def _near_subspace(Z: Floats, h: int, random: np.random.Generator) -> tuple[Ints, Floats]:
    """The rows near the subspace of the h least outlying, and their factor scores within it."""
    k = int(np.clip(len(Z) // ROWS_PER_DIMENSION, 1, min(SEARCHED_COMPONENTS, Z.shape[1])))
    rows = smallest(outlyingness(Z, random), h)
    model = _subspace(Z, rows, k)
    scores = model.project(Z)
    if model.n_components < Z.shape[1]:
        roots = np.cbrt(_squared_residuals(Z, scores, model, rows))
        centre, spread = median_and_mad(Table(roots[:, None], None, None))
        limit = centre[0] + NormalDist().inv_cdf(CONFIDENCE) * spread[0]
        rounding = np.cbrt(1e-16 * model.total_variance)
        rows = np.flatnonzero(roots <= max(limit, np.sort(roots)[h - 1], rounding))
    else:
        rows = np.arange(len(Z))
    # Not refitted: a far row within the subspace would take over a component.
    return rows, scores[rows] / np.sqrt(model.eigenvalues)


def _subspace(Z: Floats, rows: Ints, k: int) -> Model:
    model = classical_model(Table(Z, rows, None), "center", np.ones(Z.shape[1]), k)
    # Components of noise would fit these rows alone.
    return model.leading(max(above_residual_noise(model), 1))


def _squared_residuals(Z: Floats, scores: Floats, model: Model, fitted: Ints) -> Floats:
    """Squared distances from the subspace, studentised since it leans towards the fitted rows."""
    squares = np.empty(len(Z))
    for rows in product_spans(len(Z), min(Z.shape[1], 64), TASK):
        residuals = Z[rows] - model.reconstruct(scores[rows])
        squares[rows] = np.einsum("ij,ij->i", residuals, residuals)
    m = len(fitted)
    leverage = 1 / m + np.square(scores) @ (1 / model.eigenvalues) / (m - 1)
    # Beyond the reach of sound rows, the allowance would only shelter outliers.
    leverage = np.minimum(leverage, 2 * leverage[fitted].max())
    leverage[fitted] *= -1
    return np.asarray(squares / np.maximum(1 + leverage, 1e-3))
