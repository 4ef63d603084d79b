"""Rows of totals or averages, which would swamp the first component."""

import re
from collections.abc import Callable
from functools import partial
from math import ceil

import numpy as np
import pandas as pd

from pca_core.arrays import Floats

from ...data.dataset import Dataset
from ...data.read_plan import Guess
from .. import vocabulary
from ..known_exports import matching
from ..table import RawTable, planned_row, quoted
from .exports import is_as_given

Summary = Callable[[Floats], np.floating]
MOST_FOOT_ROWS = 12
_MOST_COUNTRIES = 400
_WIDEST_GROUPS = r"world|european union( - \d.*)?|oecd( members| - total)"
_GROUPS_OF_COUNTRIES = (
    rf"{_WIDEST_GROUPS}|arab world|euro area.*|(low|high|.*middle)[ -]income( countries)?|"
    r"i(da|brd) .*|.*\((ida & ibrd.*|excluding high income|hipc)\)|.*demographic dividend|"
    r".*small states|fragile and .*|least developed .*|africa (eastern|western) and .*|"
    r"(north|south) america|south asia|sub-saharan africa|africa|asia|europe|oceania|"
    r"(east asia|europe|latin america|middle east|central europe)(,| &| and) .*"
)


def _deviation(values: Floats) -> np.floating:
    return np.std(values, ddof=1)


def _count(values: Floats) -> np.floating:
    return np.float64(len(values))


MEAN = r"means?|averages?|avg|moyenne|mittelwert|media|promedio"
SUMMARIES: dict[str, Summary] = {
    vocabulary.BARE_TOTAL.pattern: np.sum,
    MEAN: np.mean,
    r"median[ea]?": np.median,
    r"s ?d|std|st ?dev|std dev|standard deviation|ecart type|desvio padrao": _deviation,
    r"sem?|std err(or)?|standard error": lambda values: _deviation(values) / np.sqrt(len(values)),
    r"var|variance": partial(np.var, ddof=1),
    r"cv|rsd": lambda values: 100 * _deviation(values) / (np.mean(values) or np.nan),
    r"n|count": _count,
    r"min|minimum": np.min,
    r"max|maximum": np.max,
    r"range": np.ptp,
}


def plan_summaries(table: RawTable) -> RawTable:
    origins, labels = table.dataset.row_origins, _summaries(table)
    rows = [planned_row(origins[row], "of summary figures", [it]) for row, it in labels.items()]
    rows = [it for it in rows if it.row not in table.plan.keep_rows]
    last = table.dataset.n_rows - 1
    label, summary = _summary_label(table, last)
    if origins[last] in table.plan.keep_rows:
        return table.planned(summaries=tuple(rows))
    if not labels and summary is np.sum and last > 1:
        evidence = f"{quoted(label)} is not the sum of the others"
        return table.planned(Guess("summary kept", evidence, other=(str(origins[last]),)))
    if rows and is_as_given(table):
        evidence = f"{quoted(rows[0].text)} seems to sum up others, but the table is taken as given"
        return table.planned(
            Guess("summary kept", evidence, other=tuple(str(it.row) for it in rows))
        )
    if list(labels) == [last] and summary is np.mean:
        # In a column of little spread, any sample is near the mean.
        numbers = table.dataset.numbers
        if _error(numbers[:last], numbers[last], summary, share=0.75) >= 1:
            evidence = f"{quoted(label)} is the mean of the others in some columns only"
            return table.planned(Guess("summary kept", evidence, True, (str(origins[last]),)))
    return table.planned(summaries=tuple(rows))


