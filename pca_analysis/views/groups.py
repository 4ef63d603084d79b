"""Groups side by side: a component in each of them, and their rows as a heatmap."""

from dataclasses import replace

import numpy as np

from pca_core.arrays import Ints
from pca_core.errors import InputError
from pca_core.groups import box_summary, cluster_order

from ..model.fit import variable_correlations
from ..model.labels import categories, default_colour, group_columns, row_ids
from ..results.group_tests import pairs_sentence, testable_columns, verdict
from . import marks, theme
from .chart import Trace, chart
from .heatmaps import telling_variables
from .options import Option
from .sampling import thinned
from .scene import Drawing, Scene, component_axes
from .style import MISSING, in_order

COMPONENT = component_axes("Component")
_MOST_DOTS_A_GROUP, _MOST_ROWS, _MOST_ROWS_NAMED = 250, 400, 40
_FULLEST_COLOUR = 3  # standard deviations


def grouping(scene: Scene) -> Option:
    """It follows the colours, unless another is chosen."""
    columns = group_columns(scene.fit)
    default = scene.colour_by if scene.colour_by in columns else default_colour(scene.fit)
    return Option("by", "Groups", {name: name for name in columns}, default, lists_columns=True)


def tested_grouping(scene: Scene) -> Option:
    """Clusters get no test, so any other groups come first."""
    option, dataset = grouping(scene), scene.fit.dataset
    others = (it for it in testable_columns(scene.analysis) if it in (option.choices or {}))
    return (
        replace(option, default=next(others, option.default))
        if option.default in dataset.drawn
        else option
    )


def group_boxes(scene: Scene) -> Drawing:
    analysis, fit = scene.analysis, scene.fit
    if not (column := scene.chosen(tested_grouping)):
        raise InputError("There are no groups. Add a sample sheet, or look for clusters.")
    (component,) = scene.components(COMPONENT)
    rows, weights = np.flatnonzero(fit.rows.counted), fit.rows.counted_weights
    scores, codes = analysis.scores([component])[:, 0], categories(fit, column).codes[rows]
    styles = [it for it in in_order(scene.styles(column)) if (codes == it.code).any()]
    traces: list[Trace] = []
    names, random, drawn = [], np.random.default_rng(0), 0
    for place, style in enumerate(styles):
        own = codes == style.code
        summary = box_summary(scores[rows[own]], None if weights is None else weights[own])
        some = thinned(rows[own], _MOST_DOTS_A_GROUP)
        marker = {
            "color": style.colour,
            "symbol": style.shape,
            "size": 7 if len(rows) < 60 else 4.5,
        }
        ids = [theme.plain(label) for label in row_ids(fit, some)]
        hover = {"text": ids, "hovertemplate": "%{text}: %{x}<extra></extra>", "opacity": 0.7}
        traces.append(
            marks.dots(scores[some], place + random.uniform(-0.2, 0.2, len(some)), marker, **hover)
        )
        traces += marks.boxes(np.array([place]), summary[None], style.colour)
        names.append(f"{style.name} (n = {own.sum():,})")
        drawn += len(some)
    plot = chart(
        traces,
        xaxis=theme.axis(analysis.title(component)),
        yaxis=theme.label_axis(names, 34, range=[len(names) - 0.5, -0.5], title={"text": column}),
        **theme.FIXED,
    )
    try:
        sentences = verdict(analysis, column), pairs_sentence(analysis, column, scene.display)
        answer = " ".join(sentences).strip()
    except InputError as reason:
        answer = str(reason)
    note = "The dots are a sample of the rows." * bool(drawn < np.count_nonzero(codes >= 0))
    return Drawing(plot, note, answer=answer, footnote=note)


def row_heatmap(scene: Scene) -> Drawing:
    analysis, fit, column = scene.analysis, scene.fit, scene.chosen(grouping)
    variables, note = telling_variables(analysis)
    variables = variables[cluster_order(variable_correlations(fit, tuple(variables.tolist())))]
    every = np.flatnonzero(fit.rows.fitted)
    every = every[np.argsort(analysis.scores([0])[every, 0], kind="stable")]
    groups: dict[int, tuple[str, Ints]] = {0: ("", every)}
    if column:
        codes = categories(fit, column).codes[every]
        named = [*((it.code, it.name) for it in in_order(scene.styles(column))), (-1, MISSING)]
        groups = {
            code: (name, every[codes == code]) for code, name in named if (codes == code).any()
        }
    parts = [
        thinned(own, max(3, _MOST_ROWS * len(own) // len(every))) for _, own in groups.values()
    ]
    rows, ends = np.concatenate(parts), np.cumsum([len(part) for part in parts])
    names = [analysis.variable_labels[j] for j in variables.tolist()]
    trace = {
        "type": "heatmap",
        "z": fit.model.deviations(fit.rows.observed[np.ix_(rows, variables)], variables).T,
        "zmin": -_FULLEST_COLOUR,
        "zmax": _FULLEST_COLOUR,
        "colorscale": theme.DIVERGING,
        "colorbar": theme.colour_bar("Standard deviations"),
        "text": [[theme.plain(label) for label in row_ids(fit, rows)]] * len(names),
        "hovertemplate": "%{text}: %{z:.2f}<extra></extra>",
    }
    across = theme.label_axis(row_ids(fit, rows) if len(rows) <= _MOST_ROWS_NAMED else [])
    if column:
        across = theme.label_axis([name for name, _ in groups.values()], title={"text": column})
        across["tickvals"] = (ends - np.diff(ends, prepend=0) / 2 - 0.5).tolist()
    plot = chart(
        [trace],
        xaxis=across,
        yaxis=theme.label_axis(names, autorange="reversed", tickfont={"size": 10}),
        shapes=[marks.rule("x", end - 0.5, colour=theme.INK) for end in ends[:-1].tolist()],
        **theme.FIXED,
    )
    sampled = f"{len(rows)} of {len(every):,} rows, evenly spaced." * (len(rows) < len(every))
    note = f"Rows rise with {analysis.names[0]}{' in each group' * bool(column)}. {note} {sampled}"
    return Drawing(plot, note.strip(), footnote=note.strip())
