"""95th percentiles of the covariance eigenvalues of independent normal variables.

Both functions take the variables' variances (p) and the rows' weights (n, summing to 1).
"""

from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats
from .progress import report

LEVEL = 0.95
HEAVY_ROWS = 100


def simulated_thresholds(variances: Floats, weights: Floats, draws: int, seed: int) -> Floats:
    """By simulation, at a cost that does not grow with n."""
    rng = np.random.default_rng(seed)
    if np.ptp(weights) == 0:
        heavy, light = weights[:0], weights
    else:
        ordered = np.partition(weights, max(len(weights) - HEAVY_ROWS, 0))
        heavy, light = ordered[-HEAVY_ROWS:], ordered[:-HEAVY_ROWS]
    spectra = []
    for done in range(0, draws, 100):
        report("Parallel analysis", done / draws)
        factor = _noise_factor(rng, min(100, draws - done), len(variances), heavy, light)
        factor *= np.sqrt(variances / np.einsum("dij,dij->dj", factor, factor))[:, None]
        short = factor if factor.shape[1] < factor.shape[2] else factor.mT
        spectra.append(np.linalg.eigvalsh(short @ short.mT)[:, ::-1])
    # The Weibull position is the one that a further draw exceeds at the stated rate.
    return np.asarray(np.quantile(np.vstack(spectra), LEVEL, axis=0, method="weibull")).clip(0)


def _noise_factor(
    rng: np.random.Generator, draws: int, p: int, heavy: Floats, light: Floats
) -> Floats:
    """Matrices F (draws x r x p) such that F'F is the weighted scatter of centred noise.

    The heavy rows are drawn one by one. The light ones enter as their mean and as Bartlett's
    triangular factor of a Wishart matrix, for Kish's effective number of rows.
    """
    shares, spreads = heavy, np.ones(len(heavy))
    triangle = np.zeros((draws, 0, p))
    if len(light):
        effective = light.sum() ** 2 / (light @ light)
        shares, spreads = np.r_[heavy, light.sum()], np.r_[spreads, effective**-0.5]
        freedom = round(effective) - 1
        steps = np.arange(min(freedom, p))
        triangle = np.triu(rng.standard_normal((draws, len(steps), p)), 1)
        triangle[:, steps, steps] = np.sqrt(rng.chisquare(freedom - steps, (draws, len(steps))))
        triangle *= np.sqrt(light.sum() / effective)
    rows = rng.standard_normal((draws, len(shares), p)) * spreads[:, None]
    rows -= (shares @ rows)[:, None]
    return np.concatenate([triangle, rows * np.sqrt(shares)[:, None]], axis=1)


def asymptotic_thresholds(variances: Floats, weights: Floats, count: int) -> Floats:
    """The first `count`, from the Marchenko-Pastur law; for large tables."""
    n, p = len(weights), len(variances)
    ranks = np.unique(np.geomspace(1, count, 60).round())
    thresholds = _upper_quantiles(variances, n - 1, ranks)
    if np.ptp(weights) > 0:
        # Weights stretch the spectrum as unequal variances would stretch the transposed table's.
        centred = weights * (1 - weights)
        thresholds *= _upper_quantiles(centred / centred.sum(), p, ranks)
        thresholds /= _upper_quantiles(np.full(n, 1 / n), p, ranks)
    return np.minimum.accumulate(np.interp(np.arange(1, count + 1), ranks, thresholds))


def _upper_quantiles(variances: Floats, freedom: int, ranks: Floats) -> Floats:
    """Each rank's expected eigenvalue, plus its normal fluctuation in units of the local spacing.

    With m degrees of freedom, the spectrum is the real values of x(b) = b + Σ v b / (b - v) / m
    for complex b, and (m arg b - Σ [arg b - arg(b - v) - Im(v / (b - v))]) / π eigenvalues lie
    above x(b). The j-th is expected where that is j - 3/4, and has a variance of about
    (2 + log j) / π² squared spacings.
    """
    top = variances.max()
    if top == 0:
        return np.zeros(len(ranks))
    values, counts = _pooled(variances / top)
    mass = counts * values**2 / freedom
    low = np.full(len(ranks), -np.sqrt(mass.sum()))
    high = 1 - low
    for _ in range(40):
        b = _on_spectrum((low + high) / 2, values, mass)
        gaps = b[:, None] - values
        turns = np.angle(gaps) - np.angle(b)[:, None] + (values / gaps).imag
        too_low = freedom * np.angle(b) + turns @ counts > np.pi * (ranks - 0.75)
        low, high = np.where(too_low, b.real, low), np.where(too_low, high, b.real)
    expected = (b + b * ((values / gaps) @ counts) / freedom).real
    spacing = np.pi * abs(b) ** 2 / (freedom * b.imag)
    margin = NormalDist().inv_cdf(LEVEL) * np.sqrt(2 + np.log(ranks)) / np.pi * spacing
    return np.asarray(top * (expected + margin).clip(1e-300))


def _on_spectrum(real: Floats, values: Floats, mass: Floats) -> NDArray[np.complex128]:
    """The b of each real part that makes x(b) real: Σ mass / |b - v|² = 1, by Newton's method."""
    distances = (real[:, None] - values) ** 2
    height = (mass - distances).max(axis=1).clip(1e-60)
    for _ in range(8):
        inverse = 1 / (distances + height[:, None])
        total = inverse @ mass
        height = (height + total * (total - 1) / (inverse**2 @ mass)).clip(1e-60)
    return np.asarray(real + 1j * np.sqrt(height))


def _pooled(values: Floats) -> tuple[Floats, Floats]:
    """Values in 0..1 as at most 100 means and their counts, in classes finest at the top."""
    classes = (99 * (1 - values**0.25)).astype(np.intp)
    counts = np.bincount(classes)
    used = counts > 0
    return np.bincount(classes, values)[used] / counts[used], counts[used].astype(float)
