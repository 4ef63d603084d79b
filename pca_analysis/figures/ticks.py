"""Ticks that do not run together: round numbers, dates, and names that are wrapped, never cut."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axis import Axis

from .paper import LINE, Paper, height_of

# For ticks that are years, months, days, hours, minutes and seconds apart.
_DATES = ["%Y", "%b", "%d %b", "%H:%M", "%H:%M", "%S"]
_DATES_ONCE = ["", "%Y", "%Y", "%d %b %Y", "%d %b %Y", "%d %b %Y %H:%M"]
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


@dataclass(frozen=True)
class NamedTicks:
    places: Sequence[float]
    texts: Sequence[str]
    depths: Sequence[float]  # the length along the axis that each one takes
    look: dict[str, Any] = field(default_factory=dict)

    def shown(self, points_a_unit: float) -> list[int]:
        """Those that stay clear of the one before."""
        kept, end = [], -np.inf
        for at, (place, depth) in enumerate(zip(self.places, self.depths, strict=True)):
            if place * points_a_unit - depth / 2 >= end - 0.01:
                kept.append(at)
                end = place * points_a_unit + depth / 2
        return kept


def number_text(value: float, largest: float = 0) -> str:
    """Thousands are marked in all the ticks of an axis, or in none."""
    if value and not 1e-4 <= abs(value) < 1e6:
        digits, power = f"{value:.5e}".split("e")
        exponent = str(int(power)).translate(_SUPERSCRIPTS)
        return f"{number_text(float(digits))}×10{exponent}".removeprefix("1×")
    style = "z,.10g" if max(abs(value), largest) >= 1e4 else "z.10g"
    return format(round(value, 12), style).replace("-", "−")


def number_ticks(
    paper: Paper, axis: Axis, spec: Mapping[str, Any], length: float, is_level: bool
) -> None:
    """`length` is the axis's own."""
    low, high = sorted(axis.get_view_interval())
    widest = max(
        paper.width_of(number_text(float(f"{end:.2g}")), paper.small) for end in (low, high)
    )
    room = max(widest + 1.6 * paper.small, 4.2 * paper.small) if is_level else 3.2 * paper.small
    most = int(np.clip(length / room, 2, 8))
    if spec.get("type") == "date":
        locator = dates.AutoDateLocator(
            minticks=2, maxticks=max(3, int(length / (5 * paper.small)))
        )
        axis.set_major_locator(locator)
        axis.set_major_formatter(
            dates.ConciseDateFormatter(locator, formats=_DATES, offset_formats=_DATES_ONCE)
        )
        return
    if spec.get("type") == "log":
        axis.set_major_locator(
            ticker.LogLocator(numticks=most + 1, subs=(1,) if high > 30 * low else (1, 2, 5))
        )
        axis.set_minor_locator(ticker.NullLocator())
    elif (
        "dtick" in spec
        and length * spec["dtick"] / (high - low) > (widest if is_level else paper.small) * 1.3
    ):
        axis.set_major_locator(ticker.MultipleLocator(spec["dtick"]))
    else:
        axis.set_major_locator(
            ticker.MaxNLocator(most, steps=[1, 2, 5, 10], integer="dtick" in spec)
        )
    largest, suffix = max(-low, high), spec.get("ticksuffix", "")
    axis.set_major_formatter(ticker.FuncFormatter(lambda it, _: number_text(it, largest) + suffix))


def names_down(paper: Paper, spec: Mapping[str, Any], width: float) -> NamedTicks:
    texts = [paper.wrapped(name, width, paper.small) for name in spec["ticktext"]]
    return NamedTicks(spec["tickvals"], texts, [height_of(it, paper.small) for it in texts])


def names_across(
    paper: Paper, spec: Mapping[str, Any], points_a_unit: float, depth: float
) -> NamedTicks:
    """Level if they fit so, and else upright. They reach no further down than `depth`."""
    places, names, size = spec["tickvals"], spec["ticktext"], paper.small
    pitch = np.diff(places).min() * points_a_unit if len(places) > 1 else 4 * depth
    longest_word = max(
        (paper.width_of(word, size) for name in names for word in name.split()), default=0
    )
    level = {"rotation": 0, "ha": "center", "va": "top", "rotation_mode": "default"}
    if spec.get("_is_counter"):
        return NamedTicks(places, names, [longest_word + 0.4 * size] * len(names), level)
    if longest_word + 0.5 * size <= pitch:
        texts = [paper.wrapped(name, pitch - 0.5 * size, size) for name in names]
        if all(height_of(it, size) <= depth for it in texts):
            return NamedTicks(places, texts, [paper.width_of(it, size) for it in texts], level)
    texts = [paper.wrapped(name, depth, size) for name in names]
    look = {"rotation": 90, "ha": "right", "va": "center", "rotation_mode": "anchor"}
    return NamedTicks(places, texts, [height_of(it, size) * 1.1 / LINE for it in texts], look)
