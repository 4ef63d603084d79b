"""Values below a detection limit: what stands in for them, and how to say so."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import msgspec
import numpy as np

from pca_core.arrays import Floats, Ints, Mask
from pca_core.censored import censored_normals, mean_below

from ..data.dataset import Dataset
from ..data.notices import Fix, Notice, counted

_ESTIMATE = Fix("Estimate them", {"below_limit": "estimate"})
_HALF_LIMIT = Fix("Use half the limit", {"below_limit": "half-limit"})


class Tail(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The normal distribution, of a column or of its logarithm, that goes on below its limit."""

    mean: float
    deviation: Annotated[float, msgspec.Meta(gt=0)]
    logarithmic: bool
    smallest: float  # of the detected values; the limit of a cell that states none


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


def smallest_positive_halves(values: Floats, names: Sequence[str]) -> dict[str, float]:
    smallest = np.min(values, axis=0, where=values > 0, initial=np.inf)
    return {n: float(v) / 2 for n, v in zip(names, smallest, strict=True) if np.isfinite(v)}


def fit_tails(
    values: Floats, dataset: Dataset, names: Sequence[str], included: Mask
) -> dict[str, Tail]:
    """For each censored column: lognormal, as amounts are, unless some value is not positive."""
    rows, columns, limits = censored_cells(dataset, names)
    places, columns = np.unique(columns[included[rows]], return_inverse=True)
    detected = values[np.ix_(np.flatnonzero(included), places)]
    smallest = np.fmin.reduce(detected)
    limits = np.where(np.isnan(limits[included[rows]]), smallest[columns], limits[included[rows]])
    logarithmic = (smallest > 0) & (np.bincount(columns, limits <= 0, len(places)) == 0)
    np.log(detected, out=detected, where=logarithmic)
    np.log(limits, out=limits, where=logarithmic[columns])
    means, deviations = censored_normals(detected, columns, np.nan_to_num(limits))
    parts = (part.tolist() for part in (means, deviations, logarithmic, smallest))
    tails = zip(places.tolist(), map(Tail, *parts), strict=True)
    return {names[place]: tail for place, tail in tails if tail.deviation > 0}


def with_stand_ins(
    values: Floats,
    dataset: Dataset,
    names: Sequence[str],
    below_limit: str,
    half_minimums: Mapping[str, float],
    tails: Mapping[str, Tail],
) -> Floats:
    """`values` with below-limit cells replaced as chosen, or as the next best that can be had."""
    rows, columns, limits = censored_cells(dataset, names)
    if below_limit == "missing" or not len(rows):
        return values
    # New rows may have limits where the fitted ones had none.
    halves = smallest_positive_halves(values, names) | dict(half_minimums)
    stand_ins = np.array([halves.get(name, np.nan) for name in names])[columns]
    if below_limit != "half-minimum":
        stand_ins = np.where(np.isnan(limits), stand_ins, limits - abs(limits) / 2)
    if tails:
        estimates = _expected(limits, columns, [tails.get(name) for name in names])
        stand_ins = np.where(np.isnan(estimates), stand_ins, estimates)
    replaced = values.copy()
    replaced[rows, columns] = stand_ins
    return replaced


@np.errstate(invalid="ignore", divide="ignore")
def _expected(limits: Floats, columns: Ints, tails: Sequence[Tail | None]) -> Floats:
    """Each cell's mean below its limit, on its tail's scale; NaN where there is no tail."""
    fields = [
        (t.mean, t.deviation, t.logarithmic, t.smallest) if t else (np.nan,) * 4 for t in tails
    ]
    means, deviations, logarithmic, smallest = np.array(fields, float)[columns].T
    limits = np.where(np.isnan(limits), smallest, limits)
    np.log(limits, out=limits, where=logarithmic == 1)
    expected = mean_below(limits, means, deviations)
    return np.exp(expected, out=expected, where=logarithmic == 1)


def below_limit_notices(dataset: Dataset, names: Sequence[str], below_limit: str) -> list[Notice]:
    _, _, limits = censored_cells(dataset, names)
    if not len(limits):
        text = "No value is marked as below a limit. Write <LOD or <0.05; n.d. counts as missing."
        return [Notice(text)] if below_limit.startswith("half") else []
    cells = f"{counted(len(limits), 'value')} below a detection limit"
    if below_limit == "estimate":
        text = f"Replaced {cells} with the value that their column leads one to expect there."
        return [Notice(text, fixes=() if np.isnan(limits).all() else (_HALF_LIMIT,))]
    if below_limit == "half-minimum":
        return [Notice(f"Replaced {cells} with half their column's smallest value.")]
    if below_limit == "half-limit":
        unstated = ", or half their column's smallest value where none is stated"
        suffix = unstated if np.isnan(limits).any() else ""
        return [Notice(f"Replaced {cells} with half the limit{suffix}.")]
    text = (
        f"Treated {cells} as missing. They are not missing at random: they are known to be small, "
        "so filling them or leaving their rows out biases the result upwards."
    )
    return [Notice(text, "warning", (_ESTIMATE,))]
