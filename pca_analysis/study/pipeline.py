"""Files + Settings -> Study: the one path that the page and the command line both take."""

import dataclasses
from dataclasses import dataclass
from itertools import chain

from msgspec.structs import replace

from pca_core.errors import InputError
from pca_core.krylov import affordable_steps

from ..data.dataset import AnySource, Dataset, Source
from ..data.memo import Cache, Memo
from ..data.notices import Notice
from ..data.read_settings import ReadSettings
from ..data.roles import column_called, require_column
from ..data.settings import MadeColumns, ModelSettings, Settings
from ..model.fit import Fit
from ..model.fitting import fit_dataset
from ..model.new_rows import against_saved_model, with_new_rows
from ..preparation.made_columns import with_crosses, with_made_columns
from ..reading import read_with_metadata
from ..results.advice import advise
from ..results.analysis import Analysis, analyse, count_components
from ..results.clusters import find_clusters, with_clusters
from ..results.retention import recommended_components
from .model_file import read_model
from .view_state import ViewState

_MOST_SOUGHT_UNASKED = 80
_STEPS_FOR_WEAK_COMPONENTS = 50
_OPEN_BESIDE_A_MODEL = ("rotation", "flip", "convention", "component_names", "label_by")


@dataclass(frozen=True)
class Inputs:
    """With a `model`, nothing is fitted: `data` is scored against it, or is the model itself."""

    data: AnySource
    metadata: AnySource | None = None
    new_rows: AnySource | None = None
    model: Source | None = None


@dataclass(frozen=True)
class Study:
    inputs: Inputs
    settings: Settings
    analysis: Analysis
    views: ViewState
    cache: Cache  # of its stages, for any study that is made by changing this one

    @property
    def notices(self) -> list[Notice]:
        """Everything to tell the user: any question, then the warnings, then the rest."""
        fit = self.analysis.fit
        notices = [*fit.dataset.notices, *fit.notices, *advise(self.analysis)]
        return sorted(
            notices, key=lambda notice: ("question", "warning", "info").index(notice.level)
        )


def run(
    inputs: Inputs,
    settings: Settings | None = None,
    views: ViewState | None = None,
    cache: Cache | None = None,
) -> Study:
    """Read, fit and analyse. Given a `cache`, it repeats only the stages whose inputs are new."""
    settings, cache = settings or Settings(), Memo() if cache is None else cache
    fit = fit_inputs(inputs, settings, cache)
    if fit.saved:
        fixed = fit.saved.result
        result = fixed if settings.result == Settings().result else settings.result
        kept = replace(fixed, **{it: getattr(result, it) for it in _OPEN_BESIDE_A_MODEL})
        is_refitted = settings.model != ModelSettings(roles=settings.model.roles)
        if is_refitted or result != kept or settings.made != MadeColumns():
            raise InputError(
                "A saved model fixes the variables, their preparation, the components and the "
                "confidence. To change them, fit the original table again."
            )
        settings = replace(settings, result=result)
    for column in filter(None, (*chain(*settings.made.cross), settings.result.blocks)):
        require_column(fit.dataset, column)
    if colour_by := settings.display.colour_by:
        display = replace(settings.display, colour_by=column_called(fit.dataset, colour_by))
        settings = replace(settings, display=display)
    analysis = cache.call(analyse, fit, settings.result)
    return Study(inputs, settings, analysis, views or ViewState(), cache)


def fit_inputs(inputs: Inputs, settings: Settings, cache: Cache) -> Fit:
    if inputs.model:
        saved = cache.call(read_model, inputs.model)
        rows = None if inputs.data == inputs.model else inputs.data
        return cache.call(against_saved_model, saved, rows, settings.read, settings.model.roles)
    dataset = read_inputs(inputs, settings.read, cache)
    if settings.made != MadeColumns():
        dataset = cache.call(with_made_columns, dataset, settings.made)
    if not settings.result.clusters:
        return _fit(dataset, inputs, settings, cache)
    # The clusters are those of the table before it is narrowed to any of them.
    at_hand = tuple(pair for pair in settings.model.keep if pair[0] in dataset.roles)
    whole = _fit(
        dataset, inputs, replace(settings, model=replace(settings.model, keep=at_hand)), cache
    )
    count = count_components(whole, settings.result)
    fit = cache.call(_clustered, whole, count, settings.result.clusters, settings.made)
    if at_hand == settings.model.keep:
        return fit
    narrowed = _fit(cache.call(_dataset_of, fit), inputs, settings, cache)
    return cache.call(_keeping_clusters, narrowed, fit)


def _clustered(fit: Fit, n_components: int, wanted: int | str, made: MadeColumns) -> Fit:
    fit = with_clusters(fit, find_clusters(fit, n_components, wanted))
    dataset = with_made_columns(fit.dataset, made)
    new = fit.new and with_crosses(fit.new, made.cross)
    roles = {**fit.roles, **dataset.roles, **fit.roles}
    return dataclasses.replace(fit, dataset=dataset, new=new, roles=roles)


def _dataset_of(fit: Fit) -> Dataset:
    """As a result of its own, since a cache keeps only what comes from its results."""
    return dataclasses.replace(fit.dataset)


def _keeping_clusters(narrowed: Fit, whole: Fit) -> Fit:
    return dataclasses.replace(narrowed, clustering=whole.clustering, clustered=whole)


def _fit(dataset: Dataset, inputs: Inputs, settings: Settings, cache: Cache) -> Fit:
    fit = cache.call(fit_dataset, dataset, settings.model)
    # Needing more components than a partial fit holds is the one way for a result to refit.
    while fit.is_partial and (needed := _components_needed(fit, settings)) > fit.settings.leading:
        fit = cache.call(fit_dataset, dataset, replace(settings.model, leading=needed))
    return cache.call(with_new_rows, fit, inputs.new_rows) if inputs.new_rows else fit


def _components_needed(fit: Fit, settings: Settings) -> int:
    result, computed = settings.result, fit.model.n_components
    unasked = settings.model.leading == ModelSettings().leading and computed < _MOST_SOUGHT_UNASKED
    all_stand_out = unasked and recommended_components(fit) == computed
    lacking = 0 if result.components else (result.variance or 0) - fit.model.cumulative_percent[-1]
    if lacking > 0:
        # No later component holds more than the last, so it takes at least half of this many.
        needed = 2 * (computed + int(lacking / fit.model.explained_percent[-1]))
        shape = fit.model.n_rows or 0, len(fit.variables)
        is_few = affordable_steps(shape, needed) >= _STEPS_FOR_WEAK_COMPONENTS
        enough = int(fit.most_components * (result.variance or 0) / 100) + 1
        return needed if is_few else max(enough, computed + 1)
    return 2 * computed if all_stand_out else result.components or 0


def read_inputs(inputs: Inputs, settings: ReadSettings, cache: Cache) -> Dataset:
    return cache.call(read_with_metadata, inputs.data, inputs.metadata, settings)
