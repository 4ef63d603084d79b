"""Settings as keywords, in the forms that Python users write them."""

import re
from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any

from msgspec import inspect

from pca_analysis.study.choices import FIELDS
from pca_core.errors import InputError

from .inputs import as_text

# Each keyword that gives columns a role, with the role and its help.
ROLE_KEYWORDS = {
    "id": ("id", "The column that names the rows."),
    "group": ("group", "A column of groups."),
    "weights": ("weight", "A column of row weights."),
    "supplementary": ("supplementary", "Columns of numbers to show but not fit, as A,B."),
    "ignore": ("ignored", "Columns to leave out, as A,B."),
}


def setting_changes(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The argument for `Settings.changed`. A keyword that is None is left as it was."""
    known = [*FIELDS, *ROLE_KEYWORDS, "size"]
    if unknown := [name for name in keywords if name not in known]:
        guess = "".join(f" Did you mean {it}?" for it in get_close_matches(unknown[0], known, 1))
        raise InputError(f"There is no setting named {unknown[0]!r}.{guess}")
    given = {name: _builtin(value) for name, value in keywords.items() if value is not None}
    if isinstance(share := given.get("variance"), float) and 0 < share < 1:
        raise InputError(f"variance is a percentage: for {share:.0%}, pass {100 * share:g}.")
    changes = {name: _as_declared(name, value) for name, value in given.items() if name in FIELDS}
    if "exclude" in changes:
        changes["exclude"] = [row for run in changes["exclude"] for row in _rows(run)]
    if "size" in given:
        sides = (
            re.split(r"\s*[x×,]\s*", size.lower().removesuffix("mm").strip())
            if isinstance(size := given["size"], str)
            else _as_list(size)
        )
        if len(sides) not in (1, 2):
            raise InputError(f"A size is a width and a height in mm, such as 85x70, not {size!r}.")
        changes |= {"height": None} | dict(zip(("width", "height"), sides, strict=False))
    changes["+roles"] = changes.pop("roles", []) + [
        (as_text(column), role)
        for keyword, (role, _) in ROLE_KEYWORDS.items()
        for column in reversed(_as_list(given.get(keyword, [])))
    ]
    return changes


def item_type(field: str) -> inspect.Type | None:
    """Of a setting that is a list."""
    declared = FIELDS[field].type
    return declared.item_type if isinstance(declared, inspect.VarTupleType) else None


def _rows(run: object) -> Iterable[object]:
    """161..960 is every row from the first to the last."""
    if not (ends := re.fullmatch(r"(\d{1,7})\.\.(\d{1,7})", str(run))):
        return [run]
    first, last = sorted(map(int, ends.groups()))
    return range(first, last + 1)


def _as_declared(field: str, value: Any) -> Any:
    """One item stands for a list of it, and a mapping for a list of pairs."""
    item = item_type(field)
    if isinstance(item, inspect.TupleType) and isinstance(value, Mapping):
        value = [(key, each) for key, own in value.items() for each in _as_list(own)]
    return value if item is None else [_as_text_where(item, each) for each in _as_list(value)]


def _as_text_where(declared: inspect.Type, value: Any) -> Any:
    """Names and levels are text, even those that the caller has as numbers."""
    if isinstance(declared, inspect.TupleType) and len(_as_list(value)) == len(declared.item_types):
        return list(map(_as_text_where, declared.item_types, _as_list(value)))
    return as_text(value) if isinstance(declared, inspect.StrType) else value


def _builtin(value: Any) -> Any:
    if hasattr(value, "items"):
        return {key: _builtin(each) for key, each in value.items()}
    if hasattr(value, "tolist"):
        return value.tolist()
    is_list = isinstance(value, Iterable) and not isinstance(value, str)
    return [_builtin(each) for each in value] if is_list else value


def _as_list(value: Any) -> list[Any]:
    if isinstance(value, Mapping):
        return list(value.values())
    return list(value) if isinstance(value, list | tuple) else [value]
