"""The table as a whole: most are one block of like measurements, with annotation beside it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import groupby, pairwise

import numpy as np

from pca_core.arrays import Floats, Mask

from ...data.dataset import Dataset
from ...data.wavelengths import FEWEST_WAVELENGTHS, wavelength
from .. import vocabulary

MOST = 0.7  # of a table's columns or labels: the share from which they speak for it
EDGE = 100  # codes are looked for among this many columns at each side of a wide table
_FEWEST_ITEMS = 5
_MOST_LEADING = 12


def sampled(numbers: Floats) -> Floats:
    """Evenly spaced rows, about 200,000 cells in all and at most 2,000 rows."""
    rows = np.clip(200_000 // max(numbers.shape[1], 1), 20, 2000)
    return numbers[:: len(numbers) // rows + 1]


def whole_numbers(sample: Floats) -> Mask:
    present = ~np.isnan(sample)
    whole: Mask = ~(sample != np.floor(sample)).any(axis=0, where=present) & present.any(axis=0)
    return whole


def on_a_short_scale(sample: Floats) -> Mask:
    low, high = np.fmin.reduce(sample), np.fmax.reduce(sample)
    short: Mask = whole_numbers(sample) & (low >= 0) & (high >= 3) & (high <= 10)
    return short


def is_of_counts(sample: Floats) -> bool:
    """Whether there are many columns, and most hold whole numbers from zero up."""
    counts = whole_numbers(sample) & (np.fmin.reduce(sample) == 0)
    return bool(counts.sum() >= max(2 * FEWEST_WAVELENGTHS, MOST * len(counts)))


def leading_codes(dataset: Dataset, candidates: Mask) -> list[str]:
    """Whole numbers that come before a block of fractions, and recur or stand among the labels."""
    sample = sampled(dataset.numbers)
    fractional = candidates & ~whole_numbers(sample) & ~np.isnan(sample).all(axis=0)
    start = int(fractional.argmax()) if fractional.any() else 0
    lead, block = np.flatnonzero(candidates[:start]), fractional[start:][candidates[start:]]
    if block.sum() < max(_FEWEST_ITEMS, MOST * len(block), 2 * len(lead)):
        return []
    before = dataset.columns[: dataset.columns.index(dataset.numeric[start])]
    last_label = max((at for at, name in enumerate(before) if name in dataset.text), default=-1)
    found = []
    for place in lead.tolist():
        name, (levels, counts) = (
            dataset.numeric[place],
            np.unique(sample[:, place], return_counts=True),
        )
        word = vocabulary.words(name)
        values = sample[:, place]
        numbering = vocabulary.NUMBERED.fullmatch(word) and (
            name == before[0] or values.min() > 100
        )
        among = before.index(name) < last_label or block.mean() > 0.9
        dense = len(levels) <= 12 or levels[-1] - levels[0] < 3 * len(levels)
        recurs = len(levels) > 1 and dense and counts.mean() >= 4
        if numbering or (among and recurs) or (len(levels) > 1 < counts.min() == counts.max()):
            found += [] if vocabulary.AGE.fullmatch(word) else [name]
        elif before.index(name) > last_label and len(levels) > len(values) / 4:
            break  # the measurements begin here, so any small counts that follow are among them
    return found


def coded_labels(dataset: Dataset, candidates: Mask) -> list[str]:
    """Whole numbers just before or after a column of recurring labels, one number to each label."""
    step, found = len(dataset.numbers) // 2000 + 1, []
    for pair in pairwise(dataset.columns[:_MOST_LEADING]):
        for name, label in (pair, pair[::-1]):
            place = dataset.position.get(name)
            if place is None or not candidates[place] or label not in dataset.text:
                continue
            values, codes = dataset.numbers[::step, place], dataset.text[label].codes[::step]
            # Beyond the first measurement, it is more likely a property of the label.
            if candidates[:place].any() or not whole_numbers(values[:, None])[0]:
                continue
            distinct = [np.unique(it, axis=-1).shape[-1] for it in (values, codes, [values, codes])]
            if 2 < min(distinct) >= 0.95 * max(distinct) and 2 * max(distinct) <= len(values):
                found.append(name)
    return found


def one_hot(dataset: Dataset, candidates: Mask) -> list[str]:
    """Runs of zeros and ones with a single one in each row, beside real measurements."""
    sample = sampled(dataset.numbers)
    binary, found = candidates & ((sample == 0) | (sample == 1)).all(axis=0), list[str]()
    if (candidates & ~binary).sum() < 2 or len(sample) < 20:
        return []
    for _, run in groupby(np.flatnonzero(binary).tolist(), lambda at: _prefix(dataset.numeric[at])):
        if len(places := list(run)) > 2 and (sample[:, places].sum(axis=1) == 1).all():
            found += [dataset.numeric[at] for at in places]
    return found


def among_labels(dataset: Dataset, candidates: Mask) -> list[str]:
    """Numbers that columns of text part from one long run, which holds most of the numbers."""
    fitted = {name for name, it in zip(dataset.numeric, candidates, strict=True) if it}
    runs: list[list[str]] = [[]]
    for is_text, run in groupby(dataset.columns, lambda name: name not in dataset.position):
        if not is_text:
            runs[-1] += [name for name in run if name in fitted]
        else:
            runs.append([])
    longest = max(runs, key=len)
    if len(longest) < max(FEWEST_WAVELENGTHS, MOST * len(fitted)):
        return []
    return [name for run in runs if run is not longest for name in run]


def trailing_outcome(dataset: Dataset, candidates: Mask) -> list[str]:
    """A last column of 0 and 1, or 1 and 2, after nothing but fractions."""
    sample = sampled(dataset.numbers)[:, candidates]
    whole = whole_numbers(sample)
    if len(whole) <= _FEWEST_ITEMS or not whole[-1] or whole[:-1].mean() > 0.1:
        return []
    two_codes = np.fmax.reduce(sample[:, -1]) - np.fmin.reduce(sample[:, -1]) == 1
    return [dataset.numeric[np.flatnonzero(candidates)[-1]]] if two_codes else []


def possible_codes(dataset: Dataset, candidates: Mask) -> list[str]:
    """Outer columns of a few small whole numbers, in a table that is otherwise unlike them."""
    sample, places = sampled(dataset.numbers)[:, candidates], np.flatnonzero(candidates)
    if len(places) < _FEWEST_ITEMS:
        return []
    low, high = np.fmin.reduce(sample), np.fmax.reduce(sample)
    coded = whole_numbers(sample) & (low >= 0) & (low < high) & (high <= min(12, len(sample) / 3))
    if coded.mean() > 1 - MOST:  # among small counts, only a yes or no stands out
        coded &= high == 1
    if coded.mean() > 1 - MOST:
        return []
    outer = np.logical_and.accumulate(coded) | np.logical_and.accumulate(coded[::-1])[::-1]
    return [dataset.numeric[place] for place in places[outer]]


def find_block(dataset: Dataset, candidates: Mask, worded: Collection[str]) -> tuple[Mask, str]:
    """Which numeric columns are of the block, and what to say of the others, if any."""
    names, count = dataset.numeric, candidates.sum()
    sample = sampled(dataset.numbers)
    short, high = on_a_short_scale(sample), np.fmax.reduce(sample)
    off_scale = "not on the scale of the items"
    if worded:
        return short | np.isin(names, list(worded)), off_scale
    if (short & candidates).sum() >= _FEWEST_ITEMS:
        top = np.bincount(high[short & candidates].astype(int)).argmax()
        if (short & candidates & (high == top)).sum() >= MOST * count:
            # A rare item may never reach the top, so only columns outside the run are judged so.
            run = np.flatnonzero(candidates & (high > top / 2) & (high <= 2 * top))
            within = (run[0] <= np.arange(len(names))) & (np.arange(len(names)) <= run[-1])
            series = _largest_family(names, _numbered)
            within |= series & bool(series[run].mean() > MOST)
            return within & ~(high > 2 * top), off_scale
        batteries = _batteries(names, np.where(short & candidates, high, np.nan))
        if batteries.sum() >= max(FEWEST_WAVELENGTHS, count / 3):
            return batteries, "in no battery of items"
    if is_of_counts(sample[:, candidates]):
        whole = whole_numbers(sample) | np.isnan(sample).all(axis=0)
        # What stands left of a fraction, in the first few columns, is as little a count.
        lead = np.flatnonzero(~whole[: len(whole) // 10])
        block = np.arange(len(whole)) > lead.max(initial=-1)
        for place in np.flatnonzero(np.fmin.reduce(sample) > 0).tolist():
            block[place] &= not vocabulary.TOTAL.fullmatch(vocabulary.words(names[place]))
        if not block.all():
            return block, "not among the counts"
    if count > FEWEST_WAVELENGTHS:
        for family, remark in _FAMILIES:
            block = _largest_family(names, family)
            if (size := (block & candidates).sum()) >= max(FEWEST_WAVELENGTHS, MOST * count):
                outside = [name for name, it in zip(names, candidates & ~block, strict=True) if it]
                if size == count or not _has_a_family(outside):
                    is_spectrum = family is _FAMILIES[0][0]
                    return block if is_spectrum else block | _like(sample, block), remark
    return np.ones(len(names), bool), ""


def _like(sample: Floats, block: Mask) -> Mask:
    """Columns of fractions whose size is among the block's, as EPA is beside C16:0 and C18:1."""
    sizes = np.fmax.reduce(np.abs(sample))
    low, high = np.fmin.reduce(sizes[block]), np.fmax.reduce(sizes[block])
    of_fractions = ~whole_numbers(sample)
    like: Mask = of_fractions & (low / 2 <= sizes) & (sizes <= 2 * high)
    return like & bool(of_fractions[block].mean() > MOST)


