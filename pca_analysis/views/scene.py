"""What a view is drawn from, and what it gives back."""

import zlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError

from ..data.notices import Fix, counted
from ..data.packed_rows import unpacked_rows
from ..data.settings import DisplaySettings
from ..model.fit import Fit
from ..model.labels import default_colour
from ..results.analysis import Analysis
from ..study.pipeline import Study
from .chart import Chart
from .options import Option
from .screen import on_screen
from .style import GroupStyle, group_styles
from .theme import Figure


@dataclass(frozen=True)
class Drawing:
    chart: Chart
    note: str = ""
    # Every row's coordinate on each plotly axis ("x", "y2"), so that a lasso finds undrawn rows.
    positions: Mapping[str, Floats] = field(default_factory=dict)
    answer: str = ""  # what the plot shows, in words, to stand above it
    footnote: str = ""  # what a saved figure must say itself, since it has no note
    caption: str = ""  # what else a reader needs who has only the saved figure
    method: str = ""  # formulas, for those who ask
    fixes: tuple[Fix, ...] = ()  # changes of settings that it suggests

    @cached_property
    def figure(self) -> Figure:
        return on_screen(self.chart)


@dataclass(frozen=True)
class Scene:
    analysis: Analysis
    display: DisplaySettings = field(default_factory=DisplaySettings)
    selection: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    given: Mapping[str, Any] = field(default_factory=dict)  # the stored value of each option
    is_printed: bool = False  # so without the marks that only help on a screen

    @classmethod
    def of(cls, study: Study, card: str = "") -> "Scene":
        selection = unpacked_rows(study.views.selection, len(study.analysis.fit.rows))
        options = study.views.options.get(card, {})
        return cls(study.analysis, study.settings.display, selection, options)

    @property
    def fit(self) -> Fit:
        return self.analysis.fit

    @property
    def colour_by(self) -> str | None:
        """The chosen column, the first group if none was chosen, or None for one colour."""
        chosen = self.display.colour_by
        return default_colour(self.fit) if chosen is None else chosen or None

    def styles(self, column: str) -> list[GroupStyle]:
        return group_styles(self.fit, self.display, column)

    @property
    def hidden(self) -> list[str]:
        """The legend groups that the user has switched off."""
        return str(self.given.get("hidden") or "").split()

    def revision(self, *more: object) -> str:
        """A plotly `uirevision`: zoom is kept until the rows move, or one of `more` changes."""
        settings = self.analysis.settings
        rotated = self.analysis.rotation and (settings.rotation, self.analysis.n_components)
        moves = (
            self.fit.dataset.understood,
            self.fit.settings,
            settings.flip,
            settings.convention,
            rotated,
            more,
        )
        return str(zlib.crc32(repr(moves).encode()))

    def chosen(self, offer: "Offer") -> Any:
        return offer(self).value(self.given)

    def offered(self, offers: Iterable["Offer"]) -> list[Option]:
        """The options that leave something to choose."""
        return [option for offer in offers if (option := offer(self)).is_offered]

    def components(self, axes: Sequence["Offer"]) -> list[int]:
        self.require_components(len(axes))
        return [self.chosen(axis) for axis in axes]

    def require_components(self, needed: int) -> None:
        if (existing := len(self.analysis.names)) >= needed:
            return
        variables = self.fit.model.dimensions
        reason = "there are too few rows, or the variables repeat each other exactly"
        if variables == existing:
            reason = (
                f"there is one for each variable, and the fit has {counted(variables, 'variable')}"
            )
        raise InputError(
            f"This plot needs {needed} components, and these data have only {existing}: {reason}."
        )


Offer = Callable[[Scene], Option]  # works out an option's choices and default


def component_axes(*labels: str) -> tuple[Offer, ...]:
    """An option for each axis. Left alone, it takes its own component, or else a free one."""

    def axis(place: int, label: str) -> Offer:
        def offer(scene: Scene) -> Option:
            taken = [scene.chosen(earlier) for earlier in axes[:place]]
            default = next(j for j in (place, *range(place)) if j not in taken)
            choices = dict(enumerate(scene.analysis.names))
            codes = {code: j for j, code in enumerate(scene.analysis.codes)}
            return Option(label.lower(), label, choices, default, aliases=codes)

        return offer

    axes = tuple(axis(place, label) for place, label in enumerate(labels))
    return axes


def fixed(
    key: str, label: str, choices: Mapping[str, str] | None = None, is_minor: bool = False
) -> Offer:
    """An option that is the same for every analysis."""
    return lambda scene: Option(key, label, choices, is_minor=is_minor)
