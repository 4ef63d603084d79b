"""Rows of totals or averages, which would swamp the first component."""

import re
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from pca_core.arrays import Floats

from ..dataset import BelowLimit, Dataset
from ..notices import Fix, Notice
from . import vocabulary
from .table import Table, Unreadable, left_out, noting, quoted

Summary = Callable[[Floats], np.floating]
_deviation: Summary = partial(np.std, ddof=1)
TOTAL = r"(grand |sub ?)?totals?|totaal|totale|sums?|summe|somme|suma|gesamt"


def _count(values: Floats) -> np.floating:
    return np.float64(len(values))


SUMMARIES: dict[str, Summary] = {
    TOTAL: np.sum,
    r"means?|averages?|avg|moyenne|mittelwert|media|promedio": np.mean,
    r"median|mediane": np.median,
    r"sd|s d|std|st ?dev|std dev|standard deviation|ecart type": _deviation,
    r"sem?|std err(or)?|standard error": lambda values: _deviation(values) / np.sqrt(len(values)),
    r"var|variance": partial(np.var, ddof=1),
    r"cv|rsd": lambda values: 100 * _deviation(values) / (np.mean(values) or np.nan),
    r"n|count": _count,
    r"min|minimum": np.min,
    r"max|maximum": np.max,
    r"range": np.ptp,
}


def without_totals(table: Table) -> Table:
    """A row goes when it has both the label and the numbers of a summary, or is an exact sum."""
    dataset, numbers = table.dataset, table.dataset.numbers
    end = dataset.n_rows
    foot: dict[int, tuple[str, str]] = {}
    while end > 2 and (summary := _summary_label(table, end - 1)):
        end -= 1
        foot = {end: summary} | foot
    # SD, SE and Max also name places and people, so the foot cannot start with a false one.
    while end in foot and len(foot[end][0]) < 4:
        pattern = foot[end][1]
        if pattern == TOTAL or _agrees(numbers[:end], numbers[end], SUMMARIES[pattern]):
            break
        del foot[end]
        end += 1
    labels = {row: label for row, (label, _) in foot.items()}
    ends_in_total = any(pattern == TOTAL for _, pattern in foot.values())
    found = _subtotals(table, end) if ends_in_total else {}
    samples = np.delete(numbers[:end], list(found), axis=0) if found else numbers[:end]
    if found or any(_agrees(samples, numbers[row], SUMMARIES[foot[row][1]]) for row in foot):
        return _without(table, found | labels)
    if ends_in_total and foot[dataset.n_rows - 1][1] == TOTAL:
        notice = Notice(
            f"The last row is labelled {quoted(labels[dataset.n_rows - 1])} but is not the sum of "
            "the others, so it is taken as a sample.",
            "warning",
            (Fix("Leave it out", {"+exclude": [dataset.n_rows]}),),
        )
        return replace(table, dataset=noting(dataset, notice))
    head = _summary_label(table, 0) if end > 2 else None
    if head and head[1] == TOTAL and _agrees(numbers[1:], numbers[0], np.sum):
        return _without(table, {0: head[0]})
    if _ends_in_its_sum(numbers):
        return _without(table, {dataset.n_rows - 1: "the sums in the last row"})
    last = dataset.n_rows - 1
    if _ends_in(numbers, [np.mean, _deviation]):
        return _without(table, {last - 1: "the means", last: "the deviations in the last row"})
    if _only_the_last_has_no_label(dataset) and _ends_in(numbers, [np.mean]):
        return _without(table, {last: "the means in the last row"})
    return table


def _subtotals(table: Table, end: int) -> dict[int, str]:
    """Rows before `end` such as 'North total', that add up the rows since the last such one."""
    numbers, found, start = table.dataset.numbers, {}, 0
    labelled = {
        row: str(column[row])
        for column in table.dataset.text.values()
        for totals in [column.categories.str.contains("total", case=False)]
        for row in np.flatnonzero(np.append(totals, False)[column.codes[:end]]).tolist()
    }
    for row in sorted(labelled):
        if row > start and _agrees(numbers[start:row], numbers[row], np.sum):
            found[row] = labelled[row]
        start = row + 1
    return found


