"""The way from a file's columns to a model's variables, which new rows take too."""

import msgspec
import numpy as np

from pca_core.arrays import Floats, Ints

from ..data.dataset import Dataset
from ..data.read_settings import ReadSettings
from ..data.roles import take_columns
from .censoring import Tail, with_replacements
from .encoding import Encoding, with_levels
from .sequence import Preparation


class Recipe(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    preparation: Preparation
    variables: tuple[str, ...]  # those of the `candidates` that were fitted
    missing_codes: tuple[str, ...]
    below_limit: str
    half_minimums: dict[str, float]
    tails: dict[str, Tail] = {}
    id: str | None = None  # the column that names the rows
    reading: ReadSettings = ReadSettings()  # such as new names and the order of levels
    last_column: str | None = None  # of the fitted table, to check the width of an array
    kind: str = "measurements"
    encodings: tuple[Encoding, ...] = ()

    @property
    def categories(self) -> tuple[str, ...]:
        return tuple(encoding.column for encoding in self.encodings)

    @property
    def analysis_name(self) -> tuple[str, str]:
        """What a paper calls it, in full and in short."""
        if not self.encodings:
            return "Principal component analysis", "PCA"
        if self.preparation.outputs:
            return "Factor analysis of mixed data", "FAMD"
        return "Multiple correspondence analysis", "MCA"

    @property
    def inputs(self) -> tuple[str, ...]:
        """The columns of a file that the variables are made from."""
        return self.preparation.inputs + self.categories

    @property
    def candidates(self) -> tuple[str, ...]:
        """The prepared numbers, and then the levels."""
        return (
            *self.preparation.outputs,
            *(name for it in self.encodings for name in it.variables),
        )

    @property
    def sources(self) -> list[str]:
        """The column behind each variable."""
        column_of = {name: it.column for it in self.encodings for name in it.variables}
        return [column_of.get(name, name) for name in self.variables]

    @property
    def blocks(self) -> Ints:
        """The number of each variable's column, counted from 0."""
        sources = np.array(self.sources, object)
        return np.cumsum(np.append(False, sources[1:] != sources[:-1]))

    @property
    def columns(self) -> list[str]:
        """What users count as the variables: a category is one, however many levels it has."""
        return list(dict.fromkeys(self.sources))

    @property
    def levels(self) -> slice:
        """Where the levels are among the variables."""
        categories = set(self.categories)
        return slice(sum(name not in categories for name in self.sources), len(self.variables))

    def missing_cells(self, values: Floats) -> Ints:
        """How many of the `columns` each row lacks."""
        if self.encodings:
            values = values[:, np.unique(self.blocks, return_index=True)[1]]
        return np.asarray(np.isnan(values).sum(axis=1))

    def prepared(self, dataset: Dataset) -> Floats:
        """Rows x the preparation's inputs, with NaN for what the file lacks."""
        needed = self.preparation.inputs
        if all(present := [name in dataset.position for name in needed]):
            raw = take_columns(dataset.numbers, [dataset.position[name] for name in needed])
        else:
            raw = np.full((dataset.n_rows, len(needed)), np.nan)
            places = [dataset.position[name] for name in needed if name in dataset.position]
            raw[:, present] = dataset.numbers[:, places]
        raw = with_replacements(
            raw, dataset, needed, self.below_limit, self.half_minimums, self.tails
        )
        return self.preparation.apply(raw, dataset)

    def apply(self, dataset: Dataset) -> Floats:
        """Rows x the model's variables."""
        values = with_levels(
            self.preparation.chosen(self.prepared(dataset)), dataset, self.encodings
        )
        place = {name: index for index, name in enumerate(self.candidates)}
        return take_columns(values, [place[name] for name in self.variables])
