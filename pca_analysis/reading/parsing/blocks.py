"""Turns blocks of rows into numbers and text, on every core."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pca_core.arrays import Floats, Ints, Mask
from pca_core.errors import InputError
from pca_core.progress import report

from ...data.dataset import BelowLimit
from ..cells import Block, Cells, Lines
from ..detect.decimals import Style
from ..detect.units import without_units
from ..numbers import SIGN, Kind, Kinds, read_numbers
from ..table import NotedCells, new_places
from .clean import read_clean
from .second_table import second_table
from .splitting import split

THREADS = min(os.cpu_count() or 1, 8)
_REMARK = re.compile(r"^[#*`]|^//|^--|: |:$|\S+ \S+ \S+ \S")


@dataclass(frozen=True)
class ParsePlan:
    """How every block is to be read."""

    names: Sequence[str]
    numeric: Mask
    style: Style
    missing_codes: Sequence[str]
    aligned: bool  # parted by spaces, so a short row does not show which cell it lacks
    units: Mapping[int, str]  # by column, where every cell carries one
    finds_remarks: bool = False
    finds_second_table: bool = False


@dataclass(frozen=True)
class Piece:
    """A block's samples. Rows are counted within the piece."""

    numbers: Floats
    text: pa.Array  # the cells of the other columns, row after row
    unreadable: NotedCells
    below_limit: BelowLimit
    signs: NotedCells
    lines: Ints  # where each row stands among the block's lines, some of which are empty
    n_lines: int
    short: Ints
    long: Ints
    remarks: Mapping[int, Sequence[str]]  # the cells of lines that seem to be no samples
    next_table: Sequence[str] = ()  # its first line, if another table ends this one here

    def only(self, kept: Mask) -> "Piece":
        if kept.all():
            return self
        place, below = new_places(kept), self.below_limit
        stays = kept[below.rows]
        return replace(
            self,
            numbers=self.numbers[kept],
            text=self.text.filter(np.repeat(kept, len(self.text) // len(kept))),
            unreadable=self.unreadable.moved(place[self.unreadable.rows], self.unreadable.columns),
            below_limit=BelowLimit(
                place[below.rows[stays]], below.columns[stays], below.limits[stays]
            ),
            signs=self.signs.moved(place[self.signs.rows], self.signs.columns),
            lines=self.lines[kept],
            short=place[self.short[kept[self.short]]],
            long=place[self.long[kept[self.long]]],
        )


def read_pieces(blocks: Iterable[Block], plan: ParsePlan) -> Iterator[Piece]:
    """In order, with only a few blocks in memory at a time."""
    waiting: deque[Future[Piece]] = deque()
    with ThreadPoolExecutor(THREADS) as pool:
        for rows, fraction in blocks:
            waiting.append(pool.submit(_read_rows, rows, plan))
            if len(waiting) > THREADS + 1:
                yield waiting.popleft().result()
            report("Reading the file", fraction)
        while waiting:
            yield waiting.popleft().result()


def _read_rows(rows: Lines | Callable[[], Cells], plan: ParsePlan) -> Piece:
    if not isinstance(rows, Lines):
        return _read_block(rows(), plan)
    one_style = (plan.style.columns[plan.numeric] == plan.style.comma).all()
    clean = read_clean(rows, plan.numeric, plan.style.comma) if one_style else None
    if clean is None:
        return _read_block(split(rows.text, rows.separator), plan)
    none = np.empty(0, np.intp)
    below, count = BelowLimit(none, none, np.empty(0)), len(clean[0])
    return Piece(*clean, NotedCells(), below, NotedCells(), np.arange(count), count, none, none, {})


def _read_block(cells: Cells, plan: ParsePlan) -> Piece:
    width = len(plan.numeric)
    rows = np.arange(len(cells))
    if not (cells.filled.all() and cells.widths.all()):
        rows = np.flatnonzero(cells.per_row(cells.filled))
    if len(rows) * width > 20 * len(cells.text) + 1_000_000:
        raise InputError(
            f"Most rows have far fewer cells than the table's {width:,} columns; check the "
            "separator and the header row."
        )
    grid = cells.rectangle(width, rows)
    values, kinds, dressed = _values(without_units(grid, plan.units), plan)
    if (
        plan.finds_second_table
        and (end := second_table(cells, rows, kinds, plan.names)) is not None
    ):
        return replace(_read_block(cells.before_row(end), plan), next_table=cells.row(end))
    remarks = rows[_remarks(cells, rows, kinds, plan)].tolist() if plan.finds_remarks else []

    short = np.flatnonzero(cells.widths[rows] < width)
    long = np.flatnonzero(cells.widths[rows] > width)
    if len(long):
        long = long[(cells.per_row(cells.filled)[rows] > grid.per_row(grid.filled))[long]]
    shifted = np.concatenate([long, short]) if plan.aligned else long
    values[shifted], kinds[shifted] = np.nan, Kind.EMPTY

    places = np.flatnonzero(plan.numeric)
    odd_rows, odd_columns = np.divmod(np.flatnonzero(kinds > Kind.NUMBER), max(len(places), 1))
    odd_kinds = kinds[odd_rows, odd_columns]
    odd_text = grid.text.take(odd_rows * width + places[odd_columns])
    bad, below = odd_kinds >= Kind.INFINITE, odd_kinds == Kind.BELOW_LIMIT
    limits = values[odd_rows[below], odd_columns[below]]
    values[odd_rows, odd_columns] = np.nan
    text_places = grid.starts[:-1, None] + np.flatnonzero(~plan.numeric)
    return Piece(
        numbers=values,
        text=grid.text.take(text_places.ravel()),
        unreadable=NotedCells(odd_rows[bad], odd_columns[bad], odd_text.filter(bad)),
        below_limit=BelowLimit(odd_rows[below], odd_columns[below], limits),
        signs=_signs(grid, dressed & np.isin(kinds, [Kind.NUMBER, Kind.MISSING]), plan),
        lines=rows,
        n_lines=len(cells),
        short=short,
        long=long,
        remarks={line: cells.row(line) for line in remarks},
    )


def _signs(grid: Cells, dressed: Mask, plan: ParsePlan) -> NotedCells:
    rows, columns = np.nonzero(dressed)
    cells = grid.text.take(rows * len(plan.numeric) + np.flatnonzero(plan.numeric)[columns])
    coded = cells.dictionary_encode()
    signs = pc.struct_field(pc.extract_regex(coded.dictionary, SIGN), "sign").take(coded.indices)
    signed = np.asarray(signs.is_valid())
    return NotedCells(rows[signed], columns[signed], signs.filter(signed))


def _values(grid: Cells, plan: ParsePlan) -> tuple[Floats, Kinds, Mask]:
    """Of the numeric columns alone; and which of their cells are no bare numbers."""
    wanted = np.tile(plan.numeric, len(grid))
    comma = wanted & np.tile(plan.style.columns, len(grid))
    if grid.typed is not None:
        comma &= ~grid.typed
    values, kinds, dressed = read_numbers(grid.text, wanted & ~comma, False, plan.missing_codes)
    if comma.any():
        more_values, more_kinds, also = read_numbers(grid.text, comma, True, plan.missing_codes)
        values, kinds = np.where(comma, more_values, values), kinds | more_kinds
        dressed |= also
    shape = len(grid), np.count_nonzero(plan.numeric)
    return (
        values[wanted].reshape(shape),
        kinds[wanted].reshape(shape),
        dressed[wanted].reshape(shape),
    )


def _remarks(cells: Cells, rows: Ints, kinds: Kinds, plan: ParsePlan) -> list[int]:
    """Which of `rows` are comments, footnotes or the header again, rather than samples."""
    width = len(plan.numeric)
    numbers = np.einsum("ij->i", kinds == Kind.NUMBER, dtype=np.int32)
    silent = (numbers == 0) & plan.numeric.any()
    silent[silent] = ~(kinds[silent] == Kind.MISSING).any(axis=1)
    suspects = 2 * numbers < plan.numeric.sum()
    first_cells = cells.text.take(cells.starts[rows[suspects]])
    suspects[suspects] = np.asarray(pc.match_substring_regex(first_cells, "^#|:$"))
    suspects |= silent
    after_a_gap = np.diff(rows, prepend=-1) > 1
    stub = after_a_gap & (cells.widths[rows] <= 2) & (width > 4)
    suspects |= stub
    if plan.names[-1]:
        last = cells.text.take(cells.starts[rows + 1] - 1)
        suspects |= np.asarray(pc.equal(last, plan.names[-1]))
    found = []
    for index in np.flatnonzero(suspects):
        row = cells.row(rows[index])
        said = [cell for cell in row if cell]
        lone = len(said) == 1 and width > 2
        if (
            row == plan.names[-len(row) :]
            or stub[index]
            or (row[0].startswith("#") and (silent[index] or len(row) != width))
            or (silent[index] and len(row) < width and (len(said) <= 2 or plan.aligned))
            or (silent[index] and lone and (kinds[index] == Kind.WORD).any())
            or (silent[index] and (lone or len(row) != width) and _REMARK.search(" ".join(said)))
            or (2 * len(said) <= width and said[0].endswith(":"))
        ):
            found.append(int(index))
    return found
