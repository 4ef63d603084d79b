"""Ellipses and hulls around the groups of a score plot."""

from dataclasses import dataclass, field

import numpy as np

from pca_core.arrays import Floats
from pca_core.errors import InputError
from pca_core.groups import convex_hull, ellipse_outline, group_moments, group_sizes

from ..model.labels import categories, group_columns
from ..preparation.status import only_rows
from ..results.inference import ellipse_squared_radius, t_squared_limit
from . import marks, theme
from .chart import Trace
from .options import Option
from .points import Points
from .scene import Scene

KINDS = {
    "auto": "Automatic",
    "data": "Data ellipses",
    "mean": "Ellipses of the mean",
    "hull": "Hulls",
    "none": "None",
}
_FEWEST_ROWS = 3
_FEWEST_FOR_AN_ELLIPSE = 8  # with fewer, it would reach far beyond the group's points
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
    return Option("outline", "Outline", KINDS, "none" if are_many else None, is_minor=True)


def _kind_for_group(chosen: str, rows: int, effective_rows: float) -> str | None:
    """None if the group is too small for an outline."""
    if chosen == "auto":
        chosen = "data" if effective_rows >= _FEWEST_FOR_AN_ELLIPSE else "hull"
    return chosen if (rows if chosen == "hull" else effective_rows) >= _FEWEST_ROWS else None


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
    outlines, styles, level = Outlines(), scene.styles(points.groups), f"{100 * confidence:g}%"
    names = {
        "data": f"{level} data ellipse",
        "mean": f"{level} ellipse of the mean",
        "hull": "Convex hull",
    }
    used: dict[str, None] = {}
    for code, rows in enumerate(np.bincount(codes[codes >= 0], minlength=count).tolist()):
        size = float(moments.counts[code])
        if not (own := _kind_for_group(kind, rows, size)):
            outlines.too_small[code] = " (too small to outline)"
            continue
        if own == "hull":
            ring = convex_hull(xy[codes == code])
        else:
            radius = ellipse_squared_radius("data" if own == "data" else "mean", size, confidence)
            covariance = moments.covariances[code] * fit.model.inflation
            ring = ellipse_outline(moments.means[code], covariance, radius)
        colour, used[names[own]] = styles[code].colour, None
        area = {
            "fill": "toself",
            "fillcolor": colour + ("10" if own == "hull" or size >= _FEWEST_TO_FILL else "00"),
            "legendgroup": points.uid(code),
            "meta": "outline",
            "uid": points.uid(code, "outline"),
        }
        outlines.traces.append(marks.line(ring[:, 0], ring[:, 1], colour, 1.2, "solid", **area))
    keys = [marks.line([None], [None], theme.MUTED, name=name, legendrank=2000) for name in used]
    return Outlines([*outlines.traces, *keys], outlines.too_small)


def overall_ellipse(scene: Scene) -> Option:
    choices = {"hide": "Hidden", "show": "Shown"} if scene.fit.has("fitted rows") else {}
    return Option("hotelling", "Hotelling ellipse", choices, "hide", is_minor=True)


def hotelling_ellipse(scene: Scene, xy: Floats) -> list[Trace]:
    """The limit of T² in the plane's two components."""
    fit, confidence = scene.fit, scene.analysis.settings.confidence
    if scene.chosen(overall_ellipse) == "hide":
        return []
    xy = only_rows(xy, fit.rows.counted)
    moments = group_moments(xy, np.zeros(len(xy), np.intp), 1, fit.rows.counted_weights)
    limit = t_squared_limit(fit.model.leading(2), confidence, new_rows=False)
    if np.isnan(limit.value):
        raise InputError(limit.formula)
    x, y = ellipse_outline(
        moments.means[0], moments.covariances[0] * fit.model.inflation, limit.value
    ).T
    name = f"{100 * confidence:g}% Hotelling T²"
    return [marks.line(x, y, theme.INK, 1, "dash", name=name, legendrank=2001, meta="outline")]


def outline_sentence(scene: Scene) -> str:
    """For a methods paragraph."""
    level = f"{100 * scene.analysis.settings.confidence:g}%"
    ellipses = f"{level} prediction ellipses for a new observation, assuming normal scores"
    phrases = {
        "auto": f"{ellipses}, or by convex hulls if they had fewer than {_FEWEST_FOR_AN_ELLIPSE}",
        "data": ellipses,
        "mean": f"{level} confidence ellipses of their mean",
        "hull": "convex hulls",
    }
    if (chosen := scene.chosen(outline_kind)) == "none":
        return ""
    fit, groups = scene.fit, categories(scene.fit, scene.colour_by or "")
    codes, count = groups.codes[fit.rows.counted].astype(np.intp), len(groups.categories)
    known, weights = codes >= 0, fit.rows.counted_weights
    _, sizes = group_sizes(codes[known], count, None if weights is None else weights[known])
    rows = np.bincount(codes[known], minlength=count)
    kinds = [
        kind for pair in zip(rows, sizes, strict=True) if (kind := _kind_for_group(chosen, *pair))
    ]
    if not kinds:
        return ""
    return f"Groups were outlined by {phrases[kinds[0] if len(set(kinds)) == 1 else 'auto']}."
