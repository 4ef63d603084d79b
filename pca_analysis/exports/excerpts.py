"""As much of a table as suits a printed page, rounded for reading."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from pca_core.arrays import Ints
from pca_core.errors import InputError

from ..results.analysis import Analysis
from ..results.outliers import diagnose
from ..tables import HEADINGS, TABLES, ResultTable, build_table
from ..tables.rows import alarm_rows

_MOST_COLUMNS = 11

Cell = tuple[str, str]  # its text and its CSS class


@dataclass(frozen=True)
class Excerpt:
    table: ResultTable
    header: list[Cell]
    rows: list[list[Cell]]
    note: str


def excerpt(analysis: Analysis, name: str, most_rows: int) -> Excerpt | None:
    """None where the table is empty or does not apply."""
    try:
        whole = build_table(analysis, name)
    except InputError:
        return None
    if whole.empty:
        return None
    which, rows = _chosen_rows(analysis, name, whole, most_rows)
    table, part = TABLES[name], whole.iloc[rows, :_MOST_COLUMNS]
    header = [(str(part.index.name), "text")]
    columns = [_texts(part.index.to_series())]
    for title, column in part.items():
        is_number = pd.api.types.is_numeric_dtype(column.dtype)
        header.append((HEADINGS.get(str(title), str(title)), "" if is_number else "text"))
        if not is_number:
            columns.append(_texts(column))
        else:
            columns.append(_numbers(column, table.dim_below, alike=name != "adequacy"))
    cuts = [
        f"the {kind} {shown:,} of {total:,} {noun}"
        for kind, shown, total, noun in zip(
            (which, "first"), part.shape, whole.shape, ("rows", "columns"), strict=True
        )
        if shown < total
    ]
    note = f"These are {' and '.join(cuts)}. Export the table for the rest." if cuts else ""
    return Excerpt(table, header, [list(row) for row in zip(*columns, strict=True)], note)


def _chosen_rows(analysis: Analysis, name: str, whole: pd.DataFrame, most: int) -> tuple[str, Ints]:
    if name == "alarms":
        severity = diagnose(analysis).severity[alarm_rows(analysis)]
        return "worst", np.argsort(-severity, kind="stable")[:most]
    if name == "sorted-loadings" and len(whole) > most:
        # Each component's own variables stand together, strongest first; the totals come last.
        count = len(analysis.fit.variables)
        homes = whole.iloc[:count, : analysis.n_components].abs().to_numpy().argmax(axis=1)
        ranks = np.arange(count) - np.searchsorted(homes, homes)
        ranks = np.append(ranks, np.full(len(whole) - count, -1))
        return "strongest", np.sort(np.argsort(ranks, kind="stable")[:most])
    return "first", np.arange(min(most, len(whole)))


def _texts(column: pd.Series) -> list[Cell]:
    return [("" if pd.isna(value) else str(value), "text") for value in column]


def _numbers(column: pd.Series, dim_below: float, alike: bool) -> list[Cell]:
    """Numbers that are `alike` share one format, so that their digits line up."""
    values = column.to_numpy(float, na_value=np.nan)
    largest = np.nan_to_num(np.abs(values)).max()
    if not alike:
        form = ".5g"
    elif not np.nan_to_num(values % 1).any() and largest < 1e15:
        form = ".0f"
    else:
        form = ",.3f" if 0.1 <= largest < 1e9 else ".3e"
    return [
        (
            "" if np.isnan(value) else format(value, f"z{form}").replace("-", "−"),
            "faint" if abs(value) < dim_below * min(1, largest) else "",
        )
        for value in values
    ]
