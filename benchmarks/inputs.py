"""Seeded tables, and their files, which are kept between runs."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from pca_core.arrays import Floats

from .measuring import Shape, Skipped

CACHE = Path(os.environ.get("BENCH_CACHE") or Path.home() / ".cache" / "pca-workbench-benchmarks")
Variant = Literal["plain", "gaps", "spectra"]

_FACTORS = 20
_EXCEL_ROWS, _EXCEL_COLUMNS = 1_048_576, 16_384


def numbers(shape: Shape, spectrum: str = "decaying", seed: int = 0) -> Floats:
    """Positive values in unequal units: noise alone if "flat", else with factors that fade."""
    random = np.random.default_rng(seed)
    X = random.standard_normal((shape.rows, shape.columns))
    if spectrum == "decaying":
        factors = random.standard_normal((shape.rows, _FACTORS)) * 0.8 ** np.arange(_FACTORS)
        X += factors @ random.standard_normal((_FACTORS, shape.columns))
    X *= random.uniform(0.5, 1.5, shape.columns)
    X += random.uniform(45, 60, shape.columns)
    return X


def with_gaps(X: Floats, share: float) -> Floats:
    return np.where(np.random.default_rng(1).random(X.shape) < share, np.nan, X)


def exact_eigenvalues(X: Floats) -> Floats:
    """Those of the correlation matrix, descending, by the textbook route."""
    Z = (X - X.mean(axis=0)) / X.std(axis=0, ddof=1)
    product = Z.T @ Z if len(Z) > Z.shape[1] else Z @ Z.T
    return np.asarray(np.linalg.eigvalsh(product)[::-1] / (len(Z) - 1), float)


def frame(shape: Shape, variant: Variant = "plain", seed: int = 0) -> pd.DataFrame:
    """The numbers to 4 decimals, then two columns of groups."""
    X = numbers(shape, seed=seed).round(4)
    names = [str(400 + j) if variant == "spectra" else f"v{j + 1}" for j in range(shape.columns)]
    table = pd.DataFrame(with_gaps(X, 0.05) if variant == "gaps" else X, columns=names, copy=False)
    random = np.random.default_rng(seed)
    return table.assign(
        group=random.choice(["north", "south", "west"], shape.rows),
        batch=random.choice(["early", "late"], shape.rows),
    )


def cached(name: str, write: Callable[[Path], object]) -> Path:
    """The file of this name. It is written aside first, so an interrupted run leaves no half."""
    path = CACHE / name
    if not path.exists():
        draft = CACHE / "drafts" / name
        draft.parent.mkdir(parents=True, exist_ok=True)
        write(draft)
        draft.replace(path)
    return path


def table_file(shape: Shape, ending: str = ".csv", variant: Variant = "plain") -> Path:
    if ending == ".xlsx" and (shape.rows >= _EXCEL_ROWS or shape.columns + 2 > _EXCEL_COLUMNS):
        raise Skipped("a sheet cannot hold this table")
    name = f"{variant}-{shape.rows}x{shape.columns}{ending}"
    return cached(name, lambda path: WRITERS[ending](frame(shape, variant), path))


def _write_csv(table: pd.DataFrame, path: Path) -> None:
    """Arrow writes a gigabyte in seconds, where pandas takes minutes."""
    style = pyarrow.csv.WriteOptions(quoting_style="none", quoting_header="none")
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path, style)


WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    ".csv": _write_csv,
    ".decimal-comma.csv": lambda table, path: table.to_csv(path, index=False, sep=";", decimal=","),
    ".utf-16.tsv": lambda table, path: table.to_csv(path, index=False, sep="\t", encoding="utf-16"),
    ".csv.gz": lambda table, path: table.to_csv(path, index=False),
    ".csv.zip": lambda table, path: table.to_csv(path, index=False),
    ".parquet": lambda table, path: table.to_parquet(path, index=False),
    ".xlsx": lambda table, path: table.to_excel(path, index=False, engine="xlsxwriter"),
}
