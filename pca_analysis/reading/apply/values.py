"""Turns cells into the values that the plan says they stand for."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pca_core.arrays import Floats

from ...data.missing_codes import holds_code
from ..notations import read_notation
from ..numbers import Kind, read_either_style
from ..table import DASHES, NotedCells, RawTable, categorical, labels_of
from ..vocabulary import spelling


def with_notations(table: RawTable) -> RawTable:
    """Changes `numbers` in place, since it may be too large to copy."""
    dataset, plan, signs, cells = table.dataset, table.plan, table.signs, table.unreadable
    if plan.dash == "zero":
        dashes = np.asarray(pc.is_in(signs.text, DASHES))
        dataset.numbers[signs.rows[dashes], signs.columns[dashes]] = 0
    converted: dict[str, Floats] = {}
    unread = np.ones(len(cells.rows), bool)
    for name, notation in plan.notations.items():
        comma = plan.decimal_of(name) == "comma"
        if name in dataset.text:
            column = dataset.text[name]
            levels = read_notation(pa.array(column.categories, pa.string()), notation, comma)
            converted[name] = np.append(levels.values, np.nan)[column.codes]
        elif notation == "percent":
            place = dataset.position[name]
            written = np.asarray(pc.equal(signs.text, "%")) & (signs.columns == place)
            dataset.numbers[signs.rows[written], place] /= 100
        else:
            own = np.flatnonzero(cells.columns == dataset.position[name])
            values, kinds, _ = read_notation(cells.text.take(own), notation, comma)
            dataset.numbers[cells.rows[own], cells.columns[own]] = values
            unread[own] = kinds > Kind.MISSING
    left = NotedCells(cells.rows[unread], cells.columns[unread], cells.text.filter(unread))
    as_text = {
        name: categorical(labels_of(dataset, name))
        for name in (dataset.numeric if plan.column_types else ())
        if plan.chosen_for(name, plan.column_types)[-1:] == ["text"]
    }
    return without_named_codes(replace(table, unreadable=left).with_columns(converted, as_text))


def without_named_codes(table: RawTable) -> RawTable:
    """The codes that the settings give, for the whole table or as COLUMN=CODE."""
    dataset, plan = table.dataset, table.plan
    text = dict(dataset.text)
    for entry in plan.missing_codes:
        column, _, codes = entry.rpartition("=")
        names = [it for it in dataset.columns if column in plan.names_of(it)] if column else []
        # A comma before a minus sign is no decimal mark, so it parts two codes.
        for code in map(str.strip, re.split(r",(?=\s*-)", codes)):
            (value,), (kind,), _ = read_either_style(pa.array([code], pa.string()))
            places = [dataset.position[name] for name in names if name in dataset.position]
            for cells in [dataset.numbers[:, at] for at in places] if column else [dataset.numbers]:
                if kind == Kind.NUMBER:
                    cells[holds_code(cells, value)] = np.nan
            for name in (it for it in names if it in text and code in text[it].categories):
                text[name] = text[name].remove_categories(pd.Index([code]))
    return table.changed(text=text)


def without_planned_codes(table: RawTable) -> RawTable:
    dataset = table.dataset
    for code in table.plan.codes:
        for name in code.columns:
            column = dataset.numbers[:, dataset.position[name]]
            column[holds_code(column, code.value)] = np.nan
    return table


def with_new_labels(table: RawTable) -> RawTable:
    dataset, plan = table.dataset, table.plan
    text = {}
    for name in dataset.columns if plan.relabel else ():
        if changes := plan.chosen_for(name, plan.relabel):
            column = _as_levels(table, name)
            merged = categorical([relabelled(level, changes) for level in column.categories])
            codes = np.append(merged.codes, -1)[column.codes]
            text[name] = pd.Categorical.from_codes(codes, merged.categories)
    return table.with_columns({}, text)


def relabelled(level: str, changes: list[str]) -> str:
    """Each change is OLD|NEW, and may rename what an earlier one made."""
    for change in changes:
        if change.startswith(f"{level}|"):
            level = change[len(level) + 1 :].strip()
    return level


def with_orders(table: RawTable) -> RawTable:
    """An ordered column is both: its labels for a group, and 1, 2, 3, ... for a variable."""
    numbers, text = {}, {}
    for name, order in table.plan.orders.items():
        column = _as_levels(table, name)
        rank = {spelling(level): float(at) for at, level in enumerate(order, 1)}
        rank |= {level: float(at) for at, level in enumerate(order, 1)}
        ranks = np.array([rank.get(it, rank.get(spelling(it), np.nan)) for it in column.categories])
        if name not in table.dataset.text and np.isnan(ranks).all():
            continue  # the answers are numbered already
        numbers[name] = np.append(ranks, np.nan)[column.codes]
        text[name] = column.reorder_categories(column.categories[np.argsort(ranks, kind="stable")])
    return table.with_columns(numbers, text)


def _as_levels(table: RawTable, name: str) -> pd.Categorical:
    dataset = table.dataset
    return dataset.text[name] if name in dataset.text else categorical(labels_of(dataset, name))
