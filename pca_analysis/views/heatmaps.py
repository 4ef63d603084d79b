"""Heatmaps on the one scale from -1 to 1: variables, components, and each against the other."""

from collections.abc import Sequence

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.correlation import correlation_matrix
from pca_core.groups import cluster_order
from pca_core.scaling import SCALINGS

from ..data.wavelengths import wavelengths
from ..model.fit import Fit, variable_correlations
from ..results.analysis import Analysis, fit_scores
from ..results.associations import associate
from . import theme
from .chart import Chart, chart
from .sampling import thinned
from .scene import Drawing, Scene, fixed

MOST_VARIABLES = 30
_MOST_PRINTED_ACROSS, _MOST_PRINTED_DOWN = 13, 25
_MOST_COMPONENTS, _MOST_ASSOCIATED = 20, 8
_FEWEST_ROWS_TALL = 6  # with fewer, the plot is shorter, so that cells do not become bars

CLUSTERING = fixed("order", "Order", {"file": "As in the file", "cluster": "Clustered"})
SORTING = fixed("order", "Order", {"component": "By component", "file": "As in the file"})


def between_variables(scene: Scene) -> Drawing:
    fit = scene.fit
    chosen, note = telling_variables(scene.analysis)
    matrix = variable_correlations(fit, tuple(chosen.tolist()))
    order = np.arange(len(chosen))
    if scene.chosen(CLUSTERING) != "file":
        order = cluster_order(matrix)
    names = [scene.analysis.variable_labels[index] for index in chosen[order]]
    return Drawing(
        heatmap(matrix[np.ix_(order, order)], names, names, "Correlation"), note, footnote=note
    )


def between_components(scene: Scene) -> Drawing:
    analysis = scene.analysis
    names = analysis.names[:_MOST_COMPONENTS]
    matrix = np.eye(len(analysis.names))
    off_centre = not SCALINGS[analysis.model.scaling].on_mean
    if off_centre and scene.fit.has("fitted rows"):
        matrix = _score_correlations(scene.fit, len(analysis.names))
        signs = analysis.signs(range(len(matrix)))
        matrix = matrix * np.outer(signs, signs)
    note = ""
    if analysis.rotation:
        kept = analysis.n_components
        matrix[:kept, :kept] = analysis.rotation.correlations
        if analysis.rotation.is_oblique:
            note = (
                f"{analysis.settings.rotation.capitalize()} lets the rotated components correlate."
            )
    if off_centre:
        note = "This scaling does not centre on the mean, so the scores may correlate."
    return Drawing(heatmap(matrix[: len(names), : len(names)], names, names, "Correlation"), note)


def variables_by_components(scene: Scene) -> Drawing:
    analysis = scene.analysis
    chosen, note = telling_variables(analysis)
    if scene.chosen(SORTING) != "file":
        order = analysis.variables_by_component
        chosen = order[np.isin(order, chosen)]
    names = [analysis.variable_labels[index] for index in chosen]
    columns = analysis.kept_names[:_MOST_COMPONENTS]
    values = analysis.correlations[chosen, : len(columns)]
    return Drawing(heatmap(values, names, columns, "Correlation"), note, footnote=note)


def associations(scene: Scene) -> Drawing:
    analysis = scene.analysis
    found = associate(analysis)
    columns = analysis.names[: min(_MOST_ASSOCIATED, max(5, analysis.n_components))]
    strongest = np.nan_to_num(np.abs(found.strength)).max(axis=1)
    rows = np.sort(np.argsort(-strongest, kind="stable")[:_MOST_PRINTED_DOWN])
    strength, p = (values[rows, : len(columns)] for values in (found.strength, found.adjusted_p))
    names = [f"{found.names[row]} ({found.measures[row]})" for row in rows]
    plot = heatmap(strength, names, columns, "η² or r")
    plot.traces[0] |= {
        "text": np.char.add(plot.traces[0]["text"], np.where(p < 0.05, "*", "")).tolist(),
        "customdata": p.tolist(),
        "hovertemplate": "%{hovertext}: %{z:.3f}<br>adjusted p = %{customdata:.2g}<extra></extra>",
    }
    note = "* Adjusted p below 0.05."
    if len(rows) < len(found.names):
        note += f" The {len(rows)} strongest of {len(found.names):,} columns."
    return Drawing(plot, note, footnote=note)


def heatmap(values: Floats, rows: Sequence[str], columns: Sequence[str], scale: str) -> Chart:
    trace = {
        "type": "heatmap",
        "z": np.round(values, 10) + 0.0,  # no "-0.00" from rounding error
        "zmin": -1,
        "zmax": 1,
        "colorscale": theme.DIVERGING,
        "colorbar": theme.colour_bar(scale),
        "xgap": 1,
        "ygap": 1,
        "hovertext": [[theme.plain(f"{row} × {column}") for column in columns] for row in rows],
        "hovertemplate": "%{hovertext}: %{z:.3f}<extra></extra>",
    }
    if len(columns) <= _MOST_PRINTED_ACROSS and len(rows) <= _MOST_PRINTED_DOWN:
        tight = len(columns) > (5 if max(map(len, rows)) > 12 else 8)
        printed = [[_printed(value, tight) for value in row] for row in values.tolist()]
        size = 10.5 if len(columns) <= 8 else 9
        trace |= {"text": printed, "texttemplate": "%{text}", "textfont": {"size": size}}
    font = {"size": 11 if len(rows) <= 20 else 9}
    fits_level = sum(min(len(name), 16) + 2 for name in columns) <= 42
    return chart(
        [trace],
        xaxis=theme.label_axis(
            columns,
            16,
            tickfont=font,
            ticks="",
            tickangle=0 if fits_level else -45 if len(columns) < 15 else -90,
        ),
        yaxis=theme.label_axis(
            rows,
            20,
            tickfont=font,
            autorange="reversed",
            ticks="",
            domain=[1 - min(1, len(rows) / min(len(columns), _FEWEST_ROWS_TALL)), 1],
        ),
        margin={"l": 8, "r": 8, "t": 8, "b": 8},
        **theme.FIXED,
    )


def _printed(value: float, tight: bool) -> str:
    """Two decimals; in a tight cell, without the zeros that say nothing."""
    text = "" if np.isnan(value) else f"{round(value, 2) + 0.0:.2f}"
    return text.replace(".00", "").replace("0.", ".") if tight else text


def telling_variables(analysis: Analysis) -> tuple[Ints, str]:
    """All the variables, or those that each kept component correlates with most, taken in turn."""
    total = len(analysis.fit.variables)
    if total <= MOST_VARIABLES:
        return np.arange(total), ""
    if wavelengths(analysis.fit.variables) is not None:
        chosen = thinned(np.arange(total), MOST_VARIABLES)
        return chosen, f"{len(chosen)} evenly spaced wavelengths of {total:,}."
    strength = np.abs(analysis.correlations[:, : analysis.n_components])
    best = np.argpartition(-strength, MOST_VARIABLES, axis=0)[:MOST_VARIABLES]
    best = np.take_along_axis(best, np.argsort(-np.take_along_axis(strength, best, 0), axis=0), 0)
    chosen = np.sort(list(dict.fromkeys(best.ravel().tolist()))[:MOST_VARIABLES])
    return chosen, f"The {len(chosen)} of {total:,} variables closest to the kept components."


def _score_correlations(fit: Fit, count: int) -> Floats:
    return correlation_matrix(fit_scores(fit, count)[fit.rows.counted], fit.rows.counted_weights)
