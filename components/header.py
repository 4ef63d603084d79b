"""Above the tabs: the finding, the notices with their fixes, the Export menu and the selection."""

from dash import html
from dash.development.base_component import Component

from pca_analysis.data.notices import Notice, counted
from pca_analysis.exports import EXPORTS
from pca_analysis.model.labels import row_name
from pca_analysis.results.summary import finding
from pca_analysis.study.pipeline import Study
from pca_analysis.views.scene import Scene

from .controls import action, button, setting
from .fields import reading_fields
from .state import State

_NOTICES_SHOWN = 3


def header(study: Study) -> list[Component]:
    notices = [_notice(notice) for notice in study.notices]
    if len(notices) > _NOTICES_SHOWN + 1:
        more = html.Summary(f"{len(notices) - _NOTICES_SHOWN} more notices")
        notices[_NOTICES_SHOWN:] = [html.Details([more, *notices[_NOTICES_SHOWN:]])]
    buttons = [action("Undo", "undo", style="button undo"), _export_menu(study)]
    return [
        html.Div(
            [
                html.H1(finding(study.analysis), id="finding"),
                html.Div(buttons, className="buttons"),
            ],
            className="headline",
        ),
        html.Div(notices, id="notices"),
    ]


def selection_bar(scene: Scene) -> list[Component]:
    rows = scene.selection
    if not len(rows):
        return []
    who = row_name(scene.fit, int(rows[0])) if len(rows) == 1 else counted(len(rows), "row")
    parts: list[Component] = [html.Strong(f"{who} selected")]
    if scene.fit.rows.fitted[rows].any():
        parts.append(button("Exclude and refit", {"kind": "exclude"}))
    card, home = ("row-causes", "outliers") if len(rows) == 1 else ("selection-profile", "samples")
    why = "Is it odd?" if len(rows) == 1 else "What sets them apart?"
    parts.append(button(why, {"kind": "tab", "tab": home}, data_reveal=card))
    return [*parts, button("Clear", {"kind": "select", "rows": []})]


def alert(message: str, state: State) -> list[Component]:
    """Why the last change was refused, and for a refused file, what else could be tried."""
    if not message:
        return []
    parts: list[Component] = [html.P(message, id="alert-message")]
    if state.files.has_data:
        parts.append(html.P("The result below is the earlier one.", className="help"))
    if state.lost:
        parts.append(button("Try again", {"kind": "restore", "state": state.lost}))
    if (refused := state.refused) and refused.files.data:
        if refused.files.model:
            alone = {"kind": "file", "slot": "data", "token": refused.files.data, "alone": True}
            parts.append(button("Leave the model, and fit this file", alone))
        fields = html.Div(
            reading_fields("retry", refused.settings.read, True, ()), className="toolbar"
        )
        parts.append(html.Details([html.Summary("Read it another way"), fields]))
    dismiss = button("×", {"kind": "tab", "tab": state.tab}, "dismiss", aria_label="Dismiss")
    return [html.Div([*parts, dismiss], className="alert")]


def _notice(notice: Notice) -> Component:
    fixes = [button(fix.label, setting(fix.changes), "link fix") for fix in notice.fixes]
    return html.P([html.Span(notice.text), *fixes], className=f"notice {notice.level}")


def _export_menu(study: Study) -> Component:
    items = [action("A figure (SVG or PNG)…", "exportFigure", style="item")]
    if study.analysis.fit.has("rows"):
        table = "rotated-scores" if study.analysis.rotation else "scores"
        items.append(action("Scores (.csv)", "download", f"table={table}", "item"))
    items += [
        action(f"{export.label} ({extension})", "download", f"export={extension}", "item")
        for extension, export in EXPORTS.items()
        if study.analysis.fit.has(export.needs)
    ]
    summary = html.Summary("Export", className="button primary")
    return html.Details(
        [summary, html.Div(items, className="items")], className="menu", id="export-menu"
    )
