"""Which columns have a notation of their own, and what a dash among numbers means."""

from collections import Counter, defaultdict

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...data.notices import counted
from ...data.read_plan import Guess, Notation
from .. import vocabulary
from ..notations import PATTERNS
from ..numbers import Kind, read_either_style
from ..table import DASHES, RawTable
from .units import are_amounts

_LEVELS_JUDGED = 200


def plan_notations(table: RawTable) -> RawTable:
    dataset, plan = table.dataset, table.plan
    found: dict[Notation, list[str]] = defaultdict(list)
    cells = table.unreadable
    for notation, pattern in PATTERNS.items():
        fits = np.asarray(pc.match_substring_regex(cells.text, pattern))
        votes = np.bincount(cells.columns, np.where(fits, 1, -1), len(dataset.numeric))
        found[notation] = [dataset.numeric[place] for place in np.flatnonzero(votes > 0)]
    mixed = {name for names in found.values() for name in names}
    for name, column in dataset.text.items():
        own = _of_levels(name, pa.array(column.categories[:_LEVELS_JUDGED], pa.string()))
        if own and (own != "magnitude" or are_amounts(len(column.categories), len(column))):
            found[own].append(name)
    # In one column, 5 d is as likely five days, and '1 - Control' a group.
    if len(found["flagged"]) < 2 or mixed.isdisjoint(found["flagged"]):
        del found["flagged"]
    worded = [dataset.text[name].categories for name in found["numbered"] if name not in mixed]
    uses = Counter(level for levels in worded for level in levels)
    found["numbered"] = [
        name
        for name in found["numbered"]
        if name in mixed or np.median([uses[it] for it in dataset.text[name].categories]) > 2
    ]
    notations = {name: notation for notation, names in found.items() for name in names}
    notations |= dict.fromkeys(_with_percent_and_fractions(table), "percent")
    for name in dataset.columns if plan.column_types else ():
        chosen = plan.chosen_for(name, plan.column_types)[-1:]
        if chosen == ["number"] and name in dataset.text:
            notations.setdefault(name, "number")
        elif chosen == ["fraction"] and name in dataset.position:
            notations[name] = "percent"
        elif chosen and chosen != ["number"]:
            notations.pop(name, None)
    return _plan_dashes(table.planned(notations=notations))


def _of_levels(name: str, levels: pa.Array) -> Notation | None:
    if len(levels) < 3 or not any(map(str.isdigit, "".join(levels[:3].to_pylist()))):
        return None
    words = levels.filter(read_either_style(levels).kinds == Kind.WORD)
    if not len(words) or vocabulary.names_ids(name):
        return None
    for notation, pattern in PATTERNS.items():
        if pc.all(pc.match_substring_regex(words, pattern)).as_py():
            # 2B and 4K are seats or screens, and a long list of numbered words is a code book.
            fractional = pc.any(pc.match_substring_regex(words, r"\d[.,]\d")).as_py()
            if len(levels) <= 11 if notation == "numbered" else fractional:
                return notation
    return None


def _with_percent_and_fractions(table: RawTable) -> list[str]:
    """A spreadsheet stores 9.9% as 0.099, so the text 9.5% among such cells is 0.095."""
    signs, numbers = table.signs, table.dataset.numbers
    percent = np.asarray(pc.equal(signs.text, "%"))
    names = []
    for place in np.unique(signs.columns[percent]).tolist():
        rows = signs.rows[percent & (signs.columns == place)]
        written, bare = np.abs(numbers[rows, place]), np.abs(np.delete(numbers[:, place], rows))
        bare = bare[bare > 0]
        if len(bare) and bare.mean() <= 1 and written.mean() > 10 * bare.mean():
            names.append(table.dataset.numeric[place])
    return names


def _plan_dashes(table: RawTable) -> RawTable:
    """Statistics print a dash for nil. Then amounts run down to near zero, but never reach it."""
    if table.plan.dash:
        return table
    signs, numbers = table.signs, table.dataset.numbers
    places = signs.columns[np.asarray(pc.is_in(signs.text, DASHES))]
    columns = numbers[:, np.unique(places)]
    if columns.shape[1] < 2 or (columns <= 0).any() or np.isnan(columns).all():
        return table.planned(dash="missing")
    near_zero = np.fmin.reduce(columns) < np.fmax.reduce(columns) / 5
    zero = near_zero.mean() > 0.75 and np.isnan(columns).sum() == len(places)
    guess = Guess("dash is zero" if zero else "dash is missing", counted(len(places), "cell"), True)
    return table.planned(guess, dash="zero" if zero else "missing")
