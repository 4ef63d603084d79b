"""What must be known of a sheet before the library loads it, since it allocates from A1 on."""

import io
import re
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import IO
from xml.etree import ElementTree
from xml.parsers import expat

import numpy as np

from pca_core.arrays import Mask
from pca_core.progress import report

from ...data.notices import Notice, counted, listed
from ..size import TooLargeError, check_cells

MOST_CELLS = 30_000_000  # a sheet is held whole, at several times the memory of its numbers
CHEAP_CELLS = 1_000_000  # up to here, empty cells cost too little to matter
SPARSE_CELLS = 5_000_000  # past this, a sheet must have one cell in MOST_EMPTY filled
MOST_EMPTY = 100
MOST_STRAYS = 100
STRAY_GAP = 200  # empty rows or columns that part a stray cell from the table
DAYS = (-693_000, 2_958_000)  # the years 1 to 9999, as Excel counts
_FILLED_CELL = re.compile(rb'c (?:[st]="\w+" )*r="([A-Z]{1,3})(\d+)"[^>/]*>')
_CELL = re.compile(rb'<((?:\w+:)?c) [^>]*?\br="([A-Z]+\d+)"[^>/]*>.*?</\1>', re.DOTALL)
_STYLED_NUMBER = rb' s="(?:%b)"([^>/]*>(?:<f[^<]*(?:</f>)?)?<v>(-?\d[\d.eE+-]*)<)'
_HUGE = re.compile(rb"<v>-?(?:\d{6}|[\d.]++[eE]\+?\d)")


@dataclass(frozen=True)
class XlsxSheet:
    book: IO[bytes] | None  # a mended copy, if the sheet needs one
    merged: bool
    notices: tuple[Notice, ...] = ()


def check_extent(rows: int, columns: int, filled: int | None = None) -> None:
    check_cells(rows, columns)
    most = MOST_CELLS if filled is None else min(MOST_CELLS, max(SPARSE_CELLS, MOST_EMPTY * filled))
    if rows * columns > most:
        raise TooLargeError(
            f"A sheet reaches {rows:,} rows by {columns:,} columns, past the limit of {most:,} "
            "cells for such a sheet; delete stray cells, or save it as CSV."
        )


def survey_xlsx(archive: zipfile.ZipFile, part: str) -> XlsxSheet:
    """Leaves out stray far cells, and takes the date format off numbers that can be no date."""
    rows = columns = filled = 0
    merged = huge = False
    for block in _blocks(archive, part):
        if cells := _FILLED_CELL.findall(block):
            columns = max(columns, *map(_column_number, {letters for letters, _ in cells}))
            rows, filled = max(rows, int(cells[-1][1])), filled + len(cells)
        merged, huge = merged or b"mergeCell" in block, huge or bool(_HUGE.search(block))
    strays: list[bytes] = []
    if rows * columns > max(CHEAP_CELLS, 4 * filled):
        strays, rows, columns = _strays(archive, part)
    check_extent(rows, columns, filled)
    styles = _date_styles(archive) if huge else set()
    if not strays and not styles:
        return XlsxSheet(None, merged)

    undated = 0

    def undate(cell: re.Match[bytes]) -> bytes:
        nonlocal undated
        if DAYS[0] < float(cell[2]) < DAYS[1]:
            return cell[0]
        undated += 1
        return cell[1]

    dated = _STYLED_NUMBER % b"|".join(b"%d" % style for style in styles)
    sheet = re.sub(dated, undate, archive.read(part))
    notices = []
    if strays:
        sheet = _CELL.sub(lambda cell: b"" if cell[2] in strays else cell[0], sheet)
        places = listed([place.decode() for place in strays])
        notices.append(Notice(f"Left out what stands far from the table, in {places}."))
    if undated:
        text = f"Read as plain numbers: {counted(undated, 'cell')} with an impossible date or time."
        notices.append(Notice(text))
    return XlsxSheet(_with(archive, part, sheet) if notices else None, merged, tuple(notices))


def xlsx_parts(archive: zipfile.ZipFile) -> dict[str, str]:
    """The member of the zip that holds each sheet."""
    members = {name.lower(): name for name in archive.namelist()}
    links = ElementTree.fromstring(archive.read(members["xl/_rels/workbook.xml.rels"]))
    targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
    parts = {}
    for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next(value for key, value in sheet.items() if key.endswith("}id"))
        path = "xl/" + targets.get(link, "").lstrip("/").removeprefix("xl/")
        if path in members:
            parts[sheet.attrib["name"]] = members[path]
    return parts


