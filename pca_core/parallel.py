"""Horn's parallel analysis: the eigenvalues that unrelated variables would reach by chance."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats, Ints, Mask
from .categories import contrasts
from .classical import classical_model, existing_components
from .errors import InputError
from .missing import fill_with_means
from .model import Model
from .noise_spectrum import asymptotic_thresholds, simulated_thresholds
from .scaling import SCALINGS, missing_counts
from .shuffling import affordable_draws, shuffled_thresholds
from .table import Table, checked_table, weights_or_ones

FEWEST_ROWS_TO_JUDGE = 20  # with fewer, even real components fail
# Up to this many cells in min(rows, variables) x variables, a draw takes under a millisecond.
SIMULATED_CELLS = 10_000
# Long tails lift the eigenvalues of noise, but not to this multiple of normal noise's.
BEYOND_DOUBT = 2.5

# The variables' variances, and the eigenvalues to be judged -> their thresholds, and the draws.
_Noise = Callable[[Floats, Floats], tuple[Floats, int]]


@dataclass(frozen=True, eq=False)
class ParallelAnalysis:
    thresholds: Floats  # one for each of the model's components, in the eigenvalues' units
    keep: int
    draws: int  # 0 when the table is large enough for the asymptotic form


def leading_run(passes: Mask) -> int:
    """How many entries are true before the first false one."""
    return int(np.logical_and.accumulate(passes).sum())


def parallel_analysis(
    X: Floats,
    model: Model,
    row_weights: Floats | None = None,
    draws: int = 100,
    seed: int = 0,
    uneven_rows: bool = False,
) -> ParallelAnalysis:
    """Keep the leading eigenvalues that beat the 95th percentile of noise (Horn 1965).

    The noise has the weights of the rows of X (n x p) and exactly the model's scaled variances, so
    one method serves every scaling. What beats normal noise must also beat X's own columns,
    shuffled, which have its tails and its missing cells (NaN). `uneven_rows` says that some rows
    are noisier than others, as shallow libraries of counts are.
    """
    if draws < 1:
        raise InputError(f"Parallel analysis needs at least 1 draw, not {draws}.")
    table = checked_table(X, model.counted_weights(weights_or_ones(row_weights, len(X))))

    (n, p), most_missing = table.shape, int(missing_counts(X).max())
    # In a very tall table, a few noisy rows do no more than long tails do.
    rows_matter = uneven_rows and n < 100 * p

    def normal(variances: Floats, eigenvalues: Floats) -> tuple[Floats, int]:
        count = len(eigenvalues)
        rows = n if model.inliers is None else max(round(model.effective_rows or n), count + 1)
        shares = weights_or_ones(table.weights, rows) / rows
        if min(n, p) * p <= SIMULATED_CELLS:
            return simulated_thresholds(variances, shares, draws, seed)[:count], draws
        return asymptotic_thresholds(variances, shares, count), 0

    def like_the_table(variances: Floats, eigenvalues: Floats) -> tuple[Floats, int]:
        thresholds, made = normal(variances, eigenvalues)
        # Tails matter to the first component, and gaps to all: by the share of a column at most.
        passed = slice(leading_run((eigenvalues > thresholds)[: None if most_missing else 1]))
        beyond_doubt = BEYOND_DOUBT * len(X) / max(len(X) - most_missing, 1) * thresholds[passed]
        if not rows_matter and (eigenvalues[passed] > beyond_doubt).all():
            return thresholds, made
        made = affordable_draws(table.shape, draws)
        shuffled = shuffled_thresholds(table, variances, len(eigenvalues), made, seed, uneven_rows)
        return np.maximum(thresholds, shuffled), made

    if not most_missing:
        return _against(like_the_table, table, model)
    # Filling from components would feed them, so table and noise are both filled with means.
    filled = replace(table, values=fill_with_means(X, table.row_weights))
    count = min(model.n_components, existing_components(table.shape, model.scaling))
    plain = classical_model(
        filled, model.scaling, model.column_weights, count, spare_scale=model.scale
    )
    incomplete, whole = _against(like_the_table, filled, plain), _against(normal, filled, model)
    # Means in a block of gaps can split one real component in two, which the model does not.
    thresholds = whole.thresholds.copy()
    thresholds[0] = 0
    rank = min(plain.rank, model.rank)
    in_model_units = (
        incomplete.thresholds[:rank] * model.eigenvalues[:rank] / plain.eigenvalues[:rank]
    )
    thresholds[:rank] = np.maximum(thresholds[:rank], in_model_units)
    return ParallelAnalysis(thresholds, min(incomplete.keep, max(whole.keep, 1)), incomplete.draws)


def parallel_analysis_of_levels(
    X: Floats, model: Model, blocks: Ints, row_weights: Floats | None = None
) -> ParallelAnalysis:
    """For a table with categories, whose own levels are related by their very making."""
    free, sources = contrasts(X, blocks, row_weights)
    table = checked_table(free, row_weights)
    # Each direction of a category holds what its levels do, over their number less one.
    variances = (np.bincount(blocks, model.variances) / np.bincount(blocks[sources]))[
        blocks[sources]
    ]
    count = min(model.n_components, existing_components(table.shape, "standardize"))
    if missing_counts(free).any():
        table = replace(table, values=fill_with_means(free, table.row_weights))
    plain = classical_model(
        table, "standardize", variances, count, spare_scale=np.ones(len(sources))
    )
    found = parallel_analysis(free, plain, row_weights)
    in_model_units = found.thresholds * model.eigenvalues[:count] / plain.eigenvalues.clip(1e-12)
    return replace(found, thresholds=np.pad(in_model_units, (0, model.n_components - count)))


def _against(noise: _Noise, table: Table, model: Model) -> ParallelAnalysis:
    n, p = table.shape
    means = np.zeros(p)
    if not SCALINGS[model.scaling].on_mean:
        shares = weights_or_ones(table.row_weights, len(table.values)) / n
        means = model.scaled((shares @ table.values)[None])[0] * np.sqrt(n / table.divisor)
    variances = np.maximum(model.variances - means**2, 0)

    count = min(model.n_components, n - 1, p)
    thresholds, draws = noise(variances, model.eigenvalues[:count] - means @ means)
    thresholds = np.pad(thresholds, (0, model.n_components - count))
    # Means left in the data lift an eigenvalue by their own size at most, and by one place (Weyl).
    thresholds = np.minimum(thresholds + means @ means, np.r_[np.inf, thresholds[:-1]])
    passes = model.eigenvalues > thresholds + 1e-12 * model.eigenvalues[0]
    if not passes[0] and (means.any() or np.ptp(variances) > 1e-9 * variances.max()):
        # One large variance, or the means, can make the first component with or without structure.
        held = _standardised_variance_held(model, means, variances)
        shared = held > noise(np.ones(p), held.max(keepdims=True))[0][0] * (1 + 1e-9)
        if shared.any():
            passes[: shared.argmax() + 1] = True
    return ParallelAnalysis(thresholds, leading_run(passes), draws)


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
