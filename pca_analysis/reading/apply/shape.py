"""Gives a table one row a sample, as its plan says."""

from pca_core.errors import InputError

from ..matrix import as_matrix
from ..table import RawTable
from .pivoting import pivoted
from .transposing import transposed
from .values import with_new_labels, without_named_codes


def without_left_out_rows(table: RawTable) -> RawTable:
    table = table.without_rows([*table.plan.skip_rows, *(it.row for it in table.plan.left_out)])
    if not table.dataset.n_rows:
        raise InputError("Every row is left out; bring some back.")
    return table


def reshaped(table: RawTable) -> RawTable:
    plan = table.plan
    if plan.content == "matrix" or plan.long:  # where no sample can stand for a total
        table = table.without_rows([it.row for it in plan.summaries])
    if plan.content == "matrix":
        return as_matrix(table)
    # A code for one column may name one that exists only afterwards.
    if plan.long:
        return without_named_codes(pivoted(with_new_labels(table)))
    if plan.samples_in == "columns":
        return with_new_labels(without_named_codes(transposed(table)))
    return with_new_labels(_with_wording(table))


def _with_wording(table: RawTable) -> RawTable:
    """A row of words under the names, as surveys have their questions, describes the columns."""
    if not table.subheadings:
        return table
    wording = dict(zip(table.dataset.columns, table.subheadings[0], strict=False))
    return table.changed(annotations={"Wording": wording})
