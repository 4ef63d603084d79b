"""Ways to make variables comparable: each gives a centre and a scale for every column."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Ints, Mask
from .errors import InputError
from .moments import Moments
from .table import CACHE_CELLS, EPSILON, Table, as_matrix, spans

# These turn the median and the mean absolute deviation of normal data into its standard deviation.
MAD_TO_DEVIATION = 1.482602218505602
MEAN_ABSOLUTE_TO_DEVIATION = float(np.sqrt(np.pi / 2))


@dataclass(frozen=True)
class Scaling:
    label: str
    help: str
    adjective: str
    centre_and_scale: Callable[[Table, Moments], tuple[Floats, Floats]]
    divides: bool = True  # by a measure of spread, which a constant column lacks
    on_mean: bool = True  # centring on the mean uses up one dimension
    from_variances: Callable[[Floats], Floats] | None = None  # the scale, if a matrix can give it


def _by_variance(
    label: str, help: str, adjective: str, scale: Callable[[Floats], Floats], divides: bool = True
) -> Scaling:
    def centre_and_scale(_: Table, moments: Moments) -> tuple[Floats, Floats]:
        return moments.mean, scale(moments.variances)

    return Scaling(label, help, adjective, centre_and_scale, divides, from_variances=scale)


def _mean_and_range(table: Table, moments: Moments) -> tuple[Floats, Floats]:
    low, high = extremes(table)
    return moments.mean, high - low


def _as_measured(_: Table, moments: Moments) -> tuple[Floats, Floats]:
    return np.zeros_like(moments.mean), np.ones_like(moments.mean)


def median_and_mad(table: Table) -> tuple[Floats, Floats]:
    """Each column's median, and 1.4826 times its median absolute deviation (MAD).

    Where over half of a column is one value the MAD is 0, and 1.2533 times the mean absolute
    deviation from the median stands in for it. Missing cells are passed over.
    """
    n, p = table.shape
    centre, scale = np.empty(p), np.empty(p)
    for columns in spans(p, 8 * CACHE_CELLS // n, "Finding medians"):
        lines = np.array(table.block(columns=columns).T, order="C")
        centre[columns] = _medians(lines, table.weights)
        lines = np.abs(lines - centre[columns, None])
        mad = _medians(lines, table.weights)
        spread = MAD_TO_DEVIATION * mad
        if (flat := _negligible(mad, centre[columns])).any():
            weights = _cell_weights(lines[flat], table.weights)
            departures = np.average(np.nan_to_num(lines[flat]), axis=1, weights=weights)
            spread[flat] = MEAN_ABSOLUTE_TO_DEVIATION * departures
        scale[columns] = spread
    return centre, scale


def _medians(lines: Floats, weights: Floats | None) -> Floats:
    """The value of each line that has half the weight on either side."""
    if weights is None:
        ordered = np.sort(lines)  # NaN goes last
        n = np.full(len(lines), lines.shape[1])
        if np.isnan(ordered[:, -1]).any():
            n -= np.isnan(ordered).sum(axis=1)
        places = np.column_stack([(n - 1) // 2, n // 2])
        return np.asarray(np.take_along_axis(ordered, places, 1).mean(axis=1))
    order = np.argsort(lines)
    share = np.cumsum(np.take_along_axis(_cell_weights(lines, weights), order, 1), axis=1)
    share /= share[:, -1:]
    middle = np.stack([(share < 0.5 - 1e-12).sum(axis=1), (share <= 0.5 + 1e-12).sum(axis=1)], 1)
    return np.asarray(np.take_along_axis(lines, np.take_along_axis(order, middle, 1), 1).mean(1))


def _cell_weights(lines: Floats, weights: Floats | None) -> Floats:
    return np.where(np.isnan(lines), 0.0, 1.0 if weights is None else weights)


SCALINGS: dict[str, Scaling] = {
    "standardize": _by_variance(
        "Standardise",
        "Every variable counts equally, whatever its units (the correlation matrix).",
        "standardised",
        np.sqrt,
    ),
    "center": _by_variance(
        "Centre only",
        "Variables that vary more count more; for data in one unit (the covariance matrix).",
        "centred",
        np.ones_like,
        divides=False,
    ),
    "pareto": _by_variance(
        "Pareto",
        "Divides by the root of the standard deviation: between centring and standardising.",
        "Pareto-scaled",
        lambda variances: variances**0.25,
    ),
    "range": Scaling(
        "Range",
        "Divides each variable by the distance from its smallest to its largest value.",
        "range-scaled",
        _mean_and_range,
    ),
    "robust": Scaling(
        "Median and MAD",
        "Centres on the median and divides by a spread that extreme values do not inflate.",
        "scaled by median and MAD",
        lambda table, _: median_and_mad(table),
        on_mean=False,
    ),
    "uncentered": Scaling(
        "None (uncentred)",
        "Uses the values as they are; the first component then mostly describes the average row.",
        "uncentred",
        _as_measured,
        divides=False,
        on_mean=False,
    ),
}


def named_scaling(name: str) -> Scaling:
    if name not in SCALINGS:
        raise InputError(f"There is no scaling {name!r}; choose from {', '.join(SCALINGS)}.")
    return SCALINGS[name]


def scale_from_variances(scaling: str) -> Callable[[Floats], Floats]:
    if (scale := named_scaling(scaling).from_variances) is None:
        usable = ", ".join(name for name, entry in SCALINGS.items() if entry.from_variances)
        raise InputError(
            f"The scaling {scaling!r} needs the rows themselves in memory; choose from {usable}."
        )
    return scale


def constant_columns(X: ArrayLike | Table) -> Mask:
    """Columns whose values, gaps aside, differ by rounding at most. An empty column is constant."""
    table = _as_table(X)
    n, p = table.shape
    low, high = np.full(p, np.nan), np.full(p, np.nan)
    suspects = np.arange(p)
    start = 0
    # Most columns clear themselves in the first rows, and are not read again.
    while start < n and len(suspects):
        rows = slice(start, start + max(min(CACHE_CELLS // len(suspects), 4 * start), 4))
        if table.kept is None:
            block = table.values[rows, suspects]
        else:
            block = table.values[np.ix_(table.kept[rows], suspects)]
        low = np.fmin(low, np.fmin.reduce(block))
        high = np.fmax(high, np.fmax.reduce(block))
        with np.errstate(invalid="ignore"):
            still = np.isnan(low) | (low == high) | _negligible(high - low, low)
        still &= np.isfinite(low) | ~(low < high)
        suspects, low, high, start = suspects[still], low[still], high[still], rows.stop
    constant = np.zeros(p, dtype=bool)
    constant[suspects] = True
    return constant


def _negligible(spread: Floats, level: Floats) -> Mask:
    return spread <= 4 * EPSILON * np.abs(level)


@dataclass(frozen=True, eq=False)
class ColumnSummary:
    """One entry a column, over the cells that are present; NaN where there are too few."""

    missing: Ints
    mean: Floats
    deviation: Floats  # divisor: cells present - 1
    minimum: Floats
    maximum: Floats


@np.errstate(invalid="ignore", divide="ignore", over="ignore")
def column_summary(X: ArrayLike | Table) -> ColumnSummary:
    table = _as_table(X)
    n, p = table.shape
    low, high = extremes(table)
    missing, sums, squares = np.zeros(p, dtype=np.intp), np.zeros(p), np.zeros(p)
    for rows, columns in table.tiles():
        block = table.block(rows, columns) - low[columns]
        if (is_missing := np.isnan(block)).any():
            missing[columns] += np.isnan(table.block(rows, columns)).sum(axis=0)
            block[is_missing] = 0
        sums[columns] += block.sum(axis=0)
    present = n - missing
    mean = low + sums / present
    for rows, columns in table.tiles():
        block = np.square(table.block(rows, columns) - mean[columns])
        squares[columns] += np.fmax(block, 0, out=block).sum(axis=0)
    defined = (present > 1) & np.isfinite(mean)
    deviation = np.where(defined, np.sqrt(squares / (present - 1)), np.nan)
    return ColumnSummary(missing, mean, deviation, low, high)


def missing_counts(X: Floats) -> Ints:
    """Each column's NaN cells. One product shows whether there are any to count."""
    with np.errstate(invalid="ignore", over="ignore"):
        has_missing = np.isnan(np.ones(len(X)) @ X)
    return np.isnan(X).sum(axis=0) if has_missing.any() else np.zeros(X.shape[1], np.intp)


def extremes(X: ArrayLike | Table) -> tuple[Floats, Floats]:
    """Each column's smallest and largest value, gaps aside."""
    table = _as_table(X)
    low, high = np.full((2, table.shape[1]), np.nan)
    for rows, columns in table.tiles():
        block = table.block(rows, columns)
        # numpy is slow across short rows, so sixteen at a time are laid end to end.
        fold = 16 if block.flags.c_contiguous and len(block) % 16 == 0 else 1
        lines = block.reshape(len(block) // fold, -1)
        for end, pick in ((low, np.fmin), (high, np.fmax)):
            end[columns] = pick(end[columns], pick.reduce(pick.reduce(lines).reshape(fold, -1)))
    return low, high


def _as_table(X: ArrayLike | Table) -> Table:
    return X if isinstance(X, Table) else Table(as_matrix(X), None, None)
