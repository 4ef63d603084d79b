"""Parses the rows of a grid into one block of numbers, with the text beside it."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa

from pca_core.arrays import Floats

from ...data.dataset import BelowLimit
from ..cells import Grid
from ..size import check_cells
from ..table import NotedCells
from .blocks import ParsePlan, Piece, read_pieces


def read_body(
    grid: Grid,
    parse: ParsePlan,
    first_row: int,
    last_row: int | None,
    skipped: Collection[int],
    kept: Collection[int] = (),
) -> Piece:
    """Here and in the result, rows and lines are those of the file, counted from 1."""
    most_rows = max(min(grid.most_rows, last_row or grid.most_rows) - first_row + 1, 0)
    check_cells(most_rows, len(parse.names))
    above = min(first_row - 1, len(grid.head))
    start = grid.head.from_row(above)

    def pieces() -> Iterator[Piece]:
        before = above
        for piece in read_pieces(chain([(lambda: start, 0.0)], grid.rest()), parse):
            lines = piece.lines + before + 1
            remarks = {
                row: cells
                for line, cells in piece.remarks.items()
                if (row := line + before + 1) not in kept and row not in skipped
            }
            wanted = lines >= first_row
            if skipped or remarks:
                wanted &= ~np.isin(lines, [*skipped, *remarks])
            before += piece.n_lines
            piece = replace(piece, lines=lines, n_lines=before, remarks=remarks)
            yield piece.only(wanted if last_row is None else wanted & (lines <= last_row))
            if piece.next_table or (last_row is not None and before >= last_row):
                return

    return _joined(pieces(), most_rows, int(parse.numeric.sum()))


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

    def joined(parts: list[tuple[int, NotedCells]]) -> NotedCells:
        return NotedCells(
            np.concatenate([cells.rows + start for start, cells in parts]),
            np.concatenate([cells.columns for _, cells in parts]),
            pa.concat_arrays([cells.text for _, cells in parts]),
        )

    return Piece(
        numbers=numbers[:end],
        text=pa.concat_arrays([piece.text for _, piece in kept]),
        unreadable=joined([(start, piece.unreadable) for start, piece in kept]),
        signs=joined([(start, piece.signs) for start, piece in kept]),
        below_limit=BelowLimit(
            np.concatenate([piece.below_limit.rows + start for start, piece in kept]),
            np.concatenate([piece.below_limit.columns for _, piece in kept]),
            np.concatenate([piece.below_limit.limits for _, piece in kept]),
        ),
        lines=np.concatenate([piece.lines for _, piece in kept]),
        n_lines=kept[-1][1].n_lines,
        remarks={row: cells for _, piece in kept for row, cells in piece.remarks.items()},
        short=np.concatenate([piece.short + start for start, piece in kept]),
        long=np.concatenate([piece.long + start for start, piece in kept]),
        next_table=kept[-1][1].next_table,
    )
