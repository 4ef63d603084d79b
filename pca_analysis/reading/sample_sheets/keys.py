"""Which column of a sample sheet holds the samples' ids, and which row is whose."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from pca_core.arrays import Ints

from ...data.dataset import Dataset
from ...data.notices import Notice, counted, listed
from .. import vocabulary
from ..known_exports import bare_sample
from ..table import labels_of

MOST_KEYS = 20  # columns of a table that are tried as its ids
Candidates = Mapping[str, Sequence[str]]  # a table's possible ids, by their column


class Match(NamedTuple):
    distinct: int  # how many distinct ids match
    ours: str
    key: str  # the sheet's column


def possible_ids(dataset: Dataset) -> Candidates:
    """The id column first. A group will do only in a table without ids, such as of replicates."""
    ids = [name for name, role in dataset.roles.items() if role == "id"]
    further = [name for name in dataset.reasons if vocabulary.names_ids(name)]
    text = [name for name in dataset.text if not ids or dataset.roles[name] != "group"]
    first = [] if dataset.roles else [dataset.columns[0]]
    names = list(dict.fromkeys([*ids, *further, *first, *text]))
    return {name: labels_of(dataset, name) for name in names[:MOST_KEYS]}


def most_matches(candidates: Candidates, sheet: Dataset) -> int:
    return max((match.distinct for match in matching_keys(candidates, sheet)), default=0)


def matching_keys(candidates: Candidates, sheet: Dataset) -> list[Match]:
    keys = [name for name in sheet.columns if sheet.roles[name] != "variable"]
    keys = [sheet.columns[0], *keys[:MOST_KEYS], *sheet.numeric[:MOST_KEYS]]
    known = {key: set(map(_plain, labels_of(sheet, key))) - {""} for key in keys}
    known = {key: labels for key, labels in known.items() if 2 * len(labels) > sheet.n_rows}
    return [
        Match(count, name, key)
        for name, ids in candidates.items()
        for wanted in [set(map(_plain, ids))]
        for key in known
        if (count := len(known[key] & wanted))
    ]


def chosen_key(matches: list[Match], sheet: Dataset) -> tuple[Match, list[Notice]]:
    """Where ids are 1, 2, 3, so are a row counter and a run order; then the names decide."""
    most = max(match.distinct for match in matches)
    rivals = [match for match in matches if match.distinct >= 0.8 * most]
    best = max(rivals, key=lambda match: (_merit(match), match.distinct))
    labels = labels_of(sheet, best.key)
    alike = [
        match.key
        for match in rivals
        if match.ours == best.ours and _merit(match) == _merit(best)
        if labels_of(sheet, match.key) != labels
    ]
    if not alike:
        return best, []
    text = (
        f"{sheet.name} is joined by {best.key}, though {listed(alike)} could also hold the ids. "
        "To settle it, give the ids the same heading in both files."
    )
    return best, [Notice(text, "warning")]


def _merit(match: Match) -> tuple[bool, bool, bool, bool]:
    ours, theirs = vocabulary.words(match.ours), vocabulary.words(match.key)
    counts = bool(vocabulary.COUNTER.fullmatch(ours) or vocabulary.COUNTER.fullmatch(theirs))
    same = ours == theirs
    named = vocabulary.names_ids(match.key) and not vocabulary.COUNTER.fullmatch(theirs)
    return same and not counts, named and not counts, same, named


def _plain(label: str) -> str:
    """An id as it survives a spreadsheet, which drops leading zeros."""
    bare = bare_sample(label).casefold()
    return bare.lstrip("0") or "0" if bare.isdigit() else bare


def matched_rows(
    ours: Sequence[str], theirs: Sequence[str], sheet: str
) -> tuple[Ints, list[Notice]]:
    """The sheet's row for each sample, or -1; and notices of whatever does not match."""
    exact = {label: row for row, label in reversed(list(enumerate(theirs))) if label}
    own = set(ours)
    loose = {_plain(label): row for label, row in exact.items() if label not in own}
    rows = np.array([exact.get(label, loose.get(_plain(label), -1)) for label in ours], np.intp)
    used = set(rows.tolist())
    absent = [ours[at] or f"row {at + 1}" for at in np.flatnonzero(rows < 0).tolist()]
    spare = sorted(
        (label for label, row in exact.items() if row not in used), key=exact.__getitem__
    )
    repeated = [it for row, it in enumerate(theirs) if it and exact[it] != row]
    notices = []
    if absent:
        text = f"{sheet} has no row for {counted(len(absent), 'sample')}: {listed(absent)}."
        notices.append(Notice(text, "warning"))
    if spare:
        text = (
            f"The data has no sample for {counted(len(spare), 'id')} in {sheet}: {listed(spare)}."
        )
        notices.append(Notice(text))
    if repeated:
        again = listed(list(dict.fromkeys(repeated)))
        notices.append(Notice(f"{sheet} repeats {again}; the first row is used.", "warning"))
    return rows, notices
