"""Rotates the kept components so that each has few strong variables."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from .arrays import Floats, Ints
from .classical import oriented
from .errors import InputError
from .model import Model
from .progress import report

MOST_SWEEPS, MOST_STEPS = 1000, 5000
TOLERANCE = 1e-8  # radians
# Many components creep to their maximum. Any turn under twice the best one still gains.
_PLAIN_SWEEPS, _OVERSHOOT = 12, 1.6
PROMAX_POWER = 4


@dataclass(frozen=True, eq=False)
class Rotation:
    loadings: Floats  # p x k, the pattern: scaled data ≈ rotated scores @ loadings.T
    structure: Floats  # p x k, covariances of the scaled variables with the rotated scores
    correlations: Floats  # k x k, between the rotated components
    score_matrix: Floats  # k x k: factor scores @ score_matrix = rotated scores of variance 1
    variances: Floats  # k, descending; they sum to the kept eigenvalues' sum
    converged: bool

    @property
    def matrix(self) -> Floats:
        """k x k: the unrotated loadings times this are the rotated ones."""
        return np.asarray(np.linalg.inv(self.score_matrix).T)

    @property
    def is_oblique(self) -> bool:
        return not np.allclose(self.correlations, np.eye(len(self.variances)), atol=1e-9)

    def apply(self, columns: Floats) -> Floats:
        """Factor scores, or correlations with them (m x k), for the rotated components."""
        return columns @ self.score_matrix

    def flipped(self, signs: Floats) -> "Rotation":
        """With the components whose sign (k) is -1 reversed."""
        return replace(
            self,
            loadings=self.loadings * signs,
            structure=self.structure * signs,
            correlations=self.correlations * np.outer(signs, signs),
            score_matrix=self.score_matrix * signs,
        )


@dataclass(frozen=True)
class RotationMethod:
    label: str
    help: str
    prefix: str
    phrase: str  # ends the sentence "They were rotated ..." in a paper's methods
    matrix: Callable[[Floats], tuple[Floats, bool]]  # loadings -> (k x k matrix, converged)


def _varimax(loadings: Floats) -> tuple[Floats, bool]:
    """Maximises the variance of the squared loadings, rows at unit length (Kaiser 1958).

    Each pair of columns, as z = x + iy, turns by a quarter of the angle of Σz⁴ - (Σz²)² / p. That
    is the best angle in its plane, so unlike a gradient method it cannot rest on a minimum.
    """
    p, k = loadings.shape
    lengths = np.linalg.norm(loadings, axis=1)
    normal = loadings.T / np.where(lengths > 1e-14 * lengths.max(), lengths, np.inf)
    # The identity is carried along, to record the rotation.
    axes = np.ascontiguousarray(np.hstack([normal, np.eye(k)]))
    rounds = _disjoint_pairs(k)
    for sweep in range(MOST_SWEEPS):
        report("Rotating", sweep / MOST_SWEEPS)
        largest = 0.0
        for first, second in rounds:
            planes = axes[first] + 1j * axes[second]
            squares = planes[:, :p] ** 2
            pull = np.einsum("ij,ij->i", squares, squares) - squares.sum(axis=1) ** 2 / p
            # Where every angle is as good as another, the angle is only rounding.
            angles = np.where(abs(pull - abs(pull)) > 1e-14 * p, np.angle(pull) / 4, 0)
            angles *= _OVERSHOOT if sweep >= _PLAIN_SWEEPS else 1
            planes *= np.exp(-1j * angles)[:, None]
            axes[first], axes[second] = planes.real, planes.imag
            largest = abs(angles).max(initial=largest)
        if largest < TOLERANCE:
            return axes[:, p:].T, True
    return axes[:, p:].T, False


def _disjoint_pairs(k: int) -> list[tuple[Ints, Ints]]:
    """Every pair of k columns once, in rounds within which no column occurs twice."""
    first, second = np.triu_indices(k, 1)
    rounds = (first + second) % k
    return [(first[rounds == number], second[rounds == number]) for number in np.unique(rounds)]


def _promax(loadings: Floats) -> tuple[Floats, bool]:
    """Least squares from varimax to its own signed fourth power (Hendrickson and White 1964)."""
    matrix, converged = _varimax(loadings)
    start = loadings @ matrix / abs(loadings).max()
    target = start * abs(start) ** (PROMAX_POWER - 1)
    slant = np.linalg.lstsq(start, target / abs(target).max(axis=0))[0]
    return matrix @ slant * np.linalg.norm(np.linalg.inv(slant), axis=1), converged


def _oblimin(loadings: Floats) -> tuple[Floats, bool]:
    """Minimises the products of each variable's squared loadings, by gradient projection.

    This is direct oblimin with γ = 0 and no normalisation, as R's psych has it. It starts from
    varimax, because the unrotated components can be a saddle point.
    """
    A = loadings / np.linalg.norm(loadings) * np.sqrt(loadings.shape[1])

    def criterion(axes: Floats) -> tuple[float, Floats]:
        """Its value, and its gradient among the axes (k x k) of unit length."""
        inverse = np.linalg.inv(axes)
        pattern = A @ inverse.T
        squares = pattern**2
        others = squares.sum(axis=1, keepdims=True) - squares
        gradient = -(pattern.T @ (pattern * others) @ inverse).T
        return np.sum(squares * others) / 4, gradient - axes * (axes * gradient).sum(axis=0)

    axes, step = _varimax(loadings)[0], 1.0
    value, gradient = criterion(axes)
    for done in range(MOST_STEPS):
        report("Rotating", done / MOST_STEPS)
        slope, step = np.sum(gradient**2), 4 * step
        while (step := step / 2) * slope > 1e-15 * value:
            trial = axes - step * gradient
            trial /= np.linalg.norm(trial, axis=0)
            if (found := criterion(trial))[0] < value - step * slope / 2:
                axes, (value, gradient) = trial, found
                break
        else:  # no step gains more than rounding
            return np.asarray(np.linalg.inv(axes).T), True
    return np.asarray(np.linalg.inv(axes).T), False


ROTATIONS = {
    "varimax": RotationMethod(
        "Varimax",
        "Few strong variables on each component; they stay uncorrelated.",
        "RC",
        "by varimax with Kaiser normalisation (Kaiser 1958)",
        _varimax,
    ),
    "promax": RotationMethod(
        "Promax",
        "Simpler still, by letting the components correlate.",
        "TC",
        f"obliquely by promax with power {PROMAX_POWER} (Hendrickson and White 1964), "
        "starting from varimax with Kaiser normalisation",
        _promax,
    ),
    "oblimin": RotationMethod(
        "Oblimin",
        "Lets the components correlate; the usual choice for questionnaires.",
        "TC",
        "obliquely by direct oblimin (γ = 0, without Kaiser normalisation)",
        _oblimin,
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
    matrix, converged = ROTATIONS[name].matrix(kept.loadings)
    variances = kept.eigenvalues @ (matrix * np.linalg.inv(matrix).T)
    order = np.argsort(-variances, kind="stable")
    unsigned = kept.loadings @ matrix[:, order]
    pattern = oriented(unsigned.copy())
    score_matrix = np.linalg.inv(matrix).T[:, order] * np.sign((pattern * unsigned).sum(axis=0))
    correlations = score_matrix.T @ score_matrix
    return Rotation(
        pattern, pattern @ correlations, correlations, score_matrix, variances[order], converged
    )
