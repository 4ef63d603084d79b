"""Rows from another file, put through a fit's recipe or a saved model's."""

from dataclasses import replace

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError
from pca_core.model import Model

from .cache import remembered
from .dataset import Dataset, Source
from .fit import Fit, Recipe, SavedModel, Status
from .fitting import completed
from .gaps import below_limit_notices
from .labels import ids_in
from .matching import MOST_ABSENT, prepared, read_for_model
from .notices import Notice, counted, listed
from .preparation import STEPS
from .settings import ModelSettings, ReadSettings, Role


@remembered
def with_new_rows(fit: Fit, source: Source) -> Fit:
    fit.require_rows()
    dataset = read_for_model(
        source, ReadSettings(), fit.recipe, fit.model, fit.dataset.understood.decimal
    )
    values, gaps, notices = _prepare(dataset, fit.recipe, fit.model)
    # Without their fixes, which would change how the fitted file is read.
    remarks = [Notice(f"{source.name}: {it.text}", it.level) for it in dataset.notices]
    return replace(
        fit,
        new=dataset,
        values=np.concatenate([fit.values, values]),
        status=np.concatenate([fit.status, np.full(len(values), Status.NEW, np.int8)]),
        gaps=np.concatenate([fit.gaps, gaps]),
        notices=(*fit.notices, *remarks, *notices),
    )


@remembered
def against_saved_model(saved: SavedModel, source: Source, settings: ReadSettings) -> Fit:
    dataset = read_for_model(source, settings, saved.recipe, saved.model)
    values, gaps, notices = _prepare(dataset, saved.recipe, saved.model)
    roles: dict[str, Role] = {
        n: "ignored" if role == "variable" else role for n, role in dataset.roles.items()
    }
    roles.update({name: "variable" for name in saved.recipe.preparation.inputs if name in roles})
    return Fit(
        dataset,
        ModelSettings(scaling=saved.model.scaling),
        roles,
        saved.recipe,
        saved.model,
        values,
        np.full(len(values), Status.NEW, np.int8),
        gaps,
        missing_cells=int(gaps.sum()),
        notices=tuple(notices),
        saved=saved,
    )


def _prepare(dataset: Dataset, recipe: Recipe, model: Model) -> tuple[Floats, Ints, list[Notice]]:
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
    return completed(values, model) if gaps.any() else values, gaps, notices
