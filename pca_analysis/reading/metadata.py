"""A sample sheet: a second file that describes the samples, joined to them by id."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from pca_core.arrays import Ints
from pca_core.errors import InputError

from ..dataset import Dataset, Source
from ..notices import Notice, counted, listed
from ..settings import ReadSettings, Role
from .orientation import turned_because
from .read import interpreted, open_table, read_dataset
from .roles import best_group_first, text_role
from .table import noting, number_label, understanding, unique_names

SHEET_ROLES: dict[Role, Role] = {"variable": "supplementary", "id": "ignored"}
MOST_KEYS = 20  # columns of a table that are tried as its ids


def read_with_metadata(source: Source, metadata: Source | None, settings: ReadSettings) -> Dataset:
    """Read a file and join its sample sheet, which also shows which way the samples run."""
    if metadata is None:
        return read_dataset(source, settings)
    sheet = _read_sheet(metadata)
    table = open_table(source, settings)
    if settings.samples_in is None and not table.dataset.image_size:
        in_columns = _best_key([table.dataset.numeric], sheet)[0]
        in_rows = _best_key(_possible_ids(table.dataset), sheet)[0]
        if in_columns > in_rows:
            table = turned_because(table, f"the column names are the ids in {metadata.name}")
        if in_columns or in_rows:
            settled = msgspec.structs.replace(settings, samples_in="rows")
            dataset = interpreted(table, source.name, settled)
            samples_in = "columns" if in_columns > in_rows else "rows"
            return _joined(understanding(dataset, samples_in=samples_in), sheet, metadata)
    return _joined(interpreted(table, source.name, settings), sheet, metadata)


def join_metadata(dataset: Dataset, source: Source) -> Dataset:
    """Add the sheet's text columns as groups, and its numbers as supplementary variables."""
    return _joined(dataset, _read_sheet(source), source)


def _read_sheet(source: Source, header_row: int | None = None) -> Dataset:
    settings = ReadSettings(header_row=header_row, samples_in="rows", content="samples")
    try:
        return read_dataset(source, settings)
    except InputError as error:
        raise InputError(f"In the sample sheet {source.name}: {error}") from None


def _labels(dataset: Dataset, name: str) -> list[str]:
    if name in dataset.text:
        return [label if isinstance(label, str) else "" for label in dataset.text[name]]
    return [number_label(value) for value in dataset.numbers[:, dataset.position[name]]]


def _possible_ids(dataset: Dataset) -> list[list[str]]:
    """The id column first. A group will do only in a table without ids, such as of replicates."""
    ids = [name for name, role in dataset.roles.items() if role == "id"]
    text = [name for name in dataset.text if not ids or dataset.roles[name] != "group"]
    first = [] if dataset.roles else [dataset.columns[0]]
    names = list(dict.fromkeys([*ids, *first, *text]))
    return [_labels(dataset, name) for name in names[:MOST_KEYS]]


def _best_key(
    candidates: Sequence[Sequence[str]], sheet: Dataset
) -> tuple[int, Sequence[str], str]:
    """How many distinct ids match at best, with those ids and the sheet's column for them."""
    keys = [name for name in sheet.columns if sheet.roles[name] != "variable"]
    keys = [sheet.columns[0], *keys[:MOST_KEYS], *sheet.numeric[:MOST_KEYS]]
    known = {key: set(map(_plain, _labels(sheet, key))) - {""} for key in keys}
    known = {key: labels for key, labels in known.items() if 2 * len(labels) > sheet.n_rows}
    matches = [
        (len(known[key] & wanted), ids, key)
        for ids in candidates
        for wanted in [set(map(_plain, ids))]
        for key in known
    ]
    return max(matches, key=lambda match: match[0], default=(0, [], ""))


def _plain(label: str) -> str:
    """An id as it survives a spreadsheet, which drops leading zeros."""
    return label.lstrip("0") or "0" if label.isdigit() else label.casefold()


