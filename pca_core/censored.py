"""Values that are known only to lie below a detection limit."""

from math import erfc, log, pi, sqrt

import numpy as np

from .arrays import Floats, Ints, Mask
from .correlation import cross_correlations
from .transforms import size_factors

FEWEST_DETECTED = 3
_MOST_ROUNDS = 300
_erfc = np.vectorize(erfc, otypes=[float])


def censored_normals(detected: Floats, columns: Ints, limits: Floats) -> tuple[Floats, Floats]:
    """Each column's normal mean and deviation (p each), by maximum likelihood (Cohen 1959).

    `detected` (n x p) is NaN where nothing was measured. Each censored cell has an entry in
    `columns` and in `limits`. Both results are NaN for a column with too few detected values.
    """
    p = detected.shape[1]
    (places, bounds), counts = np.unique([columns, limits], axis=1, return_counts=True)
    places = places.astype(np.intp)
    seen = (~np.isnan(detected)).sum(axis=0)
    centre = np.nansum(detected, axis=0) / np.maximum(seen, 1)
    squares = np.nansum((detected - centre) ** 2, axis=0)
    known = (seen >= FEWEST_DETECTED) & (squares > 1e-24 * centre**2)
    total = np.maximum(seen + np.bincount(places, counts, p), 1)
    bounds = bounds - centre[places]
    mean, variance = np.zeros(p), np.where(known, squares / total, 1)
    for _ in range(_MOST_ROUNDS):  # the EM algorithm
        deviation = np.sqrt(variance)
        first = mean_below(bounds, mean[places], deviation[places])
        second = variance[places] + first * mean[places] + bounds * (first - mean[places])
        before, mean = mean, np.where(known, np.bincount(places, counts * first, p) / total, 0)
        spread = (squares + np.bincount(places, counts * second, p)) / total - mean**2
        variance = np.where(known, spread, 1)
        if (abs(mean - before) < 1e-7 * deviation).all():
            break
    return np.where(known, centre + mean, np.nan), np.where(known, np.sqrt(variance), np.nan)


def mean_below(limits: Floats, means: Floats, deviations: Floats) -> Floats:
    """E[x | x < limit] for normal x: mean - deviation φ(a) / Φ(a), a the standardised limit."""
    a = (limits - means) / deviations
    near = np.maximum(a, -30)  # further out, Φ underflows and the ratio is -a - 1/a
    ratio = sqrt(2 / pi) * np.exp(-(near**2) / 2) / _erfc(-near / sqrt(2))
    return means - deviations * np.where(a < -30, -a - 1 / np.minimum(a, -30), ratio)


def proxy_regressions(
    columns: Floats, detected: Mask, others: Floats, is_itself: Mask
) -> tuple[Ints, Floats]:
    """For each of `columns` (n x q), the one of `others` (n x m) that follows it best.

    Censored cells hold their `mean_below`, which keeps the fitted line true below the limit too.
    Also gives (q x 3) the intercept, slope and residual deviation of the proxy's regression on the
    column. They are NaN if chance could explain the correlation.
    """
    centres = np.nansum(others, axis=0) / np.maximum((~np.isnan(others)).sum(axis=0), 1)
    strength = cross_correlations(columns, np.where(np.isnan(others), centres, others))
    strength = np.where(is_itself, 0, np.nan_to_num(abs(strength)))
    best = strength.argmax(axis=1)
    pair = np.array([columns, others[:, best]])
    paired = ~np.isnan(pair).any(axis=0)
    pair[:, ~paired] = np.nan
    n, seen = paired.sum(axis=0), paired & detected
    with np.errstate(invalid="ignore", divide="ignore"):
        means = np.nansum(pair, axis=1) / n
        y, x = np.nan_to_num(pair - means[:, None])
        slope = (x * y).sum(axis=0) / (y * y).sum(axis=0)
        deviation = np.sqrt((seen * (x - slope * y) ** 2).sum(axis=0) / (seen.sum(axis=0) - 2))
        by_chance = np.tanh((sqrt(2 * log(others.shape[1])) + 2) / np.sqrt(n - 3))  # the best of m
        is_real = (strength.max(axis=1) > by_chance) & (deviation > 0) & np.isfinite(deviation)
        lines = np.array([means[1] - slope * means[0], slope, deviation])
    return best, np.where(is_real, lines, np.nan).T


def given_proxy(
    means: Floats, deviations: Floats, proxies: Floats, lines: Floats
) -> tuple[Floats, Floats]:
    """Each normal distribution given its proxy, by Bayes' rule. A NaN proxy leaves it as it was."""
    intercepts, slopes, residuals = lines.T
    pull = slopes * (proxies - intercepts) / residuals**2
    precision = 1 / deviations**2 + np.where(np.isnan(pull), 0, (slopes / residuals) ** 2)
    return (means / deviations**2 + np.nan_to_num(pull)) / precision, precision**-0.5


def undetected_tails(X: Floats, reference: Floats) -> Floats:
    """p x 3, in logarithms: each column's detection limit, and its mean and deviation.

    A zero of X (n x p) lies below the column's smallest positive value. The mean and deviation are
    of rows divided by their size factor, so that a dilute row's many zeros are not taken as lower.
    """
    logs, sizes = np.log(np.where(X > 0, X, np.nan)), np.log(size_factors(X, reference))
    limits, relative = np.fmin.reduce(logs), logs - sizes[:, None]
    rows, columns = np.nonzero((X == 0) & ~np.isnan(limits + sizes[:, None]))
    means, deviations = censored_normals(relative, columns, limits[columns] - sizes[rows])
    known = deviations > 0
    usual = np.median(deviations[known]) if known.any() else 1
    means = np.where(known, means, np.fmin.reduce(relative) - usual)
    return np.nan_to_num([limits, means, np.where(known, deviations, usual)]).T


def with_undetected_estimated(X: Floats, reference: Floats, tails: Floats) -> Floats:
    """Each zero becomes its expected logarithm below its column's limit, at its row's size."""
    rows, columns = np.nonzero(X == 0)
    sizes, (limits, means, deviations) = size_factors(X, reference), tails[columns].T
    filled = X.copy()
    filled[rows, columns] = np.exp(mean_below(limits, means + np.log(sizes[rows]), deviations))
    filled[np.isnan(sizes)] = np.nan
    return filled
