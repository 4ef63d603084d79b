"""Columns that already have names and types: a DataFrame, or what a binary format holds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from msgspec import structs

from pca_core.arrays import Floats
from pca_core.errors import InputError

from ...data.dataset import BelowLimit, Dataset
from ...data.notices import Notice, listed
from ...data.read_settings import ReadSettings
from .. import vocabulary
from ..numbers import Kind, Kinds, read_numbers
from ..size import check_bytes, check_cells
from ..table import NotedCells, RawTable, categorical, numbered_names, unique_names

EXACT_INTEGERS = 2**53
_STRINGS = (pa.string(), pa.large_string())


class _Written(NamedTuple):
    """Numbers that were stored as text, among which some cells are limits or words."""

    text: pa.Array
    values: Floats
    kinds: Kinds


def read_frame(frame: pd.DataFrame, settings: ReadSettings, file_format: str = "frame") -> RawTable:
    """The numbers are copied, so that the frame and the result cannot change each other."""
    columns = (column for _, column in frame.items())
    return read_columns([str(name) for name in frame], columns, len(frame), settings, file_format)


def read_array(array: np.ndarray, settings: ReadSettings, file_format: str) -> RawTable:
    """A matrix with no names of its own."""
    check_cells(*array.shape)
    values = array.astype(float, copy=False) if array.dtype.kind in "biuf" else array
    frame = pd.DataFrame(values, columns=list(numbered_names(array.shape[1])), copy=False)
    return replace(read_frame(frame, settings, file_format), named=False)


def read_columns(
    names: Sequence[str],
    columns: Iterable[Any],
    n_rows: int,
    settings: ReadSettings,
    file_format: str,
) -> RawTable:
    """A column is a Series, an Arrow array, or None to leave it out. One is held at a time."""
    if not names:
        raise InputError(f"The table has {n_rows:,} rows and 0 columns.")
    if not n_rows:
        raise InputError("The table has column names but no rows under them; add the samples.")
    check_cells(n_rows, len(names))
    stored = np.empty((len(names), n_rows))
    numeric: list[str] = []
    text: dict[str, pd.Categorical] = {}
    kept, left_out = [], []
    written: dict[int, _Written] = {}
    for name, column in zip(unique_names(names), columns, strict=True):
        values = _from_series(column, settings) if isinstance(column, pd.Series) else column
        if isinstance(values, pa.ChunkedArray):
            own = structs.replace(settings, decimal=settings.decimal_of(name))
            values = _from_arrow(values, own)
        if isinstance(values, _Written) and vocabulary.names_labels(name):  # as 1, 2 and 2b
            values = categorical(values.text, settings.missing_codes)
        if values is None:
            left_out.append(name)
            continue
        kept.append(name)
        if isinstance(values, pd.Categorical):
            text[name] = values
        else:
            if isinstance(values, _Written):
                written[len(numeric)], values = values, values.values
            stored[len(numeric)] = values
            numeric.append(name)
    if not kept:
        raise InputError("The table holds only lists, bytes or complex numbers; save real numbers.")
    numbers = stored[: len(numeric)].T
    below_limit, unreadable = _take_non_numbers(numbers, written)
    said = f"Left out columns of lists, bytes or complex numbers: {listed(left_out)}."
    dataset = Dataset(
        "",
        tuple(kept),
        tuple(numeric),
        numbers,
        text,
        {},
        file_format=file_format,
        below_limit=below_limit,
        notices=(Notice(said),) if left_out else (),
    )
    return RawTable(dataset, unreadable=unreadable)


def _take_non_numbers(
    numbers: Floats, written: Mapping[int, _Written]
) -> tuple[BelowLimit | None, NotedCells]:
    """The limits, and the words and infinities, whose cells in `numbers` become NaN."""
    rows, places = np.nonzero(np.isinf(numbers))
    words = [(rows, places, pa.array(numbers[rows, places]).cast(pa.string()))]
    limits = [(rows[:0], places[:0])]
    for place, column in written.items():
        rows = np.flatnonzero(column.kinds > Kind.BELOW_LIMIT)
        words.append((rows, np.full(len(rows), place), column.text.take(rows)))
        rows = np.flatnonzero(column.kinds == Kind.BELOW_LIMIT)
        limits.append((rows, np.full(len(rows), place)))
    word_rows, word_places, text = zip(*words, strict=True)
    odd = NotedCells(np.concatenate(word_rows), np.concatenate(word_places), pa.concat_arrays(text))
    rows, places = np.concatenate(limits, axis=1)
    below = BelowLimit(rows, places, numbers[rows, places]) if len(rows) else None
    numbers[rows, places] = numbers[odd.rows, odd.columns] = np.nan
    return below, odd


def _from_series(column: pd.Series, settings: ReadSettings) -> Any:
    """Times keep their type. Other objects become text, in which numbers may still be found."""
    kind = column.dtype.kind
    if isinstance(column.dtype, pd.CategoricalDtype):
        names = column.cat.remove_unused_categories().cat.categories.map(str).unique()
        levels = column.astype(object).astype("str").astype(pd.CategoricalDtype(names))
        absent = [it for it in levels.cat.categories if it in ("", *settings.missing_codes)]
        return pd.Categorical(levels.cat.remove_categories(absent) if absent else levels)
    if kind in "iuf":
        values = column.to_numpy(float, na_value=np.nan)
        if kind == "f" or not (np.abs(values) >= EXACT_INTEGERS).any():
            return values
    if kind in "iuM":
        return pa.chunked_array([pa.array(column)])
    nested = (list, dict, bytes, np.ndarray)
    if kind == "c" or (column.dtype == object and any(isinstance(it, nested) for it in column)):
        return None
    cells = pa.chunked_array([pa.array(column.astype("str")).cast(pa.string())])
    return cells.dictionary_encode()


def _from_arrow(
    column: pa.ChunkedArray, settings: ReadSettings
) -> Floats | _Written | pd.Categorical | None:
    if pa.types.is_nested(column.type):
        return None
    if column.type in _STRINGS:
        column = column.dictionary_encode()
    try:
        values = _numbers(column, settings)
        return _levels(column, settings) if values is None else values
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # bytes that are not text
        return None


def _levels(column: pa.ChunkedArray, settings: ReadSettings) -> pd.Categorical:
    """Each distinct text is cleaned once, not once for each row."""
    if not (pa.types.is_dictionary(column.type) and column.type.value_type in _STRINGS):
        return categorical(_text(column), settings.missing_codes)
    whole = column.unify_dictionaries().combine_chunks()
    used = whole.indices.dictionary_encode("encode")  # in the order of their first rows
    levels = _text(pa.chunked_array([whole.dictionary.take(used.dictionary)]))
    return categorical(levels, settings.missing_codes).take(used.indices.to_numpy())


def _numbers(column: pa.ChunkedArray, settings: ReadSettings) -> Floats | _Written | None:
    kind = column.type
    if pa.types.is_integer(kind) and abs(pc.max(column).as_py() or 0) > EXACT_INTEGERS:
        return None
    if pa.types.is_integer(kind) or pa.types.is_floating(kind) or pa.types.is_null(kind):
        return np.asarray(column.cast(pa.float64(), safe=False))
    if pa.types.is_decimal(kind):
        return np.asarray(column.cast(pa.string()).cast(pa.float64()))
    if not pa.types.is_dictionary(kind):
        return None
    for part in (column[:100], column):  # numbers that were stored as text
        cells = _text(part)
        everything = np.ones(len(cells), bool)
        values, kinds, _ = read_numbers(
            cells, everything, settings.decimal == "comma", settings.missing_codes
        )
        counts = np.bincount(kinds, minlength=len(Kind))
        is_worded = counts[Kind.WORD] > counts[Kind.NUMBER] + counts[Kind.BELOW_LIMIT]
        if is_worded or pc.any(pc.match_substring_regex(cells, r"^0\d")).as_py():
            return None
    return _Written(cells, values, kinds) if kinds.max() > Kind.MISSING else values


def _text(column: pa.ChunkedArray) -> pa.Array:
    if pa.types.is_dictionary(column.type) and column.type.value_type in _STRINGS:
        # A long value that is stored once may be used a million times.
        lengths = (pc.binary_length(it.dictionary).take(it.indices) for it in column.chunks)
        check_bytes(sum(pc.sum(it, min_count=0).as_py() for it in lengths))
    if pa.types.is_timestamp(column.type) and column.type.tz:
        # The time on the clock there. pandas brings its own zones, which Arrow may not find.
        column = pa.chunked_array([pa.array(column.to_pandas().dt.tz_localize(None))])
    text = column.cast(pa.string()).combine_chunks().fill_null("")
    if pa.types.is_timestamp(column.type):
        return pc.replace_substring_regex(text, r"( 00:00:00)?(\.0+)?$", "")
    return pc.utf8_trim_whitespace(text)
