"""Lesson 2: the whole calculation, one step a sheet."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ..views.scene import Scene
from . import basis, steps_to_factors, steps_to_scores
from .sheet import Sheet


@dataclass(frozen=True)
class Step:
    title: str
    draw: Callable[[Scene], Sheet]


STEPS = {
    "data": Step("Data", steps_to_scores.data),
    "means": Step("Means", steps_to_scores.means),
    "scaled": Step("Scaled", steps_to_scores.scaled),
    "matrix": Step("Matrix", steps_to_scores.covariances),
    "eigen": Step("Eigen", steps_to_scores.eigen),
    "score": Step("Score", steps_to_scores.score),
    "loadings": Step("Loadings", steps_to_factors.loadings),
    "communalities": Step("Communalities", steps_to_factors.communalities),
    "coefficients": Step("Coefficients", steps_to_factors.coefficients),
    "factor-scores": Step("Factor scores", steps_to_factors.factor_scores),
}


def step_name(scene: Scene) -> str:
    first = "matrix" if scene.fit.dataset.is_matrix else "data"
    return str(scene.given["step"]) if scene.given.get("step") in STEPS else first


def current_step(scene: Scene) -> Sheet:
    sheet = STEPS[step_name(scene)].draw(scene)
    return replace(sheet, note=f"{sheet.note} {basis.caveats(scene.analysis)}")
