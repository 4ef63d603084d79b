"""How the columns that were not fitted relate to the components."""

from dataclasses import dataclass

import numpy as np

from pca_core.arrays import Floats
from pca_core.correlation import cross_correlations
from pca_core.errors import InputError
from pca_core.groups import eta_squared

from .analysis import Analysis
from .cache import remembered
from .inference import adjusted_p, correlation_p, eta_squared_p
from .labels import MOST_GROUPS, categories, group_columns
from .roles import having, take_columns


@dataclass(frozen=True)
class Associations:
    """Metadata columns x components in view."""

    names: list[str]
    measures: list[str]  # "η²" or "r"
    strength: Floats
    adjusted_p: Floats


@remembered
def supplementary_correlations(analysis: Analysis) -> tuple[list[str], Floats]:
    """The supplementary columns, and their correlations with the components in view."""
    fit = analysis.fit
    names = having(fit.roles, "supplementary") if fit.training is not None else []
    if not names:
        return [], np.empty((0, len(analysis.names)))
    return names, cross_correlations(_columns(analysis, names), _scores(analysis), fit.row_weights)


@remembered
def associate(analysis: Analysis) -> Associations:
    fit = analysis.fit
    fit.require_fitted_rows()
    scores = _scores(analysis)
    groups = [name for name in group_columns(fit) if fit.roles[name] == "group"]
    numeric, correlations = supplementary_correlations(analysis)
    if not groups and not numeric:
        raise InputError(
            f"There is no metadata to compare: it takes a group of 2 to {MOST_GROUPS} values, or a "
            "supplementary number. Give a column one of those roles, or add a sample sheet."
        )
    tests = [
        eta_squared(scores, categories(fit, name).codes[fit.fitted], fit.row_weights)
        for name in groups
    ]
    counts = (~np.isnan(_columns(analysis, numeric))).sum(axis=0)
    p_values = [eta_squared_p(test) for test in tests]
    p_values += [correlation_p(r, int(n)) for r, n in zip(correlations, counts, strict=True)]
    return Associations(
        groups + numeric,
        ["η²"] * len(groups) + ["r"] * len(numeric),
        np.vstack([*(test.values for test in tests), correlations]),
        adjusted_p(np.array(p_values)),
    )


def _scores(analysis: Analysis) -> Floats:
    return analysis.scores(range(len(analysis.names)))[analysis.fit.fitted]


def _columns(analysis: Analysis, names: list[str]) -> Floats:
    dataset = analysis.fit.dataset
    values = take_columns(dataset.numbers, [dataset.position[name] for name in names])
    return values[analysis.fit.fitted[: dataset.n_rows]]
