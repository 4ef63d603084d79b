"""The card that shows the start of the file as it is, with our reading painted on it."""

from typing import Any

import dash
from dash import Input, Output, html
from dash.development.base_component import Component

from pca_analysis.reading import FileLine, FileView, file_view
from pca_core.errors import InputError

from .cards import FILE, card_frame, heading, part, stamp_id
from .controls import as_attributes, button
from .line_editor import line_editor, picking, pivot_editor
from .state import State, answering, study_of

_MOST_ROWS, _MOST_COLUMNS, _MOST_LETTERS = 20, 24, 60
_OUTSIDE_THE_TABLE = ("left out", "excluded", "header")
_PLAIN = ("sample", "measurement")


def file_card(state: State) -> Component:
    hint = "Click the top of a column or the side of a row to change what it is."
    pivot = button("Pivot a long table…", picking("long"), "link")
    body: list[Component] = [
        html.Div(id=part("editor", FILE), className="line-editor"),
        html.Div(id=part("cells", FILE), className="table file-cells"),
        html.P(id=part("legend", FILE), className="note"),
    ]
    return card_frame(
        state, "file", FILE, heading("The file, as we read it", hint, pivot), body, True
    )


def register(app: dash.Dash) -> None:
    app.callback(
        *(Output(part(name, FILE), "children") for name in ("editor", "cells", "legend")),
        Input(stamp_id("file", FILE), "data"),
        dash.State("state", "data"),
    )(_paint)


def _paint(_stamp: str, document: object) -> tuple[Any, ...]:
    try:
        with answering(document) as state:
            study, options = study_of(state), state.options.get(FILE, {})
            fit = study.analysis.fit
            view = file_view(study.inputs.data, fit.dataset, _MOST_ROWS, _MOST_COLUMNS, fit.roles)
            picked = str(options.get("picked") or "")
            editor = (
                pivot_editor(study, options)
                if picked == "long"
                else line_editor(study, view, picked)
            )
            return editor, _cells(view, picked), _legend(view)
    except InputError as error:
        return [], html.P(str(error), className="refusal"), ""


def _cells(view: FileView, picked: str) -> Component:
    def handle(axis: str, line: FileLine) -> Component:
        key = f"{axis} {line.number}"
        label = [html.B(line.number or ""), "" if line.taken_as in _PLAIN else f" {line.taken_as}"]
        pick = button(
            label,
            picking("" if key == picked else key),
            "handle",
            title=line.why or None,
            aria_label=f"{key.capitalize()}: {line.taken_as}",
            aria_pressed=str(key == picked).lower(),
        )
        return html.Th(pick, scope=axis[:3], className=_paint_of(line))

    lines = [
        html.Tr(
            [
                handle("row", row),
                *(
                    html.Td(
                        text[:_MOST_LETTERS],
                        className=_paint_of(row, column) + " missing" * ((i, j) in view.missing),
                        disable_n_clicks=True,
                    )
                    for j, (column, text) in enumerate(
                        zip(view.columns, view.cells[i], strict=True)
                    )
                ),
            ]
        )
        for i, row in enumerate(view.rows)
    ]
    top = html.Tr([html.Td(), *(handle("column", column) for column in view.columns)])
    return html.Table([html.Thead(top), html.Tbody(lines)], **as_attributes(aria_label="The file"))


def _paint_of(*lines: FileLine) -> str:
    """A cell takes its row's or its column's colour, whichever says more."""
    kinds = [line.taken_as for line in lines]
    kind = min(kinds, key=lambda it: (it != "left out", it not in _OUTSIDE_THE_TABLE, it in _PLAIN))
    return f"as-{kind.replace(' ', '-')}"


def _legend(view: FileView) -> str:
    is_cut = len(view.rows) >= _MOST_ROWS or len(view.columns) >= _MOST_COLUMNS
    sentences = ["Hatched cells are taken as missing."] * bool(view.missing)
    return " ".join([*sentences, *["This is the start of the file."] * is_cut])
