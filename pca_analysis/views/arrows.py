"""Variables as arrows: over the scores in the biplot, and alone in the correlation circle."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints

from ..data.wavelengths import wavelengths
from ..results.associations import level_scores, supplementary_correlations
from . import marks, theme
from .chart import Labels, Trace, chart
from .frame import HALF_CARD, Frame
from .options import Option
from .plane import PLANE, plane_of, row_labels
from .scene import Drawing, Scene

_ARROW, _SUPPLEMENTARY = "#3b4654", "#b0451a"
_ARROW_COUNTS = (0, 5, 10, 20, 40)
_ALL_UP_TO = 15
_SPECTRAL_BANDS = 40


def biplot_scaling(scene: Scene) -> Option:
    choices = {"distance": "Distance biplot", "correlation": "Correlation biplot"}
    if scene.analysis.has_unit_scores or not scene.fit.has("rows"):
        del choices["distance"]
    return Option("keeps", "Type", choices, is_minor=True)


def arrow_count(scene: Scene) -> Option:
    total = len(scene.fit.variables)
    label = "Variables" if scene.fit.recipe.encodings else "Arrows"
    if total <= _ALL_UP_TO:
        return Option("arrows", label, {total: "All"})
    choices = {count: str(count) for count in _ARROW_COUNTS if count < total}
    if total <= max(_ARROW_COUNTS):
        choices[total] = "All"
    return Option("arrows", label, choices, 10, is_minor=True)


def biplot(scene: Scene) -> Drawing:
    if not scene.fit.has("rows"):
        circle = correlation_circle(scene)
        return Drawing(
            circle.chart, f"There are no rows, so these are the arrows alone. {circle.note}"
        )
    analysis, by_loadings = scene.analysis, scene.chosen(biplot_scaling) == "correlation"
    plane = plane_of(scene, row_labels, HALF_CARD, unit=by_loadings)
    tips = (analysis.loadings if by_loadings else analysis.in_view.eigenvectors)[:, plane.pair]
    chosen, note = _strongest(scene, tips)
    first_level = scene.fit.recipe.levels.start
    chosen, levels = chosen[chosen < first_level], chosen[chosen >= first_level]
    names, level_names = ([analysis.variable_labels[j] for j in it] for it in (chosen, levels))
    centres = level_scores(analysis, plane.pair, unit=by_loadings)[levels - first_level]
    stretch = _stretch_to_fill(plane.frame, tips[chosen])
    frame = plane.frame.including(1.15 * stretch * tips[chosen])  # with room for the labels
    traces, axes = [_levels(centres, level_names)] if level_names else [], {}
    if names:
        traces.append(_arrows(tips[chosen], names, _ARROW, xaxis="x2", yaxis="y2"))
        axes = _arrow_axes(frame, stretch, "Loading" if by_loadings else "Eigenvector")
    ends = np.vstack([tips[chosen] * stretch, centres])
    drawing = plane.drawing(
        frame, traces, ends, names + level_names, [note], by_loadings, len(names), **axes
    )
    return replace(drawing, footnote=f"{note} {drawing.footnote}".strip())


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
        Labels(
            frame, np.vstack([extra, tips[chosen]]), extra_names + names, len(extra) + len(names)
        ),
        **frame.axes(*map(analysis.title, pair)),
        shapes=[circle | {"line": {"color": theme.RULE, "width": 1}}],
        uirevision=scene.revision(pair),
    )
    if analysis.rotation and analysis.rotation.is_oblique:
        note += " The rotated components are correlated, so an arrow may leave the circle."
    return Drawing(plot, note.strip(), footnote=note.strip())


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
    noun = "levels and variables" if scene.fit.recipe.encodings else "variables"
    note = f"The {count} strongest of {total:,} {noun} on these axes"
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
    hovertext = [text for label in hover for text in ("", label, "")]
    x, y = path.T
    return marks.line(
        x,
        y,
        colour,
        1.2,
        mode="lines+markers",
        marker=marks.arrowheads(colour, [0, 9, 0] * len(tips)),
        hovertext=hovertext,
        hoverinfo="text",
        meta="arrows",
        **more,
    )
