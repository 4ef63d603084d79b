"""A model of a table that is never held whole, from sums that its parts add up to."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .classical import oriented
from .errors import InputError
from .model import Model
from .moments import column_moments, cross_moments
from .scaling import scale_from_variances
from .solvers import Spectrum, descending_eigh
from .table import EPSILON, Table


@dataclass(frozen=True, eq=False)
class Tally:
    """Of n rows. Two add up with no loss to a large offset (Chan, Golub and LeVeque 1983)."""

    n: int
    mean: Floats  # p
    squares: Floats  # about the mean: p sums of squares, or p x p sums of products

    @classmethod
    def of(cls, X: Floats, cross: bool) -> "Tally":
        n, p = X.shape
        if n < 2:
            return cls(n, X.sum(axis=0), np.zeros((p, p) if cross else p))
        moments = (cross_moments if cross else column_moments)(Table(X, None, None))
        spread = moments.variances if moments.covariance is None else moments.covariance
        return cls(n, moments.mean, spread * (n - 1))

    def __add__(self, other: "Tally") -> "Tally":
        if not (self.n and other.n):
            return self if self.n else other
        n, step = self.n + other.n, other.mean - self.mean
        between = np.outer(step, step) if self.squares.ndim == 2 else step**2
        squares = self.squares + other.squares + between * (self.n * other.n / n)
        return Tally(n, self.mean + step * (other.n / n), squares)


def fit_tally(
    tally: Tally, scaling: str, k: int, solve: Callable[[Floats], Spectrum] | None = None
) -> Model:
    """Up to k components. A constant column has no part in any.

    A tally without products needs `solve`, which gets the factor for each centred column.
    """
    n, p = tally.n, len(tally.mean)
    if n < 2:
        raise InputError(f"PCA needs at least 2 rows, and the data have {n}.")
    variances = (tally.squares.diagonal() if tally.squares.ndim == 2 else tally.squares) / (n - 1)
    if not np.isfinite(variances).all():
        raise InputError("Some values are missing (NaN) or infinite; mend or remove them.")
    if not (varies := variances > (16 * EPSILON * tally.mean) ** 2).any():
        raise InputError("Every column is constant, so there is no variation to analyse.")
    scale = np.where(varies, scale_from_variances(scaling)(variances), 1)
    factor, k = varies / scale, min(k, n - 1, p)
    spectrum = (
        solve(factor)
        if solve
        else Spectrum(*descending_eigh(tally.squares * factor * factor[:, None] / (n - 1)))
    )
    values, variances = spectrum.eigenvalues[:k], variances * factor**2
    return Model(
        eigenvalues=np.where(values > p * EPSILON * values[0], values, 0),
        eigenvectors=oriented(np.array(spectrum.eigenvectors[:, :k])),
        mean=tally.mean,
        scale=scale,
        column_weights=np.ones(p),
        variances=variances,
        total_variance=float(variances.sum()),
        n_rows=n,
        scaling=scaling,
        method="truncated" if solve else "eig",
        converged=spectrum.converged,
    )
