"""Which column does what: the reader's suggestions, overridden by the user's choices."""

from collections.abc import Iterable, Mapping, Sequence
from difflib import get_close_matches

import numpy as np

from pca_core.arrays import Floats
from pca_core.errors import InputError

from .dataset import Dataset
from .notices import listed
from .settings import ModelSettings, Role

Roles = Mapping[str, Role]

_ONE_COLUMN_ONLY = ("id", "weight")
NUMBERS_ONLY = ("supplementary", "weight")
_FEWEST_CATEGORIES, _FEWEST_ROWS_FOR_CATEGORIES = 3, 10


def assign_roles(dataset: Dataset, settings: ModelSettings) -> Roles:
    """Every column's role. Chosen groups come first, so that the latest colours the plots."""
    chosen = chosen_roles(dataset, settings)
    for name, role in chosen.items():
        if role in NUMBERS_ONLY and name not in dataset.position:
            raise InputError(f"{name!r} holds text, so it cannot take the role of {role}.")
    replaced = set(chosen.values()).intersection(_ONE_COLUMN_ONLY)
    if settings.variables:
        replaced.add("variable")
    roles: dict[str, Role] = dict(reversed(chosen.items()))
    suggested = dict(dataset.roles)
    takes_categories = settings.kind in ("auto", "questionnaire") and not settings.variables
    if takes_categories and is_mostly_categories(dataset):
        suggested |= dict.fromkeys(own_categories(dataset), "variable")
    for name, role in suggested.items():
        roles.setdefault(name, "ignored" if role in replaced else role)
    return roles


def own_categories(dataset: Dataset) -> list[str]:
    """The text columns that hold groups, but for those of a sample sheet."""
    groups = (name for name in dataset.text if dataset.roles[name] == "group")
    return [name for name in groups if name in dataset.column_origins]


def is_mostly_categories(dataset: Dataset, times: int = 2) -> bool:
    """Whether categories are at least so many `times` as many as the measurements."""
    count = len(own_categories(dataset))
    if count < _FEWEST_CATEGORIES or dataset.n_rows < _FEWEST_ROWS_FOR_CATEGORIES:
        return False
    return count >= times * len(with_role(dataset.roles, "variable"))


def chosen_roles(dataset: Dataset, settings: ModelSettings) -> dict[str, Role]:
    chosen: dict[str, Role] = dict.fromkeys(_expand(dataset, settings.variables), "variable")
    for name, role in settings.roles:
        require_column(dataset, name)
        if role in _ONE_COLUMN_ONLY:
            chosen.update(dict.fromkeys(with_role(chosen, role), "ignored"))
        chosen.pop(name, None)
        chosen[name] = role
    return chosen


def with_role(roles: Roles, role: Role) -> list[str]:
    return [name for name, given in roles.items() if given == role]


def numeric_variables(dataset: Dataset, roles: Roles) -> list[str]:
    """In the file's order."""
    return [name for name in dataset.numeric if roles[name] == "variable"]


def first_with_role(roles: Roles, role: Role) -> str | None:
    return next((name for name, given in roles.items() if given == role), None)


def require_column(dataset: Dataset, name: str) -> None:
    if name not in dataset.roles:
        similar = get_close_matches(name, dataset.columns[:2000], n=1)
        hint = f"Did you mean {similar[0]!r}?" if similar else f"It has {listed(dataset.columns)}."
        raise InputError(f"{dataset.name} has no column named {name!r}. {hint}")


def column_called(dataset: Dataset, text: str) -> str:
    """The column of that name, or else the first with that name or annotation in any case."""
    if text not in dataset.roles:
        for labels in ({name: name for name in dataset.columns}, *dataset.annotations.values()):
            for name, label in labels.items():
                if label.casefold() == text.strip().casefold():
                    return name
    require_column(dataset, text)
    return text


def take_columns(values: Floats, positions: Sequence[int]) -> Floats:
    """The columns at `positions`: a view when they are neighbours, to spare a large copy."""
    index = np.asarray(positions, dtype=np.intp)
    if len(index) and (np.diff(index) == 1).all():
        return values[:, index[0] : index[-1] + 1]
    return values[:, index]


def _expand(dataset: Dataset, names: Iterable[str]) -> list[str]:
    expanded = []
    for name in names:
        if name in dataset.roles or ".." not in name:
            require_column(dataset, name)
            expanded.append(name)
            continue
        ends = name.split("..", 1)
        for end in ends:
            require_column(dataset, end)
        first, last = sorted(dataset.columns.index(end) for end in ends)
        run = dataset.columns[first : last + 1]
        are_numbers = all(end in dataset.position for end in ends)
        expanded += [name for name in run if name in dataset.position or not are_numbers]
    return expanded
