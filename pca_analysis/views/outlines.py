"""Ellipses and hulls around the groups of a score plot."""

from dataclasses import dataclass, field

import numpy as np

from pca_core.arrays import Floats
from pca_core.groups import convex_hull, ellipse_outline, group_moments

from ..model.labels import categories, group_columns
from ..preparation.status import only_rows
from ..results.inference import ellipse_squared_radius
from . import marks, theme
from .chart import Trace
from .options import Option
from .points import Points
from .scene import Scene

KINDS = {"data": "Data ellipses", "mean": "Ellipses of the mean", "hull": "Hulls", "none": "None"}
_FEWEST_ROWS = 3
_FEWEST_TO_FILL = 15  # a smaller group's ellipse is so wide that it would tint the whole plot
_MOST_GROUPS_OUTLINED = 12


@dataclass(frozen=True)
class Outlines:
    traces: list[Trace] = field(default_factory=list)
    too_small: dict[int, str] = field(default_factory=dict)  # group code -> words for the legend


def outline_kind(scene: Scene) -> Option:
    fit, column = scene.fit, scene.colour_by
    if not (fit.has("fitted rows") and column and column in group_columns(fit)):
        return Option("outline", "Outline", {}, "none")
    are_many = len(categories(fit, column).categories) > _MOST_GROUPS_OUTLINED
    return Option("outline", "Outline", KINDS, "none" if are_many else None)


def outline_groups(points: Points, xy: Floats) -> Outlines:
    """Around the rows of each group that the fit describes."""
    scene, fit = points.scene, points.scene.fit
    if (kind := scene.chosen(outline_kind)) == "none" or not points.groups:
        return Outlines()
    groups = categories(fit, points.groups)
    count = len(groups.categories)
    confidence = scene.analysis.settings.confidence
    xy, codes = (
        only_rows(xy, fit.rows.counted),
        only_rows(groups.codes, fit.rows.counted).astype(np.intp),
    )
    moments = group_moments(xy, codes, count, fit.rows.counted_weights)
    outlines = Outlines()
    sizes = np.bincount(codes[codes >= 0], minlength=count) if kind == "hull" else moments.counts
    for code, size in enumerate(sizes.tolist()):
        if size < _FEWEST_ROWS:
            outlines.too_small[code] = " (too small to outline)"
            continue
        if kind == "hull":
            ring = convex_hull(xy[codes == code])
        else:
            radius = ellipse_squared_radius(kind, size, confidence)
            covariance = moments.covariances[code] * fit.model.inflation
            ring = ellipse_outline(moments.means[code], covariance, radius)
        colour = theme.group_colour(code)
        area = {
            "fill": "toself",
            "fillcolor": colour + ("10" if size >= _FEWEST_TO_FILL else "00"),
            "legendgroup": points.uid(code),
            "meta": "outline",
            "uid": points.uid(code, "outline"),
        }
        outlines.traces.append(marks.line(ring[:, 0], ring[:, 1], colour, 1.2, "solid", **area))
    level = f"{100 * confidence:g}%"
    names = {"data": f"{level} data ellipse", "mean": f"{level} ellipse of the mean"}
    key = marks.line(
        [None], [None], theme.MUTED, name=names.get(kind, "Convex hull"), legendrank=2000
    )
    return Outlines([*outlines.traces, key], outlines.too_small)
