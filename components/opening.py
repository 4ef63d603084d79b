"""What a dropped file is: a table, a project, a model, a sample sheet, or rows to score."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Literal

import numpy as np
from msgspec.structs import replace

from pca_analysis.data.dataset import Dataset, Source
from pca_analysis.data.notices import listed
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.data.roles import with_role
from pca_analysis.preparation.ids import ids_in
from pca_analysis.reading import id_overlap
from pca_analysis.study.model_file import is_model, read_model
from pca_analysis.study.pipeline import Inputs, read_inputs
from pca_analysis.study.project_file import is_project, open_project
from pca_core.errors import InputError

from .server.cache import CACHE
from .server.uploads import open_upload, save_upload, sent_name
from .state import Files, State, study_of

_FAR_MORE = 10  # times the variables of its sample sheet, that a table has
_MOST_IDS = 0.5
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


def second_file_use(token: str, state: State) -> Literal["join", "replace", "ask"]:
    """A file is joined as a sample sheet if it has the ids of the rows on the page."""
    source = open_upload(token)
    if not state.files.has_data or state.files.model or is_project(source) or is_model(source):
        return "replace"
    try:
        dataset, other = study_of(state).analysis.fit.dataset, _read(token)
        own, variables = with_role(dataset.roles, "variable"), with_role(other.roles, "variable")
        if dataset.is_matrix or 2 * len({*own} & {*variables}) > len(variables):
            return "replace"  # the same measurements: another batch, or a corrected file
        overlap = id_overlap(dataset, source)
    except InputError:
        return "replace"
    is_slight = _FAR_MORE * len(variables) <= len(own)
    if overlap.share >= _MOST_IDS and not overlap.in_columns:
        # Ids that are numbers may match by chance.
        is_plain = not variables or (overlap.key in other.text and 2 * len(variables) <= len(own))
        return "join" if is_plain else "ask"
    return "ask" if is_slight and (overlap.share or _has_groups(other)) else "replace"


def second_file_question(token: str, state: State) -> tuple[str, bool]:
    """Why an undecided file was not opened, and whether it could be joined."""
    source, dataset = open_upload(token), study_of(state).analysis.fit.dataset
    overlap = id_overlap(dataset, source)
    if not overlap.share:
        ours = ids_in(dataset, dataset.roles, np.arange(min(3, dataset.n_rows)))
        return (
            f"{source.name} looks like a sample sheet, but its ids differ: it has "
            f"{listed(overlap.unmatched[:3])}, and {dataset.name} has {listed(ours)}."
        ), False
    lines = "columns, so a join would make those the samples" if overlap.in_columns else "rows"
    return (
        f"Is {source.name} a sample sheet, or another table? {overlap.share:.0%} of its ids are "
        f"those of {dataset.name}'s {lines}."
    ), True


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
        study = open_project(source, Path(scratch), CACHE)
        for slot, member in vars(study.inputs).items():
            if member:
                with member.path.open("rb") as file:
                    tokens[slot] = save_upload(file, member.name)
    views = study.views
    return State(Files(**tokens), study.settings, options=views.options, selection=views.selection)
