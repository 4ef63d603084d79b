"""Dataset + ModelSettings -> Fit: choose the rows and columns, prepare them and fit."""

from dataclasses import replace
from typing import Any

import numpy as np
from msgspec import structs
from numpy.typing import NDArray

from pca_core import fit_covariance, fit_model, progress
from pca_core.arrays import Floats, Ints, Mask
from pca_core.categories import level_shares, level_weights
from pca_core.errors import InputError
from pca_core.fitting import METHODS, fit_with_missing
from pca_core.model import Model
from pca_core.scaling import SCALINGS
from pca_core.table import weights_or_ones

from ..data.dataset import Dataset
from ..data.memo import derived
from ..data.notices import Notice, counted, listed
from ..data.roles import Roles, assign_roles, chosen_roles, numeric_variables
from ..data.settings import ModelSettings, entry
from ..preparation.ids import as_categories, is_batch_date
from ..preparation.inclusion import choose_rows, listed_rows, usable_columns
from ..preparation.kinds import kind_notices, settled
from ..preparation.learning import plain_recipe, prepare
from ..preparation.missing import MissingPlan, dropped_notice, imputed_notice, plan_missing
from ..preparation.recipe import Recipe
from ..preparation.status import Status, only_rows
from ..reading import role_notices
from .fit import Fit
from .rows import Rows

# Every component is computed while there are few enough, and their eigenvectors fit in 32 MB.
MOST_FOR_ALL_COMPONENTS = 1000
MOST_EIGENVECTOR_CELLS = 1 << 22


def fit_dataset(dataset: Dataset, chosen: ModelSettings) -> Fit:
    roles = assign_roles(dataset, chosen)
    if "variable" not in roles.values():
        raise InputError(_no_variables(dataset))
    names = numeric_variables(dataset, roles)
    settings = settled(chosen, dataset, names)
    entry(METHODS, settings.method, "method")
    entry(SCALINGS, settings.scaling, "scaling")
    if dataset.is_matrix:
        return _fit_matrix(dataset, settings, roles, names)

    progress.report("Preparing the table", 0)
    insisted = chosen_roles(dataset, settings)
    status, weights, row_notices = choose_rows(dataset, settings, roles)
    included = status == Status.FITTED
    _require_rows(int(included.sum()), dataset)
    counts = np.where(included, weights_or_ones(weights, dataset.n_rows), 0)
    prepared = prepare(dataset, settings, roles, counts, insisted)
    recipe, values = prepared.recipe, prepared.values
    notices = [*role_notices(dataset, roles if settings.variables else insisted), *row_notices]
    notices += [*kind_notices(chosen, settings.kind, dataset, roles), *prepared.notices]

    row_missing = (
        recipe.missing_cells(values) if prepared.may_have_gaps else np.zeros(len(values), np.intp)
    )
    plan, remarks = _leave_out_incomplete(
        dataset, settings, roles, status, row_missing, len(recipe.columns)
    )
    notices += remarks
    fitted, missing_cells = status == Status.FITTED, int(row_missing.sum())
    if plan.dropped.any() or recipe.preparation.changes_values:
        variables = list(recipe.variables)
        values, variables, _, set_aside = usable_columns(values, variables, fitted, set(variables))
        if set_aside:
            notices, recipe = (
                notices + set_aside,
                structs.replace(recipe, variables=tuple(variables)),
            )
            row_missing = recipe.missing_cells(values)

    training = only_rows(values, fitted)
    row_weights = None if weights is None else weights[fitted]
    arguments = _fit_arguments(training, recipe, settings, row_weights)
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
        notices.append(imputed_notice(result, row_missing[fitted], len(recipe.columns)))
    else:
        model = fit_model(training, **arguments)
    model = with_categories(model, recipe)
    if not model.converged:
        notices.append(Notice("The solver stopped before it converged. Try Automatic.", "warning"))
    scorable = _scorable(values, training, status, row_missing > 0, model)
    counted_rows = fitted.copy()
    counted_rows[fitted] = model.counted_weights(np.ones(len(training))) > 0
    return Fit(
        dataset,
        settings,
        roles,
        recipe,
        model,
        Rows(*scorable, status, row_missing, counted_rows, row_weights),
        moments,
        missing_cells=missing_cells,
        missing_treatment=treatment,
        notices=tuple(notices),
    )


def with_categories(model: Model, recipe: Recipe) -> Model:
    """Without the one empty component that each category's levels add."""
    if not recipe.encodings:
        return model
    model = replace(model, categories=_category_count(recipe))
    return model.leading(min(model.n_components, model.dimensions))


