"""One table as a file of its own."""

from collections.abc import Callable, Mapping
from typing import BinaryIO

import pandas as pd

from ..tables import ResultTable
from .csv_file import write_csv


def _sheet(table: pd.DataFrame, about: ResultTable, file: BinaryIO) -> None:
    from .workbook import write_sheet

    write_sheet(table, about, file)


TABLE_WRITERS: Mapping[str, Callable[[pd.DataFrame, ResultTable, BinaryIO], object]] = {
    ".csv": lambda table, _, file: write_csv(table, file),
    ".xlsx": _sheet,
    ".parquet": lambda table, _, file: table.reset_index(allow_duplicates=True).to_parquet(
        file, index=False
    ),
}
