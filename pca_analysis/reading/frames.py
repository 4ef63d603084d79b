"""A pandas DataFrame, whose columns already have names and types."""

import numpy as np
import pandas as pd
import pyarrow as pa

from pca_core.errors import InputError

from ..data.dataset import Dataset
from ..data.read_settings import ReadSettings
from .parquet import column_numbers, column_text
from .size import check_cells
from .table import RawTable, Unreadable, categorical


def read_frame(frame: pd.DataFrame, settings: ReadSettings) -> RawTable:
    """The numbers are copied, so that the frame and the result cannot change each other."""
    if frame.empty:
        raise InputError(f"The table has {len(frame):,} rows and {frame.shape[1]:,} columns.")
    check_cells(*frame.shape)
    converted, text = {}, {}
    for name, dtype in frame.dtypes.items():
        if dtype.kind in "iuf":
            continue
        column = _as_arrow(frame[name])
        if isinstance(dtype, pd.CategoricalDtype):
            levels = frame[name].cat.remove_unused_categories()
            text[str(name)] = pd.Categorical(levels.cat.rename_categories(str))
        elif (values := column_numbers(column, settings)) is None:
            text[str(name)] = categorical(column_text(column), settings.missing_codes)
        else:
            converted[str(name)] = values
    numeric = frame.drop(columns=list(text)).assign(**converted)
    numbers = numeric.to_numpy(float, copy=True, na_value=np.nan)
    dataset = Dataset("", tuple(frame), tuple(numeric), numbers, text, {}, file_format="frame")  # type: ignore[arg-type]
    rows, columns = np.nonzero(np.isinf(numbers))
    infinite = Unreadable(rows, columns, pa.array(numbers[rows, columns]).cast(pa.string()))
    numbers[rows, columns] = np.nan
    return RawTable(dataset, unreadable=infinite)


def _as_arrow(column: pd.Series) -> pa.ChunkedArray:
    """Times keep their type. Anything else becomes text, in which numbers may still be found."""
    if column.dtype.kind == "M":
        return pa.chunked_array([pa.array(column)])
    cells = pa.chunked_array([pa.array(column.astype("str")).cast(pa.string())])
    return cells.dictionary_encode()
