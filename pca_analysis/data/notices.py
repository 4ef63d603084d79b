"""What was dropped, filled, guessed or looks wrong, with the change of settings that mends it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Fix:
    """A button's label, and the argument for `Settings.changed`."""

    label: str
    changes: Mapping[str, Any]


@dataclass(frozen=True)
class Notice:
    """A plain-text sentence. A warning means that the result may mislead as it stands.

    A question means that a file can be read in two ways, and its fix is the other way.
    """

    text: str
    level: Literal["info", "warning", "question"] = "info"
    fixes: tuple[Fix, ...] = ()


def shown_name(name: str) -> str:
    """For people. Programs know a column without a heading by pandas' name for it."""
    unnamed = re.fullmatch(r"Unnamed: (\d{1,9})", name)
    return f"Column {int(unnamed[1]) + 1}" if unnamed else name


def listed(names: Sequence[object], most: int = 5) -> str:
    """'a, b and c', or 'a, b and 7 more' past `most` names."""
    shown = [" ".join(shown_name(str(name)).split()) for name in names[:most]]
    if len(names) > most:
        shown.append(f"{len(names) - most:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def counted(count: int, noun: str) -> str:
    """'1 row', '1,200 rows'."""
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
