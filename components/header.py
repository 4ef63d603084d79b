"""Above the tabs: the finding, the notices with their fixes, the Export menu and the selection."""

from dash import html
from dash.development.base_component import Component

from pca_analysis.data.notices import Notice, counted
from pca_analysis.exports import EXPORTS
from pca_analysis.exports.table_files import TABLE_WRITERS
from pca_analysis.model.labels import row_name
from pca_analysis.preparation.kinds import AS_MEASUREMENTS
from pca_analysis.reading.formats import file_kind
from pca_analysis.results.summary import finding
from pca_analysis.study.pipeline import Study
from pca_analysis.views.scene import Scene
from pca_core.errors import InputError

from .cards import digest
from .controls import action, button, folded, setting
from .fields import reading_fields
from .opening import second_file_question
from .server.uploads import open_upload
from .state import State

_NOTICES_SHOWN = 3


def header(study: Study, state: State) -> list[Component]:
    # The headline already says which kind was guessed, so only the way back is added.
    guessed = [notice for notice in study.notices if AS_MEASUREMENTS in notice.fixes]
    back = [
        button(AS_MEASUREMENTS.label, setting(AS_MEASUREMENTS.changes), "link") for _ in guessed
    ]
    urgent = [_notice(notice) for notice in study.notices if notice.level != "info"]
    if len(urgent) > _NOTICES_SHOWN + 1:
        more = folded(
            f"{len(urgent) - _NOTICES_SHOWN} more warnings", urgent[_NOTICES_SHOWN:], "warnings"
        )
        urgent[_NOTICES_SHOWN:] = [more]
    routine = [
        notice for notice in study.notices if notice.level == "info" and notice not in guessed
    ]
    notices = [*urgent, *_routine(routine, state)]
    buttons = [action("Undo", "undo", style="button undo"), _export_menu(study)]
    return [
        html.Div(
            [
                html.Div([html.H1(finding(study.analysis), id="finding"), *back]),
                html.Div(buttons, className="buttons"),
            ],
            className="headline",
        ),
        html.Div(notices, id="notices"),
    ]


def _routine(notices: list[Notice], state: State) -> list[Component]:
    """One line for them all. Once dismissed, it comes back only with something new to say."""
    digests = [digest(notice.text) for notice in notices]
    if set(digests) <= set(state.dismissed):
        return []
    line = _notice(notices[0])
    if len(notices) > 1:
        summary = f"{len(notices)} notes: {' '.join(notice.text for notice in notices)}"
        line = folded(summary, [_notice(notice) for notice in notices], "notes")
    dismiss = button(
        "×", {"kind": "dismiss", "notices": digests}, "dismiss", aria_label="Dismiss the notes"
    )
    return [html.Div([line, dismiss], className="routine")]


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
    if scene.fit.has("fitted rows"):
        parts.append(button("Save as a group", {"kind": "save"}))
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
        if (kind := _kind_of_upload(refused.files.data)) != "no table":
            fields = reading_fields("retry", refused.settings.read, kind == "text", ())
            toolbar = html.Div(fields, className="toolbar")
            parts.append(html.Details([html.Summary("Read it another way"), toolbar]))
    return [html.Div([*parts, _dismiss(state)], className="alert")]


def question(token: str, state: State) -> list[Component]:
    """What to do with a second file."""
    text, can_join = second_file_question(token, state)
    join = button("Join it as a sample sheet", {"kind": "file", "slot": "metadata", "token": token})
    alone = button(
        "Open it instead", {"kind": "file", "slot": "data", "token": token, "alone": True}
    )
    buttons = html.Div([join] * can_join + [alone], className="buttons")
    return [html.Div([html.P(text), buttons, _dismiss(state)], className="alert question")]


def _kind_of_upload(token: str) -> str:
    try:
        with open_upload(token).open() as file:
            return file_kind(file)
    except InputError:  # it has expired
        return "no table"


def _dismiss(state: State) -> Component:
    return button("×", {"kind": "edit", "card": state.editing}, "dismiss", aria_label="Dismiss")


def _notice(notice: Notice) -> Component:
    style = "button fix" if notice.level == "question" else "link fix"
    fixes = [button(fix.label, setting(fix.changes), style) for fix in notice.fixes]
    lead = [html.Strong("Is this right? ")] if notice.level == "question" else []
    return html.P([*lead, html.Span(notice.text), *fixes], className=f"notice {notice.level}")


def _table_links(label: str, query: str, style: str = "") -> Component:
    links = [
        action(it, "download", f"{query}&as={it}", "link", aria_label=f"{label} ({it})")
        for it in TABLE_WRITERS
    ]
    return html.Div([label, *links], className=f"formats {style}")


def _export_menu(study: Study) -> Component:
    items = [action("A figure (PDF, SVG, PNG or TIFF)…", "editFigure", style="item")]
    if study.analysis.fit.has("rows"):
        table = "rotated-scores" if study.analysis.rotation else "scores"
        items.append(action("Scores (.csv)", "download", f"table={table}", "item"))
        items.append(_table_links("The data with scores", "table=data-with-scores"))
        items.append(
            _table_links(
                "Only the selected rows", "table=data-with-scores&selected=1", "if-selected"
            )
        )
    items += [
        action(f"{export.label} ({extension})", "download", f"export={extension}", "item")
        for extension, export in EXPORTS.items()
        if study.analysis.fit.has(export.needs)
    ]
    summary = html.Summary("Export", className="button primary")
    return html.Details(
        [summary, html.Div(items, className="items")], className="menu", id="export-menu"
    )
