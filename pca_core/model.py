"""The result of a fit."""

from dataclasses import dataclass

from .arrays import Floats, Mask


@dataclass(frozen=True, eq=False)
class Model:
    """k components of p variables. Scaled data are (X - mean) / scale * sqrt(column_weights)."""

    eigenvalues: Floats  # k, descending; 0 beyond the numerical rank
    eigenvectors: Floats  # p x k
    mean: Floats  # p
    scale: Floats  # p
    column_weights: Floats  # p
    variances: Floats  # p, of the scaled variables
    total_variance: float
    n_rows: int | None  # rows of positive weight; None when fitted from a matrix
    scaling: str
    method: str  # the solver that ran, never "auto"
    converged: bool = True
    inliers: Mask | None = None  # the rows that the robust method trusted
