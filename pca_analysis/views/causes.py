"""Why a row is odd: the selected rows, or with none selected, the oddest."""

import numpy as np

from pca_core.arrays import Ints
from pca_core.errors import InputError
from pca_core.table import CACHE_CELLS, spans

from ..labels import row_name, variable_names
from ..notices import counted
from ..outliers import contributions, diagnose
from . import marks, theme
from .bars import largest, ranked_axis, ranked_bars, ranked_note
from .sampling import scored_rows, thinned
from .scene import Drawing, Scene

_MOST_ROWS_EXPLAINED = 500
_MOST_ROWS_COMPARED = 150


def row_causes(scene: Scene) -> Drawing:
    rows, who = _explained_rows(scene)
    name = scene.choose("statistic", "Statistic", {"worst": "The worse", "T²": "T²", "Q": "Q"})
    if name == "worst":
        name = "Q" if diagnose(scene.analysis).worse_in_q[rows].mean() >= 0.5 else "T²"
    parts = np.zeros(len(scene.fit.variables))
    for some in spans(len(rows), CACHE_CELLS // len(parts)):
        of_t_squared, of_q = contributions(scene.analysis, rows[some])
        parts += (of_q if name == "Q" else of_t_squared).sum(axis=0) / len(rows)
    title = f"Contribution to {name}" if len(rows) == 1 else f"Mean contribution to {name}"
    figure = ranked_bars(parts, variable_names(scene.fit, rows), title, theme.ALARM)
    return Drawing(figure, f"{who}: {name} = {parts.sum():.4g}. {ranked_note(len(parts))}".strip())


def row_values(scene: Scene) -> Drawing:
    fit = scene.fit
    rows, who = _explained_rows(scene)
    others = thinned(
        scored_rows(fit) if fit.saved else np.flatnonzero(fit.fitted), _MOST_ROWS_COMPARED
    )
    own = fit.values[rows].mean(axis=0)
    standard = fit.model.deviations(own)
    top = largest(standard)
    places = np.arange(len(top))
    cloud = fit.model.deviations(fit.values[np.ix_(others, top)], top)
    jitter = np.random.default_rng(0).uniform(-0.2, 0.2, cloud.shape)
    variables = variable_names(fit, rows)
    names = theme.shortened_apart([variables[j] for j in top], 24)
    labels = [f"{name} = {own[j]:.5g}" for name, j in zip(names, top, strict=True)]
    hover = [
        f"{theme.plain(variables[j])} = {own[j]:.7g}<br>centre {fit.model.mean[j]:.5g}" for j in top
    ]
    faint = {"color": theme.RULE, "size": 4, "opacity": 0.6}
    strong = {"color": theme.ALARM, "size": 9, "symbol": "diamond"}
    figure = theme.figure(
        [
            marks.dots(cloud.ravel(), (places + jitter).ravel(), faint, name="Other rows"),
            marks.dots(
                standard[top],
                places,
                strong,
                name=theme.short(who, 40),
                hovertext=hover,
                hoverinfo="text",
            ),
        ],
        xaxis=theme.axis("Standard deviations from the centre"),
        yaxis=ranked_axis(labels, 38),
        **theme.FIXED,
    )
    note = "Values are as prepared for the fit. " if fit.recipe.preparation.steps else ""
    return Drawing(figure, (note + ranked_note(len(own))).strip())


def _explained_rows(scene: Scene) -> tuple[Ints, str]:
    fit, found = scene.fit, diagnose(scene.analysis)
    rows = scene.selection[~np.isnan(found.t_squared[scene.selection])]
    if len(scene.selection) and not len(rows):
        who = row_name(fit, int(scene.selection[0]))
        raise InputError(f"{who} has no scores: it has missing values, or cannot be prepared.")
    if len(rows) > 1:
        return thinned(rows, _MOST_ROWS_EXPLAINED), counted(len(rows), "selected row")
    if len(rows):
        return rows, row_name(fit, int(rows[0]))
    rows = np.argmax(found.severity * fit.watched, keepdims=True)
    if np.isnan(found.t_squared[rows[0]]):
        raise InputError("No row could be scored.")
    return rows, f"{row_name(fit, int(rows[0]))}, the oddest"
