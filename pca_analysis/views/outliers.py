"""Which rows are odd, when, and because of which variables."""

from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints, Mask
from pca_core.errors import InputError

from ..inference import factor_score_limit
from ..labels import row_ids
from ..notices import counted
from ..outliers import contributions, diagnose, limits_for
from ..summary import alarm_count
from . import theme
from .bars import largest, ranked_axis, ranked_bars, ranked_note
from .points import Points, Trace, choose_points, point_traces
from .sampling import sample_rows, thinned
from .scene import Drawing, Scene

_WORST_ALWAYS_DRAWN = 200
_MOST_ROWS_EXPLAINED = 500
_MOST_ROWS_COMPARED = 150
_LOG_BEYOND = 30  # times the limit


def influence(scene: Scene) -> Drawing:
    analysis, fit = scene.analysis, scene.fit
    found = diagnose(analysis)
    points = choose_points(scene, also=_worst(found.severity))
    new = bool(fit.is_new.any())
    limits = limits_for(analysis, new)
    level = f"{100 * analysis.settings.confidence:g}% limit"
    logs = bool(found.severity[points.rows].max() > _LOG_BEYOND and not np.isnan(limits.q.value))
    scale = {"type": "log", "dtick": 1} if logs else {"rangemode": "tozero"}
    lines = [
        _limit_line("x", limits.t_squared.value, level),
        *([] if np.isnan(limits.q.value) else [_limit_line("y", limits.q.value, level)]),
    ]
    figure = theme.figure(
        point_traces(points, [("T²", found.t_squared), ("Q", found.q)]),
        xaxis=theme.axis("T²: distance within the components", **scale),
        yaxis=theme.axis("Q: distance from the components", **scale),
        shapes=lines,
        uirevision=f"{analysis.n_components}{logs}",
        **points.layout,
    )
    note = (
        f"{alarm_count(analysis)} Limits for {'new' if new else 'fitted'} rows: "
        f"T² {_stated(limits.t_squared.value, limits.t_squared.formula)}; "
        f"Q {_stated(limits.q.value, limits.q.formula)}. {points.note}"
    )
    return Drawing(figure, note.strip(), points.positions(x=found.t_squared, y=found.q))


def control_charts(scene: Scene) -> Drawing:
    analysis, fit = scene.analysis, scene.fit
    found = diagnose(analysis)
    new = bool(fit.saved) or (
        fit.new is not None and scene.choose("rows", "Rows", {1: "New", 0: "Fitted"}) == 1
    )
    within = fit.is_new if new else ~fit.is_new
    (component,) = scene.components("Factor")
    along, x_axis = _order(scene, new)
    points = choose_points(
        scene, 1000, within=within & ~np.isnan(along), also=_worst(found.severity)
    )
    limits = limits_for(analysis, new)
    factor = factor_score_limit(analysis.settings.confidence)
    name = analysis.names[component]
    charts = [
        ("T²", found.t_squared, found.t_squared_limit, [limits.t_squared.value]),
        ("Q", found.q, found.q_limit, [limits.q.value]),
        (
            name,
            analysis.scores([component], unit=True)[:, 0],
            factor.value,
            [factor.value, -factor.value],
        ),
    ]
    charts = [chart for chart in charts if not np.isnan(chart[3][0])]
    traces: list[Trace] = []
    layout: dict[str, Any] = {"shapes": []}
    positions = {"x": along}
    height = 1 / len(charts)
    for index, (title, values, row_limit, lines) in enumerate(charts):
        y = f"y{index + 1 if index else ''}"
        traces += _chart(points, along, (title, values), np.abs(values) > row_limit, y)
        logs = len(lines) == 1 and values[points.rows].max(initial=0) > _LOG_BEYOND * lines[0]
        top = 1 - index * height
        layout[f"yaxis{y[1:]}"] = theme.axis(
            title if len(lines) == 1 else f"{title} factor score",
            domain=[max(0, top - height), top - 0.12 * height],
            **({"type": "log", "dtick": 1} if logs else {}),
        )
        layout["shapes"] += [_limit_line(y, line) for line in lines]
        positions[y] = values
    figure = theme.figure(
        traces,
        xaxis=x_axis | {"anchor": "free", "position": 0, "zeroline": False},
        uirevision=f"{new}{x_axis}",
        **layout,
        **points.layout,
    )
    note = f"Factor score limits: ±{_stated(factor.value, factor.formula)}. {points.note}"
    return Drawing(figure, note.strip(), points.positions(**positions))


def row_causes(scene: Scene) -> Drawing:
    rows, who = _explained_rows(scene)
    parts, name = _parts(scene, rows)
    title = f"Contribution to {name}" if len(rows) == 1 else f"Mean contribution to {name}"
    figure = ranked_bars(parts, scene.fit.variables, title, theme.ALARM)
    return Drawing(figure, f"{who}: {name} = {parts.sum():.4g}. {ranked_note(len(parts))}")