def _joined(dataset: Dataset, sheet: Dataset, source: Source) -> Dataset:
    if dataset.is_matrix:
        raise InputError("A matrix has no samples to describe; remove the sample sheet.")
    candidates = _possible_ids(dataset)
    matches, ids, key = _best_key(candidates, sheet)
    if not matches:
        ours = f"such as {listed(candidates[0][:3])}" if candidates else "and the data has none"
        raise InputError(
            f"No column of {sheet.name} holds the samples' ids, {ours}; give both files the same "
            "ids, and check whether the samples are in rows or in columns."
        )
    if sheet.understood.header_row and key in ids and key not in _labels(sheet, key):
        return _joined(dataset, _read_sheet(source, header_row=0), source)  # no header after all
    theirs = _labels(sheet, key)
    rows, notices = _match(ids, theirs, sheet.name)
    added = [name for name in sheet.columns if name != key]
    names = dict(
        zip(added, unique_names([*dataset.columns, *added])[len(dataset.columns) :], strict=True)
    )

    text, numeric = dict(dataset.text), [name for name in added if name in sheet.position]
    roles = dict(dataset.roles)
    times = dict(dataset.times)
    for name in added:
        role: Role = sheet.roles[name]
        if name in sheet.text:
            column = sheet.text[name].take(rows, allow_fill=True).remove_unused_categories()
            text[names[name]], role = column, text_role(name, column)
        if name in sheet.times:
            times[names[name]] = np.where(rows < 0, np.datetime64("NaT"), sheet.times[name][rows])
        roles[names[name]] = SHEET_ROLES.get(role, role)
    numbers = dataset.numbers
    if numeric:
        extra = sheet.numbers[:, [sheet.position[name] for name in numeric]][rows]
        extra[rows < 0] = np.nan
        numbers = np.hstack([numbers, extra])
        numbers.flags.writeable = False
    joined = replace(
        dataset,
        columns=(*dataset.columns, *names.values()),
        numeric=(*dataset.numeric, *(names[name] for name in numeric)),
        numbers=numbers,
        text=text,
        times=times,
        plain=False,
    )
    # The sheet was brought for its groups, so they come before the file's own.
    own_roles = {name: role for name, role in roles.items() if name in dataset.roles}
    sheet_roles = best_group_first({name: roles[name] for name in names.values()}, joined)
    faults = [
        Notice(f"In {sheet.name}: {notice.text}", notice.level)
        for notice in sheet.notices
        if notice.level == "warning"
    ]
    return noting(replace(joined, roles=sheet_roles | own_roles), *faults, *notices)


def _match(ours: Sequence[str], theirs: Sequence[str], sheet: str) -> tuple[Ints, list[Notice]]:
    """The sheet's row for each sample, or -1; and notices of whatever does not match."""
    exact = {label: row for row, label in reversed(list(enumerate(theirs))) if label}
    loose = {_plain(label): row for label, row in exact.items()}
    rows = np.array([exact.get(label, loose.get(_plain(label), -1)) for label in ours], np.intp)
    used = set(rows.tolist())
    absent = [ours[at] or f"row {at + 1}" for at in np.flatnonzero(rows < 0).tolist()]
    spare = sorted(
        (label for label, row in exact.items() if row not in used), key=exact.__getitem__
    )
    repeated = [it for row, it in enumerate(theirs) if it and exact[it] != row]
    notices = []
    if absent:
        text = f"{sheet} has no row for {counted(len(absent), 'sample')}: {listed(absent)}."
        notices.append(Notice(text, "warning"))
    if spare:
        text = (
            f"The data has no sample for {counted(len(spare), 'id')} in {sheet}: {listed(spare)}."
        )
        notices.append(Notice(text))
    if repeated:
        again = listed(list(dict.fromkeys(repeated)))
        notices.append(Notice(f"{sheet} repeats {again}; the first row is used.", "warning"))
    return rows, notices
