"""Who makes each component, how well each is shown by it, and which components are alike."""

import numpy as np

from .arrays import Floats, Ints, Mask
from .diagnostics import scaled_blocks
from .model import Model


def variable_contributions(model: Model) -> Floats:
    """p x k: 100 v², so each component's column sums to 100."""
    return 100 * model.eigenvectors**2


def variable_cos2(model: Model) -> Floats:
    """p x k: the share of each variable's variance that each component holds."""
    return model.correlations**2


def row_contributions(scores: Floats, model: Model, row_weights: Floats | None = None) -> Floats:
    """n x k: 100 w t² / Σ w t², over the rows given. Rows of NaN stay so, and count for nothing."""
    squares = scores**2 if row_weights is None else scores**2 * row_weights[:, None]
    totals = np.nansum(squares, axis=0)
    real = (model.eigenvalues[: len(totals)] > 0) & (totals > 0)
    return np.asarray(squares * (100 / np.where(real, totals, np.inf)))


def row_cos2(X: Floats, model: Model) -> Floats:
    """n x k: t² over the row's squared distance from the centre; 0 for a row at the centre."""
    cos2 = np.zeros((len(X), model.n_components))
    for rows, Z in scaled_blocks(X, model, "Measuring the rows"):
        distances = np.einsum("ij,ij->i", Z, Z)[:, None]
        np.divide((Z @ model.eigenvectors) ** 2, distances, out=cos2[rows], where=distances != 0)
    return cos2


def congruence(first: Floats, second: Floats) -> Floats:
    """j x k: Tucker's coefficient, the cosine between the columns of p x j and of p x k."""
    lengths = np.outer(*(np.linalg.norm(part, axis=0) for part in (first, second)))
    return np.asarray(first.T @ second / lengths.clip(1e-300))


def congruence_flips(previous_vectors: Floats, vectors: Floats, likeness: float = 0) -> Mask:
    """Which of `vectors` (p x k) point away from the previous one (p x j) they resemble most.

    Only a resemblance beyond `likeness` counts.
    """
    cosines = congruence(vectors, previous_vectors)
    closest = cosines[np.arange(len(cosines)), abs(cosines).argmax(axis=1)]
    return np.asarray(closest < -likeness)


def matched_components(cosines: Floats) -> tuple[Ints, Ints]:
    """Pairs of a row and a column of `cosines`, each used once, the most alike first."""
    likeness = abs(cosines)
    pairs = np.zeros((2, min(likeness.shape)), dtype=np.intp)
    for pair in pairs.T:
        pair[:] = np.unravel_index(likeness.argmax(), likeness.shape)
        likeness[pair[0]] = likeness[:, pair[1]] = -1
    return pairs[0], pairs[1]


def procrustes(target: Floats, other: Floats, weights: Floats) -> tuple[Floats, float]:
    """`other` (n x k) turned, mirrored, scaled and moved onto `target`, and the share that fits.

    Only rows of positive weight steer it. The share is 1 - m², from 0 to 1.
    """
    rows, shares = weights > 0, weights[weights > 0] / weights.sum()
    centres = shares @ target[rows], shares @ other[rows]
    A, B = (
        (it[rows] - at) * np.sqrt(shares)[:, None]
        for it, at in zip((target, other), centres, strict=True)
    )
    left, singular, right = np.linalg.svd(B.T @ A, full_matrices=False)
    stretch = singular.sum() / np.sum(B**2)
    aligned = (other - centres[1]) @ left @ right * stretch + centres[0]
    return aligned, float(min(stretch * singular.sum() / np.sum(A**2), 1))
