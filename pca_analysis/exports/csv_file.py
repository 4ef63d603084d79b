"""A table as CSV. Arrow formats whole columns, where pandas would take one cell at a time."""

from typing import BinaryIO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from pca_core.progress import report

_CELLS_AT_ONCE = 1_000_000
_FEWEST_ROWS_AT_ONCE = 200
_FORMULA = r"^(\s*[=@]|\s*[+-]\s*\S|[\t\r])"
_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"


def write_csv(table: pd.DataFrame, file: BinaryIO) -> None:
    """UTF-8, with the labels first and every digit. Text that starts like a formula gets a '."""
    header = _text_cells(pa.array([str(name) for name in (table.index.name or "", *table.columns)]))
    file.write(",".join(header.to_pylist()).encode() + b"\n")
    step = max(_FEWEST_ROWS_AT_ONCE, _CELLS_AT_ONCE // len(header))
    for start in range(0, len(table), step):
        report("Writing the table", start / len(table))
        part = table.iloc[start : start + step]
        columns = [_cells(part.index), *(_cells(column) for _, column in part.items())]
        lines = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
        file.write("\n".join(lines.to_pylist()).encode() + b"\n")


def _cells(column: pd.Series | pd.Index) -> pa.Array:
    if pd.api.types.is_numeric_dtype(column.dtype):
        return pa.array(column, from_pandas=True).cast(pa.string())
    return _text_cells(pa.array(column.astype("str")).cast(pa.string()))


def _text_cells(text: pa.Array) -> pa.Array:
    is_formula = pc.and_not(
        pc.match_substring_regex(text, _FORMULA), pc.match_substring_regex(text, _NUMBER)
    )
    text = pc.if_else(is_formula, pc.binary_join_element_wise("'", text, ""), text)
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', "")
    return pc.if_else(pc.match_substring_regex(text, r'[",;\t\r\n]'), quoted, text)
