"""The six lessons of the Learn tab. Each turns a Scene into a Sheet, or says why it cannot."""

from . import compression, eigenfaces, idea, preserved, scaling, steps
from .choosing import row_option
from .lesson import Lesson

LESSONS = {
    "idea": Lesson(
        "The idea",
        idea.turn_a_line,
        options=(idea.across_option, idea.up_option),
        needs="fitted rows",
    ),
    "steps": Lesson("Step by step", steps.current_step),
    "preserved": Lesson("What is preserved", preserved.checks, needs="covariances"),
    "scaling": Lesson(
        "Why scaling matters",
        scaling.change_a_unit,
        options=(scaling.rescaled_option,),
        needs="covariances",
    ),
    "compression": Lesson(
        "Compression", compression.rebuild_a_row, options=(row_option,), needs="rows"
    ),
    "eigenfaces": Lesson(
        "Eigenfaces",
        eigenfaces.rebuild_a_picture,
        options=(eigenfaces.picture_option,),
        needs="rows",
    ),
}

# The options that a slider sets. A sheet holds a frame for every value, so they never redraw it.
SLIDER_KEYS = ("angle", "unit", "k")
