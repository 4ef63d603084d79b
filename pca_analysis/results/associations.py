"""How the columns that were not fitted relate to the components."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from pca_core.arrays import Floats
from pca_core.categories import level_centres
from pca_core.correlation import cross_correlations
from pca_core.errors import InputError
from pca_core.groups import correlation, eta_squared

from ..data.memo import derived
from ..data.roles import take_columns, with_role
from ..model.fit import Fit
from ..model.labels import categories
from ..preparation.ids import is_batch_date
from ..preparation.status import only_rows
from .analysis import Analysis
from .inference import adjusted_p, association_p

NO_METADATA = (
    "There is no metadata to compare: it takes a group, a date or a supplementary number. "
    "Give a column one of those roles, or add a sample sheet."
)


@dataclass(frozen=True)
class Associations:
    """Metadata columns x components in view."""

    names: list[str]
    measures: list[str]  # "η²" or "r"
    strength: Floats
    adjusted_p: Floats


def supplementary_correlations(analysis: Analysis) -> tuple[list[str], Floats]:
    """The supplementary columns, and their correlations with the components in view."""
    fit = analysis.fit
    names = with_role(fit.roles, "supplementary") if fit.has("fitted rows") else []
    if not names:
        return [], np.empty((0, len(analysis.names)))
    dataset = fit.dataset
    values = take_columns(dataset.numbers, [dataset.position[name] for name in names])
    values = only_rows(values, fit.rows.counted[: dataset.n_rows])
    return names, cross_correlations(values, _scores(analysis), fit.rows.counted_weights)


def level_scores(analysis: Analysis, components: Sequence[int], unit: bool = False) -> Floats:
    """For each level of a fitted category, the mean score of its rows."""
    model, levels, index = analysis.model, analysis.fit.recipe.levels, list(components)
    centres = level_centres(analysis.correlations[levels][:, index], model.mean[levels])
    n = model.n_rows or np.inf
    centres *= 1 if analysis.convention.variances_with_n else np.sqrt(1 - 1 / n)
    return (
        centres if unit or analysis.has_unit_scores else centres * np.sqrt(model.eigenvalues[index])
    )


@derived
def associate(analysis: Analysis) -> Associations:
    fit = analysis.fit
    scores, weights = _scores(analysis), fit.rows.counted_weights
    tests, measures = {}, []
    for name in tested_groups(fit):
        tests[name] = eta_squared(scores, categories(fit, name).codes[fit.rows.counted], weights)
        measures.append("η²")
    for name, values in tested_numbers(fit).items():
        tests[name] = correlation(scores, values, weights)
        measures.append("r")
    if not tests:
        raise InputError(NO_METADATA)
    # Centring within groups uses up a row for each group but one.
    centring = fit.recipe.preparation.centring
    lost = len(centring.levels) - 1 if centring else 0
    tests = {name: replace(test, n_rows=test.n_rows - lost) for name, test in tests.items()}
    return Associations(
        list(tests),
        measures,
        np.array([test.strength for test in tests.values()]),
        adjusted_p(np.array([association_p(test) for test in tests.values()])),
    )


def tested_groups(fit: Fit) -> list[str]:
    """Not those that come from the result or the variables, nor the one that was centred within."""
    batches = [name for name in _dates(fit) if is_batch_date(fit.dataset, name)]
    fitted = (
        name
        for name, parts in fit.dataset.crosses.items()
        if any(fit.roles[part] == "variable" for part in parts)
    )
    untested = (*fit.dataset.drawn, *fitted, fit.settings.center_within)
    return [
        it
        for it, role in fit.roles.items()
        if (role == "group" or it in batches) and it not in untested
    ]


def tested_numbers(fit: Fit) -> dict[str, Floats]:
    """The values of the rows that count."""
    groups = {*tested_groups(fit), fit.settings.center_within}
    return {
        name: values[fit.rows.counted[: len(values)]]
        for name, values in _quantities(fit)
        if name not in groups
    }


def _scores(analysis: Analysis) -> Floats:
    return only_rows(analysis.scores(range(len(analysis.names))), analysis.fit.rows.counted)


def _dates(fit: Fit) -> list[str]:
    """Columns of dates, but for those that the user has set aside."""
    chosen = dict(fit.settings.roles)
    return [name for name in fit.dataset.times if chosen.get(name) != "ignored"]


def _quantities(fit: Fit) -> Iterator[tuple[str, Floats]]:
    dataset = fit.dataset
    for name in with_role(fit.roles, "supplementary"):
        yield name, dataset.numbers[:, dataset.position[name]]
    for name in _dates(fit):
        if fit.roles[name] != "id":  # rows in time order are dependent, so a test would mislead
            yield name, (dataset.times[name] - np.datetime64(0, "s")) / np.timedelta64(1, "D")
