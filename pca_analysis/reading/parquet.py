"""Parquet, whose columns already have names and types."""

import json
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from pca_core.arrays import Floats
from pca_core.errors import InputError
from pca_core.progress import report

from ..data.dataset import Dataset
from ..data.notices import Notice, listed
from ..data.read_settings import ReadSettings
from .numbers import Kind, read_numbers
from .size import check_bytes, check_cells
from .table import RawTable, Unreadable, categorical, unique_names

EXACT_INTEGERS = 2**53


def read_parquet(file: IO[bytes], settings: ReadSettings) -> RawTable:
    try:
        return _table(file, settings)
    except (pa.ArrowException, OSError, json.JSONDecodeError):
        raise InputError("The Parquet file is damaged or cut short; save it again.") from None


def _table(file: IO[bytes], settings: ReadSettings) -> RawTable:
    from pyarrow.parquet import ParquetFile

    reader = ParquetFile(file)
    about, schema = reader.metadata, reader.schema_arrow
    check_cells(about.num_rows, about.num_columns)
    check_bytes(sum(about.row_group(it).total_byte_size for it in range(about.num_row_groups)))
    if not about.num_rows:
        raise InputError("The file has column names but no rows under them; add the samples.")
    left_out = [it.name for it in schema if pa.types.is_nested(it.type)]
    flat = [it.name for it in schema if not pa.types.is_nested(it.type)]
    # pandas stores its index last; in a CSV it comes first, where ids are looked for.
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    flat.sort(key=lambda name: name not in index)
    strings = [it.name for it in schema if it.type in (pa.string(), pa.large_string())]
    reader = ParquetFile(file, metadata=about, read_dictionary=strings)

    # A few columns at a time, each written once into its place.
    stored = np.empty((len(flat), about.num_rows))
    step = max(4_000_000 // about.num_rows, 1)
    names = unique_names("" if it.startswith("__index_level_") else it.strip() for it in flat)
    numeric: list[str] = []
    text = {}
    for start in range(0, len(flat), step):
        report("Reading the file", start / len(flat))
        batch = reader.read(flat[start : start + step])
        for name, chunks in zip(names[start:], batch.columns, strict=False):
            values = column_numbers(chunks, settings)
            if values is None:
                try:
                    text[name] = categorical(column_text(chunks), settings.missing_codes)
                except pa.ArrowInvalid:  # bytes that are not text
                    left_out.append(name)
            else:
                stored[len(numeric)] = values
                numeric.append(name)
    numbers = stored[: len(numeric)].T
    rows, columns = np.nonzero(np.isinf(numbers))
    infinite = Unreadable(rows, columns, pa.array(numbers[rows, columns]).cast(pa.string()))
    numbers[rows, columns] = np.nan
    notices = (
        (Notice(f"Left out columns of lists or bytes: {listed(left_out)}."),) if left_out else ()
    )
    dataset = Dataset(
        "",
        tuple(it for it in names if it not in left_out),
        tuple(numeric),
        numbers,
        text,
        {},
        file_format="parquet",
        notices=notices,
    )
    return RawTable(dataset, unreadable=infinite)


def column_numbers(column: pa.ChunkedArray, settings: ReadSettings) -> Floats | None:
    kind = column.type
    if pa.types.is_integer(kind) and abs(pc.max(column).as_py() or 0) > EXACT_INTEGERS:
        return None
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_null(kind):
        return np.asarray(column.cast(pa.float64(), safe=False))
    if pa.types.is_decimal(kind):
        return np.asarray(column.cast(pa.string()).cast(pa.float64()))
    if not pa.types.is_dictionary(kind):
        return None
    text = column_text(column)  # numbers that were stored as text
    for cells in (text[:100], text):
        everything = np.ones(len(cells), bool)
        values, kinds, _ = read_numbers(
            cells, everything, settings.decimal == "comma", settings.missing_codes
        )
        if kinds.max() > Kind.MISSING or pc.any(pc.match_substring_regex(cells, r"^0\d")).as_py():
            return None
    return values


def column_text(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_dictionary(column.type) and column.type.value_type == pa.string():
        # A long value that is stored once may be used a million times.
        lengths = (pc.binary_length(it.dictionary).take(it.indices) for it in column.chunks)
        check_bytes(sum(pc.sum(it, min_count=0).as_py() for it in lengths))
    text = column.cast(pa.string()).combine_chunks().fill_null("")
    if pa.types.is_timestamp(column.type):
        return pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "")
    return pc.utf8_trim_whitespace(text)
