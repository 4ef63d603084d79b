"""Where the column names are and where the samples start, judged from a file's first rows."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from pca_core.arrays import Floats, Ints, Mask
from pca_core.errors import InputError

from ...data.read_settings import ReadSettings
from .. import vocabulary
from ..cells import Cells
from ..notations import PATTERNS
from ..numbers import Kind, Kinds, read_either_style

JUDGED_COLUMNS = 300  # enough to tell a row of names from a row of numbers


@dataclass(frozen=True)
class Layout:
    header: int | None  # rows are counted from 0
    first: int  # the first row of samples
    names: list[str]  # one a column, blank where the file gives none
    triangular: bool = False
    doubtful: bool = False  # whether the header, being a few plain numbers, could be a sample
    second_header: int | None = None  # a row that is joined to the header's names
    failed: int | None = None  # an early row of one word, which could also end the headings


@dataclass(frozen=True)
class _Rows:
    """The first rows, and for each of them what it looks like."""

    cells: Cells
    values: Floats
    kinds: Kinds
    numeric: Mask  # of the columns
    numbers: Ints  # how many, in the numeric columns
    words: Ints  # likewise
    full: Mask  # fills most columns, as a title or a line of export details does not
    fitting: Mask  # has the usual number of cells
    comment: Mask


def find_layout(head: Cells, settings: ReadSettings) -> Layout:
    filled = head.per_row(head.filled)
    if not filled.any():
        raise InputError("The file is empty; choose one that holds a table.")
    if triangle := _triangle(head, np.flatnonzero(filled), settings):
        return triangle
    rows = _describe(head, filled, settings)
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
    doubtful = len(given) == width and _could_be_a_sample(rows, header, width)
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


def _could_be_a_sample(rows: _Rows, header: int, width: int) -> bool:
    corner = rows.cells.row(header)[0]
    labelled = rows.kinds[header, 0] == Kind.WORD and not _is_heading(corner)
    cells = header, slice(int(labelled), width)
    kinds, values = rows.kinds[cells], rows.values[cells]
    numeric = 0 < len(kinds) < 10 and (kinds == Kind.NUMBER).all()
    return bool(numeric and not _like_years(values).all())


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


def _describe(head: Cells, filled: Ints, settings: ReadSettings) -> _Rows:
    usual = int(np.median(np.repeat(head.widths, filled)))
    width = min(int(head.widths[head.widths <= 2 * usual].max()), JUDGED_COLUMNS)
    cells = head.rectangle(width)
    values, kinds, _ = read_either_style(cells.text, settings.missing_codes)
    flagged = np.asarray(pc.match_substring_regex(cells.text, PATTERNS["flagged"]))
    kinds[width:][flagged[width:]] = Kind.NUMBER  # 12.5 p is provisional, and no heading
    values, kinds = values.reshape(-1, width), kinds.reshape(-1, width)
    numeric = _numeric_columns(kinds)
    used = (kinds != Kind.EMPTY).sum(axis=1)
    cornerless = (kinds[:, 0] == Kind.EMPTY) & (used == usual - 1) & (used > 0)
    hashed = np.asarray(pc.match_substring_regex(cells.text[::width], r"^(#|%|//)"))
    return _Rows(
        head,
        values,
        kinds,
        numeric,
        numbers=(kinds[:, numeric] == Kind.NUMBER).sum(axis=1),
        words=(kinds[:, numeric] == Kind.WORD).sum(axis=1),
        full=cornerless | (used > 0.6 * np.median(np.repeat(used, used)))
        if used.any()
        else filled > 0,
        fitting=head.widths == usual,
        comment=hashed & (head.widths != usual),
    )


def _numeric_columns(kinds: Kinds) -> Mask:
    """Judged by the later of the rows that hold numbers, since headings come first."""
    counts = (kinds == Kind.NUMBER).sum(axis=1)
    if not counts.any():
        return np.zeros(kinds.shape[1], bool)
    rows = np.flatnonzero(2 * counts >= np.median(np.repeat(counts, counts)))
    later = kinds[rows[(len(rows) + 1) // 3 :]]
    numeric: Mask = (later == Kind.NUMBER).sum(axis=0) >= (later == Kind.WORD).sum(axis=0)
    return numeric


def _headings(rows: _Rows, aligned: bool) -> list[int]:
    """The rows that could hold the column names."""
    opening = np.flatnonzero(rows.full & ~rows.comment)[:1]
    wordy = rows.full & (rows.words > 2 * rows.numbers)
    # Further down, a word among numbers is more likely a bad cell than a name.
    wordy[opening] |= (2 * rows.words >= np.maximum(rows.numbers, 1))[opening]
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
    if below and not named and _numbers_are_names(rows, start, below):
        return sorted([*headings, start])
    return headings


def _is_a_failed_sample(rows: _Rows, row: int, top: int) -> bool:
    """One word throughout, such as 'failed', under rows of numbers."""
    words = {
        cell
        for cell, kind in zip(rows.cells.row(row)[1:], rows.kinds[row, 1:], strict=False)
        if kind == Kind.WORD
    }
    return len(words) == 1 and bool(rows.numbers[top + 1 : row].any()) and rows.words[row] > 1


def _first_sample(rows: _Rows, header: int | None, headings: list[int]) -> int:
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


def _is_subheading(rows: _Rows, row: int) -> bool:
    """Whether a row under the header describes the columns, or is a rule of dashes, or blank."""
    if rows.words[row]:
        return not rows.numbers[row]
    cells = rows.cells.row(row)
    if all(set(cell) <= set("-=:") for cell in cells):
        return True
    label = vocabulary.words(cells[0])
    if not any(cells[1:]):  # pandas gives the index's name a row of its own
        return _is_heading(label) or bool(vocabulary.TIME.fullmatch(label))
    coded = len(set(cells[1:])) < len(cells) / 2 and vocabulary.CLASS.fullmatch(label)
    return bool(coded or vocabulary.SUBHEADING.fullmatch(label))


def _best_heading(rows: _Rows, headings: list[int]) -> int | None:
    """Of equally good rows, the first of two; or the tersest of a block of descriptions."""

    def rank(row: int) -> tuple[float, int]:
        length = len("".join(rows.cells.row(row))) if len(headings) > 2 else 0
        return _merit(rows, row), -length

    return max(headings, key=rank, default=None)


def _merit(rows: _Rows, row: int) -> float:
    """Column names differ from one another, and are not units or a comment."""
    names = rows.cells.row(row)
    units = np.mean([bool(vocabulary.UNIT.fullmatch(name)) for name in names[-20:]])
    distinct = len(set(names[1:]) - {""}) + 0.5 * bool(names[0])
    return float(
        distinct * (1 - units / 2 if units > 0.3 else 1)
        - 2 * (rows.comment[row] or names[0].startswith("# "))
    )


def _numbers_are_names(rows: _Rows, row: int, below: list[int]) -> bool:
    """Whether the first row of numbers is a header of wavelengths, years or the like."""
    corner, under = (rows.cells.row(index)[0] for index in (row, below[0]))
    if _is_heading(corner) and not _is_heading(under):
        return True
    columns = rows.numeric & (rows.kinds[row] == Kind.NUMBER)
    names, body = rows.values[row, columns], rows.values[below][:, columns]
    if len(names) < 2:
        return False
    steps, whole = np.diff(names), (names % 1 == 0).all()
    even = len(names) > 2 and np.ptp(steps) <= 0.02 * abs(steps[0])
    rounder = whole and (body % 1 > 0).mean() > 0.5
    labels = rows.kinds[below, 0]
    labelled = (labels == Kind.WORD).all() or in_order(rows.values[below, 0])
    low, high = np.fmin.reduce(body), np.fmax.reduce(body)
    apart = ((names < 2 * low - high) | (names > 2 * high - low)).mean() > 0.7 and len(body) > 2
    if not in_order(names):  # such as races of 100, 400 and 110 metres
        return bool(corner and labelled and apart and rounder and len(set(names)) == len(names))
    # A heading over numbered labels, as in Mouse over m1, m2.
    headed = rows.kinds[row, 0] == Kind.WORD and not _is_numbered(corner)
    headed &= len(below) > 3 and all(_is_numbered(rows.cells.row(it)[0]) for it in below)
    curves = np.mean([in_order(values) for values in body]) >= 0.3
    years = whole and _like_years(names).all()
    return bool(
        (not corner and labelled and (whole or even))
        or (headed and len(names) > 2 and _are_round(names).all() and not curves)
        or (labelled and len(names) > 2 and len(body) > 4 and _are_settings(names, body))
        or rows.cells.widths[row] < rows.cells.widths[below].min()
        or (years and (np.ptp(steps) == 0 or _like_years(body).mean() < 0.3))
        or (rows.words[row] and (even or len(names) > 5))
        or (apart and (whole or even or len(names) > 5))
        or (rounder and (even or names.tolist() == [0, 1]))
        or (even and names[0] == 0 and steps[0] == 1 and len(names) > 3)  # as pandas numbers them
        or (len(names) > 9 and not curves and not ((low <= names) & (names <= high)).mean() > 0.7)
    )


def _is_numbered(label: str) -> bool:
    return any(map(str.isdigit, label))


def _are_settings(names: Floats, body: Floats) -> bool:
    """Whether `names` are round, as doses and times are, over numbers that are not."""
    below = body[~np.isnan(body)]
    return bool(_are_round(names).all() and len(below) and _are_round(below).mean() < 0.25)


def _are_round(values: Floats) -> Mask:
    return np.array([float(f"{it:.1e}") == it for it in values])


def _like_years(values: Floats) -> Mask:
    return (values >= 1800) & (values <= 2100)


def _is_heading(cell: str) -> bool:
    word = vocabulary.words(cell)
    return bool(vocabulary.ID.fullmatch(word) or vocabulary.FEATURE.fullmatch(word))


def in_order(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())