def row_values(scene: Scene) -> Drawing:
    fit = scene.fit
    rows, who = _explained_rows(scene)
    own = fit.values[rows].mean(axis=0)
    deviation = np.sqrt(fit.model.variances)
    standard = fit.model.scaled(own[None])[0] / deviation
    top = largest(standard)
    others = sample_rows(fit, None, _MOST_ROWS_COMPARED)
    others = others[fit.fitted[others]] if fit.training is not None else others
    cloud = (fit.model.scaled(fit.values[others]) / deviation)[:, top]
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, cloud.shape)
    names = [fit.variables[index] for index in top]
    values = [f"{own[index]:.5g}" for index in top]
    dots = {"type": "scatter", "mode": "markers"}
    traces = [
        {
            **dots,
            "name": "Other rows",
            "x": cloud.ravel(),
            "y": (np.arange(len(top)) + jitter).ravel(),
        }
        | {"marker": {"color": theme.RULE, "size": 4, "opacity": 0.6}, "hoverinfo": "skip"},
        {**dots, "name": theme.short(who, 40), "x": standard[top], "y": np.arange(len(top))}
        | {"marker": {"color": theme.ALARM, "size": 9, "symbol": "diamond"}, "hoverinfo": "text"}
        | {
            "hovertext": [
                f"{theme.plain(name)} = {value}<br>centre {fit.model.mean[index]:.5g}"
                for name, value, index in zip(names, values, top, strict=True)
            ]
        },
    ]
    labels = [f"{theme.shortened(n, 16)} = {v}" for n, v in zip(names, values, strict=True)]
    y_axis = ranked_axis(labels) | {"ticktext": [theme.plain(label) for label in labels]}
    x_axis = theme.axis("Standard deviations from the centre")
    note = "Values are as prepared for the fit. " if fit.recipe.preparation.steps else ""
    figure = theme.figure(traces, xaxis=x_axis, yaxis=y_axis, dragmode=False)
    return Drawing(figure, note + ranked_note(len(own)))


def _parts(scene: Scene, rows: Ints) -> tuple[Floats, str]:
    found = diagnose(scene.analysis)
    by_q = np.mean(found.q[rows] / found.q_limit[rows] >= found.severity[rows]) >= 0.5
    choices = {"worst": "The worse", "T²": "T²", "Q": "Q"}
    name = scene.choose("statistic", "Statistic", choices)
    name = name if name != "worst" else "Q" if by_q else "T²"
    return contributions(scene.analysis, rows)[name == "Q"].mean(axis=0), name


def _explained_rows(scene: Scene) -> tuple[Ints, str]:
    """The selected rows, or else the oddest one."""
    fit, found = scene.fit, diagnose(scene.analysis)
    rows = scene.selection[~np.isnan(found.t_squared[scene.selection])]
    if len(rows) > 1:
        return thinned(rows, _MOST_ROWS_EXPLAINED), counted(len(rows), "selected row")
    if len(rows):
        return rows, f"Row {row_ids(fit, rows)[0]}"
    candidates = fit.is_new if fit.is_new.any() else fit.fitted
    rows = np.argmax(found.severity * candidates, keepdims=True)
    if np.isnan(found.t_squared[rows[0]]):
        raise InputError("No row could be scored.")
    return rows, f"Row {row_ids(fit, rows)[0]}, the oddest"


def _order(scene: Scene, new: bool) -> tuple[Floats, dict[str, Any]]:
    """Each row's place along the charts: its number in its own file, or its time."""
    fit = scene.fit
    dataset = fit.datasets[-1] if new else fit.dataset
    start = len(fit.status) - dataset.n_rows if new else 0
    column = scene.choose("along", "Along", {"": "Row order", **{n: n for n in dataset.times}})
    along = np.full(len(fit.status), np.nan)
    own = slice(start, start + dataset.n_rows)
    if not column:
        along[own] = np.arange(1, dataset.n_rows + 1)
        return along, theme.axis("New row" if new else "Row", hoverformat="d")
    along[own] = (dataset.times[column] - np.datetime64(0, "s")) / np.timedelta64(1, "ms")
    return along, theme.axis(theme.short(column), type="date")


def _chart(
    points: Points, along: Floats, statistic: tuple[str, Floats], beyond: Mask, y: str
) -> list[Trace]:
    values = statistic[1]
    rows = points.rows[np.argsort(along[points.rows], kind="stable")]
    alarms = rows[beyond[rows]]
    inert = {"type": "scatter", "yaxis": y, "hoverinfo": "skip"}
    ring = {"symbol": "circle-open", "size": 8 if len(rows) < 300 else 5, "color": theme.ALARM}
    return [
        {**inert, "mode": "lines", "x": along[rows], "y": values[rows], "showlegend": False}
        | {"line": {"color": theme.FAINT, "width": 1}},
        *point_traces(points, [("At", along), statistic], in_legend=y == "y", yaxis=y),
        {**inert, "mode": "markers", "x": along[alarms], "y": values[alarms], "marker": ring}
        | {"name": "Beyond the limit", "legendgroup": "beyond", "showlegend": y == "y"},
    ]


def _worst(severity: Floats) -> Ints:
    count = min(_WORST_ALWAYS_DRAWN, len(severity))
    return np.argpartition(severity, -count)[-count:]


def _limit_line(axis: str, value: float, label: str = "") -> dict[str, Any]:
    own, other = ("x", "y") if axis == "x" else ("y", "x")
    line = {"type": "line", "line": {"color": theme.ALARM, "width": 1.2, "dash": "dash"}}
    ends = {f"{own}0": value, f"{own}1": value, f"{other}0": 0, f"{other}1": 1}
    text = {"text": label, "textposition": "end", "font": {"size": 11, "color": theme.ALARM}}
    return {**line, **ends, f"{own}ref": axis, f"{other}ref": "paper", "label": text}


def _stated(value: float, formula: str) -> str:
    return f"has none ({formula})" if np.isnan(value) else f"{value:.4g}, from {formula}"
