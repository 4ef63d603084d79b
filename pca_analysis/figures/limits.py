"""The ends of each axis."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from ..views.chart import Chart

MS_A_DAY = 86_400_000  # plotly counts dates in the one, and matplotlib in the other
Ends = tuple[float, float]


def axis_spec(chart: Chart, name: str) -> Mapping[str, Any]:
    spec: Mapping[str, Any] = chart.layout.get(f"{name[0]}axis{name[1:]}", {})
    return spec


def own_limits(chart: Chart, name: str, drawn_on: Sequence[Axes]) -> Ends:
    """As the chart gives them, or else around what was drawn."""
    spec = axis_spec(chart, name)
    if "range" in spec:
        first, last = np.array(spec["range"], float) / (
            MS_A_DAY if spec.get("type") == "date" else 1
        )
        if spec.get("_is_ranked"):
            first = len(spec["tickvals"]) - 0.5
        return (10**first, 10**last) if spec.get("type") == "log" else (first, last)
    if allowed := spec.get("autorangeoptions"):
        return allowed["minallowed"], allowed["maxallowed"]
    ends = [axes.get_xlim() if name[0] == "x" else axes.get_ylim() for axes in drawn_on]
    low, high = float(np.min(ends)), float(np.max(ends))
    if spec.get("rangemode") == "tozero":
        low = -0.02 * high if any(axes.collections for axes in drawn_on) else 0  # marks stay whole
    return (high, low) if spec.get("autorange") == "reversed" else (low, high)


def with_equal_units(
    chart: Chart, limits: Mapping[str, Ends], lengths: Mapping[str, float]
) -> dict[str, Ends]:
    """Axes that are anchored to each other are widened until a unit is as long on each."""
    families: dict[str, list[str]] = {}
    for name in limits:
        if "overlaying" not in (spec := axis_spec(chart, name)):
            families.setdefault(spec.get("scaleanchor", name), []).append(name)
    widened = dict(limits)
    for family in (it for it in families.values() if len(it) > 1):
        units_a_point = max(np.ptp(limits[name]) / lengths[name] for name in family)
        for name in family:
            middle, half = np.mean(limits[name]), units_a_point * lengths[name] / 2
            widened[name] = float(middle - half), float(middle + half)
    for name in limits:
        # Another scale for the same place, which keeps its proportion to the first.
        if base := axis_spec(chart, name).get("overlaying"):
            ratio = limits[name][1] / axis_spec(chart, base).get("autorangeoptions", {}).get(
                "maxallowed", limits[base][1]
            )
            widened[name] = widened[base][0] * ratio, widened[base][1] * ratio
    return widened
