"""All that a browser tab holds. It comes back with every request, and is validated every time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import msgspec

from pca_analysis.data.settings import Settings, entry
from pca_analysis.examples import EXAMPLES
from pca_analysis.study.pipeline import Inputs, Study, run
from pca_analysis.study.view_state import Options, ViewState
from pca_analysis.views.scene import Scene
from pca_core.errors import InputError

from .server.cache import CACHE
from .server.failures import DISK_FULL, is_disk_full, log_failure
from .server.jobs import Cancelled, job
from .server.uploads import open_upload


class Files(msgspec.Struct, frozen=True):
    """Upload tokens. An example stands in for the data, and may bring new rows of its own."""

    example: str | None = None
    data: str | None = None
    metadata: str | None = None
    new_rows: str | None = None
    model: str | None = None

    @property
    def has_data(self) -> bool:
        return bool(self.example or self.data)


class State(msgspec.Struct, frozen=True):
    files: Files = Files()
    settings: Settings = Settings()
    tab: str = "overview"
    options: Options = {}  # each card's own choices
    selection: str = ""  # see `packed_rows`
    editing: str = ""  # the plot that the figure editor has open, in place of the tab
    dismissed: tuple[str, ...] = ()  # digests of the routine notices that have been read
    refused: "State | None" = None  # a file that gave no result, which may be read another way
    lost: "State | None" = None  # what was on the page until it expired or was cancelled
    undecided: str | None = None  # a second file, which may be a sample sheet or another table
    window: str = "unknown"  # the browser tab's id, under which long work shows its progress
    mounted: str = ""  # identifies the cards on the page
    applied: int = 0  # the number of the last edit that went into this state
    link: str = ""


def parse_state(document: object) -> State:
    try:
        return msgspec.convert(document, State, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"The page sent a bad setting: {error}.") from None


def state_json(state: State) -> dict[str, Any]:
    document: dict[str, Any] = msgspec.to_builtins(state)
    return document


def inputs_of(files: Files) -> Inputs:
    metadata, new_rows, model = (
        open_upload(token) if token else None
        for token in (files.metadata, files.new_rows, files.model)
    )
    if files.example:
        example = entry(EXAMPLES, files.example, "example")
        return Inputs(example.source, metadata, new_rows or example.new_rows, model)
    if not files.data:
        raise InputError("No table is loaded.")
    return Inputs(open_upload(files.data), metadata, new_rows, model)


def study_of(state: State) -> Study:
    return run(
        inputs_of(state.files), state.settings, ViewState(state.options, state.selection), CACHE
    )


def scene_of(state: State, card: str = "") -> Scene:
    return Scene.of(study_of(state), card)


@contextmanager
def answering(document: object) -> Iterator[State]:
    """Do a request's work as a job, turning any failure into an InputError that is fit to show."""
    state = parse_state(document)
    with presentable_failures(), job(state.window):
        yield state


@contextmanager
def presentable_failures() -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Cancelled as error:
        raise InputError(str(error)) from None
    except MemoryError:
        raise InputError("The server ran out of memory. Use fewer rows or columns.") from None
    except Exception as error:
        if is_disk_full(error):
            raise InputError(DISK_FULL) from None
        log_failure(error)
        raise InputError("This failed unexpectedly. The server's log says where.") from None
