"""A table's lines, found and ordered on the server, so that a grid needs only one page of them."""

import numpy as np
import pandas as pd

from pca_analysis.results.analysis import Analysis
from pca_analysis.tables import build_table
from pca_core.arrays import Ints

from .server.cache import CACHE


def cached_table(analysis: Analysis, name: str) -> pd.DataFrame:
    return CACHE.call(build_table, analysis, name)


def matching_lines(analysis: Analysis, name: str, search: str) -> Ints:
    """Lines whose label, or failing any, whose text holds `search`; "A..B" finds a run of them."""
    table, wanted = cached_table(analysis, name), search.strip().lower()
    if not wanted:
        return np.arange(len(table))
    labels = table.index.astype("str").str.lower()
    ends = [np.flatnonzero(labels == end.strip()) for end in wanted.split("..")]
    if len(ends) == 2 and all(map(len, ends)):
        first, last = sorted(end[0] for end in ends)
        return np.arange(first, last + 1)
    found = np.array(labels.str.contains(wanted, regex=False))
    if found.any():
        return np.flatnonzero(found)
    for _, column in table.select_dtypes(exclude=["number", "bool", "boolean"]).items():
        found |= column.str.contains(wanted, case=False, regex=False, na=False).to_numpy(bool)
    return np.flatnonzero(found)


def sorted_lines(analysis: Analysis, name: str, search: str, by: int, ascending: bool) -> Ints:
    """`by` counts the labels as column 0."""
    return CACHE.call(_sort, analysis, name, search, by, ascending)


def _sort(analysis: Analysis, name: str, search: str, by: int, ascending: bool) -> Ints:
    table, lines = cached_table(analysis, name), matching_lines(analysis, name, search)
    values = table.iloc[lines, by - 1].array if by else table.index[lines].array
    ordered = pd.Series(values, lines).sort_values(ascending=ascending, kind="stable", key=_natural)
    return ordered.index.to_numpy()


def _natural(values: pd.Series) -> pd.Series:
    """Text with its numbers padded to one width, so that s2 sorts before s10."""
    if pd.api.types.is_numeric_dtype(values):
        return values
    text = values.astype("str")
    if text.str.fullmatch(r"-?\d{1,15}(\.\d+)?", na=True).all():
        return text.astype(float)
    padded = text.str.lower().str.replace(r"(\d+)", "0" * 20 + r"\1", regex=True)
    return padded.str.replace(r"0*(\d{20})", r"\1", regex=True)