def _ends_in_its_sum(numbers: Floats) -> bool:
    columns = [numbers[:, at] for at in np.flatnonzero(~np.isnan(numbers[-1]))[:20]]
    if len(numbers) < 6 or len(columns) < 3:
        return False
    return all(
        np.isclose(column[-1], np.nansum(column[:-1]), rtol=1e-6, atol=0)
        and np.count_nonzero(column) > 3  # sparse counts can be their own sum by chance
        for column in columns
    )


def _ends_in(numbers: Floats, summaries: list[Summary]) -> bool:
    """Whether the last rows are these summaries of the rest, to a fiftieth of a deviation."""
    end = len(numbers) - len(summaries)
    columns = np.flatnonzero(~np.isnan(numbers[-1]))[:20]
    if end < 8 or len(columns) < 3:
        return False
    for column in columns:
        values = numbers[:end, column].copy()
        values = values[~np.isnan(values)]
        if len(values) < 8:
            return False
        errors = numbers[end:, column] - [summary(values) for summary in summaries]
        if not (np.abs(errors) < _deviation(values) / 50).all():
            return False
    return True


def _only_the_last_has_no_label(dataset: Dataset) -> bool:
    blanks = [column.codes < 0 for column in dataset.text.values()]
    return all(blank[-1] for blank in blanks) and any(blank.sum() == 1 for blank in blanks)


def _without(table: Table, labels: dict[int, str]) -> Table:
    dataset, cells, below = table.dataset, table.unreadable, table.dataset.below_limit
    kept = np.ones(dataset.n_rows, bool)
    kept[list(labels)] = False
    new_row = np.cumsum(kept) - 1
    count = dataset.n_rows - len(labels)
    if below is not None:
        stays = kept[below.rows]
        below = BelowLimit(new_row[below.rows[stays]], below.columns[stays], below.limits[stays])
    dataset = replace(
        noting(dataset, *left_out([[label] for label in labels.values()], "of summary figures")),
        numbers=dataset.numbers[:count] if kept[:count].all() else dataset.numbers[kept],
        text={name: text[kept].remove_unused_categories() for name, text in dataset.text.items()},
        below_limit=below,
        plain=False,
    )
    stays = kept[cells.rows]
    cells = Unreadable(new_row[cells.rows[stays]], cells.columns[stays], cells.text.filter(stays))
    return replace(table, dataset=dataset, unreadable=cells)


def _summary_label(table: Table, row: int) -> tuple[str, str] | None:
    # N or SE in several rows is a group, such as a direction.
    labels = [
        column[row]
        for column in table.dataset.text.values()
        if len(str(column[row])) > 2 or np.count_nonzero(column.codes == column.codes[row]) == 1
    ]
    words = table.unreadable.text.filter(table.unreadable.rows == row)
    if len(words) < 2 or not np.isnan(table.dataset.numbers[row]).all():  # or it annotates columns
        labels += words[:3].to_pylist()
    for label in labels:
        for pattern in SUMMARIES:
            if isinstance(label, str) and re.fullmatch(pattern, vocabulary.words(label)):
                return label, pattern
    return None


def _agrees(above: Floats, row: Floats, summary: Summary) -> bool:
    """Whether half the figures of `row` are that summary, allowing for their rounding."""
    matches = []
    for column in np.flatnonzero(~np.isnan(row))[:20]:
        values = above[~np.isnan(above[:, column]), column]
        if len(values):
            figure = summary(values) if len(values) > 1 else values[0]
            matches.append(np.isclose(row[column], figure, rtol=0.02, atol=0.005))
    if summary in (np.min, np.max, np.ptp, _count):  # easily matched by chance
        return len(matches) > 1 and all(matches)
    return 2 * sum(matches) >= len(matches) and (bool(matches) or summary is np.sum)
