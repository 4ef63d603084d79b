"""A table as blocks of rows that Dask computes, one pass at a time."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import Any

import dask
import numpy as np
import pandas as pd
from dask.diagnostics.progress import ProgressBar
from threadpoolctl import threadpool_limits

from pca_core.arrays import Floats
from pca_core.errors import InputError
from pca_core.fitting import TRUNCATED_COMPONENTS
from pca_core.krylov import has_room, iterate
from pca_core.model import Model
from pca_core.scaling import missing_counts, scale_from_variances
from pca_core.solvers import Spectrum
from pca_core.tallies import Tally, fit_tally

from . import LargeFit, sample_size

_WIDEST_IN_ONE_PASS = 3000  # columns; a tally of their products takes 72 MB
_BLOCK_BYTES = 1 << 25
task = partial(dask.delayed, pure=False)


@dataclass(frozen=True)
class Parts:
    blocks: Sequence[Any]  # each is a Delayed that gives some rows of numbers
    width: int


def as_parts(data: Any) -> Parts:
    if isinstance(data, Parts):
        return data
    whole_rows = data if hasattr(data, "columns") else _in_whole_rows(data)
    return Parts(list(np.ravel(whole_rows.to_delayed())), whole_rows.shape[1])


def fit_parts(parts: Parts, scaling: str, k: int | None) -> LargeFit:
    scale_from_variances(scaling)  # refused before the long pass, not after it
    p, blocks = parts.width, [task(_complete_rows)(block) for block in parts.blocks]
    is_tall, each = p <= _WIDEST_IN_ONE_PASS, -(-sample_size(p) // len(blocks))
    tallies = [task(Tally.of)(block[0], is_tall) for block in blocks]
    glances = [task(_glance)(block, each, seed) for seed, block in enumerate(blocks)]
    tally, *found = computed(_total(tallies), *glances)
    counts, incomplete, samples = zip(*found, strict=True)
    k = k or (p if is_tall else TRUNCATED_COMPONENTS)

    def solve(factor: Floats) -> Spectrum:
        if not has_room((tally.n, p), k):
            raise InputError(
                f"{tally.n:,} rows are too few to find {k} components by iteration. Ask for fewer, "
                "or load the table into memory."
            )
        return iterate(_ScaledParts([it[0] for it in blocks], counts, tally.mean, factor), k)

    model = fit_tally(tally, scaling, k, None if is_tall else solve)
    fair = [it[: -(-each * n // max(counts))] for it, n in zip(samples, counts, strict=True)]
    return LargeFit(model, np.vstack(fair), sum(incomplete))


def lazy_scores(data: Any, model: Model) -> Any:
    if hasattr(data, "columns"):
        return data.map_partitions(_frame_scores, model, meta=_frame_scores(data._meta, model))
    rows = _in_whole_rows(data)
    return rows.map_blocks(model.project, chunks=(rows.chunks[0], model.n_components), dtype=float)


def computed(*tasks: Any) -> tuple[Any, ...]:
    """Dask already runs a block on each core, so more BLAS threads would only compete."""
    with threadpool_limits(1):
        return tuple(dask.compute(*tasks))


@contextmanager
def scheduled(address: str | None) -> Iterator[None]:
    """On the cluster at that address, or else on this machine, with a bar in a terminal."""
    if not address:
        with ProgressBar(minimum=1, out=sys.stderr) if sys.stderr.isatty() else nullcontext():
            yield
        return
    from distributed import Client

    try:
        client = Client(address, timeout=10)
    except (OSError, ValueError):
        raise InputError(f"No Dask scheduler answers at {address}.") from None
    with client:
        if sys.stderr.isatty():
            print(f"The cluster shows its progress at {client.dashboard_link}", file=sys.stderr)
        yield


@dataclass(frozen=True)
class _ScaledParts:
    """An operator for the core's iterative solver. Each product is a pass over the blocks."""

    blocks: Sequence[Any]
    counts: Sequence[int]
    mean: Floats
    factor: Floats

    @property
    def shape(self) -> tuple[int, int]:
        return sum(self.counts), len(self.mean)

    @property
    def divisor(self) -> float:
        return self.shape[0] - 1

    def times(self, vectors: Floats) -> Floats:
        weights = task(vectors * self.factor[:, None])
        return np.vstack(computed(*(block @ weights for block in self._centred())))

    def transposed_times(self, vectors: Floats) -> Floats:
        pieces = np.split(vectors, np.cumsum(self.counts)[:-1])
        shares = [block.T @ own for block, own in zip(self._centred(), pieces, strict=True)]
        return np.asarray(computed(_total(shares))[0] * self.factor[:, None])

    def _centred(self) -> list[Any]:
        mean = task(self.mean)
        return [block - mean for block in self.blocks]


def _in_whole_rows(data: Any) -> Any:
    import dask.array

    if data.ndim != 2 or data.dtype.kind not in "biuf":
        raise InputError("The array must have rows and columns of real numbers.")
    if isinstance(data, np.memmap):
        height = max(_BLOCK_BYTES // (8 * data.shape[1]), 1)
        views = (data[at : at + height] for at in range(0, len(data), height))
        # `from_array` would copy the whole map.
        blocks = [dask.array.from_delayed(task(it), it.shape, it.dtype) for it in views]
        return dask.array.concatenate(blocks)
    return data if data.numblocks[1] == 1 else data.rechunk({0: "auto", 1: -1})


def _numbers(block: Any) -> Floats:
    is_frame = isinstance(block, pd.DataFrame)
    return np.asarray(block.to_numpy(float, na_value=np.nan) if is_frame else block, float)


def _complete_rows(block: Any) -> tuple[Floats, int]:
    """With the number of the others."""
    whole = _numbers(block)
    rows = whole[~np.isnan(whole).any(axis=1)] if missing_counts(whole).any() else whole
    return rows, len(whole) - len(rows)


def _glance(block: tuple[Floats, int], most: int, seed: int) -> tuple[int, int, Floats]:
    rows, incomplete = block
    chosen = np.random.default_rng(seed).choice(len(rows), min(most, len(rows)), replace=False)
    return len(rows), incomplete, rows[chosen]


def _frame_scores(frame: pd.DataFrame, model: Model) -> pd.DataFrame:
    names = [f"PC{j + 1}" for j in range(model.n_components)]
    return pd.DataFrame(model.project(_numbers(frame)), frame.index, names)


def _total(terms: Sequence[Any]) -> Any:
    """In a fixed tree, so that few are held at once and any scheduler gives the same digits."""
    half = len(terms) // 2
    return task(add)(_total(terms[:half]), _total(terms[half:])) if half else terms[0]
