"""Which rows are odd, and when: T² against Q, and control charts."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints

from ..model.fit import Limit
from ..model.labels import milliseconds
from ..results.inference import factor_score_limit
from ..results.outliers import diagnose, find_change, limits_for
from . import marks, theme
from .chart import Trace, chart
from .options import Option
from .points import Points, choose_points, point_traces
from .scene import Drawing, Scene, component_axes

_WORST_ALWAYS_DRAWN = 200
_MOST_POINTS_A_CHART = 1000
_LOG_BEYOND = 10  # times the limit

FACTOR = component_axes("Factor")


@dataclass(frozen=True)
class _Panel:
    name: str
    values: Floats
    own_limits: Floats | float  # each row's, which for a left-out row is not the line drawn
    limit: Limit
    signed: bool = False


def charted_rows(scene: Scene) -> Option:
    rows = scene.fit.rows
    kinds = {"new": rows.is_new, "fitted": rows.fitted}
    return Option("rows", "Rows", {name: name.capitalize() for name in kinds if kinds[name].any()})


def time_column(scene: Scene) -> Option:
    new = scene.chosen(charted_rows) == "new"
    times = scene.fit.datasets[-1 if new else 0].times
    choices = {"": "Row order", **{name: name for name in times}}
    return Option(
        "along", "Along", choices, "" if new else next(iter(times), ""), lists_columns=True
    )


def influence(scene: Scene) -> Drawing:
    analysis = scene.analysis
    found = diagnose(analysis)
    points = choose_points(scene, also=_worst(found.severity))
    new = bool(scene.fit.rows.is_new.any())
    limits = limits_for(analysis, new)
    label = f"{100 * analysis.settings.confidence:g}% limit"
    lines = {"x": limits.t_squared.value, "y": limits.q.value}
    logs = found.severity[points.rows].max() > _LOG_BEYOND and not np.isnan(limits.q.value)
    scale = theme.LOG_SCALE if logs else {"rangemode": "tozero"}
    plot = chart(
        point_traces(points, [("T²", found.t_squared), ("Q", found.q)]),
        xaxis=theme.axis("T²: distance within the components", **scale),
        yaxis=theme.axis("Q: distance from the components", **scale),
        shapes=[marks.rule(axis, at, label) for axis, at in lines.items() if not np.isnan(at)],
        uirevision=scene.revision(analysis.n_components, logs),
        **points.layout,
    )
    method = f"{_stated('T²', limits.t_squared)} {_stated('Q', limits.q)}"
    note = f"Limits are for {'new' if new else 'fitted'} rows."
    return points.drawing(plot, [note], method, x=found.t_squared, y=found.q)


def control_charts(scene: Scene) -> Drawing:
    analysis = scene.analysis
    found = diagnose(analysis)
    new = scene.chosen(charted_rows) == "new"
    (component,) = scene.components(FACTOR)
    along, x_axis = _order(scene, new)
    worst = _worst(found.severity)
    points = choose_points(scene, _MOST_POINTS_A_CHART, within=~np.isnan(along), also=worst)
    limits, factor = limits_for(analysis, new), factor_score_limit(analysis.settings.confidence)
    factor_scores = analysis.scores([component], unit=True)[:, 0]
    panels = [
        _Panel("T²", found.t_squared, found.t_squared_limit, limits.t_squared),
        _Panel("Q", found.q, found.q_limit, limits.q),
        _Panel(
            f"{analysis.names[component]} factor score", factor_scores, factor.value, factor, True
        ),
    ]
    panels = [panel for panel in panels if not np.isnan(panel.limit.value)]
    traces: list[Trace] = []
    layout: dict[str, Any] = {"shapes": []}
    positions = {"x": along}
    for index, panel in enumerate(panels):
        y = theme.nth("y", index)
        top, height = 1 - index / len(panels), 1 / len(panels)
        peak = panel.values[points.rows].max(initial=0)
        scale = (
            theme.LOG_SCALE if not panel.signed and peak > _LOG_BEYOND * panel.limit.value else {}
        )
        domain = [max(0, top - height), top - 0.12 * height]
        layout[theme.nth("yaxis", index)] = theme.axis(panel.name, domain=domain, **scale)
        signs = (1, -1) if panel.signed else (1,)
        layout["shapes"] += [marks.rule(y, sign * panel.limit.value) for sign in signs]
        traces += _chart_traces(points, along, panel, y)
        positions[y] = panel.values
    if (change := find_change(analysis)) and not np.isnan(start := along[change.start]):
        layout["shapes"].append(marks.rule("x", start, "", theme.INK))
        layout["annotations"] = [marks.rule_title(start, "Change")]
    plot = chart(
        [*traces, marks.rings([None], [None], 10, name="Beyond the limit", legendgroup="beyond")],
        xaxis=x_axis | {"anchor": "free", "position": 0, "zeroline": False},
        uirevision=scene.revision(analysis.n_components, x_axis),
        **layout,
        **points.layout,
    )
    note = f"Dashed lines are {100 * analysis.settings.confidence:g}% limits."
    method = " ".join(_stated(panel.name, panel.limit) for panel in panels)
    return replace(
        points.drawing(plot, [note], method, **positions),
        footnote=f"{note} {points.caption}".strip(),
    )


def _order(scene: Scene, new: bool) -> tuple[Floats, dict[str, Any]]:
    """Each row's place along the charts: its number in its own file, or its time."""
    fit = scene.fit
    dataset = fit.datasets[-1] if new else fit.dataset
    column = scene.chosen(time_column)
    along = np.full(len(fit.rows), np.nan)
    own = fit.rows.is_new == new
    if not column:
        along[own] = np.arange(1, dataset.n_rows + 1)
        return along, theme.axis("New row" if new else "Row", hoverformat="d")
    along[own] = milliseconds(fit, column)[own]
    return along, theme.axis(column, type="date", hoverformat="%Y-%m-%d %H:%M")


def _chart_traces(points: Points, along: Floats, panel: _Panel, y: str) -> list[Trace]:
    rows = points.rows[np.argsort(along[points.rows], kind="stable")]
    alarms = rows[(np.abs(panel.values) > panel.own_limits)[rows]]
    return [
        marks.line(along[rows], panel.values[rows], theme.FAINT, 1, yaxis=y),
        marks.rings(
            along[alarms],
            panel.values[alarms],
            10 if len(rows) < 2000 else 6,
            yaxis=y,
            legendgroup="beyond",
        ),
        *point_traces(
            points, [("At", along), (panel.name, panel.values)], in_legend=y == "y", yaxis=y
        ),
    ]


def _worst(severity: Floats) -> Ints:
    count = min(_WORST_ALWAYS_DRAWN, len(severity))
    return np.argpartition(severity, -count)[-count:]


def _stated(name: str, limit: Limit) -> str:
    return (
        limit.formula
        if np.isnan(limit.value)
        else f"{name} limit {limit.value:.4g}: {limit.formula}."
    )
