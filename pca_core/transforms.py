"""Transformations of the rows of an n x p table. A gap (NaN) stays a gap.

A statistic of a whole row would be wrong without the cells that it lacks, so those are estimated
for the purpose from `typical`, the p values of a typical row.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .arrays import Floats, Ints, Mask
from .scaling import column_summary
from .table import CACHE_CELLS, EPSILON, Table, spans


def typical_row(table: Table) -> Floats:
    """The mean of the complete rows if they are the majority, else of the cells present."""
    rows = np.arange(len(table.values)) if table.kept is None else table.kept
    complete = rows[~np.isnan(table.values.sum(axis=1))[rows]]
    if 2 * len(complete) >= len(rows):
        table = Table(table.values, complete, None)
    return np.nan_to_num(column_summary(table).mean)


def zero_replacements(table: Table) -> Floats:
    """Half of each column's smallest positive value; of the table's, where a column has none."""
    least = np.full(table.shape[1], np.inf)
    for rows, columns in table.tiles():
        block = table.block(rows, columns)
        least[columns] = np.minimum(least[columns], np.where(block > 0, block, np.inf).min(axis=0))
    known = np.isfinite(least)
    return np.where(known, least, least.min() if known.any() else 1) / 2


def logarithm(X: Floats, replacements: Floats) -> Floats:
    """The natural logarithm of values that are not negative, with a stand-in for each zero."""
    positive = np.where(X == 0, replacements, X)
    return np.log(positive, out=positive)


def centred_log_ratio(X: Floats, replacements: Floats, typical: Floats) -> Floats:
    """Logarithms less their row's mean (Aitchison 1986)."""
    logs = logarithm(_in_proportion(X, typical), replacements)
    logs -= logs.mean(axis=1, keepdims=True)
    logs[np.isnan(X)] = np.nan
    return logs


def divided_by_sum(X: Floats, typical: Floats) -> Floats:
    """Each row over its sum. A row whose sum is not positive becomes NaN."""
    return _divided(X, _in_proportion(X, typical).sum(axis=1))


def divided_by_median(X: Floats, typical: Floats) -> Floats:
    """Each row over its median. A row whose median is not positive becomes NaN."""
    return _divided(X, np.median(_in_proportion(X, typical), axis=1))


def reference_row(table: Table) -> Floats:
    """The geometric mean of each column's positive values, for `size_factors`.

    It is 0 for all but the quarter of the columns that are positive most often, or for all but
    those that always are, if they are more. Ratios to the others would mostly be noise.
    """
    positive, logs = np.zeros((2, table.shape[1]))
    for rows, columns in table.tiles():
        block = table.block(rows, columns)
        positive[columns] += (block > 0).sum(axis=0)
        logs[columns] += np.log(np.where(block > 0, block, 1)).sum(axis=0)
    often = positive >= max(np.quantile(positive, 0.75, method="lower"), 1)
    return np.where(often, np.exp(logs / positive.clip(1)), 0)


