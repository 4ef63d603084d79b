"""Control limits and p-values: the statistics that need a distribution.

scipy is imported inside the functions, so that a command that needs none starts without it.
"""

from dataclasses import dataclass
from math import nan, sqrt
from statistics import NormalDist
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pca_core.arrays import Floats
from pca_core.groups import EtaSquared
from pca_core.model import Model


@dataclass(frozen=True)
class Limit:
    value: float  # NaN when there is none, and then `formula` says why
    formula: str


NO_RESIDUAL = Limit(
    nan, "The kept components hold all of the variance, so Q is 0 and has no limit."
)


def t_squared_limit(kept: Model, confidence: float, new_rows: bool) -> Limit:
    """Beta for fitted rows and F for new ones (Tracy, Young and Mason 1992)."""
    from scipy import special

    k, n = kept.rank, kept.n_rows
    if n is None:
        value = special.chdtri(k, 1 - confidence)
        return Limit(float(value), f"χ²({confidence:g}; {k}), as the number of rows is not known")
    if kept.inliers is not None:
        # An outlier takes no part in a robust fit, so every row is judged as a new one.
        n, new_rows = int(kept.inliers.sum()), True
    if n - k < (1 if new_rows else 2):
        return Limit(nan, f"{n} rows are too few for a T² limit with {k} components.")
    if new_rows:
        return Limit(
            _prediction_radius(k, n, confidence),
            f"k(n − 1)(n + 1) / (n(n − k)) × F({confidence:g}; {k}, {n - k}), n = {n}, k = {k}",
        )
    a, b = k / 2, (n - k - 1) / 2
    return Limit(
        float((n - 1) ** 2 / n * special.betaincinv(a, b, confidence)),
        f"(n − 1)² / n × Beta({confidence:g}; {a:.10g}, {b:.10g}), n = {n}, k = {k}",
    )


def _prediction_radius(k: int, n: int, confidence: float) -> float:
    from scipy import special

    return float(k * (n - 1) * (n + 1) / (n * (n - k)) * special.fdtri(k, n - k, confidence))


def q_limit(model: Model, k: int, fitted_q: Floats, confidence: float) -> Limit:
    """For the fitted rows, whose Q with k of the model's components is `fitted_q`."""
    left_out = model.eigenvalues[k : model.rank]
    unknown = model.total_variance - model.eigenvalues.sum() > 1e-9 * model.total_variance
    if model.inliers is not None:
        return _robust_q_limit(fitted_q, confidence)
    if not unknown:
        if not len(left_out):
            return NO_RESIDUAL
        if limit := _jackson_mudholkar(left_out, model.n_rows, confidence):
            return limit
    roots = np.cbrt(fitted_q[~np.isnan(fitted_q)])
    if len(roots) < 3:
        return Limit(nan, "There are too few rows for a Q limit.")
    return _cubed(roots.mean(), roots.std(ddof=1), confidence, "mean and standard deviation")


def _jackson_mudholkar(left_out: Floats, n_rows: int | None, confidence: float) -> Limit | None:
    """Jackson and Mudholkar (1979), or None where it would not hold its rate.

    It fails when its power h nears 0, and when the rows are few for the residual's dimensions.
    """
    total = left_out.sum()
    second, third = (float(((left_out / total) ** power).sum()) for power in (2, 3))
    h = 1 - 2 * third / (3 * second**2)
    if h < 0.1 or (n_rows is not None and n_rows * second < 5):
        return None
    base = 1 + NormalDist().inv_cdf(confidence) * h * sqrt(2 * second) + second * h * (h - 1)
    return Limit(
        float(total * base ** (1 / h)),
        f"Jackson–Mudholkar: θ₁(1 + z({confidence:g}) h √(2θ₂) / θ₁ + θ₂ h(h − 1) / θ₁²)^(1/h), "
        f"θ₁ = {total:.4g}, θ₂ = {second * total**2:.4g}, h = {h:.3g}, "
        f"from the eigenvalues left out ({len(left_out)})",
    )


