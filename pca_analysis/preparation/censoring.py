"""Values below a detection limit: what replaces them, and how to say so."""

from collections.abc import Mapping, Sequence
from typing import Annotated

import msgspec
import numpy as np
from msgspec import structs

from pca_core.arrays import Floats, Ints, Mask
from pca_core.censored import censored_normals, given_proxy, mean_below, proxy_regressions

from ..data.dataset import Dataset
from ..data.notices import Fix, Notice, counted

_MOST_ROWS_COMPARED, _MOST_PROXIES_TRIED = 2000, 200

_ESTIMATE = Fix("Estimate them", {"below_limit": "estimate"})
_HALF_LIMIT = Fix("Use half the limit", {"below_limit": "half-limit"})


class Proxy(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """Another column, or its logarithm, as a straight line in a censored one."""

    name: str
    logarithmic: bool
    intercept: float
    slope: float
    deviation: Annotated[float, msgspec.Meta(gt=0)]


class Tail(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The normal distribution, of a column or of its logarithm, that goes on below its limit."""

    mean: float
    deviation: Annotated[float, msgspec.Meta(gt=0)]
    logarithmic: bool
    smallest: float  # of the detected values; the limit of a cell that states none
    proxy: Proxy | None = None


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
    """For each censored column: lognormal, as amounts are, unless some value is negative."""
    rows, columns, limits = censored_cells(dataset, names)
    places, columns = np.unique(columns[included[rows]], return_inverse=True)
    detected = values[np.ix_(np.flatnonzero(included), places)]
    are_amounts = ~(detected < 0).any(axis=0)
    zero_rows, zero_columns = np.nonzero((detected == 0) & are_amounts)
    detected[zero_rows, zero_columns] = np.nan  # for the fit, a zero is below all that was detected
    smallest = np.fmin.reduce(detected)
    limits = np.where(np.isnan(limits[included[rows]]), smallest[columns], limits[included[rows]])
    columns, limits = np.append(columns, zero_columns), np.append(limits, smallest[zero_columns])
    logarithmic = are_amounts & (np.bincount(columns, limits <= 0, len(places)) == 0)
    np.log(detected, out=detected, where=logarithmic)
    np.log(limits, out=limits, where=logarithmic[columns])
    means, deviations = censored_normals(detected, columns, np.nan_to_num(limits))
    parts = (part.tolist() for part in (means, deviations, logarithmic, smallest))
    tails = zip(places.tolist(), map(Tail, *parts), strict=True)
    alone = {names[place]: tail for place, tail in tails if tail.deviation > 0}
    step = -(-len(detected) // _MOST_ROWS_COMPARED)
    filled = with_replacements(values, dataset, names, "estimate", {}, alone)
    filled = filled[np.flatnonzero(included)[::step]]
    proxies = _proxies(filled, places, ~np.isnan(detected[::step]), logarithmic, names)
    return {name: structs.replace(tail, proxy=proxies.get(name)) for name, tail in alone.items()}


def _proxies(
    filled: Floats, places: Ints, detected: Mask, have_log_tails: Mask, names: Sequence[str]
) -> dict[str, Proxy]:
    """For the censored columns, which are at `places`. The fullest columns are tried."""
    missing = np.isnan(filled).sum(axis=0)
    missing[places] = (~detected).sum(axis=0)
    tried = np.argsort(missing, kind="stable")[:_MOST_PROXIES_TRIED]
    logarithmic = np.asarray(~(filled[:, tried] <= 0).any(axis=0))
    own, others = _logs(filled[:, places], have_log_tails), _logs(filled[:, tried], logarithmic)
    best, lines = proxy_regressions(own, detected, others, places[:, None] == tried)
    return {
        names[place]: Proxy(names[tried[j]], bool(logarithmic[j]), *line)
        for place, j, line in zip(places.tolist(), best.tolist(), lines.tolist(), strict=True)
        if line[2] > 0
    }


def with_replacements(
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
    replacements = np.array([halves.get(name, np.nan) for name in names])[columns]
    if below_limit != "half-minimum":
        replacements = np.where(np.isnan(limits), replacements, limits - abs(limits) / 2)
    replaced = values.copy()
    replaced[rows, columns] = replacements
    own = [tails.get(name) for name in names]
    # A proxy may be censored too, so every cell is first estimated from its column alone.
    for table in (np.broadcast_to(np.nan, values.shape), replaced) if tails else ():
        estimates = _expected(
            limits, columns, own, *_proxy_values(table, rows, columns, own, names)
        )
        replaced[rows, columns] = np.where(np.isnan(estimates), replacements, estimates)
    return replaced


def _proxy_values(
    table: Floats, rows: Ints, columns: Ints, tails: Sequence[Tail | None], names: Sequence[str]
) -> tuple[Floats, Floats]:
    """For each cell, its proxy's value in that row, and that proxy's line; NaN if it has none."""
    place = {name: index for index, name in enumerate(names)}
    fields = np.tile([0, 0, np.nan, np.nan, np.nan], (len(tails), 1))
    for j, tail in enumerate(tails):
        if tail and (it := tail.proxy) and it.name in place:
            fields[j] = place[it.name], it.logarithmic, it.intercept, it.slope, it.deviation
    proxies = table[rows, fields[columns, 0].astype(np.intp)]
    return _logs(proxies, fields[columns, 1] == 1), fields[columns, 2:]


def _logs(values: Floats, where: Mask) -> Floats:
    """A copy with logarithms where they are asked for, and NaN where there is none."""
    values = np.where(where & (values <= 0), np.nan, values)
    return np.log(values, out=values, where=where)


@np.errstate(invalid="ignore", divide="ignore")
def _expected(
    limits: Floats, columns: Ints, tails: Sequence[Tail | None], proxies: Floats, lines: Floats
) -> Floats:
    """Each cell's mean below its limit, on its tail's scale; NaN where there is no tail."""
    fields = [
        (t.mean, t.deviation, t.logarithmic, t.smallest) if t else (np.nan,) * 4 for t in tails
    ]
    means, deviations, logarithmic, smallest = np.array(fields, float)[columns].T
    limits = np.where(np.isnan(limits), smallest, limits)
    np.log(limits, out=limits, where=logarithmic == 1)
    expected = mean_below(limits, *given_proxy(means, deviations, proxies, lines))
    return np.exp(expected, out=expected, where=logarithmic == 1)


def below_limit_notices(dataset: Dataset, names: Sequence[str], below_limit: str) -> list[Notice]:
    _, _, limits = censored_cells(dataset, names)
    if not len(limits):
        text = "No value is marked as below a limit. Write <LOD or <0.05; n.d. counts as missing."
        return [Notice(text)] if below_limit.startswith("half") else []
    cells = f"{counted(len(limits), 'value')} below a detection limit"
    if below_limit == "estimate":
        text = (
            f"Replaced {cells} with the value that their column and row lead one to expect there."
        )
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
