"""Figures in type that can be read from the back of a room."""

from collections.abc import Iterable
from typing import Any

from ..views import theme
from ..views.theme import Figure

_FONT = {"size": 14}


def figure(
    traces: Iterable[dict[str, Any]], x: dict[str, Any], y: dict[str, Any], **layout: Any
) -> Figure:
    """A trace with a `uid` is one that a slider's frames complete."""
    axes = {
        name: axis
        | {"tickfont": {"size": 13}, "fixedrange": True}
        | {"title": {**axis.get("title", {}), "font": _FONT}}
        for name, axis in (("xaxis", x), ("yaxis", y))
    }
    legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom", "font": _FONT}
    margin = {"l": 40, "r": 12, "t": 8, "b": 30}
    return theme.figure(traces, legend=legend, margin=margin, **axes, **layout)


def line(colour: str, width: float = 2.5, dash: str = "solid", **more: Any) -> dict[str, Any]:
    style = {"color": colour, "width": width, "dash": dash}
    return {"type": "scatter", "mode": "lines", "line": style, "showlegend": "name" in more, **more}


def dots(colour: str, size: float, symbol: str = "circle", **more: Any) -> dict[str, Any]:
    style = {"color": colour, "size": size, "symbol": symbol}
    return {
        "type": "scatter",
        "mode": "markers",
        "marker": style,
        "showlegend": "name" in more,
        **more,
    }
