"""Rows from another file, put through a fit's recipe or a saved model's."""

from dataclasses import replace
from typing import Literal

import numpy as np
from msgspec import structs

from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError
from pca_core.model import Model

from .cache import remembered
from .dataset import Dataset, Source
from .fit import Fit, Recipe, SavedModel, Status
from .fitting import completed
from .gaps import with_stand_ins
from .labels import ids_in
from .notices import Notice, counted, listed
from .preparation import STEPS
from .reading import read_dataset
from .roles import take_columns
from .settings import ModelSettings, ReadSettings, Role

_MOST_ABSENT = 0.5  # of the variables; a file that lacks more is taken to be another table


@remembered
def with_new_rows(fit: Fit, source: Source, settings: ReadSettings) -> Fit:
    fit.require_rows()
    dataset = _read(source, settings, fit.recipe)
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
    dataset = _read(source, settings, saved.recipe)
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


def _read(source: Source, settings: ReadSettings, recipe: Recipe) -> Dataset:
    """Read the file whichever way round shows the model's variables."""
    needed = recipe.preparation.inputs

    def read(samples_in: Literal["rows", "columns"] | None) -> Dataset:
        codes = (*recipe.missing_codes, *settings.missing_codes)
        chosen = structs.replace(
            settings, samples_in=samples_in, content="samples", missing_codes=codes
        )
        return read_dataset(source, chosen)

    def mismatch(dataset: Dataset) -> int:
        absent = sum(name not in dataset.position for name in needed)
        # Without a header, names are only positions, and surplus columns are as suspect.
        surplus = len(dataset.numeric) - len(needed) if dataset.understood.header_row == 0 else 0
        return max(absent, surplus)

    dataset = read(settings.samples_in)
    if not settings.samples_in and mismatch(dataset) > _MOST_ABSENT * len(needed):
        turned = read("rows" if dataset.understood.samples_in == "columns" else "columns")
        return min(dataset, turned, key=mismatch)
    return dataset


def _prepare(dataset: Dataset, recipe: Recipe, model: Model) -> tuple[Floats, Ints, list[Notice]]:
    needed = recipe.preparation.inputs
    absent = [name for name in needed if name not in dataset.position]
    if len(absent) > _MOST_ABSENT * len(needed):
        raise InputError(
            f"{dataset.name} lacks {len(absent):,} of the model's {len(needed):,} variables: "
            f"{listed(absent)}. Columns are matched by name."
        )
    raw = take_columns(dataset.numbers, [dataset.position.get(name, 0) for name in needed])
    notices = []
    if absent:
        raw = np.where([name in dataset.position for name in needed], raw, np.nan)
        text = f"{dataset.name} lacks {listed(absent, 10)}; estimated from the other variables."
        notices.append(Notice(text, "warning"))
    raw = with_stand_ins(raw, dataset, needed, recipe.below_limit, recipe.half_minimums)
    place = {name: index for index, name in enumerate(recipe.preparation.outputs)}
    values = take_columns(recipe.preparation.apply(raw), [place[name] for name in recipe.variables])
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
