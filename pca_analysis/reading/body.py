"""Reads a whole grid by a plan made from its first rows, and again if the rest proves it wrong."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pca_core.arrays import Floats, Mask
from pca_core.errors import InputError

from ..data.dataset import BelowLimit
from ..data.notices import Fix, Notice
from ..data.read_settings import ReadSettings
from . import vocabulary
from .assembly import assembled
from .blocks import ParsePlan, Piece, read_pieces
from .cells import Cells, Grid
from .decimals import guess_style, revised_style
from .layout import Layout, find_layout
from .numbers import Kind, read_either_style
from .size import check_cells
from .table import RawTable, Unreadable, quoted, with_notices
from .totals import without_totals
from .units import find_units, without_units

SAMPLED_CELLS = 40_000


def read_grid(grid: Grid, settings: ReadSettings) -> RawTable:
    separator = grid.understood.separator
    layout = find_layout(grid.head, msgspec.structs.replace(settings, separator=separator))
    width = len(layout.names)
    check_cells(grid.most_rows - layout.first, width)
    start = grid.head.from_row(layout.first)
    rows = np.flatnonzero(start.per_row(start.filled))
    sample = start.rectangle(width, rows[: max(SAMPLED_CELLS // width, 3)])
    units = find_units(sample, layout.names)
    sample = without_units(sample, units)
    numeric, coded = _column_types(sample, layout, settings)
    style = guess_style(sample, numeric, separator, settings)
    aligned = separator == "spaces" and not layout.triangular
    plan = ParsePlan(layout.names, numeric, style, settings.missing_codes, aligned, units)

    def read(plan: ParsePlan) -> Piece:
        pieces = read_pieces(chain([(lambda: start, 0.0)], grid.rest()), plan)
        return _joined(pieces, grid.most_rows - layout.first, int(plan.numeric.sum()))

    body = read(plan)
    style = revised_style(style, numeric, body.numbers, body.unreadable)
    if style is not plan.style and (settings.decimal is None or style.comma == plan.style.comma):
        plan = replace(plan, style=style)
        del body
        body = read(plan)
    numeric = _revised_types(body, plan) & ~coded
    if (numeric != plan.numeric).any():
        plan = replace(plan, numeric=numeric)
        del body
        body = read(plan)
    if not len(body.numbers):
        raise InputError("The file has no rows of samples; choose one that holds a table.")
    table = without_totals(assembled(grid, layout, plan, body, plain=not (coded.any() or units)))
    if layout.doubtful and settings.header_row is None:
        notice = Notice(
            f"The row {quoted(' '.join(layout.names))} is taken as the column names.",
            fixes=(Fix("Read it as a sample", {"header_row": 0}),),
        )
        return replace(table, dataset=with_notices(table.dataset, notice))
    return table


def _column_types(sample: Cells, layout: Layout, settings: ReadSettings) -> tuple[Mask, Mask]:
    """Which columns hold numbers, and which hold ids that would be spoilt as numbers."""
    width = len(layout.names)
    kinds = read_either_style(sample.text, settings.missing_codes).kinds.reshape(-1, width)
    words: Mask = kinds == Kind.WORD
    numbers = np.isin(kinds, [Kind.NUMBER, Kind.BELOW_LIMIT, Kind.INFINITE])
    if numbers.any():
        words[numbers.sum(axis=1) == 0] = False  # rows of annotations
    numeric = np.asarray(numbers.sum(axis=0) >= words.sum(axis=0))
    numeric &= (kinds != Kind.EMPTY).any(axis=0) | (np.array(layout.names, object) != "")

    fragile: Mask = np.asarray(pc.match_substring_regex(sample.text, r"^(0\d+|\d{16,})$"))
    coded = np.zeros(width, bool)
    doubtful = (fragile.reshape(-1, width) | words).any(axis=0)
    for column in np.flatnonzero(doubtful & numeric):
        name = vocabulary.words(layout.names[column])
        labelled = vocabulary.ID.fullmatch(name) or vocabulary.CODE.fullmatch(name)
        coded[column] = bool(labelled) or (column == 0 and bool(fragile[::width].any()))
    return numeric & ~coded, coded


def _revised_types(body: Piece, plan: ParsePlan) -> Mask:
    """A column is numeric unless, over all its rows, it has more words than numbers."""
    numeric = plan.numeric.copy()
    places, others = np.flatnonzero(plan.numeric), np.flatnonzero(~plan.numeric)
    n_rows = len(body.numbers)
    if len(body.unreadable.rows):
        words = read_either_style(body.unreadable.text).kinds == Kind.WORD
        present = ~np.isnan(body.numbers)
        words &= np.asarray(present.any(axis=1))[body.unreadable.rows]  # not rows of annotations
        numbers = present.sum(axis=0) + np.bincount(body.below_limit.columns, None, len(places))
        numeric[places] = np.bincount(body.unreadable.columns[words], None, len(places)) <= numbers
    lengths = np.asarray(pc.binary_length(body.text))
    filled = np.flatnonzero(lengths > 0)
    if len(filled) and n_rows:
        spread = np.random.default_rng(0).choice(filled, min(len(filled), 5000), replace=False)
        by_column = lengths.reshape(n_rows, -1).T
        rare = np.flatnonzero([np.count_nonzero(column) < 50 for column in by_column])
        column, row = np.nonzero(by_column[rare])
        cells = np.union1d(spread, row * len(others) + rare[column])
        kinds = read_either_style(body.text.take(cells), plan.missing_codes).kinds
        votes = (kinds == Kind.NUMBER).astype(int) - (kinds == Kind.WORD)
        numeric[others] = np.bincount(cells % len(others), votes, len(others)) > 0
    return numeric


def _joined(pieces: Iterable[Piece], most_rows: int, width: int) -> Piece:
    """One piece, with the numbers written straight into their final place."""
    numbers: Floats = np.empty((most_rows, width))
    kept: list[tuple[int, Piece]] = []
    end = 0
    for piece in pieces:
        start, end = end, end + len(piece.numbers)
        if end > len(numbers):
            numbers = np.concatenate([numbers[:start], np.empty((end, width))])
        numbers[start:end] = piece.numbers
        kept.append((start, replace(piece, numbers=np.empty(0))))
        if piece.next_table:
            break
    return Piece(
        numbers=numbers[:end],
        text=pa.concat_arrays([piece.text for _, piece in kept]),
        unreadable=Unreadable(
            np.concatenate([piece.unreadable.rows + start for start, piece in kept]),
            np.concatenate([piece.unreadable.columns for _, piece in kept]),
            pa.concat_arrays([piece.unreadable.text for _, piece in kept]),
        ),
        below_limit=BelowLimit(
            np.concatenate([piece.below_limit.rows + start for start, piece in kept]),
            np.concatenate([piece.below_limit.columns for _, piece in kept]),
            np.concatenate([piece.below_limit.limits for _, piece in kept]),
        ),
        remarks=[row for _, piece in kept for row in piece.remarks],
        short=np.concatenate([piece.short + start for start, piece in kept]),
        long=np.concatenate([piece.long + start for start, piece in kept]),
        plain=all(piece.plain for _, piece in kept),
        next_table=kept[-1][1].next_table,
    )
