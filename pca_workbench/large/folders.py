"""A folder of files as one table. Each file is read as it would be alone."""

from collections.abc import Callable
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from msgspec import structs

from pca_analysis.data.dataset import Dataset, Source
from pca_analysis.data.notices import Notice, listed
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.data.roles import take_columns
from pca_analysis.preparation.recipe import Recipe
from pca_analysis.reading import read_dataset
from pca_core.arrays import Floats
from pca_core.errors import InputError

from .parts import Parts, computed, task

_ENDINGS = (".parquet", ".pq", ".csv", ".tsv", ".csv.gz", ".tsv.gz")


def files_in(folder: Path) -> list[Source]:
    """Subfolders count too. The files of Spark and of editors start with _ or a dot."""
    names = (path.relative_to(folder) for path in sorted(folder.rglob("*")) if path.is_file())
    files = [
        Source((folder / name).resolve(), name.as_posix())
        for name in names
        if name.name.lower().endswith(_ENDINGS) and not any(it[0] in "._" for it in name.parts)
    ]
    if not files:
        raise InputError(f"{folder} holds no file ending in {' '.join(_ENDINGS)}.")
    return files


def read_part(file: Source, settings: ReadSettings) -> Dataset:
    try:
        return read_dataset(file, structs.replace(settings, samples_in="rows", content="samples"))
    except InputError as error:
        raise InputError(f"{file.name}: {error}") from None


def folder_parts(files: list[Source], settings: ReadSettings, recipe: Recipe) -> Parts:
    settings = structs.replace(settings, missing_codes=recipe.missing_codes)
    blocks = [task(_numbers_in)(task(file, traverse=False), settings, recipe) for file in files]
    return Parts(blocks, len(recipe.variables))


def score_folder(
    folder: Path, target: Path, score: Callable[[Source], tuple[pd.DataFrame, dict[str, Any]]]
) -> list[dict[str, Any]]:
    """Writes a Parquet file for each part, all or none, and gives their records."""
    if target.suffix.lower() != ".parquet" or target.exists():
        raise InputError("The scores of a folder need --out with a new name that ends in .parquet.")
    files = files_in(folder)
    with TemporaryDirectory(prefix=".scoring-", dir=target.resolve().parent) as scratch:
        (draft := Path(scratch) / "parts").mkdir()
        records = computed(
            *(
                task(_write_scores)(
                    score, task(file, traverse=False), draft / f"part-{at:05}.parquet"
                )
                for at, file in enumerate(files)
            )
        )
        _give_one_schema(sorted(draft.iterdir()))
        draft.rename(target)
    return list(records)


def first_part_notices(first: Dataset, recipe: Recipe) -> list[Notice]:
    others = [name for name in first.columns if name not in set(recipe.variables)]
    unfitted = [Notice(f"Judged by {first.name}, these are no variables: {listed(others, 10)}.")]
    remarks = [Notice(f"{first.name}: {it.text}", it.level) for it in first.notices]
    return remarks + unfitted * bool(others)


def _numbers_in(file: Source, settings: ReadSettings, recipe: Recipe) -> Floats:
    dataset = read_part(file, settings)
    if absent := [name for name in recipe.variables if name not in dataset.position]:
        raise InputError(
            f"{file.name} has no numbers under {listed(absent)}, as the first part has."
        )
    numbers = take_columns(dataset.numbers, [dataset.position[it] for it in recipe.variables])
    if dataset.below_limit and np.isnan(numbers[dataset.below_limit.rows]).any():
        raise InputError(
            f"{file.name} has cells below a limit, and estimating them needs all rows in memory."
        )
    return np.delete(numbers, dataset.summary_rows, 0) if len(dataset.summary_rows) else numbers


def _write_scores(
    score: Callable[[Source], tuple[pd.DataFrame, dict[str, Any]]], file: Source, path: Path
) -> dict[str, Any]:
    table, record = score(file)
    plain = dict.fromkeys(table.select_dtypes("category"), "str")
    table.astype(plain).reset_index(allow_duplicates=True).to_parquet(path, index=False)
    return record


def _give_one_schema(paths: list[Path]) -> None:
    """So that they open as one table. A column whose type differs between parts becomes text."""
    schemas = [pq.read_schema(path) for path in paths]
    types: dict[str, Any] = {}
    for field in chain(*schemas):
        is_mixed = types.get(field.name, field.type) != field.type
        types[field.name] = pa.large_string() if is_mixed else field.type
    whole = pa.schema(types)
    for path, schema in zip(paths, schemas, strict=True):
        if not schema.equals(whole):
            pq.write_table(pq.read_table(path, schema=whole).replace_schema_metadata(), path)
