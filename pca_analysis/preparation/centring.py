"""Centring within the groups of a column, which takes out a batch or a donor."""

import msgspec
import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError
from pca_core.transforms import group_offsets

from ..data.dataset import Dataset
from ..data.notices import Notice, counted, listed
from ..data.roles import require_column
from .ids import as_categories, level_codes


class Centring(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    column: str
    levels: tuple[str, ...]
    offsets: tuple[tuple[float, ...], ...]  # each level's means, less those of all rows

    def __post_init__(self) -> None:
        if len(self.offsets) != len(self.levels) or len(set(self.levels)) < len(self.levels):
            raise InputError("The saved means do not fit their groups.")

    def codes(self, dataset: Dataset) -> Ints:
        return level_codes(dataset, self.column, self.levels)

    def apply(self, values: Floats, dataset: Dataset) -> Floats:
        """A row of any other group, or of none, comes back all NaN."""
        unknown = np.full((2, values.shape[1]), np.nan)
        centred = values - np.vstack([self.offsets, unknown])[self.codes(dataset)]
        # Rounding is all that is left of a column that varies only between the groups.
        return np.where(np.abs(centred) < 1e-12 * np.abs(self.offsets).max(axis=0), 0, centred)


def fit_centring(
    values: Floats, dataset: Dataset, column: str, weights: Floats
) -> tuple[Centring, list[Notice]]:
    """From the rows of positive weight."""
    require_column(dataset, column)
    groups = as_categories(dataset, column)
    rows = (weights > 0) & (groups.codes >= 0)
    present, codes, sizes = np.unique(groups.codes[rows], return_inverse=True, return_counts=True)
    if 2 * (sizes == 1).sum() >= rows.sum():
        raise InputError(
            f"Centring within {column!r} would leave little: most of its groups have one row. "
            "Choose a column such as the batch or the donor."
        )
    levels = groups.categories[present].tolist()
    offsets = group_offsets(values[rows], codes, len(levels), weights[rows])
    notices = []
    if alone := [level for level, size in zip(levels, sizes, strict=True) if size == 1]:
        text = f"A row that is alone in its {column} is moved to the very centre: {listed(alone)}."
        notices.append(Notice(text, "warning"))
    if blank := int(((weights > 0) & (groups.codes < 0)).sum()):
        text = f"{column} is empty in {counted(blank, 'row')}, which cannot be centred or fitted."
        notices.append(Notice(text, "warning"))
    return Centring(column, tuple(levels), tuple(map(tuple, offsets.tolist()))), notices
