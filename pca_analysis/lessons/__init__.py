"""The six lessons of the Learn tab. Each turns a Scene into a Sheet, or says why it cannot."""

from collections.abc import Callable
from dataclasses import dataclass

from ..views.scene import Scene
from . import compression, eigenfaces, idea, preserved, scaling, steps
from .sheet import Sheet


@dataclass(frozen=True)
class Lesson:
    title: str
    draw: Callable[[Scene], Sheet]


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
