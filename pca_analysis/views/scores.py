"""Score plots: one large, one in three dimensions, and a matrix of them."""

from itertools import combinations
from typing import Any

import numpy as np

from pca_core.arrays import Floats

from . import theme
from .chart import Trace, chart
from .frame import WHOLE_CARD
from .options import Option
from .plane import not_kept_note, plane_of, row_labels_if_few
from .points import choose_points, point_traces
from .scene import Drawing, Scene, component_axes

_MOST_IN_MATRIX = 5
_MOST_POINTS_3D = 2000
_MOST_POINTS_IN_MATRIX = 6000

SPACE = component_axes("X", "Y", "Z")


def matrix_size(scene: Scene) -> Option:
    most = min(_MOST_IN_MATRIX, len(scene.analysis.names))
    sizes = {count: str(count) for count in range(2, most + 1)}
    return Option(
        "count", "Components", sizes, min(most, max(3, min(4, scene.analysis.n_components)))
    )


def score_plot(scene: Scene) -> Drawing:
    plane = plane_of(scene, row_labels_if_few, WHOLE_CARD)
    return plane.drawing(plane.frame)


def scores_3d(scene: Scene) -> Drawing:
    analysis = scene.analysis
    triple = scene.components(SPACE)
    scores = analysis.scores(triple)
    points = choose_points(scene, _MOST_POINTS_3D)
    drawn = scores[points.rows]
    # Equal units, but no side so thin that its tick labels run together.
    spans = np.ptp(drawn, axis=0)
    spans = 1.1 * np.maximum(spans, 0.6 * (spans.max() or 1))
    middles = (drawn.min(axis=0) + drawn.max(axis=0)) / 2
    box: dict[str, Any] = {
        f"{key}axis": {
            "title": {"text": analysis.title(j), "font": {"size": 12}},
            "range": [float(middle - span / 2), float(middle + span / 2)],
            "tickfont": {"size": 10, "color": theme.MUTED},
            "gridcolor": "#dde3ea",
            "zerolinecolor": theme.RULE,
            "nticks": 6,
            "hoverformat": ".4~g",
        }
        for key, j, middle, span in zip("xyz", triple, middles, spans, strict=True)
    }
    box["aspectratio"] = dict(zip("xyz", 1.55 * spans / np.sqrt((spans**2).sum()), strict=True))
    box["camera"] = {"eye": {"x": 1.2, "y": -1.7, "z": 0.75}, "center": {"z": -0.12}}
    plot = chart(
        point_traces(points, [(analysis.names[j], scores[:, i]) for i, j in enumerate(triple)]),
        scene=box,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        legend=points.layout["legend"] | {"itemsizing": "constant"},
        uirevision="camera",
    )
    return points.drawing(plot, [not_kept_note(analysis, triple)])


def score_matrix(scene: Scene) -> Drawing:
    analysis = scene.analysis
    scene.require_components(2)
    count = scene.chosen(matrix_size)
    scores = analysis.scores(range(count))
    pairs = list(combinations(range(count), 2))
    points = choose_points(scene, _MOST_POINTS_IN_MATRIX // max(3, len(pairs)))
    traces: list[Trace] = []
    positions: dict[str, Floats] = {}
    axes = {}
    width = 1 / (count - 1)
    for across, up in pairs:
        x, y = theme.nth("x", across), theme.nth("y", up - 1)
        named = [(analysis.names[j], scores[:, j]) for j in (across, up)]
        traces += point_traces(points, named, in_legend=not traces, xaxis=x, yaxis=y)
        positions |= {x: scores[:, across], y: scores[:, up]}
        left, top = across * width, 1 - (up - 1) * width
        free = {"anchor": "free", "position": 0, "scaleanchor": "x"}
        axes[theme.nth("xaxis", across)] = theme.axis(
            analysis.title(across), domain=[left, left + 0.94 * width], **free
        )
        axes[theme.nth("yaxis", up - 1)] = theme.axis(
            analysis.title(up), domain=[max(0, top - width), top - 0.06 * width], **free
        )
    del axes["xaxis"]["scaleanchor"]
    plot = chart(traces, **axes, uirevision=scene.revision(count), **points.layout)
    return points.drawing(plot, (), "", **positions)
