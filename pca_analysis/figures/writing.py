"""The text inside a plot, set once its axes stand: notes, the names of rules, and labels."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.patches import Rectangle
from matplotlib.text import Annotation
from matplotlib.transforms import Bbox

from pca_core.arrays import Floats

from ..views import theme
from ..views.chart import Labels
from ..views.frame import label_offsets
from .area import PlotArea
from .paper import Paper, height_of

_GROUND = {"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.5}
_MOST_MARKS_AVOIDED = 1500
_DENSE = 600  # marks
_VERTICAL = {"middle": "center", "top": "top", "bottom": "bottom"}


def write_notes(area: PlotArea) -> list[Annotation]:
    notes = list(area.chart.layout.get("annotations", []))
    for shape in area.chart.layout.get("shapes", []):
        if text := shape.get("label", {}).get("text"):
            is_level = shape["xref"] == "paper"
            place = (
                {"x": 1, "y": shape["y0"]} if is_level else {"x": shape["x0"], "y": 1, "xshift": -3}
            )
            anchors = {key: shape["label"][key] for key in ("xanchor", "yanchor", "font")}
            notes.append(
                {"text": text, "xref": shape["xref"], "yref": shape["yref"], **place, **anchors}
            )
    return [_note(area, note) for note in notes if _is_in_view(area, note)]


def _is_in_view(area: PlotArea, note: Mapping[str, Any]) -> bool:
    refs = {axis: note.get(f"{axis}ref", axis) for axis in "xy"}
    return not any(
        area.is_zoomed_past(ref, note[axis]) for axis, ref in refs.items() if ref != "paper"
    )


def _note(area: PlotArea, note: Mapping[str, Any]) -> Annotation:
    refs = [note.get(f"{axis}ref", axis) for axis in "xy"]
    axes = area.main if refs[1] != "paper" else next(iter(area.axes.values()))
    return axes.annotate(
        note["text"],
        tuple(
            note[axis] if ref == "paper" else float(area.values(ref, note[axis]))
            for axis, ref in zip("xy", refs, strict=True)
        ),  # type: ignore[arg-type]
        tuple(note.get(f"{axis}shift", 0) * area.paper.size / 11 for axis in "xy"),
        xycoords=tuple("axes fraction" if ref == "paper" else "data" for ref in refs),  # type: ignore[arg-type]
        textcoords="offset points",
        ha=note.get("xanchor", "center"),
        va=_VERTICAL[note.get("yanchor", "middle")],
        rotation=-note.get("textangle", 0),
        size=area.paper.size if note.get("_is_title") else area.paper.small,
        color=note.get("font", {}).get("color", "black"),
        bbox=_GROUND if "bgcolor" in note else None,
        annotation_clip=False,
        zorder=5,
    )


def without_overlaps(area: PlotArea, notes: list[Annotation]) -> list[Bbox]:
    """Removes each note that covers an earlier one, and gives the boxes of the rest."""
    boxes: list[Bbox] = []
    for note in notes:
        box = area.paper.box([note])
        if note.get_rotation() % 90:  # a slanted one's box is mostly empty
            continue
        if box.count_overlaps(boxes):
            note.remove()
        else:
            boxes.append(box)
    return boxes


def write_labels(area: PlotArea, labels: Labels, blocked: list[Bbox]) -> int:
    """Gives how many found no room."""
    paper, axes = area.paper, area.main
    limits = np.column_stack([axes.get_xlim(), axes.get_ylim()])
    corners = paper.in_points(axes, limits)
    middle, room = corners.mean(axis=0), np.ptp(corners, axis=0)
    labels = _with_tips_in_view(labels, limits)
    anchors = paper.in_points(axes, labels.xy) - middle
    in_view = np.flatnonzero((np.abs(anchors) <= room / 2).all(axis=1))
    texts, ink = [_wrapped(paper, labels.names[at], room[0]) for at in in_view.tolist()], _ink(area)
    sizes = np.array(
        [(paper.width_of(it, paper.small) + 1.5, height_of(it, paper.small)) for it in texts]
    )
    boxes = np.array(
        [(box.get_points().mean(axis=0) - middle, np.divide(box.size, 2)) for box in blocked]
    ).reshape(-1, 2, 2)
    spots = label_offsets(
        labels.xy[in_view],
        anchors[in_view, None],
        sizes,
        room,
        paper.small / 12,
        ink - middle,
        boxes,
    )
    top = list(area.axes.values())[-1]  # so that no arrow is drawn over a label
    leader = {
        "arrowstyle": "-",
        "color": theme.MUTED,
        "linewidth": 0.6 * paper.pixel,
        "shrinkA": 0,
        "shrinkB": 1.5,
    }
    # A label's ground fades the outlines behind it, but only a dense cloud's marks.
    ground: dict[str, Any] = {
        "color": "white",
        "alpha": 0.7,
        "linewidth": 0,
        "zorder": 1.8 if len(ink) < _DENSE else 2.2,
    }
    units = np.ptp(limits, axis=0) / room
    for point, text, size, spot in zip(labels.xy[in_view], texts, sizes, spots, strict=True):
        if spot:
            corner = point + (spot.offset - size / 2) * units
            axes.add_artist(Rectangle(corner, *(size * units), **ground))
            top.annotate(
                text,
                point,
                tuple(spot.offset),
                xycoords=axes.transData,
                textcoords="offset points",
                size=paper.small,
                ha="center",
                va="center",
                arrowprops=leader if spot.is_far else None,
                zorder=6,
            )
    return spots.count(None) + labels.n_untried


def _with_tips_in_view(labels: Labels, corners: Floats) -> Labels:
    """An arrow that leaves a zoomed plot is named a little before it does."""
    xy, (low, high) = labels.xy.copy(), np.sort(corners, axis=0)
    margin = 0.08 * (high - low)
    for tip in xy[: labels.n_arrows]:
        shaft = np.linspace(tip, 0, 100)
        inside = shaft[((low + margin < shaft) & (shaft < high - margin)).all(axis=1)]
        if len(inside) and ((tip < low) | (tip > high)).any():
            tip[:] = inside[0]
    return replace(labels, xy=xy)


def _wrapped(paper: Paper, name: str, room: float) -> str:
    """In a third of the room, or in what its longest word takes."""
    longest = max((paper.width_of(word, paper.small) for word in name.split()), default=0)
    return paper.wrapped(name, min(max(room / 3, longest), 0.8 * room), paper.small)


def _ink(area: PlotArea) -> Floats:
    """Where the marks are, with points along each arrow."""
    parts = [np.empty((0, 2))]
    for trace in area.chart.traces:
        xy = np.column_stack([np.asarray(trace[axis], float) for axis in "xy"])
        axes = area.axes[trace.get("xaxis", "x"), trace.get("yaxis", "y")]
        if trace.get("meta") == "arrows":
            xy = (xy[1::3] * np.linspace(0.1, 1, 24)[:, None, None]).reshape(-1, 2)
        elif "lines" in trace["mode"]:
            continue
        parts.append(area.paper.in_points(axes, xy[:: 1 + len(xy) // _MOST_MARKS_AVOIDED]))
    return np.vstack(parts)
