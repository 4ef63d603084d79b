"""Every plot, declared once for the page and the report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from ..data.wavelengths import wavelengths
from ..results.analysis import Analysis
from . import arrows, bars, causes, data, heatmaps, monitoring, scores, scree
from .scene import Drawing, Scene

Topic = Literal["overview", "data", "components", "variables", "samples", "outliers"]


@dataclass(frozen=True)
class View:
    """`draw` raises InputError to say why it cannot. Only `relevant` views are offered."""

    title: str
    hint: str
    topic: Topic
    draw: Callable[[Scene], Drawing]
    gesture: str = ""  # what can be done with it in the page, but not in a report
    wide: bool = False
    uses_selection: bool = False
    relevant: Callable[[Analysis], bool] = lambda analysis: True

    def shown(self, scene: Scene) -> Drawing:
        """The drawing, with the groups that were switched off in its legend still off."""
        drawing = self.draw(scene)
        for trace in drawing.figure["data"]:
            if trace.get("legendgroup") in scene.hidden:
                trace["visible"] = "legendonly"
        return drawing


def _has_rows(analysis: Analysis) -> bool:
    return not analysis.fit.dataset.is_matrix


def _is_spectrum(analysis: Analysis) -> bool:
    return _has_rows(analysis) and wavelengths(analysis.fit.variables) is not None


def _has_gaps(analysis: Analysis) -> bool:
    return _has_rows(analysis) and data.has_gaps(analysis.fit)


VIEWS = {
    "scree": View(
        "Scree plot",
        "Each bar is a component's variance.",
        "overview",
        scree.scree,
        gesture="Click one to keep up to it.",
    ),
    "biplot": View(
        "Biplot",
        "Close points are similar rows. An arrow points to high values of its variable.",
        "overview",
        arrows.biplot,
        uses_selection=True,
    ),
    "scores-3d": View(
        "3D scores",
        "The rows on three components. Drag to turn the cloud.",
        "overview",
        scores.scores_3d,
        wide=True,
        uses_selection=True,
    ),
    "variable-correlations": View(
        "Correlations between variables",
        "Strong colours are variables that repeat each other.",
        "overview",
        heatmaps.between_variables,
    ),
    "component-correlations": View(
        "Correlations between components",
        "The same scale. Principal components never repeat each other.",
        "overview",
        heatmaps.between_components,
    ),
    "raw-spectra": View(
        "Spectra as read", "One line for each row.", "data", data.raw_spectra, relevant=_is_spectrum
    ),
    "prepared-spectra": View(
        "Spectra as prepared",
        "The same rows after the steps under Prepare the data.",
        "data",
        data.prepared_spectra,
        relevant=_is_spectrum,
    ),
    "missing-cells": View(
        "Missing cells",
        "Stripes are gaps that go together, which filling can only guess at.",
        "data",
        data.missing_cells,
        wide=True,
        relevant=_has_gaps,
    ),
    "parallel-analysis": View(
        "Parallel analysis",
        "Keep the components whose eigenvalue is above what chance gives.",
        "components",
        scree.against_chance,
    ),
    "cross-validation": View(
        "Cross-validation",
        "The error in predicting cells left out. It rises once components only fit noise.",
        "components",
        scree.cross_validation_curve,
    ),
    "loading-lines": View(
        "Loadings by wavelength",
        "Peaks and troughs are the bands that a component responds to.",
        "variables",
        bars.loading_lines,
        wide=True,
        relevant=_is_spectrum,
    ),
    "correlation-circle": View(
        "Correlation circle",
        "Arrows near the circle are well shown. Those that point the same way correlate.",
        "variables",
        arrows.correlation_circle,
    ),
    "strongest-variables": View(
        "Strongest variables",
        "What a component stands for: the variables that load on it most.",
        "variables",
        bars.strongest_variables,
    ),
    "variables-by-components": View(
        "Variables and components",
        "Each variable's correlation with each kept component.",
        "variables",
        heatmaps.variables_by_components,
    ),
    "score-plot": View(
        "Score plot",
        "Close points are similar rows.",
        "samples",
        scores.score_plot,
        gesture="Draw a lasso around some, or click one, to follow them in every plot and table.",
        wide=True,
        uses_selection=True,
    ),
    "associations": View(
        "Metadata and components",
        "A strong cell is a column that drives a component: a treatment, or a batch effect.",
        "samples",
        heatmaps.associations,
    ),
    "selection-profile": View(
        "What sets the selection apart",
        "The variables in which the selected rows differ most from the others.",
        "samples",
        bars.selection_profile,
        uses_selection=True,
    ),
    "score-matrix": View(
        "Matrix of score plots",
        "Every pair of leading components.",
        "samples",
        scores.score_matrix,
        wide=True,
        uses_selection=True,
    ),
    "control-charts": View(
        "Control charts",
        "Single rows pass a limit by chance. A lasting rise in their number is a change.",
        "outliers",
        monitoring.control_charts,
        gesture="Click a row to see why.",
        wide=True,
        uses_selection=True,
    ),
    "row-causes": View(
        "Is it odd?",
        "The bars are the variables that add most to the row's T² or Q.",
        "outliers",
        causes.row_causes,
        uses_selection=True,
    ),
    "row-values": View(
        "Its values against the others",
        "The variables in which the row is furthest from the centre.",
        "outliers",
        causes.row_values,
        uses_selection=True,
    ),
    "influence": View(
        "T² against Q",
        "Far right: extreme, but in the usual pattern. High up: it breaks the pattern.",
        "outliers",
        monitoring.influence,
        wide=True,
        uses_selection=True,
    ),
}
