"""The signs that a table holds one kind of data. Strong ones choose it, and some only offer it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from pca_core.arrays import Floats

from ..data.dataset import Dataset
from ..data.wavelengths import wavelengths

_ROWS_SEEN, _CELLS_SEEN = 200, 400_000
_LARGEST_COUNT_LEVEL = 10_000  # a typical count lies below this, and a typical intensity above


class Evidence(IntEnum):
    NONE = 0
    SOME = 1
    STRONG = 2

    @classmethod
    def of(cls, some: object, strong: object = False) -> "Evidence":
        return cls(bool(some) * (1 + bool(strong)))


@dataclass(frozen=True)
class Glimpse:
    """Evenly spaced rows of the variables."""

    names: Sequence[str]
    n_rows: int  # of the whole table
    values: Floats

    @classmethod
    def of(cls, dataset: Dataset, names: Sequence[str]) -> "Glimpse":
        most = min(_ROWS_SEEN, max(6, _CELLS_SEEN // len(names)))
        rows = np.setdiff1d(
            np.arange(0, dataset.n_rows, -(-dataset.n_rows // most)), dataset.summary_rows
        )
        columns = [dataset.position[name] for name in names]
        return cls(names, dataset.n_rows, dataset.numbers[rows][:, columns])

    @cached_property
    def cells(self) -> Floats:
        return np.asarray(self.values[~np.isnan(self.values)])

    @cached_property
    def are_amounts(self) -> bool:
        return bool(len(self.cells) and self.cells.min() >= 0 < self.cells.max())

    @cached_property
    def are_whole(self) -> bool:
        return bool((self.cells == self.cells.round()).all())

    @cached_property
    def level(self) -> float:
        """The median of the positive amounts."""
        return float(np.median(self.cells[self.cells > 0]))

    @cached_property
    def is_unlogged(self) -> bool:
        return self.are_amounts and self.cells.max() > 100

    @cached_property
    def levels_span(self) -> float:
        """How many times larger the amounts in a rich column are than those in a poor one."""
        sums = np.nansum(self.values, axis=0)
        poor, rich = np.quantile(sums[sums > 0], [0.05, 0.95])
        return float(rich / poor)

    @cached_property
    def zero_share(self) -> float:
        return float((self.cells == 0).mean())

    def is_wide(self, fewest: int) -> bool:
        return len(self.names) >= max(fewest, self.n_rows)


def of_spectra(seen: Glimpse) -> Evidence:
    """Wavelengths for names, and rows that are curves."""
    if wavelengths(seen.names) is None:
        return Evidence.NONE
    centred = np.nan_to_num(seen.values - np.nan_to_num(seen.values).mean(axis=0))
    is_smooth = np.sum(np.diff(centred) ** 2) < 0.2 * np.sum(centred**2)
    return Evidence.of(is_smooth or len(seen.names) >= 100, is_smooth and len(seen.names) >= 50)


def of_composition(seen: Glimpse) -> Evidence:
    """Rows with one total. Many fields fit percentages as they are, so this is only offered."""
    if not seen.are_amounts or len(seen.names) < 3 or seen.zero_share > 0.2:
        return Evidence.NONE
    totals = np.nansum(seen.values, axis=1)
    return Evidence.of(any((abs(totals / whole - 1) < 0.02).mean() > 0.9 for whole in (1, 100)))


def of_intensities(seen: Glimpse) -> Evidence:
    """Many features of large amounts, on levels that differ by orders of magnitude."""
    if not seen.are_amounts or len(seen.names) < 50 or seen.level < _LARGEST_COUNT_LEVEL:
        return Evidence.NONE
    return Evidence.of(seen.levels_span > 10, seen.is_wide(200) and seen.levels_span > 30)


def of_counts(seen: Glimpse) -> Evidence:
    """Thousands of features in whole numbers, from rare to abundant, many of them always seen."""
    if not seen.is_unlogged or not seen.is_wide(200) or seen.level >= _LARGEST_COUNT_LEVEL:
        return Evidence.NONE
    depths = np.nansum(seen.values, axis=1)
    sound = seen.values[depths >= np.median(depths) / 5]  # a failed library misses most features
    always_seen = (sound > 0).all(axis=0).mean()
    # Programs that share out ambiguous reads give fractions, but still many whole numbers.
    are_counted = (seen.cells[seen.cells > 0] % 1 == 0).mean() > 0.2
    return Evidence.of(
        are_counted and always_seen > 0.1 and seen.levels_span > 10,
        len(seen.names) >= 1000 and seen.levels_span > 30 and depths.all(),
    )


def of_species(seen: Glimpse) -> Evidence:
    """Many kinds of thing, mostly absent, and some far commoner than others."""
    if not seen.are_amounts or len(seen.names) < 15 or seen.zero_share < 0.4:
        return Evidence.NONE
    return Evidence.of(seen.levels_span > 10 and seen.cells.max() >= 8 * seen.level)


def of_questionnaire(seen: Glimpse) -> Evidence:
    """Many items that use the whole of one short scale."""
    if not (seen.are_amounts and seen.are_whole) or len(seen.names) < 8 or seen.is_wide(0):
        return Evidence.NONE
    tops = np.fmax.reduce(seen.values)
    top = np.median(tops)
    return Evidence.of(4 <= top <= 10 and (tops == top).mean() > 0.75 and seen.zero_share < 0.4)
