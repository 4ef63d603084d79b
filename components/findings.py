"""The Overview's first card: what was found, in a few sentences, and the methods paragraph."""

from typing import Any

import dash
from dash import Input, Output, dcc, html
from dash.development.base_component import Component

from pca_analysis.data.notices import counted
from pca_analysis.exports.methods import methods_paragraph
from pca_analysis.results.findings import component_meanings, odd_rows
from pca_core.errors import InputError

from .cards import FINDINGS, stamp, stamp_id
from .controls import action, as_attributes, folded
from .state import State, answering, study_of

_COMPONENTS_SHOWN = 3


def findings_card(state: State) -> Component:
    return html.Section(
        [
            html.Div(id="findings"),
            dcc.Store(stamp_id("text", FINDINGS), data=stamp(state, FINDINGS)),
        ],
        className="card findings",
        disable_n_clicks=True,
        tabIndex=0,
        **as_attributes(aria_label="Findings"),
    )


def register(app: dash.Dash) -> None:
    stamped = Input(stamp_id("text", FINDINGS), "data")
    app.callback(Output("findings", "children"), stamped, dash.State("state", "data"))(_write)


def _write(_stamp: str, document: object) -> list[Any]:
    try:
        with answering(document) as state:
            study = study_of(state)
            meanings = [
                html.P([html.B(title), f" {text}"])
                for title, text in component_meanings(study.analysis, study.settings.display)
            ]
            rows = [html.P(odd_rows(study.analysis))] if study.analysis.fit.has("rows") else []
            methods = [
                html.P(methods_paragraph(study), id="methods"),
                action("Copy", "copy", "methods"),
            ]
    except InputError as error:
        return [html.P(str(error), className="help")]
    folds = [folded("Methods paragraph", methods)]
    if others := meanings[_COMPONENTS_SHOWN:]:
        folds.insert(0, folded(counted(len(others), "more component"), others, "more components"))
    return [*meanings[:_COMPONENTS_SHOWN], *rows, html.Div(folds, className="folds")]
