"""The last four steps: from the loadings to a control chart of the factor scores."""

import numpy as np

from pca_core.arrays import Floats, Ints

from ..data.notices import counted
from ..model.labels import row_ids
from ..results.analysis import Analysis, principal_names
from ..views import theme
from ..views.sampling import scored_rows
from ..views.scene import Scene
from . import basis, slides
from .corners import by_component, chosen_component, first_rows, summed_rows
from .geometry import score_covariance
from .numerals import MOST_COLUMNS, MOST_ROWS, matrix, numeral
from .sheet import Matrix, Plot, Sheet

_SIDE_BY_SIDE = 3  # components, where two blocks share the sheet
_LIMIT = 3
_MOST_CHARTED = 1000


def loadings(scene: Scene) -> Sheet:
    analysis, model = scene.analysis, scene.analysis.in_view
    text = "Stretch each eigenvector by the root of its eigenvalue. "
    if basis.has_unit_variances(analysis):
        strongest = int(np.argmax(np.abs(model.loadings[:MOST_ROWS, 0])))
        text += (
            f"For standardised data a loading is a correlation: {scene.fit.variables[strongest]} "
            f"correlates {numeral(model.loadings[strongest, 0])} with PC1."
        )
        blocks = [by_component(analysis, "Loadings, L", model.loadings)]
    else:
        text += "Divided by its scaled variable's standard deviation, a loading is a correlation."
        blocks = [
            by_component(analysis, "Loadings, L", model.loadings, _SIDE_BY_SIDE),
            by_component(analysis, "Correlations", model.correlations, _SIDE_BY_SIDE),
        ]
    return Sheet(
        "Loadings tie the variables to the components",
        text,
        r"L = V \Lambda^{1/2}, \quad l_{ja} = v_{ja} \sqrt{\lambda_a}",
        blocks,
        note="L is also called the factor structure. Some books call the eigenvectors loadings.",
    )


def communalities(scene: Scene) -> Sheet:
    kept, names = scene.analysis.kept, scene.fit.variables[:MOST_ROWS]
    k, held = kept.n_components, kept.communalities[:MOST_ROWS]
    squares = np.square(kept.correlations[:MOST_ROWS])
    columns = principal_names(k)
    if k >= MOST_COLUMNS:
        shown = MOST_COLUMNS - 2
        squares = np.column_stack([squares[:, :shown], squares[:, shown:].sum(axis=1)])
        columns[shown:] = [f"{k - shown:,} more"]
    columns.append("Communality")
    whole = (len(scene.fit.variables), len(columns))
    values = np.column_stack([squares, held])
    own_variance = "" if basis.has_unit_variances(scene.analysis) else r" / s_{jj}"
    return Sheet(
        "A communality is the share of a variable that is kept",
        "Square a variable's correlations with the kept components, and add them. Keeping "
        f"{counted(k, 'component')} holds {100 * held[0]:.2f}% of the variance of {names[0]}.",
        rf"h_j^2 = \sum_{{a=1}}^{{{k}}} l_{{ja}}^2 {own_variance}",
        [matrix("Squared correlations and their sum", names, columns, values, whole)],
    )


def coefficients(scene: Scene) -> Sheet:
    values = scene.analysis.in_view.score_coefficients
    return Sheet(
        "Coefficients give scores of variance 1",
        "This time, divide each eigenvector by the root of its eigenvalue. That shrinks the wide "
        "components and widens the narrow ones, until all have the same spread.",
        r"B = V \Lambda^{-1/2}, \quad b_{ja} = v_{ja} / \sqrt{\lambda_a}",
        [by_component(scene.analysis, "Coefficient matrix, B", values)],
    )


def factor_scores(scene: Scene) -> Sheet:
    analysis, rows = scene.analysis, scored_rows(scene.fit)
    component = chosen_component(scene)
    values = analysis.principal_scores([component], unit=True)[:, 0]
    beyond = int((np.abs(values[rows]) > _LIMIT).sum())
    note = ""
    if len(drawn := _peaks(values, rows)) < len(rows):
        note = "The chart draws the highest and lowest row of each short run."
    return Sheet(
        "Factor scores put every component on one scale",
        "Each has variance 1 among the fitted rows, so the same limits suit all. In a steady, "
        f"normal process about 3 rows in 1,000 pass ±{_LIMIT}. "
        f"Beyond that on PC{component + 1}: {beyond:,} of {len(rows):,}.",
        r"F = Z B, \quad f_{ia} = t_{ia} / \sqrt{\lambda_a}",
        [_factor_table(analysis), _control_chart(analysis, component, values, drawn)],
        note=note,
    )


def _factor_table(analysis: Analysis) -> Matrix:
    fit, model = analysis.fit, analysis.model
    count, rows = min(model.rank, _SIDE_BY_SIDE), first_rows(fit)
    labels, values = row_ids(fit, rows), analysis.principal_scores(range(count), unit=True)[rows]
    if not fit.saved:
        measured = score_covariance(basis.fitted_table(analysis), model.leading(count)).diagonal()
        labels.append("Variance")
        values = np.vstack([values, measured / model.eigenvalues[:count]])
    whole = (len(summed_rows(fit)), model.rank)
    names = principal_names(count)
    return matrix("Factor scores, F", labels, names, values, whole, len(labels) - len(rows))


def _peaks(values: Floats, rows: Ints) -> Ints:
    if len(rows) <= _MOST_CHARTED:
        return rows
    runs = np.array_split(rows, _MOST_CHARTED // 2)
    return np.unique([run[pick(values[run])] for run in runs for pick in (np.argmin, np.argmax)])


def _control_chart(analysis: Analysis, component: int, values: Floats, rows: Ints) -> Plot:
    few = len(rows) <= 60
    beyond = rows[np.abs(values[rows]) > _LIMIT]
    series = slides.line(
        theme.ACCENT,
        2 if few else 1,
        mode="lines+markers" if few else "lines",
        marker={"size": 9},
        x=rows + 1,
        y=values[rows],
        text=[theme.plain(label) for label in row_ids(analysis.fit, rows)],
        hovertemplate="<b>%{text}</b><br>%{y:.4f}<extra></extra>",
    )
    ends = rows[[0, -1]] + 1
    traces = [
        series,
        slides.dots(theme.ALARM, 8, x=beyond + 1, y=values[beyond], hoverinfo="skip"),
        *(
            slides.line(theme.ALARM, 1.5, "dash", x=ends, y=[limit, limit], hoverinfo="skip")
            for limit in (-_LIMIT, _LIMIT)
        ),
    ]
    x = theme.axis("Row", showgrid=False, zeroline=False, dtick=1 if ends[1] <= 15 else None)
    figure = slides.figure(traces, x, theme.axis(f"Factor score on PC{component + 1}"))
    return Plot("control-chart", "Control chart", figure)
