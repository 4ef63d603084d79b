"""The file formats, each known by its content. A new one is a function and an entry in FORMATS."""

import gzip
import os
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import replace
from pathlib import PurePosixPath
from typing import IO

from pca_core.errors import InputError
from pca_core.progress import report

from ..data.notices import listed
from ..data.read_settings import ReadSettings
from .delimited import read_text
from .parquet import read_parquet
from .pictures import is_picture, read_pictures
from .size import check_bytes
from .table import RawTable
from .workbooks import read_ods, read_xls, read_xlsx

Reader = Callable[[IO[bytes], ReadSettings], RawTable]
DAMAGE = (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError)


def read_table(file: IO[bytes], settings: ReadSettings, packed: bool = False) -> RawTable:
    """`packed` says that the file came out of an archive, so may not be one."""
    check_bytes(file.seek(0, os.SEEK_END))
    file.seek(0)
    start = file.read(16)
    file.seek(0)
    if is_picture(start):
        raise InputError(
            "The file is a picture, not a table; choose a table, or a zip of many pictures."
        )
    for signature, name in NOT_TABLES.items():
        if start.startswith(signature):
            raise InputError(f"The file is {name}, which cannot be read; save the table as CSV.")
    reader = next(read for signature, read in FORMATS.items() if start.startswith(signature))
    try:
        if reader is _read_zip and (workbook := _workbook_reader(file)):
            return workbook(file, settings)
        if packed and reader in (_read_gzip, _read_zip):
            raise InputError("The file is an archive inside an archive; unpack it first.")
        return reader(file, settings)
    except DAMAGE:
        raise InputError("The file is damaged or cut short; save or download it again.") from None


def _workbook_reader(file: IO[bytes]) -> Reader | None:
    with zipfile.ZipFile(file) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError("The zip has a password; unpack it and choose the table inside.")
        names = set(archive.namelist())
    if "word/document.xml" in names:
        raise InputError("The file is a Word document; copy its table and paste the cells.")
    return next((read for part, read in ZIPPED_FORMATS.items() if part in names), None)


def _read_gzip(file: IO[bytes], settings: ReadSettings) -> RawTable:
    with gzip.open(file) as stream:
        return _read_unpacked(stream.read, settings)


def _read_zip(file: IO[bytes], settings: ReadSettings) -> RawTable:
    with zipfile.ZipFile(file) as archive:
        members = [name for name in archive.namelist() if _is_content(name)]
        pictures = [name for name in members if _holds_picture(archive, name)]
        if len(pictures) > 1:
            return read_pictures(archive, pictures)
        if len(members) != 1:
            raise InputError(
                f"The zip holds {listed(members) or 'no files'}; it should hold one table, or "
                "pictures of one size."
            )
        with archive.open(members[0]) as stream:
            return _read_unpacked(stream.read, settings)


def _is_content(name: str) -> bool:
    """Not a folder, nor what operating systems and publishers add to an archive."""
    path = PurePosixPath(name.lower())
    added = path.name.startswith((".", "readme", "licen", "thumbs.db", "desktop.ini"))
    return not (added or name.endswith("/") or "__macosx" in path.parts)


def _holds_picture(archive: zipfile.ZipFile, name: str) -> bool:
    with archive.open(name) as member:
        return is_picture(member.read(16))


def _read_unpacked(read: Callable[[int], bytes], settings: ReadSettings) -> RawTable:
    with tempfile.TemporaryFile() as unpacked:
        while block := read(1 << 22):
            check_bytes(unpacked.tell() + len(block))
            unpacked.write(block)
            report("Unpacking the file", 0)
        table = read_table(unpacked, settings, packed=True)
    return replace(table, dataset=replace(table.dataset, plain=False))


# By the bytes that a file starts with; the first match wins.
FORMATS: dict[bytes, Reader] = {
    b"\x1f\x8b": _read_gzip,
    b"PK\x03\x04": _read_zip,
    b"PK\x05\x06": _read_zip,
    b"\xd0\xcf\x11\xe0": read_xls,
    b"PAR1\x15": read_parquet,
    b"": read_text,
}
# Formats that are zips inside, by a member that they always have.
ZIPPED_FORMATS: dict[str, Reader] = {"xl/workbook.xml": read_xlsx, "content.xml": read_ods}
NOT_TABLES = {
    b"%PDF": "a PDF",
    b"MATLAB 5": "a MATLAB file",
    b"\x89HDF": "an HDF5 file",
    b"\x93NUMPY": "a NumPy array",
    b"$FL2": "an SPSS file",
    b"SQLite format": "a database",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!": "a RAR archive",
}
