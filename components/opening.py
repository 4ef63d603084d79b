"""What a dropped file is: a table, a project, a model, a sample sheet, or rows to score."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec.structs import replace

from pca_analysis.data.dataset import Dataset, Source
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.data.roles import first_with_role, with_role
from pca_analysis.study.model_file import is_model, read_model
from pca_analysis.study.pipeline import Inputs, read_inputs
from pca_analysis.study.project_file import is_project, open_project
from pca_core.errors import InputError

from .server.cache import CACHE
from .server.uploads import open_upload, save_upload, sent_name
from .state import Files, State, inputs_of, study_of

_FAR_MORE = 10  # times the variables of its sample sheet, that a table has
_LARGEST_SHEET_BYTES = 10_000_000


def opened(token: str, state: State) -> State:
    source = open_upload(token)
    if is_project(source):
        return _stored_project(source)
    if is_model(source):
        read_model(source)  # so that a damaged one is refused now, not when the rows come
        return State(Files(model=token))
    if state.lost and _was_showing(state.lost, source):  # sent again after it expired
        return replace(state.lost, files=Files(data=token), selection="")
    if state.files.model:
        return State(Files(data=token, model=state.files.model), tab="outliers")
    return State(Files(data=token))


def opened_together(larger: str, smaller: str) -> State:
    """A model and its rows, or a table and its sample sheet, which has the fewer variables."""
    for model, rows in ((smaller, larger), (larger, smaller)):
        if is_model(open_upload(model)):
            return State(Files(data=rows, model=model), tab="outliers")
    with suppress(InputError):  # the pipeline will say which file is at fault
        if open_upload(larger).path.stat().st_size < _LARGEST_SHEET_BYTES:
            counts = [len(with_role(_read(token).roles, "variable")) for token in (larger, smaller)]
            if not counts[0] or (3 * counts[0] <= counts[1] and _has_groups(_read(larger))):
                larger, smaller = smaller, larger
    return State(Files(data=larger, metadata=smaller))


def is_sample_sheet(token: str, state: State) -> bool:
    """Whether the file has next to nothing to fit, but describes the rows that are on the page."""
    if not state.files.has_data or state.files.model:
        return False
    try:
        sheet = _read(token)
        variables = len(with_role(sheet.roles, "variable"))
        # Ids that are numbers match by chance, as between any two tables with a row counter.
        named = first_with_role(sheet.roles, "id") in sheet.text and _has_groups(sheet)
        if variables and not (
            named and _FAR_MORE * variables <= len(study_of(state).analysis.fit.dataset.numeric)
        ):
            return False
        read_inputs(inputs_of(replace(state.files, metadata=token)), state.settings.read, CACHE)
    except InputError:
        return False
    return True


def _was_showing(state: State, source: Source) -> bool:
    token = state.files.data or ""
    return state.files == Files(data=token) and sent_name(token) == source.name


def _read(token: str) -> Dataset:
    return read_inputs(Inputs(open_upload(token)), ReadSettings(), CACHE)


def _has_groups(dataset: Dataset) -> bool:
    return "group" in dataset.roles.values()


def _stored_project(source: Source) -> State:
    tokens = {}
    with TemporaryDirectory() as scratch:
        study = open_project(source, Path(scratch))
        for slot, member in vars(study.inputs).items():
            if member:
                with member.path.open("rb") as file:
                    tokens[slot] = save_upload(file, member.name)
    views = study.views
    return State(Files(**tokens), study.settings, options=views.options, selection=views.selection)
