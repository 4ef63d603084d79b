"""Tables that are never held densely: sparse ones, and those in parts. See docs/large-tables.md."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from pca_core.arrays import Floats
from pca_core.errors import InputError
from pca_core.model import Model

SAMPLE_ROWS, SAMPLE_CELLS = 20_000, 10_000_000
LARGEST_MAP_COPIED = 1 << 28  # bytes


@dataclass(frozen=True)
class LargeFit:
    model: Model
    sample: Floats  # random rows, by which the limit of Q is set
    n_incomplete: int = 0  # rows that were left out for their gaps


def is_sparse(data: object) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data)


def is_folder(data: object) -> bool:
    return isinstance(data, str | os.PathLike) and Path(data).expanduser().is_dir()


def is_in_parts(data: object) -> bool:
    is_large_map = isinstance(data, np.memmap) and data.nbytes > LARGEST_MAP_COPIED
    return is_large_map or hasattr(data, "__dask_graph__")


def sample_size(width: int) -> int:
    return min(SAMPLE_ROWS, max(SAMPLE_CELLS // width, 100))


def fit_large(data: Any, scaling: str, k: int | None) -> LargeFit:
    """Of a sparse matrix, a Dask collection of numbers, a memory map, or a list of parts."""
    if is_sparse(data):
        from .sparse import fit_sparse

        return fit_sparse(data, scaling, k)
    require_dask()
    from .parts import as_parts, fit_parts

    return fit_parts(as_parts(data), scaling, k)


def large_scores(data: Any, model: Model) -> Any:
    """An array, or for a Dask collection another one that is still to be computed."""
    if is_sparse(data):
        from .sparse import sparse_scores

        return sparse_scores(data, model)
    from .parts import lazy_scores

    scores = lazy_scores(data, model)
    return scores.compute() if isinstance(data, np.memmap) else scores


def require_dask() -> None:
    try:
        import dask  # noqa: F401
    except ImportError:
        raise InputError(
            "A table in parts needs Dask: pip install 'pca-workbench[scale]'."
        ) from None
