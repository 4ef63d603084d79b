"""Classical PCA of a checked table: scale it, run a solver, and settle the rank and the signs."""

from dataclasses import replace

import numpy as np

from .arrays import Floats
from .errors import InputError
from .krylov import TOLERANCE, affordable_steps, by_iteration, by_iteration_if_quick
from .model import Model
from .moments import Moments, column_moments, cross_moments
from .scaled import Scaled
from .scaling import SCALINGS, constant_columns
from .solvers import RANK_TOLERANCE, Spectrum, by_eig, by_svd, descending_eigh
from .table import EPSILON, Table

SOLVERS = {"svd": by_svd, "eig": by_eig, "truncated": by_iteration}


def existing_components(shape: tuple[int, int], scaling: str) -> int:
    n, p = shape
    return min(p, n - 1 if SCALINGS[scaling].on_mean else n)


def classical_model(
    table: Table,
    scaling: str,
    column_weights: Floats,
    k: int,
    solver: str = "auto",
    spare_scale: Floats | None = None,
    moments: Moments | None = None,
    observed: Table | None = None,
    tolerance: float = TOLERANCE,
) -> Model:
    """k components. A constant column is refused unless it can take its `spare_scale`.

    For a filled table, `moments` are the estimated ones and `observed` still has the gaps.
    """
    n, p = table.shape
    if solver == "auto" and not affordable_steps(table.shape, k):
        solver = "eig"
    cross = solver == "eig" and n >= p
    data, scale = scaled_table(
        observed or table, scaling, column_weights, cross, spare_scale, moments
    )
    data, spectrum = replace(data, table=table), None
    if moments and data.covariance is not None:
        values, vectors = descending_eigh(data.covariance)
        values[values < 1e-12 * values[0]] = 0
        spectrum, solver = Spectrum(values[:k], vectors[:, :k]), "eig"
    if solver == "auto":
        spectrum = by_iteration_if_quick(data, k, tolerance)
        solver = "truncated" if spectrum else "eig"
    spectrum = _without_rounding(spectrum or SOLVERS[solver](data, k), data)
    return Model(
        eigenvalues=spectrum.eigenvalues,
        eigenvectors=oriented(spectrum.eigenvectors),
        mean=data.centre,
        scale=scale,
        column_weights=column_weights,
        variances=data.variances,
        total_variance=float(data.variances.sum()),
        n_rows=n,
        scaling=scaling,
        method=solver,
        converged=spectrum.converged,
        inflation=table.inflation,
        effective_rows=table.effective_rows,
    )


def oriented(vectors: Floats) -> Floats:
    """Make each column's largest entry positive, in place; the first one among near ties."""
    sizes = np.abs(vectors.T, order="C")
    largest = np.argmax(sizes >= (1 - 1e-6) * sizes.max(axis=1, keepdims=True), axis=1)
    vectors *= np.where(vectors[largest, np.arange(len(largest))] < 0, -1.0, 1.0)
    return vectors


def scaled_table(
    table: Table,
    name: str,
    column_weights: Floats,
    cross: bool = False,
    spare_scale: Floats | None = None,
    moments: Moments | None = None,
) -> tuple[Scaled, Floats]:
    """The table under the named scaling, and its scale. `cross` takes covariances in the pass."""
    scaling = SCALINGS[name]
    moments = moments or (cross_moments(table) if cross else column_moments(table))
    centre, scale = scaling.centre_and_scale(table, moments)
    constant = moments.variances <= (1e-10 * moments.mean) ** 2
    if constant.any():  # only then is it worth looking at the values themselves
        constant = constant_columns(table)
    if constant.all():
        raise InputError("Every column is constant, so there is no variation to analyse.")
    if (moments.variances[~constant] < 1e-290).any():
        raise InputError("Some values are too small to square; express them in smaller units.")
    if scaling.divides and constant.any():
        if spare_scale is None:
            raise InputError(
                f"The column at index {np.argmax(constant)} is constant, so it cannot be "
                f"{scaling.adjective}; leave it out or choose the scaling 'center'."
            )
        scale = np.where(constant, spare_scale, scale)

    factor = np.sqrt(column_weights) / scale
    # Squares about any centre are those about the mean plus n (mean - centre)².
    shift = (moments.mean - centre) * factor * np.sqrt(table.shape[0] / table.divisor)
    variances = np.where(constant, 0, moments.variances) * factor**2 + shift**2
    covariance = moments.covariance
    if covariance is not None:
        covariance = covariance * factor * factor[:, None] + np.outer(shift, shift)
    return Scaled(table, centre, factor, variances, covariance), scale


def _without_rounding(spectrum: Spectrum, data: Scaled) -> Spectrum:
    """Zero the eigenvalues that rounding explains: the solver's, or that of the stored values."""
    values, vectors = spectrum.eigenvalues, spectrum.eigenvectors
    stored = (EPSILON * data.centre * data.factor) ** 2
    floor = np.full(len(values), RANK_TOLERANCE * values[0])
    if not data.tall:  # the rounding of all p columns is shared among n - 1 components
        floor[1:] += stored.sum() / data.table.divisor
    doubtful = np.flatnonzero(values[1:] <= floor[1:] + stored.max()) + 1
    floor[doubtful] += stored @ np.square(vectors[:, doubtful])
    values = np.where(values > floor, values, 0)
    if (np.diff(values) > 0).any():
        order = np.argsort(-values, kind="stable")
        values, vectors = values[order], vectors[:, order]
    return Spectrum(values, vectors, spectrum.converged)
