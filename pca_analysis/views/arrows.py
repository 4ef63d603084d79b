"""Variables as arrows: over the scores in the biplot, and alone in the correlation circle."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints

from ..data.wavelengths import wavelengths
from ..results.associations import level_scores, supplementary_correlations
from . import marks, theme
from .chart import Labels, Trace, chart
from .frame import HALF_CARD, Frame
from .options import Option
from .outlines import outline_groups
from .points import choose_points, point_traces
from .scene import Drawing, Scene
from .scores import PLANE, frame_scores, not_kept_note

_ARROW, _SUPPLEMENTARY = "#3b4654", "#b0451a"
_ARROW_COUNTS = (0, 5, 10, 20, 40)
_ALL_UP_TO = 15
_SPECTRAL_BANDS = 40


def biplot_scaling(scene: Scene) -> Option:
    if scene.analysis.has_unit_scores or not scene.fit.has("rows"):
        return Option("keeps", "Keeps", {"correlation": "Correlations"})
    return Option("keeps", "Keeps", {"distance": "Distances", "correlation": "Correlations"})


def arrow_count(scene: Scene) -> Option:
    total = len(scene.fit.variables)
    label = "Variables" if scene.fit.recipe.encodings else "Arrows"
    if total <= _ALL_UP_TO:
        return Option("arrows", label, {total: "All"})
    choices = {count: str(count) for count in _ARROW_COUNTS if count < total}
    if total <= max(_ARROW_COUNTS):
        choices[total] = "All"
    return Option("arrows", label, choices, 10)


def biplot(scene: Scene) -> Drawing:
    if not scene.fit.has("rows"):
        circle = correlation_circle(scene)
        return Drawing(
            circle.chart, f"There are no rows, so these are the arrows alone. {circle.note}"
        )
    analysis = scene.analysis
    pair = scene.components(PLANE)
    by_loadings = scene.chosen(biplot_scaling) == "correlation"
    xy = analysis.scores(pair, unit=by_loadings)
    tips = (analysis.loadings if by_loadings else analysis.in_view.eigenvectors)[:, pair]
    points = choose_points(scene)
    outlines = outline_groups(points, xy)
    frame = frame_scores(xy[points.rows], outlines, HALF_CARD)
    chosen, note = _strongest(scene, tips)
    first_level = scene.fit.recipe.levels.start
    chosen, levels = chosen[chosen < first_level], chosen[chosen >= first_level]
    names, level_names = ([analysis.variable_labels[j] for j in it] for it in (chosen, levels))
    centres = level_scores(analysis, pair, unit=by_loadings)[levels - first_level]
    stretch = _stretch_to_fill(frame, tips[chosen])
    frame = frame.including(1.15 * stretch * tips[chosen])  # with room for the labels
    traces = point_traces(
        points, [(analysis.names[j], xy[:, i]) for i, j in enumerate(pair)], outlines.too_small
    )
    traces += outlines.traces
    axes = frame.axes(*map(analysis.title, pair))
    if names:
        traces.append(_arrows(tips[chosen], names, _ARROW, xaxis="x2", yaxis="y2"))
        axes |= _arrow_axes(frame, stretch, "Loading" if by_loadings else "Eigenvector")
    if level_names:
        traces.append(_levels(centres, level_names))
    plot = chart(
        traces,
        Labels(frame, np.vstack([tips[chosen] * stretch, centres]), names + level_names),
        **axes,
        uirevision=scene.revision(pair, by_loadings),
        **points.layout,
    )
    notes = [note, points.note, not_kept_note(analysis, pair)]
    x, y = xy.T
    return Drawing(plot, " ".join(filter(None, notes)), points.positions(x=x, y=y))


def correlation_circle(scene: Scene) -> Drawing:
    analysis = scene.analysis
    pair = scene.components(PLANE)
    tips = analysis.correlations[:, pair]
    chosen, note = _strongest(scene, tips)
    names = [analysis.variable_labels[index] for index in chosen]
    extra_names, extra = supplementary_correlations(analysis)
    known = np.flatnonzero(~np.isnan(extra[:, pair]).any(axis=1))[: max(_ARROW_COUNTS)]
    extra_names, extra = [extra_names[index] for index in known], extra[known][:, pair]
    frame = Frame(np.full(2, -1.15), np.full(2, 1.15), (HALF_CARD[0] + 40, HALF_CARD[1] + 40))
    traces = [_arrows(tips[chosen], names, theme.ACCENT, name="Fitted" if extra_names else "")]
    if extra_names:
        traces.append(_arrows(extra, extra_names, _SUPPLEMENTARY, dash="dot", name="Supplementary"))
    circle = {"type": "circle", "x0": -1, "y0": -1, "x1": 1, "y1": 1, "layer": "below"}
    plot = chart(
        traces,
        Labels(frame, np.vstack([extra, tips[chosen]]), extra_names + names),
        **frame.axes(*map(analysis.title, pair)),
        shapes=[circle | {"line": {"color": theme.RULE, "width": 1}}],
        uirevision=scene.revision(pair),
    )
    if analysis.rotation and analysis.rotation.is_oblique:
        note += " The rotated components are correlated, so an arrow may leave the circle."
    return Drawing(plot, note.strip())


def _strongest(scene: Scene, tips: Floats) -> tuple[Ints, str]:
    """The variables that get an arrow; in a spectrum, one to a band."""
    total = len(tips)
    lengths = np.hypot(*tips.T)
    order = np.argsort(-lengths, kind="stable")
    count = scene.chosen(arrow_count)
    if count == total:
        return order, ""
    # Taken for each axis in turn, or one component's variables could be all that is drawn.
    order = np.argsort(
        np.argsort(np.argsort(-np.abs(tips), axis=0), axis=0).min(axis=1), kind="stable"
    )
    note = f"The {count} strongest of {total:,} variables on these axes"
    if total > 2 * _SPECTRAL_BANDS and wavelengths(scene.fit.variables) is not None:
        bands = np.array_split(np.arange(total), max(count, 1))
        order = np.array([band[lengths[band].argmax()] for band in bands])
        note = f"The longest arrow in each of {count} bands of the {total:,} wavelengths"
    return order[:count], f"{note}." if count else ""


def _arrow_axes(frame: Frame, stretch: float, title: str) -> dict[str, Any]:
    own = {"showgrid": False, "zeroline": False, "tickmode": "auto", "nticks": 7}
    own |= {"tickfont": {"size": 10, "color": theme.MUTED}}
    return {
        "xaxis2": {**own, "overlaying": "x", "side": "top", **frame.span(0, stretch)},
        "yaxis2": {
            **own,
            "title": {"text": f"{title} (arrows)", "font": {"size": 11, "color": theme.MUTED}},
            "overlaying": "y",
            "side": "right",
            **frame.span(1, stretch),
            "scaleanchor": "x2",
        },
    }


def _levels(centres: Floats, names: Sequence[str]) -> Trace:
    marker = {"symbol": "triangle-up", "size": 9, "color": _SUPPLEMENTARY}
    hover = {"hovertext": [theme.plain(name) for name in names], "hoverinfo": "text"}
    return marks.dots(centres[:, 0], centres[:, 1], marker, name="Mean of a level", **hover)


def _stretch_to_fill(frame: Frame, tips: Floats) -> float:
    """The largest factor that keeps every arrow well inside the frame."""
    centre, half = frame.centre, np.array(frame.pixels) / frame.pixels_per_unit / 2
    room = np.where(tips > 0, centre + half, half - centre)
    return float(0.82 / np.max(np.abs(tips) / room, initial=0)) if tips.any() else 1.0


def _arrows(tips: Floats, names: Sequence[str], colour: str, **more: Any) -> Trace:
    # Origin, tip and a break for each arrow, so that they all fit in one trace.
    path = np.stack([np.zeros_like(tips), tips, np.full_like(tips, np.nan)], axis=1).reshape(-1, 2)
    hover = [
        f"<b>{theme.plain(n)}</b><br>{x:.3g}, {y:.3g}"
        for n, (x, y) in zip(names, tips, strict=True)
    ]
    heads = {
        "symbol": "arrow",
        "angleref": "previous",
        "size": [0, 9, 0] * len(tips),
        "color": colour,
        "opacity": 1,
        "line": {"width": 0},
    }
    hovertext = [text for label in hover for text in ("", label, "")]
    x, y = path.T
    return marks.line(
        x,
        y,
        colour,
        1.2,
        mode="lines+markers",
        marker=heads,
        hovertext=hovertext,
        hoverinfo="text",
        meta="arrows",
        **more,
    )
