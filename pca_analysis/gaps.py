"""Missing values and values below a detection limit: what to do, and how to say so."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from pca_core import fit_model
from pca_core.arrays import Floats, Ints, Mask
from pca_core.missing import fill_with_means, impute
from pca_core.retention import parallel_analysis

from .dataset import Dataset
from .notices import Fix, Notice, counted
from .retention import FEWEST_ROWS_TO_JUDGE
from .settings import ModelSettings

MOSTLY_EMPTY = 0.5
AFFORDABLE_LOSS = 0.05
MOST_IMPUTING_COMPONENTS = 10
_WORRYING_LOSS = 0.25

_LEAVE_OUT = Fix("Leave those rows out", {"missing": "drop"})
_FILL = Fix("Fill the gaps instead", {"missing": "iterative"})


@dataclass(frozen=True)
class GapPlan:
    treatment: str | None  # drop, mean or iterative; None when no fitted row has a gap
    dropped: Mask


def plan_gaps(gaps: Ints, n_variables: int, included: Mask, missing: str) -> GapPlan:
    """Choose the treatment and the rows that it leaves out, from each row's count of gaps."""
    incomplete = included & (gaps > 0)
    if not incomplete.any():
        return GapPlan(None, incomplete)
    if missing == "drop":
        return GapPlan("drop", incomplete)
    if missing != "auto":
        return GapPlan(missing, included & (gaps == n_variables))
    hopeless = included & (gaps > MOSTLY_EMPTY * n_variables)
    if (incomplete & ~hopeless).sum() <= AFFORDABLE_LOSS * (included & ~hopeless).sum():
        return GapPlan("drop", incomplete)
    return GapPlan("iterative", hopeless)


def dropped_notice(plan: GapPlan, names: str, included: int) -> Notice:
    count = int(plan.dropped.sum())
    reason = "with missing values" if plan.treatment == "drop" else "that are mostly empty"
    text = f"Left out {count:,} of {included:,} rows {reason}: {names}."
    fixes = (_FILL,) if plan.treatment == "drop" else ()
    return Notice(text, "warning" if count > _WORRYING_LOSS * included else "info", fixes)


def fill_gaps(
    values: Floats, treatment: str, settings: ModelSettings, weights: Floats | None
) -> tuple[Floats, int | None, Notice]:
    """The filled values, the number of components used for it if any, and what to tell the user."""
    missing = np.isnan(values)
    cells, rows = int(missing.sum()), int(missing.any(axis=1).sum())
    done = (
        f"Filled {counted(cells, 'missing cell')} ({100 * cells / values.size:.2g}%) "
        f"in {counted(rows, 'row')}"
    )
    components = settings.impute_components if treatment == "iterative" else 0
    if components is None:
        components = _imputing_components(values, weights)
        # Filling from a component that is only noise would make it look real.
        if settings.missing != "auto" or len(values) < FEWEST_ROWS_TO_JUDGE:
            components = max(components, 1)
    if not components:
        why = ", since no component predicts them better"
        if treatment == "mean":
            why = ". That weakens the components, and skews the limits for new rows"
        notice = Notice(f"{done} with their column's mean{why}.", fixes=(_LEAVE_OUT,))
        return fill_with_means(values, weights), None, notice
    scaled = settings.scaling not in ("center", "uncentered")
    result = impute(values, components, scaled, weights)
    text = f"{done} by iterative PCA with {counted(components, 'component')}."
    if not result.converged:
        text += f" It had not settled after {result.iterations:,} rounds."
    notice = Notice(text, "info" if result.converged else "warning", (_LEAVE_OUT,))
    return result.values, components, notice


def _imputing_components(values: Floats, weights: Floats | None) -> int:
    rough = fill_with_means(values, weights)
    most = max(1, min(MOST_IMPUTING_COMPONENTS, rough.shape[0] - 2, rough.shape[1] - 1))
    model = fit_model(rough, n_components=most, row_weights=weights)
    return parallel_analysis(rough, model, weights).keep


def censored_cells(dataset: Dataset, names: Sequence[str]) -> tuple[Ints, Ints, Floats]:
    """The row, the position in `names` and the stated limit of each below-limit cell."""
    cells = dataset.below_limit
    if cells is None:
        return np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0)
    place = np.full(len(dataset.numeric), -1)
    for index, name in enumerate(names):
        if name in dataset.position:
            place[dataset.position[name]] = index
    wanted = place[cells.columns] >= 0
    return cells.rows[wanted], place[cells.columns[wanted]], cells.limits[wanted]


def with_stand_ins(
    values: Floats,
    dataset: Dataset,
    names: Sequence[str],
    below_limit: str,
    half_minimums: Mapping[str, float],
) -> Floats:
    """`values` with below-limit cells replaced as chosen; half the minimum for want of a limit."""
    rows, columns, limits = censored_cells(dataset, names)
    if below_limit == "missing" or not len(rows):
        return values
    stand_ins = np.array([half_minimums.get(name, np.nan) for name in names])[columns]
    if below_limit == "half-limit":
        stand_ins = np.where(np.isnan(limits), stand_ins, limits / 2)
    replaced = values.copy()
    replaced[rows, columns] = stand_ins
    return replaced


def smallest_positive_halves(values: Floats, names: Sequence[str]) -> dict[str, float]:
    smallest = np.min(values, axis=0, where=values > 0, initial=np.inf)
    return {n: float(v) / 2 for n, v in zip(names, smallest, strict=True) if np.isfinite(v)}


def below_limit_notices(dataset: Dataset, names: Sequence[str], below_limit: str) -> list[Notice]:
    _, _, limits = censored_cells(dataset, names)
    if not len(limits):
        text = "No value is marked as below a limit. Write <LOD or <0.05; n.d. counts as missing."
        return [] if below_limit == "missing" else [Notice(text)]
    cells = f"{counted(len(limits), 'value')} below a detection limit"
    if below_limit == "half-minimum":
        return [Notice(f"Replaced {cells} with half their column's smallest value.")]
    if below_limit == "half-limit":
        unstated = ", or half their column's smallest value where none is stated"
        suffix = unstated if np.isnan(limits).any() else ""
        return [Notice(f"Replaced {cells} with half the limit{suffix}.")]
    fixes = [Fix("Use half the column's minimum", {"below_limit": "half-minimum"})]
    if not np.isnan(limits).all():
        fixes.insert(0, Fix("Use half the limit", {"below_limit": "half-limit"}))
    text = (
        f"Treated {cells} as missing. They are not missing at random: they are known to be small, "
        "so filling them or leaving their rows out biases the result upwards."
    )
    return [Notice(text, "warning", tuple(fixes))]
