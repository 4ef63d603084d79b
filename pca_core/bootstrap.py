"""Bootstrap intervals for eigenvalues and loadings."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .contributions import matched_components
from .errors import InputError
from .fitting import fit_model
from .incomplete import refit_incomplete
from .model import Model
from .progress import within
from .resampling import refit
from .scaling import missing_counts
from .table import checked_table, weights_or_ones

CELLS_OF_ALL_DRAWS = 2_000_000_000
FEWEST_DRAWS = 40
_WORK_OF_REFILLING = 30  # in fits


@dataclass(frozen=True, eq=False)
class Intervals:
    eigenvalues_low: Floats  # k
    eigenvalues_high: Floats
    loadings_low: Floats  # p x k
    loadings_high: Floats
    draws: int  # fewer than were asked for when the table is very large


def bootstrap(
    X: Floats,
    kept: Model,
    row_weights: Floats | None = None,
    confidence: float = 0.95,
    draws: int = 200,
    seed: int = 0,
) -> Intervals:
    """Percentile intervals from refits of rows of X (n x p) drawn with replacement.

    A draw's components are matched to `kept` in order and sign. Resampling inflates the leading
    eigenvalues, so theirs are centred on the estimate. Each draw fills its missing cells afresh.
    """
    if draws < 2 or not 0 < confidence < 1:
        raise InputError("The bootstrap needs at least 2 draws and a confidence between 0 and 1.")
    weights = weights_or_ones(row_weights, len(X))
    rows = np.flatnonzero(weights > 0)
    p, k = kept.eigenvectors.shape
    work = len(rows) * p * (_WORK_OF_REFILLING if missing_counts(X).any() else 1)
    draws = min(draws, max(CELLS_OF_ALL_DRAWS // work, FEWEST_DRAWS))

    rng = np.random.default_rng(seed)
    # A component that a draw lacks has no variance in it, so these zeros stand.
    eigenvalues, loadings = np.zeros((draws, k)), np.zeros((draws, p, k), dtype=np.float32)
    unit = np.sqrt(kept.eigenvalues[0])
    for draw in range(draws):
        drawn = np.sort(rng.choice(rows, len(rows)))
        with within("Bootstrapping", draw / draws):
            again = _fit_of_draw(X[drawn], weights[drawn], kept)
        if again:
            congruence = kept.eigenvectors.T @ again.eigenvectors
            old, new = matched_components(congruence)
            eigenvalues[draw, old] = again.eigenvalues[new]
            signs = np.where(congruence[old, new] < 0, -1, 1)
            loadings[draw][:, old] = again.loadings[:, new] * signs / unit

    tails = [(1 - confidence) / 2, (1 + confidence) / 2]
    middle = np.median(eigenvalues, axis=0)
    bounds = np.quantile(eigenvalues, tails, axis=0, method="weibull")
    ratios = np.divide(bounds, middle, out=np.ones_like(bounds), where=middle > 0)
    low, high = kept.eigenvalues * ratios
    spread = np.quantile(loadings, tails, axis=0, method="weibull", overwrite_input=True)
    lower, upper = spread * unit
    return Intervals(low, high, lower, upper, draws)


def _fit_of_draw(X: Floats, weights: Floats, kept: Model) -> Model | None:
    """One more component than is kept, since the last may have changed places with the next."""
    k = min(kept.n_components + 1, X.shape[1], len(X) - 1)
    if kept.inliers is None:
        return refit(X, weights, kept, kept.n_components + 1)
    try:
        if missing_counts(X).any():
            return refit_incomplete(checked_table(X), kept, k, robust=True)
        return fit_model(X, "robust", kept.scaling, k, column_weights=kept.column_weights)
    except InputError:
        raise InputError(
            "Too few rows differ for the robust method to be bootstrapped; choose another method."
        ) from None
