"""The figure editor: the file itself as a preview, beside everything that can be set about it."""

from base64 import b64encode
from dataclasses import replace
from io import BytesIO
from typing import Any

import dash
from dash import Input, Output, dcc, html
from dash.development.base_component import Component
from msgspec import structs

from pca_analysis.study.pipeline import Study
from pca_analysis.views import VIEWS, wanted_views
from pca_analysis.views.finishing import TITLES
from pca_analysis.views.scene import Scene
from pca_core.errors import InputError

from .cards import EDITOR, stamp, stamp_id
from .controls import action, as_attributes, button, dropdown, folded, option_controls, setting
from .fields import choice_of, number_of
from .group_styles import group_fields
from .state import State, answering, study_of

_SIZES = {"One column": (85, None), "Two columns": (170, None), "Slide": (254, 143)}
_FORMATS = (".pdf", ".svg", ".png", ".tiff")
_PREVIEW_PIXELS = 1500


def edited_plots(state: State) -> list[str]:
    """The one that is open, and then those of the other panels."""
    others = str(state.options.get(EDITOR, {}).get("with") or "").split(",")
    return list(dict.fromkeys(name for name in (state.editing, *others) if name in VIEWS))


def editor_card(state: State) -> Component:
    saves = [
        action(
            it[1:].upper(),
            "download",
            f"figure={it}",
            "button primary",
            aria_label=f"Save {it[1:].upper()}",
        )
        for it in _FORMATS
    ]
    saves.append(action("Every plot (.zip)", "download", "figure=.pdf&all=1"))
    top = [
        html.H2("Save a figure"),
        html.Div(saves, className="buttons"),
        button("Done", {"kind": "edit", "card": ""}),
    ]
    return html.Section(
        [
            html.Header(top),
            html.Div(id="editor-preview"),
            html.Div(id="editor-fields"),
            dcc.Store(stamp_id(EDITOR, EDITOR), data=stamp(state, EDITOR)),
        ],
        className="card editor wide",
        disable_n_clicks=True,
        **as_attributes(data_view=EDITOR),
    )


def register(app: dash.Dash) -> None:
    for region, fill in (("editor-preview", _preview), ("editor-fields", _fields)):
        stamped = Input(stamp_id(EDITOR, EDITOR), "data")
        app.callback(Output(region, "children"), stamped, dash.State("state", "data"))(fill)


def _preview(_stamp: str, document: object) -> list[Any]:
    from pca_analysis.exports.figure_files import write_figure  # matplotlib is slow to load

    try:
        with answering(document) as state:
            study, figure = study_of(state), state.settings.figure
            dpi = round(25.4 * _PREVIEW_PIXELS / max(figure.width, figure.height or 0))
            settings = structs.replace(study.settings, figure=structs.replace(figure, dpi=dpi))
            caption = write_figure(
                replace(study, settings=settings), edited_plots(state), "png", png := BytesIO()
            )
    except InputError as error:
        return [html.P(str(error), className="refusal")]
    address = f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"
    return [
        html.Img(
            src=address,
            alt="The figure as it will be saved",
            style={"maxWidth": f"{1.7 * figure.width}mm"},
        ),
        *([html.P(caption.left_out, className="notice warning")] if caption.left_out else []),
        html.P(caption.text, id="caption", className="help"),
        action("Copy the caption", "copy", "caption"),
    ]


def _fields(_stamp: str, document: object) -> list[Any]:
    try:
        with answering(document) as state:
            study, name = study_of(state), state.editing
            scene = Scene.of(study, name)
            titles = option_controls(name, scene.offered(TITLES), scene.given)
            own = option_controls(name, VIEWS[name].offered(scene), scene.given)
            sections = {
                "What it shows": own,
                "Titles": titles,
                "Look": _look(study),
                "Groups": group_fields(scene),
            }
            return [
                *_plots(state, study),
                *_size(study, len(edited_plots(state))),
                *(
                    folded(it, [html.Div(fields, className="pair")], f"editor {it}")
                    for it, fields in sections.items()
                    if fields
                ),
            ]
    except InputError:  # the preview says why
        return []


def _plots(state: State, study: Study) -> list[Component]:
    titles = {name: VIEWS[name].title for name in (*wanted_views(study), state.editing)}
    others = {name: title for name, title in titles.items() if name != state.editing}
    chosen = [name for name in edited_plots(state) if name in others]
    return [
        dropdown("edit:plot", "Plot", titles, state.editing),
        dropdown(
            f"option:{EDITOR}:with",
            "More panels",
            others,
            chosen,
            multi=True,
            encoding="joined",
            placeholder="None",
        ),
    ]


def _size(study: Study, panels: int) -> list[Component]:
    settings = study.settings
    text_size = settings.figure.for_panels(panels).text_size
    presets = [
        button(
            label,
            setting({"width": width, "height": height, "font_size": None}),
            aria_pressed=str(
                (settings.figure.width, settings.figure.height) == (width, height)
            ).lower(),
        )
        for label, (width, height) in _SIZES.items()
    ]
    numbers = [
        number_of(settings, "width", "Width (mm)"),
        number_of(settings, "height", "Height (mm)", placeholder="To fit"),
        number_of(settings, "font_size", "Text size (pt)", placeholder=f"{text_size:g}"),
        number_of(settings, "dpi", "PNG and TIFF (dpi)"),
    ]
    return [html.Div(presets, className="buttons"), html.Div(numbers, className="pair")]


def _look(study: Study) -> list[Component]:
    settings, shown = study.settings, {True: "Shown", False: "Hidden"}
    return [
        number_of(settings, "point_size", "Point size (pt)", placeholder="To suit"),
        number_of(settings, "opacity", "Opacity (0 to 1)"),
        choice_of(settings, "legend", "Legend", help=""),
        choice_of(settings, "font", "Font", help=""),
        dropdown("set:grid", "Grid", shown, settings.figure.grid),
        dropdown("set:footnotes", "Footnotes", shown, settings.figure.footnotes),
    ]