def _batteries(names: Sequence[str], tops: Floats) -> Mask:
    """Runs such as PSS_1 to PSS_10, most of whose items reach the same highest answer."""
    found, start = np.zeros(len(names), bool), 0
    for _, run in groupby(names, lambda name: re.sub(r"\d+_?[rR]?$", "", name)):
        own = tops[start : start + len(list(run))]
        found[start : start + len(own)] = (
            len(own) > 2 and (own[:, None] == own).mean(axis=0).max() > 0.6
        )
        start += len(own)
    return found


def _numbered(name: str) -> str:
    """What gene1 and gene20 share, or 3M and 10Y."""
    if name[:1].isdigit():
        return "#"
    return re.sub(r"\d+([.,]\d+)?", "#", name) if any(map(str.isdigit, name)) else ""


def _prefix(name: str) -> str:
    """What genus_Blautia and genus_Dorea share."""
    return match[0] if (match := re.match(r"[^\W_]+[_. ](?=.)", name)) else ""


_FAMILIES: tuple[tuple[Callable[[str], str], str], ...] = (
    (lambda name: "" if wavelength(name) is None else "#", "not part of the numbered series"),
    (_numbered, "not named as the other columns are"),
    (_prefix, "not named as the other columns are"),
)


def _largest_family(names: Sequence[str], family: Callable[[str], str]) -> Mask:
    keys = [family(name) for name in names]
    largest = max(counts := Counter(filter(None, keys)), key=counts.__getitem__, default=None)
    return np.array([key == largest for key in keys], bool)


def _has_a_family(names: Sequence[str]) -> bool:
    """A second numbered series makes the first one only a part of the measurements."""
    return bool(_largest_family(names, _numbered).sum() >= _FEWEST_ITEMS)
