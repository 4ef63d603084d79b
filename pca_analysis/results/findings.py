"""The result in words: what each kept component stands for, and which rows are odd."""

from collections.abc import Sequence

import numpy as np

from pca_core.arrays import Floats

from ..data.notices import listed
from ..model.labels import row_ids
from .analysis import Analysis
from .outliers import diagnose
from .retention import recommendation
from .scales import is_questionnaire, reliability_sentence
from .summary import alarm_count

_MOST_COMPONENTS_DESCRIBED = 20
_NAMED = 5
_SHARE_OF_STRONGEST = 0.6  # a variable that loads at least so much is one of the strong


def component_meanings(analysis: Analysis) -> list[tuple[str, str]]:
    """Each kept component's title, and a sentence that follows on from it."""
    count = min(analysis.n_components, _MOST_COMPONENTS_DESCRIBED)
    variables = analysis.variable_labels
    return [(analysis.title(j), _meaning(analysis.loadings[:, j], variables)) for j in range(count)]


def other_findings(analysis: Analysis) -> list[str]:
    fit = analysis.fit
    sentences = [] if fit.saved else [recommendation(fit)]
    if is_questionnaire(analysis):
        sentences.append(reliability_sentence(analysis))
    if not fit.has("rows"):
        return sentences
    found = diagnose(analysis)
    flagged = np.flatnonzero(
        found.outlier & (fit.rows.is_new if fit.rows.is_new.any() else fit.rows.fitted)
    )
    worst = flagged[np.argsort(-found.severity[flagged], kind="stable")[:_NAMED]]
    named = [
        f"{label} ({found.severity[row]:,.1f}×)"
        for label, row in zip(row_ids(fit, worst), worst, strict=True)
    ]
    furthest = f" Furthest out, as a multiple of the limit: {listed(named)}." if named else ""
    return [*sentences, alarm_count(analysis) + furthest]


def _meaning(loadings: Floats, variables: Sequence[str]) -> str:
    order = np.argsort(-np.abs(loadings), kind="stable")
    strong = order[np.abs(loadings[order]) >= _SHARE_OF_STRONGEST * abs(loadings[order[0]])]
    parts = []
    for verb, sign in (("rises", 1), ("falls", -1)):
        if names := [variables[i] for i in strong if np.sign(loadings[i]) == sign]:
            parts.append(f"{verb} with {listed(names, _NAMED)}")
    return f"{'; it '.join(parts)}."
