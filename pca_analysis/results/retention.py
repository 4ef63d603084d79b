"""How many components to keep: each rule's answer for a fit, and the one to recommend."""

from collections.abc import Callable
from dataclasses import dataclass

from pca_core import parallel, retention
from pca_core.cross_validation import CrossValidation, cross_validate
from pca_core.parallel import ParallelAnalysis

from ..data.memo import derived
from ..data.notices import counted
from ..model.fit import Fit, Need

CUMULATIVE_PERCENT = 80
FEWEST_TO_START = 2


@derived
def parallel_analysis(fit: Fit) -> ParallelAnalysis:
    return parallel.parallel_analysis(fit.rows.observed_training, fit.model, fit.rows.weights)


@derived
def cross_validation(fit: Fit) -> CrossValidation:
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
