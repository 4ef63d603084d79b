"""A chart in three dimensions as a flat one, seen from its camera without perspective."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from pca_core.arrays import Floats

from ..views import marks, theme
from ..views.chart import Chart, Trace
from .ticks import number_text
from .traces import colours_of

_TICK_GAP, _TITLE_GAP = 13, 36  # in a screen's pixels


class _Camera:
    def __init__(self, scene: dict[str, Any]) -> None:
        self.ends = np.array([scene[f"{axis}axis"]["range"] for axis in "xyz"])
        self.sides = np.array([scene["aspectratio"][axis] for axis in "xyz"])
        self.eye = np.array([scene["camera"]["eye"][axis] for axis in "xyz"], float)
        turn = np.arctan2(self.eye[1], self.eye[0])
        right = np.array([-np.sin(turn), np.cos(turn), 0])
        forward = self.eye / np.linalg.norm(self.eye)
        self.basis = np.column_stack([right, np.cross(forward, right), forward])
        self.far = np.where(self.eye > 0, self.ends[:, 0], self.ends[:, 1])  # where the walls meet
        self.near = self.ends.sum(axis=1) - self.far
        self.ticks = [
            [
                it
                for it in MaxNLocator(4, steps=[1, 2, 5, 10]).tick_values(low, high)
                if low <= it <= high
            ]
            for low, high in self.ends
        ]

    def seen(self, points: Any) -> Floats:
        """Across, up and towards the eye."""
        return np.asarray(
            (points - self.ends.mean(axis=1)) / np.ptp(self.ends, axis=1) * self.sides @ self.basis
        )


def flattened(chart: Chart) -> Chart:
    scene = chart.layout["scene"]
    camera = _Camera(scene)
    box = camera.seen(np.array(list(product(*camera.ends))))
    hidden = {"visible": False, "zeroline": False}
    layout = {
        **chart.layout,
        "xaxis": {**hidden, "range": [box[:, 0].min(), box[:, 0].max()]},
        "yaxis": {**hidden, "range": [box[:, 1].min(), box[:, 1].max()], "scaleanchor": "x"},
        "annotations": [
            it
            for axis in range(3)
            for it in _scale(camera, axis, scene[f"{'xyz'[axis]}axis"]["title"]["text"])
        ],
    }
    keys = [it | {"type": "scatter", "x": [None], "y": [None]} for it in chart.traces]
    return Chart([*_walls(camera), _cloud(camera, chart.traces), *keys], layout)


def _cloud(camera: _Camera, traces: list[Trace]) -> Trace:
    """All the points in one trace, so that the nearer ones cover those behind."""
    traces = [it for it in traces if "customdata" in it]
    seen = camera.seen(
        np.vstack(
            [np.empty((0, 3)), *(np.column_stack([it[axis] for axis in "xyz"]) for it in traces)]
        )
    )
    order = np.argsort(seen[:, 2])
    marker: dict[str, Any] = {}
    if traces:
        symbols = [
            np.broadcast_to(it["marker"].get("symbol", "circle"), len(it["x"])) for it in traces
        ]
        colours = np.vstack([colours_of(it, len(it["x"])) for it in traces])
        marker = {
            "color": colours[order],
            "symbol": np.concatenate(symbols)[order],
            "size": traces[0]["marker"]["size"],
        }
    return marks.dots(seen[order, 0], seen[order, 1], marker)


def _walls(camera: _Camera) -> Iterator[Trace]:
    for colour, places in ((theme.GRID, camera.ticks), (theme.RULE, camera.ends)):
        path = []
        for axis, along in ((a, b) for a, b in product(range(3), repeat=2) if a != b):
            for value in places[axis]:
                line = np.array([camera.far, camera.far, np.full(3, np.nan)])
                line[:2, axis], line[:2, along] = value, camera.ends[along]
                path.append(line)
        seen = camera.seen(np.vstack(path))
        yield marks.line(seen[:, 0], seen[:, 1], colour, 1)


def _scale(camera: _Camera, axis: int, title: str) -> Iterator[dict[str, Any]]:
    """Its title and numbers: along a near edge of the floor, or up the leftmost edge."""
    edge = np.append(camera.near[:2], camera.far[2])
    if axis == 2:
        edge = min(
            np.array([[camera.far[0], camera.near[1], 0], [camera.near[0], camera.far[1], 0]]),
            key=lambda it: camera.seen(it)[0],
        )
    values = [camera.ends[axis].mean(), *camera.ticks[axis]]
    points = np.tile(edge, (len(values), 1))
    points[:, axis] = values
    seen, direction = camera.seen(points)[:, :2], camera.basis[axis, :2]
    if np.hypot(*direction) < 0.2:  # it points at the eye
        return
    outwards = np.array([direction[1], -direction[0]]) / np.hypot(*direction)
    outwards *= np.sign(outwards @ seen[0]) or 1
    angle = (np.degrees(np.arctan2(direction[1], direction[0])) + 89) % 180 - 89
    for at, ((x, y), value) in enumerate(zip(seen, values, strict=True)):
        shift = outwards * (_TICK_GAP if at else _TITLE_GAP) * [1.15, 0.8]
        words = (
            {"text": number_text(value)}
            if at
            else {"text": title, "textangle": -angle, "_is_title": True}
        )
        yield {"x": x, "y": y, "xshift": shift[0], "yshift": shift[1], **words}
