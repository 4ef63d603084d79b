"""Where the column names are and where the samples start, judged from a file's first rows."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from pca_core.arrays import Floats, Ints, Mask
from pca_core.errors import InputError

from ..settings import ReadSettings
from . import vocabulary
from .cells import Cells
from .numbers import Kind, Kinds, kinds_in_either_style, read_numbers

JUDGED_COLUMNS = 300  # enough to tell a row of names from a row of numbers


@dataclass(frozen=True)
class Layout:
    header: int | None  # rows are counted from 0
    first: int  # the first row of samples
    names: list[str]  # one a column, blank where the file gives none
    shifted: bool  # whether the names had to be moved to stand over their columns


def find_layout(head: Cells, settings: ReadSettings) -> Layout:
    filled = head.per_row(head.filled)
    if not filled.any():
        raise InputError("The file is empty; choose one that holds a table.")
    header, first = _header_and_first(head, filled, settings)
    body = np.flatnonzero(filled[first:]) + first
    if not len(body):
        raise InputError("The file has column names but no rows under them; add the samples.")
    counts = np.bincount(head.widths[body], filled[body])
    width = len(counts) - 1 - int(counts[::-1].argmax())
    if header is None:
        return Layout(None, first, [""] * width, False)

    names = head.row(header)
    commented = names[0] == "#" and len(names) == width + 1
    if commented:
        names = names[1:]
    elif names[0].startswith("# ") and not names[0].startswith("# of"):
        names[0], commented = names[0][2:], True
    last_is_used = head.filled[head.starts[body[head.widths[body] == width] + 1] - 1].any()
    if len(names) == width - 1 and last_is_used:  # R leaves the row names without a heading
        return Layout(header, first, ["rowname", *names], True)
    if settings.separator == "spaces" and len(names) != width:
        raise InputError(
            f"Row {header + 1} has {len(names)} names for {width} columns that are parted by "
            "spaces; put quotes round names with spaces in them, or set the header row to 0."
        )
    return Layout(header, first, names + [""] * (width - len(names)), commented)


def _header_and_first(head: Cells, filled: Ints, settings: ReadSettings) -> tuple[int | None, int]:
    typical = np.median(np.repeat(head.widths, filled))
    width = min(int(head.widths[head.widths <= 2 * typical].max()), JUDGED_COLUMNS)
    judged = head.rectangle(width)
    kinds = kinds_in_either_style(judged.text, settings.missing_codes).reshape(-1, width)
    numeric = _numeric_columns(kinds)
    words = (kinds[:, numeric] == Kind.WORD).sum(axis=1)
    numbers = (kinds[:, numeric] == Kind.NUMBER).sum(axis=1)
    used = (kinds != Kind.EMPTY).sum(axis=1)
    full = used > 0.6 * np.median(np.repeat(used, used)) if used.any() else filled > 0
    commented = np.asarray(pc.starts_with(judged.text[::width], "#")) & (head.widths != typical)
    wordy = (words > 0) & (2 * words >= numbers)
    data = full & ~wordy & ~commented & (numbers > 0)

    # Headings end where three rows of numbers follow one another.
    rows = np.flatnonzero(data | (wordy & full))
    runs = np.convolve(data[rows], np.ones(3), "full")[2:] if len(rows) else np.empty(0)
    end = int(rows[runs.argmax()]) if data.any() else int(full.argmax()) + 1
    end = end if data[end : end + 1].any() or not data.any() else int(data[end:].argmax()) + end
    headings = _without_repeats(judged, np.flatnonzero((wordy & full)[:end]))
    if data.any():
        start = int(data.argmax())
        if _numbers_are_names(judged, kinds, numeric, start, np.flatnonzero(data)[1:]):
            headings = sorted({*headings, start})
    else:
        headings = [end - 1]

    if settings.header_row is None:
        header = max(reversed(headings), key=lambda row: _merit(judged, row), default=None)
    elif settings.header_row > len(head) or not filled[settings.header_row - 1]:
        header = None
        if settings.header_row:
            raise InputError(f"Row {settings.header_row} is empty; choose another header row.")
    else:
        header = settings.header_row - 1 if settings.header_row else None
    if header is None:
        sparse = (numbers > 0) & (words == 0) & (head.widths >= typical)
        return None, int(((full & ~commented) | sparse).argmax())
    first = max([header, *headings]) + 1
    while first < end and (commented[first] or _is_units(judged, kinds, numeric, first)):
        first += 1
    return header, first


def _numeric_columns(kinds: Kinds) -> Mask:
    """Judged by the later of the rows that hold numbers, since headings come first."""
    counts = (kinds == Kind.NUMBER).sum(axis=1)
    if not counts.any():
        return np.zeros(kinds.shape[1], bool)
    rows = np.flatnonzero(2 * counts >= np.median(np.repeat(counts, counts)))
    later = kinds[rows[len(rows) // 3 :]]
    numeric: Mask = (later == Kind.NUMBER).sum(axis=0) >= (later == Kind.WORD).sum(axis=0)
    return numeric


def _without_repeats(cells: Cells, rows: Ints) -> list[int]:
    return sorted({tuple(cells.row(row)): int(row) for row in rows[::-1]}.values())


def _is_units(cells: Cells, kinds: Kinds, numeric: Mask, row: int) -> bool:
    """Whether a row above the numbers has only words or dashes, or nothing at all."""
    under = kinds[row, numeric]
    if (under == Kind.WORD).any():
        return not (under == Kind.NUMBER).any()
    return all(set(cell) <= set("-=:") for cell in cells.row(row) if cell) and (
        bool((kinds[row] == Kind.EMPTY).all()) or any("--" in cell for cell in cells.row(row))
    )


def _merit(cells: Cells, row: int) -> float:
    """Column names differ from one another, and are not units or a comment."""
    names = cells.row(row)
    units = sum(bool(vocabulary.UNIT.fullmatch(name)) for name in names)
    distinct = len(set(names[1:]) - {""}) + 0.5 * bool(names[0])
    return distinct - (units if 2 * units >= len(names) - 1 else 0) / 2 - names[0].startswith("#")


def _numbers_are_names(cells: Cells, kinds: Kinds, numeric: Mask, row: int, below: Ints) -> bool:
    """Whether the first row of numbers is a header of wavelengths, years or the like."""
    if not len(below):
        return False
    width = kinds.shape[1]
    sample = cells.rectangle(width, np.append(row, below[:50])).text
    everything = np.ones(len(sample), bool)
    with_point = read_numbers(sample, everything, False).values
    values = np.where(
        np.isnan(with_point), read_numbers(sample, everything, True).values, with_point
    )
    values = values.reshape(-1, width)
    values = values[:, numeric & ~np.isnan(values[0])]
    names, body = values[0], values[1:]
    corner = cells.row(row)[0]
    if vocabulary.ID.fullmatch(vocabulary.words(corner)):
        return not vocabulary.ID.fullmatch(vocabulary.words(cells.row(below[0])[0]))
    if len(names) < 2 or not _in_order(names):
        return False
    labelled = kinds[below, 0] != Kind.EMPTY
    blank_corner = not corner and labelled.all()
    short = cells.widths[row] < cells.widths[below].min()
    steps = np.diff(names)
    whole = (names % 1 == 0).all()
    years = whole and names.min() >= 1800 and names.max() <= 2100 and np.ptp(steps) == 0
    low, high = np.fmin.reduce(body), np.fmax.reduce(body)
    apart = ((names < 2 * low - high) | (names > 2 * high - low)).mean() > 0.7 and len(body) > 2
    even = len(names) > 2 and np.ptp(steps) <= 0.02 * abs(steps[0])
    unlike_body = np.mean([_in_order(sample_row) for sample_row in body]) < 0.3
    return bool(
        blank_corner
        or short
        or years
        or (kinds[row, numeric] == Kind.WORD).any()
        or (apart and (whole or even or len(names) > 5))
        or (even and whole and (body % 1 > 0).mean() > 0.5)
        or (len(names) > 9 and unlike_body)
    )


def _in_order(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())
