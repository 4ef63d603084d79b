"""`fit` for a large table. Its Result is that of a saved model, with the table's scores."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from msgspec import structs

from pca_analysis.data.dataset import Dataset, FrameSource, Source
from pca_analysis.data.notices import Notice, counted, listed
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.data.roles import assign_roles, chosen_roles, numeric_variables
from pca_analysis.data.settings import PART_OF, Settings
from pca_analysis.model.fit import ControlLimits, SavedModel
from pca_analysis.model.new_rows import against_saved_model
from pca_analysis.preparation.kinds import MEASUREMENTS
from pca_analysis.preparation.learning import plain_recipe
from pca_analysis.preparation.missing import AFFORDABLE_LOSS
from pca_analysis.preparation.recipe import Recipe
from pca_analysis.reading import read_dataset
from pca_analysis.results import inference
from pca_analysis.results.analysis import analyse
from pca_analysis.results.retention import FEWEST_TO_START
from pca_analysis.study.model_file import write_model
from pca_analysis.study.pipeline import Inputs, Study, run
from pca_core.diagnostics import distances
from pca_core.errors import InputError
from pca_core.model import COMPLETING_COMPONENTS
from pca_core.parallel import parallel_analysis
from pca_core.retention import cumulative_rule

from ..inputs import Given, given_table
from ..result import Result
from . import LargeFit, fit_large, is_folder, large_scores, require_dask

_ALLOWED = (
    "roles",
    "variables",
    "scaling",
    "missing",
    "components",
    "variance",
    "confidence",
    "flip",
)
_ROWS_JUDGED = 10_000


class LargeResult(Result):
    def __init__(
        self,
        study: Study,
        scratch: TemporaryDirectory[str],
        data: Any,
        notices: list[Notice],
        n_incomplete: int,
    ) -> None:
        super().__init__(study, Given(study.inputs.data), scratch)
        self._data, self._notices, self._n_incomplete = data, notices, n_incomplete

    @property
    def scores(self) -> Any:
        """A DataFrame, or for Dask input a collection that is still to be computed."""
        if self._data is None:
            raise InputError("Score a folder with pca-workbench apply MODEL FOLDER --out FILE.")
        scores = large_scores(self._data, self._analysis.kept)
        if isinstance(scores, np.ndarray):
            return pd.DataFrame(scores, columns=self._analysis.kept_names, copy=False)
        return scores

    @property
    def notices(self) -> list[Notice]:
        return self._notices

    def record(self) -> dict[str, Any]:
        used = self._analysis.model.n_rows or 0
        counts = {"rows_read": used + self._n_incomplete, "rows_used": used}
        return super().record() | counts | {"notices": [it.text for it in self.notices]}


def large_result(data: Any, changes: Mapping[str, Any]) -> LargeResult:
    settings = _checked(Settings().changed(changes))
    name, notices = "The table", []
    if is_folder(data):
        require_dask()
        from . import folders

        files = folders.files_in(folder := Path(data).expanduser())
        recipe = _recipe(first := folders.read_part(files[0], settings.read), settings)
        name, notices = folder.resolve().name, folders.first_part_notices(first, recipe)
        data, numbers = None, folders.folder_parts(files, settings.read, recipe)
        del first
    else:
        recipe, data = _of_a_collection(data, settings)
        numbers = data
    scaling, result = settings.model.scaling, settings.result
    wanted = result.components and max(result.components, COMPLETING_COMPONENTS)
    found = fit_large(numbers, "standardize" if scaling == "auto" else scaling, wanted)
    notices = [*_remarks(found, recipe, settings), *notices]
    scratch = TemporaryDirectory(prefix="pca-workbench-")
    model_file = Source(Path(scratch.name) / "model.json", name)
    saved = _saved(found, recipe, settings)
    with model_file.path.open("wb") as file:
        write_model(
            analyse(against_saved_model(saved, None, ReadSettings(), ()), saved.result), file
        )
    looks = Settings(display=settings.display, figure=settings.figure)
    study = run(Inputs(model_file, model=model_file), looks)
    return LargeResult(study, scratch, data, notices, found.n_incomplete)


def _checked(settings: Settings) -> Settings:
    refused = [
        field.replace("_", " ")
        for field, part in PART_OF.items()
        if part in ("model", "result", "made")
        and field not in _ALLOWED
        and settings.value(field) not in (Settings().value(field), MEASUREMENTS)
    ]
    refused += ["filling gaps"] * (settings.model.missing not in ("auto", "drop"))
    refused += ["weights"] * any(role == "weight" for _, role in settings.model.roles)
    if refused:
        raise InputError(
            f"A sparse table or one in parts is fitted without {listed(refused)}, which would need "
            "all of its rows in memory. Fit a sample of the rows for that."
        )
    return structs.replace(settings, model=structs.replace(settings.model, kind=MEASUREMENTS))


def _recipe(first: Dataset, settings: Settings) -> Recipe:
    roles = assign_roles(first, settings.model)
    is_empty = np.isnan(first.numbers).all(axis=0) & (first.n_rows > 0)
    empty = set(np.array(first.numeric)[is_empty]) - chosen_roles(first, settings.model).keys()
    if not (names := [name for name in numeric_variables(first, roles) if name not in empty]):
        raise InputError(f"{first.name} has no column of measurements.")
    return plain_recipe(first, settings.model, roles, names)


def _of_a_collection(data: Any, settings: Settings) -> tuple[Recipe, Any]:
    """With only the columns that it fits."""
    if hasattr(data, "columns"):
        given = given_table(data.partitions[0].compute().iloc[:_ROWS_JUDGED].reset_index(drop=True))
        assert isinstance(given.source, FrameSource)
        first = read_dataset(given.source, ReadSettings(samples_in="rows", content="samples"))
        recipe = structs.replace(_recipe(first, settings), missing_codes=())
        return recipe, data[[given.labels[name] for name in recipe.variables]]
    if data.ndim != 2:
        raise InputError("The array must have rows and columns.")
    names = tuple(f"V{j + 1}" for j in range(data.shape[1]))
    first = Dataset("The array", names, names, np.empty((0, len(names))), {}, {})
    first = replace(first, roles=dict.fromkeys(names, "variable"))
    first = replace(first, column_origins={name: at for at, name in enumerate(names, 1)})
    if (recipe := _recipe(first, settings)).variables != names:
        raise InputError("Every column of a large array is fitted, so slice it first.")
    return recipe, data


def _saved(found: LargeFit, recipe: Recipe, settings: Settings) -> SavedModel:
    model, result = found.model, settings.result
    count = result.components or _standing_out(found)
    if result.variance and not result.components:
        count = cumulative_rule(model, result.variance)
        if model.cumulative_percent[count - 1] < result.variance - 1e-9:
            raise InputError(f"{count} components hold less than that. Ask for a number of them.")
    if count > model.rank:
        raise InputError(f"The table has only {counted(model.rank, 'component')}.")
    q = distances(found.sample, model, count).q
    limits = ControlLimits(
        inference.t_squared_limit(model.leading(count), result.confidence, True),
        inference.observed_limit(q, result.confidence, "Q", "sampled"),
    )
    return SavedModel(recipe, model, structs.replace(result, components=count), limits, None)


def _standing_out(found: LargeFit) -> int:
    """From noise in the sample's shape, which is stricter than that of all rows would be."""
    model = found.model.leading(min(found.model.rank, len(found.sample) - 1))
    return min(max(parallel_analysis(found.sample, model).keep, FEWEST_TO_START), model.rank)


def _remarks(found: LargeFit, recipe: Recipe, settings: Settings) -> list[Notice]:
    model, notices = found.model, []
    if lost := found.n_incomplete:
        total = lost + (model.n_rows or 0)
        if lost > AFFORDABLE_LOSS * total and settings.model.missing != "drop":
            raise InputError(
                f"{lost:,} of {total:,} rows have gaps, and filling them needs all rows in memory. "
                "Ignore the emptiest columns, or set missing to drop."
            )
        notices.append(Notice(f"Left out {counted(lost, 'row')} with missing values.", "warning"))
    if not model.converged:
        notices.append(Notice("The solver stopped before it converged.", "warning"))
    if constant := [recipe.variables[j] for j in np.flatnonzero(model.variances == 0)]:
        notices.append(Notice(f"Constant, and so in no component: {listed(constant)}."))
    return notices
