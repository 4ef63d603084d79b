"""Long tables, which have a row for each measurement: a sample, a variable's name and a value."""

import numpy as np
import pandas as pd

from pca_core.arrays import Ints

from ...data.dataset import Dataset
from ...data.notices import counted
from ...data.read_plan import Guess
from .. import vocabulary
from ..apply.pivoting import combined, level_codes, long_columns
from ..table import RawTable
from .block import sampled, whole_numbers

_WIDEST = 70  # a long table has few columns, or else a column for each year
_FEWEST_LEVELS = 3
_MOST_UNNAMED_IDS = 4  # enough answers to a survey also tell its rows apart
_LEAST_FILLED = 0.25  # of the cells of the pivoted table


def plan_pivot(table: RawTable) -> RawTable:
    """Pivots unasked when the columns say so by name, or when there is nothing else to fit."""
    dataset = table.dataset
    if not (dataset.numeric and 3 <= len(dataset.columns) <= _WIDEST):
        return table
    words = {name: vocabulary.words(name) for name in dataset.columns}
    numbered, measured = _numbers(dataset, words)
    values = [name for name in measured if vocabulary.VALUE.fullmatch(words[name])]
    labelled = [it for it in (*dataset.text, *numbered) if vocabulary.VARIABLE.fullmatch(words[it])]
    years = len(measured) > 1 and all(vocabulary.YEAR.fullmatch(it) for it in measured)
    if not (len(measured) == 1 or (labelled and (values or years))):
        return table
    value = min(values or measured, key=lambda it: not vocabulary.BARE_VALUE.fullmatch(words[it]))
    if years:  # the latest of the years that are well filled
        filled = np.isfinite(dataset.numbers[:, [dataset.position[it] for it in measured]]).sum(
            axis=0
        )
        value = measured[np.flatnonzero(filled >= 0.9 * filled.max())[-1]]
    keys = {
        name: level_codes(dataset, name)
        for name in dataset.columns
        if name in dataset.text or name in numbered
    }
    keys = {name: codes for name, codes in keys.items() if 1 < codes.max() + 1 <= len(codes) / 1.5}

    def rank(name: str) -> tuple[bool, bool, bool, int]:
        sample = vocabulary.names_ids(name) or vocabulary.TIME.fullmatch(words[name])
        coded = words[name].endswith(("code", " id")) or name.isupper()
        if name in labelled:
            return False, False, coded, -int(keys[name].max())
        return True, bool(sample), name in numbered, int(keys[name].max())

    for name in sorted(keys, key=rank):
        named = name in labelled
        if not (named or len(measured) == 1) or keys[name].max() + 1 < _FEWEST_LEVELS - named:
            continue
        ids, single = _ids(name, keys, words)
        if not ids or not (named or (single and len(ids) <= _MOST_UNNAMED_IDS)):
            continue
        columns = (*ids, name, value)
        evidence = f"{name} names the variables, and {value} holds their values"
        # Beside other measurements, leaf_area or overall_score is only one of them.
        is_the_value = vocabulary.BARE_VALUE.fullmatch(words[value])
        if years and single:  # as they stand, the rows would mix dollars with percentages
            return table.planned(Guess("pivoted", evidence, True), long=columns)
        if (len(measured) > 1 and not (is_the_value and single)) or (
            len(ids) > 1 and not (named or values)
        ):
            return table.planned(Guess("not pivoted", evidence, True, columns))
        return table.planned(Guess("pivoted", evidence, not named), long=columns)
    return table


def plan_absences(table: RawTable) -> RawTable:
    """A list of counts that has no zero leaves out what was not found."""
    if not table.plan.long or table.plan.content == "matrix":
        return table
    dataset, long = table.dataset, long_columns(table)
    values = dataset.numbers[:, dataset.position[long[-1]]]
    if not (vocabulary.COUNT.fullmatch(vocabulary.words(long[-1])) and (values > 0).all()):
        return table
    keys = [level_codes(dataset, name) for name in long[:-1]]
    absent = (combined(keys[:-1]).max() + 1) * (keys[-1].max() + 1) - combined(keys).max() - 1
    guess = Guess("absent is zero", counted(int(absent), "pair"))
    return table.planned(guess, dash="zero") if absent > 0 else table


def _numbers(dataset: Dataset, words: dict[str, str]) -> tuple[list[str], list[str]]:
    """The numeric columns that number things, and those that vary and may be measurements."""
    sample = sampled(dataset.numbers)
    varies = np.fmin.reduce(sample) < np.fmax.reduce(sample)
    numbered, measured = [], []
    for name, whole, varied in zip(dataset.numeric, whole_numbers(sample), varies, strict=True):
        kinds = (
            vocabulary.ID,
            vocabulary.TIME,
            vocabulary.CODE,
            vocabulary.DESIGN,
            vocabulary.VARIABLE,
        )
        if any(
            kind.fullmatch(words[name])
            for kind in kinds
            if whole or kind in (vocabulary.VARIABLE, vocabulary.TIME)
        ):
            numbered.append(name)
        elif varied:
            measured.append(name)
    return numbered, measured


def _ids(name: str, keys: dict[str, Ints], words: dict[str, str]) -> tuple[list[str], bool]:
    """The fewest columns that tell samples apart, and whether each then has one value a name."""
    names, count = keys[name], len(keys[name])
    ids: list[str] = []
    samples, cells = np.zeros(count, np.intp), int(names.max()) + 1
    others = [it for it in keys if it != name and not vocabulary.REPEAT.fullmatch(words[it])]
    while cells < count:
        options = {}
        for other in others:
            finer = combined([samples, keys[other]])
            reached = len(pd.unique(finer * (names.max() + 1) + names))
            if reached > cells and reached >= _LEAST_FILLED * (finer.max() + 1) * (names.max() + 1):
                coded = words[other].endswith("code") or other.isupper()
                options[other] = reached, -int(finer.max()), not coded
        if not options:
            break
        ids.append(best := max(options, key=options.__getitem__))
        samples, cells = combined([samples, keys[best]]), options[best][0]
    enough = samples.max() + 1 >= _FEWEST_LEVELS
    return [it for it in keys if it in ids and enough], cells > 0.95 * count
