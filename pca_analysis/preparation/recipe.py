"""The way from a file's columns to a model's variables, which new rows take too."""

import msgspec
import numpy as np

from pca_core.arrays import Floats

from ..data.dataset import Dataset
from ..data.read_settings import ReadSettings
from ..data.roles import take_columns
from .censoring import Tail, with_replacements
from .steps import Preparation


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    preparation: Preparation
    variables: tuple[str, ...]  # the preparation's outputs that were fitted
    missing_codes: tuple[str, ...]
    below_limit: str
    half_minimums: dict[str, float]
    tails: dict[str, Tail] = {}
    id: str | None = None  # the column that names the rows
    reading: ReadSettings = ReadSettings()  # such as new names and the order of levels
    last_column: str | None = None  # of the fitted table, to check the width of an array

    def apply(self, dataset: Dataset) -> Floats:
        """Rows x the model's variables, with NaN for what the file lacks."""
        needed = self.preparation.inputs
        raw = take_columns(dataset.numbers, [dataset.position.get(name, 0) for name in needed])
        if not all(present := [name in dataset.position for name in needed]):
            raw = np.where(present, raw, np.nan)
        raw = with_replacements(
            raw, dataset, needed, self.below_limit, self.half_minimums, self.tails
        )
        place = {name: index for index, name in enumerate(self.preparation.outputs)}
        return take_columns(self.preparation.apply(raw), [place[name] for name in self.variables])
