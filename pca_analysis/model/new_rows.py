"""Rows from another file, put through a fit's recipe or a saved model's."""

from dataclasses import replace

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError
from pca_core.model import Model

from ..cache import remembered
from ..data.dataset import Dataset, Source
from ..data.notices import Notice, counted, listed
from ..data.read_settings import ReadSettings
from ..data.roles import Roles, assign_roles
from ..data.settings import ModelSettings, Role
from ..preparation.censoring import below_limit_notices
from ..preparation.steps import STEPS
from .fit import Fit, Recipe, SavedModel, Status
from .labels import ids_in
from .matching import MOST_ABSENT, prepared, read_for_model


@remembered
def with_new_rows(fit: Fit, source: Source) -> Fit:
    fit.require_rows()
    labels = [name for name, role in fit.roles.items() if role != "variable"]
    decimal = fit.dataset.understood.decimal
    dataset = read_for_model(source, ReadSettings(), fit.recipe, fit.model, decimal, labels)
    return with_dataset(fit, dataset)


def with_dataset(fit: Fit, dataset: Dataset) -> Fit:
    values, observed, gaps, notices = _prepare(dataset, fit.recipe, fit.model)
    # Without their fixes, which would change how the fitted file is read.
    remarks = [Notice(f"{dataset.name}: {it.text}", it.level) for it in dataset.notices]
    both = np.concatenate([fit.values, values])
    is_whole = observed is values and not fit.gaps.any()
    return replace(
        fit,
        new=dataset,
        values=both,
        observed=both if is_whole else np.concatenate([fit.observed, observed]),
        status=np.concatenate([fit.status, np.full(len(values), Status.NEW, np.int8)]),
        gaps=np.concatenate([fit.gaps, gaps]),
        notices=(*fit.notices, *remarks, *notices),
    )


@remembered
def against_saved_model(
    saved: SavedModel, source: Source, settings: ReadSettings, chosen: tuple[tuple[str, Role], ...]
) -> Fit:
    """`chosen` are the user's roles for the columns that the model does not use."""
    recipe = saved.recipe
    dataset = read_for_model(source, settings, recipe, saved.model, labels=[recipe.id or ""])
    roles = _roles_beside(dataset, recipe, chosen)
    values, observed, gaps, notices = _prepare(replace(dataset, roles=roles), recipe, saved.model)
    return Fit(
        dataset,
        ModelSettings(scaling=saved.model.scaling),
        roles,
        recipe,
        saved.model,
        values,
        observed,
        np.full(len(values), Status.NEW, np.int8),
        gaps,
        missing_cells=int(gaps.sum()),
        notices=tuple(notices),
        saved=saved,
    )


def _roles_beside(dataset: Dataset, recipe: Recipe, chosen: tuple[tuple[str, Role], ...]) -> Roles:
    variables = set(recipe.preparation.inputs)
    for name, role in chosen:
        if (name in variables) != (role == "variable") or role == "weight":
            raise InputError(
                f"A saved model fixes the variables and weights, so {name!r} cannot take the role "
                f"of {role}. To change them, fit the original table again."
            )
    if recipe.id and recipe.id in dataset.roles:
        chosen = ((recipe.id, "id"), *chosen)
    roles = assign_roles(dataset, ModelSettings(roles=chosen))
    return {
        name: "variable" if name in variables else "ignored" if role == "variable" else role
        for name, role in roles.items()
    }


def _prepare(
    dataset: Dataset, recipe: Recipe, model: Model
) -> tuple[Floats, Floats, Ints, list[Notice]]:
    """The rows with their gaps filled, the same as observed, and each one's number of gaps."""
    needed = recipe.preparation.inputs
    absent = [name for name in needed if name not in dataset.position]
    if len(absent) > MOST_ABSENT * len(needed):
        raise InputError(
            f"{dataset.name} lacks {len(absent):,} of the model's {len(needed):,} variables: "
            f"{listed(absent)}. Columns are matched by name."
        )
    notices = []
    for names, fault in (
        ([name for name in absent if name not in dataset.text], "lacks"),
        ([name for name in absent if name in dataset.text], "has more words than numbers in"),
    ):
        if names:
            text = (
                f"{dataset.name} {fault} {listed(names, 10)}; estimated from the other variables."
            )
            notices.append(Notice(text, "warning"))
    if dataset.below_limit:
        censored = below_limit_notices(dataset, needed, recipe.below_limit)
        notices += [Notice(f"{dataset.name}: {it.text}", it.level) for it in censored]
    values = prepared(dataset, recipe)
    gaps = np.isnan(values).sum(axis=1)
    lost = gaps == values.shape[1]
    if lost.any():
        rows = listed(ids_in(dataset, dataset.roles, np.flatnonzero(lost)))
        steps = listed([STEPS[step.name].label.lower() for step in recipe.preparation.steps])
        cause = f"are empty or cannot take the preparation ({steps})" if steps else "are empty"
        text = f"New rows that {cause} have no scores: {rows}."
        if lost.all():
            raise InputError(text)
        notices.append(Notice(text, "warning"))
    if (estimated := int((gaps > 0).sum() - lost.sum())) and not absent:
        text = f"Scored {counted(estimated, 'new row')} with gaps, from the cells present."
        notices.append(Notice(text))
    return model.completing().completed(values) if gaps.any() else values, values, gaps, notices