def _summaries(table: RawTable) -> dict[int, str]:
    """The rows that have both the label and the numbers of a summary, or are an exact sum."""
    dataset, numbers = table.dataset, table.dataset.numbers
    last = dataset.n_rows - 1
    if found := _regions(dataset) | (_after_each_group(table) or _foot(table)):
        return dict(sorted(found.items()))
    if _summary_label(table, last)[1] is np.sum:
        return {}
    label, summary = _summary_label(table, 0)
    if summary is np.sum and last > 1 and _error(numbers[1:], numbers[0], np.sum) < 1:
        return {0: label}
    if _ends_in_its_sum(numbers):
        return {last: "the sums in the last row"}
    if _ends_in(numbers, [np.mean, _deviation]):
        return {last - 1: "the means", last: "the deviations in the last row"}
    if _only_the_last_has_no_label(dataset) and _ends_in(numbers, [np.mean]):
        return {last: "the means in the last row"}
    return {}


def _regions(dataset: Dataset) -> dict[int, str]:
    """Statistical offices list the world and its regions among the countries."""
    for name, column in list(dataset.text.items())[:2]:
        names = column.categories
        is_a_list = len(names) == len(column) or vocabulary.COUNTRY.fullmatch(
            vocabulary.words(name)
        )
        if is_a_list and len(names) <= _MOST_COUNTRIES and matching(_WIDEST_GROUPS, names):
            wholes = matching(_GROUPS_OF_COUNTRIES, names)
            if 1 < len(wholes) < len(names) / 3:
                return {int(row): str(column[row]) for row in np.flatnonzero(column.isin(wholes))}
    return {}


def _last_rows(table: RawTable) -> range:
    end = table.dataset.n_rows
    return range(max(end - MOST_FOOT_ROWS, 2), end)


def _foot(table: RawTable) -> dict[int, str]:
    """SE, Max and Range also name samples, so the foot starts where its figures agree best."""
    numbers = table.dataset.numbers
    end = len(numbers)
    rows = {row: _summary_label(table, row) for row in _last_rows(table)}
    known = {row: summary for row, (_, summary) in rows.items() if summary}
    merits = {}
    for start in known:
        errors = [
            _error(numbers[:start], numbers[row], known[row]) for row in known if row >= start
        ]
        agreeing = [error for error in errors if error < 1]
        # Under two that agree, a few rows such as 25% and Skewness are summaries too.
        others = [_stem(rows[row][0]) for row in range(start, end) if row not in known]
        sample = _stem(_summary_label(table, start - 1)[0])
        if len(others) >= len(errors) or (sample in others and (sample or end - 1 not in known)):
            continue
        if len(agreeing) >= (2 if others else 1):
            merits[start] = len(agreeing), -round(float(np.mean(agreeing)), 9)
    start = max(merits, key=merits.__getitem__, default=end)
    return {row: rows[row][0] for row in range(start, end)}


def _stem(label: str) -> str:
    """What S1 and S20 have in common."""
    return re.sub(r"\d", "", label)


def _after_each_group(table: RawTable) -> dict[int, str]:
    """Rows such as 'North total', or a Mean and its SD under each group; then the foot."""
    numbers, end = table.dataset.numbers, table.dataset.n_rows
    foot = {}
    for row in reversed(_last_rows(table)):
        if not (label := _any_label(table, row)):
            break
        foot[row] = label
    if not foot:
        return {}
    found, start = {}, 0
    totals = _rows_labelled(table, "total", end - len(foot))
    for row in sorted(totals):
        if row > start and _error(numbers[start:row], numbers[row], np.sum) < 1:
            found[row] = totals[row]
        start = row + 1
    found = found or _group_means(table, end - len(foot))
    return found | dict(sorted(foot.items())) if found else {}


def _group_means(table: RawTable, end: int) -> dict[int, str]:
    """All or none, since Average may as well be a grade."""
    numbers, found, start = table.dataset.numbers, {}, 0
    for row in sorted(_rows_labelled(table, f"^(?:{MEAN})$", end)):
        if not _ends_in(numbers[start : row + 1], [np.mean], labelled=True):
            return {}
        start = row
        while start < min(end, row + MOST_FOOT_ROWS) and (label := _any_label(table, start)):
            found[start], start = label, start + 1
    return found


