"""Learns a Recipe from the rows that are included, and puts every row through it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from pca_core.arrays import Floats
from pca_core.errors import InputError
from pca_core.scaling import constant_columns

from ..data.dataset import Dataset
from ..data.notices import Notice, listed
from ..data.roles import Roles, first_with_role, numeric_variables, take_columns
from ..data.settings import ModelSettings
from . import censoring
from .encoding import fit_encodings, with_levels
from .inclusion import usable_columns
from .recipe import Recipe
from .sequence import Preparation, fit_preparation
from .status import only_rows


@dataclass(frozen=True)
class Prepared:
    recipe: Recipe
    values: Floats  # every row x the recipe's variables
    may_have_gaps: bool
    notices: list[Notice]


def plain_recipe(
    dataset: Dataset, settings: ModelSettings, roles: Roles, names: Sequence[str]
) -> Recipe:
    """One that takes the named columns as they are."""
    return Recipe(
        Preparation(tuple(names), tuple(names)),
        tuple(names),
        (*dataset.understood.missing_codes, *dataset.guessed_codes),
        settings.below_limit,
        {},
        id=first_with_role(roles, "id"),
        reading=dataset.plan.for_new_rows(),
        last_column=next(reversed(list(dataset.column_origins)), None),
        kind=settings.kind,
    )


def prepare(
    dataset: Dataset,
    settings: ModelSettings,
    roles: Roles,
    weights: Floats,
    insisted: Collection[str],
) -> Prepared:
    """A row that is not included has the weight 0."""
    numeric = numeric_variables(dataset, roles)
    text = [it for it in dataset.text if roles[it] == "variable" and it not in dataset.position]
    notices = []
    if (
        text
        and numeric
        and constant_columns(dataset.numbers)[[dataset.position[it] for it in numeric]].all()
    ):
        notices, numeric = [Notice(f"Set aside {listed(numeric)}, as empty or constant.")], []
    recipe = plain_recipe(dataset, settings, roles, numeric)
    prepared = Prepared(recipe, np.empty((dataset.n_rows, 0)), False, notices)
    if numeric:
        prepared = _numbers(dataset, settings, recipe, weights, insisted)
    elif settings.transform or settings.center_within:
        raise InputError("Steps and centring within groups apply to numbers, and none is fitted.")
    return _with_categories(prepared, dataset, text, weights, insisted) if text else prepared


def _numbers(
    dataset: Dataset,
    settings: ModelSettings,
    recipe: Recipe,
    weights: Floats,
    insisted: Collection[str],
) -> Prepared:
    names, included = list(recipe.variables), weights > 0
    notices = censoring.below_limit_notices(dataset, names, settings.below_limit)
    raw = take_columns(dataset.numbers, [dataset.position[name] for name in names])
    if settings.below_limit.startswith("half") or dataset.below_limit:
        halves, tails = censoring.smallest_positive_halves(only_rows(raw, included), names), {}
        if settings.below_limit == "estimate":
            tails = censoring.fit_tails(raw, dataset, names, included)
        detected = ~np.isnan(only_rows(raw, included)).all(axis=0)
        raw = censoring.with_replacements(raw, dataset, names, settings.below_limit, halves, tails)
        if settings.below_limit == "estimate" and not detected.all():
            raw = np.where(detected, raw, np.nan)  # halved limits alone are no variable
        recipe = structs.replace(recipe, half_minimums=halves, tails=tails)
    raw, names, has_missing, set_aside = usable_columns(raw, names, included, insisted)
    preparation, values, remarks = fit_preparation(raw, names, dataset, weights, settings)
    recipe = structs.replace(recipe, preparation=preparation, variables=preparation.outputs)
    return Prepared(
        recipe, values, has_missing or preparation.changes_values, [*notices, *set_aside, *remarks]
    )


def _with_categories(
    numbers: Prepared,
    dataset: Dataset,
    columns: Sequence[str],
    weights: Floats,
    insisted: Collection[str],
) -> Prepared:
    encodings, notices = fit_encodings(dataset, columns, weights > 0, insisted)
    if encodings and numbers.recipe.preparation.centring:
        raise InputError(
            "Centring within groups cannot be applied to categories; fit the numbers alone."
        )
    recipe = structs.replace(numbers.recipe, encodings=encodings)
    if not (variables := recipe.candidates):
        raise InputError(f"No variable varies: {listed(columns)} lack two levels that recur.")
    if len(set(variables)) < len(variables):
        raise InputError(
            "A level has the same name as another variable; rename one of the columns."
        )
    return replace(
        numbers,
        recipe=structs.replace(recipe, variables=variables),
        values=with_levels(numbers.values, dataset, encodings),
        may_have_gaps=numbers.may_have_gaps or any(dataset.text[it].isna().any() for it in columns),
        notices=numbers.notices + notices,
    )
