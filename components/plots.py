"""Cards that hold a figure."""

from typing import Any

import dash
from dash import MATCH, ClientsideFunction, Input, Output, dcc, html, no_update
from dash.development.base_component import Component
from plotly.io.json import to_json_plotly

from pca_analysis.data.settings import entry
from pca_analysis.views import VIEWS
from pca_analysis.views.options import Option
from pca_analysis.views.scene import Scene
from pca_analysis.views.theme import CONFIG, figure
from pca_core.errors import InputError

from .cards import card_frame, digest, fill_button, heading, part, stamp_id, start_button
from .controls import action, as_attributes, button, folded, option_controls, setting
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
    download = action("Save", "editFigure", name, "link save", aria_label=f"Save {view.title}")
    graph = dcc.Graph(part("graph", name), figure=_BLANK, config=CONFIG, responsive=True)
    body = html.Div(
        [
            graph,
            html.Div(id=part("refusal", name), className="refusal"),
            dcc.Store(part("drawn", name)),
        ],
        className="plot",
        role="group",
        **as_attributes(aria_label=f"{view.title}. {view.hint}"),
    )
    return card_frame(
        state,
        "figure",
        name,
        heading(view.title, f"{view.hint} {view.gesture}", fill_button(name), download),
        [html.Div(id=part("answer", name), className="answer"), body],
        view.wide,
    )


def register(app: dash.Dash) -> None:
    graph = part("graph", MATCH)
    app.callback(
        Output(graph, "figure"),
        Output(part("drawn", MATCH), "data"),
        *(
            Output(part(name, MATCH), "children")
            for name in ("options", "answer", "note", "refusal")
        ),
        Input(stamp_id("figure", MATCH), "data"),
        dash.State(graph, "id"),
        dash.State("state", "data"),
        dash.State(part("drawn", MATCH), "data"),
    )(_redraw)
    for event, handler in _GESTURES.items():
        app.clientside_callback(
            ClientsideFunction("pca", handler),
            Output(graph, event),  # emptied, so that the same gesture counts a second time
            Input(graph, event),
            dash.State(graph, "id"),
            prevent_initial_call=True,
        )


def _redraw(_stamp: str, graph: dict[str, str], document: object, drawn: str) -> tuple[Any, ...]:
    """Plotly takes far longer to draw a figure than we do to make it, so it gets only new ones."""
    plot, *texts = _draw(graph["card"], document)
    fresh = digest(to_json_plotly(plot))
    return *((no_update, no_update) if fresh == drawn else (plot, fresh)), *texts


def _draw(name: str, document: object) -> tuple[Any, ...]:
    controls = []
    try:
        with answering(document) as state:
            scene, view = scene_of(state, name), entry(VIEWS, name, "view")
            scene.fit.require(view.needs)
            if view.on_demand and (ask := start_button(state, name, view.on_demand)) is not None:
                return _BLANK, [], "", "", ask
            controls = _controls(name, view.offered(scene), scene)
            drawing = view.draw(scene)
    except InputError as error:
        return _BLANK, controls, "", "", str(error)
    answer: list[Any] = [drawing.answer] * bool(drawing.answer)
    if drawing.fixes:
        uses = [button(fix.label, setting(fix.changes)) for fix in drawing.fixes]
        answer.append(
            html.Div([html.Span("Adopt one:", className="help"), *uses], className="buttons")
        )
    note: list[Any] = [drawing.note] * bool(drawing.note)
    if drawing.method:
        note.append(folded("How is this computed?", [drawing.method], f"method {name}"))
    return drawing.figure, controls, answer, note, ""


def _controls(card: str, options: list[Option], scene: Scene) -> list[Component]:
    """Where the minor ones are several, they wait behind a link."""
    if len(minor := [option for option in options if option.is_minor]) < 2:
        return option_controls(card, options, scene.given)
    main = option_controls(card, [it for it in options if not it.is_minor], scene.given)
    more = html.Div(option_controls(card, minor, scene.given))
    return [*main, folded("More options", [more], f"options {card}")]
