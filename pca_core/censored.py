"""Values that are known only to lie below a detection limit."""

from math import erfc, pi, sqrt

import numpy as np

from .arrays import Floats, Ints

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
