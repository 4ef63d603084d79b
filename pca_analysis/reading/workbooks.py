"""Spreadsheets: xlsx, xls and ods."""

import datetime
import re
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import IO, TYPE_CHECKING, Any
from xml.parsers import expat

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pca_core.errors import InputError
from pca_core.progress import report

from ..data.limits import limits
from ..data.notices import Fix, Notice, listed
from ..data.read_settings import ReadSettings
from . import vocabulary
from .body import read_grid
from .cells import Block, Cells, Grid
from .size import check_cells
from .table import RawTable, with_notices

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

Place = tuple[int, int]  # row and column
BLOCK_CELLS = 50_000
MOST_CELLS = 30_000_000  # a sheet is held whole, at several times the memory of its numbers
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d+)"[^>/]*>')


def read_xlsx(file: IO[bytes], settings: ReadSettings) -> RawTable:
    merged = False
    with zipfile.ZipFile(file) as archive:
        for name in archive.namelist():
            if name.startswith("xl/worksheets/") and name.endswith(".xml"):
                with archive.open(name) as sheet:
                    merged |= _survey_xlsx(sheet)
    return _read_workbook(file, settings, "xlsx", merged)


def read_ods(file: IO[bytes], settings: ReadSettings) -> RawTable:
    with zipfile.ZipFile(file) as archive, archive.open("content.xml") as content:
        _check_ods_extent(content)
    return _read_workbook(file, settings, "ods", merged=False)


def read_xls(file: IO[bytes], settings: ReadSettings) -> RawTable:
    return _read_workbook(file, settings, "xls", merged=True)


def _read_workbook(
    file: IO[bytes], settings: ReadSettings, file_format: str, merged: bool
) -> RawTable:
    """`merged` says whether to look for merged cells, which takes a second pass."""
    from python_calamine import CalamineError, CalamineWorkbook, PasswordError, SheetVisibleEnum

    file.seek(0)
    try:
        book = CalamineWorkbook.from_filelike(file)
        names = book.sheet_names
        if settings.sheet is not None and settings.sheet not in names:
            raise InputError(
                f"There is no sheet {settings.sheet!r}; there are {listed(names, 12)}."
            )
        shown = [it.name for it in book.sheets_metadata if it.visible == SheetVisibleEnum.Visible]
        outcomes: list[RawTable | InputError] = []
        likely = sorted(shown or names, key=_is_notes)
        for name in [settings.sheet] if settings.sheet is not None else likely:
            sheet = book.get_sheet_by_name(name, load_merged_cells=merged)
            _check_extent(sheet.total_height, sheet.total_width)
            try:
                outcomes.append(
                    read_grid(_grid(sheet, names, file_format, settings, merged), settings)
                )
            except InputError as error:
                outcomes.append(error)
            if _holds_data(outcomes[-1]):
                break
    except PasswordError:
        raise InputError("The workbook has a password; save a copy without one.") from None
    except CalamineError:
        raise _damaged() from None
    if not outcomes:
        raise _damaged()
    tables = [outcome for outcome in outcomes if isinstance(outcome, RawTable)]
    best = outcomes[-1] if _holds_data(outcomes[-1]) else (tables or outcomes)[0]
    if isinstance(best, InputError):
        raise best
    if settings.sheet is not None or len(shown) < 2:
        return best
    chosen = best.dataset.understood.sheet
    others = [name for name in shown if name != chosen]
    notice = Notice(
        f"This is the sheet {chosen}; the workbook also has {listed(others)}.",
        fixes=tuple(Fix(f"Read {name}", {"sheet": name}) for name in others[:3]),
    )
    return replace(best, dataset=with_notices(best.dataset, notice))


def _is_notes(name: str) -> bool:
    return bool(vocabulary.NOTES.fullmatch(vocabulary.words(name)))


def _holds_data(outcome: RawTable | InputError) -> bool:
    """False for a cover page or a sheet of notes."""
    return isinstance(outcome, RawTable) and min(outcome.dataset.numbers.shape) > 1


def _damaged() -> InputError:
    return InputError("The file is damaged, or is not a spreadsheet; save it again as xlsx or CSV.")


