"""Every plot, declared once for the page and the report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from pca_core.errors import InputError

from ..data.notices import listed
from ..data.wavelengths import wavelengths
from ..model.fit import Need
from ..results.analysis import Analysis
from . import arrows, bars, causes, data, heatmaps, monitoring, scores, scree
from .options import Option
from .outlines import outline_kind
from .points import left_out_rows
from .scene import Drawing, Offer, Scene

Topic = Literal["overview", "data", "components", "variables", "samples", "outliers"]


@dataclass(frozen=True)
class View:
    """`build` raises InputError to say why it cannot. Only `relevant` views are offered."""

    title: str
    hint: str
    topic: Topic
    build: Callable[[Scene], Drawing]
    options: tuple[Offer, ...] = ()
    needs: Need = "model"
    gesture: str = ""  # what can be done with it in the page, but not in a report
    wide: bool = False
    uses_selection: bool = False
    relevant: Callable[[Analysis], bool] = lambda analysis: True

    def draw(self, scene: Scene) -> Drawing:
        """The drawing, with the groups that were switched off in its legend still off."""
        scene.fit.require(self.needs)
        drawing = self.build(scene)
        for trace in drawing.chart.traces:
            if trace.get("legendgroup") in scene.hidden:
                trace["visible"] = "legendonly"
        return drawing

    def offered(self, scene: Scene) -> list[Option]:
        return scene.offered(self.options) if scene.fit.has(self.needs) else []

    def with_options(self, scene: Scene, typed: Mapping[str, object]) -> Scene:
        """The scene with options as people type them, such as x="PC3". A wrong one is an error."""
        scene.fit.require(self.needs)
        keys = [offer(scene).key for offer in self.options]
        if unknown := [key for key in typed if key not in keys]:
            known = f"Its options are {listed(keys, len(keys))}" if keys else "It has none"
            raise InputError(f"{self.title} has no option {unknown[0]!r}. {known}.")
        for key, offer in zip(keys, self.options, strict=True):
            if key in typed:  # in order, since one choice may settle the next one's list
                scene = replace(scene, given={**scene.given, key: offer(scene).parse(typed[key])})
        return scene


def _is_spectrum(analysis: Analysis) -> bool:
    return analysis.fit.has("rows") and wavelengths(analysis.fit.variables) is not None


def _has_steps(analysis: Analysis) -> bool:
    return (
        analysis.fit.has("rows")
        and analysis.fit.recipe.preparation.changes_values
        and not _is_spectrum(analysis)
    )


def _has_missing(analysis: Analysis) -> bool:
    return analysis.fit.has("rows") and data.has_missing(analysis.fit)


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
        options=(
            *scores.PLANE,
            arrows.biplot_scaling,
            left_out_rows,
            outline_kind,
            arrows.arrow_count,
        ),
        uses_selection=True,
    ),
    "scores-3d": View(
        "3D scores",
        "The rows on three components. Drag to turn the cloud.",
        "overview",
        scores.scores_3d,
        options=(*scores.SPACE, left_out_rows),
        needs="rows",
        wide=True,
        uses_selection=True,
    ),
    "variable-correlations": View(
        "Correlations between variables",
        "Strong colours are variables that repeat each other.",
        "overview",
        heatmaps.between_variables,
        options=(heatmaps.CLUSTERING,),
        needs="covariances",
    ),
    "component-correlations": View(
        "Correlations between components",
        "The same scale. Principal components never repeat each other.",
        "overview",
        heatmaps.between_components,
    ),
    "raw-spectra": View(
        "Spectra as read",
        "One line for each row.",
        "data",
        data.raw_spectra,
        options=(left_out_rows,),
        needs="rows",
        relevant=_is_spectrum,
    ),
    "prepared-spectra": View(
        "Spectra as prepared",
        "The same rows after the steps under Prepare the data.",
        "data",
        data.prepared_spectra,
        options=(left_out_rows,),
        needs="rows",
        relevant=_is_spectrum,
    ),
    "raw-values": View(
        "Values as read",
        "Before the steps under Prepare the data.",
        "data",
        data.raw_values,
        needs="rows",
        relevant=_has_steps,
    ),
    "prepared-values": View(
        "Values as prepared",
        "After those steps, and before scaling.",
        "data",
        data.prepared_values,
        needs="rows",
        relevant=_has_steps,
    ),
    "missing-cells": View(
        "Missing cells",
        "Stripes are gaps that go together, which filling can only guess at.",
        "data",
        data.missing_cells,
        needs="rows",
        wide=True,
        relevant=_has_missing,
    ),
    "parallel-analysis": View(
        "Parallel analysis",
        "Keep the components whose eigenvalue is above what chance gives.",
        "components",
        scree.against_chance,
        needs="fitted rows",
    ),
    "cross-validation": View(
        "Cross-validation",
        "The error in predicting cells left out. It rises once components only fit noise.",
        "components",
        scree.cross_validation_curve,
        needs="fitted rows",
    ),
    "loading-lines": View(
        "Loadings by wavelength",
        "Peaks and troughs are the bands that a component responds to.",
        "variables",
        bars.loading_lines,
        options=(bars.lines_shown,),
        wide=True,
        relevant=_is_spectrum,
    ),
    "correlation-circle": View(
        "Correlation circle",
        "Arrows near the circle are well shown. Those that point the same way correlate.",
        "variables",
        arrows.correlation_circle,
        options=(*scores.PLANE, arrows.arrow_count),
    ),
    "strongest-variables": View(
        "Strongest variables",
        "What a component stands for: the variables that load on it most.",
        "variables",
        bars.strongest_variables,
        options=bars.COMPONENT,
    ),
    "variables-by-components": View(
        "Variables and components",
        "Each variable's correlation with each kept component.",
        "variables",
        heatmaps.variables_by_components,
        options=(heatmaps.SORTING,),
    ),
    "score-plot": View(
        "Score plot",
        "Close points are similar rows.",
        "samples",
        scores.score_plot,
        options=(
            *scores.PLANE,
            scores.shapes,
            scores.FIND,
            left_out_rows,
            outline_kind,
            scores.row_labels,
        ),
        needs="rows",
        gesture="Draw a lasso around some, or click one, to follow them in every plot and table.",
        wide=True,
        uses_selection=True,
    ),
    "associations": View(
        "Metadata and components",
        "A strong cell is a column that drives a component: a treatment, or a batch effect.",
        "samples",
        heatmaps.associations,
        needs="fitted rows",
    ),
    "selection-profile": View(
        "What sets the selection apart",
        "The variables in which the selected rows differ most from the others.",
        "samples",
        bars.selection_profile,
        needs="rows",
        uses_selection=True,
    ),
    "score-matrix": View(
        "Matrix of score plots",
        "Every pair of leading components.",
        "samples",
        scores.score_matrix,
        options=(scores.matrix_size, left_out_rows),
        needs="rows",
        wide=True,
        uses_selection=True,
    ),
    "control-charts": View(
        "Control charts",
        "Single rows pass a limit by chance. A lasting rise in their number is a change.",
        "outliers",
        monitoring.control_charts,
        options=(
            monitoring.charted_rows,
            *monitoring.FACTOR,
            monitoring.time_column,
            left_out_rows,
        ),
        needs="rows",
        gesture="Click a row to see why.",
        wide=True,
        uses_selection=True,
    ),
    "row-causes": View(
        "Is it odd?",
        "The bars are the variables that add most to the row's T² or Q.",
        "outliers",
        causes.row_causes,
        options=(causes.STATISTIC,),
        needs="rows",
        uses_selection=True,
    ),
    "row-values": View(
        "Its values against the others",
        "The variables in which the row is furthest from the centre.",
        "outliers",
        causes.row_values,
        needs="rows",
        uses_selection=True,
    ),
    "influence": View(
        "T² against Q",
        "Far right: extreme, but in the usual pattern. High up: it breaks the pattern.",
        "outliers",
        monitoring.influence,
        options=(left_out_rows,),
        needs="rows",
        wide=True,
        uses_selection=True,
    ),
}
