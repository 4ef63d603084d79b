"""A sample sheet: a second file that describes the samples, joined to them by id."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from pca_core.errors import InputError

from ...data.dataset import AnySource, Dataset
from ...data.notices import Notice, listed
from ...data.read_plan import Guess
from ...data.read_settings import ReadSettings
from ...data.roles import first_with_role
from ...data.settings import Role
from .. import vocabulary
from ..detect.roles import best_group_first, text_role
from ..read import interpreted, open_table, read_dataset
from ..table import labels_of, unique_names, with_notices
from .keys import chosen_key, matched_rows, matching_keys, most_matches, possible_ids

_IDS_SHOWN = 5
SHEET_ROLES: dict[Role, Role] = {"variable": "supplementary", "id": "ignored"}


def read_with_metadata(
    source: AnySource, metadata: AnySource | None, settings: ReadSettings
) -> Dataset:
    """Read a file and join its sample sheet, which also shows which way the samples run."""
    if metadata is None:
        return read_dataset(source, settings)
    table = open_table(source, settings)
    own = _other_sheet(table.dataset, metadata) if metadata.name == source.name else None
    sheet = own or _read_sheet(metadata)
    dataset = table.dataset
    if settings.samples_in is None and not (dataset.image_size or settings.long):
        # Ids such as 1, 2, 3 match both ways; then the way that they cover better is meant.
        in_columns = most_matches({"": dataset.numeric}, sheet), -len(dataset.numeric)
        in_rows = most_matches(possible_ids(dataset), sheet), -dataset.n_rows
        if in_columns[0] and in_columns > in_rows:
            guess = Guess("transposed", f"the column names are the ids in {metadata.name}")
            table = table.planned(guess, samples_in="columns")
        elif in_rows[0]:
            table = table.planned(samples_in="rows")
    return _joined(interpreted(table, source.name, settings), sheet, metadata)


def join_metadata(dataset: Dataset, source: AnySource) -> Dataset:
    """Add the sheet's text columns as groups, and its numbers as supplementary variables."""
    return _joined(dataset, _read_sheet(source), source)


@dataclass(frozen=True)
class IdOverlap:
    share: float  # of the other file's ids, those that name a sample
    key: str  # the other file's column of ids
    unmatched: tuple[str, ...]  # a few that do not
    in_columns: bool  # whether they name the dataset's columns, so that a join would transpose it


def id_overlap(dataset: Dataset, other_source: AnySource) -> IdOverlap:
    """How far another file describes these samples, to tell a sample sheet from another table."""
    sheet = _read_sheet(other_source)
    # A row counter in both files says nothing of whose rows they are.
    candidates = {
        it: ids for it, ids in possible_ids(dataset).items() if not _counts_rows(dataset, it)
    }
    candidates[""] = dataset.numeric
    matches = [it for it in matching_keys(candidates, sheet) if not _counts_rows(sheet, it.key)]
    if not matches:
        key = first_with_role(sheet.roles, "id") or sheet.columns[0]
        return IdOverlap(0, key, tuple(dict.fromkeys(labels_of(sheet, key)))[:_IDS_SHOWN], False)
    match, _ = chosen_key(matches, sheet)
    theirs = list(dict.fromkeys(filter(None, labels_of(sheet, match.key))))
    rows, _ = matched_rows(theirs, candidates[match.ours], sheet.name)
    unmatched = tuple(theirs[at] for at in np.flatnonzero(rows < 0)[:_IDS_SHOWN])
    return IdOverlap(float((rows >= 0).mean()), match.key, unmatched, not match.ours)


def _counts_rows(dataset: Dataset, name: str) -> bool:
    counter = vocabulary.COUNTER.fullmatch(vocabulary.words(name))
    return bool(counter) and dataset.reasons.get(name) == "row numbers"


def _other_sheet(data: Dataset, source: AnySource) -> Dataset | None:
    """The first other sheet of the data's own workbook that holds its ids."""
    ids = {**possible_ids(data), "": data.numeric}
    for name in (it for it in data.sheets if it != data.understood.sheet):
        with suppress(InputError):
            if most_matches(ids, sheet := _read_sheet(source, sheet=name)):
                return sheet
    return None


def _read_sheet(
    source: AnySource, header_row: int | None = None, sheet: str | None = None
) -> Dataset:
    settings = ReadSettings(
        header_row=header_row, sheet=sheet, samples_in="rows", content="samples"
    )
    try:
        return read_dataset(source, settings)
    except InputError as error:
        raise InputError(f"In the sample sheet {source.name}: {error}") from None


def _joined(dataset: Dataset, sheet: Dataset, source: AnySource) -> Dataset:
    if dataset.is_matrix:
        raise InputError("A matrix has no samples to describe; remove the sample sheet.")
    candidates = possible_ids(dataset)
    matches = matching_keys(candidates, sheet)
    if not matches:
        first = next(iter(candidates.values()), [])
        ours = f"such as {listed(first[:3])}" if first else "and the data has none"
        raise InputError(
            f"No column of {sheet.name} holds the samples' ids, {ours}; give both files the same "
            "ids, and check whether the samples are in rows or in columns."
        )
    match, doubts = chosen_key(matches, sheet)
    ids, key = candidates[match.ours], match.key
    if sheet.understood.header_row and key in ids and key not in labels_of(sheet, key):
        headless = _read_sheet(source, 0, sheet.understood.sheet)  # its header was a sample
        return _joined(dataset, headless, source)
    theirs = labels_of(sheet, key)
    rows, notices = matched_rows(ids, theirs, sheet.name)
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
    )
    # The sheet was brought for its groups, so they come before the file's own.
    own_roles = {name: role for name, role in roles.items() if name in dataset.roles}
    sheet_roles = best_group_first({name: roles[name] for name in names.values()}, joined)
    faults = [
        Notice(f"In {sheet.name}: {notice.text}", "warning")
        for notice in sheet.notices
        if notice.level != "info"
    ]
    return with_notices(replace(joined, roles=sheet_roles | own_roles), *faults, *doubts, *notices)
