"""Horn's parallel analysis: the eigenvalues that unrelated variables would reach by chance."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Mask
from .errors import InputError
from .model import Model
from .noise_spectrum import asymptotic_thresholds, simulated_thresholds
from .resampling import trusted_rows, weights_or_ones
from .scaling import SCALINGS

# Up to this many cells in min(rows, variables) x variables, a draw takes under a millisecond.
SIMULATED_CELLS = 10_000


@dataclass(frozen=True, eq=False)
class ParallelAnalysis:
    thresholds: Floats  # one for each of the model's components, in the eigenvalues' units
    keep: int
    draws: int  # 0 when the table is large enough for the asymptotic form


def leading_run(passes: Mask) -> int:
    """How many entries are true before the first false one."""
    return int(np.logical_and.accumulate(passes).sum())


def parallel_analysis(
    X: Floats, model: Model, row_weights: Floats | None = None, draws: int = 100, seed: int = 0
) -> ParallelAnalysis:
    """Keep the leading eigenvalues that beat the 95th percentile of noise (Horn 1965).

    The noise has the weights of the rows of X (n x p) and exactly the model's scaled variances,
    as shuffling each column would give, so one method serves every scaling.
    """
    if draws < 1:
        raise InputError(f"Parallel analysis needs at least 1 draw, not {draws}.")
    weights = weights_or_ones(row_weights, len(X))
    rows = trusted_rows(model, weights)
    weights = weights[rows] / weights[rows].sum()
    variances, offset = model.variances, 0.0
    if model.inliers is None and not SCALINGS[model.scaling].on_mean:
        shares = np.zeros(len(X))
        shares[rows] = weights
        squared_means = model.scaled((shares @ X)[None])[0] ** 2 * len(rows) / (len(rows) - 1)
        variances, offset = np.maximum(variances - squared_means, 0), float(squared_means.sum())

    count = min(model.n_components, len(rows) - 1, len(variances))
    thresholds = np.zeros(model.n_components)
    if min(len(rows), len(variances)) * len(variances) <= SIMULATED_CELLS:
        thresholds[:count] = simulated_thresholds(variances, weights, draws, seed)[:count]
    else:
        thresholds[:count], draws = asymptotic_thresholds(variances, weights, count), 0

    # Means that were not subtracted lift an eigenvalue by their own size at most, and by no more
    # than one place (Weyl). Where they make the first component, the others are judged alone.
    first_is_mean = offset > thresholds[0]
    thresholds = np.minimum(thresholds + offset, np.r_[np.inf, thresholds[:-1]])
    passes = model.eigenvalues > thresholds + 1e-12 * model.eigenvalues[0]
    if first_is_mean and passes[1:2].any():
        passes[0] = True
    return ParallelAnalysis(thresholds, leading_run(passes), draws)
