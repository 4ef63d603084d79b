"""Control limits and p-values: the statistics that need a distribution.

scipy is imported inside the functions, so that a command that needs none starts without it.
"""

from math import isnan, nan, sqrt
from statistics import NormalDist
from typing import Literal

import numpy as np

from pca_core.arrays import Floats, Mask
from pca_core.diagnostics import cube_root_bulk
from pca_core.groups import Association
from pca_core.model import Model
from pca_core.scaling import SCALINGS

from ..model.fit import Limit

SMALLEST_P = 1e-300  # stands for any smaller one, which would round to 0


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
    # An outlier takes no part in a robust fit, so every row is judged as a new one.
    robust = kept.inliers is not None
    new_rows, m = new_rows or robust, n if robust else kept.effective_rows or n
    if m - k < (1 if new_rows else 2):
        return Limit(nan, f"{m:.3g} rows are too few for a T² limit with {k} components.")
    if m < n:
        return _weighted_t_squared_limit(k, n, m, confidence, new_rows)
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


def _weighted_t_squared_limit(k: int, n: int, m: float, confidence: float, new_rows: bool) -> Limit:
    """For n rows whose weights make them worth m. A fitted row is taken to have average weight."""
    others = m if new_rows else m - 1
    # The eigenvalues divide by n - 1, which leaves them a little small for m rows.
    value = _prediction_radius(k, others, confidence) * (1 - 1 / n) / (1 - 1 / others)
    formula = (
        f"k(m + 1)(n − 1) / (n(m − k)) × F({confidence:g}; {k}, m − k), n = {n}, k = {k}, "
        f"for m = {others:.4g} effective rows"
    )
    if new_rows:
        return Limit(value, formula)
    return Limit(
        value / (n / (n - 1) + value * n / (n - 1) ** 2),
        f"(n − 1)² L / (n(n − 1 + L)), where L = {formula}",
    )


def _prediction_radius(k: int, n: float, confidence: float) -> float:
    from scipy import special

    return float(k * (n - 1) * (n + 1) / (n * (n - k)) * special.fdtri(k, n - k, confidence))


def widened(limit: Limit, factor: float, reason: str) -> Limit:
    if isnan(limit.value) or not factor > 1:
        return limit
    return Limit(limit.value * factor, f"{limit.formula}; × {factor:.3g} {reason}")


def q_limit(model: Model, k: int, fitted_q: Floats, confidence: float, plain: bool = True) -> Limit:
    """For the fitted rows, whose Q with k of the model's components is `fitted_q`.

    Only for `plain` rows, complete and of equal weight, do the eigenvalues left out describe Q.
    """
    if model.inliers is not None:
        return _robust_q_limit(model, k, fitted_q, model.inliers, confidence)
    if model.total_variance - model.eigenvalues.sum() < 1e-9 * model.total_variance:
        left_out = model.eigenvalues[k : model.rank]
        if not len(left_out):
            return NO_RESIDUAL
        # With few rows for the residual's dimensions, its eigenvalues spread far wider than Q does.
        dimensions = 1 / ((left_out / left_out.sum()) ** 2).sum()
        if plain and (model.n_rows is None or model.n_rows >= 5 * dimensions):
            return _eigenvalue_q_limit(left_out, confidence)
    z = NormalDist().inv_cdf(confidence)
    return _cube_root_limit(fitted_q[~np.isnan(fitted_q)], z, f"z({confidence:g}) s", "fitted")


def observed_limit(
    values: Floats, confidence: float, name: str = "Q", origin: str = "cross-validated"
) -> Limit:
    """The values' own quantile if 5 lie beyond it, else a prediction limit."""
    from scipy import special

    n = len(values)
    if (n + 1) * (1 - confidence) < 5 or not values.any():
        t = float(special.stdtrit(n - 1, confidence)) * sqrt(1 + 1 / max(n, 1))
        term = f"t({confidence:g}; {n - 1}) s √(1 + 1/{n})"
        return _cube_root_limit(values, t, term, origin, name)
    return Limit(
        float(np.quantile(values, confidence, method="weibull")) * (1 + 1e-9),
        f"the {confidence:g} quantile of the {origin} {name} of {n:,} rows",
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


def _cube_root_limit(q: Floats, multiple: float, term: str, origin: str, name: str = "Q") -> Limit:
    """The cube root of a gamma variable is nearly normal (Wilson and Hilferty 1931).

    Where Q is more skewed than a gamma, its third moment gives the floor c that it starts from.
    """
    if len(q) < 3:
        return Limit(nan, f"There are too few rows for a {name} limit.")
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
        f"are the mean and standard deviation of ∛({name} − c) over {len(q):,} {origin} rows",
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


def exact_q_limit(model: Model) -> Limit:
    """For new rows, when the fitted ones obey an exact relation among their variables."""
    return Limit(1e-12 * model.total_variance, "rounding error, as every fitted row has Q = 0")


def factor_score_limit(confidence: float) -> Limit:
    """Either side of 0, for scores of variance 1."""
    tail = (1 + confidence) / 2
    return Limit(NormalDist().inv_cdf(tail), f"± z({tail:g}) of the standard normal distribution")


def ellipse_squared_radius(
    kind: Literal["data", "mean"], n_rows: float, confidence: float
) -> float:
    """Of the ellipse that holds a new row of a group, or its true mean. NaN below 3 rows."""
    if n_rows < 3:
        return nan
    radius = _prediction_radius(2, n_rows, confidence)
    return radius if kind == "data" else radius / (n_rows + 1)


def bartlett_p(statistic: float, degrees_of_freedom: int) -> float:
    from scipy import special

    return max(float(special.chdtrc(degrees_of_freedom, statistic)), SMALLEST_P)


def association_p(association: Association) -> Floats:
    """For each component: the one-way F test of η², or the two-sided t test of r.

    By chance, the share of a sum of squares is Beta in half the two degrees of freedom.
    """
    from scipy import special

    explaining = association.degrees_of_freedom
    remaining = association.n_rows - 1 - explaining
    if min(explaining, remaining) < 1:
        return np.full(len(association.strength), nan)
    p = special.betaincc(explaining / 2, remaining / 2, association.tested_share)
    return np.asarray(np.maximum(p, SMALLEST_P))


def adjusted_p(p: Floats) -> Floats:
    """Benjamini and Hochberg's (1995) adjustment, over all the entries that are not NaN."""
    flat = p.ravel()
    order = np.argsort(flat)[: np.count_nonzero(~np.isnan(flat))][::-1]
    adjusted = np.full(len(flat), nan)
    adjusted[order] = np.minimum.accumulate(flat[order] * len(order) / np.arange(len(order), 0, -1))
    return adjusted.reshape(p.shape)
