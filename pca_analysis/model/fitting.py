"""Dataset + ModelSettings -> Fit: choose the rows and columns, prepare them and fit."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pca_core import fit_covariance, fit_model, progress
from pca_core.arrays import Floats, Mask
from pca_core.errors import InputError
from pca_core.fitting import METHODS, fit_with_missing
from pca_core.model import Model
from pca_core.scaling import SCALINGS

from ..data.dataset import Dataset
from ..data.memo import derived
from ..data.notices import Notice, counted, listed
from ..data.roles import Roles, assign_roles, chosen_roles, first_with_role, take_columns
from ..data.settings import ModelSettings, entry
from ..preparation import censoring
from ..preparation.censoring import Tail
from ..preparation.ids import as_categories, is_batch_date
from ..preparation.inclusion import choose_rows, listed_rows, usable_columns
from ..preparation.missing import dropped_notice, imputed_notice, plan_missing
from ..preparation.recipe import Recipe
from ..preparation.status import Status, only_rows
from ..preparation.steps import Preparation, fit_preparation
from ..reading import role_notices
from .fit import Fit
from .rows import Rows

# Every component is computed while there are few enough, and their eigenvectors fit in 32 MB.
MOST_FOR_ALL_COMPONENTS = 1000
MOST_EIGENVECTOR_CELLS = 1 << 22


def fit_dataset(dataset: Dataset, settings: ModelSettings) -> Fit:
    entry(METHODS, settings.method, "method")
    entry(SCALINGS, settings.scaling, "scaling")
    roles = assign_roles(dataset, settings)
    names = [name for name in dataset.numeric if roles[name] == "variable"]
    if not names:
        raise InputError(_no_variables(dataset))
    if dataset.is_matrix:
        return _fit_matrix(dataset, settings, roles, names)

    progress.report("Preparing the table", 0)
    chosen = chosen_roles(dataset, settings)
    status, weights, row_notices = choose_rows(dataset, settings, roles)
    included = status == Status.FITTED
    _require_rows(int(included.sum()), dataset)
    notices = [*role_notices(dataset, roles if settings.variables else chosen), *row_notices]
    notices += censoring.below_limit_notices(dataset, names, settings.below_limit)

    raw = take_columns(dataset.numbers, [dataset.position[name] for name in names])
    halves, tails = {}, {}
    if settings.below_limit.startswith("half") or dataset.below_limit:
        halves = censoring.smallest_positive_halves(only_rows(raw, included), names)
        if settings.below_limit == "estimate":
            tails = censoring.fit_tails(raw, dataset, names, included)
        detected = ~np.isnan(only_rows(raw, included)).all(axis=0)
        raw = censoring.with_replacements(raw, dataset, names, settings.below_limit, halves, tails)
        if settings.below_limit == "estimate" and not detected.all():
            raw = np.where(detected, raw, np.nan)  # halved limits alone are no variable
    raw, names, has_missing, set_aside = usable_columns(raw, names, included, chosen)
    preparation, values, prepared = fit_preparation(raw, tuple(names), included, settings)
    notices += [*set_aside, *prepared]

    row_missing, groups = np.zeros(dataset.n_rows, np.intp), []
    if has_missing or settings.transform:
        row_missing = np.isnan(values).sum(axis=1)
        groups = [
            as_categories(dataset, name).codes.astype(np.intp)
            for name, role in roles.items()
            if role == "group" or is_batch_date(dataset, name)
        ]
    # Excluding a row must not tip the choice for all the others.
    eligible = included | (status == Status.EXCLUDED)
    plan = plan_missing(row_missing, values.shape[1], eligible, groups, settings.missing)
    plan = replace(plan, dropped=plan.dropped & included)
    status[plan.dropped] = Status.INCOMPLETE
    fitted = status == Status.FITTED
    if plan.dropped.any():
        _require_complete_rows(int(fitted.sum()))
        dropped = listed_rows(dataset, roles, plan.dropped)
        fillable = bool((row_missing[plan.dropped] < values.shape[1]).any())
        notices.append(dropped_notice(plan, dropped, int(included.sum()), fillable))

    variables, missing_cells = list(preparation.outputs), int(row_missing.sum())
    if plan.dropped.any() or settings.transform:
        values, variables, _, set_aside = usable_columns(values, variables, fitted, set(variables))
        notices += set_aside
        if set_aside:
            row_missing = np.isnan(values).sum(axis=1)
    training = only_rows(values, fitted)
    row_weights = None if weights is None else weights[fitted]
    arguments = _fit_arguments(training.shape, variables, settings, row_weights)
    treatment, moments = "drop" if plan.dropped.any() else None, None
    progress.report("Fitting", 0)
    if row_missing[fitted].any():
        result = fit_with_missing(
            training,
            **arguments,
            imputing_components=settings.impute_components,
            plain_means=plan.treatment == "mean",
        )
        model, training, moments = result.model, result.imputation.values, result.moments
        treatment = "iterative" if model.imputing_components else "mean"
        notices.append(imputed_notice(result, row_missing[fitted]))
    else:
        model = fit_model(training, **arguments)
    if not model.converged:
        notices.append(Notice("The solver stopped before it converged. Try Automatic.", "warning"))
    scorable = _scorable(values, training, status, row_missing > 0, model)
    counted_rows = fitted.copy()
    counted_rows[fitted] = model.counted_weights(np.ones(len(training))) > 0
    return Fit(
        dataset,
        settings,
        roles,
        _recipe(dataset, settings, roles, preparation, variables, halves, tails),
        model,
        Rows(*scorable, status, row_missing, counted_rows, row_weights),
        moments,
        missing_cells=missing_cells,
        missing_treatment=treatment,
        notices=tuple(notices),
    )


@derived
def as_if_measured(fit: Fit) -> Fit:
    """The fit that its filled table would have if no cell had been missing."""
    values = fit.rows.training
    arguments = _fit_arguments(values.shape, fit.variables, fit.settings, fit.rows.weights)
    return replace(fit, model=fit_model(values, **arguments), moments=None)


def _fit_arguments(
    shape: tuple[int, ...],
    variables: Sequence[str],
    settings: ModelSettings,
    row_weights: Floats | None,
) -> dict[str, Any]:
    column_weights = None
    if given := dict(settings.column_weights):
        if unknown := sorted(given.keys() - set(variables)):
            raise InputError(f"{unknown[0]!r} has a weight but is not one of the variables.")
        column_weights = np.array([given.get(name, 1.0) for name in variables])
    n_components = None
    count = min(shape)
    large = count > MOST_FOR_ALL_COMPONENTS or count * len(variables) > MOST_EIGENVECTOR_CELLS
    if large or settings.method in ("truncated", "robust"):
        n_components = min(settings.leading, shape[0] - 1, len(variables))
    return {
        "method": settings.method,
        "scaling": settings.scaling,
        "n_components": n_components,
        "row_weights": row_weights,
        "column_weights": column_weights,
    }


def _scorable(
    observed: Floats, training: Floats, status: NDArray[np.int8], has_missing: Mask, model: Model
) -> tuple[Floats, Floats]:
    """The table with each row either whole or all NaN, and the same without the filling."""
    fitted, dropped = status == Status.FITTED, status == Status.INCOMPLETE
    if fitted.all():
        return training, observed
    if dropped.any():
        observed = np.where(dropped[:, None], np.nan, observed)
    if not (has_missing & ~dropped).any():
        return observed, observed
    values = observed.copy()
    values[fitted] = training
    if (projected := has_missing & ~fitted & ~dropped).any():
        values[projected] = model.completing().completed(values[projected])
    return values, observed


def _fit_matrix(dataset: Dataset, settings: ModelSettings, roles: Roles, names: list[str]) -> Fit:
    plain = ModelSettings()
    for field in ("transform", "keep", "exclude", "most_variable", "column_weights"):
        if getattr(settings, field) != getattr(plain, field):
            raise InputError(f"A matrix has no rows, so {field.replace('_', ' ')} cannot apply.")
    if settings.method == "robust":
        raise InputError("The robust method needs the rows themselves, not their matrix.")
    index = [dataset.position[name] for name in names]
    matrix = dataset.numbers[np.ix_(index, index)]
    model = fit_covariance(matrix, settings.scaling)
    preparation, _, _ = fit_preparation(matrix, tuple(names), np.ones(len(names), bool), plain)
    recipe = _recipe(dataset, settings, roles, preparation, names, {}, {})
    return Fit(dataset, settings, roles, recipe, model, Rows.none(len(names)))


def _recipe(
    dataset: Dataset,
    settings: ModelSettings,
    roles: Roles,
    preparation: Preparation,
    variables: Sequence[str],
    half_minimums: dict[str, float],
    tails: dict[str, Tail],
) -> Recipe:
    return Recipe(
        preparation,
        tuple(variables),
        (*dataset.understood.missing_codes, *dataset.guessed_codes),
        settings.below_limit,
        half_minimums,
        tails,
        first_with_role(roles, "id"),
        dataset.plan.for_new_rows(),
        next(reversed(list(dataset.column_origins)), None),
    )


def _no_variables(dataset: Dataset) -> str:
    if dataset.numeric:
        return (
            f"No column of {dataset.name} is a variable: {listed(dataset.numeric)} "
            "only label the rows. Give some columns of numbers the role of variable."
        )
    return (
        f"{dataset.name} has no column of numbers, and PCA needs some. If it describes samples, "
        "load the measurements first and add it as their sample sheet."
    )


def _require_rows(count: int, dataset: Dataset) -> None:
    if count < 2:
        left = "has only" if count == dataset.n_rows else "is left with"
        raise InputError(f"{dataset.name} {left} {counted(count, 'row')}. PCA needs at least two.")


def _require_complete_rows(count: int) -> None:
    if count < 2:
        raise InputError(
            f"Only {counted(count, 'row')} can be used, since the others have missing values. "
            "Fill the gaps (missing values: iterative) or ignore the emptiest columns."
        )
