"""The start of a file as it was typed, with what each row and column was taken for."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import msgspec
import numpy as np
import pyarrow as pa

from ..data.dataset import AnySource, Dataset
from ..data.settings import Role
from .numbers import Kind, read_either_style
from .read import open_table
from .table import RawTable, labels_of

TakenAs = (
    Role | Literal["header", "sample", "measurement", "names", "values", "excluded", "left out"]
)


@dataclass(frozen=True)
class FileLine:
    """A row or a column of the file.

    A long table's rows are each a "measurement", with a column of "names" and one of "values". An
    "excluded" row is in the Dataset but not in the fit.
    """

    number: int  # from 1; 0 for names that a format stores apart from its rows
    taken_as: TakenAs
    why: str = ""
    column: str | None = None  # the Dataset's column that it became
    row: int | None = None  # or its row, from 0


@dataclass(frozen=True)
class FileView:
    cells: list[list[str]]
    rows: list[FileLine]
    columns: list[FileLine]
    missing: frozenset[tuple[int, int]]  # positions in `cells`


def file_view(
    source: AnySource,
    dataset: Dataset,
    most_rows: int,
    most_columns: int,
    roles: Mapping[str, Role] | None = None,
) -> FileView:
    """`roles` are those in effect, if the user has changed the suggested ones.

    A very wide text file shows fewer rows: those that its layout was judged from.
    """
    plan = dataset.plan
    enough = max(most_rows, plan.first_row) + len(plan.left_out) + len(plan.skip_rows)
    table = open_table(source, msgspec.structs.replace(plan, last_row=enough))
    numbers, cells = _typed(table, most_rows, most_columns)
    as_column = {
        number: FileLine(number, role, dataset.reasons.get(name, ""), column=name)
        for name, number in dataset.column_origins.items()
        for role in [(roles or dataset.roles)[name]]
    }
    reach = dataset.row_origins <= max(most_rows, most_columns)
    as_row = {
        number: FileLine(number, "sample", row=row)
        for row in np.flatnonzero(reach).tolist()
        for number in [int(dataset.row_origins[row])]
    }
    transposed = plan.samples_in == "columns"
    by_row, by_column = (as_column, as_row) if transposed else (as_row, as_column)
    rows = [_row(number, by_row, dataset) for number in numbers]
    by_column = by_column | _special_columns(table, dataset)
    columns = [
        by_column.get(number, FileLine(number, "left out", _why_no_column(table, dataset, number)))
        for number in range(1, len(cells[0]) + 1)
    ]
    return FileView(cells, rows, columns, frozenset(_missing(dataset, cells, rows, columns)))


def _typed(table: RawTable, most_rows: int, most_columns: int) -> tuple[list[int], list[list[str]]]:
    if (head := table.head) is None:
        first = table.without_rows(range(most_rows, table.dataset.n_rows + 1)).dataset
        columns = [[name, *labels_of(first, name)] for name in first.columns[:most_columns]]
        return list(range(len(columns[0]))), [list(row) for row in zip(*columns, strict=True)]
    rows = [head.row(at) for at in range(min(most_rows, len(head)))]
    header = (table.plan.header_row or 0) - 1
    if 0 <= header < len(rows) and table.plan.names[0] == "rowname" != rows[header][0]:
        rows[header].insert(0, "")  # R's header is one cell short
    width = min(max(map(len, rows)), most_columns)
    return list(range(1, len(rows) + 1)), [(row + [""] * width)[:width] for row in rows]


def _row(number: int, became: Mapping[int, FileLine], dataset: Dataset) -> FileLine:
    plan, line = dataset.plan, became.get(number)
    if number in (0, plan.header_row, plan.second_header_row):
        return FileLine(number, "header", column=line.column if line else None)
    summary = any(it.row == number for it in plan.summaries)
    if line and not plan.long:
        excluded = summary and line.row is not None
        return FileLine(number, "excluded", "summary figures", row=line.row) if excluded else line
    reasons: dict[int, str] = {it.row: it.why for it in (*plan.left_out, *plan.summaries)}
    if number in plan.skip_rows or number in reasons:
        return FileLine(number, "left out", reasons.get(number, "as you asked"))
    if number > (plan.last_row or number):
        return FileLine(number, "left out", "another table")
    if plan.long and number >= plan.first_row:
        return FileLine(number, "measurement")
    return FileLine(number, "left out", "empty")


def _special_columns(table: RawTable, dataset: Dataset) -> dict[int, FileLine]:
    plan, origins = dataset.plan, table.dataset.column_origins
    parts: dict[str, TakenAs] = {}
    if plan.samples_in == "columns" and plan.label_column:
        parts = {plan.label_column: "names"}
    if plan.long:
        parts = {plan.long[-2]: "names", plan.long[-1]: "values"}
    return {origins[it]: FileLine(origins[it], part) for it, part in parts.items() if it in origins}


def _why_no_column(table: RawTable, dataset: Dataset, number: int) -> str:
    if number not in table.dataset.column_origins.values():
        return "empty"
    if number in dataset.plan.skip_columns:
        return "as you asked"
    return "several values for one sample" if dataset.plan.long else "describes the variables"


def _missing(
    dataset: Dataset, cells: list[list[str]], rows: list[FileLine], columns: list[FileLine]
) -> list[tuple[int, int]]:
    found = []
    for i, down in enumerate(rows):
        for j, across in enumerate(columns):
            row = down.row if across.row is None else across.row
            name = across.column if down.column is None else down.column
            if (down.taken_as, across.taken_as) == ("measurement", "values"):
                codes = (*dataset.plan.missing_codes, *dataset.guessed_codes)
                kind = read_either_style(pa.array([cells[i][j]])).kinds[0]
                absent = kind != Kind.NUMBER or cells[i][j] in codes
            elif row is None or name is None:
                continue
            elif name in dataset.position:
                absent = np.isnan(dataset.numbers[row, dataset.position[name]])
            else:
                absent = dataset.text[name].codes[row] < 0
            if absent:
                found.append((i, j))
    return found
