"""A fitted model with the rows and columns that it came from."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import msgspec
import numpy as np
from numpy.typing import NDArray

from pca_core.arrays import Floats, Ints, Mask
from pca_core.correlation import correlation_from_covariance, correlation_matrix
from pca_core.errors import InputError
from pca_core.model import Model

from .cache import remembered
from .dataset import Dataset
from .inference import Limit
from .notices import Notice
from .preparation import Preparation
from .roles import Roles
from .settings import ModelSettings, ResultSettings

# A model file keeps at least this many components, and a row's gaps are estimated from as many, so
# that a row gets the same score from a fit and from its saved model.
COMPLETING_COMPONENTS = 20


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


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """All that it takes to turn another file's columns into the model's variables."""

    preparation: Preparation
    variables: tuple[str, ...]  # the preparation's outputs that were fitted
    missing_codes: tuple[str, ...]
    below_limit: str
    half_minimums: dict[str, float]


@dataclass(frozen=True, eq=False)
class SavedModel:
    """What a model file holds. Its limits belong to its `result`'s components and confidence."""

    recipe: Recipe
    model: Model
    result: ResultSettings
    t_squared_limit: Limit
    q_limit: Limit


@dataclass(frozen=True, eq=False)
class Fit:
    """Row arrays cover the dataset's rows and then the new file's, if there is one."""

    dataset: Dataset
    settings: ModelSettings
    roles: Roles
    recipe: Recipe
    model: Model
    values: Floats  # rows x variables, prepared and filled; NaN in a row that cannot be scored
    status: NDArray[np.int8]
    gaps: Ints  # each row's cells that were missing
    training: Floats | None = None  # the fitted rows of `values`
    row_weights: Floats | None = None  # of the fitted rows
    missing_cells: int = 0
    missing_treatment: str | None = None  # drop, mean or iterative; None if nothing was missing
    imputing_components: int | None = None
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


@remembered
def variable_correlations(fit: Fit) -> Floats:
    """Variables x variables, so only for a moderate number of them."""
    if not fit.dataset.is_matrix:
        return correlation_matrix(fit.fitted_values, fit.row_weights)
    index = [fit.dataset.position[name] for name in fit.variables]
    return correlation_from_covariance(fit.dataset.numbers[np.ix_(index, index)])
