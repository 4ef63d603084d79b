"""Dataset + ModelSettings -> Fit: choose the rows and columns, prepare them and fit."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pca_core import fit_covariance, fit_model, progress
from pca_core.arrays import Floats, Mask
from pca_core.errors import InputError
from pca_core.fitting import METHODS
from pca_core.model import Model
from pca_core.scaling import SCALINGS

from . import gaps
from .cache import remembered
from .dataset import Dataset
from .fit import COMPLETING_COMPONENTS, Fit, Recipe, Status
from .inclusion import choose_rows, listed_rows, only_rows, usable_columns
from .notices import Notice, counted, listed
from .preparation import Preparation, fit_preparation
from .reading import role_notices
from .roles import Roles, assign_roles, chosen_roles, take_columns
from .settings import ModelSettings, entry

# Every component is computed while there are few enough, and their eigenvectors fit in 32 MB.
MOST_FOR_ALL_COMPONENTS = 1000
MOST_EIGENVECTOR_CELLS = 1 << 22


@remembered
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
    notices += gaps.below_limit_notices(dataset, names, settings.below_limit)

    raw = take_columns(dataset.numbers, [dataset.position[name] for name in names])
    halves = {}
    if settings.below_limit != "missing":
        halves = gaps.smallest_positive_halves(only_rows(raw, included), names)
        raw = gaps.with_stand_ins(raw, dataset, names, settings.below_limit, halves)
    raw, names, has_gaps, set_aside = usable_columns(raw, names, included, settings, chosen)
    preparation, values, prepared = fit_preparation(raw, tuple(names), included, settings)
    notices += [*set_aside, *prepared]

    row_gaps = np.zeros(dataset.n_rows, np.intp)
    if has_gaps or settings.transform:
        row_gaps = np.isnan(values).sum(axis=1)
    plan = gaps.plan_gaps(row_gaps, values.shape[1], included, settings.missing)
    status[plan.dropped] = Status.INCOMPLETE
    fitted = status == Status.FITTED
    if plan.dropped.any():
        _require_complete_rows(int(fitted.sum()))
        dropped = listed_rows(dataset, roles, plan.dropped)
        notices.append(gaps.dropped_notice(plan, dropped, int(included.sum())))

    variables = list(preparation.outputs)
    if plan.dropped.any() or settings.transform:
        values, variables, _, set_aside = usable_columns(
            values, variables, fitted, settings, insisted=set(variables)
        )
        notices += set_aside
    training = only_rows(values, fitted)
    row_weights = None if weights is None else weights[fitted]
    treatment, imputing = plan.treatment, None
    if plan.treatment in ("mean", "iterative") and row_gaps[fitted].any():
        training, imputing, filled = gaps.fill_gaps(training, plan.treatment, settings, row_weights)
        treatment = "iterative" if imputing else "mean"
        notices.append(filled)

    model = _fit_model(training, variables, settings, row_weights)
    if not model.converged:
        notices.append(Notice("The solver stopped before it converged. Try Automatic.", "warning"))
    return Fit(
        dataset,
        settings,
        roles,
        _recipe(dataset, settings, preparation, variables, halves),
        model,
        _scorable(values, training, status, row_gaps > 0, model),
        status,
        row_gaps,
        training,
        row_weights,
        missing_cells=int(row_gaps.sum()),
        missing_treatment=treatment,
        imputing_components=imputing,
        notices=tuple(notices),
    )


def completed(values: Floats, model: Model) -> Floats:
    """Rows outside the fit, with their gaps estimated from the model."""
    return model.leading(min(model.rank, COMPLETING_COMPONENTS)).completed(values)


def _fit_model(
    training: Floats, variables: Sequence[str], settings: ModelSettings, row_weights: Floats | None
) -> Model:
    column_weights = None
    if given := dict(settings.column_weights):
        if unknown := sorted(given.keys() - set(variables)):
            raise InputError(f"{unknown[0]!r} has a weight but is not one of the variables.")
        column_weights = np.array([given.get(name, 1.0) for name in variables])
    n_components = None
    count = min(training.shape)
    large = count > MOST_FOR_ALL_COMPONENTS or count * len(variables) > MOST_EIGENVECTOR_CELLS
    if large or settings.method in ("truncated", "robust"):
        n_components = min(settings.leading, len(training) - 1, len(variables))
    progress.report("Fitting", 0)
    return fit_model(
        training, settings.method, settings.scaling, n_components, row_weights, column_weights
    )


def _scorable(
    values: Floats, training: Floats, status: NDArray[np.int8], has_gaps: Mask, model: Model
) -> Floats:
    """`values` with each row either whole or all NaN."""
    fitted = status == Status.FITTED
    if fitted.all():
        return training
    if not has_gaps.any():
        return values
    values = values.copy()
    values[fitted] = training
    values[status == Status.INCOMPLETE] = np.nan
    projected = has_gaps & ~fitted & (status != Status.INCOMPLETE)
    if projected.any():
        values[projected] = completed(values[projected], model)
    return values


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
    recipe = _recipe(dataset, settings, preparation, names, {})
    no_rows = np.empty((0, len(names))), np.empty(0, np.int8), np.empty(0, np.intp)
    return Fit(dataset, settings, roles, recipe, model, *no_rows)


def _recipe(
    dataset: Dataset,
    settings: ModelSettings,
    preparation: Preparation,
    variables: Sequence[str],
    half_minimums: dict[str, float],
) -> Recipe:
    return Recipe(
        preparation,
        tuple(variables),
        (*dataset.understood.missing_codes, *dataset.guessed_codes),
        settings.below_limit,
        half_minimums,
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
