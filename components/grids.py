"""Cards that hold a table. The grid asks the server for each page, sorted and searched there."""

from typing import Any, get_args

import dash
import dash_ag_grid
import numpy as np
import pandas as pd
from dash import MATCH, Input, Output, html
from dash.development.base_component import Component

from pca_analysis.notices import counted
from pca_analysis.retention import recommendation
from pca_analysis.settings import Role, entry
from pca_analysis.tables import TABLES, Table, build_table
from pca_analysis.tables.search import matching_lines, sorted_lines
from pca_analysis.views.scene import Scene
from pca_core.arrays import Ints
from pca_core.errors import InputError

from .cards import card_frame, digest, heading, part, stamp_id
from .controls import action, button, option_controls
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
    "variable-tables": _about("variables"),
    "row-tables": _about("samples"),
    "outlier-tables": _about("outliers"),
}
_NARROW = ("variance", "adequacy")
_ROW_PIXELS, _MOST_ROWS_TALL, _PAGE = 30, 12, 100
_MOST_COLUMNS = 120


def grid_card(state: State, card: str) -> Component:
    first = TABLES[GRIDS[card][0]]
    body: list[Component] = [html.Div(id=part("table", card), className="table")]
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
        Input(stamp_id("grid", MATCH), "data"),
        dash.State(stamp_id("grid", MATCH), "id"),
        dash.State("state", "data"),
    )(_fill)
    app.callback(
        Output(grid, "getRowsResponse"),
        Input(grid, "getRowsRequest"),
        dash.State(grid, "id"),
        dash.State("state", "data"),
        prevent_initial_call=True,
    )(_page)


def _fill(_stamp: str, stamp: dict[str, str], document: object) -> tuple[Any, ...]:
    card, scene = stamp["card"], None
    top: Any = dash.no_update
    try:
        with answering(document) as state:
            scene = scene_of(state, card)
            name = _chosen_table(scene, card)
            declared = TABLES[name]
            top = heading(declared.title, declared.explanation)
            if card == "bootstrap" and scene.given.get("for") != _resampled(state):
                start = {"kind": "option", "card": card, "changes": {"for": _resampled(state)}}
                return (
                    top,
                    option_controls(card, scene.asked),
                    button("Resample the rows", start),
                    "",
                )
            table, lines = build_table(scene.analysis, name), _lines(scene, name, None)
    except InputError as error:
        refusal = html.P(str(error), className="refusal")
        return top, option_controls(card, scene.asked if scene else []), refusal, ""
    save = action(
        "CSV", "download", f"table={name}", "link save", aria_label=f"Save {declared.title}"
    )
    grid = dash.remount(_grid(card, table, len(lines), declared))
    return [*top, save], option_controls(card, scene.asked), grid, _note(scene, name, table, lines)


def _page(request: dict[str, Any], grid: dict[str, str], document: object) -> dict[str, Any]:
    try:
        with answering(document) as state:
            scene = scene_of(state, grid["card"])
            name = _chosen_table(scene, grid["card"])
            lines = _lines(scene, name, next(iter(request["sortModel"]), None))
            start = int(request["startRow"])
            return {
                "rowData": _records(scene, name, lines[start : start + _PAGE]),
                "rowCount": len(lines),
            }
    except InputError:  # the card itself says why, once its stamp has caught up
        return {"rowData": [], "rowCount": 0}


def _resampled(state: State) -> str:
    """Resampling is slow, so it is asked for anew after each refit."""
    return digest(state.files, state.settings.read, state.settings.model)


def _chosen_table(scene: Scene, card: str) -> str:
    rotated = scene.analysis.rotation is not None
    names = [n for n in entry(GRIDS, card, "card") if rotated or not n.startswith("rotated-")]
    default = next((name for name in names if name.startswith("rotated-")), None)
    return str(
        scene.choose("table", "Table", {name: TABLES[name].title for name in names}, default)
    )


def _lines(scene: Scene, name: str, sort: dict[str, str] | None) -> Ints:
    analysis, rows = scene.analysis, TABLES[name].rows
    searchable = len(build_table(analysis, name)) > _MOST_ROWS_TALL or name == "columns"
    search = scene.text("search", "Search") if searchable and name != "variance" else ""
    lines = matching_lines(analysis, name, search)
    if sort:
        lines = sorted_lines(analysis, name, search, int(sort["colId"][1:]), sort["sort"] == "asc")
    if rows and len(scene.selection):
        selected = np.isin(rows(analysis)[lines], scene.selection)
        choices = {"first": "Selected first", "place": "In place"}
        if (
            scene.choose("selected", "Rows", choices, "place" if name == "alarms" else None)
            == "first"
        ):
            lines = lines[np.argsort(~selected, kind="stable")]
    return lines


