"""Files + Settings -> Study: the one path that the page and the command line both take."""

from dataclasses import dataclass, field

from msgspec.structs import replace

from pca_core.errors import InputError

from ..cache import remembered
from ..data.dataset import Dataset, Source
from ..data.notices import Notice
from ..data.read_settings import ReadSettings
from ..data.roles import require_column
from ..data.settings import ModelSettings, Settings
from ..model.fit import Fit, SavedModel
from ..model.fitting import fit_dataset
from ..model.new_rows import against_saved_model, with_new_rows
from ..reading import read_with_metadata
from ..results.advice import advise
from ..results.analysis import Analysis, analyse
from ..results.retention import recommended_components
from .model_file import read_model
from .view_state import ViewState

_MOST_SOUGHT_UNASKED = 80


@dataclass(frozen=True)
class Inputs:
    """With a `model`, `data` is scored against it and nothing is fitted."""

    data: Source
    metadata: Source | None = None
    new_rows: Source | None = None
    model: Source | None = None


@dataclass(frozen=True)
class Study:
    inputs: Inputs
    settings: Settings
    analysis: Analysis
    views: ViewState = field(default_factory=ViewState)

    @property
    def notices(self) -> list[Notice]:
        """Everything to tell the user, warnings first."""
        fit = self.analysis.fit
        notices = [*fit.dataset.notices, *fit.notices, *advise(self.analysis)]
        return sorted(notices, key=lambda notice: notice.level != "warning")


def run(inputs: Inputs, settings: Settings | None = None, views: ViewState | None = None) -> Study:
    """Each stage is cached, so a change of settings repeats only the stages that it touches."""
    settings = settings or Settings()
    fit = fit_inputs(inputs, settings)
    if fit.saved:
        fixed = fit.saved.result
        result = fixed if settings.result == Settings().result else settings.result
        kept = replace(
            fixed, rotation=result.rotation, flip=result.flip, convention=result.convention
        )
        if settings.model != ModelSettings(roles=settings.model.roles) or result != kept:
            raise InputError(
                "A saved model fixes the variables, their preparation, the components and the "
                "confidence. To change them, fit the original table again."
            )
        settings = replace(settings, result=result)
    if settings.display.colour_by:
        require_column(fit.dataset, settings.display.colour_by)
    return Study(inputs, settings, analyse(fit, settings.result), views or ViewState())


def fit_inputs(inputs: Inputs, settings: Settings) -> Fit:
    if inputs.model:
        saved = _saved_model(inputs.model)
        return against_saved_model(saved, inputs.data, settings.read, settings.model.roles)
    dataset = read_inputs(inputs, settings.read)
    fit = fit_dataset(dataset, settings.model)
    # Needing more components than a partial fit holds is the one way for a result to refit.
    while fit.is_partial and (needed := _components_needed(fit, settings)) > fit.settings.leading:
        fit = fit_dataset(dataset, replace(settings.model, leading=needed))
    return with_new_rows(fit, inputs.new_rows) if inputs.new_rows else fit


def _components_needed(fit: Fit, settings: Settings) -> int:
    result, computed = settings.result, fit.model.n_components
    unasked = settings.model.leading == ModelSettings().leading and computed < _MOST_SOUGHT_UNASKED
    all_stand_out = unasked and recommended_components(fit) == computed
    too_little = not result.components and (result.variance or 0) > fit.model.cumulative_percent[-1]
    if all_stand_out or too_little:
        return 2 * computed
    return result.components or 0


def read_inputs(inputs: Inputs, settings: ReadSettings) -> Dataset:
    return _read(inputs.data, inputs.metadata, settings)


_read = remembered(read_with_metadata)


@remembered
def _saved_model(source: Source) -> SavedModel:
    return read_model(source)
