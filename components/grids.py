"""Cards that hold a table. The grid asks the server for each page, sorted and searched there."""

from typing import Any, get_args

import dash
import numpy as np
import pandas as pd
from dash import MATCH, ClientsideFunction, Input, Output, dcc, html, no_update
from dash.development.base_component import Component

from pca_analysis.data.notices import counted
from pca_analysis.data.settings import Role, entry
from pca_analysis.results.analysis import Analysis
from pca_analysis.results.retention import recommendation
from pca_analysis.results.scales import reliability_sentence
from pca_analysis.tables import TABLES
from pca_analysis.tables.components import interval_note
from pca_analysis.views.options import Option
from pca_analysis.views.scene import Scene
from pca_core.arrays import Ints
from pca_core.errors import InputError

from .ag_grid import MOST_COLUMNS, MOST_ROWS_TALL, PAGE, ag_grid, records
from .cards import card_frame, digest, fill_button, heading, part, stamp_id, start_button
from .controls import action, button, option_controls
from .lines import cached_table, matching_lines, sorted_lines
from .state import State, answering, scene_of


def _about(topic: str) -> list[str]:
    return [name for name, table in TABLES.items() if table.topic == topic]


# Each card, with the tables that it offers.
GRIDS = {
    "columns": ["columns"],
    "preview": ["preview", "prepared"],
    "retention": ["retention"],
    "variance": ["variance"],
    "adequacy": ["adequacy"],
    "bootstrap": ["bootstrap-eigenvalues", "bootstrap-loadings"],
    "reliability": ["reliability"],
    "variable-tables": [name for name in _about("variables") if name != "reliability"],
    "row-tables": _about("samples"),
    "group-tables": _about("groups"),
    "cluster-tables": _about("clusters"),
    "outlier-tables": _about("outliers"),
}
_NARROW = ("variance", "adequacy")


def grid_card(state: State, card: str) -> Component:
    first = TABLES[GRIDS[card][0]]
    body: list[Component] = [
        html.Div(id=part("table", card), className="table"),
        dcc.Store(part("content", card)),
        dcc.Store(part("refresh", card)),
    ]
    if card == "columns":
        body.append(_role_buttons())
    return card_frame(
        state, "grid", card, heading(first.title, first.explanation), body, card not in _NARROW
    )


def register(app: dash.Dash) -> None:
    grid = part("grid", MATCH)
    app.callback(
        *(
            Output(part(name, MATCH), "children")
            for name in ("heading", "options", "table", "note")
        ),
        *(Output(part(name, MATCH), "data") for name in ("content", "refresh")),
        Input(stamp_id("grid", MATCH), "data"),
        dash.State(stamp_id("grid", MATCH), "id"),
        dash.State(part("content", MATCH), "data"),
        dash.State("state", "data"),
    )(_fill)
    app.clientside_callback(
        ClientsideFunction("pca", "refreshGrid"),
        Input(part("refresh", MATCH), "data"),
        dash.State(part("refresh", MATCH), "id"),
        prevent_initial_call=True,
    )
    app.callback(
        Output(grid, "getRowsResponse"),
        Input(grid, "getRowsRequest"),
        dash.State(grid, "id"),
        dash.State("state", "data"),
        prevent_initial_call=True,
    )(_page)


def _fill(stamp: str, owner: dict[str, str], mounted: str, document: object) -> tuple[Any, ...]:
    card, controls = owner["card"], []
    top: Any = no_update
    try:
        with answering(document) as state:
            scene = scene_of(state, card)
            choice = _table_option(scene, card)
            name, controls = choice.value(scene.given), _controls(card, scene, choice)
            declared = TABLES[name]
            top = heading(declared.title, declared.explanation)
            if (
                card == "bootstrap"
                and (ask := start_button(state, card, "Resample the rows")) is not None
            ):
                return top, controls, ask, "", "", no_update
            table, lines = cached_table(scene.analysis, name), _lines(scene, name, None)
            controls += _controls(card, scene, *_line_options(scene, name))
    except InputError as error:
        refusal = html.P(str(error), className="refusal")
        return top, controls, refusal, "", "", no_update
    save = action(
        "CSV", "download", f"table={name}", "link save", aria_label=f"Save {declared.title} as CSV"
    )
    # A change of selection keeps the grid's order and place, and a search of columns their ticks.
    content = digest(state.files, state.settings, card == "columns" or scene.given)
    stays = content == mounted
    grid = no_update if stays else dash.remount(ag_grid(card, table, len(lines), declared))
    refresh = stamp if stays else no_update
    note = _note(scene, name, table, lines)
    top = heading(declared.title, declared.explanation, fill_button(card), save)
    return top, controls, grid, note, content, refresh


