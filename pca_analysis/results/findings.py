"""The result in words: what each kept component stands for, and which rows are odd."""

from collections.abc import Sequence

import numpy as np

from pca_core.arrays import Floats
from pca_core.groups import group_profiles

from ..data.notices import listed
from ..data.settings import DisplaySettings
from ..model.labels import categories, row_name
from .analysis import Analysis
from .associations import associate, tested_groups, tested_numbers
from .clusters import cluster_verdict
from .outliers import diagnose
from .retention import recommendation
from .scales import is_questionnaire, reliability_sentence
from .summary import alarm_count

_MOST_COMPONENTS_DESCRIBED = 20
_NAMED = 3
_NOTABLE_SHARE = 0.2  # of a component's variance
_SHARE_OF_STRONGEST = 0.6  # a variable that loads at least so much is one of the strong


def component_meanings(analysis: Analysis, display: DisplaySettings) -> list[tuple[str, str]]:
    """Each kept component's title, and a sentence that follows on from it."""
    count = min(analysis.n_components, _MOST_COMPONENTS_DESCRIBED)
    variables = analysis.variable_labels
    return [
        (
            analysis.title(j),
            _meaning(analysis.loadings[:, j], variables) + _separation(analysis, j, display),
        )
        for j in range(count)
    ]


def _separation(analysis: Analysis, component: int, display: DisplaySettings) -> str:
    """The metadata that goes with the component most, if it does so strongly and beyond chance."""
    fit = analysis.fit
    if not fit.has("fitted rows") or not (tested_groups(fit) or tested_numbers(fit)):
        return ""
    found = associate(analysis)
    strength = found.strength[:, component]
    shares = np.where(np.array(found.measures) == "r", strength**2, strength)
    shares = np.where(found.adjusted_p[:, component] < 0.05, shares, 0)
    if shares[best := int(shares.argmax())] < _NOTABLE_SHARE:
        return ""
    column = found.names[best]
    if found.measures[best] == "r":
        return f" It follows {column} (r = {strength[best]:.2f})."
    groups, scores = categories(fit, column), analysis.scores([component])[fit.rows.counted]
    means = group_profiles(
        scores, groups.codes[fit.rows.counted], len(groups.categories), fit.rows.counted_weights
    ).means
    high, low = (
        display.group_name(column, groups.categories[int(pick(means))])
        for pick in (np.nanargmax, np.nanargmin)
    )
    return f" It separates {column}: {high} is high and {low} low."


def odd_rows(analysis: Analysis) -> str:
    """How many rows are flagged, and the worst of them."""
    fit, found = analysis.fit, diagnose(analysis)
    flagged = np.flatnonzero(found.outlier & fit.rows.watched)
    worst = flagged[np.argsort(-found.severity[flagged], kind="stable")[:_NAMED]]
    named = [f"{row_name(fit, row, True)} ({found.severity[row]:,.1f}×)" for row in worst.tolist()]
    furthest = f" Furthest, as multiples of the limit: {listed(named)}." if named else ""
    return alarm_count(analysis) + furthest


def other_findings(analysis: Analysis) -> list[str]:
    fit = analysis.fit
    sentences = [] if fit.saved else [recommendation(fit)]
    if is_questionnaire(analysis):
        sentences.append(reliability_sentence(analysis))
    if fit.clustering:
        sentences.append(cluster_verdict(fit.clustering))
    return [*sentences, odd_rows(analysis)] if fit.has("rows") else sentences


def _meaning(loadings: Floats, variables: Sequence[str]) -> str:
    order = np.argsort(-np.abs(loadings), kind="stable")
    strong = order[np.abs(loadings[order]) >= _SHARE_OF_STRONGEST * abs(loadings[order[0]])]
    parts = []
    for verb, sign in (("rises", 1), ("falls", -1)):
        if names := [variables[i] for i in strong if np.sign(loadings[i]) == sign]:
            parts.append(f"{verb} with {listed(names, _NAMED)}")
    return f"{', and '.join(parts)}."