def _blocks(archive: zipfile.ZipFile, part: str) -> Iterator[bytes]:
    """Each ends before a cell's tag, or at least before some tag."""
    carried = b""
    with archive.open(part) as sheet:
        while block := sheet.read(1 << 22):
            report("Opening the workbook", 0)
            block = carried + block
            end = max(block.rfind(b"<c "), 0) or max(block.rfind(b"<"), 0) or len(block)
            yield block[:end]
            carried = block[end:]
    yield carried


@cache
def _column_number(letters: bytes) -> int:
    return int(sum((letter - 64) * 26**at for at, letter in enumerate(letters[::-1])))


def _strays(archive: zipfile.ZipFile, part: str) -> tuple[list[bytes], int, int]:
    """The few cells that stand far from the rest, and the rows and columns without them."""
    cells = [cell for block in _blocks(archive, part) for cell in _FILLED_CELL.findall(block)]
    rows = np.array([int(row) for _, row in cells])
    columns = np.array([_column_number(letters) for letters, _ in cells])
    far = _past_a_gap(rows) | _past_a_gap(columns)
    if far.all():
        far[:] = False
    strays = [b"".join(cells[at]) for at in np.flatnonzero(far)]
    return strays, int(rows[~far].max()), int(columns[~far].max())


def _past_a_gap(places: np.ndarray) -> Mask:
    last = np.sort(places)[-min(MOST_STRAYS, len(places) // 2) - 1 :]
    before = last[:-1][np.diff(last) > STRAY_GAP]
    return np.asarray(places > (before[0] if len(before) else last[-1]))


def _date_styles(archive: zipfile.ZipFile) -> set[int]:
    """The styles that show a number as a date, a time or a duration."""
    if "xl/styles.xml" not in archive.namelist():
        return set()
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    dated = {str(number): True for number in (*range(14, 23), 45, 46, 47)}
    for custom in styles.iterfind("{*}numFmts/*"):
        code = re.sub(
            r'(?i)"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]', "", custom.get("formatCode", "")
        )
        dated[custom.get("numFmtId", "")] = bool(re.search("(?i)[dmyhs]", code))
    used = enumerate(styles.iterfind("{*}cellXfs/*"))
    return {place for place, style in used if dated.get(style.get("numFmtId", ""))}


def survey_ods(archive: zipfile.ZipFile) -> tuple[IO[bytes] | None, Mapping[str, TooLargeError]]:
    """The sheets that are too large, and a copy with those emptied: ods is loaded all at once."""
    refused: dict[str, TooLargeError] = {}
    cuts: list[slice] = []
    name, start = "", 0
    row = repeats = column = lowest = widest = filled = total = 0

    def opened(tag: str, attributes: dict[str, str]) -> None:
        nonlocal name, start, row, repeats, column, lowest, widest, filled
        if tag == "table:table":
            name = attributes.get("table:name", "")
            start = row = lowest = widest = filled = 0
            return
        start = start or parser.CurrentByteIndex
        if tag == "table:table-row":
            repeats = int(attributes.get("table:number-rows-repeated", 1))
            row, column = row + repeats, 0
        elif tag.endswith("table-cell"):
            column += (width := int(attributes.get("table:number-columns-repeated", 1)))
            if "office:value-type" in attributes:
                lowest, widest, filled = row, max(widest, column), filled + width * repeats

    def closed(tag: str) -> None:
        nonlocal total
        if tag == "table:table":
            try:
                check_extent(lowest, widest, filled)
                check_cells(total + lowest * widest, 1)
                total += lowest * widest
            except TooLargeError as error:
                refused[name] = error
                cuts.append(slice(start, parser.CurrentByteIndex))

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = opened, closed
    with archive.open("content.xml") as stream:
        parser.ParseFile(stream)
    if not refused:
        return None, refused
    if not total:
        raise next(iter(refused.values()))
    content = bytearray(archive.read("content.xml"))
    for cut in reversed(cuts):
        del content[cut]
    return _with(archive, "content.xml", bytes(content)), refused


def _with(archive: zipfile.ZipFile, part: str, content: bytes) -> IO[bytes]:
    """A copy of the zip with one member replaced."""
    copy = io.BytesIO()
    with zipfile.ZipFile(copy, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for name in dict.fromkeys(archive.namelist()):
            target.writestr(name, content if name == part else archive.read(name))
    copy.seek(0)
    return copy
