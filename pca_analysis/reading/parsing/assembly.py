"""A grid of cells as a table, with its names, its text and what to say of them."""

import numpy as np
import pandas as pd

from pca_core.arrays import Mask
from pca_core.errors import InputError

from ...data.dataset import Dataset
from ...data.notices import Notice, listed
from ...data.read_plan import ReadPlan
from ...data.read_settings import ReadSettings
from ..cells import Grid
from ..detect.decimals import Style
from ..detect.grid import plan_grid
from ..table import RawTable, categorical, numbered_names, planned_row, unique_names
from .blocks import ParsePlan, Piece
from .body import read_body


def read_grid(grid: Grid, settings: ReadSettings) -> RawTable:
    """A whole plan is followed. Mere settings are first made into one."""
    if isinstance(settings, ReadPlan):
        plan, skipped = settings, {*settings.skip_rows, *(it.row for it in settings.left_out)}
        body = read_body(grid, _parsing(plan, settings), plan.first_row, plan.last_row, skipped)
    else:
        plan, body = plan_grid(grid, settings)
    if not len(body.numbers):
        raise InputError("The file has no rows of samples; choose one that holds a table.")
    return _assembled(grid, plan, _parsing(plan, settings), body)


def _parsing(plan: ReadPlan, settings: ReadSettings) -> ParsePlan:
    places = np.arange(len(plan.names))
    style = Style(plan.decimal == "comma", np.isin(places, plan.comma_columns), firm=True)
    numeric = ~np.isin(places, plan.text_columns)
    return ParsePlan(
        list(plan.names), numeric, style, settings.missing_codes, plan.aligned, plan.units
    )


def _assembled(grid: Grid, plan: ReadPlan, parse: ParsePlan, body: Piece) -> RawTable:
    text = _text_columns(body, parse)
    used = np.ones(len(plan.names), bool)
    for place, column in text.items():
        used[place] = bool(plan.names[place] or len(column.categories))
    places = np.flatnonzero(used)
    given = np.array(plan.names, object)[places].tolist()
    names = np.empty(len(used), object)
    names[places] = unique_names(given) if plan.header_row else numbered_names(len(given))
    dataset = Dataset(
        name="",
        columns=tuple(names[places]),
        numeric=tuple(names[parse.numeric]),
        numbers=body.numbers,
        text={names[place]: column for place, column in text.items() if used[place]},
        roles={},
        plan=plan,
        file_format=grid.file_format,
        sheets=tuple(grid.sheets),
        below_limit=body.below_limit if len(body.below_limit.rows) else None,
        notices=(*_header_again(plan), *_table_beside(plan, used)),
        row_origins=body.lines,
        column_origins=dict(zip(names[places], (places + 1).tolist(), strict=True)),
    )
    under = [it.row - 1 for it in plan.left_out if it.why == "under the column names"]
    subheadings = tuple(
        np.array(grid.head.row(at) + [""] * len(used), object)[places].tolist()
        for at in under
        if at < len(grid.head)
    )
    named, ragged = bool(plan.header_row), _ragged(body, parse)
    return RawTable(dataset, named, subheadings, body.unreadable, ragged, body.signs, grid.head)


def _text_columns(body: Piece, plan: ParsePlan) -> dict[int, pd.Categorical]:
    others = np.flatnonzero(~plan.numeric).tolist()
    columns = {}
    for index, place in enumerate(others):
        cells = body.text.take(np.arange(index, len(body.text), len(others)))
        columns[place] = _without_dittos(categorical(cells, plan.missing_codes))
    return columns


def _without_dittos(column: pd.Categorical) -> pd.Categorical:
    """A lone " stands for the cell above it."""
    ditto = np.flatnonzero(column.categories == '"')
    if not len(ditto):
        return column
    own = np.where(column.codes == ditto[0], 0, np.arange(len(column)))
    return column[np.maximum.accumulate(own)].remove_unused_categories()


def _header_again(plan: ReadPlan) -> list[Notice]:
    header = planned_row(0, "without data", plan.names).text
    if not any((it.why, it.text) == ("without data", header) for it in plan.left_out):
        return []
    text = (
        "The column names come again further down, and the rows after them are taken as more "
        "samples. If they are another table, put it in a file of its own."
    )
    return [Notice(text, "warning")]


def _table_beside(plan: ReadPlan, used: Mask) -> list[Notice]:
    for gap in np.flatnonzero(~used)[:5].tolist():
        left, right = set(plan.names[:gap]) - {""}, set(plan.names[gap:]) - {""}
        if len(left & right) > max(len(right) / 2, 1):
            text = (
                "The column names come again after an empty column, and are taken as more "
                "variables of the same rows. If they are another table, put it under the first."
            )
            return [Notice(text, "warning")]
    return []


def _ragged(body: Piece, plan: ParsePlan) -> tuple[Notice, ...]:
    lost = "count as missing, since they may stand in the wrong columns"
    return tuple(
        Notice(
            f"{'Row' if len(rows) == 1 else 'Rows'} {listed(list(rows + 1))} of the table "
            f"{'has' if len(rows) == 1 else 'have'} {amount} than {len(plan.names):,} cells; "
            f"{outcome}.",
            "warning",
        )
        for rows, amount, outcome in [
            (body.long, "more", f"the numbers there {lost}"),
            (
                body.short,
                "fewer",
                f"the numbers there {lost}" if plan.aligned else "the last ones count as missing",
            ),
        ]
        if len(rows)
    )
