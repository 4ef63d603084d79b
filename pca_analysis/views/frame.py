"""A plot area with equal units on both axes, and labels placed in it so that none overlap."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from pca_core.arrays import Floats

from . import theme

# The smallest plot areas of a card, in pixels. On larger ones, labels have more room.
HALF_CARD, WHOLE_CARD = (340.0, 250.0), (640.0, 440.0)

_SPOTS_A_MARK = 14  # how far down the list a label goes so as not to cover a mark
# Spots to try, as a turn from straight outwards and a gap in pixels: near and outward ones first.
_TURNS, _GAPS = np.array(
    sorted(
        product(np.radians([0, 30, -30, 60, -60, 90, -90, 130, -130]), [4, 14, 26, 40, 56]),
        key=lambda spot: 12 * spot[0] ** 2 + spot[1],
    )
).T


@dataclass(frozen=True)
class Frame:
    low: Floats  # x and y
    high: Floats
    pixels: tuple[float, float]

    @property
    def centre(self) -> Floats:
        return (self.low + self.high) / 2

    @property
    def pixels_per_unit(self) -> float:
        return float(np.min(self.pixels / (self.high - self.low)))

    def including(self, xy: Floats) -> "Frame":
        corners = np.vstack([self.low, self.high, xy])
        return Frame(corners.min(axis=0), corners.max(axis=0), self.pixels)

    def axes(self, x_title: str, y_title: str) -> dict[str, Any]:
        return {
            "xaxis": theme.axis(x_title, **self.span(0)),
            "yaxis": theme.axis(y_title, **self.span(1), scaleanchor="x"),
        }

    def span(self, axis: int, stretch: float = 1) -> dict[str, Any]:
        """Not a `range`, because plotly drops the user's zoom whenever that changes."""
        ends = {"minallowed": self.low[axis] / stretch, "maxallowed": self.high[axis] / stretch}
        return {"autorange": True, "autorangeoptions": ends}


def frame_around(xy: Floats, pixels: tuple[float, float], outlines: Sequence[Floats] = ()) -> Frame:
    """Holds the points and the origin, and the outlines unless they would dwarf the points.

    Those are cut, but not one that would then be out of sight altogether.
    """
    low, high = np.min(xy, axis=0, initial=0), np.max(xy, axis=0, initial=0)
    reach = 0.7 * (high - low).max()
    for ring in outlines:
        is_near = (ring >= xy.min(axis=0) - reach).all() and (ring <= xy.max(axis=0) + reach).all()
        if is_near or not ((ring >= low) & (ring <= high)).all(axis=1).any():
            low, high = np.minimum(low, ring.min(axis=0)), np.maximum(high, ring.max(axis=0))
    margin = 0.06 * ((high - low).max() or 1)
    return Frame(low - margin, high + margin, pixels)


@dataclass(frozen=True)
class Spot:
    offset: Floats  # of the label's middle from its point
    is_far: bool  # whether it needs a line to its point


def label_offsets(
    xy: Floats,
    anchors: Floats,
    sizes: Floats,
    room: Floats,
    unit: float = 1,
    ink: Floats | None = None,
    blocked: Floats | None = None,
) -> list[Spot | None]:
    """For each label in turn, a near spot outwards from its point that covers no other label.

    All is measured from the middle of the `room`, with `unit` measures to a screen's pixel.
    `anchors` are labels x sizes of the plot x 2. Points of `ink` (m x 2) are better left in view,
    and `blocked` boxes (m x their middle and half their size x 2) must be.
    """
    centres, halves, gaps = anchors, np.full((len(anchors), 1, 2), 2.0 * unit), _GAPS * unit
    if blocked is not None:
        centres, halves = np.vstack([centres, blocked[:, :1]]), np.vstack([halves, blocked[:, 1:]])
    found: list[Spot | None] = []
    for point, anchor, half in zip(xy, anchors, sizes / 2, strict=True):
        angles = np.arctan2(point[1], point[0]) + _TURNS
        directions = np.column_stack([np.cos(angles), np.sin(angles)])
        to_edge = np.min(half / np.maximum(np.abs(directions), 1e-9), axis=1, keepdims=True)
        shifts = directions * (to_edge + gaps[:, None])
        spots = anchor + shifts[:, None]  # spots x sizes x 2
        near = (np.abs(centres - anchor) < 2 * half + halves + gaps.max()).all(axis=2).any(axis=1)
        overlaps = (np.abs(spots[:, None] - centres[near]) < half + halves[near]).all(axis=3)
        inside = (np.abs(spots[:, 0]) + half <= room / 2).all(axis=1)
        if not len(free := np.flatnonzero(inside & ~overlaps.any(axis=(1, 2)))):
            found.append(None)
            continue
        covered = 0 if ink is None else (np.abs(spots[free] - ink) < half).all(axis=2).sum(axis=1)
        # A label that stands nearer to another point than to its own would be read as that one's.
        reach = np.linalg.norm((np.abs(spots[free, :1] - anchors[:, 0]) - half).clip(0), axis=2)
        misleads = reach.min(axis=1) < reach[:, len(found)] - unit
        best = free[np.argmin(free + _SPOTS_A_MARK * (np.sqrt(covered) + 3 * misleads))]
        centres, halves = np.vstack([centres, spots[[best]]]), np.vstack([halves, [[half]]])
        found.append(Spot(shifts[best], gaps[best] > gaps.min()))
    return found
