"""A plot's own options, such as its axes. Any interface can list and check them before drawing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from pca_core.errors import InputError

from ..data.notices import listed

_LONGEST_TEXT = 5000
_MOST_CHOICES_NAMED = 12


@dataclass(frozen=True)
class Option:
    """An option as it stands for one analysis. With fewer than two choices it is not offered."""

    key: str
    label: str
    choices: Mapping[Any, str] | None = None  # each value as stored, and as people know it
    default: Any = None  # the first choice, unless it is given
    lists_columns: bool = False
    is_minor: bool = False  # so that a card folds it away
    aliases: Mapping[str, Any] = field(default_factory=dict)  # other words for the choices

    @property
    def is_offered(self) -> bool:
        return self.choices is None or len(self.choices) > 1

    @property
    def names(self) -> dict[str, Any]:
        """Each choice by what is typed for it: its stored word, or else its label."""
        pairs = (self.choices or {}).items()
        return {(it if isinstance(it, str) and it else label): it for it, label in pairs}

    def value(self, stored: Mapping[str, Any]) -> Any:
        """A stored choice gives way to the default once a refit has taken it off the list."""
        given = stored.get(self.key)
        if self.choices is None:
            return str(given or "")[:_LONGEST_TEXT]
        fallback = next(iter(self.choices), None) if self.default is None else self.default
        return next((choice for choice in self.choices if choice == given), fallback)

    def parse(self, typed: object) -> Any:
        """The value to store for what somebody typed: a choice's label, or its name."""
        if self.choices is None:
            return str(typed)
        names = self.names
        known = (
            {label: choice for choice, label in self.choices.items()} | names | dict(self.aliases)
        )
        known = {name.casefold(): choice for name, choice in known.items()} | known
        for text in (str(typed), str(typed).casefold()):
            if text in known:
                return known[text]
        if not names:
            raise InputError(f"The option {self.key} does not apply to this analysis.")
        offered = listed(list(names), _MOST_CHOICES_NAMED)
        raise InputError(f"The option {self.key} cannot be {typed!r}. Its choices are {offered}.")
