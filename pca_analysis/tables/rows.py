"""Tables about the rows. Unless it says otherwise, each lists every row, in the file's order."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from pca_core.arrays import Floats, Ints
from pca_core.contributions import row_contributions, row_cos2

from ..data.dataset import Dataset
from ..data.roles import first_with_role
from ..model.fit import Fit
from ..model.labels import categories, metadata_columns, row_index, row_status
from ..reading.table import number_label
from ..results import outliers
from ..results.analysis import Analysis, fit_scores
from ..results.associations import associate

_CAUSES_NAMED = 3
_CELLS_AT_ONCE = 2_000_000


def scores(analysis: Analysis) -> pd.DataFrame:
    return _with_metadata(analysis, analysis.principal_scores(range(analysis.n_components)))


def factor_scores(analysis: Analysis) -> pd.DataFrame:
    values = analysis.principal_scores(range(analysis.n_components), unit=True)
    return _with_metadata(analysis, values)


def rotated_scores(analysis: Analysis) -> pd.DataFrame:
    analysis.require_rotation()
    values = analysis.scores(range(analysis.n_components))
    return _with_metadata(analysis, values, analysis.kept_names)


def contributions(analysis: Analysis) -> pd.DataFrame:
    fit, count = analysis.fit, analysis.n_components
    values = np.full((len(fit.rows), count), np.nan)
    values[fit.rows.counted] = row_contributions(
        fit_scores(fit, count)[fit.rows.counted], fit.model.leading(count), fit.rows.counted_weights
    )
    return _by_row(analysis, values)


def cos2(analysis: Analysis) -> pd.DataFrame:
    fit = analysis.fit
    return _by_row(analysis, row_cos2(fit.rows.values, fit.model.leading(analysis.n_components)))


def prepared(analysis: Analysis) -> pd.DataFrame:
    return _by_row(analysis, analysis.fit.rows.values, list(analysis.fit.variables))


def diagnostics(analysis: Analysis) -> pd.DataFrame:
    found = outliers.diagnose(analysis)
    columns = {
        "t_squared": found.t_squared,
        "t_squared_limit": found.t_squared_limit,
        "q": found.q,
        "q_limit": found.q_limit,
        "outlier": pd.arrays.BooleanArray(found.outlier, np.isnan(found.t_squared)),
        "status": row_status(analysis.fit),
    }
    table = pd.DataFrame(columns, row_index(analysis.fit))
    return table.rename_axis(f"{table.index.name} (id)") if table.index.name in columns else table


def diagnostics_with_scores(analysis: Analysis) -> pd.DataFrame:
    """Followed by the file's columns that the model does not use."""
    fit, table = analysis.fit, diagnostics(analysis)
    values = analysis.scores(range(analysis.n_components))
    table = _joined(table, pd.DataFrame(values, columns=analysis.kept_names))
    used = set(fit.recipe.inputs)
    others = _as_written(fit, [name for name in fit.dataset.columns if name not in used])
    return _joined(table, others)


def data_with_scores(analysis: Analysis) -> pd.DataFrame:
    fit, judged = analysis.fit, diagnostics(analysis)
    names = [name for name in fit.dataset.columns if name not in fit.dataset.drawn]
    added = pd.DataFrame(
        analysis.scores(range(analysis.n_components)), judged.index, analysis.kept_names
    )
    added = _joined(added, _file_columns(fit, fit.dataset.drawn))
    return _joined(
        _as_written(fit, names), _joined(added, judged[["t_squared", "q", "outlier", "status"]])
    )


def _as_written(fit: Fit, names: Sequence[str]) -> pd.DataFrame:
    """A column of numbers with words or limits among them is handed on as text, to lose none."""
    table, start = _file_columns(fit, names), 0
    for dataset in fit.datasets:
        for name, words in _words_among_numbers(dataset):
            if name in table:
                if table[name].dtype.kind == "f":
                    table[name] = table[name].map(number_label, "ignore").astype("str")
                table.iloc[start + words.index, list(table).index(name)] = words.to_numpy()
        start += dataset.n_rows
    return table


