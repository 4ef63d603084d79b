"""The six lessons of the Learn tab. Each turns a Scene into a Sheet, or says why it cannot."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from msgspec import structs

from ..model.fitting import as_if_measured
from ..results.analysis import analyse
from ..views.scene import Scene
from . import compression, eigenfaces, idea, preserved, scaling, steps
from .sheet import Sheet


@dataclass(frozen=True)
class Lesson:
    title: str
    sheet: Callable[[Scene], Sheet]

    def draw(self, scene: Scene) -> Sheet:
        """A lesson works by hand from the table, so it cannot allow for cells that were filled."""
        if scene.fit.moments:
            fit, analysis = as_if_measured(scene.fit), scene.analysis
            count = min(analysis.n_components, fit.model.rank)
            settings = structs.replace(analysis.settings, components=count)
            scene = replace(scene, analysis=analyse(fit, settings))
        return self.sheet(scene)


LESSONS = {
    "idea": Lesson("The idea", idea.turn_a_line),
    "steps": Lesson("Step by step", steps.current_step),
    "preserved": Lesson("What is preserved", preserved.checks),
    "scaling": Lesson("Why scaling matters", scaling.change_a_unit),
    "compression": Lesson("Compression", compression.rebuild_a_row),
    "eigenfaces": Lesson("Eigenfaces", eigenfaces.rebuild_a_picture),
}

# The options that a slider sets. A sheet holds a frame for every value, so they never redraw it.
SLIDER_KEYS = ("angle", "unit", "k")
