"""One number for each variable: as ranked bars, or as lines along a spectrum."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.diagnostics import group_difference
from pca_core.errors import InputError

from ..data.notices import counted
from ..data.wavelengths import wavelengths
from ..preparation.status import only_rows
from . import marks, theme
from .chart import Chart, chart
from .data import spectrum_breaks
from .options import Option
from .sampling import as_mask
from .scene import Drawing, Scene, component_axes

MOST_BARS = 15
_MOST_LINES = 5
_POSITIVE, _NEGATIVE = "#c0504a", "#3b7ab8"

COMPONENT = component_axes("Component")


def lines_shown(scene: Scene) -> Option:
    first = f"The first {min(scene.analysis.n_components, _MOST_LINES)}"
    return Option("show", "Components", {-1: first, **dict(enumerate(scene.analysis.names))})


def strongest_variables(scene: Scene) -> Drawing:
    analysis = scene.analysis
    (component,) = scene.components(COMPONENT)
    values = analysis.loadings[:, component]
    plot = ranked_bars(values, analysis.variable_labels, f"Loading on {analysis.title(component)}")
    return Drawing(plot, ranked_note(len(values)), footnote=ranked_note(len(values)))


def loading_lines(scene: Scene) -> Drawing:
    analysis = scene.analysis
    positions = wavelengths(scene.fit.variables)
    if positions is None:
        raise InputError("The variables' names are not wavelengths.")
    shown = scene.chosen(lines_shown)
    breaks = spectrum_breaks(scene.fit, scene.fit.variables)
    dotted: dict[str, Any] = {"mode": "lines+markers", "marker": {"size": 3}} if len(breaks) else {}
    traces = [
        marks.line(
            np.insert(positions, breaks, np.nan),
            np.insert(analysis.loadings[:, j], breaks, np.nan),
            theme.group_colour(j),
            name=analysis.title(j),
            hovertemplate=f"{theme.plain(analysis.names[j])} at %{{x}}: %{{y:.3~g}}<extra></extra>",
            **dotted,
        )
        for j in (range(min(analysis.n_components, _MOST_LINES)) if shown < 0 else [shown])
    ]
    axes = {"xaxis": theme.axis("Wavelength"), "yaxis": theme.axis("Loading")}
    return Drawing(chart(traces, **axes, uirevision=scene.revision()))


def selection_profile(scene: Scene) -> Drawing:
    fit = scene.fit
    scored = fit.rows.scored
    selected = as_mask(scene.selection, len(scored)) & scored
    compared = selected | fit.rows.reference
    if not selected.any() or selected.sum() == compared.sum():
        raise InputError("Draw a lasso around some rows in a plot to see what sets them apart.")
    weights = np.ones(len(scored))
    if fit.rows.counted_weights is not None:
        weights[fit.rows.counted] = fit.rows.counted_weights / fit.rows.counted_weights.mean()
    values = only_rows(fit.rows.observed, compared)
    difference = group_difference(values, fit.model, selected[compared], weights[compared])
    plot = ranked_bars(
        difference,
        scene.analysis.variable_labels,
        "Selected minus the rest, in standard deviations",
    )
    note = f"{counted(int(selected.sum()), 'row')} selected. {ranked_note(len(difference))}"
    return Drawing(plot, note, footnote=note)


def largest(values: Floats) -> Ints:
    return np.argsort(-np.abs(np.nan_to_num(values)), kind="stable")[:MOST_BARS]


def ranked_bars(values: Floats, names: Sequence[str], title: str, colour: str = "") -> Chart:
    top = largest(values)
    labels = [names[index] for index in top]
    bars = marks.bars(
        values[top],
        np.arange(len(top)),
        colour or np.where(values[top] < 0, _NEGATIVE, _POSITIVE),
        orientation="h",
        hovertext=[theme.plain(label) for label in labels],
        hovertemplate="%{hovertext}: %{x:.4~g}<extra></extra>",
    )
    return chart(
        [bars], xaxis=theme.axis(title), yaxis=ranked_axis(labels), bargap=0.3, **theme.FIXED
    )


def ranked_axis(labels: Sequence[str], most_letters: int = 24) -> dict[str, Any]:
    # Room for at least eight, so that three bars do not become three slabs.
    return theme.label_axis(
        labels, most_letters, range=[max(len(labels), 8) - 0.5, -0.5], _is_ranked=True
    )


def ranked_note(total: int) -> str:
    return f"The largest {MOST_BARS} of {total:,} variables." if total > MOST_BARS else ""
