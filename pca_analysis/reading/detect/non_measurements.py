"""Numbers that are not measurements: counters, ids, dates and class codes. On strong evidence."""

from collections.abc import Collection, Mapping

import numpy as np

from pca_core.arrays import Floats, Mask

from ...data.dataset import Dataset
from .. import vocabulary
from ..notices import IN_BLOCKS
from .beside import Verdict, beside_the_block
from .block import EDGE, MOST, is_of_counts, on_a_short_scale, sampled, whole_numbers

CLASS_CODE: Verdict = ("group", "class codes")


def set_aside(
    dataset: Dataset, named: bool, worded: Collection[str], declared: Mapping[str, Verdict]
) -> dict[str, Verdict]:
    """The numeric columns that should not be variables. `worded` ones are answers."""
    names, numbers = dataset.numeric, dataset.numbers
    sample = sampled(numbers)
    whole = whole_numbers(sample)
    verdicts = dict(declared)
    if dataset.plan.long:  # the variables were named as such
        return verdicts
    among_items = _among_items(sample)
    for place in sorted({*range(len(names))[:EDGE], *range(len(names))[-EDGE:]}):
        name = names[place]
        if name in dataset.text or name in declared or among_items[place]:
            continue
        word = vocabulary.words(name) if named else ""
        leading = name == dataset.columns[0]
        if verdict := _by_name_or_order(numbers[:, place], word, whole[place], leading):
            verdicts[name] = verdict
    verdicts |= _codes_at_the_edges(dataset, whole, named, {*verdicts, *dataset.text})
    if dataset.columns[:1] == names[:1] and whole[0]:
        if not named and _are_keys(sample):
            verdicts.setdefault(names[0], ("id", "ids"))
        if _never_repeat(sample, whole):
            verdicts.setdefault(names[0], ("id", "whole numbers that never repeat"))
        if _sorts_the_labels(dataset):
            verdicts.setdefault(names[0], ("group", IN_BLOCKS))
    if named:
        rest = np.array([it not in verdicts and it not in dataset.text for it in names], bool)
        verdicts |= beside_the_block(dataset, rest, worded)
    if len(names) == 2 and len(verdicts) == 1 and not dataset.text:  # x and y, however orderly x is
        return {name: it for name, it in verdicts.items() if _is_label(name, it)}
    return verdicts


def _among_items(sample: Floats) -> Mask:
    """Columns with the scale of their neighbours are items, even one that is named Country."""
    scale = np.where(on_a_short_scale(sample), np.fmax.reduce(sample), np.nan)
    if is_of_counts(sample):
        scale = np.where(whole_numbers(sample) & (np.fmin.reduce(sample) == 0), 0, np.nan)
    padded = np.pad(scale, 2, constant_values=np.nan)
    alike: Mask = np.all([padded[at : at + len(scale)] == scale for at in (0, 1, 3, 4)], axis=0)
    return alike


def _is_label(name: str, verdict: Verdict) -> bool:
    return verdict[0] != "id" or vocabulary.names_ids(name)


def _by_name_or_order(column: Floats, word: str, whole: bool, leading: bool) -> Verdict | None:
    word = "time" if leading and vocabulary.ELAPSED.fullmatch(word) else word
    timely = vocabulary.TIME.fullmatch(word)
    identifying = vocabulary.ID.fullmatch(word)
    if not (whole or timely or (identifying and leading)):
        return None
    values = column[~np.isnan(column)]
    count, steps = len(values), np.diff(values[:5000])
    if count < 2:
        return None
    # A fast logger's clock may show the same time twice.
    rising = bool(
        (steps > 0).all() or (leading and (steps >= 0).all() and (steps > 0).mean() > MOST)
    )
    if not whole:
        return ("id", "times" if timely else "ids") if rising and count > 4 else None
    counts_up = bool((steps == 1).all())
    serial = vocabulary.SERIAL.fullmatch(word) and count > 3
    # A run from 20 or 58 is more likely ages or heights than a numbering.
    numbering = count > (7 if leading else 19) and not 1 < values[0] < 100
    if counts_up and (identifying or serial or numbering):
        return "id", "row numbers" if values[0] in (0, 1) else "consecutive numbers"
    if counts_up and leading and not word and count > 4 and values[0] in (0, 1):
        return "id", "row numbers"
    if identifying and leading and (steps == 1).mean() > 0.7 and values[0] in (0, 1):
        return "id", "row numbers"  # with gaps, or starting again where tables were stacked
    is_telling = (count > 5 and (steps >= 0).all()) or (count > 9 and values.min() > 1e7)
    if _are_dates(values) and (timely or identifying or is_telling):
        return "id", "dates"
    if leading and count > 19 and _are_day_first_dates(values):
        return "id", "dates"
    if timely and ((rising and count > 4) or (word != "time" and values.min() > 20_000)):
        return "id", "times"
    if leading and rising and count > 9 and _are_unix_times(values):
        return "id", "times"
    years = timely and word != "time" and values.min() >= 1800 and values.max() <= 2100
    return _by_name(values, word, leading, bool(years))


