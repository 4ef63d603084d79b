"""Which rows a plot draws when there are more than a browser draws well."""

import numpy as np

from pca_core.arrays import Ints, Mask

from ..data.memo import derived
from ..model.fit import Fit
from ..model.labels import categories
from ..results.analysis import OFFERED, fit_scores

_EXTREME_SHARE = 0.1
_FEWEST_OF_A_GROUP = 20


def scored_rows(fit: Fit) -> Ints:
    return np.flatnonzero(fit.rows.scored)


@derived
def sample_rows(fit: Fit, groups: str | None, most: int, with_left_out: bool) -> Ints:
    """About `most` rows: the extremes of each leading component, some of every group, and a seeded
    draw of the rest. It does not depend on the axes, so the same rows stay on view."""
    if len(rows := np.flatnonzero(plotted_rows(fit, with_left_out))) <= most:
        return rows
    parts = [_extremes(fit, rows, int(_EXTREME_SHARE * most))]
    rows = np.random.default_rng(0).permutation(rows)
    parts.append(_some_of_each(rows, fit.rows.status[rows]))
    if groups:
        parts.append(_some_of_each(rows, categories(fit, groups).codes[rows]))
    needed = np.unique(np.concatenate(parts))
    return np.union1d(needed, rows[: max(0, most - len(needed))])


def plotted_rows(fit: Fit, with_left_out: bool) -> Mask:
    return fit.rows.scored & (with_left_out | fit.rows.fitted | fit.rows.is_new)


def thinned(rows: Ints, most: int) -> Ints:
    """At most `most` of the rows, evenly spaced."""
    return rows[:: max(1, -(-len(rows) // most))]


def sample_note(drawn: int, total: int) -> str:
    if drawn >= total:
        return ""
    return f"A sample of {drawn:,} of {total:,} rows, with every group and the most extreme rows."


def as_mask(rows: Ints, n_rows: int) -> Mask:
    mask = np.zeros(n_rows, bool)
    mask[rows] = True
    return mask


def _extremes(fit: Fit, rows: Ints, count: int) -> Ints:
    columns = fit_scores(fit, OFFERED).T
    each = max(1, count // (2 * len(columns)))
    ends = []
    for column in columns:
        order = np.argpartition(column[rows], [each, -each])
        ends += [rows[order[:each]], rows[order[-each:]]]
    return np.concatenate(ends)


def _some_of_each(rows: Ints, codes: np.ndarray) -> Ints:
    order = np.argsort(codes, kind="stable")
    starts = np.searchsorted(codes[order], np.arange(-1, int(codes.max()) + 1).astype(codes.dtype))
    picks = (starts[:, None] + np.arange(_FEWEST_OF_A_GROUP)).clip(max=len(rows) - 1)
    chosen: Ints = rows[order[picks.ravel()]]
    return chosen
