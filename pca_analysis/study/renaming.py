"""New names for a column and its levels, carried into every setting that mentions them."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from pca_core.errors import InputError

from ..data.conditions import Condition
from ..data.dataset import Dataset
from ..data.settings import Settings
from ..preparation.made_columns import crossed_name

_BY_COLUMN = (
    "roles", "column_weights", "keep", "column_types", "column_decimals", "relabel", "level_order"
)  # fmt: skip


def column_renamed(settings: Settings, dataset: Dataset, old: str, new: str) -> dict[str, Any]:
    """The argument for `Settings.changed`. An empty name brings back the file's own."""
    in_file = {given: own for own, given in settings.read.rename}.get(old, old)
    new = new.strip() or in_file
    if new != old and new in dataset.roles:
        raise InputError(f"There is already a column named {new!r}.")

    names = {old: new}
    for pair in settings.made.cross:
        names[crossed_name(*pair)] = crossed_name(*(names.get(it, it) for it in pair))

    def follow(name: str) -> str:
        return names.get(name, name)

    def follow_group(key: str) -> str:
        column = next((it for it in names if key.startswith(f"{it}:")), "")
        return follow(column) + key.removeprefix(column)

    others = [pair for pair in settings.read.rename if pair[0] != in_file]
    colour_by = settings.display.colour_by
    return {
        **{it: [(follow(name), value) for name, value in settings.value(it)] for it in _BY_COLUMN},
        **_restyled(settings, follow_group),
        "variables": [
            follow(it) if it in dataset.roles else "..".join(map(follow, it.split("..", 1)))
            for it in settings.model.variables
        ],
        "where": [
            str(replace(it, column=follow(it.column)))
            for it in map(Condition.parse, settings.model.where)
        ],
        "missing_codes": [
            new + code[len(old) :] if code.startswith(f"{old}=") else code
            for code in settings.read.missing_codes
        ],
        "center_within": settings.model.center_within and follow(settings.model.center_within),
        "blocks": settings.result.blocks and follow(settings.result.blocks),
        "cross": [list(map(follow, pair)) for pair in settings.made.cross],
        "colour_by": colour_by and follow(colour_by),
        "rename": others + [(in_file, new)] * (new != in_file),
    }


def level_renamed(
    settings: Settings, dataset: Dataset, column: str, old: str, new: str
) -> dict[str, Any]:
    """Given the name of another level, the two merge."""
    if not (new := new.strip()) or "|" in new:
        raise InputError("A level needs a name, and it cannot hold the sign |.")

    def follow(name: str, level: str) -> str:
        first, second = dataset.crosses.get(name, ("", ""))
        if first == column and level.startswith(f"{old}, "):
            return new + level.removeprefix(old)
        if second == column and level.endswith(f", {old}"):
            return level.removesuffix(old) + new
        return new if (name, level) == (column, old) else level

    # A level that is merged into another takes that one's style.
    is_merged = column in dataset.text and new in dataset.text[column].categories
    keys = {} if is_merged else dict.fromkeys((old, f"{column}:{old}"), f"{column}:{new}")
    changes = {
        **_restyled(settings, lambda key: keys.get(key, key)),
        "relabel": [*settings.read.relabel, (column, f"{old}|{new}")],
        "keep": [(it, follow(it, level)) for it, level in settings.model.keep],
    }
    orders = (
        it for name, it in dataset.plan.orders.items() if column in settings.read.names_of(name)
    )
    if order := next(orders, None):
        levels = [new if it.casefold() == old.casefold() else it for it in order]
        changes |= levels_ordered(settings, column, list(dict.fromkeys(levels)))
    return changes


def _restyled(settings: Settings, follow: Callable[[str], str]) -> dict[str, Any]:
    """The groups' styles, whose keys are COLUMN:LEVEL."""
    pairs = {
        it: [(follow(key), value) for key, value in settings.value(it)]
        for it in ("group_colours", "group_shapes", "group_names")
    }
    return {**pairs, "group_order": list(map(follow, settings.display.group_order))}


def levels_ordered(settings: Settings, column: str, levels: Sequence[str]) -> dict[str, Any]:
    others = [pair for pair in settings.read.level_order if pair[0] != column]
    return {"level_order": [*others, (column, "|".join(levels))]}
