"""The last step: roles, new names, and what was found wrong with the cells."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

import pandas as pd

from pca_core.errors import InputError

from ...data.dataset import Dataset
from ...data.settings import Role
from ..dates import find_times
from ..faults import fault_notices
from ..notices import plan_notices
from ..table import RawTable

Value = TypeVar("Value")


def finished(table: RawTable, name: str) -> Dataset:
    dataset, plan = table.dataset, table.plan
    roles: dict[str, Role] = dict(plan.roles)
    roles |= {column: "variable" for column in dataset.columns if column not in roles}
    dataset = replace(
        dataset,
        name=name,
        roles=roles,
        reasons=plan.reasons,
        times=find_times(dataset.text),
        words=_words(table),
    )
    new = {old: name.strip() for old, name in plan.rename if old in roles}
    faults = fault_notices(replace(table, dataset=renamed(dataset, new)), dataset.columns)
    dataset.numbers.flags.writeable = False
    return replace(renamed(dataset, new), notices=(*dataset.notices, *plan_notices(plan), *faults))


def _words(table: RawTable) -> dict[str, pd.Series]:
    cells = table.unreadable
    words = pd.Series(pd.array(cells.text, dtype="str"), cells.rows)
    return {table.dataset.numeric[at]: own for at, own in words.groupby(cells.columns)}  # type: ignore[call-overload]


def renamed(dataset: Dataset, new: Mapping[str, str]) -> Dataset:
    if not new:
        return dataset
    columns = tuple(new.get(name, name) for name in dataset.columns)
    if unfit := [name for name in new.values() if not name or columns.count(name) > 1]:
        raise InputError(
            f"A column cannot be renamed to {unfit[0]!r}; each needs a name of its own."
        )

    def keyed(mapping: Mapping[str, Value]) -> dict[str, Value]:
        return {new.get(name, name): value for name, value in mapping.items()}

    return replace(
        dataset,
        columns=columns,
        numeric=tuple(new.get(name, name) for name in dataset.numeric),
        text=keyed(dataset.text),
        times=keyed(dataset.times),
        words=keyed(dataset.words),
        roles=keyed(dataset.roles),
        reasons=keyed(dataset.reasons),
        annotations={name: keyed(labels) for name, labels in dataset.annotations.items()},
        column_origins=keyed(dataset.column_origins),
    )
