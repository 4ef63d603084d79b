"""Rows from another file, put through a fit's recipe or a saved model's."""

from dataclasses import replace

import numpy as np

from pca_core.errors import InputError
from pca_core.model import Model

from ..data.dataset import AnySource, Dataset
from ..data.notices import Notice, counted, listed
from ..data.read_settings import ReadSettings
from ..data.roles import Roles, assign_roles
from ..data.settings import ModelSettings, Role
from ..preparation.censoring import below_limit_notices
from ..preparation.ids import ids_in, other_levels
from ..preparation.kinds import MEASUREMENTS
from ..preparation.made_columns import with_crosses
from ..preparation.recipe import Recipe
from ..preparation.steps import STEPS
from .fit import Fit, SavedModel
from .matching import MOST_ABSENT, absent_inputs, read_for_model
from .rows import Rows


def with_new_rows(fit: Fit, source: AnySource) -> Fit:
    """The fit with the source's rows after its own, projected and not fitted."""
    fit.require("rows")
    return with_dataset(fit, _read_like(fit, source, ReadSettings()))


def new_rows_alone(fit: Fit, source: AnySource, settings: ReadSettings) -> Fit:
    """The fit with the source's rows in place of its own, for their scores."""
    if not fit.saved:
        fit.require("rows")  # a matrix has no means to centre them by
    dataset = _read_like(fit, source, settings)
    rows, notices = prepare_rows(dataset, fit.recipe, fit.model)
    roles = _roles_beside(dataset, fit.recipe, ())
    return replace(fit, dataset=dataset, roles=roles, rows=rows, notices=tuple(notices), new=None)


def _read_like(fit: Fit, source: AnySource, settings: ReadSettings) -> Dataset:
    labels = [name for name, role in fit.roles.items() if role != "variable"]
    decimal = fit.dataset.understood.decimal
    return read_for_model(source, settings, fit.recipe, fit.model, decimal, labels)


def with_dataset(fit: Fit, dataset: Dataset) -> Fit:
    rows, notices = prepare_rows(dataset, fit.recipe, fit.model)
    # Without their fixes, which would change how the fitted file is read.
    remarks = [Notice(f"{dataset.name}: {it.text}", it.level) for it in dataset.notices]
    return replace(
        fit,
        new=with_crosses(dataset, fit.dataset.crosses.values()),
        rows=fit.rows.followed_by(rows),
        notices=(*fit.notices, *remarks, *notices),
    )


def against_saved_model(
    saved: SavedModel,
    source: AnySource | None,
    settings: ReadSettings,
    chosen: tuple[tuple[str, Role], ...],
) -> Fit:
    """`chosen` are the user's roles for the columns that the model does not use."""
    recipe, model = saved.recipe, saved.model
    scaled_so = ModelSettings(kind=recipe.kind, scaling=model.scaling)
    if source is None:
        names = recipe.inputs
        roles: Roles = dict.fromkeys(names, "variable")
        dataset = Dataset("The model", names, names, np.empty((0, len(names))), {}, roles)
        return Fit(
            dataset, scaled_so, roles, recipe, model, Rows.none(len(model.mean)), saved=saved
        )
    dataset = read_for_model(source, settings, recipe, model, labels=[recipe.id or ""])
    roles = _roles_beside(dataset, recipe, chosen)
    rows, notices = prepare_rows(replace(dataset, roles=roles), recipe, model)
    return Fit(
        dataset,
        scaled_so,
        roles,
        recipe,
        model,
        rows,
        missing_cells=int(rows.n_missing.sum()),
        notices=tuple(notices),
        saved=saved,
    )


def _roles_beside(dataset: Dataset, recipe: Recipe, chosen: tuple[tuple[str, Role], ...]) -> Roles:
    variables = set(recipe.inputs)
    for name, role in chosen:
        if (name in variables) != (role == "variable") or role == "weight":
            raise InputError(
                f"A saved model fixes the variables and weights, so {name!r} cannot take the role "
                f"of {role}. To change them, fit the original table again."
            )
    if recipe.id and recipe.id in dataset.roles:
        chosen = ((recipe.id, "id"), *chosen)
    roles = assign_roles(dataset, ModelSettings(kind=MEASUREMENTS, roles=chosen))
    return {
        name: "variable" if name in variables else "ignored" if role == "variable" else role
        for name, role in roles.items()
    }


def prepare_rows(dataset: Dataset, recipe: Recipe, model: Model) -> tuple[Rows, list[Notice]]:
    needed, absent = recipe.inputs, absent_inputs(dataset, recipe)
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
    notices += _unseen_levels(dataset, recipe)
    if dataset.below_limit:
        censored = below_limit_notices(dataset, needed, recipe.below_limit)
        notices += [Notice(f"{dataset.name}: {it.text}", it.level) for it in censored]
    values = recipe.apply(dataset)
    n_missing = recipe.missing_cells(values)
    lost = n_missing == len(recipe.columns)
    if lost.any():
        rows = listed(ids_in(dataset, dataset.roles, np.flatnonzero(lost)))
        labels = [STEPS[step.name].label.lower() for step in recipe.preparation.steps]
        steps = listed(labels + ["centring within groups"] * bool(recipe.preparation.centring))
        cause = f"are empty or cannot take the preparation ({steps})" if steps else "are empty"
        text = f"New rows that {cause} have no scores: {rows}."
        if lost.all():
            raise InputError(text)
        notices.append(Notice(text, "warning"))
    if (estimated := int((n_missing > 0).sum() - lost.sum())) and not absent:
        text = f"Scored {counted(estimated, 'new row')} with gaps, from the cells present."
        notices.append(Notice(text))
    filled = model.completing().completed(values) if n_missing.any() else values
    return Rows.new(filled, values, n_missing), notices


def _unseen_levels(dataset: Dataset, recipe: Recipe) -> list[Notice]:
    notices = []
    if unseen := [
        f"{it.column}: {level}"
        for it in recipe.encodings
        for level in other_levels(dataset, it.column, it.levels + it.rare)
    ]:
        text = f"The fit never saw {listed(unseen)}, so those rows count as average there."
        notices.append(Notice(text, "warning"))
    if centring := recipe.preparation.centring:
        text = f"The fit was centred within each {centring.column} ({listed(centring.levels)})"
        if (centring.codes(dataset) < 0).all():
            raise InputError(f"{text}, and no row of {dataset.name} is in one. Fit them together.")
        if unseen := other_levels(dataset, centring.column, centring.levels):
            notices.append(Notice(f"{text}, and has no means for {listed(unseen)}.", "warning"))
    return notices
