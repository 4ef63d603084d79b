"""The ways to a Result: fit a table, score one against a model, or open what was saved."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from pca_analysis.data.dataset import Source
from pca_analysis.data.roles import NUMBERS_ONLY
from pca_analysis.data.settings import Settings
from pca_analysis.study.model_file import is_model
from pca_analysis.study.pipeline import Inputs, Study, read_inputs, run
from pca_analysis.study.project_file import is_project, open_project
from pca_analysis.study.revision import with_exclusions_moved, with_flips_carried
from pca_core.errors import InputError

from .inputs import Given, TableLike, given_table
from .keywords import setting_changes
from .large import is_folder, is_in_parts, is_sparse
from .result import Result

PlotOptions = Mapping[str, Mapping[str, object]]


def fit(
    data: TableLike,
    *,
    metadata: TableLike | None = None,
    new_rows: TableLike | None = None,
    options: PlotOptions | None = None,
    **settings: Any,
) -> Result:
    """Find the principal components of a table.

    Parameters
    ----------
    data : pandas or polars DataFrame, 2-D array, or path
        One row for each sample. Columns of numbers are fitted, and text describes the rows.
        A path may also name a project, whose settings then stand unless they are given.
        For a sparse matrix, a Dask collection or a folder of files, see docs/large-tables.md.
    metadata : DataFrame or path, optional
        A sample sheet, joined by its ids.
    new_rows : DataFrame or path, optional
        Rows to project and check, but not to fit.
    options : dict, optional
        The plots' options in a saved report or project, such as ``{"biplot": {"x": "PC3"}}``.
    **settings
        Any flag of ``pca-workbench run``, with _ for -. These are the most used:

        - components : int. By default, those that parallel analysis finds, and at least two.
        - kind : "auto" (default), "measurements", "counts", "intensities", "species",
          "composition", "spectra" or "questionnaire". It presets the steps and the scaling.
        - scaling : "standardize", "center", "pareto", "range", "robust" or "uncentered"
        - method : "auto" (default), "svd", "eig", "truncated" or "robust"
        - rotation : "none" (default), "varimax", "promax" or "oblimin"
        - missing : "auto" (default), "drop", "mean" or "iterative"
        - transform : a step such as "log", or a list of steps
        - id, group, weights : the name of a column
        - variables, supplementary, ignore : lists of columns

    Returns
    -------
    Result

    Raises
    ------
    InputError
        If the table or a setting cannot be used. The message says why.

    Examples
    --------
    >>> result = fit([[2, 1, 9], [4, 5, 3], [5, 4, 7], [7, 6, 2], [8, 9, 6], [10, 8, 4]])
    >>> result.variance["explained_percent"].round(1).tolist()
    [77.3, 19.8]
    """
    changes = setting_changes(settings)
    if is_sparse(data) or is_in_parts(data) or is_folder(data):
        from .large.results import large_result

        if metadata is not None or new_rows is not None or options:
            raise InputError("A large table takes no sample sheet, new rows or options of plots.")
        return large_result(data, changes)
    given = _named(given_table(data), changes)
    others = _other_tables(given, metadata, new_rows)
    extra = {part: other.source for part, other in others.items()}
    source, scratch = given.source, None
    if isinstance(source, Source) and is_model(source):
        raise InputError(f"{source.path} is a model: use pca-workbench apply {source.path} FILE.")
    if isinstance(source, Source) and is_project(source):
        scratch = TemporaryDirectory(prefix="pca-workbench-")
        stored = open_project(source, Path(scratch.name))
        study = _changed_project(stored, replace(stored.inputs, **extra), changes)  # type: ignore[arg-type]
    else:
        start = _starting_settings(given, changes)
        if given.is_array:  # whose numbers are all measurements, whatever they look like
            start = start.changed({"variables": list(given.labels)})
        study = run(Inputs(source, **extra), start.changed(changes))  # type: ignore[arg-type]
    if "new_rows" in others:
        others["new_rows"].check_width(study.analysis.fit)
    return Result(_with_looks(study, options, changes), given, scratch)


def apply(
    model: str | os.PathLike[str],
    data: TableLike,
    *,
    options: PlotOptions | None = None,
    **settings: Any,
) -> Result:
    """Score a table against a saved model, and check its rows against the model's limits.

    Parameters
    ----------
    model : path
        A model file, from ``result.save("model.json")``.
    data : pandas or polars DataFrame, 2-D array, or path
        Its columns are matched to the model's variables by name.
    options : dict, optional
        As for `fit`.
    **settings
        How to read the file, and the roles of the columns that the model does not use.

    Returns
    -------
    Result

    Examples
    --------
    >>> apply("model.json", "today.csv").table("alarms")  # doctest: +SKIP
    """
    if not isinstance(model, str | os.PathLike):
        raise InputError("Pass the path of a model file. A result takes new rows with `project`.")
    changes = setting_changes(settings)
    given = _named(given_table(data), changes)
    inputs = Inputs(given.source, model=Source.at(Path(model)))
    study = run(inputs, _starting_settings(given, changes).changed(changes))
    given.check_width(study.analysis.fit)
    return Result(_with_looks(study, options, changes), given)


def load(path: str | os.PathLike[str]) -> Result:
    """Open a saved model or project.

    Parameters
    ----------
    path : path
        A model (.json), which has no rows of its own, or a project (.pca).

    Returns
    -------
    Result

    Examples
    --------
    >>> load("model.json").project("today.csv")  # doctest: +SKIP
    """
    source = Source.at(Path(path))
    return (
        fit(path)
        if is_project(source)
        else Result(run(Inputs(source, model=source)), Given(source))
    )


def _changed_project(stored: Study, inputs: Inputs, changes: Mapping[str, Any]) -> Study:
    chosen = stored.settings.changed(changes)
    if chosen.read != stored.settings.read:
        dataset = read_inputs(inputs, chosen.read, stored.cache)
        chosen = with_exclusions_moved(chosen, stored.analysis.fit.dataset, dataset)
        given = changes.keys() & {"exclude", "keep", "where"}  # these speak of the new reading
        chosen = chosen.changed({it: changes[it] for it in given})
    return with_flips_carried(stored, run(inputs, chosen, stored.views, stored.cache), changes)


def _named(given: Given, changes: Mapping[str, Any]) -> Given:
    if any(role == "id" for _, role in changes["+roles"]):
        return given
    return given.named(Settings().changed({**given.read_changes, **changes}).read)


def _other_tables(
    given: Given, metadata: TableLike | None, new_rows: TableLike | None
) -> dict[str, Given]:
    """Where the data's rows go by their index, so do these."""
    others = {}
    if new_rows is not None:
        new = given_table(new_rows, "The new table")
        others["new_rows"] = new.with_index_as_id() if given.id else new
    if metadata is not None:
        others["metadata"] = given_table(metadata, "The sample sheet").as_sheet_of(given)
    return others


def _starting_settings(given: Given, changes: Mapping[str, Any]) -> Settings:
    has_id = any(role == "id" for _, role in changes["+roles"])
    roles = [(given.id, "ignored" if has_id else "id")] if given.id else []
    numeric = [name for name, role in changes["+roles"] if role in (*NUMBERS_ONLY, "variable")]
    orders = given.boolean_orders([*changes.get("variables", []), *numeric])
    return Settings().changed({**given.read_changes, "roles": roles, "level_order": orders})


def _with_looks(study: Study, options: PlotOptions | None, changes: Mapping[str, Any]) -> Study:
    if not options and not any(key.startswith("group_") for key in changes):
        return study
    from .figures import check_typed_style, with_options

    check_typed_style(study, changes)
    return with_options(study, options or {})
