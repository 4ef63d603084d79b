"""A chart's axes, fitted into a box with all their ticks and titles."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Bbox

from pca_core.arrays import Floats
from pca_core.errors import InputError

from ..views import theme
from ..views.chart import Chart
from .limits import MS_A_DAY, axis_spec, own_limits, with_equal_units
from .paper import POINTS_A_MM, Paper
from .ticks import NamedTicks, names_across, names_down, number_ticks
from .traces import DASHES, colour_scale, draw_trace

_NAMES_SHARE = 0.42  # of the width, the most that names on the left take
_TALLEST = 190 * POINTS_A_MM
_LAYOUT_ROUNDS = 3


class PlotArea:
    """One matplotlib Axes for each pair of plotly axes, such as ("x", "y2"), that a trace uses."""

    def __init__(self, paper: Paper, chart: Chart, width: float) -> None:
        self.paper, self.chart, self.width = paper, chart, width
        self.axes: dict[tuple[str, str], Axes] = {}
        self.names_left_out = 0
        for trace in chart.traces:
            pair = trace.get("xaxis", "x"), trace.get("yaxis", "y")
            x, y = (self.values(name, trace.get(name[0], [])) for name in pair)
            draw_trace(paper, self._axes_for(pair), trace, x, y)
        for shape in chart.layout.get("shapes", []):
            self._draw_shape(shape)
        self._limits = {
            name: own_limits(chart, name, self._sharing(name))
            for pair in self.axes
            for name in pair
        }
        self._down = {
            name: names_down(paper, self.spec(name), _NAMES_SHARE * width)
            for _, name in self.axes
            if "ticktext" in self.spec(name)
        }
        self._bar = self._colour_bar()

    @property
    def main(self) -> Axes:
        return self._axes_for(("x", "y"))

    def spec(self, name: str) -> Mapping[str, Any]:
        return axis_spec(self.chart, name)

    def values(self, name: str, given: Any) -> Floats:
        unit = MS_A_DAY if self.spec(name).get("type") == "date" else 1
        return np.asarray(np.asarray(given, float) / unit)

    def is_zoomed_past(self, name: str, given: Any) -> bool:
        """Whether a zoom has put this value of an axis out of the frame."""
        if self.spec(name).get("autorange") is not False:
            return False
        low, high = sorted(self._limits[name])
        return not low <= self.values(name, given) <= high

    def fit_into(self, left: float, top: float, height: float | None) -> float:
        """Without a `height`, it takes what it needs. Gives the height that it took."""
        margins = np.array([3, 3, 1, 1]) * self.paper.size  # left, bottom, right, top
        for done in range(_LAYOUT_ROUNDS + 1):
            across = self.width - margins[0] - margins[2]
            down = (
                self._natural_height(across) if height is None else height - margins[1] - margins[3]
            )
            if min(across, down) < 4 * self.paper.size:
                raise InputError(
                    "The text leaves no room for the plot. Enlarge the figure or shrink the text."
                )
            inner = Bbox.from_bounds(left + margins[0], top - margins[3] - down, across, down)
            self._arrange(inner, 0.38 * (height or self.width))
            outer = self.paper.box([*self.axes.values(), *filter(None, [self._bar])])
            needed = (np.subtract(outer.extents, inner.extents) * [-1, -1, 1, 1]).clip(0)
            if (needed <= margins + 0.3).all() and (done or np.allclose(needed, margins, atol=1)):
                break
            # Ticks change with the room, so after the first round the margins only grow.
            margins = np.maximum(needed, margins) if done else needed
        return float(top - outer.y0) if height is None else height

    def _axes_for(self, pair: tuple[str, str]) -> Axes:
        if pair not in self.axes:
            axes = self.axes[pair] = self.paper.figure.add_axes((0, 0, 1, 1))
            for name, set_scale in zip(pair, (axes.set_xscale, axes.set_yscale), strict=True):
                if self.spec(name).get("type") == "log":
                    set_scale("log")
        return self.axes[pair]

    def _sharing(self, name: str) -> list[Axes]:
        return [axes for pair, axes in self.axes.items() if name in pair]

    def _draw_shape(self, shape: Mapping[str, Any]) -> None:
        line = shape["line"]
        look = {
            "color": line["color"],
            "linewidth": line["width"] * self.paper.pixel,
            "linestyle": DASHES[line.get("dash", "solid")],
        }
        if shape["type"] == "circle":
            angles = np.linspace(0, 2 * np.pi, 181)
            self.main.plot(
                shape["x1"] * np.cos(angles), shape["y1"] * np.sin(angles), zorder=1, **look
            )
            return
        name = shape["xref"] if shape["yref"] == "paper" else shape["yref"]
        value = float(self.values(name, shape[f"{name[0]}0"]))
        for axes in self._sharing(name)[: None if name[0] == "x" else 1]:
            (axes.axvline if name[0] == "x" else axes.axhline)(value, zorder=2.5, **look)

    def _colour_bar(self) -> Axes | None:
        if not (scale := next(filter(None, map(colour_scale, self.chart.traces)), None)):
            return None
        axes = self.paper.figure.add_axes((0, 0, 1, 1))
        bar = self.paper.figure.colorbar(scale[0], cax=axes)
        bar.outline.set_visible(False)
        if bar.solids:
            bar.solids.set(rasterized=False, edgecolor="face")
        self._bar_spec = scale[1]
        return axes

    def _span(self, name: str) -> list[float]:
        spec = self.spec(name)
        return list(self.spec(spec.get("overlaying", name)).get("domain", (0, 1)))

    def _natural_height(self, across: float) -> float:
        y_names = {name for _, name in self.axes if "overlaying" not in self.spec(name)}
        (left, right), (low, high) = self._limits["x"], self._limits["y"]
        share = np.ptp(self._span("y"))
        if names := self._down.get("y"):
            step = names.places[1] - names.places[0] if len(names.places) > 1 else 1
            pitch = (max(names.depths) + 0.3 * self.paper.size) / step
            roomy = (
                min(across / max(abs(right - left), abs(high - low)), 3 * self.paper.size)
                if "ticktext" in self.spec("x")
                else min(2.6 * self.paper.size, 0.6 * across / abs(high - low))
            )
            least = (
                0 if self.chart.traces[0].get("xgap") else min(0.4 * across, 16 * self.paper.size)
            )
            return float(np.clip(abs(high - low) * max(pitch, roomy) / share, least, _TALLEST))
        if any("scaleanchor" in self.spec(name) for name in y_names):
            shape = np.clip(abs((high - low) / (right - left)), 0.55, 1)
            return float(min(across * np.ptp(self._span("x")) * shape / share, _TALLEST))
        return float(
            min(across, 105 * self.paper.size**0.5 + 0.1 * across)
            * (0.62 + 0.16 * (len(y_names) - 1))
        )

    def _arrange(self, inner: Bbox, deepest_names: float) -> None:
        boxes = {}
        for x, y in self.axes:
            corners = np.column_stack([self._span(x), self._span(y)])
            boxes[x, y] = Bbox(inner.p0 + corners * inner.size)
        lengths = {
            name: box.size[at] for pair, box in boxes.items() for at, name in enumerate(pair)
        }
        limits = with_equal_units(self.chart, self._limits, lengths)
        self.names_left_out = 0
        for (x, y), axes in self.axes.items():
            self.paper.place(axes, boxes[x, y])
            axes.set(xlim=limits[x], ylim=limits[y])
            # Of the axes that share a scale, only the lowest or the leftmost shows it.
            beside = [box for pair, box in boxes.items() if pair[1] == y]
            under = [pair for pair in boxes if pair[0] == x]
            self._dress(
                axes,
                x,
                lengths[x],
                min(under, key=lambda it: boxes[it].y0) == (x, y),
                deepest_names,
            )
            self._dress(axes, y, lengths[y], all(boxes[x, y].x0 <= box.x0 for box in beside), 0)
        if self._bar:
            self._place_bar(self._bar, Bbox.union(list(boxes.values())))

    def _dress(self, axes: Axes, name: str, length: float, is_shown: bool, deepest: float) -> None:
        spec, paper, is_level = self.spec(name), self.paper, name[0] == "x"
        axis = axes.xaxis if is_level else axes.yaxis
        near, far = ("bottom", "top") if is_level else ("left", "right")
        side = spec.get("side", near)
        has_line = spec.get("visible", True) and "ticktext" not in spec
        is_framed = spec.get("mirror") or any("scaleanchor" in self.spec(it) for it in self._limits)
        for own in (near, far):
            axes.spines[own].set_visible(has_line and (own == side or is_framed))
        is_shown &= spec.get("visible", True)
        has_ticks = is_shown and spec.get("showticklabels", True)
        axis.set_ticks_position(side if has_ticks else "none")
        axis.set_label_position(side)
        title = spec.get("title", {}).get("text", "") * is_shown
        axis.set_label_text(paper.wrapped(title, max(length, 6 * paper.size), paper.size))
        if "ticktext" in spec:
            self._name_ticks(axes, name, length, deepest)
            return
        number_ticks(paper, axis, spec, length, is_level)
        axis.set_tick_params(
            **{f"label{near}": has_ticks and side == near, f"label{far}": has_ticks and side == far}
        )
        axis.grid(paper.settings.grid and spec.get("showgrid", True) and has_line)

    def _name_ticks(self, axes: Axes, name: str, length: float, deepest: float) -> None:
        axis = axes.xaxis if name[0] == "x" else axes.yaxis
        points_a_unit = length / np.ptp(axis.get_view_interval())
        ticks: NamedTicks = self._down.get(name) or names_across(
            self.paper, self.spec(name), points_a_unit, deepest
        )
        shown = ticks.shown(points_a_unit)
        if self.spec(name).get("_is_ranked") and len(shown) < len(ticks.places):
            shown = list(range(max(1, int(length / max(ticks.depths)))))
            axes.set_ylim(len(shown) - 0.5, -0.5)
        if not self.spec(name).get("_is_counter"):
            self.names_left_out += len(ticks.places) - len(shown)
        axis.set_ticks(
            [ticks.places[at] for at in shown], [ticks.texts[at] for at in shown], **ticks.look
        )
        axis.set_tick_params(length=0)

    def _place_bar(self, bar: Axes, plot: Bbox) -> None:
        paper, spec = self.paper, self._bar_spec
        length = min(plot.height, max(0.7 * plot.height, 9 * paper.size), 22 * paper.size)
        left = paper.box(self.axes.values()).x1 + 0.9 * paper.size
        paper.place(
            bar,
            Bbox.from_bounds(left, plot.y0 + (plot.height - length) / 2, 0.8 * paper.size, length),
        )
        bar.set_ylabel(paper.wrapped(spec["title"]["text"], plot.height, paper.size))
        if "tickvals" in spec:
            bar.set_yticks(spec["tickvals"], spec["ticktext"])
        else:
            number_ticks(paper, bar.yaxis, {}, length, is_level=False)

    def draw_zero_lines(self) -> None:
        for pair, axes in self.axes.items():
            for name, draw, ends in zip(
                pair, (axes.axvline, axes.axhline), (axes.get_xlim(), axes.get_ylim()), strict=True
            ):
                if self.spec(name).get("zeroline", True) and min(ends) < 0 < max(ends):
                    draw(0, color=theme.RULE, linewidth=0.8 * self.paper.pixel, zorder=0.6)
