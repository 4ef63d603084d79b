"""What cross-validation and the bootstrap share: choosing rows and fitting them again."""

from collections.abc import Iterator
from contextlib import AbstractContextManager

import numpy as np

from .arrays import Floats, Ints
from .classical import classical_model, existing_components
from .model import Model
from .progress import report, watching
from .scaling import constant_columns
from .table import checked_table


def weights_or_ones(row_weights: Floats | None, n_rows: int) -> Floats:
    return np.ones(n_rows) if row_weights is None else np.asarray(row_weights, dtype=float)


def trusted_rows(model: Model, weights: Floats) -> Ints:
    """The rows that shaped the model: those of positive weight, less a robust fit's outliers."""
    return np.flatnonzero(weights > 0 if model.inliers is None else model.inliers & (weights > 0))


def folds(n_rows: int, n_folds: int, task: str) -> Iterator[slice]:
    """Runs of rows to hold out in turn. Neighbours are often replicates, or close in time."""
    n_folds = min(n_folds, n_rows)
    for fold in range(n_folds):
        report(task, fold / n_folds)
        yield slice(fold * n_rows // n_folds, (fold + 1) * n_rows // n_folds)


def without(weights: Floats, held: Ints) -> Floats:
    """Weights that leave rows out of a fit, which spares a copy of the others."""
    remaining = weights.copy()
    remaining[held] = 0
    return remaining


def quietly() -> AbstractContextManager[None]:
    """Keeps each refit's progress from overwriting that of the loop around it."""
    return watching(lambda task, fraction: None)


def refit(X: Floats, weights: Floats, model: Model, k: int) -> Model | None:
    """Up to k classical components of X (n x p), centred and scaled afresh in the model's way.

    A variable that does not vary in these rows keeps its old scale. None when no variable varies.
    """
    table = checked_table(X, weights)
    if constant_columns(table).all():
        return None
    k = min(k, existing_components(table.shape, model.scaling))
    again = classical_model(table, model.scaling, model.column_weights, k, spare_scale=model.scale)
    return again.leading(again.rank)
