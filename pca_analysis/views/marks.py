"""The few kinds of trace and rule that figures are made of."""

from typing import Any

from . import theme

Trace = dict[str, Any]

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


def bars(x: Any, y: Any, colour: Any, **more: Any) -> Trace:
    return {"type": "bar", "x": x, "y": y, "marker": {"color": colour}, **more}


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


def _scatter(**trace: Any) -> Trace:
    """Silent on hover unless it says what to show, and in the legend only if it has a name."""
    silent = {} if "hovertemplate" in trace else {"hoverinfo": "skip"}
    return {"type": "scatter", "showlegend": bool(trace.get("name")), **silent, **trace}
