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
NUMBERS_ONLY = ("variable", "supplementary", "weight")


def assign_roles(dataset: Dataset, settings: ModelSettings) -> Roles:
    """Every column's role. Chosen groups come first, so that the latest colours the plots."""
    chosen = chosen_roles(dataset, settings)
    for name, role in chosen.items():
        if role in NUMBERS_ONLY and name not in dataset.position:
            raise InputError(f"{name!r} holds text, so it can only be a group, an id or ignored.")
    replaced = set(chosen.values()).intersection(_ONE_COLUMN_ONLY)
    if settings.variables:
        replaced.add("variable")
    roles: dict[str, Role] = dict(reversed(chosen.items()))
    for name, role in dataset.roles.items():
        roles.setdefault(name, "ignored" if role in replaced else role)
    return roles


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


def first_with_role(roles: Roles, role: Role) -> str | None:
    return next((name for name, given in roles.items() if given == role), None)


def require_column(dataset: Dataset, name: str) -> None:
    if name not in dataset.roles:
        similar = get_close_matches(name, dataset.columns[:2000], n=1)
        hint = f"Did you mean {similar[0]!r}?" if similar else f"It has {listed(dataset.columns)}."
        raise InputError(f"{dataset.name} has no column named {name!r}. {hint}")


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
        expanded += [c for c in dataset.columns[first : last + 1] if c in dataset.position]
    return expanded
