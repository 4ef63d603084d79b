"""How consistently a set of items measures one thing."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class Reliability:
    """NaN where too few items remain."""

    alpha: float
    alpha_without: Floats  # m: of the other items
    item_rest: Floats  # m: each item's correlation with the sum of the others


@np.errstate(invalid="ignore", divide="ignore")
def cronbach(covariance: Floats) -> Reliability:
    """α = m / (m - 1) × (1 - Σ item variances / the variance of their sum), for m x m items."""
    m, own, with_all = len(covariance), covariance.diagonal(), covariance.sum(axis=0)
    of_rest = with_all.sum() - 2 * with_all + own

    def alpha(count: int, variances: Floats, of_sum: Floats) -> Floats:
        return (count / (count - 1) if count > 1 else np.nan) * (1 - variances / of_sum)

    return Reliability(
        float(alpha(m, own.sum(), with_all.sum())),
        alpha(m - 1, own.sum() - own, of_rest),
        (with_all - own) / np.sqrt(own * of_rest),
    )


def homes(loadings: Floats) -> Ints:
    """The component that each item loads on most, of p x k loadings."""
    return np.asarray(np.abs(loadings).argmax(axis=1))


def against_their_items(loadings: Floats) -> Ints:
    """The components on which most of their own items load negatively."""
    own = homes(loadings)
    return np.flatnonzero(np.bincount(own, np.sign(loadings[np.arange(len(own)), own])) < 0)
