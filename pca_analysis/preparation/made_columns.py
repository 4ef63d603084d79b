"""Columns of groups that are made in the app. Once made, they are columns like any other."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from pca_core.arrays import Ints

from ..data.dataset import Dataset
from ..data.packed_rows import packed_rows, unpacked_rows
from ..data.settings import MadeColumns
from ..reading.table import unique_names
from .ids import as_categories

SELECTION, CLUSTER, OTHERS = "Selection", "cluster", "Others"


def with_made_columns(dataset: Dataset, made: MadeColumns) -> Dataset:
    dataset = replace(dataset)  # a stage's result is never its own argument
    if made.saved_rows and made_name(dataset, SELECTION) not in dataset.drawn:
        dataset = with_groups(
            dataset, made_name(dataset, SELECTION), _saved(dataset, made), is_drawn=True
        )
    return with_crosses(dataset, made.cross)


def with_crosses(dataset: Dataset, pairs: Iterable[tuple[str, str]]) -> Dataset:
    """A cross waits until both of its columns are there, since one may be the clusters."""
    for first, second in pairs:
        name = crossed_name(first, second)
        if {first, second} <= dataset.roles.keys() and name not in dataset.roles:
            groups = _crossed(as_categories(dataset, first), as_categories(dataset, second))
            is_drawn = first in dataset.drawn or second in dataset.drawn
            dataset = with_groups(dataset, name, groups, is_drawn)
            dataset = replace(dataset, crosses={**dataset.crosses, name: (first, second)})
    return dataset


def made_name(dataset: Dataset, name: str) -> str:
    """`name`, or another if the file has such a column itself."""
    is_taken = name in dataset.roles and name not in dataset.drawn
    return made_name(dataset, f"{name} (made)") if is_taken else name


def crossed_name(first: str, second: str) -> str:
    return f"{first} × {second}"


def as_saved(dataset: Dataset, rows: Ints) -> str:
    """By their places in the file, which stay when other rows are left out or brought back."""
    return packed_rows(dataset.row_origins[rows[rows < dataset.n_rows]])


def with_groups(dataset: Dataset, name: str, groups: pd.Categorical, is_drawn: bool) -> Dataset:
    return replace(
        dataset,
        columns=(*dataset.columns, name),
        text={**dataset.text, name: groups},
        roles={**dataset.roles, name: "group"},
        drawn=dataset.drawn + (name,) * is_drawn,
    )


def _saved(dataset: Dataset, made: MadeColumns) -> pd.Categorical:
    """A row that was saved twice belongs to the later group."""
    levels = list(dict.fromkeys([*(name for name, _ in made.saved_rows), OTHERS]))
    codes, last = (
        np.full(dataset.n_rows, levels.index(OTHERS)),
        int(dataset.row_origins.max(initial=0)),
    )
    for name, packed in made.saved_rows:
        codes[np.isin(dataset.row_origins, unpacked_rows(packed, last + 1))] = levels.index(name)
    return pd.Categorical.from_codes(
        codes, pd.Index(levels, dtype="str")
    ).remove_unused_categories()


def _crossed(first: pd.Categorical, second: pd.Categorical) -> pd.Categorical:
    known, width = (first.codes >= 0) & (second.codes >= 0), len(second.categories)
    codes = np.full(len(first), -1)
    pairs, codes[known] = np.unique(
        (first.codes.astype(np.intp) * width + second.codes)[known], return_inverse=True
    )
    labels = [
        f"{first.categories[it // width]}, {second.categories[it % width]}" for it in pairs.tolist()
    ]
    return pd.Categorical.from_codes(codes, pd.Index(unique_names(labels), dtype="str"))
