"""An example with its settings and tab as a query string. Uploads never have one."""

import re
from typing import Any
from urllib.parse import parse_qsl, urlencode

import msgspec
import numpy as np
from msgspec.structs import replace

from pca_analysis.data.packed_rows import packed_rows, unpacked_rows
from pca_analysis.data.settings import PART_OF, Settings, entry
from pca_analysis.examples import EXAMPLES
from pca_analysis.views import VIEWS
from pca_analysis.views.scene import Scene
from pca_core.errors import InputError

from .opening import opened
from .server.handover import claim
from .state import Files, State, study_of

_MOST_EXAMPLE_ROWS = 10_000
_MOST_ROWS_LISTED = 20


def link_to(state: State) -> str:
    example = state.files.example
    if example is None or state.files != Files(example=example):
        return ""
    start = Settings().changed(EXAMPLES[example].settings)
    pairs: dict[str, Any] = {"example": example}
    if (kind := state.settings.model.kind) != start.model.kind:
        pairs["kind"], start = kind, start.changed({"kind": kind})
    if state.tab != State().tab:
        pairs["tab"] = state.tab
    pairs |= {
        f: state.settings.value(f) for f in PART_OF if state.settings.value(f) != start.value(f)
    }
    pairs |= {f"{c}.{key}": v for c, own in state.options.items() for key, v in own.items()}
    rows = unpacked_rows(state.selection, _MOST_EXAMPLE_ROWS)
    if len(rows) > _MOST_ROWS_LISTED:
        pairs["selection"] = state.selection
    elif len(rows):
        pairs["rows"] = ".".join(map(str, rows + 1))
    return "?" + urlencode({key: _encoded(value) for key, value in pairs.items()})


def follow_link(query: str) -> State:
    """Parameters that are not ours, such as those that mailers add, are passed over."""
    pairs = dict(parse_qsl(query.removeprefix("?"), keep_blank_values=True))
    if "open" in pairs:
        return opened(claim(pairs["open"]), State())
    if "example" not in pairs:
        return State()
    settings = Settings().changed(entry(EXAMPLES, pairs["example"], "example").settings)
    changes = {f: _decoded(text) for f, text in pairs.items() if f in PART_OF}
    state = State(Files(example=pairs["example"]), settings.changed(changes))
    options: dict[str, dict[str, Any]] = {}
    for name, text in pairs.items():
        card, dot, key = name.partition(".")
        if dot and not isinstance(value := _decoded(text), list | dict | bool):
            options.setdefault(card, {})[key] = value
    numbers = np.array(re.findall(r"[1-9]\d{0,3}", pairs.get("rows", "")), np.intp)
    selection = pairs.get("selection") or packed_rows(numbers - 1)
    state = replace(state, tab=pairs.get("tab", state.tab), options=options, selection=selection)
    return _with_words_parsed(state) if options else state


def _with_words_parsed(state: State) -> State:
    """Options such as biplot.x=PC3 become their stored values, and a wrong word is an error.

    The page itself writes numbers and columns that a later change took off their list.
    """
    try:
        study = study_of(state)
    except InputError:  # the page says why
        return state
    options = dict(state.options)
    for card in options.keys() & VIEWS.keys():
        scene = Scene.of(study, card)
        words = {
            option.key: value
            for option in VIEWS[card].offered(scene)
            if isinstance(value := scene.given.get(option.key), str) and not option.lists_columns
        }
        if words:
            options[card] = dict(VIEWS[card].with_options(scene, words).given)
    return replace(state, options=options)


def _encoded(value: Any) -> str:
    """JSON, except for text that could not be mistaken for it."""
    if isinstance(value, str) and _decoded(value) == value:
        return value
    return msgspec.json.encode(value).decode()


def _decoded(text: str) -> Any:
    try:
        return msgspec.json.decode(text)
    except msgspec.DecodeError:
        return text
