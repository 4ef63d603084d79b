"""Whether the samples are the rows or the columns, and turning the table when they are columns."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError

from ..data.dataset import BelowLimit, Dataset
from ..data.notices import Fix, Notice, listed
from ..data.read_settings import ReadSettings
from . import vocabulary
from .layout import in_order
from .table import (
    RawTable,
    Unreadable,
    categorical,
    number_label,
    numbered_names,
    understanding,
    unique_names,
    with_notices,
)


def oriented(table: RawTable, settings: ReadSettings) -> RawTable:
    """The table with one sample a row."""
    if settings.samples_in == "columns":
        return _turned(table)
    table = replace(table, dataset=understanding(table.dataset, samples_in="rows"))
    if settings.samples_in == "rows" or min(table.dataset.numbers.shape) < 2:
        return table
    if reason := _proof(table):
        return turned_because(table, reason)
    if reason := _hint(table):
        notice = Notice(
            f"Each row is taken as a sample, but the samples may be the columns: {reason}.",
            "warning",
            (Fix("Samples are in columns", {"samples_in": "columns"}),),
        )
        return replace(table, dataset=with_notices(table.dataset, notice))
    return table


def turned_because(table: RawTable, reason: str) -> RawTable:
    table = _turned(table)
    notice = Notice(
        f"Each column of the file is taken as a sample, because {reason}.",
        fixes=(Fix("Samples are in rows", {"samples_in": "rows"}),),
    )
    return replace(table, dataset=with_notices(table.dataset, notice))


def _proof(table: RawTable) -> str | None:
    dataset = table.dataset
    rows, columns = dataset.numbers.shape
    corner = dataset.columns[0]
    for label, cells in _annotations(table)[0]:
        levels = set(cells) - {""}
        units = sum(bool(vocabulary.UNIT.fullmatch(level)) for level in levels)
        classed = vocabulary.CLASS.fullmatch(vocabulary.words(label))
        telling = classed or (_named_as_samples(table) and 2 * units < len(levels))
        if 1 < len(levels) <= columns / 2 and corner in dataset.text and telling and all(cells):
            return f"the row {label or 'under the names'} puts the columns in groups"
    if vocabulary.FEATURE.fullmatch(vocabulary.words(corner)) and rows > columns:
        labels = dataset.text.get(corner)
        if (
            in_order(dataset.numbers[:, 0])
            if labels is None
            else len(labels.categories) > 0.9 * rows
        ):
            return f"the rows are labelled {corner}"
    anonymous = not table.named and not dataset.text
    if (
        columns > 2 * rows
        and (anonymous or _named_as_samples(table))
        and _rows_have_scales(dataset)
    ):
        return "each row has a scale of its own, as variables do"
    return None


def _hint(table: RawTable) -> str | None:
    dataset = table.dataset
    rows, columns = dataset.numbers.shape
    labelled = dataset.columns[0] in dataset.text
    if labelled and _named_as_samples(table):
        return f"they have names such as {dataset.numeric[0]} and {dataset.numeric[-1]}"
    axial = vocabulary.AXIS.fullmatch(vocabulary.words(dataset.columns[0]))
    if axial and not labelled and _is_axis(dataset.numbers[:, 0]):
        return "the first column runs in even steps, as the wavelengths of a spectrum do"
    if columns > 5 and (labelled or columns > rows) and _rows_have_scales(dataset):
        return "each row has a scale of its own, as variables do"
    return None


def _is_axis(values: Floats) -> bool:
    """Many even steps that neither count rows nor start from zero, as a clock would."""
    steps = np.diff(values[:1000])
    if len(values) < 50 or not in_order(values[:1000]) or np.ptp(steps) > 0.05 * abs(steps[0]):
        return False
    counts = steps[0] == 1 and not (190 <= values[0] <= 1100 and values[0] % 10 == 0)
    return not counts and abs(values[0]) > 2 * abs(steps[0])


def _named_as_samples(table: RawTable) -> bool:
    names = table.dataset.numeric[:40]
    matches = sum(bool(vocabulary.SAMPLE.fullmatch(vocabulary.words(name))) for name in names)
    return table.named and len(names) > 2 and matches > 0.7 * len(names)


def _rows_have_scales(dataset: Dataset) -> bool:
    """Whether sizes differ by powers of ten from row to row, and little along each row."""
    rows, columns = dataset.numbers.shape
    sizes = np.abs(dataset.numbers[:: rows // 200 + 1, :: columns // 200 + 1])
    sizes = sizes[(sizes > 0).mean(axis=1) > 0.5]
    if len(sizes) < min(rows, 100) / 2:
        return False
    logs = np.log10(np.where(sizes > 0, sizes, np.nan))
    between, within = np.nanmean(logs, axis=1).std(), np.median(np.nanstd(logs, axis=1))
    return bool(between > 0.5 and between > 4 * within)


def _annotations(table: RawTable) -> tuple[list[tuple[str, Sequence[str]]], Ints]:
    """Rows of words, as a label and a cell for each numeric column; and which are in `numbers`."""
    dataset, cells = table.dataset, table.unreadable
    found: list[tuple[str, Sequence[str]]] = []
    if table.subheadings:
        places = [at for at, name in enumerate(dataset.columns) if name in dataset.position]
        found = [(row[0], [row[at] for at in places]) for row in table.subheadings]
    counts = np.bincount(cells.rows)
    rows = np.flatnonzero(2 * counts > len(dataset.numeric))
    rows = rows[np.isnan(dataset.numbers[rows]).all(axis=1)]
    labels = dataset.text.get(dataset.columns[0])
    for row in rows:
        start, end = np.searchsorted(cells.rows, [row, row + 1])
        words = np.full(len(dataset.numeric), "", object)
        words[cells.columns[start:end]] = cells.text[start:end].to_pylist()
        label = words[0] if labels is None else labels[row]
        found.append((label if isinstance(label, str) else "", words.tolist()))
    return found, rows


def _variable_names(table: RawTable) -> tuple[list[str] | None, int]:
    """The label of each row, and how many leading numeric columns that uses up."""
    dataset = table.dataset
    corner = dataset.columns[0]
    if corner not in dataset.text and table.named:
        word = vocabulary.words(corner)
        telling = vocabulary.FEATURE.fullmatch(word) or vocabulary.ID.fullmatch(word)
        if telling or (dataset.n_rows > 9 and in_order(dataset.numbers[:, 0])):
            return [number_label(value) for value in dataset.numbers[:, 0]], 1
    if not dataset.text:
        first = dataset.numbers[:, 0]
        return ([number_label(value) for value in first], 1) if _is_axis(first) else (None, 0)
    labels = max(dataset.text.values(), key=lambda column: len(column.categories))
    return [label if isinstance(label, str) else "" for label in labels], 0


def _describes_features(name: str) -> bool:
    return bool(vocabulary.FEATURE_DETAIL.fullmatch(vocabulary.words(name)))


def _turned(table: RawTable) -> RawTable:
    dataset = table.dataset
    labels, used = _variable_names(table)
    annotations, wordy = _annotations(table)
    details = list(takewhile(_describes_features, dataset.numeric[used:-2]))
    if details:
        used += len(details)
        notice = Notice(f"Left out {listed(details)}: these describe the variables, not samples.")
        dataset = with_notices(dataset, notice)
    if len(dataset.numeric) <= used:
        raise InputError("The file has no columns of numbers to take as samples; use its rows.")
    kept = np.delete(np.arange(dataset.n_rows), wordy)
    numbers = (dataset.numbers[kept] if len(wordy) else dataset.numbers)[:, used:].T
    variables = numbered_names(len(kept)) if labels is None else [labels[row] for row in kept]

    text = [("sample", dataset.numeric), *annotations] if table.named else annotations
    names = unique_names([*(label for label, _ in text), *variables])
    new_column = np.full(dataset.n_rows, -1)
    new_column[kept] = np.arange(len(kept))
    cells, below = table.unreadable, dataset.below_limit
    stays = (new_column[cells.rows] >= 0) & (cells.columns >= used)
    cells = Unreadable(
        cells.columns[stays] - used, new_column[cells.rows[stays]], cells.text.filter(stays)
    )
    if below is not None:
        stays = (new_column[below.rows] >= 0) & (below.columns >= used)
        below = BelowLimit(
            below.columns[stays] - used, new_column[below.rows[stays]], below.limits[stays]
        )
    turned = replace(
        understanding(dataset, samples_in="columns"),
        columns=names,
        numeric=names[len(text) :],
        numbers=numbers,
        text={name: categorical(row[used:]) for name, (_, row) in zip(names, text, strict=False)},
        below_limit=below,
        plain=False,
    )
    return RawTable(turned, labels is not None, (), cells, table.ragged)