def size_factors(X: Floats, reference: Floats) -> Floats:
    """n: the median ratio of each row's positive values to the reference row's, as in DESeq2.

    It is NaN for a row with no such ratio.
    """
    used = np.flatnonzero(reference)
    factors = np.full(len(X), np.nan)
    for rows in spans(len(X), 8 * CACHE_CELLS // max(len(used), 1)):
        ratios = X[rows][:, used] / reference[used]
        known = (ratios > 0).any(axis=1)
        logs = np.log(np.where(ratios > 0, ratios, np.nan)[known])
        factors[rows][known] = np.exp(np.nanmedian(logs, axis=1)) if known.any() else 0
    return factors


def often_counted(X: Floats, least: float) -> Mask:
    """Columns that reach `least` in two rows and a tenth of them, at the rows' median total."""
    totals = np.nansum(X, axis=1)
    reached = (X > 0) & (X * np.median(totals) >= least * totals[:, None])
    return np.asarray(reached.sum(axis=0) >= max(2, len(X) / 10))


def scatter_corrected(X: Floats, typical: Floats) -> Floats:
    """(x - a) / b, from each row's regression a + b m on the typical row m (MSC).

    A row that does not rise with the typical one becomes NaN.
    """
    level, slope, shape = _regression_on(X, typical)
    return _divided(X - level, slope[:, 0]) + (typical - shape)


def group_offsets(X: Floats, codes: Ints, n_groups: int, weights: Floats) -> Floats:
    """g x p: each group's mean less the mean of all rows; 0 where a group has no value."""
    present = ~np.isnan(X)
    sums, totals = np.zeros((2, n_groups, X.shape[1]))
    np.add.at(sums, codes, np.where(present, X, 0) * weights[:, None])
    np.add.at(totals, codes, present * weights[:, None])
    overall = sums.sum(axis=0) / totals.sum(axis=0).clip(EPSILON)
    return np.where(totals > 0, sums / totals.clip(EPSILON) - overall, 0)


def standard_normal_variate(X: Floats, typical: Floats) -> Floats:
    """Each row less its mean, over its deviation (Barnes, Dhanoa and Lister 1989).

    A flat row becomes NaN.
    """
    whole = _in_line(X, typical)
    mean = whole.mean(axis=1)
    deviation = whole.std(axis=1, ddof=min(1, X.shape[1] - 1))
    return _divided(X - mean[:, None], np.where(deviation > 8 * EPSILON * abs(mean), deviation, 0))


def savitzky_golay(X: Floats, window: int, derivative: int) -> Floats:
    """The value or derivative, per column step, of a parabola fitted around each cell.

    The ends use the first and last full window (Savitzky and Golay 1964). Beside a gap the parabola
    is fitted to the cells present; where those are under half of the window, the gap spreads.
    """
    (n, p), half = X.shape, window // 2
    x = np.linspace(-1, 1, window)
    powers = x[:, None] ** np.arange(5)
    # Row i turns a parabola's three coefficients into the answer at the window's place i.
    zero, one = np.zeros(window), np.ones(window)
    forms = [[one, x, x**2], [zero, one, 2 * x], [zero, zero, 2 * one]]
    readout = np.transpose(forms[derivative]) / half**derivative
    weights = readout @ np.linalg.pinv(powers[:, :3])
    result = np.empty((n, p))
    for rows in spans(n, 8 * CACHE_CELLS // p, "Filtering the rows"):
        block, out = np.ascontiguousarray(X[rows]), result[rows]
        # Filtered as one long line; the ends, where rows run together, are then replaced.
        out[:] = np.correlate(block.ravel(), weights[half], "same").reshape(block.shape)
        out[:, :half] = block[:, :window] @ weights[:half].T
        out[:, -half:] = block[:, -window:] @ weights[-half:].T
        _mend_beside_gaps(block, out, powers, readout)
    return result


def _mend_beside_gaps(block: Floats, out: Floats, powers: Floats, readout: Floats) -> None:
    window = len(powers)
    spoiled = np.argwhere(np.isnan(out) & ~np.isnan(block))
    windows = sliding_window_view(block, window, axis=1)
    for span in spans(len(spoiled), 8 * CACHE_CELLS // window):
        rows, columns = spoiled[span].T
        starts = np.clip(columns - window // 2, 0, block.shape[1] - window)
        values = windows[rows, starts]
        sums = ~np.isnan(values) @ powers
        enough = sums[:, 0] >= max(3, window / 2)
        normal = sliding_window_view(sums[enough], 3, axis=1)
        moments = np.nan_to_num(values[enough]) @ powers[:, :3]
        parabolas = np.linalg.solve(normal, moments[:, :, None])[:, :, 0]
        places = (columns - starts)[enough]
        out[rows[enough], columns[enough]] = (parabolas * readout[places]).sum(axis=1)


def _divided(X: Floats, divisors: Floats) -> Floats:
    return X / np.where(divisors > 0, divisors, np.nan)[:, None]


def _in_proportion(X: Floats, typical: Floats) -> Floats:
    """X with its gaps taken from the multiple of the typical row that matches the other cells."""
    is_missing = np.isnan(X)
    if not is_missing.any():
        return X
    expected = ~is_missing @ typical
    multiple = np.divide(np.nansum(X, axis=1), expected, out=np.ones(len(X)), where=expected > 0)
    return np.where(is_missing, multiple[:, None] * typical, X)


def _in_line(X: Floats, typical: Floats) -> Floats:
    """X with its gaps taken from each row's straight-line regression on the typical row."""
    if not np.isnan(X).any():
        return X
    level, slope, shape = _regression_on(X, typical)
    return np.where(np.isnan(X), level + slope * shape, X)


def _regression_on(X: Floats, typical: Floats) -> tuple[Floats, Floats, Floats]:
    """Over each row's cells: its mean, its slope (n x 1 each), and the typical row centred."""
    present = ~np.isnan(X)
    count = np.maximum(present.sum(axis=1, keepdims=True), 1)
    level = np.nansum(X, axis=1, keepdims=True) / count
    shape = typical - present @ typical[:, None] / count
    spread = np.sum(shape**2, axis=1, keepdims=True, where=present)
    product = np.sum(shape * (X - level), axis=1, keepdims=True, where=present)
    slope = np.divide(product, spread, out=np.zeros_like(spread), where=spread > 0)
    return level, slope, shape
