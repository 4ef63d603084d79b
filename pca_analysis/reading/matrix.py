"""A covariance or correlation matrix given in place of the samples."""

from dataclasses import replace

import numpy as np

from pca_core.errors import InputError

from ..data.dataset import Dataset
from ..data.notices import Fix, Notice
from ..data.read_settings import ReadSettings
from ..data.settings import Role
from .table import RawTable, understanding, unique_names, with_notices


def as_matrix(table: RawTable, settings: ReadSettings) -> Dataset | None:
    """The table as a matrix, if it is symmetric or is one triangle of a symmetric matrix."""
    if settings.content == "samples":
        return None
    dataset = _with_diagonal(table.dataset)
    cells = dataset.numbers
    if fault := _fault(dataset):
        if settings.content == "matrix":
            raise InputError(f"The table is not a covariance or correlation matrix: {fault}.")
        return None
    labels = next(iter(dataset.text.values()), None)
    labelled = labels is not None and tuple(labels) == dataset.numeric
    correlations = bool(np.allclose(np.diag(cells), 1))
    if settings.content is None and not (labelled or correlations or len(cells) > 2):
        return None

    if labels is not None and (_is_numbered(dataset) or not table.named):
        given = [label if isinstance(label, str) else "" for label in labels]
        names = unique_names([*dataset.text, *given])
        dataset = replace(dataset, columns=names, numeric=names[len(dataset.text) :], plain=False)
    roles: dict[str, Role] = dict.fromkeys(dataset.columns, "variable")
    for index, name in enumerate(dataset.text):
        roles[name] = "ignored" if index else "id"
    dataset = replace(
        understanding(dataset, content="matrix", samples_in="rows"),
        numbers=np.where(np.isnan(cells), cells.T, cells),
        roles=roles,
        plain=dataset.plain and not np.isnan(cells).any(),
    )
    if settings.content == "matrix":
        return dataset
    notice = Notice(
        f"The table is symmetric, so it is read as a "
        f"{'correlation' if correlations else 'covariance'} matrix; there are no scores.",
        fixes=(Fix("Read the rows as samples", {"content": "samples"}),),
    )
    return with_notices(dataset, notice)


def near_matrix_notices(table: RawTable, settings: ReadSettings) -> list[Notice]:
    """For a table that is no matrix, though its rows are named as its columns are."""
    dataset = table.dataset
    labels = next(iter(dataset.text.values()), None)
    if settings.content or labels is None or not 2 < dataset.n_rows <= len(dataset.numeric):
        return []
    if not set(labels) <= set(dataset.numeric):
        return []
    text = (
        f"The rows are taken as samples. They have the columns' names, but this is not a "
        f"covariance or correlation matrix: {_fault(_with_diagonal(dataset))}."
    )
    return [Notice(text, "warning")]


def _with_diagonal(dataset: Dataset) -> Dataset:
    """Journals print a dash or nothing for the ones, and may leave out the last, empty column."""
    cells = dataset.numbers
    rows, columns = cells.shape
    short = 2 < columns == rows - 1 and _is_numbered(dataset)
    if short and np.isnan(cells[np.triu_indices(columns)]).all():
        cells, last = np.column_stack([cells, np.full(rows, np.nan)]), str(rows)
        names = *dataset.columns, last
        dataset = replace(dataset, numbers=cells, columns=names, numeric=(*dataset.numeric, last))
    if len(cells) != cells.shape[1] or not np.isnan(np.diag(cells)).all():
        return dataset
    return replace(dataset, numbers=np.where(np.eye(len(cells)), 1, cells), plain=False)


def _is_numbered(dataset: Dataset) -> bool:
    return all(name.rstrip(".") == str(place) for place, name in enumerate(dataset.numeric, 1))


def _fault(dataset: Dataset) -> str | None:
    cells = dataset.numbers
    rows, columns = cells.shape
    if rows != columns or rows < 2:
        return f"it has {rows:,} rows but {columns:,} columns of numbers"
    if not (np.diag(cells) > 0).all():
        return "its diagonal is not all positive"
    spread = np.sqrt(np.diag(cells))
    for row in range(rows):
        across, down = cells[row], cells[:, row]
        name, bound = dataset.numeric[row], spread[row] * spread
        if (np.isnan(across) & np.isnan(down)).any():
            return f"{name} has an empty cell on both sides of the diagonal"
        if (np.abs(across - down) > 1e-3 * bound).any():
            return f"the row and the column of {name} differ"
        if (np.abs(across) > 1.01 * bound).any():
            return f"{name} would have a correlation beyond 1"
    return None
