"""Plots that help to choose the number of components."""

from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints

from ..analysis import principal_names
from ..conventions import variance_stretch
from ..retention import cross_validation, parallel_analysis, recommendation
from . import theme
from .scene import Drawing, Scene

_FEWEST_SHOWN = 15
_CUMULATIVE, _CHANCE = "#00806a", theme.ALARM

# A trace with this `meta` has a number of components as each point's `customdata`.
SETS_COMPONENTS = "components"


def scree(scene: Scene) -> Drawing:
    """Bars read on both axes: eigenvalues on the left, and the same as a % on the right."""
    analysis, model = scene.analysis, scene.analysis.model
    kept = analysis.n_components
    count = min(model.n_components, max(_FEWEST_SHOWN, kept + 5))
    numbers, eigenvalues = np.arange(1, count + 1), model.eigenvalues[:count]
    cumulative = model.cumulative_percent[:count]
    hover = [
        f"<b>{name}</b><br>Eigenvalue {value:.4g}<br>{percent:.1f}%, cumulative {total:.1f}%"
        "<br><i>Click to keep up to here</i>"
        for name, value, percent, total in zip(
            principal_names(count), eigenvalues, model.explained_percent, cumulative, strict=False
        )
    ]
    clickable = {"meta": SETS_COMPONENTS, "hoverinfo": "text"}
    traces: list[dict[str, Any]] = [
        {"type": "bar", "name": name, "x": numbers[part], "y": eigenvalues[part], **clickable}
        | {"customdata": numbers[part], "hovertext": hover[part], "marker": {"color": colour}}
        for name, part, colour in (
            ("Kept", slice(kept), theme.ACCENT),
            ("Left out", slice(kept, None), theme.FAINT),
        )
        if len(numbers[part])
    ]
    line = {"type": "scatter", "x": numbers, "hoverinfo": "skip"}
    traces.append(
        {**line, "name": "Cumulative %", "y": cumulative, "yaxis": "y2", "mode": "lines+markers"}
        | {"line": {"color": _CUMULATIVE, "width": 1.5}, "marker": {"size": 5}}
    )
    if scene.fit.training is not None:
        traces.append(_chance_curve(scene, count))
    top = 1.08 * float(cumulative[-1])
    mean = float(model.mean_eigenvalue)
    figure = theme.figure(
        traces,
        xaxis=_component_axis(count),
        yaxis=theme.axis("Eigenvalue", range=[0, top / 100 * model.total_variance]),
        yaxis2=theme.axis(
            "% of variance", overlaying="y", side="right", range=[0, top], tickmode="auto"
        )
        | {"showgrid": False, "ticksuffix": "%"},
        shapes=[
            {"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": mean, "y1": mean}
            | {"line": {"color": theme.MUTED, "width": 1, "dash": "dash"}}
        ],
        annotations=[
            {"text": f"Mean eigenvalue = {mean:.3g}", "xref": "paper", "x": 1, "y": mean}
            | {"xanchor": "right", "yanchor": "bottom", "showarrow": False, "yshift": 3}
            | {"font": {"size": 11, "color": theme.MUTED}, "bgcolor": "rgba(255,255,255,0.75)"}
        ],
        hovermode="x",
        dragmode=False,
        barmode="overlay",
    )
    total = scene.fit.most_components
    note = recommendation(scene.fit)
    return Drawing(figure, note + (f" Showing {count} of {total:,}." if count < total else ""))


def against_chance(scene: Scene) -> Drawing:
    """The scree plot up close, where the eigenvalues cross the curve of chance."""
    model, keep = scene.analysis.model, parallel_analysis(scene.fit).keep
    count = min(model.rank, max(_FEWEST_SHOWN, keep + 5))
    eigenvalues = model.eigenvalues[:count]
    figure = theme.figure(
        [
            _clickable_curve("Eigenvalue", np.arange(1, count + 1), eigenvalues),
            _chance_curve(scene, count),
        ],
        xaxis=_component_axis(count),
        yaxis=_size_axis("Eigenvalue", eigenvalues),
        dragmode=False,
    )
    return Drawing(figure, recommendation(scene.fit))


def cross_validation_curve(scene: Scene) -> Drawing:
    result = cross_validation(scene.fit)
    count = min(len(result.errors), max(_FEWEST_SHOWN, result.best + 5) + 1)
    numbers, errors = np.arange(count), result.errors[:count]
    best: dict[str, Any] = {
        "type": "scatter",
        "mode": "markers",
        "x": [result.best],
        "y": errors[[result.best]],
    }
    best |= {"name": f"Best: {result.best}", "hoverinfo": "skip", "showlegend": True}
    ring = {"symbol": "circle-open", "size": 16, "color": theme.ALARM, "line": {"width": 2}}
    figure = theme.figure(
        [_clickable_curve("Error", numbers, errors), best | {"marker": ring}],
        xaxis=_component_axis(count) | theme.axis("Components kept", range=[-0.5, count - 0.5]),
        yaxis=_size_axis("Mean squared error", errors),
        dragmode=False,
    )
    return Drawing(figure, "The best is the fewest within a standard error of the lowest.")


def _clickable_curve(name: str, numbers: Ints, values: Floats) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines+markers",
        "name": name,
        "x": numbers,
        "y": values,
        "customdata": numbers,
        "meta": SETS_COMPONENTS,
        "line": {"color": theme.ACCENT},
        "hovertemplate": "%{x}: %{y:.4~g}<br><i>Click to keep this many</i><extra></extra>",
    }


def _chance_curve(scene: Scene, count: int) -> dict[str, Any]:
    stretch = variance_stretch(scene.analysis.convention, scene.fit.model)
    thresholds = parallel_analysis(scene.fit).thresholds[:count] * stretch
    return {
        "type": "scatter",
        "mode": "lines",
        "name": "Chance (parallel analysis)",
        "x": np.arange(1, len(thresholds) + 1),
        "y": thresholds,
        "line": {"color": _CHANCE, "width": 1.5, "dash": "dot"},
        "hoverinfo": "skip",
    }


def _size_axis(title: str, values: Floats) -> dict[str, Any]:
    if values.min() > 0 and values.max() > 100 * values.min():
        return theme.axis(f"{title} (log scale)", type="log", dtick=1)
    return theme.axis(title, rangemode="tozero")


def _component_axis(count: int) -> dict[str, Any]:
    step = 1 if count <= 16 else 2 if count <= 32 else 5 * -(-count // 80)
    return theme.axis(
        "Component", dtick=step, range=[0.4, count + 0.6], showgrid=False, zeroline=False
    )
