"""A result table in the form that AG Grid wants: column definitions, and pages of records."""

from math import log10
from typing import Any

import dash_ag_grid
import pandas as pd
from dash.development.base_component import Component

from pca_analysis.data.notices import shown_name
from pca_analysis.tables import HEADINGS, TABLES, ResultTable
from pca_analysis.views.scene import Scene
from pca_core.arrays import Ints

from .cards import part
from .lines import cached_table

PAGE, MOST_COLUMNS, MOST_ROWS_TALL = 100, 120, 12
_ROW_PIXELS = 30
_LABEL_LETTERS = 56
_TOOLTIP = {"tooltipValueGetter": {"function": "params.value"}}


def records(scene: Scene, name: str, lines: Ints) -> list[dict[str, Any]]:
    # Fields are generated, since the grid gives a meaning to dots in a name.
    page = cached_table(scene.analysis, name).iloc[lines, :MOST_COLUMNS]
    cells = page.astype(object).where(page.notna(), None).to_numpy().tolist()
    rows = TABLES[name].rows
    behind = rows(scene.analysis)[lines].tolist() if rows else [None] * len(lines)
    selected = set(scene.selection.tolist())
    return [
        {
            f"c{j}": cell
            for j, cell in enumerate([shown_name(label) if name == "columns" else label, *values])
        }
        | {"line": str(line), "row": row, "selected": row in selected}
        for label, values, line, row in zip(
            page.index.tolist(), cells, lines.tolist(), behind, strict=True
        )
    ]


def ag_grid(card: str, table: pd.DataFrame, n_lines: int, declared: ResultTable) -> Component:
    labels = table.index[:PAGE].astype("str")
    label_width = 40 + 7.2 * max(len(str(table.index.name)), *map(len, labels), 6)
    columns = [
        {
            "field": "c0",
            "headerName": shown_name(str(table.index.name)),
            "pinned": "left" if label_width <= 260 else None,  # or it could fill a narrow card
            "width": min(label_width, 40 + 6.8 * _LABEL_LETTERS),
            "valueFormatter": {"function": f"asLabel(params.value, {_LABEL_LETTERS})"},
            **(_TOOLTIP if label_width > 260 else {}),
        }
    ]
    columns += [
        {"field": f"c{j + 1}", **_column(str(name), table.iloc[:, j], declared)}
        for j, name in enumerate(table.columns[:MOST_COLUMNS])
    ]
    options: dict[str, Any] = {
        "rowHeight": _ROW_PIXELS,
        "headerHeight": _ROW_PIXELS + 2,
        "cacheBlockSize": PAGE,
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
        style={"height": _ROW_PIXELS * (min(max(n_lines, 2), MOST_ROWS_TALL) + 1) + 20},
    )
    return grid


def _column(name: str, values: pd.Series, declared: ResultTable) -> dict[str, Any]:
    title = HEADINGS.get(name, shown_name(name))
    column: dict[str, Any] = {"headerName": title, "headerTooltip": title}
    width = min(220, max(92, 44 + 7 * len(title)))
    if not pd.api.types.is_numeric_dtype(values) or pd.api.types.is_bool_dtype(values):
        longest = max((len(str(value)) for value in values.iloc[:PAGE]), default=0)
        grows = {"flex": 4, **_TOOLTIP} if longest > 25 else {}
        return (
            column
            | grows
            | {"width": max(width, 30 + 7 * min(longest, 25)), "minWidth": min(width, 120)}
        )
    sample = values.iloc[:PAGE].dropna()
    formatter = _formatter(sample, declared)
    column |= {
        "type": "rightAligned",
        "flex": 1,
        "minWidth": max(width - 16, 112 if declared.topic == "data" and (sample % 1).any() else 92),
        "maxWidth": width + 50,
        "valueFormatter": {"function": formatter},
    }
    if dim_below := declared.dim_below:
        column["cellClassRules"] = {
            "faint": f"Math.abs(params.value) < {dim_below}",
            "strong": f"Math.abs(params.value) >= {dim_below}",
        }
    return column


def _formatter(sample: pd.Series, declared: ResultTable) -> str:
    """A column's numbers share their decimals, which give the largest about four digits."""
    largest = sample.abs().max() if len(sample) else 0
    if declared.topic == "data" or not (sample % 1).any():
        return f"asRead(params.value, {7 if declared.rows else 5})"
    if declared.has_p_values or not 0.01 <= largest < 1e9:
        return "asResult(params.value)"
    return f"asDecimals(params.value, {min(max(3 - int(log10(max(largest, 1))), 0), 3)})"
