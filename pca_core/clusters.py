"""Clusters of points: Ward's tree, cut and then consolidated by k-means, as FactoMineR's HCPC."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from .arrays import Floats, Ints
from .progress import report
from .table import CACHE_CELLS, spans

MOST_LEAVES = 2000  # more points are first gathered by k-means
_GATHERED_INTO, _POINTS_SAMPLED = 300, 20_000
MOST_TRIED = 10
_MOST_COARSE_VALUES = 12
_BANDWIDTH = 0.16  # of the distance between two centres
_FULLEST_GAP = 0.9  # of the thinner cluster's density, however many points there are
TASK = "Finding clusters"


@dataclass(frozen=True, eq=False)
class Tree:
    """Of m leaves. Node m + i is made by the i-th merge, and the last is the root."""

    leaves: Floats  # m x k
    weights: Floats  # m
    merges: Ints  # (m - 1) x 2
    heights: Floats  # m - 1, ascending: the sum of squares that each merge adds

    def cut(self, count: int) -> Ints:
        """For each leaf, the node that it belongs to when `count` of them remain."""
        m = len(self.leaves)
        tops = np.arange(2 * m - count)
        for done in reversed(range(m - count)):
            tops[self.merges[done]] = tops[m + done]
        return tops[:m]

    def centres(self, count: int) -> Floats:
        codes = np.unique(self.cut(count), return_inverse=True)[1]
        return _means(self.leaves, self.weights, codes, count)[0]


def ward_tree(points: Floats, weights: Floats) -> Tree:
    """Of points (n x k), by following chains of nearest neighbours to pairs that are mutual."""
    if len(points) > MOST_LEAVES:
        points, weights = _gathered(points, weights)
    m = len(points)
    centres, sizes, nodes = points.T.copy(), weights.astype(float), np.arange(m)
    merges, heights, chain = np.empty((m - 1, 2), np.intp), np.empty(m - 1), [0]
    gone = np.zeros(m)
    for done in range(m - 1):
        report(TASK, done / m)
        while True:
            a = chain[-1]
            costs = (
                np.square(centres - centres[:, [a]]).sum(axis=0) / (1 / sizes + 1 / sizes[a]) + gone
            )
            costs[a] = np.inf
            if len(chain) > 1 and costs[b := chain[-2]] <= costs.min():
                break
            chain.append(int(costs.argmin()))
        merges[done], heights[done] = nodes[[a, b]], costs[b]
        centres[:, a] = centres[:, [a, b]] @ sizes[[a, b]] / (sizes[a] + sizes[b])
        sizes[a], nodes[a], gone[b] = sizes[a] + sizes[b], m + done, np.inf
        chain = chain[:-2] or [a]
    for done, pair in enumerate(merges):  # rounding must not put a merge below its parts
        heights[done] = heights[pair[pair >= m] - m].max(initial=heights[done])
    order = np.argsort(heights, kind="stable")
    renumbered = np.append(np.arange(m), m + np.argsort(order))
    return Tree(points, weights, renumbered[merges[order]], heights[order])


def k_means(points: Floats, weights: Floats, centres: Floats, most_rounds: int = 100) -> Floats:
    """The centres (c x k) after Lloyd's rounds. One that loses all of its points is dropped."""
    for _ in range(most_rounds):
        report(TASK, 0)
        before, (centres, _) = (
            centres,
            _means(points, weights, nearest(points, centres), len(centres)),
        )
        if centres.shape == before.shape and np.allclose(centres, before, 0, 1e-4 * before.std()):
            break
    return centres


def nearest(points: Floats, centres: Floats) -> Ints:
    """Each point's nearest centre."""
    codes, halves = np.empty(len(points), np.intp), np.square(centres).sum(axis=1) / 2
    for rows in spans(len(points), 4 * CACHE_CELLS // len(centres)):
        codes[rows] = (points[rows] @ centres.T - halves).argmax(axis=1)
    return codes


def coarse_steps(X: Floats) -> Floats:
    """For each column that takes only a few values, the least step between them; otherwise 0."""
    steps = np.diff(np.sort(X[np.random.default_rng(0).permutation(len(X))[:500]], axis=0), axis=0)
    counts = np.count_nonzero(steps, axis=0)
    is_coarse = (counts > 0) & (counts < min(_MOST_COARSE_VALUES, len(X) / 2))
    return np.where(is_coarse, np.where(steps > 0, steps, np.inf).min(axis=0), 0)


def dithered(points: Floats, reaches: Floats) -> Floats:
    """Each point (n x k) moved at random by up to half of each of the `reaches` (m x k)."""
    random, moved = np.random.default_rng(0), points.copy()
    for rows in spans(len(points), max(1, CACHE_CELLS // max(1, len(reaches)))):
        moved[rows] += random.uniform(-0.5, 0.5, (len(moved[rows]), len(reaches))) @ reaches
    return moved


def gap_evidence(points: Floats, weights: Floats, tree: Tree) -> Floats:
    """For 2, 3, ... clusters: how clear the least clear gap between any two of them is.

    k-means cuts any cloud into parts, but only between real clusters do the points thin out. Along
    the line through two centres, a kernel density at the middle is set against that at each
    centre, and the smaller shortfall is given in standard errors.
    """
    points, weights = _sample(points, weights)
    counts = range(2, min(MOST_TRIED, len(tree.leaves) - 1) + 1)
    evidence = np.zeros(len(counts))
    for place, count in enumerate(counts):
        centres = k_means(points, weights, tree.centres(count), 30)
        codes = nearest(points, centres)
        if len(centres) == count:
            pairs = combinations(range(count), 2)
            evidence[place] = min(
                _gap(points[(codes == a) | (codes == b)], *centres[[a, b]]) for a, b in pairs
            )
    return evidence


def clear_gaps(evidence: Floats) -> Floats:
    """The evidence that it takes, which a single cloud reaches about one time in thirty at most.

    More than two clusters need a gap in several places at once, so each may be less clear.
    """
    return np.where(np.arange(len(evidence)) == 0, 2.3, 1.4)


def clear_count(evidence: Floats) -> int:
    """The most clusters that all stand apart; 1 if there are none."""
    return int(np.flatnonzero(evidence >= clear_gaps(evidence)).max(initial=-1)) + 2


def _gap(points: Floats, first: Floats, second: Floats) -> float:
    along = (points - first) @ (second - first) / np.sum((second - first) ** 2)
    middle, *ends = (np.exp(-(((along - at) / _BANDWIDTH) ** 2) / 2) for at in (0.5, 0, 1))
    if middle.sum() >= _FULLEST_GAP * min(end.sum() for end in ends):
        return 0
    return float(min((end - middle).sum() / np.linalg.norm(end - middle) for end in ends))


def _means(points: Floats, weights: Floats, codes: Ints, count: int) -> tuple[Floats, Floats]:
    """Of the groups that have points, with their weights."""
    totals = np.bincount(codes, weights, count).astype(float)
    sums = np.column_stack([np.bincount(codes, weights * column, count) for column in points.T])
    return sums[totals > 0] / totals[totals > 0, None], totals[totals > 0]


def _sample(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    rows = np.random.default_rng(0).permutation(len(points))[:_POINTS_SAMPLED]
    return points[rows], weights[rows]


def _gathered(points: Floats, weights: Floats) -> tuple[Floats, Floats]:
    some, their_weights = _sample(points, weights)
    centres = k_means(some, their_weights, np.unique(some[:_GATHERED_INTO], axis=0), 10)
    return _means(points, weights, nearest(points, centres), len(centres))
