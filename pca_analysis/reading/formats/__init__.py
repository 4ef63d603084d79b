"""The file formats, each known by its content. A new one is a function and an entry in FORMATS."""

import bz2
import gzip
import io
import lzma
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import PurePosixPath
from typing import IO, Any, Literal

from pca_core.errors import InputError
from pca_core.progress import report

from ...data.read_settings import ReadSettings
from ..size import check_bytes
from ..table import RawTable
from .delimited import read_text
from .labelled import read_labelled
from .matrices import read_mat, read_npy
from .parquet import read_feather, read_parquet
from .pictures import is_picture, read_pictures
from .r_data import read_r
from .records import read_arff, read_json
from .spectra import read_spectra
from .workbooks import read_ods, read_xls, read_xlsx

Reader = Callable[[IO[bytes], ReadSettings], RawTable]
DAMAGE = (zipfile.BadZipFile, lzma.LZMAError, zlib.error, EOFError, NotImplementedError)
LOOKED_AT = 1 << 16  # an ARFF file may start with pages of comments


def read_table(file: IO[bytes], settings: ReadSettings, depth: int = 0) -> RawTable:
    """`depth` counts the layers that were unpacked. R compresses its files, so two are allowed."""
    check_bytes(file.seek(0, os.SEEK_END))
    file.seek(0)
    start = file.read(LOOKED_AT)
    file.seek(0)
    if refusal := _refusal(start):
        raise InputError(refusal)
    unpack = next(
        (it for signature, it in COMPRESSIONS.items() if re.match(signature, start)), None
    )
    reader = _reader(start)
    try:
        if reader is _read_zip and (workbook := _workbook_reader(file)):
            return workbook(file, settings)
        if (depth and reader is _read_zip) or (depth > 1 and unpack):
            raise InputError("The file is an archive inside an archive; unpack it first.")
        if unpack:
            with unpack(file) as stream:
                return _read_unpacked(stream.read, settings, depth)
        return reader(file, settings)
    except DAMAGE:
        raise _damaged() from None


def _refusal(start: bytes) -> str | None:
    """Why a file that starts so is no table."""
    if is_picture(start[:16]):
        return "The file is a picture, not a table; choose a table, or a zip of many pictures."
    for signature, name in NOT_TABLES.items():
        if re.match(signature, start):
            return f"The file is {name}, which cannot be read; save the table as CSV."
    return None


def _reader(start: bytes) -> Reader:
    return next(it for signature, it in FORMATS.items() if re.match(signature, start, re.DOTALL))


def _damaged() -> InputError:
    return InputError("The file is damaged or cut short; save or download it again.")


def _workbook_reader(file: IO[bytes]) -> Reader | None:
    with zipfile.ZipFile(file) as archive:
        check_bytes(sum(member.file_size for member in archive.infolist()))
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError("The zip has a password; unpack it and choose the table inside.")
        names = set(archive.namelist())
    if "word/document.xml" in names:
        raise InputError("The file is a Word document; copy its table and paste the cells.")
    return next((read for part, read in ZIPPED_FORMATS.items() if part in names), None)


def _read_zip(file: IO[bytes], settings: ReadSettings) -> RawTable:
    with zipfile.ZipFile(file) as archive:
        members = [name for name in archive.namelist() if _is_content(name)]
        pictures = [name for name in members if _holds_picture(archive, name)]
        if len(pictures) > 1:
            return read_pictures(archive, pictures)
        if not members:
            raise InputError("The zip holds no files; it should hold a table, pictures or spectra.")
        if len(members) > 1:
            return read_spectra(
                members, lambda name: read_table(io.BytesIO(archive.read(name)), settings, 1)
            )
        with archive.open(members[0]) as stream:
            return _read_unpacked(stream.read, settings, 0)


def _is_content(name: str) -> bool:
    """Not a folder, nor what operating systems and publishers add to an archive."""
    path = PurePosixPath(name.lower())
    added = path.name.startswith((".", "readme", "licen", "thumbs.db", "desktop.ini"))
    return not (added or name.endswith("/") or "__macosx" in path.parts)


def _holds_picture(archive: zipfile.ZipFile, name: str) -> bool:
    with archive.open(name) as member:
        return is_picture(member.read(16))


def _read_unpacked(read: Callable[[int], bytes], settings: ReadSettings, depth: int) -> RawTable:
    def next_block() -> bytes:
        try:
            return read(1 << 22)
        except OSError:  # how gzip and bzip2 report damage
            raise _damaged() from None

    with tempfile.TemporaryFile() as unpacked:
        while block := next_block():
            check_bytes(unpacked.tell() + len(block))
            unpacked.write(block)
            report("Unpacking the file", 0)
        return read_table(unpacked, settings, depth + 1)


# By a pattern for the bytes that a file starts with; the first match wins.
COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\0": lzma.open,
}
FORMATS: dict[bytes, Reader] = {
    rb"PK(\x03\x04|\x05\x06)": _read_zip,
    rb"\xd0\xcf\x11\xe0": read_xls,
    rb"PAR1\x15": read_parquet,
    rb"ARROW1\0\0": read_feather,
    rb"\$FL[23]": partial(read_labelled, "sav"),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01.{1,7}\0": partial(read_labelled, "dta"),
    rb"\0{12}\xc2\xea\x81\x60": partial(read_labelled, "sas7bdat"),
    rb"HEADER RECORD\*{7}LIB": partial(read_labelled, "xport"),
    rb"RD[XAB][23]\n|[XB]\n[\0\2\3]\0\0|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n": read_r,
    rb"MATLAB 5\.0 MAT": read_mat,
    rb"\x93NUMPY": read_npy,
    rb'(\xef\xbb\xbf)?\s*+(\[\s*+)?\{\s*+"': read_json,
    rb"(?i)(\xef\xbb\xbf)?\s*+(%[^\n]*+\s*+)*+@relation\s": read_arff,
    rb"": read_text,
}
# Formats that are zips inside, by a member that they always have.
ZIPPED_FORMATS: dict[str, Reader] = {"xl/workbook.xml": read_xlsx, "content.xml": read_ods}
NOT_TABLES = {
    b"%PDF": "a PDF",
    rb"MATLAB 7\.\d MAT": "in MATLAB's format 7.3 (unlike that of save -v7)",
    rb"FEA1.\0": "in the first version of Feather",
    b"\x89HDF": "an HDF5 file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    b"SQLite format": "a database",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"Rar!": "a RAR archive",
}


def file_kind(file: IO[bytes]) -> Literal["text", "binary", "no table"]:
    """Which settings could help to read it. A compressed file may hold text."""
    start = file.read(LOOKED_AT)
    if _refusal(start):
        return "no table"
    reader = _reader(start)
    is_zip_of_files = reader is _read_zip and b"xl/" not in start and b"opendocument" not in start
    return "text" if reader is read_text or is_zip_of_files else "binary"
