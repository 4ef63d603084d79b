"""One command-line flag for each setting, made from the settings' own declarations."""

import argparse
import csv
import re
import shlex
from collections.abc import Iterable, Mapping
from typing import Any, NoReturn

from msgspec import inspect

from pca_analysis.study.choices import CHOICES, FIELDS, description
from pca_core.errors import InputError

from .keywords import ROLE_KEYWORDS, item_type

_MOST_FLAGS_SUGGESTED = 5


class Parser(argparse.ArgumentParser):
    """Reports a mistake as the rest of the program does: in one line."""

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See {self.prog} --help.")


def add_role_flags(parser: argparse.ArgumentParser) -> None:
    for flag, (_, text) in ROLE_KEYWORDS.items():
        parser.add_argument(f"--{flag}", action="append", default=[], metavar="COL", help=text)


def add_setting_flags(parser: argparse.ArgumentParser, fields: Iterable[str]) -> None:
    for field in fields:
        text = description(field).replace("%", "%%")
        if field in CHOICES:
            text += f" From: {', '.join(CHOICES[field])}."
        action = "append" if item_type(field) else "store"
        choices = CHOICES[field] if field in CHOICES and action == "store" else None
        parser.add_argument(_flag(field), action=action, choices=choices, metavar="X", help=text)


def as_keywords(given: argparse.Namespace) -> dict[str, Any]:
    """The settings and roles that were given, as the library takes them."""
    keywords = {
        field: _parsed(field, value)
        for field in FIELDS
        if (value := getattr(given, field, None)) is not None
    }
    keywords["size"] = given.size
    for flag, (role, _) in ROLE_KEYWORDS.items():
        is_list = role in ("supplementary", "ignored")
        texts = getattr(given, flag)
        keywords[flag] = [name for text in texts for name in split_list(text)] if is_list else texts
    return keywords


def plot_options(texts: Iterable[str]) -> dict[str, dict[str, str]]:
    """From texts such as biplot.x=PC3."""
    options: dict[str, dict[str, str]] = {}
    for text in texts:
        if not (parts := re.fullmatch(r"([\w-]+)\.([\w-]+)=(.*)", text)):
            raise InputError(f"--option takes PLOT.OPTION=VALUE, as in biplot.x=PC3, not {text!r}.")
        options.setdefault(parts[1], {})[parts[2]] = parts[3]
    return options


def as_flags(changes: Mapping[str, Any]) -> str:
    """How to make a notice's fix from the command line."""
    words = []
    for key, value in changes.items():
        flag = _flag(key.removeprefix("+"))
        if value == []:
            words.append(f"no {flag}")
        for item in value if isinstance(value, list | tuple) else [value]:
            text = "=".join(item) if isinstance(item, list | tuple) else str(item)
            text = text.lower() if isinstance(item, bool) else text
            words.append(f"{flag}{'=' if text.startswith('-') else ' '}{shlex.quote(text)}")
    return " ".join(words[:_MOST_FLAGS_SUGGESTED] + ["..."] * (len(words) > _MOST_FLAGS_SUGGESTED))


def _flag(field: str) -> str:
    return f"--{field.replace('_', '-')}"


def _parsed(field: str, value: Any) -> Any:
    item = item_type(field)
    if isinstance(item, inspect.TupleType):
        if bad := [text for text in value if "=" not in text]:
            hint = " To compare numbers, use --where." * (field == "keep")
            raise InputError(f"{_flag(field)} takes NAME=VALUE, not {bad[0]!r}.{hint}")
        free_text = field in ("keep", "relabel", "level_order", "component_names", "group_names")
        return [text.split("=", 1) if free_text else text.rsplit("=", 1) for text in value]
    if item and field != "where":  # whose column may have a comma in its name
        return [part for text in value for part in split_list(text)]
    return value.lower().split("x") if field == "image_size" else value


def split_list(text: str) -> list[str]:
    """A,B or, where a name holds a comma, "A, in kg",B."""
    return [name for row in csv.reader([text], skipinitialspace=True) for name in row]
