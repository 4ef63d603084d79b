"""What cross-validation and the bootstrap share: choosing rows and fitting them again."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from .arrays import Floats, Ints
from .fitting import fit_model
from .model import Model
from .progress import report
from .scaling import constant_columns


def weights_or_ones(row_weights: Floats | None, n_rows: int) -> Floats:
    return np.ones(n_rows) if row_weights is None else np.asarray(row_weights, dtype=float)


def trusted_rows(model: Model, weights: Floats) -> Ints:
    """The rows that shaped the model: those of positive weight, less a robust fit's outliers."""
    return np.flatnonzero(weights > 0 if model.inliers is None else model.inliers & (weights > 0))


def sample_of(rows: Ints, at_most: int) -> Ints:
    """The rows, or a seeded sample of them, in their own order."""
    if len(rows) <= at_most:
        return rows
    return np.sort(np.random.default_rng(0).choice(rows, at_most, replace=False))


def folds(n_rows: int, n_folds: int, task: str) -> Iterator[Ints]:
    """Positions to hold out in turn; shuffled, so that a periodic design cannot align with them."""
    parts = np.array_split(np.random.default_rng(0).permutation(n_rows), min(n_folds, n_rows))
    for done, part in enumerate(parts):
        report(task, done / len(parts))
        yield part


def refit(X: Floats, weights: Floats, model: Model, k: int, method: str = "auto") -> Model | None:
    """Up to k components of the rows X (n x p), centred and scaled afresh in the model's way.

    A variable that does not vary in these rows keeps its old centre and scale and joins no
    component. None when no variable varies.
    """
    varies = ~constant_columns(X)
    if len(X) < 2 or not varies.any():
        return None
    part = fit_model(
        X if varies.all() else X[:, varies],
        method,
        model.scaling,
        min(k, len(X) - 1, int(varies.sum())),
        None if np.ptp(weights) == 0 else weights,
        model.column_weights[varies],
    )
    part = part.leading(min(k, part.rank))
    vectors = np.zeros((len(varies), part.n_components))
    mean, scale, variances = model.mean.copy(), model.scale.copy(), np.zeros(len(varies))
    vectors[varies], variances[varies] = part.eigenvectors, part.variances
    mean[varies], scale[varies] = part.mean, part.scale
    return replace(
        part,
        eigenvectors=vectors,
        mean=mean,
        scale=scale,
        variances=variances,
        column_weights=model.column_weights,
    )