def _words_among_numbers(dataset: Dataset) -> Iterator[tuple[str, pd.Series]]:
    yield from ((name, it) for name, it in dataset.words.items() if name not in dataset.text)
    if below := dataset.below_limit:
        limits = pd.Series([f"<{number_label(it) or 'LOD'}" for it in below.limits], below.rows)
        for at in np.unique(below.columns):
            yield dataset.numeric[at], limits[below.columns == at]


def _file_columns(fit: Fit, names: Sequence[str]) -> pd.DataFrame:
    """As they were read, but for the id, which labels the rows."""
    names = [name for name in names if name != first_with_role(fit.roles, "id")]
    numeric, index = [name for name in names if name not in fit.dataset.text], row_index(fit)
    blocks = [
        pd.DataFrame(it.numbers, columns=it.numeric, copy=False).reindex(columns=numeric)
        for it in fit.datasets
    ]
    text = pd.DataFrame(
        {name: categories(fit, name) for name in names if name in fit.dataset.text},
        range(len(index)),
    )
    table = pd.concat([pd.concat(blocks, ignore_index=True), text], axis=1)[names].set_axis(index)
    return table.rename_axis(_unused(str(index.name), table.rename_axis(None)))


def _joined(table: pd.DataFrame, more: pd.DataFrame) -> pd.DataFrame:
    more = more.rename(columns=lambda name: _unused(name, table)).set_axis(table.index)
    return pd.concat([table, more], axis=1)


def every_row(analysis: Analysis) -> Ints:
    return np.arange(len(analysis.fit.rows.status))


def alarm_rows(analysis: Analysis) -> Ints:
    return np.flatnonzero(outliers.diagnose(analysis).outlier & analysis.fit.rows.watched)


def alarms(analysis: Analysis) -> pd.DataFrame:
    fit, found, rows = analysis.fit, outliers.diagnose(analysis), alarm_rows(analysis)
    table = diagnostics(analysis).iloc[rows].drop(columns="outlier")
    by_q = found.worse_in_q[rows]
    causes: list[str] = []
    step = max(1, _CELLS_AT_ONCE // len(fit.variables))
    for start in range(0, len(rows), step):
        of_t_squared, of_q = outliers.contributions(analysis, rows[start : start + step])
        parts = np.where(by_q[start : start + step, None], of_q, of_t_squared)
        causes += _name_causes(parts, analysis.variable_labels)
    table.insert(0, "worst", np.where(by_q, "Q", "T²"))
    table.insert(1, "causes", causes)
    return table


def associations(analysis: Analysis) -> pd.DataFrame:
    found = associate(analysis)
    names = analysis.names
    values = np.hstack([found.strength, found.adjusted_p])
    columns = names + [f"{name} adjusted p" for name in names]
    table = pd.DataFrame(values, pd.Index(found.names, name="column"), columns)
    table.insert(0, "measure", found.measures)
    return table


def _name_causes(parts: Floats, variables: Sequence[str]) -> list[str]:
    largest = np.argsort(-parts, axis=1)[:, :_CAUSES_NAMED]
    shares = np.take_along_axis(parts, largest, axis=1) / parts.sum(axis=1, keepdims=True)
    return [
        ", ".join(f"{variables[j]} ({s:.0%})" for j, s in zip(top, share, strict=True) if s > 0.005)
        for top, share in zip(largest.tolist(), shares.tolist(), strict=True)
    ]


def _by_row(analysis: Analysis, values: Floats, columns: list[str] | None = None) -> pd.DataFrame:
    columns = columns or analysis.unrotated_names(values.shape[1])
    table = pd.DataFrame(values, row_index(analysis.fit), columns, copy=False)
    table[_unused("status", table)] = row_status(analysis.fit)
    return table


def _with_metadata(
    analysis: Analysis, values: Floats, columns: list[str] | None = None
) -> pd.DataFrame:
    fit, table = analysis.fit, _by_row(analysis, values, columns)
    return _joined(table, _file_columns(fit, metadata_columns(fit)))


def _unused(name: str, table: pd.DataFrame) -> str:
    """`name`, told apart from a column that the table already has."""
    return (
        _unused(f"{name} (2)", table) if name in table.columns or name == table.index.name else name
    )
