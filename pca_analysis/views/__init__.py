"""Every plot, declared once for the page and the report."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Literal

from pca_core.errors import InputError

from ..data.notices import listed
from ..data.wavelengths import wavelengths
from ..model.fit import Need
from ..results.analysis import Analysis
from ..study.pipeline import Study
from . import (
    arrows,
    bars,
    causes,
    clusters,
    data,
    groups,
    heatmaps,
    monitoring,
    plane,
    scores,
    scree,
    stability,
)
from .finishing import FINISHING
from .options import Option
from .points import left_out_rows
from .scene import Drawing, Offer, Scene

STARTED = "for"  # the option that says which fit a slow card was started for
_CELLS_OF_A_SMALL_TABLE = 200_000

Topic = Literal["overview", "data", "components", "variables", "samples", "groups", "outliers"]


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
    on_demand: str = ""  # the words of the button that starts it, if it is slow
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
        offers = (*self.options, *FINISHING)
        keys = [offer(scene).key for offer in offers]
        if unknown := [key for key in typed if key not in keys]:
            known = f"Its options are {listed(keys, len(keys))}"
            raise InputError(f"{self.title} has no option {unknown[0]!r}. {known}.")
        for key, offer in zip(keys, offers, strict=True):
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


def _is_clustered(analysis: Analysis) -> bool:
    return analysis.fit.clustering is not None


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
        "Close points are similar rows. Each variable rises towards its label.",
        "overview",
        arrows.biplot,
        options=(
            *plane.PLANE,
            arrows.biplot_scaling,
            arrows.arrow_count,
            *plane.row_options(plane.row_labels),
        ),
        uses_selection=True,
    ),
    "scores-3d": View(
        "3D scores",
        "The rows on three components.",
        "overview",
        scores.scores_3d,
        options=(*scores.SPACE, left_out_rows),
        needs="rows",
        gesture="Drag to turn the cloud.",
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
        "Principal components never repeat each other.",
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
        "The same rows after the steps of preparation.",
        "data",
        data.prepared_spectra,
        options=(left_out_rows,),
        needs="rows",
        relevant=_is_spectrum,
    ),
    "raw-values": View(
        "Values as read",
        "Before the steps of preparation.",
        "data",
        data.raw_values,
        needs="rows",
        relevant=_has_steps,
    ),
    "prepared-values": View(
        "Values as prepared",
        "After the steps of preparation, and before scaling.",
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
    "stability": View(
        "Does the picture hold?",
        "The score plot again under other reasonable choices.",
        "components",
        stability.side_by_side,
        needs="fitted rows",
        wide=True,
        on_demand="Try the alternatives",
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
        options=(*plane.PLANE, arrows.arrow_count),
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
        options=(*plane.PLANE, *plane.row_options(plane.row_labels_if_few)),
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
    "cluster-tree": View(
        "Which clusters are there?",
        "Ward's tree of the rows on the kept components. Long branches mark real clusters.",
        "groups",
        clusters.cluster_tree,
        needs="fitted rows",
        relevant=_is_clustered,
    ),
    "cluster-evidence": View(
        "How many clusters?",
        "Any cloud can be cut into parts, but only real clusters have gaps between them.",
        "groups",
        clusters.cluster_evidence,
        needs="fitted rows",
        relevant=_is_clustered,
    ),
    "group-boxes": View(
        "Do the groups differ?",
        "The boxes show one component. The test uses every variable.",
        "groups",
        groups.group_boxes,
        options=(groups.tested_grouping, *groups.COMPONENT),
        needs="fitted rows",
        wide=True,
    ),
    "row-heatmap": View(
        "Heatmap of the rows",
        "Each upright stripe is one sample. Red is above the variable's mean, and blue below.",
        "groups",
        groups.row_heatmap,
        options=(groups.grouping,),
        needs="fitted rows",
        wide=True,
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


def wanted_views(study: Study) -> list[str]:
    """For a report. A slow one is there if it was opened in the page, or the table is small."""
    analysis = study.analysis
    is_small = analysis.fit.rows.values.size <= _CELLS_OF_A_SMALL_TABLE
    return [
        name
        for name, view in VIEWS.items()
        if analysis.fit.has(view.needs)
        and view.relevant(analysis)
        and (not view.on_demand or is_small or study.views.options.get(name, {}).get(STARTED))
    ]
