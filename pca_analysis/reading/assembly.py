"""The samples that were read, with their names, their text and what to say of them."""

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pca_core.arrays import Mask

from ..data.dataset import Dataset
from ..data.notices import Notice, listed
from .blocks import PANDAS_MISSING, ParsePlan, Piece
from .cells import Grid
from .layout import Layout
from .table import RawTable, categorical, left_out, numbered_names, quoted, unique_names


def assembled(grid: Grid, layout: Layout, plan: ParsePlan, body: Piece, plain: bool) -> RawTable:
    text = _text_columns(body, plan)
    used = np.ones(len(layout.names), bool)
    for place, column in text.items():
        used[place] = bool(layout.names[place] or len(column.categories))
    places = np.flatnonzero(used)
    given = np.array(layout.names, object)[places].tolist()
    names = np.empty(len(used), object)
    names[places] = numbered_names(len(given)) if layout.header is None else unique_names(given)

    top = layout.first if layout.header is None else layout.header
    above, under = (
        [row for at in span if at != layout.second_header and any(row := grid.head.row(at))]
        for span in (range(top), range(top + 1, layout.first))
    )
    above = [row for row in above if not row[0].startswith("sep=")]
    dataset = Dataset(
        name="",
        columns=tuple(names[places]),
        numeric=tuple(names[plan.numeric]),
        numbers=body.numbers,
        text={names[place]: column for place, column in text.items() if used[place]},
        roles={},
        understood=msgspec.structs.replace(
            grid.understood,
            decimal="comma" if plan.style.comma else "point",
            header_row=0 if layout.header is None else layout.header + 1,
        ),
        file_format=grid.file_format,
        sheets=tuple(grid.sheets),
        below_limit=body.below_limit if len(body.below_limit.rows) else None,
        notices=(
            *plan.style.notices,
            *left_out(above, "above the table"),
            *left_out(body.remarks, "without data"),
            *_second_table(body, layout),
            *_table_beside(layout, used),
        ),
        plain=plain
        and body.plain
        and layout.first == (layout.header is not None)
        and not (layout.mended or grid.head.mended or plan.missing_codes)
        and bool(used.all() and (plan.style.columns == plan.style.comma).all())
        and len(set(filter(None, given))) == len(list(filter(None, given)))
        and not any(map(_has_pandas_gaps, text.values())),
    )
    subheadings = tuple(np.array(row + [""] * len(used), object)[places].tolist() for row in under)
    named = layout.header is not None
    return RawTable(dataset, named, subheadings, body.unreadable, _ragged(body, plan))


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


def _has_pandas_gaps(column: pd.Categorical) -> bool:
    """Whether pandas would take a label, such as Namibia's NA, as missing."""
    levels = pa.array(column.categories)
    return bool(pc.any(pc.is_in(levels, PANDAS_MISSING.cast(levels.type))).as_py())


def _second_table(body: Piece, layout: Layout) -> list[Notice]:
    if body.next_table:
        text = (
            f"Another table starts at {quoted(' '.join(filter(None, body.next_table)))}, so "
            "everything from there on is left out. To analyse it, put it in a file of its own."
        )
        return [Notice(text, "warning")]
    if layout.names not in body.remarks:
        return []
    text = (
        "The column names come again further down, and the rows after them are taken as more "
        "samples. If they are another table, put it in a file of its own."
    )
    return [Notice(text, "warning")]


def _table_beside(layout: Layout, used: Mask) -> list[Notice]:
    for gap in np.flatnonzero(~used)[:5].tolist():
        left, right = set(layout.names[:gap]) - {""}, set(layout.names[gap:]) - {""}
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
