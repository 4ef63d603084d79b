"""Missing values: which rows to leave out, which to fill, and how to say so."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pca_core.arrays import Ints, Mask
from pca_core.incomplete import IncompleteFit

from ..data.notices import Fix, Notice, counted

AFFORDABLE_LOSS = 0.05
WORRYING_LOSS = 0.25  # of a table, or of any group in it
# Of a typical row. Filling such rows invents components, so they go even at a group's cost.
_TOO_LITTLE_TO_FILL = 0.2

_LEAVE_OUT = Fix("Leave those rows out", {"missing": "drop"})
_FILL = Fix("Fill the gaps instead", {"missing": "iterative"})


@dataclass(frozen=True)
class MissingPlan:
    treatment: str | None  # drop, mean or iterative; None when no fitted row has a gap
    dropped: Mask


def mostly_empty(observed: Ints, share: float = 0.5) -> Mask:
    """Rows or columns with under this share of the cells of a typical observed cell's own.

    Measured so, they never hold most of the data, however empty the whole table is.
    """
    ordered = np.sort(observed)
    typical = ordered[np.searchsorted(np.cumsum(ordered), ordered.sum() / 2)]
    return np.asarray(observed < share * typical)


def linked_columns(observed: Mask) -> Mask:
    """The set of columns that shared rows link to each other; of several, that with most cells."""
    cells, best = observed.sum(axis=0), np.zeros(observed.shape[1], bool)
    unseen = cells > 0
    while cells[unseen].sum() > cells[best].sum():
        linked = np.arange(len(cells)) == unseen.argmax()
        while (wider := observed[observed[:, linked].any(axis=1)].any(axis=0)).sum() > linked.sum():
            linked = wider
        best, unseen = linked if cells[linked].sum() > cells[best].sum() else best, unseen & ~linked
    return best


def plan_missing(
    n_missing: Ints, n_variables: int, included: Mask, groups: Sequence[Ints], missing: str
) -> MissingPlan:
    """Choose the treatment and the rows that it leaves out, from each row's count of gaps.

    `groups` has the rows' codes in each column of groups.
    """
    incomplete, empty = included & (n_missing > 0), included & (n_missing == n_variables)
    if not incomplete.any():
        return MissingPlan(None, incomplete)
    if missing == "drop":
        return MissingPlan("drop", incomplete)
    if missing != "auto":
        return MissingPlan(missing, empty)

    def can_spare(rows: Mask) -> bool:
        for codes in [np.zeros(len(n_missing), np.intp), *groups]:
            known = included & ~empty & (codes >= 0)
            lost = np.bincount(codes[known], rows[known])
            if (lost > WORRYING_LOSS * np.bincount(codes[known])).any():
                return False
        return True

    observed = (n_variables - n_missing) * included
    hopeless = included & mostly_empty(observed)
    if not can_spare(hopeless):
        hopeless = empty | (included & mostly_empty(observed, _TOO_LITTLE_TO_FILL))
    few = (incomplete & ~hopeless).sum() <= AFFORDABLE_LOSS * (included & ~hopeless).sum()
    if few and can_spare(incomplete):
        return MissingPlan("drop", incomplete)
    return MissingPlan("iterative", hopeless)


def dropped_notice(plan: MissingPlan, names: str, included: int, can_be_filled: bool) -> Notice:
    count = int(plan.dropped.sum())
    reason = "with missing values" if plan.treatment == "drop" else "that are mostly empty"
    text = f"Left out {count:,} of {included:,} rows {reason}: {names}."
    fixes = (_FILL,) if can_be_filled else ()
    return Notice(text, "warning" if count > WORRYING_LOSS * included else "info", fixes)


def imputed_notice(result: IncompleteFit, n_missing: Ints, width: int) -> Notice:
    """`n_missing` counts the missing cells of each fitted row, of `width` in all."""
    cells, rows, imputation = (
        int(n_missing.sum()),
        int(np.count_nonzero(n_missing)),
        result.imputation,
    )
    text = (
        f"Filled {counted(cells, 'missing cell')} ({100 * cells / (len(n_missing) * width):.2g}%) "
        f"in {counted(rows, 'row')} "
    )
    if components := result.model.imputing_components:
        text += f"by iterative PCA with {counted(components, 'component')}."
    elif result.moments:
        text += "with their column's mean, since no component predicts them better."
    else:
        text += "with their column's mean. That weakens the components."
    if not imputation.converged:
        text += f" It had not settled after {imputation.iterations:,} rounds."
    fixes = (_LEAVE_OUT,) if len(n_missing) - rows > 2 else ()
    return Notice(text, "info" if imputation.converged else "warning", fixes)
