"""Rows of totals or averages at the foot of a table, which would swamp the first component."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from pca_core.arrays import Floats

from ..dataset import BelowLimit
from ..notices import Fix, Notice
from . import vocabulary
from .table import Table, Unreadable, left_out, noting, quoted

TOTAL = r"(grand |sub ?)?totals?|totaal|totale|sums?|summe|somme|suma|gesamt"
SUMMARIES: dict[str, Callable[[Floats], np.floating]] = {
    TOTAL: np.sum,
    r"means?|averages?|avg|moyenne|mittelwert|media|promedio": np.mean,
    r"median|mediane": np.median,
    r"sd|std|st ?dev|std dev|standard deviation|ecart type": partial(np.std, ddof=1),
    r"min|minimum": np.min,
    r"max|maximum": np.max,
}


def without_totals(table: Table) -> Table:
    """A last row goes when it has both the label and the numbers of a summary."""
    dataset = table.dataset
    end = dataset.n_rows
    found: list[tuple[str, str]] = []
    while end > 2 and (summary := _summary_label(table, end - 1)):
        end -= 1
        found.insert(0, summary)
    if not found:
        return table
    agrees = [
        _agrees(dataset.numbers[:end], dataset.numbers[end + index], SUMMARIES[pattern])
        for index, (_, pattern) in enumerate(found)
    ]
    if not any(agrees):
        if found[-1][1] != TOTAL:
            return table
        notice = Notice(
            f"The last row is labelled {quoted(found[-1][0])} but is not the sum of the others, "
            "so it is taken as a sample.",
            "warning",
            (Fix("Leave it out", {"+exclude": [dataset.n_rows]}),),
        )
        return replace(table, dataset=noting(dataset, notice))

    cells, below = table.unreadable, dataset.below_limit
    if below is not None:
        kept = below.rows < end
        below = BelowLimit(below.rows[kept], below.columns[kept], below.limits[kept])
    kept = cells.rows < end
    dataset = replace(
        noting(dataset, *left_out([[label] for label, _ in found], "of summary figures")),
        numbers=dataset.numbers[:end],
        text={name: text[:end].remove_unused_categories() for name, text in dataset.text.items()},
        below_limit=below,
        plain=False,
    )
    cells = Unreadable(cells.rows[kept], cells.columns[kept], cells.text.filter(kept))
    return replace(table, dataset=dataset, unreadable=cells)


def _summary_label(table: Table, row: int) -> tuple[str, str] | None:
    labels = [column[row] for column in table.dataset.text.values()]
    labels += table.unreadable.text.filter(table.unreadable.rows == row)[:3].to_pylist()
    for label in labels:
        for pattern in SUMMARIES:
            if isinstance(label, str) and re.fullmatch(pattern, vocabulary.words(label)):
                return label, pattern
    return None


def _agrees(above: Floats, row: Floats, summary: Callable[[Floats], np.floating]) -> bool:
    """Whether half the figures of `row` are that summary, allowing for their rounding."""
    matches = []
    for column in np.flatnonzero(~np.isnan(row))[:20]:
        values = above[~np.isnan(above[:, column]), column]
        if len(values) > 1:
            matches.append(np.isclose(row[column], summary(values), rtol=0.02, atol=0.005))
    return 2 * sum(matches) >= len(matches)
