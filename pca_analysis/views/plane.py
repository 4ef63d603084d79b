"""The rows on two components, with all that the score plot and the biplot share."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints

from ..data.notices import counted, listed
from ..model.labels import (
    categories,
    group_columns,
    milliseconds,
    row_ids,
    row_index,
    rows_with_ids,
)
from ..results.analysis import Analysis
from ..results.group_tests import blocks_of, can_permute, group_test, testable_columns
from . import marks, theme
from .chart import Labels, Trace, chart
from .frame import Frame, frame_around
from .options import Option
from .outlines import (
    hotelling_ellipse,
    outline_groups,
    outline_kind,
    outline_sentence,
    overall_ellipse,
)
from .points import Points, choose_points, left_out_rows, point_traces, rows_on_view
from .scene import Drawing, Offer, Scene, component_axes, fixed

_MOST_LABELS = 150
_LEGEND_WIDTH, _LEGEND_HEIGHT = 145, 60  # pixels that it takes beside a plot, or below one
_MOST_LABELLED_UNASKED = 30
_MOST_COLUMNS_OFFERED = 100

PLANE = component_axes("X", "Y")
FIND = fixed("find", "Find rows", is_minor=True)


def shapes(scene: Scene) -> Option:
    fit = scene.fit
    levels = {name: len(categories(fit, name).categories) for name in group_columns(fit)}
    # Past the last colour, shapes already tell the groups apart. The last shape is for "missing".
    are_free = levels.get(scene.colour_by or "", 0) <= len(theme.GROUP_COLOURS)
    columns = {name: name for name in levels if are_free and levels[name] < len(theme.SYMBOLS)}
    return Option(
        "shape", "Shape by", {"": "Nothing", **columns}, lists_columns=True, is_minor=True
    )


def row_labels(scene: Scene) -> Option:
    choices = {"selected": "Selected rows", "all": "All that fit", "none": "None"}
    return Option("labels", "Labels", choices, is_minor=True)


def row_labels_if_few(scene: Scene) -> Option:
    are_few = rows_on_view(scene).sum() <= _MOST_LABELLED_UNASKED
    return Option("labels", "Labels", row_labels(scene).choices, "all" if are_few else None)


def label_column(scene: Scene) -> Option:
    dataset, roles = scene.fit.dataset, scene.fit.roles
    names = sorted(
        (it for it in dataset.columns if roles[it] != "id"), key=lambda it: it not in dataset.text
    )
    choices = {"": "Their id", **{name: name for name in names[:_MOST_COLUMNS_OFFERED]}}
    return Option("label-with", "Label rows with", choices, lists_columns=True, is_minor=True)


def joining_order(scene: Scene) -> Option:
    choices = {
        "": "No",
        "rows": "In row order",
        **{it: f"By {it}" for it in scene.fit.dataset.times},
    }
    return Option("join", "Join the rows", choices, lists_columns=True, is_minor=True)


def shown_test(scene: Scene) -> Option:
    is_tested = scene.colour_by in testable_columns(scene.analysis) and can_permute(scene.fit)
    choices = {"hide": "Hidden", "show": "Shown"} if is_tested else {}
    return Option("test", "PERMANOVA", choices, "hide", is_minor=True)


def row_options(labels: Offer) -> tuple[Offer, ...]:
    return (
        shapes,
        outline_kind,
        labels,
        label_column,
        FIND,
        overall_ellipse,
        joining_order,
        shown_test,
        left_out_rows,
    )


@dataclass(frozen=True)
class Plane:
    points: Points
    pair: list[int]
    xy: Floats  # of every row
    frame: Frame
    traces: list[Trace]
    labelled: Ints
    notes: list[str]

    def drawing(
        self,
        frame: Frame,
        traces: Iterable[Trace] = (),
        tips: Floats | None = None,
        names: Sequence[str] = (),
        notes: Iterable[str] = (),
        revision: object = "",
        n_arrows: int = 0,
        **layout: Any,
    ) -> Drawing:
        """With more traces over it, whose `tips` are labelled before the rows are."""
        scene, labelled = self.points.scene, self.labelled[:_MOST_LABELS]
        rows = self.xy[labelled]
        labels = Labels(
            frame,
            rows if tips is None else np.vstack([tips, rows]),
            [*names, *_label_texts(scene, labelled)],
            n_arrows,
            len(self.labelled) - len(labelled),
        )
        plot = chart(
            [*self.traces, *traces],
            labels,
            **frame.axes(*map(scene.analysis.title, self.pair)),
            annotations=_test_note(scene),
            uirevision=scene.revision(self.pair, revision),
            **self.points.layout,
            **layout,
        )
        drawing = self.points.drawing(plot, [*notes, *self.notes], x=self.xy[:, 0], y=self.xy[:, 1])
        return replace(drawing, caption=f"{drawing.caption} {outline_sentence(scene)}".strip())


def plane_of(scene: Scene, labels: Offer, pixels: tuple[float, float], unit: bool = False) -> Plane:
    analysis, pair = scene.analysis, scene.components(PLANE)
    xy = analysis.scores(pair, unit)
    found, search_note = _search(scene)
    points = choose_points(scene, shape_by=scene.chosen(shapes) or None, also=found)
    outlines, drawn = outline_groups(points, xy), points.rows
    if scene.is_printed and points.visible[drawn].any():
        drawn = drawn[points.visible[drawn]]
    rings = [*outlines.traces, *hotelling_ellipse(scene, xy)]
    framed = [
        it
        for it in rings
        if it.get("meta") == "outline"
        and not (scene.is_printed and it.get("legendgroup") in scene.hidden)
    ]
    if points.layout["legend"].get("orientation") != "h":
        pixels = pixels[0] - _LEGEND_WIDTH, pixels[1] + _LEGEND_HEIGHT
    frame = frame_around(xy[drawn], pixels, [np.column_stack([it["x"], it["y"]]) for it in framed])
    axes = [(analysis.names[j], xy[:, i]) for i, j in enumerate(pair)]
    traces = [*point_traces(points, axes, outlines.too_small), *rings, *_paths(points, xy)]
    found = found[points.visible[found]]
    if len(found) and not scene.is_printed:
        traces.append(marks.rings(xy[found, 0], xy[found, 1], name="Found"))
    labelled = _labelled_rows(points, xy, found, scene.chosen(labels))
    return Plane(
        points, pair, xy, frame, traces, labelled, [search_note, not_kept_note(analysis, pair)]
    )


def not_kept_note(analysis: Analysis, components: Sequence[int]) -> str:
    beyond = [analysis.names[j] for j in sorted(set(components)) if j >= analysis.n_components]
    if not beyond:
        return ""
    kept = counted(analysis.n_components, "kept component")
    return f"{listed(beyond)} {'lies' if len(beyond) == 1 else 'lie'} beyond the {kept}."


def _search(scene: Scene) -> tuple[Ints, str]:
    """The rows of that id, or of the ids in a list, or else those whose id holds the text."""
    if not (wanted := scene.chosen(FIND).strip().lower()):
        return np.empty(0, np.intp), ""
    if not len(rows := rows_with_ids(scene.fit, wanted)[0]):
        ids = row_index(scene.fit).astype("str").str.lower()
        rows = np.flatnonzero(ids.str.contains(wanted, regex=False))
    return rows[:_MOST_LABELS], "" if scene.is_printed else f"Found {counted(len(rows), 'row')}."


def _labelled_rows(points: Points, xy: Floats, found: Ints, labels: str) -> Ints:
    """Found rows first, then the selected, then the rest from the outside in."""
    parts, rows = [found], points.rows[points.visible[points.rows]]
    if labels != "none":
        parts.append(np.intersect1d(points.scene.selection, rows))
    if labels == "all":
        parts.append(rows[np.argsort(-np.hypot(*xy[rows].T))])
    return np.array(list(dict.fromkeys(np.concatenate(parts).tolist())), np.intp)


def _label_texts(scene: Scene, rows: Ints) -> list[str]:
    if not (column := scene.chosen(label_column)):
        return row_ids(scene.fit, rows)
    return list(categories(scene.fit, column)[rows].to_numpy(dtype=object, na_value="?"))


def _paths(points: Points, xy: Floats) -> list[Trace]:
    """A line through each group's rows, with an arrowhead at the last."""
    scene, rows = points.scene, points.rows
    if not (order := scene.chosen(joining_order)):
        return []
    if order in scene.fit.dataset.times:
        times = milliseconds(scene.fit, order)[rows]
        rows = rows[np.argsort(times, kind="stable")][: np.count_nonzero(~np.isnan(times))]
    parts: list[tuple[Ints, str, object]] = [(rows, theme.MUTED, "")]
    if points.groups:
        codes = categories(scene.fit, points.groups).codes[rows]
        parts = [(rows[codes == it.code], it.colour, it.code) for it in scene.styles(points.groups)]
    return [
        marks.line(
            xy[own, 0],
            xy[own, 1],
            colour,
            0.8,
            mode="lines+markers",
            marker=marks.arrowheads(colour, [0] * (len(own) - 1) + [11]),
            legendgroup=points.uid(name),
            opacity=0.7,
        )
        for own, colour, name in parts
        if len(own) > 1
    ]


def _test_note(scene: Scene) -> list[dict[str, Any]]:
    if scene.chosen(shown_test) == "hide":
        return []
    test = group_test(scene.analysis, scene.colour_by or "").centres
    within = f" within {blocks}" if (blocks := blocks_of(scene.analysis)) else ""
    if np.isnan(test.p):
        return [marks.corner_note(f"No PERMANOVA is possible{within}")]
    return [marks.corner_note(f"PERMANOVA{within} R² = {test.r_squared:.2f}, p = {test.p:.2g}")]
