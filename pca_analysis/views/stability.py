"""The score plot under each alternative analysis, side by side."""

from typing import Any

import numpy as np

from ..results.stability import alternatives, stability_verdict
from . import theme
from .chart import Trace, chart
from .frame import WHOLE_CARD, frame_around
from .points import choose_points, point_traces
from .scene import Drawing, Scene

_ACROSS, _MOST_POINTS = 3, 500
_GAP = 0.16  # of the whole height, for the titles between two rows


def side_by_side(scene: Scene) -> Drawing:
    analysis, n = scene.analysis, scene.fit.dataset.n_rows
    scene.require_components(2)
    found = alternatives(analysis)
    points = choose_points(scene, _MOST_POINTS, within=np.arange(len(scene.fit.rows)) < n)
    panels = [("As fitted", analysis.scores([0, 1]))]
    panels += [(f"{it.fix.label}: {it.agreement:.2f}", it.scores[:, :2]) for it in found]
    every = np.vstack([xy[points.rows] for _, xy in panels])
    frame = frame_around(every[~np.isnan(every[:, 0])], WHOLE_CARD)
    across = 2 if len(panels) in (2, 4) else _ACROSS
    down = -(-len(panels) // across)
    height = (1 - _GAP * (down - 1)) / down
    traces: list[Trace] = []
    axes: dict[str, Any] = {}
    for place, (title, xy) in enumerate(panels):
        (row, column), x, y = divmod(place, across), theme.nth("x", place), theme.nth("y", place)
        named = [(analysis.names[j], xy[:, j]) for j in (0, 1)]
        traces += point_traces(points, named, in_legend=not place, xaxis=x, yaxis=y)
        bare = {"showticklabels": False, "showgrid": False, "showline": True, "mirror": True}
        left, top = column / across, 1 - row * (height + _GAP)
        axes[theme.nth("xaxis", place)] = theme.axis(
            title, domain=[left, left + 0.95 / across], anchor=y, **frame.span(0), **bare
        )
        axes[theme.nth("yaxis", place)] = {
            "domain": [max(top - height, 0), top],
            "anchor": x,
            "scaleanchor": x,
            **frame.span(1),
            **bare,
        }
    plot = chart(traces, **axes, legend=points.layout["legend"], **theme.FIXED)
    note = (
        f"Each is turned to match {analysis.names[0]} and {analysis.names[1]}. The number is its "
        f"agreement, from 0 to 1. {points.caption}"
    ).strip()
    fixes = tuple(it.fix for it in found)
    return Drawing(plot, note, answer=stability_verdict(analysis), footnote=note, fixes=fixes)
