"""What cross-validation and the bootstrap share: choosing rows and fitting them again."""

from itertools import pairwise

from .arrays import Floats, Ints
from .classical import classical_model, existing_components
from .incomplete import refit_incomplete
from .model import Model
from .scaling import constant_columns, missing_counts
from .table import checked_table

_MOST_ROWS_REFILLED = 10_000
_TOLERANCE = 1e-2  # for the weakest component; far less than it differs between two samples


def folds(n_rows: int, n_folds: int) -> list[slice]:
    """Runs of rows to hold out in turn. Neighbours are often replicates, or close in time."""
    ends = [fold * n_rows // min(n_folds, n_rows) for fold in range(min(n_folds, n_rows) + 1)]
    return [slice(start, stop) for start, stop in pairwise(ends)]


def rows_worth_refilling(rows: Ints, p: int) -> Ints:
    """Evenly spaced ones: refilling is slow, and beyond so many rows a refit hardly changes."""
    return rows[:: -(-len(rows) // max(_MOST_ROWS_REFILLED, 20 * p))]


def without(weights: Floats, held: Ints) -> Floats:
    """Weights that leave rows out of a fit, which spares a copy of the others."""
    remaining = weights.copy()
    remaining[held] = 0
    return remaining


def refit(X: Floats, weights: Floats, model: Model, k: int) -> Model | None:
    """Up to k classical components of X (n x p), centred and scaled afresh in the model's way.

    A variable that does not vary in these rows keeps its old scale. None when no variable varies.
    Missing cells (NaN) are treated afresh too.
    """
    table = checked_table(X, weights)
    if constant_columns(table).all():
        return None
    k = min(k, existing_components(table.shape, model.scaling))
    if missing_counts(X).any():
        again = refit_incomplete(table, model, k)
    else:
        again = classical_model(
            table,
            model.scaling,
            model.column_weights,
            k,
            spare_scale=model.scale,
            tolerance=_TOLERANCE,
        )
    return again.leading(again.rank)
