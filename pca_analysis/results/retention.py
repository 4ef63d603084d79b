"""How many components to keep: each rule's answer for a fit, and the one to recommend."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pca_core import parallel, retention
from pca_core.cross_validation import CrossValidation, cross_validate
from pca_core.errors import InputError
from pca_core.parallel import ParallelAnalysis
from pca_core.resampling import without
from pca_core.table import weights_or_ones

from ..data.memo import derived
from ..data.notices import counted
from ..model.fit import Fit, Need
from ..preparation.kinds import KINDS

CUMULATIVE_PERCENT = 80
FEWEST_TO_START = 2


@derived
def parallel_analysis(fit: Fit) -> ParallelAnalysis:
    values, model, weights = fit.rows.observed_training, fit.model, fit.rows.weights
    if fit.recipe.encodings:
        return parallel.parallel_analysis_of_levels(values, model, fit.recipe.blocks, weights)
    if centring := fit.recipe.preparation.centring:
        # One row of each group follows from the others, so noise has that many fewer to go by.
        codes = centring.codes(fit.dataset)[fit.rows.fitted[: fit.dataset.n_rows]]
        weights = weights_or_ones(weights, len(values))
        weights = without(weights, np.unique(codes, return_index=True)[1][1:])
    uneven_rows = KINDS[fit.settings.kind].has_depth
    return parallel.parallel_analysis(values, model, weights, uneven_rows=uneven_rows)


@derived
def cross_validation(fit: Fit) -> CrossValidation:
    if fit.recipe.encodings or fit.recipe.preparation.centring:
        others = "its category's other levels" if fit.recipe.encodings else "the rest of its group"
        raise InputError(f"Cross-validation does not apply: {others} give a hidden cell away.")
    return cross_validate(fit.rows.observed_training, fit.model, fit.rows.weights)


@dataclass(frozen=True)
class Rule:
    label: str
    help: str
    count: Callable[[Fit], int]
    needs: Need = "model"


RULES = (
    Rule(
        "Parallel analysis",
        "Components larger than in 95% of tables with unrelated variables.",
        lambda fit: parallel_analysis(fit).keep,
        needs="fitted rows",
    ),
    Rule(
        "Cross-validation",
        "The number, up to 20, that best predicts cells left out of the fit.",
        lambda fit: cross_validation(fit).best,
        needs="fitted rows",
    ),
    Rule(
        "Mean eigenvalue",
        "Components larger than the average one. Tends to keep too many.",
        lambda fit: retention.mean_eigenvalue_rule(fit.model),
    ),
    Rule(
        f"Cumulative {CUMULATIVE_PERCENT}%",
        f"The fewest components that hold {CUMULATIVE_PERCENT}% of the variance.",
        lambda fit: retention.cumulative_rule(fit.model, CUMULATIVE_PERCENT),
    ),
    Rule(
        "Cattell's elbow",
        "Components before the bend in the scree plot.",
        lambda fit: retention.elbow_rule(fit.model),
    ),
    Rule(
        "Broken stick",
        "Components larger than a random split of the variance. Tends to keep few.",
        lambda fit: retention.broken_stick_rule(fit.model),
    ),
)


def recommended_components(fit: Fit) -> int:
    if fit.saved and fit.saved.result.components:
        return fit.saved.result.components
    if not fit.has("fitted rows"):
        return retention.mean_eigenvalue_rule(fit.model)
    return parallel_analysis(fit).keep


def starting_components(fit: Fit) -> int:
    return min(fit.model.rank, max(FEWEST_TO_START, recommended_components(fit)))


def recommendation(fit: Fit) -> str:
    count = recommended_components(fit)
    keep = f"Keep {counted(count, 'component')}"
    if fit.saved:
        return f"The model and its limits were saved with {counted(count, 'component')}."
    if not fit.has("fitted rows"):
        return f"{keep}: with no rows to test, the mean eigenvalue is the best guide."
    if count == 0:
        return "Keep none: no component is larger than unrelated variables give by chance."
    return f"{keep}: by parallel analysis, the rest could be chance."
