"""Noise made from a table's own columns, so that it has their tails and their gaps.

After Buja and Eyuboglu (1992).
"""

import numpy as np

from .arrays import Floats
from .krylov import affordable_steps, by_iteration
from .noise_spectrum import LEVEL
from .progress import within
from .scaled import Scaled
from .table import Table, weights_or_ones

FEWEST_FOR_A_PERCENTILE = 19
FEWEST_DRAWS = 5
_PREDICTION_FACTOR = 2.335  # t(0.95; 4) √(1 + 1/5), for FEWEST_DRAWS
_CELLS_OF_ALL_DRAWS = 6e6
_LONGEST_DIRECT = 1500


def affordable_draws(shape: tuple[int, int], wanted: int) -> int:
    draws = int(_CELLS_OF_ALL_DRAWS / (shape[0] * shape[1] * (1 + min(shape) / 300)))
    return min(wanted, draws) if min(wanted, draws) >= FEWEST_FOR_A_PERCENTILE else FEWEST_DRAWS


def shuffled_thresholds(
    table: Table, variances: Floats, count: int, draws: int, seed: int, uneven_rows: bool
) -> Floats:
    """95th percentiles of the first `count` eigenvalues, with each column's cells shuffled.

    Missing cells stay where they are and take their column's mean, and each column is rescaled to
    its entry of `variances` (p). With `uneven_rows` the cells stay in their rows and take random
    signs instead, so that each row keeps its amount of noise (Hong, Sheng and Dobriban 2020).
    """
    n, _ = table.shape
    columns = np.array(table.block().T, order="C")
    columns -= np.nanmean(columns, axis=1, keepdims=True)
    observed, shares = ~np.isnan(columns), weights_or_ones(table.weights, n) / n
    # Sorted, so that the order of the rows does not change the draws.
    if uneven_rows:
        order = np.nansum(columns**2, axis=0).argsort()
        columns, observed, shares = columns[:, order], observed[:, order], shares[order]
    else:
        columns.sort(axis=1)
    has_missing, observed_shares = not observed.all(), observed @ shares
    random, noise = np.random.default_rng(seed), np.zeros_like(columns)
    spectra = np.empty((draws, count))
    for draw in range(draws):
        with within("Parallel analysis", draw / draws):
            if uneven_rows:
                columns *= 2 * random.integers(2, size=columns.shape, dtype=np.int8) - 1
            else:
                random.permuted(columns, axis=1, out=columns)
            if has_missing:
                noise[observed] = columns[~np.isnan(columns)]
            else:
                noise[:] = columns
            if uneven_rows or table.weights is not None:
                noise -= (noise @ shares / observed_shares)[:, None] * observed
                noise *= np.sqrt(shares)
            squares = np.einsum("ij,ij->i", noise, noise)
            noise *= np.sqrt(variances / np.where(squares > 0, squares, np.inf))[:, None]
            spectra[draw] = _leading_eigenvalues(noise, count)
    if draws >= FEWEST_FOR_A_PERCENTILE:
        return np.asarray(np.quantile(spectra, LEVEL, axis=0, method="weibull")).clip(0)
    return np.asarray(spectra.mean(axis=0) + _PREDICTION_FACTOR * spectra.std(axis=0, ddof=1))


def _leading_eigenvalues(Z: Floats, count: int) -> Floats:
    """Of Z'Z."""
    if min(Z.shape) <= _LONGEST_DIRECT or not affordable_steps(Z.shape, count):
        short = Z if len(Z) < Z.shape[1] else Z.T
        return np.asarray(np.linalg.eigvalsh(short @ short.T), float)[::-1][:count]
    ones = np.ones(Z.shape[1])
    spectrum = by_iteration(Scaled(Table(Z, None, None), 0 * ones, ones, ones), count, 1e-3)
    return spectrum.eigenvalues * (len(Z) - 1)
