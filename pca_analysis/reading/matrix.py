"""A covariance or correlation matrix given in place of the samples."""

from dataclasses import replace

import numpy as np

from pca_core.errors import InputError

from ..data.dataset import Dataset
from ..data.read_plan import Guess
from .table import RawTable, unique_names


def plan_matrix(table: RawTable) -> RawTable:
    """A matrix is symmetric, or is one triangle of a symmetric matrix."""
    if table.plan.content:
        return table
    dataset = _with_diagonal(table.dataset)
    labels = next(iter(dataset.text.values()), None)
    if fault := _fault(dataset):
        alike = labels is not None and 2 < dataset.n_rows <= len(dataset.numeric)
        if not (alike and labels is not None and set(labels) <= set(dataset.numeric)):
            return table
        return table.planned(Guess("not a matrix", fault))
    labelled = labels is not None and tuple(labels) == dataset.numeric
    correlations = bool(np.allclose(np.diag(dataset.numbers), 1))
    if not (labelled or correlations or dataset.n_rows > 2):
        return table
    kind = "correlation matrix" if correlations else "covariance matrix"
    return table.planned(Guess("matrix", kind), content="matrix")


def as_matrix(table: RawTable) -> RawTable:
    dataset = _with_diagonal(table.dataset)
    if fault := _fault(dataset):
        raise InputError(f"The table is not a covariance or correlation matrix: {fault}.")
    labels = next(iter(dataset.text.values()), None)
    nameless = (_is_numbered(dataset) or not table.named) and dataset.file_format != "frame"
    if labels is not None and nameless:
        given = [label if isinstance(label, str) else "" for label in labels]
        names = unique_names([*dataset.text, *given])
        origins = {name: at for at, name in enumerate(names, 1)}
        dataset = replace(
            dataset, columns=names, numeric=names[len(dataset.text) :], column_origins=origins
        )
    cells = dataset.numbers
    return replace(
        table, dataset=replace(dataset, numbers=np.where(np.isnan(cells), cells.T, cells))
    )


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
    return replace(dataset, numbers=np.where(np.eye(len(cells)), 1, cells))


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
