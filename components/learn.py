"""The Learn tab: one card, with the lessons' navigation around the sheet of the open one."""

from typing import Any

import dash
import msgspec
from dash import ClientsideFunction, Input, Output, dcc, html
from dash.development.base_component import Component

from pca_analysis.lessons import LESSONS
from pca_analysis.lessons.pictures import picture_size, possible_sizes
from pca_analysis.lessons.sheet import Block, Check, Gallery, Matrix, Picture, Plot, Sheet, Slider
from pca_analysis.lessons.steps import STEPS, step_name
from pca_analysis.views.scene import Scene
from pca_analysis.views.theme import CONFIG
from pca_core.errors import InputError

from .cards import LEARN, stamp, stamp_id
from .controls import action, as_attributes, button, dropdown, option_controls
from .state import State, answering, scene_of

_REGIONS = ("lessons", "steps", "intro", "options", "shortcut", "readouts", "blocks", "note")


def learn_card(state: State) -> Component:
    def region(name: str, kind: Any = html.Div, **attributes: str) -> Any:
        return kind(id=f"learn-{name}", disable_n_clicks=True, **as_attributes(**attributes))

    # assets/learn.js puts a native slider in its region, where no answer of the server can move it.
    controls = [region(name) for name in ("options", "slider", "shortcut")]
    return html.Section(
        [
            region("lessons", html.Nav, aria_label="Lessons"),
            region("steps", html.Nav, aria_label="Steps"),
            region("intro"),
            html.Div(controls, className="options"),
            region("readouts"),
            region("blocks"),
            region("note", html.P),
            dcc.Store("learn-motion"),
            dcc.Store(stamp_id("lesson", LEARN), data=stamp(state, LEARN)),
        ],
        className="card lesson wide",
        disable_n_clicks=True,
        **as_attributes(data_view=LEARN),
    )


def register(app: dash.Dash) -> None:
    app.callback(
        output={
            "motion": Output("learn-motion", "data"),
            **{name: Output(f"learn-{name}", "children") for name in _REGIONS},
        },
        inputs={
            "_stamp": Input(stamp_id("lesson", LEARN), "data"),
            "document": dash.State("state", "data"),
        },
    )(_teach)
    app.clientside_callback(ClientsideFunction("pca", "lessonDrawn"), Input("learn-motion", "data"))


def _teach(_stamp: str, document: object) -> dict[str, Any]:
    drawn: dict[str, Any] = {name: [] for name in _REGIONS} | {"motion": None}
    try:
        with answering(document) as state:
            scene = scene_of(state, LEARN)
            given = scene.given.get("lesson")
            lesson = str(given) if given in LESSONS else next(iter(LESSONS))
            drawn["lessons"] = _lesson_buttons(lesson)
            if lesson == "steps":
                drawn["steps"] = _step_buttons(step_name(scene))
            if lesson == "eigenfaces":
                drawn["options"] = _size_control(scene)
            shown = STEPS[step_name(scene)] if lesson == "steps" else LESSONS[lesson]
            drawn["options"] += option_controls(LEARN, shown.offered(scene), scene.given)
            drawn |= _sheet(LESSONS[lesson].draw(scene))
    except InputError as error:
        drawn["blocks"] = html.P(str(error), className="refusal")
    return drawn


def _go(label: Any, style: str, changes: dict[str, str], **attributes: Any) -> Component:
    edit = {"kind": "option", "card": LEARN, "changes": changes}
    return button(label, edit, style, **attributes)


def _lesson_buttons(current: str) -> list[Component]:
    return [
        _go(
            [html.B(number), " ", lesson.title],
            "place",
            {"lesson": name},
            aria_current=str(name == current).lower(),
        )
        for number, (name, lesson) in enumerate(LESSONS.items(), 1)
    ]


def _step_buttons(current: str) -> list[Component]:
    names = list(STEPS)

    def neighbour(label: str, place: int) -> Component:
        exists = 0 <= place < len(names)
        changes = {"step": names[place] if exists else current}
        return _go(label, "button", changes, disabled=not exists)

    steps = [
        _go(step.title, "place", {"step": name}, aria_current=str(name == current).lower())
        for name, step in STEPS.items()
    ]
    place = names.index(current)
    return [neighbour("Previous", place - 1), *steps, neighbour("Next", place + 1)]


