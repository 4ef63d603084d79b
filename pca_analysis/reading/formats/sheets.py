"""Choosing among the tables of one file: a workbook's sheets, or R's and MATLAB's variables."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from pca_core.errors import InputError

from ...data.notices import Fix, Notice, listed
from ...data.read_settings import ReadSettings
from ..size import TooLargeError
from ..table import RawTable, understanding, with_notices


class UnreadableSheetError(InputError):
    """A sheet that may well hold the data, so is not passed over in silence."""


def read_best_sheet(
    names: Sequence[str],
    likely: Sequence[str],
    read: Callable[[str], RawTable],
    settings: ReadSettings,
    nouns: tuple[str, str] = ("table", "file"),
) -> RawTable:
    """The sheet that `settings` names, or else the first of `likely` that holds data."""
    part, whole = nouns
    if settings.sheet is not None:
        if settings.sheet not in names:
            raise InputError(
                f"There is no {part} {settings.sheet!r}; there are {listed(names, 12)}."
            )
        likely = [settings.sheet]
    tables: dict[str, RawTable] = {}
    errors: dict[str, InputError] = {}
    for name in likely:
        try:
            tables[name] = read(name)
        except InputError as error:
            errors[name] = error
        if name in tables and min(tables[name].dataset.numbers.shape) > 1:
            chosen, found = name, True
            break
    else:  # only cover pages and notes
        chosen, found = next(iter(tables), ""), False
    grave = {n: e for n, e in errors.items() if isinstance(e, TooLargeError | UnreadableSheetError)}
    if not found and (grave or not tables):
        raise next(iter((grave or errors).values()))

    notices = [Notice(f"Passed over the {part} {n}. {e}", "warning") for n, e in grave.items()]
    if others := [name for name in likely if name != chosen]:
        fixes = tuple(Fix(f"Read {it}", {"sheet": it}) for it in others if it not in grave)
        text = f"This is the {part} {chosen}; the {whole} also has {listed(others)}."
        notices.append(Notice(text, fixes=fixes[:3]))
    dataset = understanding(replace(tables[chosen].dataset, sheets=tuple(names)), sheet=chosen)
    return replace(tables[chosen], dataset=with_notices(dataset, *notices))
