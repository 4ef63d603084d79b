"""Makes a project's file read as it did when it was saved, whatever this release would guess."""

import re
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from itertools import takewhile
from typing import Any

from msgspec.structs import replace

from pca_core.errors import InputError

from ..data.dataset import Dataset
from ..data.read_plan import PlannedCode, PlannedRow, ReadPlan
from ..data.read_settings import ReadSettings
from ..data.settings import Role, Settings
from ..reading.table import unique_names
from ..reading.vocabulary import words

Read = Callable[[ReadSettings], Dataset]

_ANNOTATION_OF_VERSION_1 = re.compile(
    r"((row|gene|average) )?(start|end|stop|length|width|strand|chr|chromosome|entrez|id|m z|mz|rt|"
    r"mass|retention time)( ?(id|min|max|med|s))?"
)
_KEPT_BY_VERSION_1 = ("flagged by the export", "of codes for the columns")


def pinned_to(settings: Settings, stored: ReadPlan, read: Read) -> Settings:
    """The settings, made explicit only where the plan that they give differs from `stored`."""
    try:
        alike = read(settings.read).understood == stored.settings
    except InputError:
        alike = False
    if not alike:
        settings = replace(settings, read=stored.settings)
    # Each pin can change what is guessed after it, so they go in the order of the reading.
    for pin in (_types, _notations, _rows, _rows, _columns, _codes, _orders):
        if changes := {key: it for key, it in pin(stored, read(settings.read)).items() if it != []}:
            settings = settings.changed(changes)
    return settings


def _types(stored: ReadPlan, today: Dataset) -> dict[str, Any]:
    moved = set(stored.text_columns) ^ set(today.plan.text_columns)
    names = unique_names(stored.names) if stored.header_row else today.columns
    kinds = [
        [names[at], "text" if at in stored.text_columns else "number"]
        for at in sorted(moved)
        if at < len(names)
    ]
    return {"+column_types": kinds}


def _notations(stored: ReadPlan, today: Dataset) -> dict[str, Any]:
    new = [name for name in today.plan.notations if name not in stored.notations]
    return {"+column_types": [[name, "as-typed"] for name in new]}


def _rows(stored: ReadPlan, today: Dataset) -> dict[str, Any]:
    plan = today.plan
    gone, gone_today = ({it.row for it in own.left_out} for own in (stored, plan))
    summaries, summaries_today = ({it.row for it in own.summaries} for own in (stored, plan))
    out, out_today = gone | summaries, gone_today | summaries_today
    lost = (gone - gone_today) | (summaries - out_today)
    return {"+skip_rows": sorted(lost - set(plan.skip_rows)), "+keep_rows": sorted(out_today - out)}


def _columns(stored: ReadPlan, today: Dataset) -> dict[str, Any]:
    aside, aside_today = (set(it.annotation_columns.values()) for it in (stored, today.plan))
    return {
        "+skip_columns": sorted(aside - aside_today),
        "+keep_columns": sorted(aside_today - aside),
    }


def _codes(stored: ReadPlan, today: Dataset) -> dict[str, Any]:
    if {it.value for it in stored.codes} == {it.value for it in today.plan.codes}:
        return {}
    entries = [entry for code in stored.codes for entry in code.settings]
    return {"+missing_codes": entries, "guess_missing_codes": False}


def _orders(stored: ReadPlan, today: Dataset) -> dict[str, Any]:
    orders = today.plan.orders
    return {
        "+level_order": [
            [name, "|".join(it)] for name, it in stored.orders.items() if orders.get(name) != it
        ],
        "+column_types": [[name, "text"] for name in orders if name not in stored.orders],
    }


def plan_of_version_1(
    settings: ReadSettings, codes: Collection[str], roles: Mapping[str, Role], read: Read
) -> ReadPlan:
    """Version 1 stored the dialect, its codes and the roles; the rest follows from its rules."""
    first = read(settings)
    kept = tuple(it.row for it in first.plan.left_out if it.why in _KEPT_BY_VERSION_1)
    in_sheet = first.file_format in ("xlsx", "xls", "ods")
    typed = [
        name for name, it in first.plan.notations.items() if not (in_sheet and it == "percent")
    ]
    numbers = [
        name for name in first.text if roles.get(name) in ("variable", "supplementary", "weight")
    ]
    types = [(name, "as-typed") for name in typed] + [
        (it, "number") for it in numbers if it not in typed
    ]
    settings = replace(settings, keep_rows=kept, column_types=tuple(types), dash="missing")
    dataset = _with_names_of_version_1(settings, roles, read)
    plan = dataset.plan

    # It deleted totals, on weaker evidence, and took an early row of words to end the headings.
    deleted = [it.row for it in plan.summaries if dataset.file_format != "parquet"]
    for guess in plan.guesses:
        if guess.topic == "heading kept" or (guess.topic == "summary kept" and guess.doubtful):
            deleted += map(int, guess.other)
    leading = takewhile(
        lambda it: _ANNOTATION_OF_VERSION_1.fullmatch(words(it)), plan.annotation_columns
    )
    return replace(
        plan,
        left_out=(*plan.left_out, *(PlannedRow(row, "of summary figures", "") for row in deleted)),
        summaries=(),
        annotation_columns={name: plan.annotation_columns[name] for name in leading},
        codes=tuple(PlannedCode(float(code), (), 0, (code,)) for code in codes),
        orders={},
    )


def _with_names_of_version_1(settings: ReadSettings, names: Collection[str], read: Read) -> Dataset:
    """It joined fewer headers of two rows, and could take the variables' names from elsewhere."""
    dataset = read(settings)
    if set(names) <= set(dataset.columns):
        return dataset
    plan = dataset.plan
    if plan.samples_in == "rows":
        header = [
            plan.header[at - 1] for at in dataset.column_origins.values() if at <= len(plan.header)
        ]
        old = zip(dataset.columns, unique_names(header), strict=False)
        pairs = tuple((name, was) for name, was in old if name != was and was in names)
        return read(replace(settings, rename=pairs))
    columns = unique_names(plan.names)
    for place in plan.text_columns:
        with suppress(InputError):
            other = read(replace(settings, label_column=columns[place]))
            if set(names) <= set(other.columns):
                return other
    return dataset
