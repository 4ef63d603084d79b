"""Conditions on a column of numbers, such as "age >= 18", that choose the rows to fit."""

import operator
import re
from dataclasses import dataclass

import numpy as np

from pca_core.arrays import Mask
from pca_core.errors import InputError

from .dataset import Dataset, as_amounts
from .roles import require_column

_COMPARISONS = {
    ">=": (operator.ge, "at least"),
    "<=": (operator.le, "at most"),
    ">": (operator.gt, "above"),
    "<": (operator.lt, "below"),
}
_FORM = re.compile(r"(.+?)([<>]=?) *([-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)")


@dataclass(frozen=True)
class Condition:
    column: str
    sign: str
    bound: str  # as it was typed

    @classmethod
    def parse(cls, text: str) -> "Condition":
        if not (parts := _FORM.fullmatch(text.strip())):
            raise InputError(
                f"A condition is a column, one of < <= > >= and a number, as in age >= 18, "
                f"not {text!r}."
            )
        return cls(parts[1].strip(), parts[2], parts[3])

    def __str__(self) -> str:
        return f"{self.column} {self.sign} {self.bound}"

    @property
    def phrase(self) -> str:
        return f"{_COMPARISONS[self.sign][1]} {self.bound}"

    def met_by(self, dataset: Dataset) -> Mask:
        """A row without a value does not meet it."""
        require_column(dataset, self.column)
        if self.column not in dataset.position:
            raise InputError(f"{self.column!r} holds text, so it cannot be {self.phrase}.")
        values = dataset.numbers[:, dataset.position[self.column]]
        if (labels := dataset.text.get(self.column)) is not None:  # its numbers are only ranks
            amounts = as_amounts(labels)
            values = values if np.isnan(amounts).all() else amounts
        met: Mask = _COMPARISONS[self.sign][0](values, float(self.bound))
        return met
