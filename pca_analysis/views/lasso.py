"""From a shape drawn on a plot to every row inside it, drawn or not."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from pca_core.arrays import Floats, Ints
from pca_core.groups import inside_polygon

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
    if drawing.figure["layout"].get(f"{axis[0]}axis{axis[1:]}", {}).get("type") == "log":
        return np.log10(np.where(values > 0, values, np.nan))
    return values
