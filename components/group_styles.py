"""The editor's list of groups, each with its colour, shape, name and place in the order."""

from dash import html
from dash.development.base_component import Component

from pca_analysis.data.settings import Settings
from pca_analysis.model.labels import group_columns
from pca_analysis.views.plane import shapes
from pca_analysis.views.scene import Scene
from pca_analysis.views.style import in_order
from pca_analysis.views.theme import SYMBOLS

from .controls import action, button, dropdown, moved_earlier, setting, text
from .fields import choice_of

_SIGNS = dict(
    zip(
        SYMBOLS,
        ("● circle", "■ square", "◆ diamond", "✚ plus", "✖ cross", "○ ring", "□ box", "◇ open"),
        strict=True,
    )
)


def group_fields(scene: Scene) -> list[Component]:
    """For the column that gives the colours, and for any that gives the shapes."""
    columns = [
        it
        for it in dict.fromkeys((scene.colour_by, scene.chosen(shapes)))
        if it in group_columns(scene.fit)
    ]
    if not columns:
        return []
    palette = choice_of(Settings(display=scene.display), "palette", "Palette", help="")
    return [
        html.Div(
            [palette, *(line for it in columns for line in _lines(scene, it))],
            className="group-styles",
        )
    ]


def _lines(scene: Scene, column: str) -> list[Component]:
    styles = in_order(scene.styles(column))
    lines: list[Component] = []
    keys = [style.key for style in styles]
    for place, style in enumerate(styles):
        earlier = moved_earlier(keys, place)
        key = style.key.encode().hex()  # a control's key has its parts between colons
        paint = html.Span(style={"background": style.colour})
        colour = action(
            paint,
            "pickColour",
            f"{key} {style.colour}",
            "swatch",
            aria_label=f"Colour of {style.name}",
        )
        shape = style.own_shape if column == scene.chosen(shapes) else style.shape
        parts = [
            colour if column == scene.colour_by else html.Span(),
            text(f"style:{key}:group_names", f"Name of {style.name}", style.name),
            dropdown(f"style:{key}:group_shapes", f"Shape of {style.name}", _SIGNS, shape),
            button(
                "↑",
                setting({"+group_order": earlier}),
                aria_label=f"Move {style.name} earlier",
                disabled=not place,
            ),
        ]
        lines.append(html.Div(parts, className="group-style"))
    return lines
