"""A long table as one row a sample and one column a variable."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from pca_core.arrays import Ints
from pca_core.errors import InputError

from ...data.dataset import Dataset
from ...data.notices import Fix, Notice, counted, listed
from ..size import check_cells
from ..table import RawTable, categorical, labels_of, number_label, quoted, unique_names
from ..vocabulary import spelling, words
from .replicates import averaged


def level_codes(dataset: Dataset, name: str) -> Ints:
    """Each row's level, numbered in order of appearance; -1 where it has none."""
    if name in dataset.text:
        codes = dataset.text[name].codes
        values = np.where(codes < 0, np.nan, codes)
    else:
        values = dataset.numbers[:, dataset.position[name]]
    return pd.factorize(values)[0]


def combined(keys: Sequence[Ints]) -> Ints:
    """One code for each combination, in order of appearance."""
    codes = np.zeros(len(keys[0]), np.intp)
    for key in keys:
        codes = pd.factorize(codes * (key.max() + 2) + key + 1)[0]
    return codes


def pivoted(table: RawTable) -> RawTable:
    """Further columns are kept if they have one value for each sample."""
    *ids, name, value = long_columns(table)
    unplaced = level_codes(table.dataset, name) < 0
    unplaced |= np.all([level_codes(table.dataset, it) < 0 for it in ids], axis=0)
    if unplaced.all():
        raise InputError(f"No row has both {listed(ids)} and {name}; choose other columns.")
    table = table.without_rows(table.dataset.row_origins[unplaced].tolist())
    dataset = table.dataset
    rows = combined([level_codes(dataset, it) for it in ids])
    unit = _mixed_unit(dataset, name)
    columns = combined([level_codes(dataset, it) for it in (name, unit) if it])
    firsts, name_rows = (np.unique(it, return_index=True)[1] for it in (rows, columns))
    check_cells(len(firsts), len(name_rows))

    others = [it for it in dataset.columns if it not in (name, value, unit)]
    codes = {it: level_codes(dataset, it) for it in others}
    kept = [
        it for it in others if (codes[it] == codes[it][firsts][rows]).all() and codes[it].max() >= 0
    ]
    text = {it: dataset.text[it][firsts] for it in kept if it in dataset.text}
    if len(ids) > 1:
        parts = zip(*(np.array(labels_of(dataset, it), object)[firsts] for it in ids), strict=True)
        joint = unique_names([*kept, " ".join(ids)])[-1]
        text, kept = {joint: categorical(list(map(" ".join, parts))), **text}, [joint, *kept]
    beside = [it for it in kept if it not in text]
    names = unique_names([*kept, *_labels(dataset, name, unit, name_rows)])

    means, counts, notices = averaged(table, value, rows, columns, names[len(kept) :])

    def place(old_rows: Ints, old_columns: Ints) -> tuple[Ints, Ints]:
        row, column = rows[old_rows], columns[old_rows]
        stays = (old_columns == dataset.position[value]) & (counts[row, column] == 0)
        return row, np.where(stays, column + len(beside), -1)

    notices += _losses(
        dataset, counts, int(unplaced.sum()), [it for it in others if it not in kept]
    )
    notices += [notice for it in (*ids, name) for notice in _misspelt(dataset, it)]
    if unit:
        said = "A variable comes in several units, which are kept apart. Convert them to one unit."
        notices.append(Notice(said, "warning"))
    extra = dataset.numbers[firsts][:, [dataset.position[it] for it in beside]]
    return (
        replace(table, named=True)
        .with_cells_moved(place)
        .changed(
            columns=names,
            numeric=(*beside, *names[len(kept) :]),
            numbers=np.hstack([extra, means]),
            text=text,
            notices=(*dataset.notices, *notices),
            row_origins=dataset.row_origins[firsts],
            column_origins={it: at for it, at in dataset.column_origins.items() if it in kept},
        )
    )


def _labels(dataset: Dataset, name: str, unit: str | None, rows: Ints) -> list[str]:
    if name in dataset.text:
        labels = list(dataset.text[name][rows])
    else:
        labels = [number_label(it) for it in dataset.numbers[rows, dataset.position[name]]]
    if not unit:
        return labels
    pairs = zip(labels, dataset.text[unit][rows], strict=True)
    return [f"{label} ({its})" if isinstance(its, str) else label for label, its in pairs]


def long_columns(table: RawTable) -> list[str]:
    dataset, plan = table.dataset, table.plan
    if len(set(plan.long)) < max(len(plan.long), 3):
        raise InputError("A long table needs three different columns, as ID,NAME,VALUE.")
    known = {
        name: column for column in dataset.columns for name in (column, *plan.names_of(column))
    }
    if absent := [name for name in plan.long if name not in known]:
        raise InputError(
            f"There is no column {absent[0]!r}; there are {listed(dataset.columns, 12)}."
        )
    if known[plan.long[-1]] not in dataset.position:
        raise InputError(f"{plan.long[-1]!r} holds text; name the column of values last.")
    return [known[name] for name in plan.long]


def _mixed_unit(dataset: Dataset, name: str) -> str | None:
    """A column of units, if it gives one variable more than one of them."""
    for column, units in dataset.text.items():
        if words(column) in ("unit", "units") and (known := units.codes >= 0).any():
            names = level_codes(dataset, name)[known]
            if combined([names, level_codes(dataset, column)[known]]).max() >= len(set(names)):
                return column
    return None


def _losses(dataset: Dataset, counts: Ints, unplaced: int, dropped: list[str]) -> list[Notice]:
    notices = []
    if repeats := int((counts > 1).sum()):
        text = f"Repeated measurements are averaged, in {counted(repeats, 'cell')} of the table."
        notices.append(Notice(text, "warning"))
    if unplaced:
        text = f"Left out {counted(unplaced, 'row')} without a sample or a variable's name."
        notices.append(Notice(text, "warning"))
    if dropped := [it for it in dropped if level_codes(dataset, it).max() >= 0]:
        notices.append(Notice(f"Left out {listed(dropped)}, with several values for one sample."))
    return notices


def _misspelt(dataset: Dataset, name: str) -> list[Notice]:
    """Co and CO may be two things, so spellings are merged only on request."""
    levels = list(dataset.text[name].categories) if name in dataset.text else []
    first = {spelling(level): level for level in reversed(levels)}
    pairs = [(it, first[spelling(it)]) for it in levels if it != first[spelling(it)]]
    if not pairs:
        return []
    shown = listed([f"{quoted(one)} beside {quoted(other)}" for one, other in pairs], 3)
    fix = Fix("Merge them", {"+relabel": [[name, "|".join(pair)] for pair in pairs]})
    return [Notice(f"{name} has {shown}, which are kept apart.", "warning", (fix,))]
