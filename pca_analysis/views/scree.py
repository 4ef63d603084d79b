"""Plots that help to choose the number of components."""

from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints

from ..results.conventions import variance_stretch
from ..results.retention import (
    FEWEST_TO_START,
    cross_validation,
    parallel_analysis,
    recommendation,
    recommended_components,
)
from . import marks, theme
from .chart import Trace, chart
from .marks import SETS_COMPONENTS
from .scene import Drawing, Scene

_FEWEST_SHOWN = 15
_CUMULATIVE = "#00806a"


def scree(scene: Scene) -> Drawing:
    """Bars that read as eigenvalues on the left and as percentages on the right.

    The running total has a strip of its own: on the bars' scale it would flatten them.
    """
    model, kept = scene.analysis.model, scene.analysis.n_components
    count = min(model.n_components, max(_FEWEST_SHOWN, kept + 5))
    numbers, eigenvalues = np.arange(1, count + 1), model.eigenvalues[:count]
    cumulative = model.cumulative_percent[:count]
    hover = [
        f"<b>PC{j + 1}</b><br>Eigenvalue {eigenvalues[j]:.4g}<br>"
        f"{model.explained_percent[j]:.1f}%, cumulative {cumulative[j]:.1f}%<br>"
        "<i>Click to keep up to here</i>"
        for j in range(count)
    ]

    def clickable(part: slice) -> dict[str, Any]:
        return {
            "meta": SETS_COMPONENTS,
            "customdata": numbers[part],
            "hovertext": hover[part],
            "hoverinfo": "text",
        }

    traces = [
        marks.bars(numbers[part], eigenvalues[part], colour, name=name, **clickable(part))
        for name, part, colour in (
            ("Kept", slice(kept), theme.ACCENT),
            ("Left out", slice(kept, None), theme.FAINT),
        )
        if len(numbers[part])
    ]
    total = marks.line(
        numbers, cumulative, _CUMULATIVE, name="Cumulative %", yaxis="y3", **clickable(slice(None))
    )
    total |= {
        "mode": "lines+markers+text",
        "text": [f"{value:.1f}%" if j + 1 == kept else "" for j, value in enumerate(cumulative)],
        "textposition": "bottom center" if cumulative[:kept][-1] > 60 else "top center",
        "textfont": {"size": 11, "color": _CUMULATIVE},
        "marker": {"size": 5},
        "cliponaxis": False,
        "showlegend": False,
    }
    traces.append(total)
    # The legend stands over the later bars.
    top = max(1.06 * float(eigenvalues[0]), 1.3 * float(eigenvalues[count // 4]))
    if scene.fit.has("fitted rows"):
        traces.append(_chance_curve(scene, count))
        top = max(top, 1.06 * float(traces[-1]["y"][0]))
    # Plotly hides an axis that no trace uses.
    traces.append(marks.dots([None], [None], {}, yaxis="y2"))
    percent = {"ticksuffix": "%", "side": "right", "ticklabelstandoff": 8}
    top_percent = 100 * top / model.total_variance
    mean = float(model.mean_eigenvalue)
    plot = chart(
        traces,
        xaxis=_component_axis("Component", 1, count),
        yaxis=theme.axis("Eigenvalue", range=[0, top], domain=[0, 0.7]),
        yaxis2=theme.axis(
            "Variance",
            overlaying="y",
            range=[0, top_percent],
            tickmode="auto",
            showgrid=False,
            **percent,
        ),
        yaxis3=theme.axis("Cumulative", range=[0, 108], domain=[0.77, 1], dtick=50, **percent),
        shapes=[marks.rule("y", mean, colour=theme.MUTED)],
        annotations=[marks.rule_label(mean, f"Mean eigenvalue = {float(f'{mean:.3g}'):,g}")],
        margin={"t": 16, "b": 40},
        legend={
            "orientation": "h",
            "x": 1,
            "xanchor": "right",
            "y": 0.73,
            "yanchor": "top",
            "bgcolor": "rgba(0,0,0,0)",
        },
        hovermode="x",
        barmode="overlay",
        **theme.FIXED,
    )
    most = scene.fit.most_components
    shown = f" Showing {count} of {most:,}." if count < most else ""
    padded = scene.analysis.settings.components is None and kept > recommended_components(scene.fit)
    why = " Two are kept for the plots." if padded and kept == FEWEST_TO_START else ""
    is_overruled = scene.is_printed and not padded and kept != recommended_components(scene.fit)
    return Drawing(plot, (recommendation(scene.fit) * (not is_overruled) + why + shown).strip())


def against_chance(scene: Scene) -> Drawing:
    """The scree plot up close, where the eigenvalues cross the curve of chance."""
    model, keep = scene.analysis.model, parallel_analysis(scene.fit).keep
    count = min(model.rank, max(_FEWEST_SHOWN, keep + 5))
    eigenvalues = model.eigenvalues[:count]
    curve = _clickable_curve("Eigenvalue", np.arange(1, count + 1), eigenvalues)
    plot = chart(
        [curve, _chance_curve(scene, count)],
        xaxis=_component_axis("Component", 1, count),
        yaxis=_size_axis("Eigenvalue", eigenvalues),
        **theme.FIXED,
    )
    return Drawing(plot, recommendation(scene.fit))


def cross_validation_curve(scene: Scene) -> Drawing:
    result = cross_validation(scene.fit)
    errors = result.errors[: max(_FEWEST_SHOWN, result.best + 5) + 1]
    # With nearly every component the error explodes, which would flatten the part that matters.
    errors = errors[: max(result.best + 2, int((errors < 2 * errors[0]).sum()))]
    plot = chart(
        [
            _clickable_curve("Error", np.arange(len(errors)), errors),
            marks.rings([result.best], errors[[result.best]], name=f"Best: {result.best}"),
        ],
        xaxis=_component_axis("Components kept", 0, len(errors) - 1),
        yaxis=_size_axis("Mean squared error", errors),
        **theme.FIXED,
    )
    note = "The best is the fewest within a standard error of the lowest."
    if result.best == len(result.errors) - 1:
        note = f"The error still falls at {result.best}, the most that are tried."
    return Drawing(plot, note)


def _clickable_curve(name: str, numbers: Ints, values: Floats) -> Trace:
    return marks.line(
        numbers,
        values,
        theme.ACCENT,
        name=name,
        mode="lines+markers",
        customdata=numbers,
        meta=SETS_COMPONENTS,
        hovertemplate="%{x}: %{y:.4~g}<br><i>Click to keep this many</i><extra></extra>",
    )


def _chance_curve(scene: Scene, count: int) -> Trace:
    stretch = variance_stretch(scene.analysis.convention, scene.fit.model)
    thresholds = parallel_analysis(scene.fit).thresholds[:count] * stretch
    numbers = np.arange(1, len(thresholds) + 1)
    return marks.line(numbers, thresholds, theme.ALARM, dash="dot", name="Chance")


def _size_axis(title: str, values: Floats) -> dict[str, Any]:
    if values.min() > 0 and values.max() > 100 * values.min():
        return theme.axis(f"{title} (log scale)", **theme.LOG_SCALE)
    return theme.axis(title, rangemode="tozero")


def _component_axis(title: str, first: int, last: int) -> dict[str, Any]:
    step = 1 if last <= 16 else 2 if last <= 32 else 5 * -(-last // 80)
    span = [first - 0.6, last + 0.6]
    return theme.axis(title, dtick=step, range=span, showgrid=False, zeroline=False)