def _size_control(scene: Scene) -> list[Component]:
    if not (sizes := possible_sizes(scene.fit)):
        return []
    choices = {f"{width}; {height}": f"{width} × {height}" for width, height in sizes}
    size = picture_size(scene)
    value = f"{size[0]}; {size[1]}" if size in sizes and size else None
    return [
        dropdown(
            "set:image_size",
            "Width × height",
            choices,
            value,
            encoding="list",
            placeholder="Choose",
        )
    ]


def _sheet(sheet: Sheet) -> dict[str, Any]:
    intro = [html.H2(sheet.point), html.P(sheet.text)]
    drawn = {
        "intro": [*intro, _formula(sheet.formula)] if sheet.formula else intro,
        "blocks": dash.remount(html.Div([_block(b) for b in sheet.blocks], className="blocks")),
        "note": sheet.note.strip(),
    }
    return drawn | (_moving_parts(sheet, sheet.slider) if sheet.slider else {})


def _moving_parts(sheet: Sheet, slider: Slider) -> dict[str, Any]:
    figures = {block.name: block.figure for block in sheet.blocks if isinstance(block, Plot)}
    shortcut = []
    if slider.shortcut:
        label, position = slider.shortcut
        shortcut = [action(label, "slideTo", str(position))]
    return {
        # As text, or Dash would walk through every frame on each change of the page.
        "motion": msgspec.json.encode({"slider": slider, "figures": figures}).decode(),
        "shortcut": shortcut,
        "readouts": [
            html.Div([html.Span(label), html.Strong(id=_live(f"reading-{place}"))])
            for place, label in enumerate(slider.readouts)
        ],
    }


def _live(name: str) -> str:
    """The id of a part that the slider's frames fill."""
    return f"learn-live-{name}"


def _formula(tex: str) -> Component:
    # Markdown that stays mounted goes on showing the first formula that it typeset.
    formula = dcc.Markdown(f"$\\displaystyle {tex}$", mathjax=True, className="formula")
    afresh: Component = dash.remount(formula)
    return afresh


def _block(block: Block) -> Component:
    match block:
        case Matrix():
            return _matrix(block)
        case Plot():
            return _plot(block)
        case Gallery():
            pictures = html.Div([_picture(picture) for picture in block.pictures])
            style = "pictures small" if block.small else "pictures"
            save = action(
                "Save", "savePictures", block.title, "link save", aria_label=f"Save {block.title}"
            )
            return html.Div([html.Header([html.H3(block.title), save]), pictures], className=style)
        case Check():
            top = html.Header([html.H3(block.title), _formula(block.formula)])
            numbers = [_matrix(block.numbers)] if block.numbers else []
            return html.Div([top, html.P(block.text), *numbers], className="check")


def _matrix(matrix: Matrix) -> Component:
    def heading(text: str, scope: str) -> Component:
        return html.Th(text, scope=scope, title=text)

    first_total = len(matrix.rows) - matrix.totals
    lines = [
        html.Tr(
            [heading(label, "row"), *map(html.Td, cells)],
            className="total" if place >= first_total else None,
        )
        for place, (label, *cells) in enumerate(matrix.rows)
    ]
    parts: list[Component] = []
    if matrix.title:
        parts.append(html.Caption([matrix.title, html.Small(matrix.note)]))
    if matrix.columns:
        parts.append(html.Thead(html.Tr([html.Td(), *(heading(c, "col") for c in matrix.columns)])))
    return html.Div(html.Table([*parts, html.Tbody(lines)]), className="matrix")


def _plot(plot: Plot) -> Component:
    view = f"{LEARN}-{plot.name}"
    save = action("Save", "saveSlide", view, "link save", aria_label=f"Save {plot.title}")
    config = CONFIG | {"displayModeBar": False}
    graph = dcc.Graph(_live(plot.name), figure=plot.figure, config=config, responsive=True)
    return html.Div(
        [html.Header([html.H2(plot.title), save]), html.Div(graph, className="plot")],
        className="slide",
        role="group",
        **as_attributes(data_view=view, aria_label=plot.title),
    )


def _picture(picture: Picture) -> Component:
    if picture.name:
        name = _live(picture.name)
        return html.Figure([html.Img(id=name, alt=""), html.Figcaption(id=f"{name}-caption")])
    return html.Figure([html.Img(src=picture.address, alt=""), html.Figcaption(picture.caption)])
