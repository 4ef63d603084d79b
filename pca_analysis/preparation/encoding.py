"""Text columns as variables: a column of zeros and ones for each level."""

from collections.abc import Collection, Sequence

import msgspec
import numpy as np
import pandas as pd

from pca_core.arrays import Floats, Ints, Mask
from pca_core.categories import indicators
from pca_core.errors import InputError

from ..data.dataset import Dataset
from ..data.limits import limits
from ..data.notices import Fix, Notice, counted, listed
from ..reading.vocabulary import plainly
from .ids import as_categories, level_codes
from .status import only_rows

# A level below both would make a component of its few rows, so it takes no part.
_FEWEST_ROWS, _SMALLEST_SHARE = 5, 0.02
MOST_LEVELS = 5000


class Encoding(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    column: str
    levels: tuple[str, ...]
    shares: tuple[float, ...]  # of the fitted rows; they stand in for any other level
    rare: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if len(self.levels) != len(self.shares) or not all(0 < it < 1 for it in self.shares):
            raise InputError(f"The saved levels of {self.column!r} do not fit their shares.")

    @property
    def variables(self) -> list[str]:
        return [f"{self.column}: {level}" for level in self.levels]


def fit_encodings(
    dataset: Dataset, columns: Sequence[str], fitted: Mask, insisted: Collection[str]
) -> tuple[tuple[Encoding, ...], list[Notice]]:
    encodings, flat, notices = [], [], []
    for column in columns:
        groups = as_categories(dataset, column)
        codes = only_rows(groups.codes, fitted).astype(np.intp)
        counts = np.bincount(codes + 1, minlength=len(groups.categories) + 1)[1:]
        counts = _with_spellings_merged(groups.categories, counts)
        notices += _cases_that_differ(column, groups.categories, counts)
        common = (counts > 0) & (counts >= min(_FEWEST_ROWS, _SMALLEST_SHARE * counts.sum()))
        if counts.max(initial=0) == 1 and column in insisted:
            raise InputError(
                f"{column!r} holds text that differs in every row, so it is no category."
            )
        if common.sum() < 2 or counts.max() == 1:
            flat.append(column)
            continue
        levels, rare = (tuple(groups.categories[it]) for it in (common, ~common & (counts > 0)))
        shares = counts[common] / counts[common].sum()
        encodings.append(Encoding(column, levels, tuple(shares.tolist()), rare))
    if flat:
        notices.append(Notice(f"Set aside {listed(flat)}, for lack of two levels that recur."))
    if rare_levels := [f"{it.column}: {level}" for it in encodings for level in it.rare]:
        text = (
            f"Too rare to be fitted, so their rows count as average there: {listed(rare_levels)}."
        )
        notices.append(Notice(text))
    return tuple(encodings), notices


def _with_spellings_merged(levels: pd.Index, counts: Ints) -> Ints:
    """The commonest way of writing a level takes the rows of the others."""
    merged, usual = np.zeros_like(counts), dict[str, int]()
    for at, level in sorted(enumerate(levels.tolist()), key=lambda it: -counts[it[0]]):
        merged[usual.setdefault(plainly(level), at)] += counts[at]
    return merged


def _cases_that_differ(column: str, levels: pd.Index, counts: Ints) -> list[Notice]:
    """They may be slips, but Aa and AA are two genotypes."""
    usual, changes = dict[str, str](), {}
    for level in levels[np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]].tolist():
        if (first := usual.setdefault(level.casefold(), level)) != level:
            changes[level] = first
    pairs = listed([f"{old} beside {new}" for old, new in changes.items()])
    fix = Fix(
        "Merge them", {"+relabel": [[column, f"{old}|{new}"] for old, new in changes.items()]}
    )
    text = f"Levels of {column} that differ only in case are kept apart: {pairs}."
    return [Notice(text, "warning", (fix,))] * bool(changes)


def with_levels(values: Floats, dataset: Dataset, encodings: Sequence[Encoding]) -> Floats:
    """`values`, followed by the columns of every level."""
    if not encodings:
        return values
    (n, start), count = values.shape, sum(len(it.levels) for it in encodings)
    if count > MOST_LEVELS or n * count > limits().max_cells:
        widest = max(encodings, key=lambda it: len(it.levels))
        raise InputError(
            f"{counted(count, 'level')} in {counted(n, 'row')} are more than can be fitted. Ignore "
            f"{widest.column!r}, which has {len(widest.levels):,}, or merge some of them."
        )
    whole = np.empty((n, start + count), order="F")
    whole[:, :start] = values
    for encoding in encodings:
        place = slice(start, start := start + len(encoding.levels))
        codes = level_codes(dataset, encoding.column, encoding.levels)
        indicators(codes, np.array(encoding.shares), whole[:, place])
    return whole
