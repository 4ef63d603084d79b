"""The entry points: check the request, then hand it to a method."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .classical import classical_model, existing_components, oriented
from .correlation import checked_covariance
from .errors import InputError
from .incomplete import IncompleteFit, fit_incomplete
from .model import FittedModel, Model
from .robust import robust_model
from .scaling import SCALINGS, named_scaling, scale_from_variances
from .solvers import descending_eigh
from .table import EPSILON, Table, checked_table, checked_weights, column_names

TRUNCATED_COMPONENTS = 20
WIDEST_FULL_BASIS = 10_000


@dataclass(frozen=True)
class Method:
    label: str
    help: str
    run: Callable[[Table, str, Floats, int], Model]  # table, scaling, column weights, components
    usual_components: Callable[[tuple[int, int]], int] = min  # of a shape, when none are asked for


METHODS: dict[str, Method] = {
    "auto": Method(
        "Automatic", "Takes the fastest solver that is accurate for this table.", classical_model
    ),
    "svd": Method(
        "Singular values (SVD)",
        "Decomposes the table itself; the slower, textbook route to the same result.",
        partial(classical_model, solver="svd"),
    ),
    "eig": Method(
        "Eigendecomposition",
        "Decomposes the correlation or covariance matrix; quick when one side is short.",
        partial(classical_model, solver="eig"),
    ),
    "truncated": Method(
        "Truncated",
        "Finds only the leading components; quick when a table is large both ways.",
        partial(classical_model, solver="truncated"),
        lambda _: TRUNCATED_COMPONENTS,
    ),
    "robust": Method(
        "Robust (ROBPCA)",
        "Fits the bulk of the rows, so that outliers stand out instead of bending the components.",
        robust_model,
        lambda shape: min(shape) if min(shape) <= 1000 else TRUNCATED_COMPONENTS,
    ),
}


def refusal(method: str, scaling: str, row_weights: bool, column_weights: bool) -> str | None:
    """Why these options cannot be used together, or None. Column weights suit every method."""
    if method not in METHODS:
        return f"There is no method {method!r}; choose from {', '.join(METHODS)}."
    if scaling not in SCALINGS:
        return f"There is no scaling {scaling!r}; choose from {', '.join(SCALINGS)}."
    if method == "robust" and row_weights:
        return (
            "The robust method weighs the rows itself, so it cannot take row weights; "
            "remove the weights or choose another method."
        )
    if method == "robust" and scaling == "uncentered":
        return (
            "The robust method finds outliers by their distance from a centre, so it cannot be "
            "uncentred; choose another scaling or method."
        )
    return None


def fit(
    X: ArrayLike,
    method: str = "auto",
    scaling: str = "standardize",
    n_components: int | None = None,
    row_weights: ArrayLike | None = None,
    column_weights: ArrayLike | None = None,
    economy: bool = True,
) -> FittedModel:
    """Find the principal components of a table, with the scores of its rows.

    Parameters
    ----------
    X : array or DataFrame of n rows and p variables
        Every cell must be finite. For missing cells, see `fit_with_missing`.
    method : {"auto", "svd", "eig", "truncated", "robust"}
    scaling : {"standardize", "center", "pareto", "range", "robust", "uncentered"}
    n_components : int, optional
        By default, all that exist, or 20 for the truncated method.
    row_weights : array of n, optional
        They are relative. A row of weight 0 is projected but not fitted.
    column_weights : array of p, optional
        Each multiplies a variable's variance after scaling.
    economy : bool, default True
        If False, the eigenvectors are completed to a basis of all p dimensions.

    Returns
    -------
    FittedModel

    Examples
    --------
    >>> X = [[2, 1, 9], [4, 5, 3], [5, 4, 7], [7, 6, 2], [8, 9, 6], [10, 8, 4]]
    >>> fit(X, n_components=2).eigenvalues.round(3).tolist()
    [2.318, 0.594]
    """
    values = checked_table(X).values
    model = fit_model(values, method, scaling, n_components, row_weights, column_weights, economy)
    model = replace(model, variables=column_names(X))
    return FittedModel(**vars(model), scores=model.project(values))


def fit_model(
    X: ArrayLike,
    method: str = "auto",
    scaling: str = "standardize",
    n_components: int | None = None,
    row_weights: ArrayLike | None = None,
    column_weights: ArrayLike | None = None,
    economy: bool = True,
) -> Model:
    """As `fit`, with the same parameters, but without computing any scores."""
    table, weights = _checked_request(X, method, scaling, row_weights, column_weights)
    n, p = table.shape
    existing = existing_components(table.shape, scaling)
    if n_components is None:
        wanted = min(METHODS[method].usual_components(table.shape), existing) if economy else p
    else:
        wanted = _component_count(n_components, existing if economy else p, n, p)
    if wanted > existing and p > WIDEST_FULL_BASIS:
        raise InputError(
            f"A full basis is limited to {WIDEST_FULL_BASIS:,} variables, and the data have "
            f"{p:,}; use economy=True."
        )
    model = METHODS[method].run(table, scaling, weights, min(wanted, existing))
    model = replace(model, variables=column_names(X))
    return model if economy and n_components is None else _padded(model, wanted)


def fit_with_missing(
    X: ArrayLike,
    method: str = "auto",
    scaling: str = "standardize",
    n_components: int | None = None,
    row_weights: ArrayLike | None = None,
    column_weights: ArrayLike | None = None,
    imputing_components: int | None = None,
    plain_means: bool = False,
) -> IncompleteFit:
    """As `fit_model` for a table with missing cells (NaN), estimating the complete table's model.

    The cells are filled from `imputing_components`, by default those that stand out from noise.
    With `plain_means` they take their column's mean and count as measured, as in textbooks.
    """
    table, weights = _checked_request(X, method, scaling, row_weights, column_weights)
    k = n_components or METHODS[method].usual_components(table.shape)
    found = fit_incomplete(table, method, scaling, weights, k, imputing_components, plain_means)
    return replace(found, model=replace(found.model, variables=column_names(X)))


def fit_covariance(matrix: ArrayLike, scaling: str = "standardize") -> Model:
    """Find the principal components of a covariance or correlation matrix.

    Parameters
    ----------
    matrix : array or DataFrame of p rows and p columns
    scaling : {"standardize", "center", "pareto"}

    Returns
    -------
    Model
        Its mean is 0.

    Examples
    --------
    >>> fit_covariance([[1, 0.6], [0.6, 1]]).eigenvalues.round(3).tolist()
    [1.6, 0.4]
    """
    chosen, scale_of = named_scaling(scaling), scale_from_variances(scaling)
    covariance = checked_covariance(matrix)
    p = len(covariance)
    if chosen.divides and not covariance.diagonal().all():
        raise InputError(
            f"The variable at index {np.argmin(covariance.diagonal())} has no variance, so it "
            f"cannot be {chosen.adjective}; leave it out or choose the scaling 'center'."
        )
    scale = scale_of(covariance.diagonal())
    covariance = covariance / scale / scale[:, None]
    values, vectors = descending_eigh(covariance)
    return Model(
        eigenvalues=np.where(values > p * EPSILON * values[0], values, 0),
        eigenvectors=oriented(vectors),
        mean=np.zeros(p),
        scale=scale,
        column_weights=np.ones(p),
        variances=covariance.diagonal().copy(),
        total_variance=float(covariance.trace()),
        n_rows=None,
        scaling=scaling,
        method="eig",
        variables=column_names(matrix),
    )


def _checked_request(
    X: ArrayLike,
    method: str,
    scaling: str,
    row_weights: ArrayLike | None,
    column_weights: ArrayLike | None,
) -> tuple[Table, Floats]:
    table = checked_table(X, row_weights)
    if reason := refusal(method, scaling, table.weights is not None, column_weights is not None):
        raise InputError(reason)
    return table, _column_weights(column_weights, table.shape[1])


def _column_weights(given: ArrayLike | None, p: int) -> Floats:
    weights = np.ones(p) if given is None else checked_weights(given, p, "column").copy()
    if not weights.all():
        raise InputError(
            f"The weight at column index {np.argmin(weights)} is 0; leave the column out instead."
        )
    return weights


def _component_count(asked: object, most: int, n: int, p: int) -> int:
    if isinstance(asked, bool) or not isinstance(asked, int | np.integer) or not 1 <= asked <= most:
        raise InputError(
            f"The number of components must be a whole number from 1 to {most} for {n:,} rows and "
            f"{p:,} variables, not {asked}."
        )
    return int(asked)


def _padded(model: Model, k: int) -> Model:
    """Extend the eigenvectors to k orthonormal ones; those added have no variance."""
    held = model.n_components
    if held == k:
        return model
    others = np.linalg.qr(np.pad(model.eigenvectors, ((0, 0), (0, k - held)))).Q[:, held:]
    return replace(
        model,
        eigenvalues=np.pad(model.eigenvalues, (0, k - held)),
        eigenvectors=np.hstack([model.eigenvectors, oriented(others)]),
    )