def _by_name(values: Floats, word: str, leading: bool, years: bool) -> Verdict | None:
    """Whole numbers in no telling order."""
    identifying = vocabulary.ID.fullmatch(word)
    if not leading and vocabulary.ALSO_MEASURED.fullmatch(word):
        return None
    numbered = leading and (
        vocabulary.NUMBERED.fullmatch(word) or vocabulary.RUN_ON_ID.fullmatch(word)
    )
    coded, graded = vocabulary.CODE.fullmatch(word), vocabulary.GRADE.fullmatch(word)
    classed = vocabulary.CLASS.fullmatch(word) or vocabulary.DESIGN.fullmatch(word)
    if not (identifying or numbered or coded or classed or graded or years):
        return None
    levels, count = len(np.unique(values)), len(values)
    few = 1 < levels <= min(count / 2, 50)
    if years:
        return ("group" if few else "ignored"), "years"
    # Many levels, scattered and seldom repeated, are amounts whatever their name.
    like_codes = np.ptp(values) < 2 * levels or levels <= count / 10
    if few and (coded or (classed and like_codes) or ((classed or graded) and levels < 8)):
        return CLASS_CODE
    if numbered and levels == count:
        return "id", "ids"
    if identifying and not (word.startswith("unnamed") and not (leading and values.min() >= 0)):
        return ("id" if levels == count else "group" if few else "ignored"), "ids"
    return ("ignored", "codes") if coded else None


def _are_keys(sample: Floats) -> bool:
    """Whether the first column is of long, distinct numbers that dwarf all the rest."""
    keys, rest = sample[:, 0], np.fmax.reduce(np.abs(sample[:, 1:]), axis=None, initial=1000)
    return len(np.unique(keys)) > max(0.9 * len(keys), 20) and bool(np.median(keys) > 100 * rest)


def _never_repeat(sample: Floats, whole: Mask) -> bool:
    """Whether the first column alone avoids the ties that measurements so crowded would have."""
    n, first = len(sample), sample[:, 0]
    if n <= 50 or sample.shape[1] <= 3:
        return False
    if len(np.unique(first)) < n or not n * n / 2 > 20 * np.ptp(first):
        return False
    if not np.ptp(np.diff(first)):  # even steps, as in a table of heights, are chosen values
        return False
    others = sample[:, 1:EDGE][:, whole[1:EDGE]].T
    return all(len(np.unique(it)) < n for it in others)


def _sorts_the_labels(dataset: Dataset) -> bool:
    """Whether the first column comes in a few long runs, with the rows' names to its right."""
    labels = dataset.text.get(dataset.columns[1]) if len(dataset.numeric) > 3 else None
    if labels is None or len(labels.categories) < 0.9 * dataset.n_rows:
        return False
    first = dataset.numbers[:, 0]
    runs = np.count_nonzero(np.diff(first)) + 1
    return bool(1 < runs <= min(len(first) / 4, 30) and runs == len(np.unique(first)))


def _are_dates(values: Floats) -> bool:
    """Written as 199601 or 20010601."""
    if values.min() >= 18000101 and values.max() <= 21001231:
        if not ((values % 100 >= 1) & (values % 100 <= 31)).all():
            return False
        values = values // 100
    months = values % 100
    return bool(((values >= 180001) & (values <= 210012) & (months >= 1) & (months <= 12)).all())


def _are_day_first_dates(values: Floats) -> bool:
    """Written as 141217 or 14122017."""
    day, month = np.divmod(values // (10_000 if values.max() > 311_299 else 100), 100)
    return bool(
        ((day >= 1) & (day <= 31) & (month >= 1) & (month <= 12)).all() and np.ptp(day) > 12
    )


def _are_unix_times(values: Floats) -> bool:
    """Seconds or milliseconds since 1970, between 2001 and 2040 and within ten years."""
    seconds = values / 1000 if values[0] > 1e11 else values
    return bool(seconds.min() > 1e9 and seconds.max() < 2.2e9 and np.ptp(seconds) < 3.2e8)


def _codes_at_the_edges(
    dataset: Dataset, whole: Mask, named: bool, known: Collection[str]
) -> dict[str, Verdict]:
    """First or last columns that are laid out as a design is, unlike the columns within."""
    places = [at for at, name in enumerate(dataset.numeric) if name not in known]
    found: dict[str, Verdict] = {}
    if len(places) < 3:
        return found
    measured = whole[places].mean() < 0.4
    inner = places[len(places) // 2]
    for side in (places, places[::-1]):
        for depth, place in enumerate(side[: min((len(places) - 1) // 2, 8)]):
            blocks, balanced, small = _design(dataset.numbers[:, place], whole[place])
            alone = not whole[side[depth + 1]] and depth == 0
            # A table may be sorted by its last column, as by a number of children.
            blocks = blocks and (
                side is places or not named or _are_even(dataset.numbers[:, place])
            )
            if not (
                (blocks and (measured or not named))
                or (balanced and measured)
                or (balanced and not named and not _design(dataset.numbers[:, inner], True)[2])
                or (small and not named and measured and alone)
            ):
                break
            by_order = blocks and not (balanced or (small and not named and measured and alone))
            found[dataset.numeric[place]] = ("group", IN_BLOCKS) if by_order else CLASS_CODE
    return found


def _are_even(values: Floats) -> bool:
    return bool(np.ptp(np.unique(values, return_counts=True)[1]) == 0)


def _design(values: Floats, whole: bool) -> tuple[bool, bool, bool]:
    """Whether codes such as 1, 2, 3 come in blocks; come equally often; are such codes at all."""
    if not whole or np.isnan(values).any() or values.min() < -1 or values.max() > 30:
        return False, False, False
    levels, counts = np.unique(values, return_counts=True)
    if not 1 < len(levels) <= len(values) / 4 or levels[0] > 1 or levels[-1] > len(levels) + 1:
        return False, False, False
    blocks = np.count_nonzero(np.diff(values)) == len(levels) - 1 and len(values) > 11
    # Far more even than chance would make them; two levels are often even by luck.
    unevenness = counts.var() / counts.mean()
    balanced = (
        len(levels) > 2 and counts.min() > 9 and unevenness < (0.1 if len(levels) > 5 else 0.005)
    )
    return bool(blocks), bool(balanced), len(levels) < 11
