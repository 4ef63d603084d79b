"""How many components to keep. Each rule counts only the components that the model holds."""

import numpy as np

from .model import Model
from .parallel import leading_run

ROUNDING = 1e-12
SCREE_LENGTH = 20


def mean_eigenvalue_rule(model: Model) -> int:
    """Kaiser's rule: the eigenvalues above their mean."""
    return leading_run(model.eigenvalues > model.mean_eigenvalue * (1 + ROUNDING))


def cumulative_rule(model: Model, percent: float) -> int:
    """The fewest components that hold `percent` of the variance; all that it has, if none do."""
    return min(leading_run(model.cumulative_percent < percent * (1 - ROUNDING)) + 1, model.rank)


def elbow_rule(model: Model) -> int:
    """Cattell's rule: those before the point furthest below the chord of the scree plot.

    The chord spans at most 20 eigenvalues, so a truncated fit and a full one agree.
    """
    scree = model.eigenvalues[: min(model.rank + 1, SCREE_LENGTH)]
    sag = np.linspace(scree[0], scree[-1], len(scree)) - scree
    return max(int(np.argmax(sag)), 1)


def broken_stick_rule(model: Model) -> int:
    """Those whose share beats (1/j + ... + 1/m) / m, the j-th piece of a stick broken at random."""
    n_pieces = round(model.total_variance / model.mean_eigenvalue)
    pieces = np.cumsum(1 / np.arange(n_pieces, 0, -1))[::-1] * model.mean_eigenvalue
    count = min(n_pieces, model.n_components)
    return leading_run(model.eigenvalues[:count] > pieces[:count] * (1 + ROUNDING))


def above_residual_noise(model: Model) -> int:
    """Up to the last component that stands clear of the noise that is left after it.

    Noise ends at the Marchenko-Pastur edge, which is doubled since it differs between variables.
    """
    p, values = len(model.mean), model.eigenvalues
    remaining = np.maximum(p - np.arange(1, len(values) + 1), 1)
    noise = (model.total_variance - np.cumsum(values)) / remaining
    edge = noise * (1 + np.sqrt(p / (model.effective_rows or np.inf))) ** 2
    return min(model.rank, int(np.flatnonzero(values > 2 * edge).max(initial=-1)) + 1)
