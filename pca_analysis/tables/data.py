"""Tables about the file as it was read."""

import numpy as np
import pandas as pd

from pca_core.arrays import Ints
from pca_core.scaling import column_summary

from ..data.dataset import Dataset
from ..data.notices import counted
from ..results.analysis import Analysis

PREVIEW_COLUMNS = 100


def columns(analysis: Analysis) -> pd.DataFrame:
    fit = analysis.fit
    table = _summaries(fit.dataset).copy()
    roles = [fit.roles[name] for name in fit.dataset.columns]
    fitted = set(fit.recipe.columns)
    unfitted = [
        role == "variable" and name not in fitted
        for name, role in zip(fit.dataset.columns, roles, strict=True)
    ]
    table.insert(0, "role", roles)
    table["note"] = table["note"].mask(np.array(unfitted), "not in the fit")
    for heading, labels in fit.dataset.annotations.items():
        table.insert(
            len(table.columns), heading, table.index.map(dict(labels)), allow_duplicates=True
        )
    return table


def file_rows(analysis: Analysis) -> Ints:
    return np.arange(analysis.fit.dataset.n_rows)


def preview(analysis: Analysis) -> pd.DataFrame:
    dataset = analysis.fit.dataset
    cells = {
        name: dataset.text[name]
        if name in dataset.text
        else dataset.numbers[:, dataset.position[name]]
        for name in dataset.columns[:PREVIEW_COLUMNS]
    }
    return pd.DataFrame(cells, pd.RangeIndex(1, dataset.n_rows + 1, name="row"), copy=False)


def _summaries(dataset: Dataset) -> pd.DataFrame:
    table = pd.DataFrame(vars(column_summary(dataset.numbers)), pd.Index(dataset.numeric))
    table = table.reindex(pd.Index(dataset.columns, name="column"))
    notes = dict(dataset.reasons)
    missing = table["missing"].to_dict()
    for name, values in dataset.text.items():
        levels = values.categories
        notes[name] = f"{counted(len(levels), 'value')}: {', '.join(levels[:3])}"
        notes[name] += ", …" * (len(levels) > 3)
        missing[name] = int(values.isna().sum())
    table["missing"] = np.array(list(missing.values()), dtype=np.intp)
    table["note"] = [notes.get(name, "") for name in dataset.columns]
    return table
