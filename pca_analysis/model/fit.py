"""A model with names for its variables, and with its rows where it has any."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.clusters import Tree
from pca_core.correlation import correlation_from_covariance, covariance_matrix
from pca_core.errors import InputError
from pca_core.model import Model
from pca_core.moments import Moments
from pca_core.table import weights_or_ones

from ..data.dataset import Dataset
from ..data.memo import derived
from ..data.notices import Notice
from ..data.roles import Roles, take_columns
from ..data.settings import ModelSettings, ResultSettings
from ..preparation.recipe import Recipe
from .rows import Rows

# What a view, table or export can need. A table's fit has them all, a matrix's has the first two,
# and a saved model has the first, the means and any rows that it scored.
Need = Literal["model", "covariances", "means", "rows", "fitted rows"]


@dataclass(frozen=True)
class Limit:
    value: float  # NaN when there is none, and then `formula` says why
    formula: str


@dataclass(frozen=True)
class ControlLimits:
    t_squared: Limit
    q: Limit


@dataclass(frozen=True, eq=False)
class SavedModel:
    """What a model file holds. Its limits belong to its `result`'s components and confidence."""

    recipe: Recipe
    model: Model
    result: ResultSettings
    limits: ControlLimits
    persistence: float | None  # of the fitted rows in their order; see `pca_core.changes`


@dataclass(frozen=True, eq=False)
class Clustering:
    """Of the whole table, even once the fit has been narrowed to some of its clusters."""

    codes: Ints  # for every row; -1 where it has no scores
    distances: Floats  # of every row from its centre
    centres: Floats  # clusters x components; a single one if no clusters were found
    tree: Tree
    evidence: Floats  # see `gap_evidence`

    @property
    def count(self) -> int:
        return len(self.centres)


@dataclass(frozen=True, eq=False)
class Fit:
    dataset: Dataset
    settings: ModelSettings  # with the kind and its preset filled in
    roles: Roles
    recipe: Recipe
    model: Model
    rows: Rows  # the dataset's, and then those of `new`
    moments: Moments | None = None  # of the complete table, where the model rests on an estimate
    missing_cells: int = 0
    missing_treatment: str | None = None  # drop, mean or iterative; None if nothing was missing
    notices: tuple[Notice, ...] = ()
    new: Dataset | None = None
    saved: SavedModel | None = None
    clustering: Clustering | None = None
    clustered: "Fit | None" = None  # the fit that they were found in, if this one keeps only some

    def has(self, need: Need) -> bool:
        if need in ("covariances", "fitted rows") and self.saved:
            return False
        if need == "means":
            return not self.dataset.is_matrix
        return need in ("model", "covariances") or len(self.rows) > 0

    def require(self, need: Need) -> None:
        if not self.has(need):
            wanted = "rows" if need == "rows" else "the fitted rows"
            raise InputError(
                f"This needs {wanted}, which a model file does not hold."
                if self.saved
                else "This needs the rows themselves, and the file is a covariance or correlation "
                "matrix. Load the table that it came from."
            )

    @property
    def variables(self) -> tuple[str, ...]:
        return self.recipe.variables

    @cached_property
    def variable_position(self) -> Mapping[str, int]:
        return {name: index for index, name in enumerate(self.variables)}

    @property
    def imputing_components(self) -> int | None:
        return self.model.imputing_components or None

    @property
    def datasets(self) -> tuple[Dataset, ...]:
        return (self.dataset, self.new) if self.new else (self.dataset,)

    @property
    def most_components(self) -> int:
        """How many components the table has room for, whether or not all were computed."""
        model = self.model
        return min(model.dimensions, model.n_rows - 1) if model.n_rows else model.n_components

    @property
    def is_partial(self) -> bool:
        """Whether components with some variance were left uncomputed."""
        return self.model.rank == self.model.n_components < self.most_components


@derived
def variable_covariances(fit: Fit, chosen: tuple[int, ...] | None = None) -> Floats:
    """Of the chosen variables, by default all, in the data's units and as the model saw them."""
    fit.require("covariances")
    index = np.arange(len(fit.variables)) if chosen is None else np.array(chosen)
    if fit.dataset.is_matrix:
        places = [fit.dataset.position[fit.variables[j]] for j in index]
        return np.asarray(fit.dataset.numbers[np.ix_(places, places)])
    if fit.moments and fit.moments.covariance is not None:
        return np.asarray(fit.moments.covariance[np.ix_(index, index)])
    values = take_columns(fit.rows.training, index.tolist())
    weights = fit.model.counted_weights(weights_or_ones(fit.rows.weights, len(values)))
    covariance = covariance_matrix(values, weights) * fit.model.inflation
    if fit.moments:
        np.fill_diagonal(covariance, fit.moments.variances[index])
    return np.asarray(covariance)


def variable_correlations(fit: Fit, chosen: tuple[int, ...] | None = None) -> Floats:
    return correlation_from_covariance(variable_covariances(fit, chosen))
