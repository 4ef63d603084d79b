"""A fitted model with the rows and columns that it came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Annotated, TypeVar

import msgspec
import numpy as np
from numpy.typing import NDArray

from pca_core.arrays import Floats, Ints, Mask
from pca_core.correlation import correlation_from_covariance, covariance_matrix
from pca_core.errors import InputError
from pca_core.model import Model
from pca_core.moments import Moments
from pca_core.table import weights_or_ones

from ..cache import remembered
from ..data.dataset import Dataset
from ..data.notices import Notice
from ..data.roles import Roles, take_columns
from ..data.settings import ModelSettings, ResultSettings
from ..preparation.steps import Preparation
from ..results.inference import Limit

Cell = TypeVar("Cell", bound=np.generic)


class Status(IntEnum):
    FITTED = 0
    EXCLUDED = 1
    FILTERED_OUT = 2
    ZERO_WEIGHT = 3
    INCOMPLETE = 4
    NEW = 5

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


class Tail(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """The normal distribution, of a column or of its logarithm, that goes on below its limit."""

    mean: float
    deviation: Annotated[float, msgspec.Meta(gt=0)]
    logarithmic: bool
    smallest: float  # of the detected values; the limit of a cell that states none


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """All that it takes to turn another file's columns into the model's variables."""

    preparation: Preparation
    variables: tuple[str, ...]  # the preparation's outputs that were fitted
    missing_codes: tuple[str, ...]
    below_limit: str
    half_minimums: dict[str, float]
    tails: dict[str, Tail] = {}
    id: str | None = None  # the column that names the rows


@dataclass(frozen=True, eq=False)
class SavedModel:
    """What a model file holds. Its limits belong to its `result`'s components and confidence."""

    recipe: Recipe
    model: Model
    result: ResultSettings
    t_squared_limit: Limit
    q_limit: Limit
    persistence: float | None  # of the fitted rows in their order; see `pca_core.changes`


@dataclass(frozen=True, eq=False)
class Fit:
    """Row arrays cover the dataset's rows and then the new file's, if there is one."""

    dataset: Dataset
    settings: ModelSettings
    roles: Roles
    recipe: Recipe
    model: Model
    values: Floats  # rows x variables, prepared and filled; NaN in a row that cannot be scored
    observed: Floats  # the same, with NaN in the cells that were filled
    status: NDArray[np.int8]
    gaps: Ints  # each row's cells that were missing
    training: Floats | None = None  # the fitted rows of `values`
    row_weights: Floats | None = None  # of the fitted rows
    moments: Moments | None = None  # of the complete table, where the model rests on an estimate
    missing_cells: int = 0
    missing_treatment: str | None = None  # drop, mean or iterative; None if nothing was missing
    notices: tuple[Notice, ...] = ()
    new: Dataset | None = None
    saved: SavedModel | None = None

    @property
    def variables(self) -> tuple[str, ...]:
        return self.recipe.variables

    @cached_property
    def variable_position(self) -> Mapping[str, int]:
        return {name: index for index, name in enumerate(self.variables)}

    @cached_property
    def fitted(self) -> Mask:
        return np.equal(self.status, Status.FITTED)

    @cached_property
    def counted(self) -> Mask:
        """The rows that every statistic describes: those fitted, less a robust fit's outliers."""
        counted = self.fitted.copy()
        counted[self.fitted] = self.model.counted_weights(np.ones(self.fitted.sum())) > 0
        return counted

    @property
    def counted_weights(self) -> Floats | None:
        """Of the counted rows. The robust method takes no weights, so those are the fitted ones."""
        return self.row_weights if self.model.inliers is None else None

    @property
    def imputing_components(self) -> int | None:
        return self.model.imputing_components or None

    @cached_property
    def is_new(self) -> Mask:
        return np.equal(self.status, Status.NEW)

    @property
    def watched(self) -> Mask:
        """The rows that alarms are about: the new ones if there are any, else the fitted ones."""
        return self.is_new if self.is_new.any() else self.fitted

    @property
    def datasets(self) -> tuple[Dataset, ...]:
        return (self.dataset, self.new) if self.new else (self.dataset,)

    @property
    def most_components(self) -> int:
        """How many components the table has room for, whether or not all were computed."""
        model = self.model
        return min(len(self.variables), model.n_rows - 1) if model.n_rows else model.n_components

    @property
    def is_partial(self) -> bool:
        """Whether components with some variance were left uncomputed."""
        return self.model.rank == self.model.n_components < self.most_components

    @property
    def fitted_values(self) -> Floats:
        self.require_fitted_rows()
        assert self.training is not None
        return self.training

    @property
    def fitted_observed(self) -> Floats:
        """The fitted rows with their gaps, for any statistic that must allow for the filling."""
        values = self.fitted_values
        return only_rows(self.observed, self.fitted) if self.gaps[self.fitted].any() else values

    def require_fitted_rows(self) -> None:
        self.require_rows()
        if self.saved:
            raise InputError("This needs the fitted rows, which a model file does not hold.")

    def require_rows(self) -> None:
        if self.dataset.is_matrix:
            raise InputError(
                "This needs the rows themselves, and the file is a covariance or correlation "
                "matrix. Load the table that it came from."
            )


def only_rows(values: NDArray[Cell], rows: Mask) -> NDArray[Cell]:
    """Without a copy when that is all of them."""
    return values if rows.all() else values[rows]


@remembered
def variable_covariances(fit: Fit, chosen: tuple[int, ...] | None = None) -> Floats:
    """Of the chosen variables, by default all, in the data's units and as the model saw them."""
    index = np.arange(len(fit.variables)) if chosen is None else np.array(chosen)
    if fit.dataset.is_matrix:
        places = [fit.dataset.position[fit.variables[j]] for j in index]
        return np.asarray(fit.dataset.numbers[np.ix_(places, places)])
    if fit.moments and fit.moments.covariance is not None:
        return np.asarray(fit.moments.covariance[np.ix_(index, index)])
    values = take_columns(fit.fitted_values, index.tolist())
    weights = fit.model.counted_weights(weights_or_ones(fit.row_weights, len(values)))
    covariance = covariance_matrix(values, weights) * fit.model.inflation
    if fit.moments:
        np.fill_diagonal(covariance, fit.moments.variances[index])
    return np.asarray(covariance)


def variable_correlations(fit: Fit, chosen: tuple[int, ...] | None = None) -> Floats:
    return correlation_from_covariance(variable_covariances(fit, chosen))
