"""From a shape drawn on a plot to every row inside it, drawn or not."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pca_core.arrays import Floats, Ints, Mask

from .scene import Drawing


def rows_inside(drawing: Drawing, corners: Mapping[str, Sequence[float]]) -> Ints:
    """`corners` is a polygon's coordinates by plotly axis, or two opposite corners of a box."""
    known = sorted(name for name in corners if name in drawing.positions)
    if len(known) != 2 or len(corners[known[0]]) != len(corners[known[1]]):
        return np.empty(0, np.intp)
    # The shape's edges are straight on the screen, which on a log axis is not in data units.
    polygon = np.column_stack([_on_screen(drawing, name, corners[name]) for name in known])
    if len(polygon) == 2:
        polygon = np.column_stack([polygon[[0, 1, 1, 0], 0], polygon[[0, 0, 1, 1], 1]])
    x, y = (_on_screen(drawing, name, drawing.positions[name]) for name in known)
    return np.flatnonzero(inside_polygon(x, y, polygon))


def _on_screen(drawing: Drawing, axis: str, values: ArrayLike) -> Floats:
    values = np.asarray(values, float)
    if drawing.chart.layout.get(f"{axis[0]}axis{axis[1:]}", {}).get("type") == "log":
        return np.log10(np.where(values > 0, values, np.nan))
    return values


def inside_polygon(x: Floats, y: Floats, polygon: Floats) -> Mask:
    """Which points lie inside the polygon (m x 2, closed or not), by the even-odd rule.

    The points are sorted by height, so that each edge meets only those level with it.
    """
    inside = np.zeros(len(x), dtype=bool)
    if len(polygon) < 3:
        return inside
    (left, bottom), (right, top) = polygon.min(axis=0), polygon.max(axis=0)
    near = np.flatnonzero((x >= left) & (x <= right) & (y >= bottom) & (y <= top))
    near = near[np.argsort(y[near])]
    x, y, odd = x[near], y[near], np.zeros(len(near), dtype=bool)
    for (x0, y0), (x1, y1) in zip(polygon, np.roll(polygon, 1, axis=0), strict=True):
        if y0 != y1:
            level = slice(*np.searchsorted(y, sorted((y0, y1))))
            odd[level] ^= x[level] < x0 + (y[level] - y0) * (x1 - x0) / (y1 - y0)
    inside[near] = odd
    return inside
