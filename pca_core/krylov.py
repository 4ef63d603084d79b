"""Leading components by restarted block Lanczos bidiagonalisation (Baglama and Reichel 2006)."""

from typing import Protocol

import numpy as np

from .arrays import Floats
from .progress import report
from .scaled import Scaled
from .solvers import TASK, Spectrum, by_eig

TOLERANCE = 5e-9  # a residual bounds the error of its singular value; an eigenvalue's is twice that
BLOCKS_HELD = 12
BLOCKS_AFTER_RESTART = 4
MOST_STEPS = 500


class Operator(Protocol):
    """A scaled table Z (n x p) that is known only by its products."""

    @property
    def shape(self) -> tuple[int, int]: ...

    @property
    def divisor(self) -> float: ...

    def times(self, vectors: Floats) -> Floats: ...

    def transposed_times(self, vectors: Floats) -> Floats: ...


def affordable_steps(shape: tuple[int, int], k: int) -> int:
    """How many steps cost as much as the direct solver; 0 if too few to be worth trying."""
    short, long = sorted(shape)
    steps = int(short * (1 + 10 * short / long) / (10 * _block_size(k)))
    return min(steps, MOST_STEPS) if steps >= 10 and has_room(shape, k) else 0


def by_iteration(data: Scaled, k: int, tolerance: float = TOLERANCE) -> Spectrum:
    """Iterate to the tolerance. A table too small to hold the basis is solved directly."""
    return iterate(data, k, MOST_STEPS, tolerance) if has_room(data.shape, k) else by_eig(data, k)


def by_iteration_if_quick(data: Scaled, k: int, tolerance: float = TOLERANCE) -> Spectrum | None:
    """None as soon as it is clear that the direct solver would finish first."""
    spectrum = iterate(data, k, affordable_steps(data.shape, k), tolerance, impatient=True)
    return spectrum if spectrum.converged else None


def _block_size(k: int) -> int:
    return 4 * (k // 4 + 1)


def has_room(shape: tuple[int, int], k: int) -> bool:
    return (BLOCKS_HELD + 1) * _block_size(k) < min(shape)


def iterate(
    data: Operator,
    k: int,
    steps: int = MOST_STEPS,
    tolerance: float = TOLERANCE,
    impatient: bool = False,
) -> Spectrum:
    """Grow orthonormal bases with Z right = left core, until the SVD of the core is Z's own."""
    n, p = data.shape
    size = _block_size(k)
    most = BLOCKS_HELD * size
    random = np.random.default_rng(0)
    left, right = np.empty((n, most), order="F"), np.empty((p, most), order="F")
    core = np.zeros((most, most))
    block = np.linalg.qr(random.standard_normal((p, size))).Q
    held, previous = 0, np.inf
    for step in range(1, steps + 1):
        new, held = slice(held, held + size), held + size
        right[:, new] = block
        image = data.times(block)
        left[:, new] = _orthonormal_to(left[:, : new.start], image, random)
        core[:held, new] = left[:, :held].T @ image
        image = data.transposed_times(left[:, new])
        block = _orthonormal_to(right[:, :held], image, random)

        turn_left, singular, turn_right = np.linalg.svd(core[:held, :held])
        residuals = np.linalg.norm(block.T @ image @ turn_left[new, :k], axis=0)
        excess = float(np.max(residuals / (tolerance * singular[:k] + 1e-14 * singular[0])))
        if excess <= 1 or step == steps:
            break
        # Convergence quickens as it goes, so the present rate is given three times the steps left.
        hopeless = np.log(excess) > 3 * (steps - step) * abs(np.log(previous / excess))
        if impatient and step == 3 and hopeless and steps < 50:
            break
        previous = excess
        report(TASK, max(1 - np.log(excess) / -np.log(tolerance), 0))
        if held == most:
            held = BLOCKS_AFTER_RESTART * size
            left[:, :held] = left @ turn_left[:, :held]
            right[:, :held] = right @ turn_right[:held].T
            core[:] = 0
            core[:held, :held] = np.diag(singular[:held])
    vectors = right[:, :held] @ turn_right[:k].T
    return Spectrum(singular[:k] ** 2 / data.divisor, vectors, converged=excess <= 1)


def _orthonormal_to(basis: Floats, block: Floats, random: np.random.Generator) -> Floats:
    """Orthonormal columns that span what `block` adds to `basis`."""
    size = np.abs(block).max()
    block = block - basis @ (basis.T @ block)
    values, vectors = np.linalg.eigh(block.T @ block)
    if values[0] > 1e-10 * values[-1] and values[0] > (1e-10 * size) ** 2:
        block = block @ (vectors / np.sqrt(values))
    else:
        # The rank is used up. Noise below rounding supplies directions outside the basis.
        block = np.linalg.qr(block + 1e-18 * (size or 1) * random.standard_normal(block.shape)).Q
    block -= basis @ (basis.T @ block)
    return np.asarray(block @ np.linalg.inv(np.linalg.cholesky(block.T @ block)).T)
