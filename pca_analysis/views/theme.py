"""The one look of every figure, and the one place where users' text is made safe for plotly.

Figures are plain dictionaries: plotly's classes take longer to check one than we take to draw it.
"""

import base64
from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Any, get_args

import numpy as np

from ..data.settings import Shape

Figure = dict[str, Any]

INK, MUTED, GRID, RULE = "#1d2733", "#5b6675", "#e9edf2", "#b9c2ce"
ACCENT, FAINT, ALARM = "#1f63b5", "#c5d0de", "#c8410b"
FONT = "Inter, system-ui, -apple-system, 'Segoe UI', Roboto, Helvetica, Arial, sans-serif"

# Okabe and Ito's colour-blind-safe set without its yellow, then four of Paul Tol's muted set.
GROUP_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00"),
    *("#332288", "#999933", "#882255", "#555555"),
)
# Dark, light and middling, so that they still differ in grey. Their shapes differ too.
GREYSCALE_COLOURS = ("#14213d", "#f2b134", "#2a7fb8")
SYMBOLS: tuple[str, ...] = get_args(Shape)
DIVERGING = [[0, "#2166ac"], [0.25, "#85b9d8"], [0.5, "#f9f9f9"], [0.75, "#ee9b7b"], [1, "#b2182b"]]
PRINTED_PIXEL = 0.55  # the points that a mark's pixel takes in print
SEQUENTIAL = "Viridis"

CONFIG: Any = {
    "showSendToCloud": False,
    "displaylogo": False,
    "responsive": True,
    "modeBarButtonsToRemove": ["toImage", "autoScale2d", "resetCameraLastSave3d", "orbitRotation"],
}

_AXIS = {
    "gridcolor": GRID,
    "zerolinecolor": RULE,
    "linecolor": RULE,
    "automargin": True,
    "title": {"standoff": 8, "font": {"size": 12}},
    "tickfont": {"size": 11, "color": MUTED},
    "hoverformat": ".4~g",
}
_TEMPLATE = {
    "layout": {
        "font": {"family": FONT, "size": 12, "color": INK},
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
        "colorway": GROUP_COLOURS,
        "margin": {"l": 52, "r": 16, "t": 28, "b": 44},
        "xaxis": _AXIS,
        "yaxis": _AXIS,
        "hovermode": "closest",
        "hoverlabel": {"bgcolor": "white", "font": {"color": INK}, "namelength": 0},
        "modebar": {"color": RULE, "activecolor": ACCENT, "bgcolor": "rgba(255,255,255,0.85)"},
        "legend": {"font": {"size": 11}, "title": {"font": {"size": 12}}},
    }
}
LEGEND_BELOW = {
    "orientation": "h",
    "tracegroupgap": 0,
    "yref": "container",
    "y": 0,
    "yanchor": "bottom",
    "x": 0,
}
LEGEND_BESIDE = {"tracegroupgap": 0, "xref": "container", "x": 0.99, "xanchor": "right"}
LOG_SCALE = {"type": "log", "dtick": 1}
# For a plot with nothing to zoom into.
FIXED: dict[str, Any] = {
    "dragmode": False,
    "modebar": {"remove": ["zoom", "pan", "select", "lasso", "zoomin", "zoomout", "resetscale"]},
}

_MOST_VALUES_AS_TEXT = 1000
_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "$": "&#36;", "\n": "<br>"})


def figure(traces: Iterable[dict[str, Any]], **layout: Any) -> Figure:
    """Arrays may stand anywhere in the traces or the layout."""
    layout.setdefault("legend", LEGEND_BELOW)
    return {"data": _packed(list(traces)), "layout": {"template": _TEMPLATE, **_packed(layout)}}


def axis(title: str, **more: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **more}


def nth(name: str, index: int) -> str:
    """Plotly's name for an axis: "y", "y2", "y3"."""
    return f"{name}{index + 1}" if index else name


def label_axis(names: Sequence[str], most_letters: int = 22, **more: Any) -> dict[str, Any]:
    """Names at 0, 1, 2, ...: positions cannot be merged or taken for dates, as names can."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": list(names),
        "_most_letters": most_letters,
        "showgrid": False,
        "zeroline": False,
        "ticklabelstandoff": 4,
        **more,
    }


def colour_bar(title: str) -> dict[str, Any]:
    font = {"size": 11}
    return {
        "title": {"text": title, "side": "right", "font": font},
        "thickness": 10,
        "outlinewidth": 0,
        "len": 0.85,
        # Measured from the card's edge, it stands clear of an axis on the right.
        "xref": "container",
        "x": 1,
        "xanchor": "right",
        "tickfont": font,
    }


def group_colour(index: int) -> str:
    return GROUP_COLOURS[index % len(GROUP_COLOURS)]


def plain(text: str) -> str:
    """Text that plotly will show as typed, not run as markup, a template or a formula."""
    return text.translate(_ESCAPES).replace("%{", "&#37;{")


def shortened(text: str, most_letters: int) -> str:
    """One line. The middle goes, since long names often differ only at their ends."""
    line = " ".join(text.split())
    if len(line) <= most_letters:
        return line
    tail = most_letters // 3
    return f"{line[: most_letters - tail - 1]}…{line[-tail:]}"


def shortened_apart(names: Sequence[str], most_letters: int = 22) -> list[str]:
    """Shortened names. Those that would then look alike lose the words that they share instead."""
    results = [shortened(name, most_letters) for name in names]
    alike = defaultdict(list)
    for index, result in enumerate(results):
        alike[result].append(index)
    for indices in alike.values():
        words = [names[index].split() for index in indices]
        if len({names[index] for index in indices}) == 1:
            continue
        start = max(0, _shared_start(words) - 1)  # one shared word stays, as in "no. 7"
        end = _shared_start([own[:start:-1] for own in words])
        for index, own in zip(indices, words, strict=True):
            rest = "…" * bool(start) + " ".join(own[start : len(own) - end]) + "…" * bool(end)
            results[index] = shortened(rest, most_letters)
    return results


def short(text: str, most_letters: int = 22) -> str:
    return plain(shortened(text, most_letters))


def _shared_start(lists: Sequence[Sequence[str]]) -> int:
    return len(list(takewhile(lambda items: len(set(items)) == 1, zip(*lists, strict=False))))


def _packed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _packed(item) for key, item in value.items()}
    if isinstance(value, list) and value and isinstance(value[0], dict):
        return [_packed(item) for item in value]
    if isinstance(value, np.generic):
        return value.item()
    if not isinstance(value, np.ndarray):
        return value
    if value.size <= _MOST_VALUES_AS_TEXT or value.dtype.kind not in "fi":
        return value.tolist()
    code = "i4" if value.dtype.kind == "i" else "f8"
    packed = {"dtype": code, "bdata": base64.b64encode(value.astype(f"<{code}").tobytes()).decode()}
    return packed | {"shape": ", ".join(map(str, value.shape))} if value.ndim > 1 else packed
