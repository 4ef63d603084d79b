"""What part a row takes in a fit."""

from enum import IntEnum
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from pca_core.arrays import Mask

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


def only_rows(values: NDArray[Cell], rows: Mask) -> NDArray[Cell]:
    """Without a copy when that is all of them."""
    return values if rows.all() else values[rows]
