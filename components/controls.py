"""Labelled controls and buttons. Each carries the edit that it stands for, which the page sends."""

from collections.abc import Mapping, Sequence
from typing import Any

import msgspec
from dash import MATCH, ClientsideFunction, Dash, Input, Output, State, dcc, html
from dash.development.base_component import Component

from pca_analysis.data.notices import shown_name
from pca_analysis.views.options import Option

_SEARCHABLE_FROM = 12


def as_attributes(**values: Any) -> dict[str, Any]:
    """`aria_label=` and `data_edit=` as the hyphenated names that Dash wants."""
    return {name.replace("_", "-"): value for name, value in values.items()}


def encoded(value: object) -> str:
    return msgspec.json.encode(value).decode()


def button(
    label: Any, edit: Mapping[str, Any], style: str = "button", **attributes: Any
) -> Component:
    attributes = as_attributes(data_edit=encoded(edit), **attributes)
    return html.Button(label, className=style, disable_n_clicks=True, **attributes)


def action(
    label: Any, name: str, argument: str = "", style: str = "button", **attributes: Any
) -> Component:
    """A button for something that the browser does itself; see `pca.actions` in assets/."""
    attributes = as_attributes(data_action=name, data_argument=argument, **attributes)
    return html.Button(label, className=style, disable_n_clicks=True, **attributes)


def setting(changes: Mapping[str, Any]) -> dict[str, Any]:
    return {"kind": "set", "changes": changes}


def moved_earlier(items: Sequence[str], place: int) -> list[str]:
    """The order that an item's arrow asks for."""
    moved = list(items)
    moved.insert(max(place - 1, 0), moved.pop(place))
    return moved


def field(
    key: str,
    label: str,
    control: type[Component],
    value: Any,
    help: str = "",
    encoding: str = "",
    **props: Any,
) -> Component:
    """`key` is "set:FIELD", "retry:FIELD" or "option:CARD:KEY". `encoding` names how the control's
    value becomes the setting's: "clauses" splits at semicolons and "list" at commas too, "json"
    parses each choice, "joined" puts commas between them, and "count" takes an empty box as 0."""
    caption = html.Span(label, className="caption")
    return html.Div(
        [
            html.Label([caption, control(id={"control": key}, value=value, **props)]),
            *([html.P(help, className="help")] if help else []),
        ],
        id={"field": "of", "control": key},
        className="field",
        key=key,
        disable_n_clicks=True,
        **as_attributes(data_shown=encoded(value), data_encoding=encoding, data_key=key),
    )


def dropdown(
    key: str, label: str, choices: Mapping[Any, str], value: Any, help: str = "", **props: Any
) -> Component:
    options = [{"value": choice, "label": shown_name(text)} for choice, text in choices.items()]
    props = {"clearable": False, "searchable": len(options) >= _SEARCHABLE_FROM, **props}
    return field(key, label, dcc.Dropdown, value, help, options=options, maxHeight=320, **props)


def number(key: str, label: str, value: float | None, help: str = "", **props: Any) -> Component:
    return field(key, label, dcc.Input, value, help, type="number", debounce=True, **props)


def text(key: str, label: str, value: str, help: str = "", **props: Any) -> Component:
    props = {"debounce": True, "type": "text", "autoComplete": "off", **props}
    return field(key, label, dcc.Input, value, help, **props)


def option_controls(card: str, options: list[Option], given: Mapping[str, Any]) -> list[Component]:
    return [_option_control(f"option:{card}:{it.key}", it, it.value(given)) for it in options]


def folded(heading: str, content: Sequence[Any], key: str = "", **attributes: Any) -> Component:
    """It stays open or shut as the user left it, when its region is drawn again."""
    key = key or heading
    return html.Details([html.Summary(heading), *content], key=key, id={"fold": key}, **attributes)


def _option_control(key: str, option: Option, value: Any) -> Component:
    if option.choices is None:
        return text(key, option.label, value, debounce=0.4)
    return dropdown(key, option.label, option.choices, value)


def register_controls(app: Dash) -> None:
    # The wrapper remembers the value on show, which tells a user's change from a redrawn control.
    wrapper = {"field": "of", "control": MATCH}
    app.clientside_callback(
        ClientsideFunction("pca", "controlChanged"),
        Output(wrapper, "data-shown"),
        Input({"control": MATCH}, "value"),
        State(wrapper, "data-shown"),
        State(wrapper, "data-key"),
        State(wrapper, "data-encoding"),
        prevent_initial_call=True,
    )
