"""Why a row is odd: the selected rows, or with none selected, the oddest."""

import numpy as np

from pca_core.arrays import Ints
from pca_core.errors import InputError
from pca_core.scaling import column_summary
from pca_core.table import CACHE_CELLS, spans

from ..data.notices import counted
from ..model.labels import row_name
from ..results.analysis import Analysis
from ..results.outliers import Diagnostics, contributions, diagnose
from . import marks, theme
from .bars import largest, ranked_axis, ranked_bars, ranked_note
from .chart import chart
from .sampling import thinned
from .scene import Drawing, Scene, fixed

_MOST_ROWS_EXPLAINED = 500
_MOST_ROWS_COMPARED = 150

STATISTIC = fixed(
    "statistic", "Explain", {"worst": "T² or Q, whichever is further out", "T²": "T²", "Q": "Q"}
)


def row_causes(scene: Scene) -> Drawing:
    fit, found = scene.fit, diagnose(scene.analysis)
    rows, who = _explained_rows(scene)
    name = scene.chosen(STATISTIC)
    if name == "worst":
        name = "Q" if found.worse_in_q[rows].mean() >= 0.5 else "T²"
    parts, sample = np.zeros(len(fit.variables)), _some_of(rows)
    for some in spans(len(sample), CACHE_CELLS // len(parts)):
        of_t_squared, of_q = contributions(scene.analysis, sample[some])
        parts += np.nansum(of_q if name == "Q" else of_t_squared, axis=0) / len(sample)
    measured = np.flatnonzero(~np.isnan(fit.rows.observed[sample]).all(axis=0))
    title = f"Contribution to {name}" if len(rows) == 1 else f"Mean contribution to {name}"
    names = [scene.analysis.variable_labels[j] for j in measured.tolist()]
    plot = ranked_bars(parts[measured], names, title, _colour(found, rows))
    absent = len(parts) - len(measured)
    note = f"{counted(absent, 'missing cell')} took no part. " if absent else ""
    answer = _verdict(scene.analysis, rows, who)
    return Drawing(
        plot, (note + ranked_note(len(measured))).strip(), answer=answer, footnote=f"For {who}."
    )


def row_values(scene: Scene) -> Drawing:
    fit = scene.fit
    rows, who = _explained_rows(scene)
    others = thinned(np.flatnonzero(fit.rows.reference), _MOST_ROWS_COMPARED)
    own = column_summary(fit.rows.observed[_some_of(rows)]).mean
    standard = fit.model.deviations(own)
    measured = np.flatnonzero(~np.isnan(own))
    top = measured[largest(standard[measured])]
    places = np.arange(len(top))
    cloud = fit.model.deviations(fit.rows.observed[np.ix_(others, top)], top)
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, cloud.shape)
    variables = scene.analysis.variable_labels
    labels = [f"{variables[j]} = {own[j]:.5g}" for j in top]
    hover = [
        f"{theme.plain(variables[j])} = {own[j]:.7g}<br>centre {fit.model.mean[j]:.5g}" for j in top
    ]
    faint = {"color": theme.RULE, "size": 4, "opacity": 0.6}
    strong = {"color": _colour(diagnose(scene.analysis), rows), "size": 9, "symbol": "diamond"}
    plot = chart(
        [
            marks.dots(cloud.ravel(), (places + jitter).ravel(), faint, name="Other rows"),
            marks.dots(
                standard[top],
                places,
                strong,
                name=who,
                hovertext=hover,
                hoverinfo="text",
            ),
        ],
        xaxis=theme.axis("Standard deviations from the centre"),
        yaxis=ranked_axis(labels, 38),
        **theme.FIXED,
    )
    note = "Values are as prepared for the fit. " if fit.recipe.preparation.changes_values else ""
    return Drawing(plot, (note + ranked_note(len(measured))).strip())


def _some_of(rows: Ints) -> Ints:
    """At random, since every second row may be of one kind."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:_MOST_ROWS_EXPLAINED])


def _verdict(analysis: Analysis, rows: Ints, who: str) -> str:
    """Yes or no, with each statistic beside its limit."""
    found, level = diagnose(analysis), f"{100 * analysis.settings.confidence:g}%"
    if len(rows) > 1:
        return f"{who}: {found.outlier[rows].mean():.0%} are beyond a {level} limit."
    row = rows[0]
    statistics = {"T²": (found.t_squared, found.t_squared_limit), "Q": (found.q, found.q_limit)}
    parts = [
        f"{name} = {_figure(value[row])} is {'beyond' if value[row] > limit[row] else 'within'} "
        f"its {level} limit of {_figure(limit[row])}"
        for name, (value, limit) in statistics.items()
        if not np.isnan(value[row] + limit[row])
    ]
    if not parts:
        return f"There are too few rows for a limit, so {who} cannot be judged."
    answer = f"Yes, {who} is odd" if found.outlier[row] else f"No, {who} is not odd"
    return f"{answer}: {', and '.join(parts)}."


def _figure(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= value < 1e12 else f"{value:.4g}"


def _colour(found: Diagnostics, rows: Ints) -> str:
    return theme.ALARM if found.outlier[rows].mean() >= 0.5 else theme.ACCENT


def _explained_rows(scene: Scene) -> tuple[Ints, str]:
    fit, found = scene.fit, diagnose(scene.analysis)
    rows = scene.selection[~np.isnan(found.t_squared[scene.selection])]
    if len(scene.selection) and not len(rows):
        who = row_name(fit, int(scene.selection[0]))
        raise InputError(f"{who} has no scores: it has missing values, or cannot be prepared.")
    if len(rows) > 1:
        return rows, counted(len(rows), "selected row")
    if len(rows):
        return rows, row_name(fit, int(rows[0]), in_sentence=True)
    rows = np.argmax(found.severity * fit.rows.watched, keepdims=True)
    if np.isnan(found.t_squared[rows[0]]):
        raise InputError("No row could be scored.")
    return rows, f"{row_name(fit, int(rows[0]), in_sentence=True)} (the furthest out)"
