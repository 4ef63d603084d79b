"""Whether the variables are related enough for components to summarise them."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .errors import InputError


@dataclass(frozen=True, eq=False)
class SamplingAdequacy:
    overall: float
    by_variable: Floats  # p; NaN for a variable that correlates with no other


@dataclass(frozen=True)
class Sphericity:
    statistic: float
    degrees_of_freedom: int


def kaiser_meyer_olkin(correlation: Floats) -> SamplingAdequacy:
    """Σ r² / (Σ r² + Σ partial r²), off the diagonal of a p x p matrix (Kaiser and Rice 1974)."""
    _cholesky_diagonal(correlation, "KMO")
    inverse = np.linalg.inv(correlation)
    partial = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    apart = ~np.eye(len(correlation), dtype=bool)
    plain = np.sum(correlation**2, axis=0, where=apart)
    both = plain + np.sum(partial**2, axis=0, where=apart)
    related = both > 1e-24
    if not related.any():
        raise InputError("KMO does not apply, because no two variables are correlated at all.")
    by_variable = np.divide(plain, both, out=np.full(len(both), np.nan), where=related)
    return SamplingAdequacy(float(plain.sum() / both.sum()), by_variable)


def bartlett_statistic(correlation: Floats, n_rows: float | None) -> Sphericity:
    """-(n - 1 - (2p + 5) / 6) log det R: chi-square if no variables correlate (Bartlett 1951)."""
    p = len(correlation)
    if n_rows is None:
        raise InputError("Bartlett's test needs the number of rows, which a matrix does not give.")
    if n_rows <= p:
        raise InputError("Bartlett's test needs more rows than variables.")
    log_determinant = 2 * np.log(_cholesky_diagonal(correlation, "Bartlett's test")).sum()
    return Sphericity(
        float(abs(log_determinant) * (n_rows - 1 - (2 * p + 5) / 6)), p * (p - 1) // 2
    )


def _cholesky_diagonal(correlation: Floats, name: str) -> Floats:
    """Each entry squared is the share of a variable that the earlier ones leave unexplained."""
    if len(correlation) < 2:
        raise InputError(f"{name} needs at least 2 variables.")
    if not np.isfinite(correlation).all():
        raise InputError(f"{name} does not apply, because a variable does not vary.")
    try:
        diagonal = np.linalg.cholesky(correlation).diagonal().astype(float)
    except np.linalg.LinAlgError:
        diagonal = np.zeros(1)
    if diagonal.min() < 1e-6:
        raise InputError(
            f"{name} does not apply, because some variables are exact combinations of others "
            "(as always, unless there are more rows than variables)."
        )
    return diagonal
