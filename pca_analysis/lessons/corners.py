"""The rows, variables and components that the steps have room to show."""

import numpy as np

from pca_core.arrays import Floats, Ints

from ..model.fit import Fit
from ..results.analysis import Analysis, principal_names
from ..views.options import Option
from ..views.scene import Scene
from .numerals import MOST_COLUMNS, MOST_ROWS, matrix
from .sheet import Matrix


def summed_rows(fit: Fit) -> Ints:
    """Those that the steps' sums run over, so that a hand calculation agrees."""
    return np.flatnonzero(fit.rows.main)


def first_rows(fit: Fit) -> Ints:
    return summed_rows(fit)[:MOST_ROWS]


def first_variables(fit: Fit, most: int = MOST_COLUMNS) -> tuple[Ints, list[str]]:
    names = list(fit.variables[:most])
    return np.arange(len(names)), names


def by_component(
    analysis: Analysis, title: str, values: Floats, most: int = MOST_COLUMNS
) -> Matrix:
    """The corner of a matrix with a line for each variable and a column for each component."""
    rank, variables = analysis.model.rank, analysis.fit.variables
    corner = values[:MOST_ROWS, : min(most, rank)]
    names = principal_names(corner.shape[1])
    return matrix(title, variables[:MOST_ROWS], names, corner, (len(variables), rank))


def component_option(scene: Scene) -> Option:
    names = principal_names(scene.analysis.in_view.n_components)
    return Option("component", "Component", dict(enumerate(names, 1)))


def chosen_component(scene: Scene) -> int:
    return int(scene.chosen(component_option)) - 1