def _grid(
    sheet: "CalamineSheet", names: list[str], file_format: str, settings: ReadSettings, merged: bool
) -> Grid:
    rows = sheet.to_python(skip_empty_area=False)
    filled = merged and _fill_down(rows, sheet.merged_cell_ranges)
    step = max(BLOCK_CELLS // max(sheet.total_width, 1), 10)
    head = step + (settings.header_row or 0)

    def rest() -> Iterator[Block]:
        for start in range(head, len(rows), step):
            yield partial(_cells, rows[start : start + step]), start / len(rows)

    understood = ReadSettings(sheet=sheet.name)
    first = _cells(rows[:head])
    first = replace(first, mended=first.mended or filled)
    return Grid(first, rest, len(rows), understood, file_format, names)


def _fill_down(rows: list[list[Any]], merges: Sequence[tuple[Place, Place]]) -> bool:
    """A cell merged down a column, such as a group's name, belongs to each of its rows."""
    filled = False
    for (top, left), (bottom, right) in merges:
        if left == right and top < len(rows) and left < len(rows[top]) and rows[top][left] != "":
            for row in range(top + 1, min(bottom + 1, len(rows))):
                if rows[row][left] != "":
                    break
                rows[row][left], filled = rows[top][left], True
    return filled


def _cells(rows: Sequence[Sequence[object]]) -> Cells:
    flat = list(chain.from_iterable(rows))
    typed = np.array([type(cell) in (float, int) for cell in flat], bool)
    values = np.array(flat, object)
    numbers = np.where(typed, values, 0).astype(float)
    words = np.full(len(flat), "", object)
    words[~typed] = [_shown(cell) for cell in values[~typed]]
    whole = (numbers % 1 == 0) & (np.abs(numbers) < 1e18)
    digits = pc.if_else(
        whole,
        pa.array(np.where(whole, numbers, 0).astype(np.int64)).cast(pa.string()),
        pa.array(numbers).cast(pa.string()),
    )
    text = pc.if_else(typed, digits, pa.array(words, pa.string()))
    bare = pc.utf8_trim_whitespace(text)
    starts = np.cumsum([0, *map(len, rows)])
    return Cells(bare, starts, typed, mended=not bare.equals(text))


def _shown(cell: object) -> str:
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)


def _check_extent(rows: int, columns: int) -> None:
    check_cells(rows, columns)
    if rows * columns > MOST_CELLS:
        raise InputError(
            f"A sheet reaches {rows:,} rows by {columns:,} columns, past the limit of "
            f"{MOST_CELLS:,} cells for a workbook; delete stray cells, or save it as CSV."
        )


def _survey_xlsx(sheet: IO[bytes]) -> bool:
    """Whether any cells are merged. Refuses a far cell, whose rectangle would be allocated."""
    rows = columns = 0
    carried, merged = b"", False
    while block := sheet.read(1 << 22):
        if cells := _FILLED_CELL.findall(carried + block):
            letters = max({column for column, _ in cells}, key=lambda name: (len(name), name))
            place = sum((c - 64) * 26**power for power, c in enumerate(reversed(letters)))
            rows, columns = max(rows, int(cells[-1][1])), max(columns, place)
            _check_extent(rows, columns)
        carried, merged = block[-200:], merged or b"mergeCell" in block
        report("Opening the workbook", 0)
    return merged


def _check_ods_extent(content: IO[bytes]) -> None:
    """A few bytes of ods can repeat a cell a billion times."""
    row = column = widest = 0

    def visit(tag: str, attributes: dict[str, str]) -> None:
        nonlocal row, column, widest
        if tag == "table:table":
            row = widest = 0
        elif tag == "table:table-row":
            row, column = row + int(attributes.get("table:number-rows-repeated", 1)), 0
        elif tag.endswith("table-cell"):
            column += int(attributes.get("table:number-columns-repeated", 1))
            if "office:value-type" in attributes:
                widest = max(widest, column)
                if row * widest > most:
                    _check_extent(row, widest)

    most = min(MOST_CELLS, limits().max_cells)
    parser = expat.ParserCreate()
    parser.StartElementHandler = visit
    try:
        parser.ParseFile(content)
    except InputError:
        raise
    except (expat.ExpatError, ValueError):
        raise _damaged() from None
