"""Reads a file of new rows in the way that shows a model's variables."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np
from msgspec import structs

from pca_core.errors import InputError
from pca_core.model import Model

from ..data.dataset import AnySource, Dataset
from ..data.notices import Fix, Notice, listed
from ..data.read_settings import ReadSettings
from ..preparation.recipe import Recipe
from ..reading import apply_plan, read_dataset
from ..reading.apply.finishing import renamed
from ..reading.table import with_notices

MOST_ABSENT = 0.5  # of the variables; a file that lacks more is taken to be another table
_ROWS_COMPARED = 200
_CARRIED = ("column_types", "rename", "relabel", "level_order")


def read_for_model(
    source: AnySource,
    settings: ReadSettings,
    recipe: Recipe,
    model: Model,
    decimal: str | None = None,
    labels: Sequence[str] = (),
) -> Dataset:
    """The model settles what the file leaves open.

    `decimal` is the fitted file's mark, and `labels` are its columns that describe the rows.
    """
    needed, centring = recipe.preparation.inputs, recipe.preparation.centring
    within = [centring.column] if centring else []
    codes = (*recipe.missing_codes, *settings.missing_codes)
    carried = {it: (*getattr(recipe.reading, it), *getattr(settings, it)) for it in _CARRIED}
    dash = settings.dash or recipe.reading.dash or "missing"
    settings = structs.replace(
        settings, content="samples", missing_codes=codes, dash=dash, **carried
    )

    def read(**changes: Any) -> Dataset:
        dataset = read_dataset(source, structs.replace(settings, **changes))
        if len(dataset.summary_rows):  # a total would raise an alarm, and its notice brings it back
            plan = dataset.plan
            left_out = (*plan.left_out, *plan.summaries)
            dataset = apply_plan(source, structs.replace(plan, left_out=left_out, summaries=()))
        # A column that only the fitted file has is no fault of this one.
        own = [it for it in dataset.notices if not any(_only_forgets(fix) for fix in it.fixes)]
        return _with_names(replace(dataset, notices=tuple(own)), (*recipe.inputs, *labels, *within))

    dataset, chosen = read(), {}
    if _mismatch(dataset, recipe) > MOST_ABSENT * len(recipe.inputs):
        for changes in _other_layouts(settings, dataset.understood, recipe.reading):
            with suppress(InputError):
                other = read(**changes)
                if not other.is_matrix and _mismatch(other, recipe) < _mismatch(dataset, recipe):
                    dataset, chosen = other, changes
    in_doubt = any("decimal" in fix.changes for it in dataset.notices for fix in it.fixes)
    if not settings.decimal and (in_doubt or decimal not in (None, dataset.understood.decimal)):
        other = read(
            decimal="comma" if dataset.understood.decimal == "point" else "point", **chosen
        )
        dataset = min(dataset, other, key=lambda it: _distance(it, recipe, model))
    dataset = _checked_answers(dataset, needed)
    return _checked_positions(dataset, needed) if dataset.understood.header_row == 0 else dataset


def _only_forgets(fix: Fix) -> bool:
    return fix.changes.keys() <= set(_CARRIED)


def _other_layouts(
    settings: ReadSettings, guessed: ReadSettings, fitted: ReadSettings
) -> list[dict[str, Any]]:
    layouts: list[dict[str, Any]] = [{"long": fitted.long}] if fitted.long else []
    layouts.append({"content": None})  # a long table is pivoted only if this is left open
    if settings.samples_in is None:
        layouts.append({"samples_in": "rows" if guessed.samples_in == "columns" else "columns"})
    if settings.header_row is None and guessed.header_row == 0:
        layouts.append({"header_row": 1})
    return layouts


def absent_inputs(dataset: Dataset, recipe: Recipe) -> list[str]:
    numbers = [name for name in recipe.preparation.inputs if name not in dataset.position]
    return numbers + [name for name in recipe.categories if name not in dataset.roles]


def _mismatch(dataset: Dataset, recipe: Recipe) -> int:
    absent, needed = len(absent_inputs(dataset, recipe)), recipe.inputs
    # Without a header, names are only positions, and surplus columns are as suspect.
    surplus = len(dataset.numeric) - len(needed) if dataset.understood.header_row == 0 else 0
    return max(absent, surplus)


def _with_names(dataset: Dataset, needed: tuple[str, ...]) -> Dataset:
    """The dataset with each needed name for the one other column that differs only in spelling."""
    absent = _by_spelling([name for name in needed if name not in dataset.roles])
    if not absent:
        return dataset
    wanted = set(needed)
    spare = _by_spelling([name for name in dataset.columns if name not in wanted])
    return renamed(dataset, {spare[key]: absent[key] for key in absent.keys() & spare.keys()})


def _by_spelling(names: Sequence[str]) -> dict[str | float, str]:
    """Names by what is left without case and spacing; any two that are then alike are left out.

    A wavelength is the same whether it is written 1000, 1000.0 or 1000,0.
    """
    keys = [
        float(name.replace(",", "."))
        if re.fullmatch(r"-?\d+([.,]\d+)?", name)
        else re.sub(r"[\s_]+|(?<!\d)\.|\.(?!\d)", "", normalize("NFKC", name).casefold())
        for name in names
    ]
    counts = Counter(keys)
    return {key: name for key, name in zip(keys, names, strict=True) if counts[key] == 1}


def _distance(dataset: Dataset, recipe: Recipe, model: Model) -> tuple[int, float]:
    """The cells that a reading loses, and how many powers of e the others are off the centre."""
    if not dataset.numeric:
        return len(recipe.variables) * _ROWS_COMPARED + 1, 0
    text = {name: column[:_ROWS_COMPARED] for name, column in dataset.text.items()}
    first = replace(dataset, numbers=dataset.numbers[:_ROWS_COMPARED], text=text, below_limit=None)
    off = np.log1p(np.abs(model.deviations(recipe.apply(first))))
    return int(np.isnan(off).sum()), float(np.nansum(off))


def _checked_answers(dataset: Dataset, needed: tuple[str, ...]) -> Dataset:
    """Worded answers must count as they did in the fit, which a batch alone cannot show."""
    guessed = {name for it in dataset.plan.guesses if it.topic == "answers" for name in it.other}
    if worded := [
        name for name in needed if name in guessed and name not in dict(dataset.plan.level_order)
    ]:
        raise InputError(
            f"{dataset.name} has words in {listed(worded)}, where the model has numbers. Write the "
            "numbers, or give each column's level order."
        )
    unknown = {
        level: None
        for name in needed
        if name in dataset.text and name in dataset.position
        for level in dataset.text[name][np.isnan(dataset.numbers[:, dataset.position[name]])]
        .dropna()
        .unique()
    }
    text = f"Answers that the fitted table did not rank count as missing: {listed(list(unknown))}."
    return with_notices(dataset, Notice(text, "warning")) if unknown else dataset


def _checked_positions(dataset: Dataset, needed: tuple[str, ...]) -> Dataset:
    """In a file without a header, one more column in front would shift all the others."""
    wanted = set(needed)
    unused = [n for n in dataset.numeric if n not in wanted and dataset.roles[n] == "variable"]
    if not unused or wanted.isdisjoint(dataset.columns):
        return dataset
    labels = [name for name in needed if name in dataset.text or dataset.roles.get(name) == "id"]
    if labels:
        raise InputError(
            f"{dataset.name} has no header, so its columns are matched by position, but "
            f"{labels[0]} holds labels where the model has a variable. Give it the same columns "
            "as the fitted file."
        )
    text = f"Without a header, columns are matched by position; {listed(unused)} went unused."
    return with_notices(dataset, Notice(text, "warning"))
