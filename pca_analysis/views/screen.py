"""A chart as a plotly figure, with its names shortened and made safe, and its labels placed."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from . import theme
from .chart import Chart, Labels, Trace
from .frame import label_offsets

_LEGEND_LETTERS, _TITLE_LETTERS, _LABEL_LETTERS = 34, 70, 28
_LETTERS_BESIDE = 20  # in a legend that takes its room from the plot
_LETTER_WIDTH, _LINE_HEIGHT = 6.2, 14.0
# A label keeps its offset in pixels as its plot grows, so it must stay clear at every size.
_SIZES = np.array([1, 1.2, 1.45, 1.8])
_NO_TAGS = str.maketrans("<>", "‹›")  # WebGL shows entities as they are written


def on_screen(chart: Chart) -> theme.Figure:
    names = list(dict.fromkeys(trace["name"] for trace in chart.traces if "name" in trace))
    is_beside = chart.layout.get("legend", theme.LEGEND_BELOW).get("orientation") != "h"
    letters = _LETTERS_BESIDE if is_beside else _LEGEND_LETTERS
    short = dict(zip(names, theme.shortened_apart(names, letters), strict=True))
    layout = {
        key: fitted_axis(it) if "axis" in key else it for key, it in _public(chart.layout).items()
    }
    layout = _titled(layout, 200)
    if "legend" in layout:
        layout["legend"] = _titled(layout["legend"], letters)
    if "scene" in layout:
        layout["scene"] = {
            key: _in_space(it) if "axis" in key else it for key, it in layout["scene"].items()
        }
    if chart.labels:
        layout["annotations"] = [*layout.get("annotations", []), *place_labels(chart.labels)]
    return theme.figure([_trace(trace, short) for trace in chart.traces], **layout)


def place_labels(labels: Labels, colour: str = theme.INK) -> list[dict[str, Any]]:
    """Annotations for those that find a free spot. The others still name themselves on hover."""
    frame, texts = labels.frame, theme.shortened_apart(labels.names, _LABEL_LETTERS)
    anchors = (labels.xy - frame.centre)[:, None] * frame.pixels_per_unit * _SIZES[:, None]
    sizes = np.array([(len(text) * _LETTER_WIDTH + 4, _LINE_HEIGHT) for text in texts])
    spots = label_offsets(labels.xy, anchors, sizes, np.array(frame.pixels))
    return [
        {
            "x": point[0],
            "y": point[1],
            "text": theme.plain(text),
            "font": {"size": 11, "color": colour},
            "bgcolor": "rgba(255,255,255,0.65)",
            "borderpad": 0,
            "ax": spot.offset[0],
            "ay": -spot.offset[1],
            "arrowhead": 0,
            "arrowwidth": 0.5,
            "arrowcolor": theme.MUTED if spot.is_far else "rgba(0,0,0,0)",
        }
        for point, text, spot in zip(labels.xy, texts, spots, strict=True)
        if spot
    ]


def _public(part: Mapping[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in part.items() if not key.startswith("_")}


def _titled(part: dict[str, Any], most_letters: int) -> dict[str, Any]:
    if "title" not in part:
        return part
    return part | {
        "title": part["title"] | {"text": theme.short(part["title"]["text"], most_letters)}
    }


def fitted_axis(axis: dict[str, Any]) -> dict[str, Any]:
    if "_most_letters" in axis:
        ticks = theme.shortened_apart(axis["ticktext"], axis["_most_letters"])
        axis = axis | {"ticktext": [theme.plain(tick) for tick in ticks]}
    return _titled(_public(axis), _TITLE_LETTERS)


def _in_space(axis: dict[str, Any]) -> dict[str, Any]:
    return axis | {"title": axis["title"] | {"text": axis["title"]["text"].translate(_NO_TAGS)}}


def _trace(trace: Trace, short: Mapping[str, str]) -> Trace:
    shown = _public(trace)
    if "name" in trace:
        shown["name"] = theme.plain(short[trace["name"]]) + trace.get("_remark", "")
    if "colorbar" in (marker := trace.get("marker", {})):
        shown["marker"] = marker | {"colorbar": _titled(marker["colorbar"], _LEGEND_LETTERS)}
    return shown