def _rows_labelled(table: RawTable, pattern: str, end: int) -> dict[int, str]:
    return {
        row: str(column[row])
        for column in table.dataset.text.values()
        for matching in [column.categories.str.contains(pattern, case=False)]
        for row in np.flatnonzero(np.append(matching, False)[column.codes[:end]]).tolist()
    }


def _ends_in_its_sum(numbers: Floats) -> bool:
    columns = [numbers[:, at] for at in np.flatnonzero(~np.isnan(numbers[-1]))[:20]]
    if len(numbers) < 6 or len(columns) < 3:
        return False
    return all(
        np.isclose(column[-1], np.nansum(column[:-1]), rtol=1e-6, atol=0)
        and np.count_nonzero(column) > 3  # sparse counts can be their own sum by chance
        for column in columns
    )


def _ends_in(numbers: Floats, summaries: list[Summary], labelled: bool = False) -> bool:
    """Whether the last rows are these summaries of the rest, to a small part of a deviation."""
    end = len(numbers) - len(summaries)
    fewest, share = (2, 0.1) if labelled else (8, 0.02)
    columns = np.flatnonzero(~np.isnan(numbers[-1]))[:20]
    if end < fewest or len(columns) < 3:
        return False
    for column in columns:
        values = numbers[:end, column].copy()
        values = values[~np.isnan(values)]
        if len(values) < fewest:
            return False
        errors = numbers[end:, column] - [summary(values) for summary in summaries]
        if not (np.abs(errors) < share * _deviation(values)).all():
            return False
    return True


def _only_the_last_has_no_label(dataset: Dataset) -> bool:
    codes = [column.codes for column in dataset.text.values()]
    return all(own[-1] < 0 for own in codes) and any((own < 0).sum() == 1 for own in codes)


def _labels(table: RawTable, row: int) -> list[tuple[str, pd.Categorical | None]]:
    """The row's words, each with its column of text."""
    labels: list[tuple[str, pd.Categorical | None]] = [
        (str(column[row]), column)
        for column in table.dataset.text.values()
        if column.codes[row] >= 0
    ]
    words = table.unreadable.text.filter(table.unreadable.rows == row)
    if len(words) < 2 or not np.isnan(table.dataset.numbers[row]).all():  # or it annotates columns
        labels += [(word, None) for word in words[:3].to_pylist()]
    return labels


def _summary_of(label: str) -> Summary | None:
    word = vocabulary.words(label[:40])
    return next((it for pattern, it in SUMMARIES.items() if re.fullmatch(pattern, word)), None)


def _any_label(table: RawTable, row: int) -> str:
    """A label of a summary, but not one that the row above has too, as a unit or a group would."""
    above = [label for label, _ in _labels(table, row - 1)]
    return next((it for it, _ in _labels(table, row) if _summary_of(it) and it not in above), "")


def _summary_label(table: RawTable, row: int) -> tuple[str, Summary | None]:
    """The row's label and the summary that it names. But for Total, one that recurs is a group."""
    labels = _labels(table, row)
    summaries = {label: _summary_of(label) for label in {label for label, _ in labels}}
    for label, column in labels:
        summary = summaries[label]
        if summary and (
            summary is np.sum or column is None or (column.codes == column.codes[row]).sum() == 1
        ):
            return label, summary
    return labels[0][0] if labels else "", None


def _error(above: Floats, row: Floats, summary: Summary, share: float = 0.5) -> float:
    """How far `row` is from that summary; below 1 if `share` of its figures agree."""
    errors = []
    for column in np.flatnonzero(~np.isnan(row))[:20]:
        values = above[~np.isnan(above[:, column]), column]
        if len(values):
            figure = summary(values) if len(values) > 1 else values[0]
            errors.append(abs(row[column] - figure) / (0.005 + 0.02 * abs(figure)))
    if summary in (np.min, np.max, np.ptp, _count):  # easily matched by chance, so all must
        return float(np.max(errors)) if len(errors) > 1 else np.inf
    if not errors:
        return 0 if summary is np.sum else np.inf
    return float(np.sort(errors)[ceil(share * len(errors)) - 1])
