"""Worded answers, such as 'Strongly agree', and the order in which they count as numbers."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...data.read_plan import Guess
from .. import vocabulary
from ..apply.values import relabelled
from ..table import RawTable
from .block import on_a_short_scale, sampled
from .exports import bookkeeping

_UTTERLY = (
    "strongly|very|extremely|completely|totally|definitely|highly|fully|absolutely|entirely|"
    "very much|a lot"
)
_FAIRLY = "moderately|mostly|quite|fairly|mainly"
_SLIGHTLY = "slightly|somewhat|a little|a bit|mildly|partly|partially|rather|tend to|sort of"
_MIDDLE = r"neutral|neither.*|undecided|uncertain|unsure|not sure|indifferent|no opinion|.* nor? .*"
_QUALITY = r"( (at all|\w+))?"
_UNDECIDED = re.compile("not sure|unsure|no opinion")  # no answer, on a scale with no middle
_NO_ANSWER = re.compile(
    r"n ?a|not applicable|(i )?(don t|do not) know|(i )?prefer not.*|no (answer|response)|refused|"
    r"does not apply|can t (say|choose)|"
)


def _two_sided(against: str, towards: str) -> tuple[str, ...]:
    def rungs(pole: str) -> list[str]:
        degrees = [f"(({it}) ({pole})|({pole}) ({it}))" for it in (_SLIGHTLY, _FAIRLY, _UTTERLY)]
        return [*degrees[:2], f"({pole})", degrees[2]]

    sides = [f"(i )?{it}" for it in (*rungs(against)[::-1], *rungs(towards))]
    return (*sides[:4], _MIDDLE, *sides[4:])


_NEGATION = "dis|un|in|im|not "
_OPPOSITES = _two_sided(
    rf"({_NEGATION})(?!port|teres)\w+|difficult|hard|negative", r"(?!dis|un|not )\w+"
)
# Each scale's rungs from low to high, as patterns for `vocabulary.words` of an answer.
SCALES: tuple[tuple[str, ...], ...] = (
    ("no|false|non|nein|nao|tidak", "yes|true|oui|ja|si|sim|ya"),
    ("no", "maybe|sometimes|not sure|unsure", "yes"),
    _two_sided("disagree", "agree"),
    _OPPOSITES,
    (
        *("never", "almost never|hardly ever|very rarely", "rarely|seldom", "occasionally"),
        *("sometimes|some of the time", "about half the time", "often|frequently|fairly often"),
        *("usually|most of the time|mostly", "very (often|frequently)", "almost always"),
        "always|all (of )?the time",
    ),
    (
        *(f"not at all{_QUALITY}|not \\w+ at all|none", f"not (very|so|too|really|much){_QUALITY}"),
        *(f"(slightly|a little( bit)?){_QUALITY}", f"somewhat{_QUALITY}|some"),
        *(f"(moderately|fairly){_QUALITY}|a moderate amount", f"quite( a (bit|lot))?{_QUALITY}"),
        "important|relevant|useful|helpful|confident|concerned|interested",
        *(f"very{_QUALITY}|a lot", f"(extremely|completely){_QUALITY}|a great deal"),
    ),
    (
        *("terrible|very (poor|bad)", "poor|bad", "below average", "fair"),
        *("average|neutral|ok|okay|satisfactory", "above average", "good", "very good"),
        "excellent|outstanding",
    ),
    ("none", "very low", "low|mild", "medium|moderate|average", "high|severe", "very high"),
    ("not at all", "several days", "(more than|over) half the days", "nearly every ?day"),
    (
        *("never", "yearly|less than once a month", "monthly|once a month", "weekly|once a week"),
        *("(a few|several) times a week", "daily|every ?day"),
    ),
    (
        *(
            "(totalmente|muy) en desacuerdo|discordo totalmente",
            "en desacuerdo|discordo( parcialmente)?",
        ),
        *(
            "neutral|neutro|indiferente|n[ie]m? .*|nao .* nem .*",
            "de acuerdo|concordo( parcialmente)?",
        ),
        "(totalmente|muy) de acuerdo|concordo totalmente",
    ),
    (
        *("pas du tout d accord", "(plutot )?pas d accord", "neutre|ni .*"),
        *("(plutot )?d accord", "tout a fait d accord"),
    ),
)
_MOST_LEVELS = 14
Rungs = dict[int, str]  # a column's answers, by their place on a scale


def plan_orders(table: RawTable) -> RawTable:
    """Worded columns are fitted when they and the numbers on a like scale are the block."""
    dataset, plan = table.dataset, table.plan
    aside = set(bookkeeping(table))
    on_a_scale = cache(_on_a_scale)  # a wide table repeats its levels in every column
    worded = {
        name: found
        for name, column in dataset.text.items()
        if len(column.categories) <= _MOST_LEVELS and name not in aside
        if not plan.chosen_for(name, plan.column_types)
        if (found := next(filter(None, map(on_a_scale, _readings(column))), None))
    }
    worded = {name: worded[name] for name in _items(dataset, worded, aside)}
    orders = {
        name: _order(scale, rungs, list(worded.values())) for name, (scale, rungs) in worded.items()
    }
    for name in dataset.columns if plan.level_order else ():
        for chosen in plan.chosen_for(name, plan.level_order)[-1:]:
            changes = plan.chosen_for(name, plan.relabel)
            levels = (relabelled(level.strip(), changes) for level in chosen.split("|"))
            orders[name] = tuple(dict.fromkeys(levels))
    guesses = [Guess("answers", "", other=tuple(worded))] if worded else []
    return table.planned(*guesses, orders=orders)


def _readings(column: pd.Categorical) -> list[tuple[str, ...]]:
    """Its levels, then without each rare one, so that a slip does not cost the whole item."""
    levels = list(column.categories)
    counts = np.bincount(column.codes[column.codes >= 0], minlength=len(levels))
    rare = [
        level for level, count in zip(levels, counts, strict=True) if count <= counts.sum() / 10
    ]
    spared = [None, *rare] if len(levels) > 3 else [None]
    return [tuple(sorted(it for it in levels if it != odd)) for odd in spared]


def _on_a_scale(levels: tuple[str, ...]) -> tuple[int, Rungs] | None:
    """The first scale that has a rung of its own for every answer."""
    said = {vocabulary.spelling(level): level for level in levels}.values()
    words = {level: vocabulary.words(level.lower()) for level in said}
    words = {level: word for level, word in words.items() if not _NO_ANSWER.fullmatch(word)}
    for scale in range(len(SCALES)) if len(words) > 1 else ():
        rungs, undecided = {}, 0
        for level, word in words.items():
            fitting = [at for at, rung in enumerate(SCALES[scale]) if re.fullmatch(rung, word)]
            middle = [at for at in fitting if SCALES[scale][at] == _MIDDLE]
            if not fitting and _UNDECIDED.fullmatch(word):
                undecided += 1
                continue
            if not fitting:
                break
            rungs[(middle or fitting)[0]] = level
        # Any two words can pass for opposites, so they must share their stem.
        graded = SCALES[scale] is not _OPPOSITES or _are_opposites(list(words.values()))
        if 1 < len(rungs) == len(words) - undecided and graded:
            return scale, rungs
    return None


def _are_opposites(answers: list[str]) -> bool:
    degrees = rf"\b({_UTTERLY}|{_FAIRLY}|{_SLIGHTLY}|i)\b"
    poles = {re.sub(degrees, "", it).strip() for it in answers if not re.fullmatch(_MIDDLE, it)}
    stems = {re.sub(f"^({_NEGATION})+", "", pole) for pole in poles}
    return len(poles) == 2 and (len(stems) == 1 or bool(poles & {"easy", "positive"}))


def _items(dataset: Dataset, worded: dict[str, tuple[int, Rungs]], aside: set[str]) -> list[str]:
    if len(worded) < 2:
        return []
    short = on_a_short_scale(sampled(dataset.numbers))
    measured = [
        name
        for name, scored in zip(dataset.numeric, short, strict=True)
        if not (scored or name in aside or vocabulary.names_ids(name))
    ]
    graded = [name for name, (scale, _) in worded.items() if len(SCALES[scale]) > 3]
    # A few yes-or-no columns beside other things are groups, as smoker and insured are.
    if len(worded) - len(graded) > max(2, 2 * (len(dataset.columns) - len(worded) - len(aside))):
        return list(worded)
    # Two factors of low and high are more likely a design than a questionnaire.
    telling = sum(len(worded[name][1]) > 2 for name in graded)
    return (
        graded
        if telling > 1 + bool(measured) and telling + np.sum(short) > max(len(measured), 2)
        else []
    )


def _order(scale: int, own: Rungs, others: Sequence[tuple[int, Rungs]]) -> tuple[str, ...]:
    """An answer that nobody gave to this item keeps its place, if a like item shows it."""
    rungs = dict(own)
    is_whole = len(own) >= 5 and 2 * sum(own) == len(own) * (len(SCALES[scale]) - 1)
    for its_scale, theirs in () if is_whole else others:
        if its_scale == scale and len(rungs.keys() | theirs.keys()) <= max(len(theirs), 5):
            rungs = theirs | rungs
    return tuple(rungs[place] for place in sorted(rungs))
