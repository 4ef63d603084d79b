"""A table's rows as the XML of a sheet, a column at a time.

xlsxwriter lays out the workbook, but it takes each cell by a call of its own, which is ten times
slower than this, and its packing cannot be cancelled.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import BinaryIO
from zipfile import ZIP_DEFLATED, ZipFile

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from xlsxwriter.format import Format
from xlsxwriter.utility import xl_rowcol_to_cell

from pca_core.table import spans

_CELL_LETTERS = 16_000  # a cell holds 32,767 UTF-16 units, and a letter takes up to two
_CUT = "… (too long for a cell)"
_CELLS_AT_ONCE, _FEWEST_ROWS_AT_ONCE = 200_000, 100
# What XML cannot hold is written as _x0001_, and so is the _ of text that already looks like that.
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_MARKUP = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
_LONGEST_NUMBER_CELL, _LARGEST_PLAIN_MEMBER = 50, 1 << 30


@dataclass(frozen=True)
class Body:
    """What goes under a sheet's header."""

    task: str
    columns: Sequence[pd.Series]
    formats: Sequence[Format | None]


def bounded(text: str) -> str:
    return text if len(text) <= _CELL_LETTERS else text[:_CELL_LETTERS] + _CUT


def pack_with_rows(outline: BinaryIO, bodies: Mapping[int, Body], file: BinaryIO) -> None:
    """Copy the workbook `outline` to `file`, adding each body to the sheet at its index."""
    by_member = {f"xl/worksheets/sheet{index + 1}.xml": it for index, it in bodies.items()}
    with ZipFile(outline) as source, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for name in source.namelist():
            if (body := by_member.get(name)) is None:
                book.writestr(name, source.read(name))
                continue
            corner = xl_rowcol_to_cell(len(body.columns[0]), len(body.columns) - 1)
            start, end, rest = source.read(name).partition(b"</sheetData>")
            # Not every spreadsheet opens a zip64, so only a sheet that may need it is one.
            with book.open(name, "w", force_zip64=_size(body) > _LARGEST_PLAIN_MEMBER) as sheet:
                sheet.write(re.sub(rb'(?<=<dimension ref=")[^"]*', f"A1:{corner}".encode(), start))
                sheet.writelines(_rows(body))
                sheet.write(end + rest)


def _size(body: Body) -> int:
    """Roughly how many bytes its XML takes."""
    texts = (it for it in body.columns if not pd.api.types.is_numeric_dtype(it.dtype))
    letters = sum(int(it.astype("str").str.len().sum()) for it in texts)
    return _LONGEST_NUMBER_CELL * len(body.columns) * len(body.columns[0]) + 4 * letters


def _rows(body: Body) -> Iterator[bytes]:
    step = max(_FEWEST_ROWS_AT_ONCE, _CELLS_AT_ONCE // len(body.columns))
    for rows in spans(len(body.columns[0]), step, body.task):
        numbers = pa.array(range(rows.start + 2, rows.stop + 2)).cast(pa.string())
        cells = (
            _cells(column.iloc[rows], style).fill_null("<c/>")
            for column, style in zip(body.columns, body.formats, strict=True)
        )
        yield "".join(_joined('<row r="', numbers, '">', *cells, "</row>").to_pylist()).encode()


def _cells(column: pd.Series, style: Format | None) -> pa.Array:
    """Cells are written by their type, never by their look, so text cannot become a formula."""
    if not pd.api.types.is_numeric_dtype(column.dtype):
        codes, distinct = pd.factorize(column)
        texts = pa.array([_escaped(bounded(str(it))) for it in distinct], pa.string())
        cells = _joined('<c t="inlineStr"><is><t xml:space="preserve">', texts, "</t></is></c>")
        return cells.take(pa.array(codes, mask=codes < 0))
    values = pa.array(column, from_pandas=True)
    if pa.types.is_boolean(values.type):
        return pc.if_else(values, '<c t="b"><v>1</v></c>', '<c t="b"><v>0</v></c>')
    opening = f'<c s="{style.xf_index}"><v>' if style else "<c><v>"
    cells = _joined(opening, values.cast(pa.string()), "</v></c>")
    return pc.if_else(pc.is_finite(values), cells, '<c t="e"><v>#DIV/0!</v></c>')


def _escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text).translate(_MARKUP)


def _joined(*parts: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*parts, "")
