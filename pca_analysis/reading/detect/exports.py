"""Which known program wrote the table, and the rows that it marks as no measurements."""

import numpy as np

from ...data.dataset import Dataset
from ...data.read_plan import PlannedRow
from ..known_exports import KNOWN_EXPORTS, KnownExport, matching
from ..table import RawTable, labels_of, planned_row

_EDGE = 100  # a program's own columns and rows stand among this many at each end


def plan_export(table: RawTable) -> RawTable:
    dataset, plan = table.dataset, table.plan
    names = (*dataset.columns[:_EDGE], *dataset.columns[-_EDGE:])
    first = dataset.text.get(dataset.columns[0])
    labels = [] if first is None else [*first.categories[:_EDGE], *first.categories[-_EDGE:]]
    known = [
        name
        for name, export in KNOWN_EXPORTS.items()
        if not (export.transposed and (plan.samples_in == "rows" or len(dataset.numeric) < 2))
        if matching(export.signature, names)
        or (not export.signature and matching(export.flagged_labels, labels))
    ]
    found = [it for name in known for it in _flagged(dataset, KNOWN_EXPORTS[name])]
    rows = {it.row: it for it in (*found, *_row_of_codes(dataset))}
    flagged = [] if is_as_given(table) else sorted(rows.keys() - set(plan.keep_rows))
    left_out = (*plan.left_out, *(rows[row] for row in flagged))
    return table.planned(known_export=next(iter(known), None), left_out=left_out)


def _row_of_codes(dataset: Dataset) -> list[PlannedRow]:
    """A first row that is introduced as a list is, such as 'Transform:' above dates."""
    if dataset.n_rows < 2 or (column := dataset.text.get(dataset.columns[0])) is None:
        return []
    first, second = map(str, column[:2])
    if not first.endswith(":") or second.endswith(":"):
        return []
    return [planned_row(dataset.row_origins[0], "of codes for the columns", [first])]


def is_as_given(table: RawTable) -> bool:
    """Whether the table is a caller's own DataFrame, all of whose rows are meant."""
    return table.dataset.file_format == "frame" and table.plan.samples_in == "rows"


def export_of(table: RawTable) -> KnownExport:
    return KNOWN_EXPORTS.get(table.plan.known_export or "", KnownExport(""))


def bookkeeping(table: RawTable) -> list[str]:
    """The program's own columns, in a table whose samples are rows."""
    export = export_of(table)
    return [] if export.transposed else matching(export.annotation, table.dataset.columns)


def _flagged(dataset: Dataset, export: KnownExport) -> list[PlannedRow]:
    if not (export.flagged_labels or export.flag_columns):
        return []
    labels = labels_of(dataset, dataset.columns[0])
    marked = np.isin(labels, matching(export.flagged_labels, labels))
    for name in matching(export.flag_columns, dataset.text):
        marked |= dataset.text[name] == "+"
    return [
        planned_row(dataset.row_origins[row], "flagged by the export", [labels[row]])
        for row in np.flatnonzero(marked)
    ]
