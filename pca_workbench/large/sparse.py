"""A sparse matrix, centred and scaled only inside its products."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial, reduce
from operator import add
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, eigsh
from threadpoolctl import threadpool_limits

from pca_analysis.reading.parsing.blocks import THREADS
from pca_core.arrays import Floats
from pca_core.fitting import TRUNCATED_COMPONENTS
from pca_core.model import Model
from pca_core.solvers import Spectrum
from pca_core.table import spans
from pca_core.tallies import Tally, fit_tally

from . import LargeFit, sample_size

_WIDEST_DIRECT = 500  # columns, up to which every covariance costs less than iterating
_DENSE_CELLS_AT_ONCE = 1 << 20
_TOLERANCE = 1e-6  # bounds an eigenvalue's relative error, which is usually near its square


def fit_sparse(matrix: Any, scaling: str, k: int | None) -> LargeFit:
    X = sparse.csr_array(matrix, dtype=float)
    if not X.has_canonical_format:
        (X := X.copy()).sum_duplicates()
    n, p = X.shape
    if p <= max(_WIDEST_DIRECT, 2 * (k or 0)):
        blocks = (X[rows].toarray() for rows in spans(n, _DENSE_CELLS_AT_ONCE // p))
        model = fit_tally(reduce(add, (Tally.of(it, True) for it in blocks)), scaling, k or p)
    else:
        k, tally = min(k or TRUNCATED_COMPONENTS, n - 1), _column_tally(X)
        model = fit_tally(tally, scaling, k, partial(_by_lanczos, X, tally.mean, k))
    rows = np.random.default_rng(0).permutation(n)[: sample_size(p)]
    return LargeFit(model, X[rows].toarray())


def sparse_scores(matrix: Any, model: Model) -> Floats:
    weights = model.eigenvectors / model.scale[:, None]
    return np.asarray(matrix @ weights - model.mean @ weights)


def _column_tally(X: Any) -> Tally:
    n, p = X.shape
    mean, stored = X.T @ np.ones(n) / n, np.bincount(X.indices, minlength=p)
    squares = np.bincount(X.indices, np.square(X.data - mean[X.indices]), p)
    return Tally(n, mean, squares + (n - stored) * mean**2)


def _by_lanczos(X: Any, mean: Floats, k: int, factor: Floats) -> Spectrum:
    """One vector at a time, which takes the fewest products; scipy frees the GIL during each."""
    n, p = X.shape
    bands = [(band := X[rows], band.T) for rows in spans(n, -(-n // THREADS))]

    def share(weights: Floats, offset: float, pair: tuple[Any, Any]) -> Floats:
        scores = pair[0] @ weights - offset
        return np.asarray(pair[1] @ scores - mean * scores.sum())

    def covariance_times(vector: Floats) -> Floats:
        weights = vector.ravel() * factor
        shares = pool.map(partial(share, weights, float((mean * weights).sum())), bands)
        return np.asarray(reduce(add, shares) * factor / (n - 1))

    # BLAS threads that wait for more work would take the cores from the products.
    with ThreadPoolExecutor(THREADS) as pool, threadpool_limits(1):
        operator: Any = LinearOperator((p, p), covariance_times, dtype=float)
        start = np.random.default_rng(0).standard_normal(p)
        values, vectors = eigsh(operator, k, v0=start, ncv=min(p, 3 * k + 20), tol=_TOLERANCE)
    return Spectrum(values[::-1], vectors[:, ::-1])