def _category_count(recipe: Recipe) -> int:
    return len(set(recipe.categories) & set(recipe.sources))


def _leave_out_incomplete(
    dataset: Dataset,
    settings: ModelSettings,
    roles: Roles,
    status: NDArray[np.int8],
    row_missing: Ints,
    width: int,
) -> tuple[MissingPlan, list[Notice]]:
    """Marks in `status` the rows that the treatment of gaps leaves out."""
    groups = [
        as_categories(dataset, name).codes.astype(np.intp)
        for name, role in (roles.items() if row_missing.any() else ())
        if role == "group" or is_batch_date(dataset, name)
    ]
    included = status == Status.FITTED
    # Excluding a row must not tip the choice for all the others.
    eligible = included | (status == Status.EXCLUDED)
    plan = plan_missing(row_missing, width, eligible, groups, settings.missing)
    plan = replace(plan, dropped=plan.dropped & included)
    if not plan.dropped.any():
        return plan, []
    status[plan.dropped] = Status.INCOMPLETE
    _require_complete_rows(int((status == Status.FITTED).sum()))
    dropped = listed_rows(dataset, roles, plan.dropped)
    fillable = bool((row_missing[plan.dropped] < width).any())
    return plan, [dropped_notice(plan, dropped, int(included.sum()), fillable)]


@derived
def as_if_measured(fit: Fit) -> Fit:
    """The fit that its filled table would have if no cell had been missing."""
    values = fit.rows.training
    arguments = _fit_arguments(values, fit.recipe, fit.settings, fit.rows.weights)
    model = with_categories(fit_model(values, **arguments), fit.recipe)
    return replace(fit, model=model, moments=None)


def _fit_arguments(
    values: Floats, recipe: Recipe, settings: ModelSettings, row_weights: Floats | None
) -> dict[str, Any]:
    shape, variables = values.shape, recipe.variables
    n_components = None
    if recipe.encodings:
        # Each category's levels add an empty component, which would cost a second pass to confirm.
        n_components = max(min(shape[0] - 1, len(variables) - _category_count(recipe)), 1)
    count = min(shape)
    large = count > MOST_FOR_ALL_COMPONENTS or count * len(variables) > MOST_EIGENVECTOR_CELLS
    if large or settings.method in ("truncated", "robust"):
        n_components = min(settings.leading, shape[0] - 1, len(variables))
    return {
        "method": settings.method,
        "scaling": settings.scaling,
        "n_components": n_components,
        "row_weights": row_weights,
        "column_weights": _column_weights(values, recipe, settings, row_weights),
    }


def _column_weights(
    values: Floats, recipe: Recipe, settings: ModelSettings, row_weights: Floats | None
) -> Floats | None:
    if not (given := dict(settings.column_weights)) and not recipe.encodings:
        return None
    if unknown := sorted(given.keys() - set(recipe.sources)):
        raise InputError(f"{unknown[0]!r} has a weight but is not one of the variables.")
    weights = np.array([given.get(name, 1.0) for name in recipe.sources])
    if recipe.encodings:
        if settings.method == "robust" or settings.scaling not in ("standardize", "center"):
            raise InputError(
                "Categories cannot be fitted robustly or with that scaling. Standardise or centre "
                "with another method, or fit the numbers alone."
            )
        shares = level_shares(values[:, recipe.levels], row_weights)
        weights[recipe.levels] *= level_weights(shares, settings.scaling == "standardize")
    return weights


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
    for field in (
        "transform",
        "keep",
        "where",
        "exclude",
        "least_count",
        "wavelength_from",
        "wavelength_to",
        "most_variable",
        "column_weights",
        "center_within",
    ):
        if getattr(settings, field):
            raise InputError(f"A matrix has no rows, so {field.replace('_', ' ')} cannot apply.")
    if settings.method == "robust":
        raise InputError("The robust method needs the rows themselves, not their matrix.")
    index = [dataset.position[name] for name in names]
    matrix = dataset.numbers[np.ix_(index, index)]
    model = fit_covariance(matrix, settings.scaling)
    recipe = plain_recipe(dataset, settings, roles, names)
    return Fit(dataset, settings, roles, recipe, model, Rows.none(len(names)))


def _no_variables(dataset: Dataset) -> str:
    if dataset.numeric:
        return (
            f"No column of {dataset.name} is a variable: {listed(dataset.numeric)} "
            "only label the rows. Give some columns of numbers the role of variable."
        )
    return (
        f"{dataset.name} has no column of numbers. If it describes samples, load the measurements "
        "first and add it as their sample sheet. To fit its categories, name them as variables."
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
