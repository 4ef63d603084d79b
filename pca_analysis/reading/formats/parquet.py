"""Parquet and Feather, the two files of Arrow tables."""

from collections import Counter
from collections.abc import Iterator
from typing import IO

import pyarrow as pa

from pca_core.progress import report

from ...data.read_settings import ReadSettings
from ..size import check_bytes, check_cells
from ..table import RawTable
from .damage import refusing_damage
from .frames import read_columns

BATCH_CELLS = 4_000_000


def read_parquet(file: IO[bytes], settings: ReadSettings) -> RawTable:
    from pyarrow.parquet import ParquetFile

    with refusing_damage("Parquet"):
        reader = ParquetFile(file)
        about, schema = reader.metadata, reader.schema_arrow
        check_cells(about.num_rows, about.num_columns)
        check_bytes(sum(about.row_group(it).total_byte_size for it in range(about.num_row_groups)))
        strings = [it.name for it in schema if it.type in (pa.string(), pa.large_string())]
        reader = ParquetFile(file, metadata=about, read_dictionary=strings)
        places, names = _order(schema)

    def columns() -> Iterator[pa.ChunkedArray | None]:
        step = max(BATCH_CELLS // about.num_rows, 1)
        seen: Counter[str] = Counter()
        for start in range(0, len(places), step):
            report("Reading the file", start / len(places))
            fields = [schema.field(place) for place in places[start : start + step]]
            flat = dict.fromkeys(it.name for it in fields if not pa.types.is_nested(it.type))
            with refusing_damage("Parquet"):
                batch = reader.read(list(flat))
            for field in fields:
                # Asking for a name gives every column that has it.
                namesakes = batch.schema.get_all_field_indices(field.name)
                yield batch.column(namesakes[seen[field.name]]) if field.name in flat else None
                seen[field.name] += 1

    return read_columns(names, columns(), about.num_rows, settings, "parquet")


def read_feather(file: IO[bytes], settings: ReadSettings) -> RawTable:
    from pyarrow.dataset import IpcFileFormat

    with refusing_damage("Feather"):
        content = pa.py_buffer(file.read())
        reader = pa.ipc.open_file(content)
        # This count comes from the headers, with nothing unpacked.
        check_cells(IpcFileFormat().make_fragment(content).count_rows(), len(reader.schema))
        batches, size = [], 0
        for place in range(reader.num_record_batches):
            batches.append(reader.get_batch(place))
            check_bytes(size := size + batches[-1].nbytes)
        table = pa.Table.from_batches(batches, reader.schema)
        table.validate(full=True)
        places, names = _order(table.schema)
    return read_columns(names, map(table.column, places), table.num_rows, settings, "feather")


def _order(schema: pa.Schema) -> tuple[list[int], list[str]]:
    """pandas stores its index last; in a CSV it comes first, where ids are looked for."""
    index = (schema.pandas_metadata or {}).get("index_columns", [])
    stored = schema.names
    places = sorted(range(len(stored)), key=lambda place: stored[place] not in index)
    names = (stored[place].strip() for place in places)
    return places, ["" if name.startswith("__index_level_") else name for name in names]
