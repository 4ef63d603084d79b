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
    means = np.zeros(X.shape[1])
    if model.inliers is None and not SCALINGS[model.scaling].on_mean:
        shares = np.zeros(len(X))
        shares[rows] = weights
        means = model.scaled((shares @ X)[None])[0] * np.sqrt(len(rows) / (len(rows) - 1))
    variances = np.maximum(model.variances - means**2, 0)
    simulate = min(len(rows), len(variances)) * len(variances) <= SIMULATED_CELLS

    def noise(variances: Floats, count: int) -> Floats:
        if simulate:
            return simulated_thresholds(variances, weights, draws, seed)[:count]
        return asymptotic_thresholds(variances, weights, count)

    count = min(model.n_components, len(rows) - 1, len(variances))
    thresholds = np.pad(noise(variances, count), (0, model.n_components - count))
    # Means left in the data lift an eigenvalue by their own size at most, and by one place (Weyl).
    thresholds = np.minimum(thresholds + means @ means, np.r_[np.inf, thresholds[:-1]])
    passes = model.eigenvalues > thresholds + 1e-12 * model.eigenvalues[0]
    if not passes[0] and (means.any() or np.ptp(variances) > 1e-9 * variances.max()):
        # One large variance, or the means, can make the first component with or without structure.
        chance = noise(np.ones(len(variances)), 1)[0] * (1 + 1e-9)
        shared = _standardised_variance_held(model, means, variances) > chance
        if shared.any():
            passes[: shared.argmax() + 1] = True
    return ParallelAnalysis(thresholds, leading_run(passes), draws if simulate else 0)


def _standardised_variance_held(model: Model, means: Floats, variances: Floats) -> Floats:
    """Each component's sum of squared correlations with the variables.

    No score can hold more than the first eigenvalue of the correlation matrix, so one test of
    that serves for all the components at once.
    """
    kept, varies = model.leading(model.rank), variances > 1e-9 * model.variances
    score_means = means @ kept.eigenvectors
    covariances = kept.eigenvectors * kept.eigenvalues - np.outer(means, score_means)
    spreads = kept.eigenvalues - score_means**2
    held = (1 / variances[varies]) @ covariances[varies] ** 2
    return np.asarray(held / np.where(spreads > 1e-9 * kept.eigenvalues, spreads, np.inf))
