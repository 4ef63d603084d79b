"""The suggested role of each column, and the notice about numbers that were set aside."""

import re
from collections.abc import Collection
from dataclasses import replace

import pandas as pd

from ..data.dataset import Dataset
from ..data.notices import Fix, Notice, listed
from ..data.settings import Role
from . import vocabulary
from .codes import set_aside
from .dates import CLOCK, DATE, find_times, looks_like
from .table import UNNAMED, quoted, with_notices

_NUMBER = r"[-+]?\d+([.,]\d+)?"
MEASUREMENT = re.compile(rf"{_NUMBER}( ?[^\W\d][\w/]{{0,5}}| ?°[CF])?")
# Never a label, however often it repeats: 4.1 ± 0.2, 4.1 (0.2) and a lap of 4:07.3.
COMPOUND = re.compile(
    rf"{_NUMBER} ?((±|\+/?-) ?{_NUMBER}\D{{0,3}}|\(\d+[.,]\d+\))|\d\d?:\d\d[.,]\d+"
)


def with_roles(dataset: Dataset, named: bool) -> Dataset:
    verdicts = set_aside(dataset, named)
    roles: dict[str, Role] = dict.fromkeys(dataset.columns, "variable")
    roles.update({name: role for name, (role, _) in verdicts.items()})
    roles.update({name: text_role(name, column) for name, column in dataset.text.items()})
    ids = [name for name, role in roles.items() if role == "id"]
    best = min(ids, key=lambda name: _id_rank(dataset, name), default=None)
    roles.update({name: "ignored" for name in ids if name != best})
    return replace(
        with_notices(dataset, *_lost_numbers(dataset, roles), *_long_layout(dataset, roles)),
        roles=best_group_first(roles, dataset),
        reasons={name: reason for name, (_, reason) in verdicts.items()},
        times=find_times(dataset.text),
    )


def text_role(name: str, column: pd.Categorical) -> Role:
    """Several columns may come out as "id"; the caller keeps one."""
    levels, count = len(column.categories), int((column.codes >= 0).sum())
    word = vocabulary.words(name)
    if _is_compound(name, column) and not looks_like(CLOCK, column):
        return "ignored"
    if levels < 2 or looks_like(CLOCK, column):
        return "id" if levels == len(column) else "ignored"
    if looks_like(DATE, column):
        return "id"
    if levels <= min(0.7 * count, 30) or levels <= min(count / 4, 200):
        return "group"
    if vocabulary.CLASS.fullmatch(word) and levels < count and levels <= 50:
        return "group"
    return "id" if levels > 0.9 * len(column) or vocabulary.ID.fullmatch(word) else "ignored"


def _is_compound(name: str, column: pd.Categorical) -> bool:
    word = vocabulary.words(name)
    labels = vocabulary.ID.fullmatch(word) or vocabulary.CLASS.fullmatch(word) or "stamp" in word
    return not labels and looks_like(COMPOUND, column)


def _id_rank(dataset: Dataset, name: str) -> tuple[bool, bool, bool]:
    """Labels that differ in every row come first; then names before dates before numbers."""
    column = dataset.text.get(name)
    if column is None:
        return False, True, False
    return len(column.categories) < 0.9 * len(column), False, looks_like(DATE, column)


def _lost_numbers(dataset: Dataset, roles: dict[str, Role]) -> list[Notice]:
    """Columns of text that look like measurements: '12 kg', or numbers among many words."""
    lost = []
    for name, column in dataset.text.items():
        if (name, roles[name]) == (dataset.columns[0], "id"):
            continue
        levels = column.categories[:100]
        measured = (
            roles[name] != "group"
            and 3 * sum(bool(MEASUREMENT.fullmatch(level)) for level in levels) > len(levels) > 2
            and not vocabulary.names_ids(name)
        )
        if _is_compound(name, column):
            lost.append(f"{name} (as in {quoted(levels[0])})")
        elif measured and (example := next((it for it in levels if it[-1].isalpha()), "")):
            lost.append(f"{name} (as in {quoted(example)})")
    if not lost:
        return []
    text = f"Read as text: {listed(lost, 3)}. To analyse such a column, leave only numbers in it."
    return [Notice(text, "warning")]


def _long_layout(dataset: Dataset, roles: dict[str, Role]) -> list[Notice]:
    """A table with a row for each measurement has its variables' names in a column."""
    variables = [name for name, role in roles.items() if role == "variable"]
    if len(variables) != 1 or len(roles) < 3 or "group" not in roles.values():
        return []
    text = (
        f"{variables[0]} is the only variable. If each row is one measurement (the long layout), "
        "pivot the table first, so that each sample has a row and each variable a column."
    )
    return [Notice(text)]


def best_group_first(roles: dict[str, Role], dataset: Dataset) -> dict[str, Role]:
    """The same roles, with the groups in the order of their worth for colouring a plot."""

    def rank(name: str) -> tuple[bool, bool, bool, bool]:
        word, column = vocabulary.words(name), dataset.text.get(name)
        many = column is not None and len(column.categories) > 12
        classed, design = vocabulary.CLASS.fullmatch(word), vocabulary.DESIGN.fullmatch(word)
        return not classed, many, bool(design), column is None

    groups = iter(sorted((name for name, role in roles.items() if role == "group"), key=rank))
    return {next(groups) if role == "group" else name: role for name, role in roles.items()}


def role_notices(dataset: Dataset, overridden: Collection[str] = ()) -> tuple[Notice, ...]:
    """Which numbers were kept out of the fit and why, but for those that the user has settled."""
    by_reason: dict[str, list[str]] = {}
    for name, reason in dataset.reasons.items():
        obvious = dataset.roles[name] == "id" and vocabulary.names_ids(name)
        guessed = name.startswith(UNNAMED) and reason == "ids"
        if name not in overridden and (guessed or not obvious):
            by_reason.setdefault(reason, []).append(name)
    if not by_reason:
        return ()
    parts = "; ".join(f"{listed(names)} ({reason})" for reason, names in by_reason.items())
    fixes = tuple(
        Fix(
            f"Use {listed(names, 2)} as {'a variable' if len(names) == 1 else 'variables'}",
            {"+roles": [[name, "variable"] for name in names]},
        )
        for names in by_reason.values()
    )
    return (Notice(f"Kept out of the fit: {parts}.", fixes=fixes),)
