"""Whether rows differ with a column, by permutation: PERMANOVA with Euclidean distances.

With such distances, the sum of squares that a design explains is |U'Z|² for an orthonormal basis U
of that design, so no n x n matrix is needed.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import exp, lgamma, nan

import numpy as np

from .arrays import Floats, Ints
from .table import spans

PERMUTATIONS = 999
_CELLS_AT_ONCE = 1 << 19
# With so many rows, and none that weighs much in the design, U'Z is normal under permutation.
_ROWS_FOR_NORMAL, _LARGEST_LEVERAGE = 20_000, 1 / 200


@dataclass(frozen=True)
class PermutationTest:
    r_squared: float
    f: float
    p: float
    degrees_of_freedom: int
    n_rows: int
    smallest_p: float = 0  # that any table could give with this design


def compact(Z: Floats) -> Floats:
    """Rows with the same distances between them, in no more columns than there are rows."""
    if Z.shape[1] <= len(Z):
        return Z
    values, vectors = np.linalg.eigh(Z @ Z.T)
    return np.asarray(vectors * np.sqrt(values.clip(0)))


def between_groups(
    Z: Floats, codes: Ints, blocks: Ints | None = None, seed: int = 0
) -> PermutationTest:
    """Of rows (n x p) by their group (n), which are exchanged only within their block (n)."""
    _, codes, sizes = np.unique(codes, return_inverse=True, return_counts=True)
    # Each column sets one group against all those before it.
    before, place = np.cumsum(sizes)[:-1], np.arange(1, len(sizes))
    every = np.arange(len(sizes))[:, None]
    contrasts = (every < place) / before - (every == place) / sizes[1:]
    design = (contrasts / np.sqrt(1 / before + 1 / sizes[1:]))[codes]
    return _test(Z, design, blocks, seed, _smallest_p(codes, blocks))


def along_values(
    Z: Floats, values: Floats, blocks: Ints | None = None, seed: int = 0
) -> PermutationTest:
    """Of rows (n x p) against a straight line in `values` (n), which must vary."""
    centred = values - values.mean()
    smallest = _smallest_p(np.unique(values, return_inverse=True)[1], blocks, are_groups=False)
    return _test(Z, centred[:, None] / np.linalg.norm(centred), blocks, seed, smallest)


def distances_to_centres(Z: Floats, codes: Ints) -> Floats:
    """n: from each row to its group's mean, corrected for the row's own pull on that mean."""
    distances = np.empty(len(Z))
    for code in np.unique(codes):
        own = Z[codes == code]
        pull = np.sqrt(len(own) / max(len(own) - 1, 1))
        distances[codes == code] = np.linalg.norm(own - own.mean(axis=0), axis=1) * pull
    return distances


def between_spreads(Z: Floats, codes: Ints, blocks: Ints | None = None) -> PermutationTest:
    """Whether groups of three rows or more are unequally far from their centres (PERMDISP).

    A small group's distances are alike by force, which would double the false alarms, so they are
    spread out by O'Brien's factor first.
    """
    distances, sizes = distances_to_centres(Z, codes), np.bincount(codes)[codes]
    means = np.bincount(codes, distances)[codes] / sizes
    spread_out = means + (distances - means) * (sizes - 1.5) / (sizes - 2)
    return between_groups(spread_out[:, None], codes, blocks)


def _test(
    Z: Floats, design: Floats, blocks: Ints | None, seed: int, smallest_p: float
) -> PermutationTest:
    (n, freedom), random = design.shape, np.random.default_rng(seed)
    Z = Z - Z.mean(axis=0)
    if smallest_p == 1:  # no row can change its label within its block
        return PermutationTest(nan, nan, nan, freedom, n, smallest_p)
    total, explained = float(np.einsum("ij,ij", Z, Z)), float(np.sum((design.T @ Z) ** 2))
    if not 0 < freedom < n - 1 or not total > 0:
        return PermutationTest(nan, nan, nan, freedom, n)
    leverage = np.einsum("ij,ij->i", design, design).max()
    if blocks is None and n >= _ROWS_FOR_NORMAL and leverage <= _LARGEST_LEVERAGE:
        variances = np.linalg.eigvalsh(Z.T @ Z) / (n - 1)
        by_chance = random.chisquare(freedom, (PERMUTATIONS, len(variances))) @ variances
    else:
        by_chance = np.concatenate(list(_permuted(Z, design, blocks, random)))
    p = (1 + np.count_nonzero(by_chance >= explained * (1 - 1e-9))) / (1 + PERMUTATIONS)
    f = explained / freedom / max((total - explained) / (n - 1 - freedom), 1e-300 * total)
    return PermutationTest(min(explained / total, 1), f, max(p, smallest_p), freedom, n, smallest_p)


def _permuted(
    Z: Floats, design: Floats, blocks: Ints | None, random: np.random.Generator
) -> Iterator[Floats]:
    """The explained sum of squares under each permutation, a batch at a time."""
    n, freedom = design.shape
    if blocks is not None:
        order = np.argsort(blocks, kind="stable")
        Z, design, blocks = Z[order], design[order], blocks[order]
    lines = np.ascontiguousarray(design.T)
    for span in spans(PERMUTATIONS, _CELLS_AT_ONCE // (n * freedom), "Permuting the rows"):
        count = span.stop - span.start
        if blocks is None:
            orders = random.permuted(np.broadcast_to(np.arange(n), (count, n)), axis=1)
        else:
            orders = np.argsort(blocks + random.random((count, n)), axis=1)
        products = lines.take(orders, axis=1).reshape(-1, n) @ Z
        yield np.square(products).reshape(freedom, count, -1).sum(axis=(0, 2))


def _smallest_p(codes: Ints, blocks: Ints | None, are_groups: bool = True) -> float:
    """One over the number of distinct ways to deal out the labels.

    Groups that have the same number of rows in every block can swap labels and give the same F.
    """
    blocks = np.zeros_like(codes) if blocks is None else blocks
    pairs, counts = np.unique(codes * (int(blocks.max()) + 1) + blocks, return_counts=True)
    ways = _log_factorials(np.bincount(blocks)) - _log_factorials(counts)
    if are_groups:
        group, block = np.divmod(pairs, int(blocks.max()) + 1)
        shapes = Counter((*block[group == it], *counts[group == it]) for it in np.unique(group))
        ways -= _log_factorials(np.array(list(shapes.values())))
    return exp(-max(ways, 0))


def _log_factorials(counts: Ints) -> float:
    return sum(map(lgamma, (counts[counts > 1] + 1).tolist()))
