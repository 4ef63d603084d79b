"""Signs that a result misleads. Each is cheap, and errs towards silence."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints, Mask
from .contributions import row_contributions
from .correlation import cross_correlations
from .model import Model
from .table import effective_count, weights_or_ones

SAMPLED_CELLS = 500_000
PLOTTED_COMPONENTS = 3


@dataclass(frozen=True)
class DominantVariable:
    index: int
    share: float  # of the total variance, 0 to 1


@dataclass(frozen=True)
class DominantRow:
    row: int
    component: int
    share: float  # of the component's variance, 0 to 1


@dataclass(frozen=True)
class FollowsTotals:
    component: int
    correlation: float  # its magnitude


def following_totals(scores: Floats, totals: Floats) -> FollowsTotals | None:
    """The column of scores (n x k) that is little but the rows' totals, where those differ much."""
    if len(totals) < 6 or totals.min() <= 0 or totals.max() < 1.3 * totals.min():
        return None
    r = np.abs(cross_correlations(np.column_stack([totals, np.log(totals)]), scores)).max(axis=0)
    return FollowsTotals(int(r.argmax()), float(r.max())) if r.max() > 0.9 else None


def dominant_variable(model: Model) -> DominantVariable | None:
    """The variable that holds nearly all of the variance, so that PC1 is little else."""
    p, index = len(model.variances), int(model.variances.argmax())
    share = float(model.variances[index] / model.variances.sum())
    dominates = p > 1 and model.scaling != "standardize" and share > 0.75 + 0.6 / p**2
    return DominantVariable(index, share) if dominates else None


def dominant_row(
    scores: Floats, model: Model, row_weights: Floats | None = None
) -> DominantRow | None:
    """The row that holds over 40% of one of the first components, and more than chance would give.

    Among n normal rows, the chance that one holds a share s is below n (1 - s)^(n/2 - 1).
    """
    weights = model.counted_weights(weights_or_ones(row_weights, len(scores)))
    n = effective_count(weights)
    if round(n) < 4:
        return None
    shares = row_contributions(scores[:, :PLOTTED_COMPONENTS], model, weights) / 100
    largest = np.nanmax(shares, axis=0)
    made = np.flatnonzero(largest > max(0.4, 1 - (0.001 / n) ** (2 / (n - 2))))
    if not len(made):
        return None
    component = int(made[0])
    return DominantRow(
        int(np.nanargmax(shares[:, component])), component, float(largest[component])
    )


def skewed_columns(X: Floats) -> Mask:
    """Columns of X (n x p) with no negative value, a skewness above 1.5 and a long upper tail.

    The tail is judged by deciles, so that one outlier or a rare yes-or-no does not count.
    """
    size = min(len(X), max(SAMPLED_CELLS // X.shape[1], 200))
    rows = np.sort(np.random.default_rng(0).choice(len(X), size, replace=False))
    sample = np.sort(X[rows], axis=0)  # NaN goes last
    counts = (~np.isnan(sample)).sum(axis=0).clip(1)
    places = np.round(np.outer([0, 0.1, 0.5, 0.9, 1], counts - 1)).astype(int)
    least, low, middle, high, most = np.take_along_axis(sample, places, axis=0)
    centred = np.nan_to_num(sample - np.nansum(sample, axis=0) / counts)
    centred /= np.where(most > least, most - least, 1)
    squares = centred**2
    skewed = (squares * centred).sum(axis=0) / counts > 1.5 * (squares.sum(axis=0) / counts) ** 1.5
    tailed = (high - middle > 2 * (middle - low)) & (high < most)
    return np.asarray(skewed & tailed & (least >= 0))


def wants_log(X: Floats) -> bool:
    """Whether most columns (of 500 or so, evenly spaced) are skewed and no value is negative."""
    columns = X[:, :: max(X.shape[1] // 500, 1)]
    return bool(len(X) >= 8 and skewed_columns(columns).mean() > 0.5 and np.nanmin(X) >= 0)


def tied_components(model: Model, k: int) -> list[int]:
    """Each j, among the first three of the k kept, whose eigenvalue is tied with the next one.

    Tied means within 10%, and not told apart by Anderson's (1963) test at 5%: for equal
    eigenvalues, n (gap / mean)² / 4 is chi-square with 2 degrees of freedom.
    """
    values = model.eigenvalues[: min(k + 1, PLOTTED_COMPONENTS + 1, model.rank)]
    gaps = 2 * (values[:-1] - values[1:]) / (values[:-1] + values[1:])
    chance = np.sqrt(-8 * np.log(0.05) / model.effective_rows) if model.effective_rows else 0.01
    return [int(j) for j in np.flatnonzero(gaps < min(chance, 0.1))]


def zeros_apart(X: Floats, low: Floats, high: Floats) -> Ints:
    """Columns of varied amounts whose zeros lie further from the rest than their whole range.

    So do any others that are zero in the very same rows. `low` and `high` are X's extremes.
    """
    rows = X[:: len(X) // 1000 + 1]
    # A few rows clear most columns, which spares reading the rest.
    doubtful = (low == 0) & (high > 0) & ~((rows > 0) & (rows <= high / 2)).any(axis=0)
    amounts = {j: np.unique(X[X[:, j] > 0, j]) for j in np.flatnonzero(doubtful).tolist()}
    apart = [j for j, it in amounts.items() if len(it) > 7 and it[0] > np.ptp(it)]
    patterns = {(X[:, j] == 0).tobytes() for j in apart}
    others = np.flatnonzero(low == 0).tolist() if apart else []
    alike = (j for j in others if high[j] > 1 and (X[:, j] == 0).tobytes() in patterns)
    return np.array(sorted({*apart, *alike}), np.intp)
