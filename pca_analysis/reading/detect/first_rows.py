"""What a file's first rows look like, and whether a row of numbers among them is a header."""

from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from pca_core.arrays import Floats, Ints, Mask

from ...data.read_settings import ReadSettings
from .. import vocabulary
from ..cells import Cells
from ..notations import PATTERNS
from ..numbers import Kind, Kinds, read_either_style

JUDGED_COLUMNS = 300  # enough to tell a row of names from a row of numbers


@dataclass(frozen=True)
class FirstRows:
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


def describe(head: Cells, filled: Ints, settings: ReadSettings) -> FirstRows:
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
    return FirstRows(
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


def could_be_a_sample(rows: FirstRows, header: int, width: int) -> bool:
    corner = rows.cells.row(header)[0]
    labelled = rows.kinds[header, 0] == Kind.WORD and not is_heading(corner)
    cells = header, slice(int(labelled), width)
    kinds, values = rows.kinds[cells], rows.values[cells]
    numeric = 0 < len(kinds) < 10 and (kinds == Kind.NUMBER).all()
    return bool(numeric and not _like_years(values).all())


def numbers_are_names(rows: FirstRows, row: int, below: list[int]) -> bool:
    """Whether the first row of numbers is a header of wavelengths, years or the like."""
    corner, under = (rows.cells.row(index)[0] for index in (row, below[0]))
    if is_heading(corner) and not is_heading(under):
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
    usual = ((low <= names) & (names <= high)).mean() > 0.7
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
        or (len(names) > 9 and not curves and (even or not usual))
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


def is_heading(cell: str) -> bool:
    word = vocabulary.words(cell)
    return bool(vocabulary.ID.fullmatch(word) or vocabulary.FEATURE.fullmatch(word))


def in_order(values: Floats) -> bool:
    steps = np.diff(values)
    return bool((steps > 0).all() or (steps < 0).all())
