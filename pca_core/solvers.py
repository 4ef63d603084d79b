"""Direct solvers. Each gives the k leading eigenpairs of Z'Z / (n - 1), from Z's shorter side."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats
from .scaled import Scaled

TASK = "Finding the components"

# A cross-product gives each eigenvalue to about 1e-16 of the largest, so one below TRUSTED of the
# largest needs a second pass. That pass takes in all below REFINED: what leaks into them from the
# others is then under the rank tolerance.
TRUSTED = 1e-6
REFINED = 1e-3
RANK_TOLERANCE = 1e-26  # of the largest eigenvalue; 1e-13 in singular values


@dataclass(frozen=True, eq=False)
class Spectrum:
    eigenvalues: Floats  # k, descending
    eigenvectors: Floats  # p x k
    converged: bool = True


def descending_eigh(matrix: Floats) -> tuple[Floats, Floats]:
    values, vectors = np.linalg.eigh(matrix)
    return values[::-1], np.ascontiguousarray(vectors[:, ::-1])


def by_svd(data: Scaled, k: int) -> Spectrum:
    """The SVD of the triangle from a blockwise QR factorisation (Demmel et al. 2012)."""
    triangle = np.empty((0, min(data.table.shape)))
    waiting: list[Floats] = []
    for slab in data.slabs(TASK):
        waiting.append(slab)
        if sum(map(len, waiting)) >= 4 * slab.shape[1]:
            triangle = np.asarray(np.linalg.qr(np.vstack([triangle, *waiting]), mode="r"))
            waiting = []
    _, singular, right = np.linalg.svd(np.vstack([triangle, *waiting]), full_matrices=False)
    return _on_variables(data, singular[:k] ** 2 / data.table.divisor, right[:k].T)


def by_eig(data: Scaled, k: int) -> Spectrum:
    """The eigenpairs of Z'Z, or of the Gram matrix ZZ' when Z is wide."""
    matrix = _cross_product(data) if data.covariance is None else data.covariance
    values, vectors = descending_eigh(matrix)
    if values[k - 1] < TRUSTED * values[0]:
        small = values < REFINED * values[0]
        values[small], vectors[:, small] = _refined(data, vectors[:, small])
    return _on_variables(data, values[:k], vectors[:, :k])


def _cross_product(data: Scaled, basis: Floats | None = None) -> Floats:
    size = min(data.table.shape) if basis is None else basis.shape[1]
    total = np.zeros((size, size))
    for slab in data.slabs(TASK):
        turned = slab if basis is None else slab @ basis
        total += turned.T @ turned
    return total / data.table.divisor


def _refined(data: Scaled, basis: Floats) -> tuple[Floats, Floats]:
    """Eigenpairs within `basis`, as accurate as an SVD's.

    The columns of Z @ basis are nearly orthogonal, so their cross-product, scaled to a unit
    diagonal, has a root that loses nothing (Stathopoulos and Wu 2002). Its SVD gives the pairs.
    """
    matrix = _cross_product(data, basis)
    lengths = np.sqrt(matrix.diagonal())
    divisors = np.where(lengths > 0, lengths, 1)
    values, vectors = descending_eigh(matrix / divisors / divisors[:, None])
    root = np.sqrt(np.maximum(values, 0))[:, None] * vectors.T * lengths
    _, singular, right = np.linalg.svd(root)
    return singular**2, basis @ right.T


def _on_variables(data: Scaled, values: Floats, vectors: Floats) -> Spectrum:
    """Vectors of a wide table's rows become those of its variables: v = Z'u / |Z'u|."""
    if data.tall:
        return Spectrum(values, vectors)
    vectors = data.transposed_times(vectors)
    if values[-1] < TRUSTED * values[0]:
        return Spectrum(values, np.linalg.qr(vectors).Q)
    vectors /= np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
    return Spectrum(values, vectors)
