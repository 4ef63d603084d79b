"""T² and Q of rows with missing cells, from their observed cells alone.

The model's covariance is taken as A Δ A' + s I: its components A, each with Δ above the noise s.
With V the first k of them, and o marking a row's observed cells, M = A_o'A_o holds all that the
row's distribution depends on.
"""

import numpy as np

from .arrays import Floats, Mask
from .model import Model
from .table import spans

_NEGLIGIBLE = 1e-10


def incomplete_contributions(Z: Floats, model: Model, k: int) -> tuple[Floats, Floats]:
    """Each variable's part of T² and of Q (rows x p), for scaled rows Z; 0 for a missing cell.

    T² is y' cov(y)⁻¹ y for y = V_o'z_o, which is chi-square whatever is missing. Q starts as the
    squared residual of the observed cells, and is restated as the Q that would be as improbable in
    a complete row, so that one limit serves all rows. It is NaN where too few cells leave none.
    """
    model = model.completing(k)
    observed = ~np.isnan(Z)
    Z = np.where(observed, Z, 0)
    V, noise = model.eigenvectors[:, :k], model.noise_variance
    excess = np.maximum(model.eigenvalues - noise, 0)
    M = observed_products(observed, model.eigenvectors)
    own, ridge = M[:, :k, :k], _NEGLIGIBLE * np.eye(k)
    y = (Z @ V)[:, :, None]

    covariance = M[:, :k] * excess @ M[:, :, :k] + noise * own
    covariance += ridge * model.eigenvalues[:k]
    of_t_squared = Z * (np.linalg.solve(covariance, y)[:, :, 0] @ V.T)

    solved = np.linalg.solve(own + ridge, np.concatenate([y, M[:, :k, k:]], axis=2))
    of_q = np.where(observed, Z - solved[:, :, 0] @ V.T, 0) ** 2
    unexplained = (M[:, k:, k:] - M[:, k:, :k] @ solved[:, :, 1:]) * excess[k:]
    freedom = observed.sum(axis=1) - k
    here = _q_moments(unexplained, noise, np.maximum(freedom, 1))
    whole = _q_moments(np.diag(excess[k:])[None], noise, np.array([max(Z.shape[1] - k, 1)]))
    q = of_q.sum(axis=1)
    q[q < 1e-14 * np.einsum("ij,ij->i", Z, Z)] = 0  # the ridge leaves that much of an exact row
    factor = np.divide(_restated(q, here, whole), q, out=np.zeros(len(q)), where=q > 0)
    if Z.shape[1] > k:
        factor[freedom < 1] = np.nan
    return of_t_squared, of_q * factor[:, None]


def observed_products(observed: Mask, vectors: Floats) -> Floats:
    """rows x m x m: A_o'A_o for each row's observed cells (rows x p), with A p x m."""
    p, m = vectors.shape
    products = np.zeros((len(observed), m * m))
    for part in spans(p, 2048):
        outer = vectors[part, :, None] * vectors[part, None, :]
        products += observed[:, part].astype(float) @ outer.reshape(-1, m * m)
    return products.reshape(-1, m, m)


def _q_moments(unexplained: Floats, noise: float, freedom: np.ndarray) -> tuple[Floats, Floats]:
    """Q's mean, and the variance of the cube root of Q over its mean (Box 1954)."""
    trace = np.einsum("ijj->i", unexplained).clip(0)
    first = trace + noise * freedom
    second = np.einsum("ijk,ikj->i", unexplained, unexplained) + noise * (trace + first)
    return first, 2 / 9 * (second / first**2).clip(1e-12, 1)


def _restated(q: Floats, here: tuple[Floats, Floats], whole: tuple[Floats, Floats]) -> Floats:
    """Through the normal deviate of the cube root (Wilson and Hilferty 1931)."""
    deviates = (np.cbrt(q / here[0]) - 1 + here[1]) / np.sqrt(here[1])
    return np.asarray(whole[0] * np.maximum(1 - whole[1] + deviates * np.sqrt(whole[1]), 0) ** 3)
