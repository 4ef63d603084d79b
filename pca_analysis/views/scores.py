"""Score plots: one large, one in three dimensions, and a matrix of them."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints

from ..data.notices import counted, listed
from ..model.labels import categories, group_columns, row_ids, row_index
from ..results.analysis import Analysis
from . import marks, theme
from .chart import Labels, Trace, chart
from .frame import WHOLE_CARD, Frame, frame_around
from .options import Option
from .outlines import Outlines, outline_groups
from .points import Points, choose_points, point_traces, rows_on_view
from .scene import Drawing, Scene, component_axes, fixed

_MOST_LABELS = 150
_MOST_IN_MATRIX = 5
_MOST_POINTS_3D = 2000
_MOST_POINTS_IN_MATRIX = 6000
_MOST_LABELLED_UNASKED = 30

PLANE, SPACE = component_axes("X", "Y"), component_axes("X", "Y", "Z")
FIND = fixed("find", "Find a row")


def shapes(scene: Scene) -> Option:
    fit = scene.fit
    levels = {name: len(categories(fit, name).categories) for name in group_columns(fit)}
    # Past the last colour, shapes already tell the groups apart. The last shape is for "missing".
    are_free = levels.get(scene.colour_by or "", 0) <= len(theme.GROUP_COLOURS)
    columns = {name: name for name in levels if are_free and levels[name] < len(theme.SYMBOLS)}
    return Option("shape", "Shape by", {"": "Nothing", **columns}, lists_columns=True)


def row_labels(scene: Scene) -> Option:
    choices = {"selected": "Selected rows", "all": "All that fit", "none": "None"}
    are_few = rows_on_view(scene).sum() <= _MOST_LABELLED_UNASKED
    return Option("labels", "Labels", choices, "all" if are_few else None)


def matrix_size(scene: Scene) -> Option:
    most = min(_MOST_IN_MATRIX, len(scene.analysis.names))
    sizes = {count: str(count) for count in range(2, most + 1)}
    return Option(
        "count", "Components", sizes, min(most, max(3, min(4, scene.analysis.n_components)))
    )


def score_plot(scene: Scene) -> Drawing:
    analysis, fit = scene.analysis, scene.fit
    pair = scene.components(PLANE)
    xy = analysis.scores(pair)
    shape_by = scene.chosen(shapes)
    found, search_note = _search(scene)
    points = choose_points(scene, shape_by=shape_by or None, also=found)
    outlines = outline_groups(points, xy)
    frame = frame_scores(xy[points.rows], outlines, WHOLE_CARD)
    found = found[points.shown[found]]
    labelled = _labelled_rows(points, xy, found)
    traces = point_traces(
        points, [(analysis.names[j], xy[:, i]) for i, j in enumerate(pair)], outlines.too_small
    )
    if len(found):
        traces.append(marks.rings(xy[found, 0], xy[found, 1], name="Found"))
    plot = chart(
        [*traces, *outlines.traces],
        Labels(frame, xy[labelled], row_ids(fit, labelled)),
        **frame.axes(*map(analysis.title, pair)),
        uirevision=scene.revision(pair),
        **points.layout,
    )
    notes = [search_note, points.note, not_kept_note(analysis, pair)]
    x, y = xy.T
    return Drawing(plot, " ".join(filter(None, notes)), points.positions(x=x, y=y))


def scores_3d(scene: Scene) -> Drawing:
    analysis = scene.analysis
    triple = scene.components(SPACE)
    scores = analysis.scores(triple)
    points = choose_points(scene, _MOST_POINTS_3D)
    drawn = scores[points.rows]
    # Equal units, but no side so thin that its tick labels run together.
    spans = np.ptp(drawn, axis=0)
    spans = 1.1 * np.maximum(spans, 0.45 * (spans.max() or 1))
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
    box["camera"] = {"eye": {"x": 1.15, "y": -1.65, "z": 0.7}, "center": {"z": -0.15}}
    plot = chart(
        point_traces(points, [(analysis.names[j], scores[:, i]) for i, j in enumerate(triple)]),
        scene=box,
        margin={"l": 0, "r": 0, "t": 0, "b": 0},
        legend=points.layout["legend"] | {"itemsizing": "constant"},
        uirevision="camera",
        meta=points.caption,
    )
    return Drawing(plot, f"{points.note} {not_kept_note(analysis, triple)}".strip())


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
    return Drawing(plot, points.note, points.positions(**positions))


def frame_scores(xy: Floats, outlines: Outlines, pixels: tuple[float, float]) -> Frame:
    rings = [np.column_stack([t["x"], t["y"]]) for t in outlines.traces if "fill" in t]
    return frame_around(xy, pixels, rings)


def not_kept_note(analysis: Analysis, components: Sequence[int]) -> str:
    beyond = [analysis.names[j] for j in sorted(set(components)) if j >= analysis.n_components]
    if not beyond:
        return ""
    kept = counted(analysis.n_components, "kept component")
    return f"{listed(beyond)} {'lies' if len(beyond) == 1 else 'lie'} beyond the {kept}."


def _search(scene: Scene) -> tuple[Ints, str]:
    wanted = scene.chosen(FIND).strip()
    if not wanted:
        return np.empty(0, np.intp), ""
    ids = row_index(scene.fit).astype("str").str.lower()
    rows = np.flatnonzero(ids == wanted.lower())
    if not len(rows):
        rows = np.flatnonzero(ids.str.contains(wanted.lower(), regex=False))
    return rows[:_MOST_LABELS], f"Found {counted(len(rows), 'row')}."


def _labelled_rows(points: Points, xy: Floats, found: Ints) -> Ints:
    """Found rows first, then the selected, then the rest from the outside in."""
    scene = points.scene
    labels = scene.chosen(row_labels)
    parts = [found]
    if labels != "none":
        parts.append(np.intersect1d(scene.selection, points.rows))
    if labels == "all":
        parts.append(points.rows[np.argsort(-np.hypot(*xy[points.rows].T))])
    return np.array(list(dict.fromkeys(np.concatenate(parts).tolist()))[:_MOST_LABELS], np.intp)
