"""A dataset's rows by id, and its columns as groups."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pca_core.arrays import Ints
from pca_core.categories import PASSIVE

from ..data.dataset import Dataset
from ..data.roles import Roles, first_with_role
from ..reading.dates import clock_beside
from ..reading.table import number_label
from ..reading.vocabulary import plainly, spelling

MOST_GROUPS = 60


def ids_in(dataset: Dataset, roles: Roles, rows: Ints) -> list[str]:
    """The rows' ids, or their numbers from 1 where they have none."""
    column = first_with_role(roles, "id") or ""
    ids: Sequence[str]
    if column in dataset.text:
        ids = dataset.text[column][rows].to_numpy(dtype=object, na_value="").tolist()
        if clock := clock_beside(dataset.text, column):  # a day alone would name 24 hourly rows
            hours = dataset.text[clock][rows].to_numpy(dtype=object, na_value="")
            ids = [f"{day} {hour}".strip() for day, hour in zip(ids, hours, strict=True)]
    elif column in dataset.position:
        ids = [number_label(value) for value in dataset.numbers[:, dataset.position[column]][rows]]
    else:
        return [str(row) for row in (rows + 1).tolist()]
    return [label or str(row + 1) for label, row in zip(ids, rows.tolist(), strict=True)]


def as_categories(dataset: Dataset, name: str) -> pd.Categorical:
    if name in dataset.text:
        return dataset.text[name]
    if name not in dataset.position:
        return pd.Categorical.from_codes(np.full(dataset.n_rows, -1), pd.Index([], dtype="str"))
    codes, levels = pd.factorize(dataset.numbers[:, dataset.position[name]], sort=True)
    names = pd.Index([number_label(level) for level in levels], dtype="str")
    return pd.Categorical.from_codes(codes, names)


def level_codes(dataset: Dataset, name: str, levels: Sequence[str]) -> Ints:
    """Each row's place among `levels`: -1 if it has no level, and PASSIVE if it has another."""
    groups = as_categories(dataset, name)
    place = {level: at for at, level in enumerate(levels)}
    plain = {plainly(level): at for level, at in place.items()}
    # Another file may write the same level in another case.
    loose = {spelling(level): at for level, at in place.items()}
    places = [
        place.get(it, plain.get(plainly(it), loose.get(spelling(it), PASSIVE)))
        for it in groups.categories
    ]
    return np.take(np.array([*places, -1], np.intp), groups.codes)


def other_levels(dataset: Dataset, name: str, levels: Sequence[str]) -> list[str]:
    """Those that the column has beyond `levels`."""
    others = as_categories(dataset, name)[level_codes(dataset, name, levels) == PASSIVE]
    return list(others.unique())


def is_batch_date(dataset: Dataset, name: str) -> bool:
    """A few dates that many rows share are batches, which need not drift in one direction."""
    if name not in dataset.times:
        return False
    return 1 < len(as_categories(dataset, name).categories) <= min(MOST_GROUPS, dataset.n_rows / 2)
