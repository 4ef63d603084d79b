"""Numbers that describe the rows and stand beside the measurements, such as places and totals."""

import re
from collections.abc import Collection

import numpy as np

from pca_core.arrays import Mask

from ...data.dataset import Dataset
from ...data.settings import Role
from .. import vocabulary
from .block import (
    EDGE,
    MOST,
    coded_labels,
    find_block,
    leading_codes,
    one_hot,
    sampled,
    trailing_outcome,
    whole_numbers,
)

Verdict = tuple[Role, str]  # with the reason, which completes "Kept out of the fit: age (...)"
_CODES, _COPY = "codes for a column of labels", "the same column again"
_FEWEST_PARTS, _FEWEST_SPECIES = 4, 10


def beside_the_block(dataset: Dataset, rest: Mask, worded: Collection[str]) -> dict[str, Verdict]:
    """Those of the `rest` that are not to be fitted, each with the reason."""
    if dataset.plan.samples_in == "columns":  # every row was a feature, whatever it is called
        return {}
    names = np.array(dataset.numeric, object)
    aside = dict.fromkeys(_coordinates(dataset, rest), "map coordinates")
    aside |= dict.fromkeys(_totals(dataset, rest), "a total")
    aside |= dict.fromkeys(_copies(dataset, rest), _COPY)
    aside |= dict.fromkeys(_site_conditions(dataset, rest), "conditions beside abundances")
    aside |= dict.fromkeys(_calendar(dataset, rest), "parts of a date")
    aside |= dict.fromkeys(_ranks(dataset, rest), "ranks among measurements")
    aside |= dict.fromkeys(one_hot(dataset, rest), "the levels of a category")
    aside |= dict.fromkeys(coded_labels(dataset, rest), _CODES)
    rest[[dataset.position[name] for name in aside]] = False
    aside |= dict.fromkeys(leading_codes(dataset, rest), "whole numbers before the measurements")
    aside |= dict.fromkeys(trailing_outcome(dataset, rest), "two codes after the measurements")
    rest[[dataset.position[name] for name in aside]] = False
    block, remark = find_block(dataset, rest, worded)
    aside |= dict.fromkeys(names[rest & ~block].tolist(), remark)
    return {
        name: ("ignored" if why in (_CODES, _COPY) else "supplementary", why)
        for name, why in aside.items()
    }


def _calendar(dataset: Dataset, rest: Mask) -> list[str]:
    words = {name: vocabulary.words(name) for name in dataset.columns[:EDGE]}
    if not {"month", "mes", "mois", "monat", "year", "ano", "annee", "jahr"} & set(words.values()):
        return []
    parts = [name for name, word in words.items() if vocabulary.CALENDAR.fullmatch(word)]
    whole = rest & whole_numbers(sampled(dataset.numbers))
    return [it for it in parts if it in dataset.position and whole[dataset.position[it]]]


def _called(dataset: Dataset, rest: Mask, pattern: re.Pattern[str]) -> list[str]:
    outer = dataset.numeric[:EDGE] + dataset.numeric[EDGE:][-EDGE:]
    return [
        it for it in outer if rest[dataset.position[it]] and pattern.fullmatch(vocabulary.words(it))
    ]


def _ranks(dataset: Dataset, rest: Mask) -> list[str]:
    """A few ranks are made from the measurements. Many are the measurements."""
    ranks = _called(dataset, rest & whole_numbers(sampled(dataset.numbers)), vocabulary.RANK)
    return ranks if 4 * len(ranks) < rest.sum() else []


def _coordinates(dataset: Dataset, rest: Mask) -> list[str]:
    if rest.sum() <= 7:
        return []
    north, east = (_called(dataset, rest, it) for it in (vocabulary.LATITUDE, vocabulary.LONGITUDE))
    if north and east:
        return north + east
    # A plain x and y are a place only if they are metres on a national grid.
    on_a_grid = rest & (np.fmin.reduce(sampled(dataset.numbers)) > 100_000)
    pair = _called(dataset, on_a_grid, re.compile("[xy]"))
    return pair if len(pair) == 2 else []


def _totals(dataset: Dataset, rest: Mask) -> list[str]:
    """Fitted beside its parts, a total counts them twice."""
    return _called(dataset, rest, vocabulary.BARE_TOTAL) if rest.sum() > _FEWEST_PARTS else []


def _copies(dataset: Dataset, rest: Mask) -> list[str]:
    """Columns whose name and numbers both repeat an earlier one's, as after a join."""
    found, numbers, place = [], dataset.numbers, dataset.position
    for name in np.array(dataset.numeric, object)[rest].tolist():
        first, _, repeat = name.rpartition(".")
        if (
            repeat.isdigit()
            and first in place
            and not np.isnan(own := numbers[:, place[name]]).all()
        ):
            found += [name] * np.array_equal(own, numbers[:, place[first]], equal_nan=True)
    return found


def _site_conditions(dataset: Dataset, rest: Mask) -> list[str]:
    """Depth and the like, where most columns are often zero, as species are."""
    sparse = rest & ((sampled(dataset.numbers) == 0).mean(axis=0) > 0.1)
    if sparse.sum() < max(_FEWEST_SPECIES, MOST * rest.sum()):
        return []
    return _called(dataset, rest, vocabulary.SITE_CONDITION)
