"""What a view is drawn from, and what it gives back."""

import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError

from ..data.notices import counted
from ..data.settings import DisplaySettings
from ..model.fit import Fit
from ..model.labels import default_colour
from ..results.analysis import Analysis
from ..study.pipeline import Study
from ..study.view_state import unpacked_rows

Figure = dict[str, Any]


@dataclass(frozen=True)
class Option:
    """A control that a view asked for, with the value that it was given."""

    key: str
    label: str
    kind: Literal["choice", "text"]
    value: Any
    choices: Mapping[Any, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Drawing:
    figure: Figure
    note: str = ""
    # Every row's coordinate on each plotly axis ("x", "y2"), so that a lasso finds undrawn rows.
    positions: Mapping[str, Floats] = field(default_factory=dict)
    answer: str = ""  # what the plot shows, in words, to stand above it


@dataclass(frozen=True)
class Scene:
    """A view asks for each option where it needs it; the page then shows what was `asked`."""

    analysis: Analysis
    display: DisplaySettings = field(default_factory=DisplaySettings)
    selection: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    given: Mapping[str, Any] = field(default_factory=dict)
    asked: list[Option] = field(default_factory=list)

    @classmethod
    def of(cls, study: Study, card: str = "") -> "Scene":
        selection = unpacked_rows(study.views.selection, len(study.analysis.fit.status))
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

    def choose(self, key: str, label: str, choices: Mapping[Any, str], default: Any = None) -> Any:
        """One key of `choices`: the given one if still on offer, else the default or first."""
        fallback = next(iter(choices)) if default is None else default
        value = next((choice for choice in choices if choice == self.given.get(key)), fallback)
        if len(choices) > 1:
            self.asked.append(Option(key, label, "choice", value, choices))
        return value

    def text(self, key: str, label: str) -> str:
        value = str(self.given.get(key) or "")[:200]
        self.asked.append(Option(key, label, "text", value))
        return value.strip()

    def components(self, *labels: str) -> list[int]:
        """One component for each axis label, starting at the first ones."""
        self.require_components(len(labels))
        choices = dict(enumerate(self.analysis.names))
        return [self.choose(label.lower(), label, choices, j) for j, label in enumerate(labels)]

    def require_components(self, needed: int) -> None:
        if (existing := len(self.analysis.names)) >= needed:
            return
        variables = len(self.fit.variables)
        reason = "there are too few rows, or the variables repeat each other exactly"
        if variables == existing:
            reason = (
                f"there is one for each variable, and the fit has {counted(variables, 'variable')}"
            )
        raise InputError(
            f"This plot needs {needed} components, and these data have only {existing}: {reason}."
        )