def _records(scene: Scene, name: str, lines: Ints) -> list[dict[str, Any]]:
    # Fields are generated, since the grid gives a meaning to dots in a name.
    page = build_table(scene.analysis, name).iloc[lines, :_MOST_COLUMNS]
    cells = page.astype(object).where(page.notna(), None).to_numpy().tolist()
    rows = TABLES[name].rows
    behind = rows(scene.analysis)[lines].tolist() if rows else [None] * len(lines)
    selected = set(scene.selection.tolist())
    return [
        {f"c{j}": cell for j, cell in enumerate([label, *values])}
        | {"line": str(line), "row": row, "selected": row in selected}
        for label, values, line, row in zip(
            page.index.tolist(), cells, lines.tolist(), behind, strict=True
        )
    ]


def _grid(card: str, table: pd.DataFrame, n_lines: int, declared: Table) -> Component:
    labels = table.index[:_PAGE].astype("str")
    label_width = 40 + 7.2 * max(len(str(table.index.name)), *map(len, labels), 6)
    columns = [
        {
            "field": "c0",
            "headerName": table.index.name,
            "pinned": "left",
            "width": min(label_width, 260),
        }
    ]
    columns += [
        {"field": f"c{j + 1}", **_column(str(name), table.iloc[:, j], declared)}
        for j, name in enumerate(table.columns[:_MOST_COLUMNS])
    ]
    options: dict[str, Any] = {
        "rowHeight": _ROW_PIXELS,
        "headerHeight": _ROW_PIXELS + 2,
        "cacheBlockSize": _PAGE,
        "maxConcurrentDatasourceRequests": 1,
        "blockLoadDebounceMillis": 30,
        "enableCellTextSelection": True,
        "suppressMovableColumns": True,
        # Arrow keys move within a grid, so Tab may leave it rather than visit every cell.
        "tabToNextCell": {"function": "false"},
        "tabToNextHeader": {"function": "false"},
        "suppressContentVisibilityAuto": True,  # or screen readers miss a grid below the fold
    }
    if card == "columns":
        options["rowSelection"] = {"mode": "multiRow", "headerCheckbox": False}
        options["selectionColumnDef"] = {"pinned": "left", "width": 44}
    grid: Component = dash_ag_grid.AgGrid(
        id=part("grid", card),
        rowModelType="infinite",
        columnDefs=columns,
        defaultColDef={"cellDataType": False},
        getRowId="params.data.line",
        rowClassRules={"selected-row": "params.data && params.data.selected"},
        dashGridOptions=options,
        eventListeners={event: ["selectRow(params)"] for event in ("cellClicked", "cellKeyDown")},
        style={"height": _ROW_PIXELS * (min(max(n_lines, 2), _MOST_ROWS_TALL) + 1) + 20},
    )
    return grid


def _column(name: str, values: pd.Series, declared: Table) -> dict[str, Any]:
    title = _HEADINGS.get(name, name)
    column: dict[str, Any] = {"headerName": title, "headerTooltip": title}
    width = min(220, max(92, 44 + 7 * len(title)))
    if not pd.api.types.is_numeric_dtype(values) or pd.api.types.is_bool_dtype(values):
        longest = max((len(str(value)) for value in values.iloc[:_PAGE]), default=0)
        grows = (
            {"flex": 4, "tooltipValueGetter": {"function": "params.value"}} if longest > 25 else {}
        )
        return (
            column
            | grows
            | {"width": max(width, 30 + 7 * min(longest, 25)), "minWidth": min(width, 120)}
        )
    whole = bool((values.iloc[:_PAGE].dropna() % 1 == 0).all())
    formatter = "asRead" if whole or declared.topic == "data" else "asResult"
    column |= {
        "type": "rightAligned",
        "flex": 1,
        "minWidth": max(width - 16, 92),
        "maxWidth": width + 50,
        "valueFormatter": {"function": f"{formatter}(params.value)"},
    }
    if dim_below := declared.dim_below:
        column["cellClassRules"] = {
            "faint": f"Math.abs(params.value) < {dim_below}",
            "strong": f"Math.abs(params.value) >= {dim_below}",
        }
    return column


_HEADINGS = {
    "explained_percent": "% of variance",
    "cumulative_percent": "cumulative %",
    "t_squared": "T²",
    "t_squared_limit": "T² limit",
    "q": "Q",
    "q_limit": "Q limit",
}


def _note(scene: Scene, name: str, table: pd.DataFrame, lines: Ints) -> str:
    notes = []
    if len(lines) < len(table):
        notes.append(f"{len(lines):,} of {counted(len(table), 'line')} match.")
    if len(table.columns) > _MOST_COLUMNS:
        notes.append(
            f"The first {_MOST_COLUMNS} of {len(table.columns):,} columns; the CSV has all."
        )
    if name == "retention":
        notes.append(recommendation(scene.fit))
    if name == "variance" or TABLES[name].topic in ("variables", "samples"):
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
