"""What can be changed about the row or column that was clicked in the card of the file."""

from collections.abc import Mapping
from typing import Any, get_args

from dash import html
from dash.development.base_component import Component

from pca_analysis.data.dataset import Dataset
from pca_analysis.data.roles import NUMBERS_ONLY
from pca_analysis.data.settings import Role
from pca_analysis.preparation.ids import as_categories
from pca_analysis.reading import FileLine, FileView
from pca_analysis.study.pipeline import Study
from pca_analysis.study.renaming import levels_ordered

from .cards import FILE
from .controls import button, dropdown, moved_earlier, setting, text

_MOST_LEVELS, _MOST_COLUMNS_LISTED = 24, 500
_LONG_PARTS = {"sample": "A row for each", "name": "A column for each", "value": "The values"}


def picking(key: str) -> dict[str, Any]:
    """`key` is "row 3" or "column 3" of the file, "name X" for any column, or "long"."""
    return {"kind": "option", "card": FILE, "changes": {"picked": key}}


def line_editor(study: Study, view: FileView, picked: str) -> list[Component]:
    dataset, (axis, _, which) = study.analysis.fit.dataset, picked.partition(" ")
    lines = {"row": view.rows, "column": view.columns}.get(axis, [])
    line = next((it for it in lines if str(it.number) == which), None)
    column = line.column if line else which if axis == "name" and which in dataset.roles else None
    if not (line or column):
        return []
    parts = _column_fields(study, column) if column else []
    if line and (buttons := _place_buttons(study, axis, line)):
        parts.append(html.Div(buttons, className="buttons"))
    why = f" ({line.why})" if line and line.why else ""
    if line and not column:
        parts.insert(0, html.P(f"{picked.capitalize()}: {line.taken_as}{why}."))
    return [*parts, _close()]


def pivot_editor(study: Study, options: Mapping[str, Any]) -> list[Component]:
    dataset = study.analysis.fit.dataset
    if long := dataset.plan.long:
        undo = button("Keep the rows as they are", setting({"long": [], "content": "samples"}))
        said = f"It has a row for each {', '.join(long[:-2])} and a column for each {long[-2]}."
        return [html.P(f"The table is pivoted. {said}"), undo, _close()]
    in_file = {new: old for old, new in dataset.plan.rename}
    names = [
        name for name in dataset.columns[:_MOST_COLUMNS_LISTED] if name in dataset.column_origins
    ]
    choices = {in_file.get(name, name): name for name in names}
    chosen = {key: options.get(key) if options.get(key) in choices else None for key in _LONG_PARTS}
    fields = [
        dropdown(f"option:{FILE}:{key}", label, choices, chosen[key], placeholder="Choose")
        for key, label in _LONG_PARTS.items()
    ]
    pivot = setting({"long": list(chosen.values()), "content": None, "samples_in": None})
    return [*fields, button("Pivot", pivot, disabled=None in chosen.values()), _close()]


def _column_fields(study: Study, column: str) -> list[Component]:
    fit = study.analysis.fit
    dataset, place = fit.dataset, fit.dataset.columns.index(column)
    roles = [
        button(
            role.capitalize(),
            setting({"+roles": [(column, role)]}),
            aria_pressed=str(fit.roles[column] == role).lower(),
        )
        for role in get_args(Role)
        if column in dataset.position or role not in NUMBERS_ONLY
    ]
    fields = [
        _other_columns(dataset, column),
        text(f"rename:{place}:name", "Name", column),
        _group("Role", roles),
    ]
    has_levels = column in dataset.text or fit.roles[column] == "group"
    levels = list(as_categories(dataset, column).categories) if has_levels else []
    if 1 < len(levels) <= _MOST_LEVELS and fit.roles[column] != "id":
        fields.append(_levels(study, column, place, levels))
    return fields


def _other_columns(dataset: Dataset, column: str) -> Component:
    """Also those that lie beyond the part of the file on show."""
    own = [name for name in dataset.columns if name in dataset.column_origins or dataset.plan.long]
    names = [*own[:_MOST_COLUMNS_LISTED], *(name for name in own if name in dataset.text), column]
    choices = {f"name {name}": name for name in names}
    return dropdown(f"option:{FILE}:picked", "Column", choices, f"name {column}")


def _levels(study: Study, column: str, place: int, levels: list[str]) -> Component:
    def ordering(order: list[str]) -> dict[str, Any]:
        # An order alone must not bring a group into the fit.
        role = study.analysis.fit.roles[column]
        return setting(levels_ordered(study.settings, column, order) | {"+roles": [(column, role)]})

    items: list[Component] = []
    for at, level in enumerate(levels):
        earlier = moved_earlier(levels, at)
        move = button("←", ordering(earlier), aria_label=f"Move {level} earlier", disabled=not at)
        items.append(html.Div([move, text(f"relabel:{place}:{at}", str(at + 1), level)]))
    if column not in study.analysis.fit.dataset.position:
        numbered = levels_ordered(study.settings, column, levels) | {
            "+roles": [(column, "variable")]
        }
        items.append(button("Fit as these numbers", setting(numbered)))
    return _group("Levels, in order. Two that get the same name merge.", items, "levels")


def _place_buttons(study: Study, axis: str, line: FileLine) -> list[Component]:
    """Whether the line belongs to the table. A column that is no sample has its role for that."""
    plan, read, number = study.analysis.fit.dataset.plan, study.settings.read, line.number
    if plan.content == "matrix":
        return []
    if not number or (
        axis == "column" and (plan.samples_in != "columns" or line.taken_as == "names")
    ):
        return []
    if line.taken_as == "header":
        return [button("Read it as data", setting({"header_row": 0}))]
    skip, keep = f"skip_{axis}s", f"keep_{axis}s"
    is_out = line.taken_as in ("left out", "excluded")
    into, out_of = (keep, skip) if is_out else (skip, keep)
    changes = {f"+{into}": [number], out_of: [it for it in getattr(read, out_of) if it != number]}
    buttons = [button("Bring it back" if is_out else "Leave it out", setting(changes))]
    if axis == "row" and plan.header_row is not None:
        buttons.append(button("Take the names from it", setting({"header_row": number})))
    return buttons


def _group(caption: str, items: list[Any], style: str = "") -> Component:
    parts = [html.Span(caption, className="caption"), html.Div(items, className="buttons")]
    return html.Div(parts, className=f"field choices {style}")


def _close() -> Component:
    return button("×", picking(""), "dismiss", aria_label="Close")
