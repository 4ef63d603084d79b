"""Cells -> the plan of a table: judged from the first rows, and revised if the rest disagree."""

from dataclasses import replace

import msgspec
import numpy as np
import pyarrow.compute as pc

from pca_core.arrays import Mask

from ...data.read_plan import Guess, PlannedRow, ReadPlan
from ...data.read_settings import ReadSettings
from .. import vocabulary
from ..cells import Cells, Grid
from ..numbers import Kind, read_either_style
from ..parsing.blocks import ParsePlan, Piece
from ..parsing.body import read_body
from ..table import numbered_names, planned_row, quoted, unique_names
from .decimals import Style, guess_style, revised_style
from .layout import Layout, find_layout
from .units import find_units, without_units

SAMPLED_CELLS = 40_000


def plan_grid(grid: Grid, settings: ReadSettings) -> tuple[ReadPlan, Piece]:
    """The plan, and the rows that were parsed to check it, so that they need no second reading."""
    separator = grid.understood.separator
    head = grid.head.blanked([row - 1 for row in settings.skip_rows])
    layout = find_layout(head, msgspec.structs.replace(settings, separator=separator))
    parse, text, numbers = _first_plan(head, layout, separator, settings)
    under_header = 0 if layout.header is None else layout.header + 1
    kept = {row for row in settings.keep_rows if row > under_header}
    first_row = min([layout.first + 1, *kept])
    opening = _opening_rows(head, layout, kept)
    skipped = {*settings.skip_rows, *(it.row for it in opening)}

    def read(parse: ParsePlan) -> Piece:
        return read_body(grid, parse, first_row, None, skipped, kept)

    body = read(parse)
    if body.next_table and max(kept, default=0) > body.n_lines:
        body = read(parse := replace(parse, finds_second_table=False))
    style = revised_style(parse.style, parse.numeric, body.numbers, body.unreadable)
    agreed = settings.decimal is None or style.comma == parse.style.comma
    if style is not parse.style and agreed:
        del body
        body = read(parse := replace(parse, style=_with_chosen_marks(style, layout, settings)))
    numeric = (_revised_types(body, parse) | numbers) & ~text
    if (numeric != parse.numeric).any():
        del body
        body = read(parse := replace(parse, numeric=numeric))

    guesses = list(parse.style.guesses)
    if layout.doubtful and settings.header_row is None:
        guesses.append(Guess("header", quoted(" ".join(layout.names))))
    if layout.failed is not None and layout.failed >= layout.first:
        rows = tuple(map(str, range(layout.first + 1, layout.failed + 2)))
        guesses.append(Guess("heading kept", quoted(" ".join(head.row(layout.failed))), other=rows))
    if body.next_table:
        start = quoted(" ".join(filter(None, body.next_table)))
        guesses.append(Guess("second table", start, other=(str(body.n_lines + 1),)))
    remarks = [planned_row(row, "without data", cells) for row, cells in body.remarks.items()]
    plan = ReadPlan(
        separator=separator,
        encoding=grid.understood.encoding,
        sheet=grid.understood.sheet,
        decimal="comma" if parse.style.comma else "point",
        header_row=under_header,
        names=tuple(layout.names),
        header=() if layout.second_header is None else tuple(head.row(under_header - 1)),
        second_header_row=None if layout.second_header is None else layout.second_header + 1,
        first_row=first_row,
        last_row=body.n_lines if body.next_table else None,
        left_out=(*opening, *remarks),
        text_columns=tuple(np.flatnonzero(~parse.numeric).tolist()),
        comma_columns=tuple(np.flatnonzero(parse.style.columns).tolist()),
        units=parse.units,
        aligned=parse.aligned,
        guesses=tuple(guesses),
    )
    return plan, body


