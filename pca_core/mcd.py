"""The reweighted minimum covariance determinant (Rousseeuw and Van Driessen 1999)."""

from collections.abc import Callable
from dataclasses import dataclass
from math import exp, lgamma, log, sqrt
from statistics import NormalDist

import numpy as np

from .arrays import Floats, Ints, Mask
from .moments import cross_moments
from .progress import report
from .scaling import median_and_mad
from .table import Table, product_spans, spans

TASK = "Looking for outliers"
CONFIDENCE = 0.975
SEARCHED_ROWS = 2000
DIRECTIONS = 500
MOST_STEPS = 30


@dataclass(frozen=True, eq=False)
class _Ellipsoid:
    centre: Floats
    whitening: Floats
    log_determinant: float
    rank: int

    def distances(self, Z: Floats) -> Floats:
        """Squared Mahalanobis distances."""
        squares = np.empty(len(Z))
        for rows in product_spans(*Z.shape):
            white = (Z[rows] - self.centre) @ self.whitening
            squares[rows] = np.einsum("ij,ij->i", white, white)
        return squares


def mcd_inliers(Z: Floats, h: int, random: np.random.Generator) -> tuple[Mask, float, float]:
    """The h or more rows of Z (n x p, scaled) that belong with the tightest h.

    Also gives, for normal data, the factor by which their variance falls short, and their
    efficiency in estimating correlations (Croux and Haesbroeck 1999).
    """
    n = len(Z)
    searched = Z[_sample(n, random)]
    shape = _search(searched, -(-h * len(searched) // n), random)
    if n > len(searched):
        for _ in range(2):
            shape = _ellipsoid(Z, smallest(shape.distances(Z), h))
    k = max(shape.rank, 1)
    limit = _quantile(lambda x: _chi_squared_cdf(x, k), CONFIDENCE)
    shortfall = CONFIDENCE / _chi_squared_cdf(limit, k + 2)
    distances = shape.distances(Z)
    # Matching the edge of the h rows to its place among normal data undoes their tightness.
    edge = _quantile(lambda x: _chi_squared_cdf(x, k), min(h / (n + 1), CONFIDENCE))
    inliers = distances <= np.partition(distances, h - 1)[h - 1] * limit / edge
    # In a small sample that leaves out too many, so the rest are judged again as new rows.
    for _ in range(3):
        report(TASK, 0.8)
        m = int(inliers.sum())
        if m == n or m < k + 3:
            break
        distances = _ellipsoid(Z, np.flatnonzero(inliers)).distances(Z) / shortfall
        admitted = ~inliers & (distances <= _prediction_limit(k, m))
        inliers |= admitted
        if admitted.sum() <= n // 1000:
            break
    if inliers.all():
        return inliers, 1.0, 1.0
    return inliers, shortfall, _chi_squared_cdf(limit, k + 4) / CONFIDENCE


def outlyingness(Z: Floats, random: np.random.Generator) -> Floats:
    """Each row's largest robust z-score along lines through two rows (Stahel-Donoho).

    With many variables any row looks odd on a line through itself, so those lines are passed
    over, and the distance from the origin, where Z is centred, counts as one more line.
    """
    n = len(Z)
    sample = _sample(n, random)
    worst = _robust_scores(np.sqrt(np.einsum("ij,ij->i", Z, Z))[:, None], sample)[:, 0]
    ends = random.integers(n, size=(2, DIRECTIONS))
    for span in spans(DIRECTIONS, 50, TASK):
        pairs = ends[:, span]
        scores = np.abs(_robust_scores(((Z[pairs[0]] - Z[pairs[1]]) @ Z.T).T, sample))
        scores[pairs, np.arange(pairs.shape[1])] = 0
        worst = np.maximum(worst, scores.max(axis=1))
    return worst


def smallest(values: Floats, count: int) -> Ints:
    return np.sort(np.argpartition(values, count - 1)[:count])


def _robust_scores(columns: Floats, sample: Ints) -> Floats:
    centre, spread = median_and_mad(Table(columns, sample, None))
    return (columns - centre) / np.where(spread > 0, spread, np.inf)


def _sample(n: int, random: np.random.Generator) -> Ints:
    return np.sort(random.choice(n, min(n, SEARCHED_ROWS), replace=False))


def _search(Z: Floats, h: int, random: np.random.Generator) -> _Ellipsoid:
    """Concentration steps from the h least outlying rows; no step can raise the determinant.

    Random starts would find lower determinants, but by taking in any tight cluster of outliers.
    """
    shape = _ellipsoid(Z, smallest(outlyingness(Z, random), h))
    for _ in range(MOST_STEPS):
        before, shape = shape, _ellipsoid(Z, smallest(shape.distances(Z), h))
        if shape.log_determinant >= before.log_determinant:
            break
    return shape


def _ellipsoid(Z: Floats, rows: Ints) -> _Ellipsoid:
    moments = cross_moments(Table(Z, rows, None))
    assert moments.covariance is not None
    values, vectors = np.linalg.eigh(moments.covariance)
    # Where the rows lie in a plane, the floor puts any row off that plane far away.
    floor = 1e-12 * max(values[-1], 1)
    rank = int((values > floor).sum())
    values = np.maximum(values, floor)
    return _Ellipsoid(moments.mean, vectors / np.sqrt(values), float(np.log(values).sum()), rank)


def _prediction_limit(k: int, m: int) -> float:
    """The T² limit for a new row against m rows, with Paulson's (1942) approximation to F."""
    a, b = 2 / (9 * k), 2 / (9 * (m - k))

    def cdf(f: float) -> float:
        root = f ** (1 / 3)
        return NormalDist().cdf(((1 - b) * root - (1 - a)) / sqrt(b * root**2 + a))

    return k * (m * m - 1) / (m * (m - k)) * _quantile(cdf, CONFIDENCE)


def _chi_squared_cdf(x: float, degrees: int) -> float:
    """By the series of the incomplete gamma function."""
    a, half = degrees / 2, x / 2
    term = total = exp(a * log(half) - half - lgamma(a + 1))
    while term > 1e-16 * total:
        a += 1
        term *= half / a
        total += term
    return total


def _quantile(cdf: Callable[[float], float], probability: float) -> float:
    low, high = 0.0, 1000.0
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (middle, high) if cdf(middle) < probability else (low, middle)
    return high
