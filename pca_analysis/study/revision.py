"""Changing a study that someone is looking at, so that the rest of it keeps its place."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from msgspec.structs import replace

from pca_core.arrays import Floats
from pca_core.contributions import congruence, congruence_flips

from ..data.conditions import Condition
from ..data.dataset import Dataset
from ..data.read_settings import ReadSettings
from ..data.settings import PRESET_FIELDS, ModelSettings, ResultSettings, Settings
from ..preparation.kinds import MEASUREMENTS
from ..preparation.made_columns import crossed_name, with_made_columns
from ..results.analysis import Analysis
from .pipeline import Inputs, Study, fit_inputs, read_inputs, run

_LAYOUT = ("sheet", "samples_in", "long", "content")
_STEPS = ("kind", "transform", "window", "below_limit")
_FEWEST_ORIENTED = 3  # the 3D plot shows this many, however few are kept
_SAME_FACTOR = 0.7  # congruence; beyond it, a component has only one such counterpart
_SAME_MEANING = 0.85


def revise(previous: Study, inputs: Inputs, changes: Mapping[str, Any]) -> Study:
    """Apply `changes`, and adjust the earlier choices that no longer fit, rather than refuse."""
    if not previous.settings.result.component_names or "component_names" in changes:
        return _revised(previous, inputs, changes)
    study = _revised(previous, inputs, {**changes, "component_names": []})
    names = _names_carried(previous.analysis, study.analysis)
    return _rerun(study, inputs, study.settings.changed({"component_names": names}))


def _revised(previous: Study, inputs: Inputs, changes: Mapping[str, Any]) -> Study:
    settings, sheet = previous.settings, previous.analysis.fit.dataset.understood.sheet
    # What was said of one sheet does not hold for the next.
    if changes.get("sheet", sheet) != sheet:
        settings = replace(settings, read=ReadSettings())
    # A kind that was guessed must outlast a change to its preset.
    kind = previous.analysis.fit.settings.kind
    if kind != MEASUREMENTS and not inputs.model and changes.keys() & PRESET_FIELDS.keys():
        settings = settings.as_kind(kind)
    settings = settings.changed(changes)
    if inputs.model:
        return with_flips_carried(previous, _rerun(previous, inputs, settings), changes)
    if settings.read != previous.settings.read or inputs.metadata != previous.inputs.metadata:
        dataset = read_inputs(inputs, settings.read, previous.cache)
        settings = _for_another_reading(settings, previous.analysis.fit.dataset, dataset)
    if changes.keys() & {"clusters", "saved_rows", "cross"} or previous.analysis.fit.dataset.drawn:
        settings = _for_other_groups(settings, previous, inputs)
    if changes.get("clusters") and not previous.settings.result.clusters:
        settings = settings.changed({"colour_by": None})  # which is then the clusters
    if changes.keys() == {"cross"} and (
        crosses := {*settings.made.cross} - {*previous.settings.made.cross}
    ):
        settings = settings.changed({"colour_by": crossed_name(*min(crosses))})
    fit = fit_inputs(inputs, settings, previous.cache)
    if "components" not in changes and (settings.result.components or 0) > fit.model.rank:
        settings = settings.changed({"components": fit.model.rank})
    if fit is previous.analysis.fit or "flip" in changes:
        return with_flips_carried(previous, _rerun(previous, inputs, settings), changes)
    if fit.settings.kind != kind:  # another analysis, which has its own rule for the signs
        return _rerun(previous, inputs, settings.changed({"flip": []}))
    return _oriented_like(previous, inputs, settings, 0)


def with_flips_carried(previous: Study, study: Study, changes: Mapping[str, Any]) -> Study:
    """A flip belongs to a factor, which another rotation or number of components may move."""
    before, after = previous.analysis, study.analysis
    unmoved = before.fit is after.fit and before.codes == after.codes
    if "flip" in changes or not previous.settings.result.flip or unmoved:
        return study
    return _oriented_like(previous, study.inputs, study.settings, _SAME_FACTOR)


def _rerun(previous: Study, inputs: Inputs, settings: Settings) -> Study:
    return run(inputs, settings, previous.views, previous.cache)


def _oriented_like(previous: Study, inputs: Inputs, settings: Settings, likeness: float) -> Study:
    unflipped = _rerun(previous, inputs, settings.changed({"flip": []}))
    flips = _flips_to_match(previous.analysis, unflipped.analysis, likeness)
    return _rerun(previous, inputs, settings.changed({"flip": flips}))


def _is_laid_out_anew(before: Dataset, after: Dataset) -> bool:
    return any(getattr(before.plan, it) != getattr(after.plan, it) for it in _LAYOUT)


def with_exclusions_moved(settings: Settings, before: Dataset, after: Dataset) -> Settings:
    """An exclusion follows its line of the file, for as long as the same lines are samples."""
    model = settings.model
    if _is_laid_out_anew(before, after):
        return replace(settings, model=replace(model, exclude=(), keep=(), where=()))
    lines = before.row_origins[[row - 1 for row in model.exclude if row <= before.n_rows]]
    rows = np.flatnonzero(np.isin(after.row_origins, lines)) + 1
    return replace(settings, model=replace(model, exclude=tuple(rows.tolist())))


def _for_other_groups(settings: Settings, previous: Study, inputs: Inputs) -> Settings:
    """Without the choices that name a made column, or a group of one, that is gone."""
    before = previous.analysis.fit.dataset
    made = set(before.roles) - set(
        read_inputs(inputs, previous.settings.read, previous.cache).roles
    )
    unnarrowed = _without_columns(settings, made, crosses=False)
    after = fit_inputs(inputs, unnarrowed, previous.cache).dataset
    settings = _without_columns(settings, made - set(after.roles))
    return settings.changed(
        {
            "keep": [
                (it, level)
                for it, level in settings.model.keep
                if it not in made or level in after.text[it].categories
            ]
        }
    )


def _without_columns(
    settings: Settings, gone: Collection[str | None], crosses: bool = True
) -> Settings:
    single = [it for it in ("center_within", "blocks", "colour_by") if settings.value(it) in gone]
    paired = {
        it: [pair for pair in settings.value(it) if pair[0] not in gone]
        for it in ("roles", "column_weights", "keep")
    }
    cross = [pair for pair in settings.made.cross if not (crosses and set(pair) & set(gone))]
    variables = [it for it in settings.model.variables if not {it, *it.split("..", 1)} & set(gone)]
    where = [it for it in settings.model.where if Condition.parse(it).column not in gone]
    return settings.changed(
        {**dict.fromkeys(single), **paired, "cross": cross, "variables": variables, "where": where}
    )


def _for_another_reading(settings: Settings, before: Dataset, after: Dataset) -> Settings:
    """Without the choices that name rows or columns which the new reading lacks."""
    model = with_exclusions_moved(settings, before, after).model
    if (
        not set(before.numeric or before.text) & set(after.numeric or after.text)
        or before.is_matrix != after.is_matrix
    ):
        lasting = ("method", "scaling", "missing") + _STEPS * (not after.is_matrix)
        kept = ModelSettings(**{field: getattr(model, field) for field in lasting})
        result = ResultSettings(convention=settings.result.convention)
        return Settings(settings.read, model=kept, result=result, figure=settings.figure)
    if settings.result.label_by not in ("", *after.annotations):
        settings = settings.changed({"label_by": None})
    if _is_laid_out_anew(before, after):
        settings = settings.changed({"saved_rows": []})
    remaining = {*with_made_columns(after, settings.made).roles, *before.drawn}
    return _without_columns(replace(settings, model=model), before.roles.keys() - remaining)


def _on_shared_variables(before: Analysis, after: Analysis) -> tuple[Floats, Floats]:
    place = before.fit.variable_position
    shared = [(place[name], j) for j, name in enumerate(after.fit.variables) if name in place]
    old, new = np.array(shared, np.intp).reshape(-1, 2).T
    return before.correlations[old], after.correlations[new]


def _names_carried(before: Analysis, after: Analysis) -> list[tuple[str, str]]:
    """A name follows its component, and goes when no component is like that one any more."""
    likeness = np.abs(congruence(*_on_shared_variables(before, after)))
    return [
        (after.codes[like.argmax()], name)
        for code, name, like in zip(before.codes, before.names, likeness, strict=True)
        if name != code and like.max() > _SAME_MEANING
    ]


def _flips_to_match(before: Analysis, after: Analysis, likeness: float) -> list[int]:
    old, new = _on_shared_variables(before, after)
    if not len(old):
        return []
    flips = congruence_flips(old, new, likeness)
    count = max(_FEWEST_ORIENTED, after.n_components, *before.settings.flip)
    count = min(count, len(before.names))
    return [int(index) + 1 for index in np.flatnonzero(flips[:count])]
