"""Turns the kept components so that each has few strong variables."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .classical import oriented
from .errors import InputError
from .model import Model

MOST_ITERATIONS = 1000
# R's stopping rule, which the published figures of psych and its kin reflect.
TOLERANCE = 1e-5
PROMAX_POWER = 4


@dataclass(frozen=True, eq=False)
class Rotation:
    loadings: Floats  # p x k, the pattern: scaled data ≈ rotated scores @ loadings.T
    structure: Floats  # p x k, covariances of the scaled variables with the rotated scores
    correlations: Floats  # k x k, between the rotated components
    score_matrix: Floats  # k x k: factor scores @ score_matrix = rotated scores of variance 1
    variances: Floats  # k, descending; they sum to the kept eigenvalues' sum
    converged: bool


@dataclass(frozen=True)
class RotationMethod:
    label: str
    help: str
    prefix: str
    turn: Callable[[Floats], tuple[Floats, bool]]  # loadings -> (k x k matrix, converged)


def _varimax(loadings: Floats) -> tuple[Floats, bool]:
    """Maximises the variance of the squared loadings, rows at unit length (Kaiser 1958)."""
    lengths = np.linalg.norm(loadings, axis=1, keepdims=True)
    normal = np.divide(
        loadings, lengths, out=np.zeros_like(loadings), where=lengths > 1e-14 * lengths.max()
    )
    turn, criterion = np.eye(loadings.shape[1]), 0.0
    for _ in range(MOST_ITERATIONS):
        turned = normal @ turn
        squares = turned**2
        left, singular, right = np.linalg.svd(normal.T @ (turned * (squares - squares.mean(0))))
        turn = left @ right
        if singular.sum() <= criterion * (1 + TOLERANCE):
            return turn, True
        criterion = singular.sum()
    return turn, False


def _promax(loadings: Floats) -> tuple[Floats, bool]:
    """Least squares from varimax to its own signed fourth power (Hendrickson and White 1964)."""
    turn, converged = _varimax(loadings)
    start = loadings @ turn / abs(loadings).max()
    target = start * abs(start) ** (PROMAX_POWER - 1)
    slant = np.linalg.lstsq(start, target / abs(target).max(axis=0))[0]
    return turn @ slant * np.linalg.norm(np.linalg.inv(slant), axis=1), converged


ROTATIONS = {
    "varimax": RotationMethod(
        "Varimax", "Few strong variables on each component; they stay uncorrelated.", "RC", _varimax
    ),
    "promax": RotationMethod(
        "Promax", "Simpler still, by letting the components correlate.", "TC", _promax
    ),
}


def rotate(kept: Model, name: str) -> Rotation:
    """Pattern L T, correlations Φ = (T'T)⁻¹, structure L T Φ and variances diag(Φ T'L'L T)."""
    if name not in ROTATIONS:
        raise InputError(f"There is no rotation named {name!r}; choose {' or '.join(ROTATIONS)}.")
    if kept.rank < kept.n_components:
        raise InputError(
            f"Only {kept.rank} components have any variance; rotate no more than that."
        )
    turn, converged = ROTATIONS[name].turn(kept.loadings)
    variances = kept.eigenvalues @ (turn * np.linalg.inv(turn).T)
    order = np.argsort(-variances, kind="stable")
    unsigned = kept.loadings @ turn[:, order]
    pattern = oriented(unsigned.copy())
    score_matrix = np.linalg.inv(turn).T[:, order] * np.sign((pattern * unsigned).sum(axis=0))
    correlations = score_matrix.T @ score_matrix
    return Rotation(
        pattern, pattern @ correlations, correlations, score_matrix, variances[order], converged
    )
