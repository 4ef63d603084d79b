"""Groups of rows in a score plot, and groups of variables in a heatmap."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints
from .correlation import cross_correlations
from .scaling import column_summary, constant_columns
from .table import CACHE_CELLS, spans, weights_or_ones


@dataclass(frozen=True, eq=False)
class GroupMoments:
    counts: Floats  # g; under weights, Kish's effective number of rows
    means: Floats  # g x 2; NaN for an empty group
    covariances: Floats  # g x 2 x 2, unbiased; NaN for a group of fewer than 2


@dataclass(frozen=True, eq=False)
class Association:
    """Of one column with each of k scores."""

    strength: Floats  # k: η² or r; NaN when there is nothing to compare
    tested_share: Floats  # k: what chance makes Beta-distributed; η² or r² under equal weights
    n_rows: int
    degrees_of_freedom: int  # that the column uses up


@dataclass(frozen=True, eq=False)
class GroupProfiles:
    means: Floats  # g x p
    overall: Floats  # p
    differences: Floats  # g x p: from the overall mean, in standard deviations of all the rows


@np.errstate(invalid="ignore", divide="ignore")
def group_profiles(
    X: Floats, codes: Ints, n_groups: int, weights: Floats | None = None
) -> GroupProfiles:
    """Of the observed cells of X (n x p), by each row's code (n). NaN where a group has none."""
    weights, origin = weights_or_ones(weights, len(X)), column_summary(X[:100]).mean
    counts, sums, squares = np.zeros((3, n_groups, X.shape[1]))
    for rows in spans(len(X), 8 * CACHE_CELLS // X.shape[1]):
        members = (codes[rows] == np.arange(n_groups)[:, None]) * weights[rows]
        shifted = np.nan_to_num(X[rows] - np.nan_to_num(origin))
        counts += members @ ~np.isnan(X[rows])
        sums += members @ shifted
        squares += members @ shifted**2
    overall, mean_square = np.array([sums, squares]).sum(axis=1) / counts.sum(axis=0)
    differences = (sums / counts - overall) / np.sqrt(mean_square - overall**2)
    return GroupProfiles(
        sums / counts + np.nan_to_num(origin), overall + np.nan_to_num(origin), differences
    )


def group_moments(
    points: Floats, codes: Ints, n_groups: int, weights: Floats | None = None
) -> GroupMoments:
    """Of points (n x 2) by code (n). Rows of code -1, or with NaN, belong to no group.

    Weights are relative within each group, as they are in a fit.
    """
    points, codes, weights = _grouped(points, codes, weights)
    totals, counts = group_sizes(codes, n_groups, weights)
    totals = np.where(counts > 0, totals, np.nan)[:, None]
    means = _group_sums(points, codes, n_groups, weights) / totals
    x, y = (points[:, axis] - means[:, axis][codes] for axis in range(2))
    products = _group_sums(np.array([x * x, x * y, y * y]).T, codes, n_groups, weights) / totals
    unbiased = counts / np.where(counts > 1, counts - 1, np.nan)
    return GroupMoments(counts, means, products[:, [[0, 1], [1, 2]]] * unbiased[:, None, None])


def eta_squared(scores: Floats, codes: Ints, weights: Floats | None = None) -> Association:
    """The share of each column's (n x k) weighted sum of squares that lies between the groups.

    The test weighs each group's mean by its effective number of rows, not by its total weight.
    """
    scores, codes, weights = _grouped(scores, codes, weights)
    size = int(codes.max(initial=0)) + 1
    totals, counts = group_sizes(codes, size, weights)
    n_groups = int(np.count_nonzero(totals))
    if not 1 < n_groups < len(codes):
        return _untestable(scores)
    centred, total, tested_total = _variation(scores, weights)
    means = _group_sums(centred, codes, size, weights) / np.where(totals > 0, totals, 1)[:, None]
    tested = counts @ (means - np.average(means, axis=0, weights=counts)) ** 2
    eta, share = np.clip([totals @ means**2 / total, tested / tested_total], 0, 1)
    return Association(eta, share, len(codes), n_groups - 1)


def correlation(scores: Floats, values: Floats, weights: Floats | None = None) -> Association:
    """Pearson's weighted r of `values` (n, NaN allowed) with each column of scores (n x k)."""
    both, _, weights = _grouped(
        np.column_stack([scores, values]), np.zeros(len(values), np.intp), weights
    )
    n = len(both)
    if n < 2:
        return _untestable(scores)
    r = cross_correlations(both[:, -1:], both[:, :-1], weights)[0]
    centred, _, tested_total = _variation(both, weights)
    weighted = weights_or_ones(weights, n) * centred[:, -1]
    tested = (weighted @ centred[:, :-1]) ** 2 / (
        (weighted @ weighted or np.nan) * tested_total[:-1]
    )
    return Association(r, np.where(np.isnan(r), np.nan, tested.clip(0, 1)), n, 1)


def _untestable(scores: Floats) -> Association:
    nothing = np.full(scores.shape[1], np.nan)
    return Association(nothing, nothing, len(scores), 0)


def _variation(values: Floats, weights: Floats | None) -> tuple[Floats, Floats, Floats]:
    """The centred columns, their weighted sums of squares, and n - 1 times a row's variance.

    A weighted mean's error comes from the rows in proportion to their squared weights, so that
    variance counts them so too. Since a few heavy rows can make it far too small by chance, it is
    never taken below the plain variance. Both are NaN for a constant column.
    """
    n = len(values)
    weights = weights_or_ones(weights, n)
    shares = weights / weights.sum()
    centred = values - shares @ values
    squares = centred**2
    expected = shares**2 @ (1 - 2 * shares + shares @ shares)
    constant = np.where(constant_columns(values), np.nan, 1)
    tested = np.maximum((n - 1) * shares**2 @ squares / expected, n * values.var(axis=0))
    return centred, weights @ squares * constant, tested * constant


def group_sizes(codes: Ints, n_groups: int, weights: Floats | None) -> tuple[Floats, Floats]:
    """Each group's total weight, and its effective number of rows."""
    totals = np.bincount(codes, weights, n_groups).astype(float)
    squares = totals if weights is None else np.bincount(codes, weights**2, n_groups)
    return totals, totals * (totals / np.where(totals > 0, squares, 1))


def _grouped(
    values: Floats, codes: Ints, weights: Floats | None
) -> tuple[Floats, Ints, Floats | None]:
    known = (codes >= 0) & ~np.isnan(values @ np.ones(values.shape[1]))
    if known.all():
        return values, codes, weights
    return values[known], codes[known], None if weights is None else weights[known]


def _group_sums(values: Floats, codes: Ints, n_groups: int, weights: Floats | None) -> Floats:
    columns = values.T if weights is None else values.T * weights
    return np.column_stack([np.bincount(codes, column, n_groups) for column in columns])


def box_summary(values: Floats, weights: Floats | None = None) -> Floats:
    """Tukey's five: the quartiles, between the furthest values within 1.5 times their spread."""
    known = ~np.isnan(values)
    if not known.any():
        return np.full(5, np.nan)
    values, levels = values[known], [0.25, 0.5, 0.75]
    if weights is None:
        low, median, high = np.quantile(values, levels)
    else:
        low, median, high = np.quantile(
            values, levels, weights=weights[known], method="inverted_cdf"
        )
    near = values[(values >= low - 1.5 * (high - low)) & (values <= high + 1.5 * (high - low))]
    return np.array([near.min(), low, median, high, near.max()])


def ellipse_outline(mean: Floats, covariance: Floats, squared_radius: float) -> Floats:
    """A closed ring of points x (m x 2) with (x - mean)' covariance⁻¹ (x - mean) = the radius²."""
    variances, axes = np.linalg.eigh(covariance)
    angles = np.linspace(0, 2 * np.pi, 97)
    circle = np.column_stack([np.cos(angles), np.sin(angles)])
    return np.asarray(mean + circle * np.sqrt(squared_radius * variances.clip(0)) @ axes.T)


def convex_hull(points: Floats) -> Floats:
    """The corners around points (n x 2), anticlockwise, the first repeated last (quickhull)."""
    points = points[~np.isnan(points).any(axis=1)]
    if not len(points):
        return points
    x = points[:, 0]
    left, right = points[x == x.min()], points[x == x.max()]
    first, last = left[left[:, 1].argmin()], right[right[:, 1].argmax()]
    corners, edges = [], [(last, first, points), (first, last, points)]
    while edges:
        start, end, candidates = edges.pop()
        run, rise = end - start
        outside = (candidates[:, 0] - start[0]) * rise - (candidates[:, 1] - start[1]) * run
        if (outside > 0).any():
            apex, candidates = candidates[outside.argmax()], candidates[outside > 0]
            edges += [(apex, end, candidates), (start, apex, candidates)]
        else:
            corners.append(start)
    return np.array([*corners, first])


def cluster_order(correlation: Floats) -> Ints:
    """The leaves of an average-linkage tree on 1 - r (p x p), so that like variables adjoin."""
    distances = 1 - np.nan_to_num(correlation)
    np.fill_diagonal(distances, np.inf)
    leaves = [[index] for index in range(len(distances))]
    for _ in leaves[1:]:
        a, b = sorted(divmod(int(distances.argmin()), len(distances)))
        merged = np.average(distances[[a, b]], axis=0, weights=[len(leaves[a]), len(leaves[b])])
        distances[a] = distances[:, a] = merged
        distances[b] = distances[:, b] = np.inf
        leaves[a] += leaves[b]
    return np.array(leaves[0], dtype=np.intp)
