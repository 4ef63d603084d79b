"""A short cut for the usual block of text, in which every line is a sample with nothing to mend.

Arrow's own parser is twice as quick there. On anything else it gives way to the general reader.
"""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from pca_core.arrays import Floats, Mask

from ..cells import Lines
from .splitting import may_be_padded

WIDEST = 500  # Arrow pays for each column, so a wider table is quicker the general way


def read_clean(lines: Lines, numeric: Mask, comma: bool) -> tuple[Floats, pa.Array] | None:
    """The numbers, and the other columns' cells row after row; None if the block is not clean."""
    if not (1 < len(numeric) <= WIDEST and numeric.any()):
        return None
    if lines.separator.startswith(" ") or (comma and lines.separator == ","):
        return None
    data = lines.text.encode()
    quoted = b'"' in data
    if quoted and not _simply_quoted(data, lines.separator):
        return None
    types = {str(j): pa.float64() if number else pa.string() for j, number in enumerate(numeric)}
    try:
        (batch,) = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=list(types)
            ),
            pyarrow.csv.ParseOptions(
                delimiter=lines.separator, quote_char=quoted and '"', ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=types,
                null_values=["", "NA"],
                decimal_point="," if comma else ".",
            ),
        ).to_batches()
    except ValueError:  # a ragged line, or a cell that is not a bare number
        return None
    if quoted and batch.num_rows < data.count(b"\n"):  # a quote spans lines, perhaps by a slip
        return None
    columns = batch.select(np.flatnonzero(numeric).tolist())
    numbers: Floats = columns.to_tensor(null_to_nan=True).to_numpy()
    empty = sum(column.null_count for column in columns.columns)
    finite = np.isfinite(numbers)
    if finite.size - np.count_nonzero(finite) != empty:  # "inf" or "nan"
        return None
    if empty and (2 * finite.sum(axis=1) < numbers.shape[1]).any():  # perhaps a remark
        return None
    others = batch.select(np.flatnonzero(~numeric).tolist()).columns
    text = pa.concat_arrays([pa.array([], pa.string()), *others])
    if (
        others
        and may_be_padded(data, lines.separator)
        and not pc.utf8_trim_whitespace(text).equals(text)
    ):
        return None
    return numbers, text.take(np.arange(len(text)).reshape(len(others), len(numbers)).T.ravel())


def _simply_quoted(data: bytes, separator: str) -> bool:
    """Whether quotes only wrap whole cells, as R writes them. Arrow would forgive a stray one."""
    raw = np.frombuffer(data + b"\n", np.uint8)
    quotes = np.flatnonzero(raw == ord('"'))
    outside = raw[np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])]
    return len(quotes) % 2 == 0 and bool(np.isin(outside, [ord(separator), ord("\n")]).all())
