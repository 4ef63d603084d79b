"""The frame that all cards share, and the stamp that tells one to draw itself again."""

import hashlib
from typing import Any

import msgspec
from dash import dcc, html
from dash.development.base_component import Component

from pca_analysis.lessons import SLIDER_KEYS
from pca_analysis.views import STARTED, VIEWS

from .controls import action, as_attributes, button
from .state import State

LEARN = "learn"  # the tab, and its one card
FINDINGS, EDITOR = "findings", "editor"
FILE = "file"  # the card of the file as it was typed


def part(name: str, card: Any) -> dict[str, Any]:
    """The id of one part of a card."""
    return {"part": name, "card": card}


def stamp_id(kind: Any, card: Any) -> dict[str, Any]:
    return {"stamp": kind, "card": card}


def stamp(state: State, card: str) -> str:
    """Changes exactly when something that the card shows does."""
    selection = state.selection if card not in VIEWS or VIEWS[card].uses_selection else ""
    options = state.options.get(card, {})
    if card == FINDINGS:
        return digest(state.files, state.settings, state.options.get("biplot"))
    if card == EDITOR:  # it shows other cards
        return digest(state.files, state.settings, state.options, selection, state.editing)
    if card == LEARN:
        options = {key: value for key, value in options.items() if key not in SLIDER_KEYS}
    return digest(state.files, state.settings, options, selection)


def digest(*values: object) -> str:
    return hashlib.blake2b(msgspec.json.encode(values), digest_size=8).hexdigest()


def fit_digest(state: State) -> str:
    """Slow work is asked for anew after each refit."""
    return digest(state.files, state.settings.read, state.settings.model)


def start_button(state: State, card: str, label: str) -> Component | None:
    """None once it has been pressed for this fit."""
    if state.options.get(card, {}).get(STARTED) == fit_digest(state):
        return None
    return button(label, {"kind": "option", "card": card, "changes": {STARTED: fit_digest(state)}})


def fill_button(card: str) -> Component:
    return action("Enlarge", "fillWindow", card, "link fill")


def card_frame(
    state: State, kind: str, card: str, heading: list[Component], body: list[Component], wide: bool
) -> Component:
    """`kind` says which callback fills the card's options and note, and its `body`."""
    return html.Section(
        [
            html.Div(heading, id=part("heading", card), className="heading"),
            html.Div(id=part("options", card), className="options"),
            *body,
            html.Div(id=part("note", card), className="note"),
            dcc.Store(stamp_id(kind, card), data=stamp(state, card)),
        ],
        className=f"card {kind}{' wide' if wide else ''}",
        disable_n_clicks=True,
        **as_attributes(data_view=card),
    )


def heading(title: str, hint: str, *buttons: Component) -> list[Component]:
    return [html.H2(title), html.P(hint, className="help"), html.Div(buttons, className="buttons")]
