"""A table whose samples are columns, as one row a sample."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pca_core.arrays import Ints
from pca_core.errors import InputError

from ...data.roles import take_columns
from ..table import RawTable, categorical, labels_of, new_places, numbered_names, unique_names


def annotation_rows(table: RawTable) -> dict[int, tuple[str, Sequence[str]]]:
    """Rows of words by their row in the file, as a label and a cell for each numeric column."""
    dataset, cells = table.dataset, table.unreadable
    places = [at for at, name in enumerate(dataset.columns) if name in dataset.position]
    under = [it.row for it in table.plan.left_out if it.why == "under the column names"]
    found: dict[int, tuple[str, Sequence[str]]] = {
        number: (next(filter(None, row[: max(places[0], 1)]), ""), [row[at] for at in places])
        for number, row in zip(under, table.subheadings, strict=False)
        if places
    }
    rows = np.flatnonzero(2 * np.bincount(cells.rows) > len(dataset.numeric))
    labels = dataset.text.get(dataset.columns[0])
    for row in rows[np.isnan(dataset.numbers[rows]).all(axis=1)]:
        own = np.flatnonzero(cells.rows == row)
        words = np.full(len(dataset.numeric), "", object)
        words[cells.columns[own]] = cells.text.take(own).to_pylist()
        label = words[0] if labels is None else labels[row]
        found[int(dataset.row_origins[row])] = (
            label if isinstance(label, str) else "",
            words.tolist(),
        )
    return found


def transposed(table: RawTable) -> RawTable:
    plan, annotations = table.plan, annotation_rows(table)
    table = table.without_rows(annotations)
    dataset = table.dataset
    aside = {plan.label_column, *plan.annotation_columns}
    is_sample = np.array([name not in aside for name in dataset.numeric], bool)
    if not is_sample.any():
        raise InputError("The file has no columns of numbers to take as samples; use its rows.")
    samples, new_row = np.flatnonzero(is_sample).tolist(), new_places(is_sample)
    variables: Sequence[str] = numbered_names(dataset.n_rows)
    if plan.label_column is not None:
        variables = labels_of(dataset, plan.label_column)
    heading = {plan.header_row or 0: ("sample", dataset.numeric)} if table.named else {}
    text = heading | annotations
    names = unique_names([*(label for label, _ in text.values()), *variables])

    def place(rows: Ints, columns: Ints) -> tuple[Ints, Ints]:
        return new_row[columns], rows

    return (
        replace(table, named=plan.label_column is not None)
        .with_cells_moved(place)
        .changed(
            columns=names,
            numeric=names[len(text) :],
            numbers=take_columns(dataset.numbers, samples).T,
            text={
                name: categorical([cells[at] for at in samples])
                for name, (_, cells) in zip(names, text.values(), strict=False)
            },
            annotations={
                name: dict(zip(names[len(text) :], labels_of(dataset, name), strict=True))
                for name in dict.fromkeys([*dataset.text, *plan.annotation_columns])
                if name != plan.label_column
            },
            row_origins=np.array([dataset.column_origins[dataset.numeric[at]] for at in samples]),
            column_origins=dict(zip(names, [*text, *dataset.row_origins.tolist()], strict=True)),
        )
    )
