"""What is wrong with the cells however they are read, and settings that had nothing to act on."""

import re
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from ..data.dataset import Dataset
from ..data.notices import Fix, Notice, counted, listed
from . import vocabulary
from .dates import looks_like
from .numbers import INFINITY
from .table import DASHES, RawTable, quoted

_NUMBER = r"[-+]?\d+([.,]\d+)?"
_MEASUREMENT = re.compile(rf"{_NUMBER}( ?[^\W\d][\w/]{{0,5}}| ?°[CF])?")
# Never a label, however often it repeats: 4.1 ± 0.2, 4.1 (0.2) and a lap of 4:07.3.
_COMPOUND = re.compile(
    rf"{_NUMBER} ?((±|\+/?-) ?{_NUMBER}\D{{0,3}}|\(\d+[.,]\d+\))|\d\d?:\d\d[.,]\d+"
)


def fault_notices(table: RawTable, names_in_file: Sequence[str]) -> list[Notice]:
    if table.dataset.is_matrix:  # half a matrix is rightly ragged
        return []
    return [
        *cell_notices(table),
        *_currencies(table),
        *_lost_numbers(table.dataset),
        *_unranked(table.dataset),
        *_unknown_columns(table.dataset, names_in_file),
    ]


def cell_notices(table: RawTable) -> list[Notice]:
    return [*table.ragged, *_unreadable(table)]


def is_compound(name: str, column: pd.Categorical) -> bool:
    word = vocabulary.words(name)
    labels = vocabulary.ID.fullmatch(word) or vocabulary.CLASS.fullmatch(word) or "stamp" in word
    return not labels and looks_like(_COMPOUND, column)


def _unreadable(table: RawTable) -> Iterator[Notice]:
    cells, names = table.unreadable, table.dataset.numeric
    stays = ~np.isin(cells.rows, table.dataset.summary_rows)  # their labels
    cells = cells.moved(np.where(stays, cells.rows, -1), cells.columns)
    if not (count := len(cells.rows)):
        return
    places = [
        f"{quoted(text)} (row {row + 1:,} of {names[column]})"
        for text, row, column in zip(
            cells.text[:3].to_pylist(), cells.rows, cells.columns, strict=False
        )
    ]
    if count > len(places):
        places.append(f"{count - len(places):,} more")
    cause = "is not a number and counts" if count == 1 else "are not numbers and count"
    text = f"{counted(count, 'cell')} {cause} as missing: {listed(places)}."
    if pc.any(pc.match_substring_regex(cells.text, INFINITY)).as_py():
        text += " An infinite value usually comes from a division by zero or the log of zero."
    yield Notice(text, "warning")


def _currencies(table: RawTable) -> Iterator[Notice]:
    signs = table.signs
    if len(signs.text.unique()) < 2:
        return
    found = pd.DataFrame({"column": signs.columns, "sign": signs.text.to_pandas()})
    found = found[~found["sign"].isin(DASHES.to_pylist())].drop_duplicates()
    for _, own in found.groupby("column"):
        if len(own) > 1:
            name = table.dataset.numeric[own["column"].iloc[0]]
            text = f"{name} mixes {listed(list(own['sign']))}, and nothing is converted."
            yield Notice(text, "warning", (Fix(f"Ignore {name}", {"+roles": [[name, "ignored"]]}),))


def _lost_numbers(dataset: Dataset) -> Iterator[Notice]:
    """Columns of text that look like measurements: '12 kg', or numbers among many words."""
    lost, mixed = [], []
    for name, column in dataset.text.items():
        role, levels = dataset.roles[name], list(column.categories[:100])
        if (name, role) == (dataset.columns[0], "id") or name in dataset.position:
            continue
        if is_compound(name, column):
            lost.append(f"{name} (as in {quoted(levels[0])})")
            continue
        words = [it for it in levels if not re.fullmatch(_NUMBER, it)]
        if vocabulary.names_ids(name) or not words or len(levels) < 4 - (role != "group"):
            continue
        if 2 * len(words) < len(levels):
            mixed.append(name)
        elif role == "group" or 3 * sum(map(bool, map(_MEASUREMENT.fullmatch, levels))) <= len(
            levels
        ):
            continue
        lost.append(f"{name} (as in {quoted(words[0])})")
    if lost:
        text = (
            f"Read as text: {listed(lost, 3)}. To analyse such a column, leave only numbers in it."
        )
        fix = Fix("Count the words as missing", {"+column_types": [[it, "number"] for it in mixed]})
        yield Notice(text, "warning", (fix,) if mixed else ())


def _unranked(dataset: Dataset) -> Iterator[Notice]:
    left: dict[str, None] = {}
    for name in (it for it in dataset.text if it in dataset.position):
        column = dataset.text[name]
        unranked = np.isnan(dataset.numbers[:, dataset.position[name]]) & (column.codes >= 0)
        left |= dict.fromkeys(map(quoted, column[unranked].unique()))
    if left:
        yield Notice(
            f"Outside the order of levels, and so missing as numbers: {listed(list(left))}."
        )


def _unknown_columns(dataset: Dataset, names_in_file: Sequence[str]) -> Iterator[Notice]:
    plan = dataset.plan
    for setting in ("rename", "relabel", "level_order", "column_types", "column_decimals"):
        if pairs := getattr(plan, setting):
            known = {*dataset.columns, *names_in_file, *plan.names}
            if absent := [name for name, _ in pairs if name not in known]:
                text = f"There is no column {listed(absent)} for {setting.replace('_', ' ')}."
                rest = [list(pair) for pair in pairs if pair[0] in known]
                yield Notice(text, "warning", (Fix("Forget it", {setting: rest}),))
