"""The few kinds of trace and rule that figures are made of."""

from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints

from . import theme
from .chart import Trace

# A trace's `meta` tells the page what a click means; each point's `customdata` is the argument.
SELECTS_ROW, SETS_COMPONENTS = "rows", "components"


def dots(x: Any, y: Any, marker: dict[str, Any], **more: Any) -> Trace:
    return _scatter(x=x, y=y, mode="markers", marker=marker, **more)


def line(
    x: Any, y: Any, colour: str, width: float = 1.5, dash: str = "solid", **more: Any
) -> Trace:
    style = {"color": colour, "width": width, "dash": dash}
    return _scatter(**{"x": x, "y": y, "mode": "lines", "line": style, **more})


def rings(x: Any, y: Any, size: float = 16, **more: Any) -> Trace:
    """Circles that call attention to points which another trace draws."""
    weight = {"width": 2 if size > 10 else 1}
    return dots(
        x, y, {"symbol": "circle-open", "size": size, "color": theme.ALARM, "line": weight}, **more
    )


def arrowheads(colour: str, sizes: list[int]) -> dict[str, Any]:
    """The markers of a line, of which those that have a size point along it."""
    plain = {"opacity": 1, "line": {"width": 0}}
    return {"symbol": "arrow", "angleref": "previous", "size": sizes, "color": colour, **plain}


def bars(x: Any, y: Any, colour: Any, **more: Any) -> Trace:
    return {"type": "bar", "x": x, "y": y, "marker": {"color": colour}, **more}


def boxes(places: Ints, summaries: Floats, colour: str) -> list[Trace]:
    """Level box plots, from each one's lower whisker, three quartiles and upper whisker (m x 5)."""

    def path(sideways: list[float], heights: list[int]) -> tuple[Floats, Floats]:
        breaks = np.full((len(places), 1), np.nan)
        x, y = places[:, None] + 0.3 * np.array(sideways), summaries[:, heights]
        x, y = (np.hstack([it, breaks]).ravel() for it in (x, np.where(np.isnan(x), np.nan, y)))
        return y, x

    body = path([-1, 1, 1, -1, -1], [1, 1, 3, 3, 1])
    strokes = path([0, 0, np.nan, -1, 1, np.nan, 0, 0], [0, 1, 0, 2, 2, 0, 3, 4])
    return [
        line(*body, theme.INK, 0.8, fill="toself", fillcolor=f"{colour}38", _is_on_top=True),
        line(*strokes, theme.INK, 1.2, _is_on_top=True),
    ]


def rule(axis: str, value: float, label: str = "", colour: str = theme.ALARM) -> dict[str, Any]:
    """A dashed line right across the plot, at `value` on a plotly axis such as "x" or "y2"."""
    own, other = ("x", "y") if axis.startswith("x") else ("y", "x")
    return {
        "type": "line",
        f"{own}ref": axis,
        f"{own}0": value,
        f"{own}1": value,
        f"{other}ref": "paper",
        f"{other}0": 0,
        f"{other}1": 1,
        "line": {"color": colour, "width": 1.2, "dash": "dash"},
        "label": {
            "text": label,
            "textposition": "end",
            "xanchor": "right",
            "yanchor": "bottom" if own == "y" else "top",
            "textangle": 0,
            "font": {"size": 11, "color": colour},
        },
    }


def rule_label(y: float, text: str) -> dict[str, Any]:
    """An annotation at the right end of a level rule, on a ground that hides any line behind it."""
    return {
        "text": text,
        "xref": "paper",
        "x": 1,
        "y": y,
        "xanchor": "right",
        "yanchor": "bottom",
        "yshift": 2,
        "showarrow": False,
        "bgcolor": "rgba(255,255,255,0.85)",
        "font": {"size": 11, "color": theme.MUTED},
    }


def rule_title(x: float, text: str) -> dict[str, Any]:
    """An annotation above an upright rule, where no other line runs."""
    return rule_label(1, text) | {"xref": "x", "x": x, "xanchor": "center", "yref": "paper"}


def corner_note(text: str) -> dict[str, Any]:
    """An annotation at the top left of the plot."""
    place = {"x": 0.01, "xanchor": "left", "yref": "paper", "yanchor": "top", "yshift": -2}
    return rule_label(1, text) | place | {"font": {"size": 11, "color": theme.INK}}


def _scatter(**trace: Any) -> Trace:
    """Silent on hover unless it says what to show, and in the legend only if it has a name."""
    silent = {} if "hovertemplate" in trace else {"hoverinfo": "skip"}
    return {"type": "scatter", "showlegend": bool(trace.get("name")), **silent, **trace}
