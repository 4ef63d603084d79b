"""Which rows and columns take part in a fit, with a notice for those that do not."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from pca_core.arrays import Floats, Mask
from pca_core.errors import InputError
from pca_core.scaling import constant_columns, missing_counts

from ..data.conditions import Condition
from ..data.dataset import Dataset
from ..data.notices import Fix, Notice, counted, listed
from ..data.roles import Roles, first_with_role, require_column, take_columns
from ..data.settings import ModelSettings
from .ids import as_categories, ids_in
from .missing import linked_columns, mostly_empty
from .status import Status, only_rows


def choose_rows(
    dataset: Dataset, settings: ModelSettings, roles: Roles
) -> tuple[NDArray[np.int8], Floats | None, list[Notice]]:
    status = np.full(dataset.n_rows, Status.FITTED, dtype=np.int8)
    wanted, notices = _filtered(dataset, settings)
    status[~wanted] = Status.FILTERED_OUT
    weights = None
    if column := first_with_role(roles, "weight"):
        weights = dataset.numbers[:, dataset.position[column]]
        if (weights < 0).any():
            rows = listed_rows(dataset, roles, weights < 0)
            raise InputError(f"Weights cannot be negative, and {column!r} is in row {rows}.")
        if (weightless := wanted & ~(weights > 0)).any():
            status[weightless] = Status.ZERO_WEIGHT
            rows = listed_rows(dataset, roles, weightless)
            notices.append(Notice(f"Projected but not fitted, for lack of a weight: {rows}."))
    status[dataset.summary_rows] = Status.EXCLUDED  # the reader's notice brings them back
    if settings.exclude:
        if (last := max(settings.exclude)) > dataset.n_rows:
            raise InputError(f"Cannot exclude row {last:,}: there are {dataset.n_rows:,} rows.")
        excluded = np.zeros(dataset.n_rows, bool)
        excluded[np.array(settings.exclude) - 1] = True
        status[excluded] = Status.EXCLUDED
        text = f"Excluded {counted(int(excluded.sum()), 'row')} from the fit: "
        text += f"{listed_rows(dataset, roles, excluded)}."
        notices.append(Notice(text, fixes=(Fix("Bring them back", {"exclude": []}),)))
    return status, weights, notices


def _filtered(dataset: Dataset, settings: ModelSettings) -> tuple[Mask, list[Notice]]:
    """The rows that are of the chosen groups and meet the conditions."""
    rows, notices = np.ones(dataset.n_rows, bool), []
    for column in dict(settings.keep):
        require_column(dataset, column)
        groups = as_categories(dataset, column)
        wanted = [value for name, value in settings.keep if name == column]
        if unknown := [value for value in wanted if value not in groups.categories]:
            known = listed(list(groups.categories))
            raise InputError(f"{column!r} has no group {unknown[0]!r}. It has {known}.")
        rows &= groups.isin(wanted)
        text = f"Only rows whose {column} is {listed(wanted)} are fitted."
        notices.append(Notice(text, fixes=(Fix("Fit all groups", {"keep": []}),)))
    if conditions := [Condition.parse(it) for it in settings.where]:
        rows &= np.all([it.met_by(dataset) for it in conditions], axis=0)
        clauses = " and ".join(f"whose {it.column} is {it.phrase}" for it in conditions)
        text = f"Only rows {clauses} are fitted."
        notices.append(Notice(text, fixes=(Fix("Fit the others too", {"where": []}),)))
    return rows, notices


def usable_columns(
    values: Floats, names: list[str], rows: Mask, insisted: Collection[str]
) -> tuple[Floats, list[str], bool, list[Notice]]:
    """Set aside empty and constant columns; also say whether those that remain have gaps."""
    chosen = only_rows(values, rows)
    missing = missing_counts(chosen)
    empty = missing == len(chosen)
    constant = constant_columns(chosen) & ~empty
    sparse = ~empty & ~constant & mostly_empty((len(chosen) - missing) * ~constant)
    for index in np.flatnonzero(sparse):
        sparse[index] = names[index] not in insisted
    apart = np.zeros(len(names), bool)
    if missing[linkable := ~(empty | constant | sparse)].all() and linkable.any():
        apart[linkable] = ~linked_columns(~np.isnan(chosen)[:, linkable])
        apart &= [name not in insisted for name in names]
    usable = np.flatnonzero(linkable & ~apart)
    if not len(usable):
        raise InputError(
            f"No variable varies: every value of {listed(names)} is the same or missing. "
            "PCA needs columns whose numbers differ between rows."
        )
    notices, lone = [], constant & (missing == len(chosen) - 1)
    for kind, columns in (
        ("empty", empty),
        ("nearly empty", lone),
        ("constant", constant & ~lone),
        ("mostly empty", sparse),
    ):
        if aside := [names[index] for index in np.flatnonzero(columns)]:
            undo = Fix("Use anyway", {"+roles": [[name, "variable"] for name in aside]})
            text = f"Set aside {counted(len(aside), f'{kind} column')}: {listed(aside)}."
            notices.append(Notice(text, fixes=(undo,) if columns is sparse else ()))
    if aside := [names[index] for index in np.flatnonzero(apart)]:
        text = (
            f"Set aside {listed(aside)}: no row has values both there and in the other variables, "
            "so nothing shows how they relate."
        )
        notices.append(Notice(text, "warning", (Fix("Fit those instead", {"variables": aside}),)))
    has_missing = bool(missing[usable].any()) or not rows.all()
    if len(usable) < len(names):
        values, names = take_columns(values, usable.tolist()), [names[index] for index in usable]
    return values, names, has_missing, notices


def listed_rows(dataset: Dataset, roles: Roles, rows: Mask) -> str:
    index = np.flatnonzero(rows)
    return listed(ids_in(dataset, roles, index[:5]) + [""] * (len(index) - 5))
