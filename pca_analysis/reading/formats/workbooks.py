"""Spreadsheets: xlsx, xls and ods."""

import datetime
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import IO, TYPE_CHECKING, Any
from xml.etree.ElementTree import ParseError
from xml.parsers.expat import ExpatError

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pca_core.errors import InputError

from ...data.read_settings import ReadSettings
from .. import vocabulary
from ..cells import Block, Cells, Grid
from ..parsing.assembly import read_grid
from ..table import RawTable, with_notices
from .extents import check_extent, survey_ods, survey_xlsx, xlsx_parts
from .sheets import UnreadableSheetError, read_best_sheet

if TYPE_CHECKING:
    from python_calamine import CalamineWorkbook

Place = tuple[int, int]  # row and column
BLOCK_CELLS = 50_000


def read_xlsx(file: IO[bytes], settings: ReadSettings) -> RawTable:
    book = _opened(file)

    def read(name: str) -> RawTable:
        with _refusing(_damaged()), zipfile.ZipFile(file) as archive:
            sheet = survey_xlsx(archive, xlsx_parts(archive)[name])
        source = _opened(sheet.book) if sheet.book else book
        table = _read_sheet(source, name, settings, "xlsx", sheet.merged)
        return replace(table, dataset=with_notices(table.dataset, *sheet.notices))

    return _read_book(book, read, settings)


def read_ods(file: IO[bytes], settings: ReadSettings) -> RawTable:
    with _refusing(_damaged()), zipfile.ZipFile(file) as archive:
        copy, refused = survey_ods(archive)
    book = _opened(copy or file)

    def read(name: str) -> RawTable:
        if name in refused:
            raise refused[name]
        return _read_sheet(book, name, settings, "ods", merged=False)

    return _read_book(book, read, settings)


def read_xls(file: IO[bytes], settings: ReadSettings) -> RawTable:
    book = _opened(file)
    return _read_book(book, lambda it: _read_sheet(book, it, settings, "xls", True), settings)


def _opened(file: IO[bytes]) -> "CalamineWorkbook":
    from python_calamine import CalamineWorkbook

    file.seek(0)
    with _refusing(_damaged()):
        return CalamineWorkbook.from_filelike(file)


@contextmanager
def _refusing(refusal: InputError) -> Iterator[None]:
    from python_calamine import CalamineError, PasswordError

    broken = (CalamineError, ExpatError, ParseError, KeyError, ValueError, OverflowError)
    try:
        yield
    except InputError:
        raise
    except PasswordError:
        raise InputError("The workbook has a password; save a copy without one.") from None
    except BaseException as error:
        # A Rust panic is no Exception, and its class cannot be imported.
        if isinstance(error, broken) or type(error).__name__ == "PanicException":
            raise refusal from None
        raise


def _read_book(
    book: "CalamineWorkbook", read: Callable[[str], RawTable], settings: ReadSettings
) -> RawTable:
    from python_calamine import SheetVisibleEnum

    if not (names := book.sheet_names):
        raise _damaged()
    shown = [it.name for it in book.sheets_metadata if it.visible == SheetVisibleEnum.Visible]
    likely = sorted(shown or names, key=_is_notes)
    return read_best_sheet(names, likely, read, settings, ("sheet", "workbook"))


def _is_notes(name: str) -> bool:
    return bool(vocabulary.NOTES.fullmatch(vocabulary.words(name)))


def _damaged() -> InputError:
    return UnreadableSheetError(
        "The file is damaged, or is not a spreadsheet; save it again as xlsx or CSV."
    )


def _read_sheet(
    book: "CalamineWorkbook", name: str, settings: ReadSettings, file_format: str, merged: bool
) -> RawTable:
    """`merged` says whether to look for merged cells, which takes a second pass."""
    with _refusing(_damaged()):
        sheet = book.get_sheet_by_name(name, load_merged_cells=merged)
    check_extent(sheet.total_height, sheet.total_width)
    impossible = f"The sheet {name} holds an impossible date or time; mend it, or save it as CSV."
    with _refusing(UnreadableSheetError(impossible)):
        rows = sheet.to_python(skip_empty_area=False)
    if not any(str(cell).strip() for row in rows for cell in row):
        raise InputError(f"The sheet {name} is empty; choose one that holds a table.")
    if merged:
        _fill_down(rows, sheet.merged_cell_ranges)
    step = max(BLOCK_CELLS // max(sheet.total_width, 1), 10)
    head = step + (settings.header_row or 0)

    def rest() -> Iterator[Block]:
        for start in range(head, len(rows), step):
            yield partial(_cells, rows[start : start + step]), start / len(rows)

    understood = ReadSettings(sheet=sheet.name)
    first = _cells(rows[:head])
    return read_grid(Grid(first, rest, len(rows), understood, file_format), settings)


def _fill_down(rows: list[list[Any]], merges: Sequence[tuple[Place, Place]]) -> None:
    """A cell merged down a column, such as a group's name, belongs to each of its rows."""
    for (top, left), (bottom, right) in merges:
        if left == right and top < len(rows) and left < len(rows[top]) and rows[top][left] != "":
            for row in range(top + 1, min(bottom + 1, len(rows))):
                if rows[row][left] != "":
                    break
                rows[row][left] = rows[top][left]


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
    return Cells(bare, starts, typed)


def _shown(cell: object) -> str:
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return str(cell)
