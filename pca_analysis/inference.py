"""Control limits and p-values: the statistics that need a distribution.

scipy is imported inside the functions, so that a command that needs none starts without it.
"""

from dataclasses import dataclass
from math import isnan, nan, sqrt
from statistics import NormalDist
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from pca_core.arrays import Floats, Mask
from pca_core.diagnostics import cube_root_bulk
from pca_core.groups import EtaSquared
from pca_core.model import Model
from pca_core.scaling import SCALINGS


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
    if model.inliers is not None:
        return _robust_q_limit(model, k, fitted_q, model.inliers, confidence)
    if model.total_variance - model.eigenvalues.sum() < 1e-9 * model.total_variance:
        left_out = model.eigenvalues[k : model.rank]
        if not len(left_out):
            return NO_RESIDUAL
        # With few rows for the residual's dimensions, its eigenvalues spread far wider than Q does.
        dimensions = 1 / ((left_out / left_out.sum()) ** 2).sum()
        if model.n_rows is None or model.n_rows >= 5 * dimensions:
            return _eigenvalue_q_limit(left_out, confidence)
    z = NormalDist().inv_cdf(confidence)
    return _cube_root_limit(fitted_q[~np.isnan(fitted_q)], z, f"z({confidence:g}) s", "fitted")


def new_q_limit(held_out: Floats, confidence: float) -> Limit:
    """From cross-validated Q: its own quantile if 5 values lie beyond, else a prediction limit."""
    from scipy import special

    n = len(held_out)
    if (n + 1) * (1 - confidence) < 5 or not held_out.any():
        t = float(special.stdtrit(n - 1, confidence)) * sqrt(1 + 1 / max(n, 1))
        term = f"t({confidence:g}; {n - 1}) s √(1 + 1/{n})"
        return _cube_root_limit(held_out, t, term, "cross-validated")
    return Limit(
        float(np.quantile(held_out, confidence, method="weibull")),
        f"the {confidence:g} quantile of the cross-validated Q of {n:,} rows",
    )


def _eigenvalue_q_limit(left_out: Floats, confidence: float) -> Limit:
    """Jackson and Mudholkar (1979), or Pearson's (1959) three moments where their h nears 0."""
    from scipy import special

    total = left_out.sum()
    second, third = (float(((left_out / total) ** power).sum()) for power in (2, 3))
    source = (
        f"θ₁ = {total:.4g}, θ₂ = {second * total**2:.4g} and θ₃ = {third * total**3:.4g} "
        f"sum the powers of the eigenvalues left out ({len(left_out)})"
    )
    h = 1 - 2 * third / (3 * second**2)
    if h < 0.1:
        freedom = second**3 / third**2
        excess = special.chdtri(freedom, 1 - confidence) - freedom
        return Limit(
            float(total * (1 + excess * third / second)),
            f"θ₁ + (χ²({confidence:g}; ν) − ν) θ₃ / θ₂, where ν = {freedom:.3g}; {source}",
        )
    base = 1 + NormalDist().inv_cdf(confidence) * h * sqrt(2 * second) + second * h * (h - 1)
    return Limit(
        float(total * base ** (1 / h)),
        f"Jackson–Mudholkar: θ₁(1 + z({confidence:g}) h √(2θ₂) / θ₁ + θ₂ h(h − 1) / θ₁²)^(1/h), "
        f"where h = {h:.3g}; {source}",
    )


def _cube_root_limit(q: Floats, multiple: float, term: str, origin: str) -> Limit:
    """The cube root of a gamma variable is nearly normal (Wilson and Hilferty 1931).

    Where Q is more skewed than a gamma, its third moment gives the floor c that it starts from.
    """
    if len(q) < 3:
        return Limit(nan, "There are too few rows for a Q limit.")
    if not q.any():
        return NO_RESIDUAL
    relative = q / q.mean() - 1
    third = np.mean(relative**3)
    floor = (
        np.clip(q.mean() * (1 - 2 * relative.var() ** 2 / third), 0, q.min()) if third > 0 else 0
    )
    roots = np.cbrt(q - floor)
    centre, spread = roots.mean(), roots.std(ddof=1)
    # Rows that all have the same Q must not be told apart by rounding.
    return Limit(
        float((floor + (centre + multiple * spread) ** 3) * (1 + 1e-9)),
        f"c + (m + {term})³, where c = {floor:.4g}, and m = {centre:.4g} and s = {spread:.4g} "
        f"are the mean and standard deviation of ∛(Q − c) over {len(q):,} {origin} rows",
    )


def _robust_q_limit(model: Model, k: int, q: Floats, inliers: Mask, confidence: float) -> Limit:
    """As in ROBPCA (Hubert, Rousseeuw and Vanden Branden 2005): outliers cannot raise it.

    The fit leans towards its inliers, so their Q is first raised to what it would be for a row
    left out. Otherwise, in a wide table, being left out would be enough to get a row flagged.
    """
    if not np.nansum(q):
        return NO_RESIDUAL
    m = int(inliers.sum())
    optimism = (m + k + 1) / max(m - k - 1, 1)
    if SCALINGS[model.scaling].divides:
        optimism *= (m - 1) / max(m - 3, 1)
    centre, spread = cube_root_bulk(np.where(inliers, q * optimism, q))
    return Limit(
        (centre + NormalDist().inv_cdf(confidence) * spread) ** 3,
        f"(m + z({confidence:g}) s)³, where m = {centre:.4g} and s = {spread:.4g} are the median "
        f"and the scaled MAD of ∛Q, after the Q of the {m:,} inliers is taken × {optimism:.3g}",
    )


def allowing_for_filled_cells(limit: Limit, freedom: int, gaps_a_row: float) -> Limit:
    """A cell filled from the components has no residual, so a complete row's Q is larger."""
    if isnan(limit.value):
        return limit
    factor = freedom / max(freedom - gaps_a_row, 1)
    return Limit(limit.value * factor, f"{limit.formula}; × {factor:.3g} for the filled cells")


def exact_q_limit(model: Model) -> Limit:
    """For new rows, when the fitted ones obey an exact relation among their variables."""
    return Limit(1e-12 * model.total_variance, "rounding error, as every fitted row has Q = 0")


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
    """Benjamini and Hochberg's (1995) adjustment, over all the entries that are not NaN."""
    flat = p.ravel()
    order = np.argsort(flat)[: np.count_nonzero(~np.isnan(flat))][::-1]
    adjusted = np.full(len(flat), nan)
    adjusted[order] = np.minimum.accumulate(flat[order] * len(order) / np.arange(len(order), 0, -1))
    return adjusted.reshape(p.shape)
