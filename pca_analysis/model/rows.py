"""The rows that go with a model: those of its table, and then any new ones."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pca_core.arrays import Floats, Ints, Mask

from ..preparation.status import Status, only_rows


@dataclass(frozen=True, eq=False)
class Rows:
    """A matrix has none, and a saved model has only new ones."""

    values: Floats  # rows x variables, prepared and imputed; NaN in a row that cannot be scored
    observed: Floats  # the same, with NaN in the cells that were imputed
    status: NDArray[np.int8]
    n_missing: Ints  # each row's cells that were missing
    counted: Mask  # those that every statistic describes: the fitted, less a robust fit's outliers
    weights: Floats | None = None  # of the fitted rows, all of which then count

    @classmethod
    def new(cls, values: Floats, observed: Floats, n_missing: Ints) -> "Rows":
        n = len(values)
        return cls(values, observed, np.full(n, Status.NEW, np.int8), n_missing, np.zeros(n, bool))

    @classmethod
    def none(cls, n_variables: int) -> "Rows":
        return cls.new(nothing := np.empty((0, n_variables)), nothing, np.empty(0, np.intp))

    def __len__(self) -> int:
        return len(self.status)

    def followed_by(self, other: "Rows") -> "Rows":
        values = np.concatenate([self.values, other.values])
        is_whole = self.observed is self.values and other.observed is other.values
        return Rows(
            values,
            values if is_whole else np.concatenate([self.observed, other.observed]),
            np.concatenate([self.status, other.status]),
            np.concatenate([self.n_missing, other.n_missing]),
            np.concatenate([self.counted, other.counted]),
            self.weights,
        )

    @cached_property
    def fitted(self) -> Mask:
        return np.equal(self.status, Status.FITTED)

    @cached_property
    def is_new(self) -> Mask:
        return np.equal(self.status, Status.NEW)

    @cached_property
    def scored(self) -> Mask:
        return ~np.isnan(self.values[:, 0])

    @property
    def watched(self) -> Mask:
        """Those that alarms are about: the new ones if there are any, else the fitted ones."""
        return self.is_new if self.is_new.any() else self.fitted

    @property
    def main(self) -> Mask:
        """Those that a plot is about: the fitted ones if there are any, else the new ones."""
        return self.fitted if self.fitted.any() else self.is_new & self.scored

    @property
    def reference(self) -> Mask:
        """Those that a row is compared with."""
        return self.counted if self.counted.any() else self.scored

    @property
    def counted_weights(self) -> Floats | None:
        return None if self.weights is None else self.weights[self.counted[self.fitted]]

    @cached_property
    def training(self) -> Floats:
        """The values of the fitted rows."""
        return self._fitted_part(self.values)

    @property
    def observed_training(self) -> Floats:
        """The same without the imputed cells, for any statistic that must allow for them."""
        return self._fitted_part(self.observed) if self.were_imputed else self.training

    @property
    def were_imputed(self) -> bool:
        """Whether any fitted row had a missing cell."""
        return bool(self.n_missing[self.fitted].any())

    def _fitted_part(self, values: Floats) -> Floats:
        own = len(self) - int(self.is_new.sum())
        return only_rows(values[:own], self.fitted[:own])
