"""Cards that hold a figure."""

from typing import Any

import dash
from dash import MATCH, ClientsideFunction, Input, Output, dcc, html
from dash.development.base_component import Component

from pca_analysis.data.settings import entry
from pca_analysis.views import VIEWS
from pca_analysis.views.theme import CONFIG, figure
from pca_core.errors import InputError

from .cards import card_frame, heading, part, stamp_id
from .controls import action, as_attributes, option_controls
from .state import State, answering, scene_of

_GESTURES = {
    "selectedData": "lassoDrawn",
    "clickData": "pointClicked",
    "restyleData": "legendClicked",
}
_HIDDEN = {"visible": False}
_BLANK = figure([], xaxis=_HIDDEN, yaxis=_HIDDEN)


def plot_card(state: State, name: str) -> Component:
    view = VIEWS[name]
    download = action("Save", "exportFigure", name, "link save", aria_label=f"Save {view.title}")
    graph = dcc.Graph(part("graph", name), figure=_BLANK, config=CONFIG, responsive=True)
    body = html.Div(
        [graph, html.P(id=part("refusal", name), className="refusal")],
        className="plot",
        role="group",
        **as_attributes(aria_label=f"{view.title}. {view.hint}"),
    )
    return card_frame(
        state,
        "figure",
        name,
        heading(view.title, f"{view.hint} {view.gesture}", download),
        [html.P(id=part("answer", name), className="answer"), body],
        view.wide,
    )


def register(app: dash.Dash) -> None:
    graph = part("graph", MATCH)
    app.callback(
        Output(graph, "figure"),
        *(
            Output(part(name, MATCH), "children")
            for name in ("options", "answer", "note", "refusal")
        ),
        Input(stamp_id("figure", MATCH), "data"),
        dash.State(graph, "id"),
        dash.State("state", "data"),
    )(_draw)
    for event, handler in _GESTURES.items():
        app.clientside_callback(
            ClientsideFunction("pca", handler),
            Output(graph, event),  # emptied, so that the same gesture counts a second time
            Input(graph, event),
            dash.State(graph, "id"),
            prevent_initial_call=True,
        )


def _draw(_stamp: str, graph: dict[str, str], document: object) -> tuple[Any, ...]:
    name, controls = graph["card"], []
    try:
        with answering(document) as state:
            scene, view = scene_of(state, name), entry(VIEWS, name, "view")
            controls = option_controls(name, view.offered(scene), scene.given)
            drawing = view.draw(scene)
    except InputError as error:
        return _BLANK, controls, "", "", str(error)
    return drawing.figure, controls, drawing.answer, drawing.note, ""
