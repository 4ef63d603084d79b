"""Lesson 2: the whole calculation, one step a sheet."""

from dataclasses import replace

from ..views.scene import Scene
from . import basis, steps_to_factors, steps_to_scores
from .choosing import row_option
from .corners import component_option
from .lesson import Lesson
from .sheet import Sheet

STEPS = {
    "data": Lesson("Data", steps_to_scores.data, needs="rows"),
    "means": Lesson("Means", steps_to_scores.means, needs="rows"),
    "scaled": Lesson("Scaled", steps_to_scores.scaled, needs="rows"),
    "matrix": Lesson("Matrix", steps_to_scores.covariances, needs="covariances"),
    "eigen": Lesson("Eigen", steps_to_scores.eigen),
    "score": Lesson(
        "Score", steps_to_scores.score, options=(row_option, component_option), needs="rows"
    ),
    "loadings": Lesson("Loadings", steps_to_factors.loadings),
    "communalities": Lesson("Communalities", steps_to_factors.communalities),
    "coefficients": Lesson("Coefficients", steps_to_factors.coefficients),
    "factor-scores": Lesson(
        "Factor scores", steps_to_factors.factor_scores, options=(component_option,), needs="rows"
    ),
}


def step_name(scene: Scene) -> str:
    first = next(name for name, step in STEPS.items() if scene.fit.has(step.needs))
    return str(scene.given["step"]) if scene.given.get("step") in STEPS else first


def current_step(scene: Scene) -> Sheet:
    sheet = STEPS[step_name(scene)].draw(scene)
    return replace(sheet, note=f"{sheet.note} {basis.caveats(scene.analysis)}")
