"""The suggested role of each column."""

import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...data.settings import Role
from .. import vocabulary
from ..dates import CLOCK, DATE, looks_like
from ..faults import is_compound
from ..known_exports import matching
from ..table import RawTable
from .beside import Verdict
from .block import among_labels, possible_codes
from .exports import bookkeeping, export_of
from .non_measurements import set_aside


def plan_roles(table: RawTable) -> RawTable:
    plan, dataset = table.plan, table.dataset
    if dataset.is_matrix:
        return table.planned(
            roles={it: "ignored" if at else "id" for at, it in enumerate(dataset.text)}
        )
    dataset = table.without_rows(dataset.row_origins[dataset.summary_rows].tolist()).dataset
    worded = [name for guess in plan.guesses if guess.topic == "answers" for name in guess.other]
    declared = _declared(table)
    verdicts = set_aside(dataset, table.named, worded, declared)
    roles: dict[str, Role] = {name: role for name, (role, _) in verdicts.items()}
    for name, column in dataset.text.items():
        if name not in worded and name not in declared:
            roles[name] = text_role(name, column)
    roles = {name: roles[name] for name in dataset.columns if name in roles}
    ids = [name for name, role in roles.items() if role == "id"]
    best = min(ids, key=lambda name: (name not in declared, _id_rank(dataset, name)), default=None)
    roles.update({name: "ignored" for name in ids if name != best})
    reasons = {name: why for name, (_, why) in verdicts.items() if name not in dataset.text}
    fitted = np.array([it not in roles and it not in worded for it in dataset.numeric], bool)
    coded, apart = [], []
    if plan.samples_in == "rows" and not plan.long:
        coded = possible_codes(dataset, fitted)
        apart = [name for name in among_labels(dataset, fitted) if name not in coded]
    roles = best_group_first(roles, dataset)
    return table.planned(
        roles=roles, reasons=reasons, possible_codes=tuple(coded), among_labels=tuple(apart)
    )


def _declared(table: RawTable) -> dict[str, Verdict]:
    """The roles that follow from the table's shape, or from the program that wrote it."""
    dataset, plan = table.dataset, table.plan
    if plan.samples_in == "columns":
        totals = {it.row for it in plan.summaries}
        names = [name for name, row in dataset.column_origins.items() if row in totals]
        return dict.fromkeys(names, ("ignored", "summary figures"))
    if plan.long:
        beside = [name for name in dataset.column_origins if name in dataset.position]
        verdicts: dict[str, Verdict] = dict.fromkeys(
            beside, ("supplementary", "describes the samples")
        )
        return verdicts | {
            dataset.columns[0] if len(plan.long) > 3 else plan.long[0]: ("id", "ids")
        }
    verdicts = {}
    for name in bookkeeping(table):
        if name in dataset.position:
            few = 1 < len(np.unique(dataset.numbers[:, dataset.position[name]])) <= 3
            classes = few and vocabulary.CLASS.fullmatch(vocabulary.words(name))
            verdicts[name] = "group" if classes else "ignored", f"written by {plan.known_export}"
        else:
            verdicts[name] = "ignored", ""
    for name in matching(export_of(table).labels, dataset.columns)[:1]:
        verdicts[name] = "id", "ids"
    return verdicts


def text_role(name: str, column: pd.Categorical) -> Role:
    """Several columns may come out as "id"; the caller keeps one."""
    levels, count = len(column.categories), int((column.codes >= 0).sum())
    word = vocabulary.words(name)
    if is_compound(name, column) and not looks_like(CLOCK, column):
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


def _id_rank(dataset: Dataset, name: str) -> tuple[bool, bool, bool]:
    """Labels that differ in every row come first; then names before dates before numbers."""
    column = dataset.text.get(name)
    if column is None:
        return False, True, False
    return len(column.categories) < 0.9 * len(column), False, looks_like(DATE, column)


def best_group_first(roles: dict[str, Role], dataset: Dataset) -> dict[str, Role]:
    """The same roles, with the groups in the order of their worth for colouring a plot."""

    def rank(name: str) -> tuple[bool, bool, bool, bool]:
        word, column = vocabulary.words(name), dataset.text.get(name)
        many = column is not None and len(column.categories) > 12
        classed, design = vocabulary.CLASS.fullmatch(word), vocabulary.DESIGN.fullmatch(word)
        return not classed, many, bool(design), column is None

    groups = iter(sorted((name for name, role in roles.items() if role == "group"), key=rank))
    return {next(groups) if role == "group" else name: role for name, role in roles.items()}