def _page(request: dict[str, Any], grid: dict[str, str], document: object) -> dict[str, Any]:
    try:
        with answering(document) as state:
            scene = scene_of(state, grid["card"])
            name = _table_option(scene, grid["card"]).value(scene.given)
            lines = _lines(scene, name, next(iter(request["sortModel"]), None))
            start = int(request["startRow"])
            return {
                "rowData": records(scene, name, lines[start : start + PAGE]),
                "rowCount": len(lines),
            }
    except InputError:  # the card itself says why, once its stamp has caught up
        return {"rowData": [], "rowCount": 0}


def offered_tables(analysis: Analysis, card: str) -> list[str]:
    return [name for name in entry(GRIDS, card, "card") if TABLES[name].relevant(analysis)]


def _table_option(scene: Scene, card: str) -> Option:
    names = offered_tables(scene.analysis, card) or GRIDS[card]
    default = next((name for name in names if name.startswith("rotated-")), None)
    return Option("table", "Table", {name: TABLES[name].title for name in names}, default)


def _line_options(scene: Scene, name: str) -> tuple[Option, Option]:
    """The search, and where the selected rows go."""
    is_long = len(cached_table(scene.analysis, name)) > MOST_ROWS_TALL and name != "variance"
    places = {"first": "Selected first", "place": "In place"}
    if not (TABLES[name].rows and len(scene.selection)):
        places = {}
    return (
        Option("search", "Search", None if is_long or name == "columns" else {}, ""),
        Option("selected", "Rows", places, "place" if name == "alarms" else None),
    )


def _lines(scene: Scene, name: str, sort: dict[str, str] | None) -> Ints:
    analysis, rows = scene.analysis, TABLES[name].rows
    search, place = (option.value(scene.given) for option in _line_options(scene, name))
    lines = matching_lines(analysis, name, search)
    if sort:
        lines = sorted_lines(analysis, name, search, int(sort["colId"][1:]), sort["sort"] == "asc")
    if rows and place == "first":
        lines = lines[np.argsort(~np.isin(rows(analysis)[lines], scene.selection), kind="stable")]
    return lines


def _controls(card: str, scene: Scene, *options: Option) -> list[Component]:
    return option_controls(card, [option for option in options if option.is_offered], scene.given)


def _note(scene: Scene, name: str, table: pd.DataFrame, lines: Ints) -> str:
    notes = []
    if len(lines) < len(table):
        notes.append(f"{len(lines):,} of {counted(len(table), 'line')} match.")
    if len(table.columns) > MOST_COLUMNS:
        notes.append(
            f"The first {MOST_COLUMNS} of {len(table.columns):,} columns; the CSV has all."
        )
    if name.startswith("bootstrap"):
        notes.append(interval_note(scene.analysis))
    if name == "retention":
        notes.append(recommendation(scene.fit))
    if name == "reliability":
        advice = "" if scene.analysis.rotation else " Rotate, so that each component is one scale."
        notes.append(reliability_sentence(scene.analysis) + advice)
    elif name == "variance" or TABLES[name].topic in ("variables", "samples"):
        convention = scene.analysis.convention
        notes.append(f"As in {convention.label}. {convention.help}")
    return " ".join(notes)


def _role_buttons() -> Component:
    roles = {role: role.capitalize() for role in get_args(Role)} | {"only": "The only variables"}
    buttons = [
        button(label, {"kind": "roles", "role": role}, data_ticked="columns")
        for role, label in roles.items()
    ]
    caption = html.Span(
        "Make the ticked columns, or all that the search finds (try A1..A9):", className="help"
    )
    return html.Div([caption, html.Div(buttons, className="buttons")], className="role-buttons")