def _robust_q_limit(fitted_q: Floats, confidence: float) -> Limit:
    """As in ROBPCA (Hubert, Rousseeuw and Vanden Branden 2005): outliers cannot raise it."""
    roots = np.cbrt(fitted_q[~np.isnan(fitted_q)])
    centre = np.median(roots)
    spread = np.median(abs(roots - centre)) / NormalDist().inv_cdf(0.75)
    return _cubed(centre, spread, confidence, "median and scaled MAD")


def _cubed(centre: float, spread: float, confidence: float, estimates: str) -> Limit:
    """The cube root of a sum of squares is nearly normal (Wilson and Hilferty 1931)."""
    if centre == 0:
        return NO_RESIDUAL
    return Limit(
        float((centre + NormalDist().inv_cdf(confidence) * spread) ** 3),
        f"(m + z({confidence:g}) s)³, where m = {centre:.4g} and s = {spread:.4g} are the "
        f"{estimates} of the fitted rows' ∛Q",
    )


def new_q_limit(held_out: Floats, confidence: float) -> Limit:
    """A normal prediction limit on the cube roots of cross-validated Q."""
    from scipy import special

    roots, n = np.cbrt(held_out), len(held_out)
    if n < 3:
        return Limit(nan, "There are too few rows for a Q limit.")
    if not roots.any():
        return NO_RESIDUAL
    centre, spread = roots.mean(), roots.std(ddof=1)
    return Limit(
        float((centre + special.stdtrit(n - 1, confidence) * spread * sqrt(1 + 1 / n)) ** 3),
        f"(m + t({confidence:g}; {n - 1}) s √(1 + 1/{n}))³, where m = {centre:.4g} and "
        f"s = {spread:.4g} are the mean and standard deviation of cross-validated ∛Q",
    )


def factor_score_limit(confidence: float) -> Limit:
    """Either side of 0, for scores of variance 1."""
    tail = (1 + confidence) / 2
    return Limit(NormalDist().inv_cdf(tail), f"± z({tail:g}) of the standard normal distribution")


def ellipse_squared_radius(kind: Literal["data", "mean"], n_rows: int, confidence: float) -> float:
    """Of the ellipse that holds a new row of a group, or its true mean. NaN below 3 rows."""
    if n_rows < 3:
        return nan
    radius = _prediction_radius(2, n_rows, confidence)
    return radius if kind == "data" else radius / (n_rows + 1)


def bartlett_p(statistic: float, degrees_of_freedom: int) -> float:
    from scipy import special

    return float(special.chdtrc(degrees_of_freedom, statistic))


def eta_squared_p(eta: EtaSquared) -> Floats:
    """The one-way analysis of variance's F test, for each component."""
    return _explained_share_p(eta.values, eta.n_groups - 1, eta.n_rows - eta.n_groups)


def correlation_p(r: ArrayLike, n: ArrayLike) -> Floats:
    """Two-sided, for Pearson's r over n pairs; NaN below 3 pairs."""
    return _explained_share_p(np.square(r), 1, np.subtract(n, 2))


def _explained_share_p(share: ArrayLike, explaining: int, remaining: ArrayLike) -> Floats:
    """By chance, the share of a sum of squares is Beta in half the two degrees of freedom."""
    from scipy import special

    freedom = np.where(np.greater(remaining, 0), remaining, nan)
    return np.asarray(special.betaincc(explaining / 2, freedom / 2, np.clip(share, 0, 1)))


def adjusted_p(p: Floats) -> Floats:
    """Benjamini and Hochberg's (1995) adjustment, over the entries of any shape that are not NaN."""
    flat = p.ravel()
    order = np.argsort(flat)[: np.count_nonzero(~np.isnan(flat))][::-1]
    adjusted = np.full(len(flat), nan)
    adjusted[order] = np.minimum.accumulate(flat[order] * len(order) / np.arange(len(order), 0, -1))
    return adjusted.reshape(p.shape)
