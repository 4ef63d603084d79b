"""Where the column names are and where the samples start, judged from a file's first rows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from pca_core.arrays import Ints
from pca_core.errors import InputError

from ...data.read_settings import ReadSettings
from .. import vocabulary
from ..cells import Cells
from ..numbers import Kind
from .first_rows import FirstRows, could_be_a_sample, describe, is_heading, numbers_are_names


@dataclass(frozen=True)
class Layout:
    header: int | None  # rows are counted from 0
    first: int  # the first row of samples
    names: list[str]  # one a column, blank where the file gives none
    triangular: bool = False
    doubtful: bool = False  # whether the header, being a few plain numbers, could be a sample
    second_header: int | None = None  # a row that is joined to the header's names
    failed: int | None = None  # an early row of one word, which could also end the headings


def find_layout(head: Cells, settings: ReadSettings) -> Layout:
    filled = head.per_row(head.filled)
    if not filled.any():
        raise InputError("The file is empty; choose one that holds a table.")
    if triangle := _triangle(head, np.flatnonzero(filled), settings):
        return triangle
    rows = describe(head, filled, settings)
    headings = _headings(rows, aligned=settings.separator == "spaces")
    failed = [row for row in headings[1:] if _is_a_failed_sample(rows, row, headings[0])]
    headings = [row for row in headings if row not in failed]
    if settings.header_row is None:
        header = _best_heading(rows, headings)
    elif settings.header_row == 0:
        header = None
    elif settings.header_row <= len(head) and filled[settings.header_row - 1]:
        header = settings.header_row - 1
    else:
        raise InputError(f"Row {settings.header_row} is empty; choose another header row.")

    first = _first_sample(rows, header, headings)
    body = np.flatnonzero(filled[first:]) + first
    if not len(body):
        raise InputError("The file has column names but no rows under them; add the samples.")
    counts = np.bincount(head.widths[body], filled[body])
    width = len(counts) - 1 - int(counts[::-1].argmax())
    if header is None:
        return Layout(None, first, [""] * width)
    last_cells = head.starts[body[head.widths[body] == width] + 1] - 1
    given = head.row(header)
    names = _fitted_names(given, width, last_is_used=bool(head.filled[last_cells].any()))
    for other in (header - 1, header + 1):
        if not 0 <= other < first:
            continue
        # pandas names each level of its columns in the corner, and its index in a row below.
        index, *rest = head.row(first - 1) or [""]
        second = head.row(other)
        own = [index, *names[1:]] if index and not any(rest) else names
        second = ["", *second[1:]] if index and not any(rest) else second
        if joined := _joined_names(own, second, other < header):
            return Layout(header, first, joined, second_header=other)
    doubtful = len(given) == width and could_be_a_sample(rows, header, width)
    return Layout(header, first, names, doubtful=doubtful, failed=max(failed, default=None))


def _joined_names(names: list[str], other: list[str], is_above: bool) -> list[str] | None:
    """Repeated names that a second row tells apart, as x, y, x, y under Left and Right."""

    def repeats(row: list[str]) -> bool:
        return len(set(row) - {""}) < len(row) - row.count("")

    beside = list(zip(names, other, strict=False))[1:]
    fills_blanks = any(other[1:]) and not any(name and cell for name, cell in beside)
    if fills_blanks and not is_above and len(other) == len(names):
        return [name or cell for name, cell in zip(names, other, strict=True)]
    if not repeats(names) or len(other) != len(names) or (names[0] and other[0]):
        return None
    if any(vocabulary.SAMPLE.fullmatch(vocabulary.words(name)) for name in names[1:5]):
        return None  # replicates in columns, whose other row is their group
    counts = Counter(names)
    upper, lower = (other, names) if is_above else (names, other)
    joined, span = [], ""
    for name, top, bottom in zip(names, upper, lower, strict=True):
        span = top or span  # a merged cell is saved in its first column only
        joined.append(name if name and counts[name] == 1 else f"{span} {bottom}".strip())
    return None if repeats(joined) else joined


def _triangle(head: Cells, rows: Ints, settings: ReadSettings) -> Layout | None:
    """The lower half of a matrix, where each row is one cell longer than the one before."""
    widths = head.widths[rows]
    start = int(np.flatnonzero(np.diff(widths) != 1).max(initial=-1)) + 1
    if len(rows) - start < 3 or widths[start] > 2 or start > 1:
        return None
    header, width = int(rows[0]) if start else None, int(widths[-1])
    if settings.header_row not in (None, 0 if header is None else header + 1):
        return None
    names = [""] * width if header is None else _fitted_names(head.row(header), width, True)
    return Layout(header, int(rows[start]), names, triangular=True)


def _fitted_names(given: list[str], width: int, last_is_used: bool) -> list[str]:
    names = list(given)
    if names[0] == "#" and len(names) == width + 1:  # as numpy.savetxt writes a header
        del names[0]
    elif not names[0].startswith("# of"):
        names[0] = names[0].removeprefix("# ")
    while len(names) > width and not names[-1]:
        names.pop()
    if len(names) == width - 1 and last_is_used:  # R leaves the row names without a heading
        return ["rowname", *names]
    return names + [""] * (width - len(names))


def _headings(rows: FirstRows, aligned: bool) -> list[int]:
    """The rows that could hold the column names."""
    opening = np.flatnonzero(rows.full & ~rows.comment)[:1]
    wordy = rows.full & (rows.words > 2 * rows.numbers)
    # Further down, a word among numbers is more likely a bad cell than a name.
    wordy[opening] |= (2 * rows.words >= np.maximum(rows.numbers, 1))[opening]
    # R numbers the rows of a table of categories in a column that has no name.
    names_only_text = (rows.kinds[:, rows.numeric] == Kind.EMPTY).all(axis=1)
    names_only_text &= (rows.kinds[:, ~rows.numeric] == Kind.WORD).all(axis=1)
    wordy[opening] |= names_only_text[opening]
    data = rows.full & ~wordy & ~rows.comment & (rows.numbers > 0)
    if not data.any():
        return opening.tolist() or [int(rows.full.argmax())]

    # Headings end where three rows of numbers follow one another.
    telling = np.flatnonzero(data | wordy)
    runs = np.convolve(data[telling], np.ones(3))[2:] * data[telling]
    end = telling[runs.argmax()]
    distinct = {tuple(rows.cells.row(row)): int(row) for row in np.flatnonzero(wordy[:end])[::-1]}
    headings = sorted(distinct.values())
    if aligned:  # where spaces part the cells, any sentence looks like a header
        width = rows.cells.widths[end]
        slack = rows.cells.widths - rows.comment.astype(int) - width
        headings = [
            row for row in headings if slack[row] == 0 or rows.cells.widths[row] == width - 1
        ]
    start, *below = np.flatnonzero(data)[:50].tolist()
    named = any(_merit(rows, row) > 0.6 * rows.cells.widths[start] for row in headings)
    if below and not named and numbers_are_names(rows, start, below):
        return sorted([*headings, start])
    return headings


def _is_a_failed_sample(rows: FirstRows, row: int, top: int) -> bool:
    """One word throughout, such as 'failed', under rows of numbers."""
    words = {
        cell
        for cell, kind in zip(rows.cells.row(row)[1:], rows.kinds[row, 1:], strict=False)
        if kind == Kind.WORD
    }
    return len(words) == 1 and bool(rows.numbers[top + 1 : row].any()) and rows.words[row] > 1


def _first_sample(rows: FirstRows, header: int | None, headings: list[int]) -> int:
    if header is None:
        sparse = rows.fitting & (rows.numbers > 0) & (rows.words == 0)
        return int(
            (sparse | (rows.full & ~rows.comment & (rows.fitting | (rows.words == 0)))).argmax()
        )
    first = max([header, *headings]) + 1
    last = int(np.flatnonzero(rows.numbers).max(initial=0))
    while first < last and (rows.comment[first] or _is_subheading(rows, first)):
        first += 1
    return first


def _is_subheading(rows: FirstRows, row: int) -> bool:
    """Whether a row under the header describes the columns, or is a rule of dashes, or blank."""
    if rows.words[row]:
        return not rows.numbers[row]
    cells = rows.cells.row(row)
    if all(set(cell) <= set("-=:") for cell in cells):
        return True
    label = vocabulary.words(cells[0])
    if not any(cells[1:]):  # pandas gives the index's name a row of its own
        return is_heading(label) or bool(vocabulary.TIME.fullmatch(label))
    coded = len(set(cells[1:])) < len(cells) / 2 and vocabulary.CLASS.fullmatch(label)
    return bool(coded or vocabulary.SUBHEADING.fullmatch(label))


def _best_heading(rows: FirstRows, headings: list[int]) -> int | None:
    """Of equally good rows, the first of two; or the tersest of a block of descriptions."""

    def rank(row: int) -> tuple[float, int]:
        length = len("".join(rows.cells.row(row))) if len(headings) > 2 else 0
        return _merit(rows, row), -length

    return max(headings, key=rank, default=None)


def _merit(rows: FirstRows, row: int) -> float:
    """Column names differ from one another, and are not units or a comment."""
    names = rows.cells.row(row)
    units = np.mean([bool(vocabulary.UNIT.fullmatch(name)) for name in names[-20:]])
    distinct = len(set(names[1:]) - {""}) + 0.5 * bool(names[0])
    return float(
        distinct * (1 - units / 2 if units > 0.3 else 1)
        - 2 * (rows.comment[row] or names[0].startswith("# "))
    )
