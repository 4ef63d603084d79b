"""Do the groups differ? PERMANOVA on the whole prepared, scaled table, not on its components."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations

import numpy as np

from pca_core import permanova
from pca_core.arrays import Floats, Ints, Mask
from pca_core.errors import InputError
from pca_core.permanova import PermutationTest

from ..data.memo import derived
from ..data.notices import listed
from ..data.settings import DisplaySettings
from ..model.fit import Fit
from ..model.labels import categories
from ..preparation.status import only_rows
from .analysis import Analysis
from .associations import tested_groups, tested_numbers
from .inference import adjusted_p

LEVEL = 0.05
MOST_GROUPS_PAIRED = 12


@dataclass(frozen=True)
class GroupTest:
    centres: PermutationTest
    spread: PermutationTest | None = None


@dataclass(frozen=True)
class PairTest:
    first: str
    second: str
    test: PermutationTest
    adjusted_p: float


def blocks_of(analysis: Analysis) -> str | None:
    """Rows that were centred within groups can be exchanged only within those."""
    return analysis.settings.blocks or analysis.fit.settings.center_within


def testable_columns(analysis: Analysis) -> list[str]:
    fit = analysis.fit
    columns = [*tested_groups(fit), *tested_numbers(fit)] if fit.has("fitted rows") else []
    return [name for name in columns if name != blocks_of(analysis)]


def can_permute(fit: Fit) -> bool:
    """Rows of unequal weight are not exchangeable."""
    return (weights := fit.rows.counted_weights) is None or not np.ptp(weights)


def group_test(analysis: Analysis, column: str) -> GroupTest:
    if column in analysis.fit.dataset.drawn:
        raise InputError(f"The groups of {column} come from these very data, so they get no test.")
    if column not in testable_columns(analysis):
        if column == analysis.fit.settings.center_within:
            raise InputError(f"{column} is not tested, since centring took out its differences.")
        if column == blocks_of(analysis):
            raise InputError(f"{column} is not tested, since it is the column of blocks.")
        raise InputError(
            f"{column} is not tested, since it is fitted or ignored. To test it, make it a group."
        )
    return _group_test(analysis.fit, column, blocks_of(analysis))


def pair_tests(analysis: Analysis, column: str) -> list[PairTest]:
    """There are none for a number, or for too many groups."""
    return _pair_tests(analysis.fit, column, blocks_of(analysis))


def verdict(analysis: Analysis, column: str) -> str:
    found, blocks = group_test(analysis, column), blocks_of(analysis)
    test = found.centres
    if blocks and test.smallest_p == 1:
        return f"{column} cannot be tested within {blocks}, since it does not vary within any."
    if np.isnan(test.p):
        return f"{column} cannot be tested: it takes two groups, and replicates."
    figures = f"{test.r_squared:.1%} of the variance (PERMANOVA: F = {test.f:.3g}, p = {test.p:.3g}"
    figures += f", within {blocks})" if blocks else ")"
    if test.smallest_p >= LEVEL:
        return (
            f"{column} goes with {figures}. There are too few rows to tell: "
            f"no p could be below {test.smallest_p:.3g}."
        )
    if test.p >= LEVEL:
        return f"There is no evidence that the rows differ with {column}: it goes with {figures}."
    text = f"The rows differ with {column}: it goes with {figures}."
    if found.spread and found.spread.p < LEVEL:
        text += f" Their spread differs too (p = {found.spread.p:.2g}), "
        text += "which alone can give a small p."
    return text


def pairs_sentence(analysis: Analysis, column: str, display: DisplaySettings) -> str:
    pairs = pair_tests(analysis, column)
    if len(pairs) < 2 or not group_test(analysis, column).centres.p < LEVEL:
        return ""
    name = partial(display.group_name, column)
    alike = [f"{name(it.first)} vs {name(it.second)}" for it in pairs if not it.adjusted_p < LEVEL]
    if len(alike) in (0, len(pairs)):
        return "No single pair is shown to differ." if alike else "Every pair of groups differs."
    return f"Of {len(pairs)} pairs, all differ but {listed(alike, 3)}."


@derived
def _group_test(fit: Fit, column: str, blocks: str | None) -> GroupTest:
    if (values := tested_numbers(fit).get(column)) is not None:
        Z, within, rows = _rows(fit, ~np.isnan(values), blocks)
        if len(np.unique(values[rows])) < 2:
            return GroupTest(PermutationTest(np.nan, np.nan, np.nan, 0, len(Z)))
        return GroupTest(_centred(fit, rows, permanova.along_values(Z, values[rows], within)))
    codes = _codes(fit, column)
    Z, within, rows = _rows(fit, codes >= 0, blocks)
    if not rows.any():
        return GroupTest(PermutationTest(np.nan, np.nan, np.nan, 0, 0))
    codes = codes[rows]
    large, spread = np.bincount(codes)[codes] >= 3, None
    if len(np.unique(codes[large])) > 1:
        their_blocks = None if within is None else within[large]
        spread = permanova.between_spreads(only_rows(Z, large), codes[large], their_blocks)
    return GroupTest(_centred(fit, rows, permanova.between_groups(Z, codes, within)), spread)


@derived
def _pair_tests(fit: Fit, column: str, blocks: str | None) -> list[PairTest]:
    if column not in tested_groups(fit):
        return []
    codes, levels = _codes(fit, column), categories(fit, column).categories
    if len(present := np.unique(codes[codes >= 0])) > MOST_GROUPS_PAIRED:
        return []
    tests = {}
    for a, b in combinations(present.tolist(), 2):
        Z, within, rows = _rows(fit, (codes == a) | (codes == b), blocks)
        if rows.any():
            test = permanova.between_groups(Z, codes[rows], within)
            tests[levels[a], levels[b]] = _centred(fit, rows, test)
    adjusted = adjusted_p(np.array([test.p for test in tests.values()])).tolist()
    return [
        PairTest(*pair, test, p) for (pair, test), p in zip(tests.items(), adjusted, strict=True)
    ]


def _centred(fit: Fit, rows: Mask, test: PermutationTest) -> PermutationTest:
    """F allows for the degrees of freedom that centring within groups has used."""
    if not fit.settings.center_within or np.isnan(test.f):
        return test
    residual = test.n_rows - 1 - test.degrees_of_freedom
    used = len(np.unique(_codes(fit, fit.settings.center_within)[rows])) - 1
    return replace(test, f=test.f * max(residual - used, 0) / residual)


def _codes(fit: Fit, column: str) -> Ints:
    return categories(fit, column).codes[fit.rows.counted].astype(np.intp)


def _rows(fit: Fit, wanted: Mask, blocks: str | None) -> tuple[Floats, Ints | None, Mask]:
    """Of the counted rows that are wanted and have a block: their values, blocks and places."""
    if not can_permute(fit):
        raise InputError(
            "A permutation test takes the rows as exchangeable, and weighted ones are not. "
            "Metadata and components, on the Samples tab, has tests that allow for weights."
        )
    within = _codes(fit, blocks) if blocks else None
    rows = wanted if within is None else wanted & (within >= 0)
    return only_rows(_scaled(fit), rows), None if within is None else within[rows], rows


@derived
def _scaled(fit: Fit) -> Floats:
    return permanova.compact(fit.model.scaled(only_rows(fit.rows.values, fit.rows.counted)))