def _first_plan(
    head: Cells, layout: Layout, separator: str | None, settings: ReadSettings
) -> tuple[ParsePlan, Mask, Mask]:
    """How to parse, and which columns must stay text and numbers whatever the later rows hold."""
    width = len(layout.names)
    start = head.from_row(layout.first)
    rows = np.flatnonzero(start.per_row(start.filled))
    sample = start.rectangle(width, rows[: max(SAMPLED_CELLS // width, 3)])
    chosen = _chosen(layout, settings, settings.column_types)
    units = {at: it for at, it in find_units(sample, layout.names).items() if chosen[at] != "text"}
    sample = without_units(sample, units)
    numeric, coded = _column_types(sample, layout, settings)
    numbers = chosen == "number"
    text = (coded & ~numbers) | (chosen == "text")
    numeric = (numeric | numbers) & ~text
    style = _with_chosen_marks(guess_style(sample, numeric, separator, settings), layout, settings)
    aligned = separator == "spaces" and not layout.triangular
    codes = settings.missing_codes
    return ParsePlan(layout.names, numeric, style, codes, aligned, units, True, True), text, numbers


def _chosen(
    layout: Layout, settings: ReadSettings, pairs: tuple[tuple[str, str], ...]
) -> np.ndarray:
    """What a setting says of each column, or a blank."""
    if not pairs:
        return np.full(len(layout.names), "")
    named = layout.header is not None
    names = unique_names(layout.names) if named else numbered_names(len(layout.names))
    return np.array([["", *settings.chosen_for(name, pairs)][-1] for name in names])


def _with_chosen_marks(style: Style, layout: Layout, settings: ReadSettings) -> Style:
    marks = _chosen(layout, settings, settings.column_decimals)
    return replace(style, columns=np.where(marks == "", style.columns, marks == "comma"))


def _opening_rows(head: Cells, layout: Layout, kept: set[int]) -> list[PlannedRow]:
    top = layout.first if layout.header is None else layout.header
    return [
        planned_row(at + 1, "above the table" if at < top else "under the column names", cells)
        for at in range(layout.first)
        if at not in (layout.header, layout.second_header) and at + 1 not in kept
        if any(cells := head.row(at)) and not cells[0].startswith("sep=")
    ]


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
    if np.count_nonzero(fragile.reshape(-1, width).any(axis=0) & numeric) > max(
        numeric.sum() / 2, 1
    ):
        fragile = np.zeros_like(fragile)  # most columns are so, and they cannot all be ids
    # 1E3 beside 1D2 is a well of a plate, not a thousand.
    wells = np.asarray(pc.match_substring_regex(sample.text, r"^\d+[A-Z]\d+$")).reshape(-1, width)
    coded: Mask = words.any(axis=0) & (wells == (kinds != Kind.EMPTY)).all(axis=0)
    # Nobody writes a measurement as 0012, but lots, postcodes and hours are.
    padded = np.asarray(pc.match_substring_regex(sample.text, r"^0\d{3,}$")) & fragile
    coded |= padded.reshape(-1, width).any(axis=0) & numeric
    doubtful = (fragile.reshape(-1, width) | words).any(axis=0)
    for column in np.flatnonzero(doubtful):
        labelled = vocabulary.names_labels(layout.names[column])
        coded[column] |= labelled or (column == 0 and numeric[0] and bool(fragile[::width].any()))
    return numeric & ~coded, coded


def _revised_types(body: Piece, plan: ParsePlan) -> Mask:
    """A column is text if it has more words than numbers, or holds ids and any non-number."""
    numeric = plan.numeric.copy()
    places, others = np.flatnonzero(plan.numeric), np.flatnonzero(~plan.numeric)
    n_rows = len(body.numbers)
    if len(body.unreadable.rows):
        present, odd = ~np.isnan(body.numbers), body.unreadable
        in_data = np.asarray(present.any(axis=1))[odd.rows]  # not in rows of annotations
        words = in_data & (read_either_style(odd.text).kinds == Kind.WORD)
        numbers = present.sum(axis=0) + np.bincount(body.below_limit.columns, None, len(places))
        numeric[places] = np.bincount(odd.columns[words], None, len(places)) <= numbers
        for place in places[np.unique(odd.columns[in_data])].tolist():
            numeric[place] &= not vocabulary.names_labels(plan.names[place])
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
