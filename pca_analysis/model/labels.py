"""A row's id and metadata, looked up across a fit's own file and its file of new rows."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
import pandas as pd

from pca_core.arrays import Floats, Ints

from ..data.memo import derived
from ..data.roles import Roles, first_with_role, with_role
from ..preparation.ids import MOST_GROUPS, as_categories, ids_in
from ..preparation.status import Status
from .fit import Fit

_NEW = "new "  # tells a new row's number from a fitted row's
_MOST_VARIABLES_OFFERED = 200
_NAMES = re.compile(r"(?i)symbol|^genes?$|name|label|wording|question|compound|metabolite|taxon$")


@derived
def categories(fit: Fit, name: str) -> pd.Categorical:
    """A column as groups. Their order, and so their colours, does not depend on the rows fitted."""
    own = as_categories(fit.dataset, name)
    if fit.new is None:
        return own
    new = as_categories(fit.new, name)
    levels = own.categories.astype("str").union(new.categories.astype("str"), sort=False)
    codes = [part.set_categories(levels).codes for part in (own, new)]
    return pd.Categorical.from_codes(np.concatenate(codes), levels)


def numbers(fit: Fit, name: str) -> Floats:
    """A numeric column as it stands in the file."""
    return np.concatenate(
        [
            part.numbers[:, part.position[name]]
            if name in part.position
            else np.full(part.n_rows, np.nan)
            for part in fit.datasets
        ]
    )


def milliseconds(fit: Fit, name: str) -> Floats:
    """A column of dates, counted from 1970."""
    never = np.datetime64("NaT", "ms")
    times = np.concatenate([it.times.get(name, np.full(it.n_rows, never)) for it in fit.datasets])
    return np.asarray((times - np.datetime64(0, "s")) / np.timedelta64(1, "ms"))


def colour_values(fit: Fit, name: str) -> Floats:
    """A variable as it was prepared, since a raw count says more of depth; else as in the file."""
    preparation = fit.recipe.preparation
    if name in fit.dataset.times:
        return milliseconds(fit, name)
    if not preparation.changes_values or name not in preparation.inputs:
        return numbers(fit, name)
    if name in fit.variable_position:
        return fit.rows.values[:, fit.variable_position[name]]
    return _prepared(fit)[:, preparation.inputs.index(name)]


@derived
def _prepared(fit: Fit) -> Floats:
    return np.concatenate([fit.recipe.prepared(part) for part in fit.datasets])


@derived
def variable_labels(fit: Fit, annotation: str | None) -> Sequence[str]:
    """By the named annotation, or by none for "", or else by the likeliest."""
    annotation = likeliest_annotation(fit) if annotation is None else annotation
    if not annotation:
        return fit.variables
    own = fit.dataset.annotations[annotation]
    labels = [own.get(name) or name for name in fit.variables]
    counts = Counter(labels)
    pairs = zip(labels, fit.variables, strict=True)
    return [label if counts[label] == 1 else f"{label} ({name})" for label, name in pairs]


@derived
def likeliest_annotation(fit: Fit) -> str:
    """One that tells most variables apart, and is called a name or a question; or else ""."""
    for annotation, own in fit.dataset.annotations.items():
        distinct = {own.get(name) for name in fit.variables} - {None, ""}
        if _NAMES.search(annotation) and 2 * len(distinct) > len(fit.variables):
            return annotation
    return ""


def metadata_columns(fit: Fit) -> list[str]:
    """Columns that describe the rows without being fitted: groups first."""
    return with_role(fit.roles, "group") + with_role(fit.roles, "supplementary")


@derived
def group_columns(fit: Fit) -> list[str]:
    """Columns with few enough distinct values to tell apart by colour or shape."""
    text = [*fit.recipe.categories, *(it for it in fit.dataset.text if fit.roles[it] == "ignored")]
    return [
        name
        for name in with_role(fit.roles, "group") + text
        if 1 < len(categories(fit, name).categories) <= MOST_GROUPS
    ]


def colour_columns(fit: Fit) -> list[str]:
    numeric = [name for name in fit.dataset.numeric if fit.roles[name] != "group"]
    if has_many_numbers(fit):
        numeric = [name for name in numeric if fit.roles[name] != "variable"]
    return list(
        dict.fromkeys([*group_columns(fit), *fit.dataset.times, *numeric[:_MOST_VARIABLES_OFFERED]])
    )


def has_many_numbers(fit: Fit) -> bool:
    """Whether the variables are too many to list."""
    return len(fit.dataset.numeric) > _MOST_VARIABLES_OFFERED


@derived
def default_colour(fit: Fit) -> str | None:
    """The first group that still varies, since a filter may have left only one of its levels."""
    groups = [name for name in group_columns(fit) if fit.roles[name] == "group"]
    varying = (
        it
        for it in groups
        if len(set(np.unique(categories(fit, it).codes[fit.rows.fitted])) - {-1}) > 1
    )
    return next(varying, next(iter(groups), None))


def row_ids(fit: Fit, rows: Ints) -> list[str]:
    if fit.new is None:
        return ids_in(fit.dataset, fit.roles, rows)
    new = rows >= fit.dataset.n_rows
    own_id = first_with_role(fit.roles, "id")
    roles: Roles = {own_id: "id"} if own_id and own_id in fit.new.roles else fit.new.roles
    prefix = "" if first_with_role(roles, "id") else _NEW
    ids = np.empty(len(rows), dtype=object)
    ids[~new] = ids_in(fit.dataset, fit.roles, rows[~new])
    ids[new] = [prefix + name for name in ids_in(fit.new, roles, rows[new] - fit.dataset.n_rows)]
    return list(ids)


def row_name(fit: Fit, row: int, in_sentence: bool = False) -> str:
    """'Row 12', 'New row 12', 'Id 726' or 'China'."""
    label = row_ids(fit, np.array([row]))[0]
    if not label.removeprefix(_NEW).isdigit():
        return label
    noun = "new row" if fit.rows.is_new[row] else "row" if label == str(row + 1) else "id"
    name = f"{noun} {label.removeprefix(_NEW)}"
    return name if in_sentence else name.capitalize()


@derived
def row_index(fit: Fit) -> pd.Index:
    """Every row's id, for tables. Plain row numbers stay numbers, so that they sort as such."""
    column = first_with_role(fit.roles, "id")
    if column is None and fit.new is None:
        return pd.RangeIndex(1, len(fit.rows) + 1, name="row")
    return pd.Index(row_ids(fit, np.arange(len(fit.rows))), dtype="str", name=column or "row")


def rows_with_ids(fit: Fit, text: str) -> tuple[Ints, list[str]]:
    """For a typed list of ids, in any case. Also those of them that no row has."""
    ids = row_index(fit).astype("str").str.lower()
    known, wanted = set(ids), [text.strip()]
    for separator in (r"[;\n\t]", ",", " "):
        parts = ([it] if it.lower() in known else re.split(separator, it) for it in wanted)
        wanted = [piece.strip() for part in parts for piece in part if piece.strip()]
    found = np.flatnonzero(ids.isin([it.lower() for it in wanted]))
    return found, [it for it in wanted if it.lower() not in known]


def row_status(fit: Fit) -> pd.Categorical:
    filled = (fit.rows.n_missing > 0) & fit.rows.scored
    names = [status.label + suffix for status in Status for suffix in ("", ", gaps filled")]
    return pd.Categorical.from_codes(2 * fit.rows.status + filled, pd.Index(names, dtype=object))
