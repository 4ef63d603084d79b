"""The workbook: a summary, a sheet for each table, the settings and the notices."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from typing import Any, BinaryIO

import pandas as pd
import xlsxwriter
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from pca_core.errors import InputError
from pca_core.progress import report

from ..results.summary import finding
from ..study.pipeline import Study
from ..tables import TABLES, ResultTable, build_table
from ..views import theme
from .methods import methods_paragraph
from .provenance import provenance
from .sheet_rows import Body, bounded, pack_with_rows

SHEET_ROWS, SHEET_COLUMNS = 1_048_576, 16_384

_LABEL_WIDTH, _PROSE_WIDTH = 32, 110
_LINE_HEIGHT, _MOST_LINES = 15, 27
_STYLES: dict[str, dict[str, Any]] = {
    "header": {"bold": True, "bg_color": theme.GRID, "bottom": 1},
    "number header": {"bold": True, "bg_color": theme.GRID, "bottom": 1, "align": "right"},
    "label": {"valign": "top"},
    "link": {"valign": "top", "font_color": theme.ACCENT, "underline": 1},
    "prose": {"valign": "top", "text_wrap": True},
    "decimals": {"num_format": "0.0000_)"},
    "scientific": {"num_format": "0.000E+00_)"},
    "faint": {"font_color": "#8a94a1"},
}

Styles = Mapping[str, Format]


@contextmanager
def _book(file: BinaryIO) -> Iterator[tuple[xlsxwriter.Workbook, Styles, dict[int, Body]]]:
    """The bodies of the tables are gathered by their sheet's index, and written last."""
    book, bodies = xlsxwriter.Workbook(outline := BytesIO(), {"in_memory": True}), dict[int, Body]()
    yield book, {name: book.add_format(style) for name, style in _STYLES.items()}, bodies
    book.close()
    pack_with_rows(outline, bodies, file)


def write_sheet(table: pd.DataFrame, about: ResultTable, file: BinaryIO) -> None:
    if not _fits(table):
        raise InputError("The table is too large for a sheet. Save it as CSV or Parquet.")
    with _book(file) as (book, styles, bodies):
        bodies[0] = _lay_out(book.add_worksheet("Data"), styles, about, table)


def write_workbook(study: Study, file: BinaryIO) -> None:
    tables = _applicable_tables(study)
    with _book(file) as (book, styles, bodies):
        _write_summary(book.add_worksheet("Summary"), styles, study, tables)
        for name, table in tables.items():
            if _fits(table):
                sheet = book.add_worksheet(_sheet_name(name))
                bodies[sheet.index] = _lay_out(sheet, styles, TABLES[name], table)
        notices = [(notice.level, notice.text) for notice in study.notices]
        for title, header, lines in (
            ("Settings", ("setting", "value"), provenance(study)),
            ("Notices", ("level", "notice"), notices),
        ):
            _write_pairs(book.add_worksheet(title), styles, 0, header, lines)


def _applicable_tables(study: Study) -> dict[str, pd.DataFrame]:
    tables = {}
    for done, (name, table) in enumerate(TABLES.items()):
        report("Computing the tables", done / len(TABLES))
        if not table.on_demand and table.relevant(study.analysis):
            try:
                tables[name] = build_table(study.analysis, name)
            except InputError:
                continue
    return tables


def _fits(table: pd.DataFrame) -> bool:
    """The header takes a row, and the labels a column."""
    return len(table) < SHEET_ROWS and len(table.columns) < SHEET_COLUMNS


def _sheet_name(name: str) -> str:
    return name.replace("-", " ").capitalize()


def _write_summary(
    sheet: Worksheet, styles: Styles, study: Study, tables: Mapping[str, pd.DataFrame]
) -> None:
    analysis, convention = study.analysis, study.analysis.convention
    about = [
        ("Finding", finding(analysis)),
        ("Methods", methods_paragraph(study)),
        ("Convention", f"{convention.label}. {convention.help}"),
    ]
    sheet.hide_gridlines(2)
    row = _write_pairs(sheet, styles, 0, ("PCA Workbench", study.inputs.data.name), about)
    row = _write_pairs(sheet, styles, row + 1, ("Sheet", "What it holds"), [])
    for name, table in tables.items():
        title, text = _sheet_name(name), TABLES[name].explanation
        if _fits(table):
            sheet.write_url(row, 0, f"internal:'{title}'!A1", styles["link"], title)
        else:
            sheet.write_string(row, 0, title, styles["label"])
            text = (
                f"Left out: {len(table):,} rows by {len(table.columns):,} columns is too large "
                f"for a sheet. Export this table as CSV (--table {name})."
            )
        _write_prose(sheet, styles, row, text)
        row += 1


def _write_pairs(
    sheet: Worksheet,
    styles: Styles,
    row: int,
    header: tuple[str, str],
    lines: Iterable[tuple[str, str]],
) -> int:
    """Two columns of text, from `row` on; returns the next free row."""
    sheet.set_column(0, 0, _LABEL_WIDTH)
    sheet.set_column(1, 1, _PROSE_WIDTH)
    for column, text in enumerate(header):
        sheet.write_string(row, column, bounded(text), styles["header"])
    for label, text in lines:
        row += 1
        sheet.write_string(row, 0, label, styles["label"])
        _write_prose(sheet, styles, row, text)
    return row + 1


def _write_prose(sheet: Worksheet, styles: Styles, row: int, text: str) -> None:
    """Not every spreadsheet fits a row to its wrapped text, so the height is set here."""
    lines = min(len(text) // _PROSE_WIDTH + 1, _MOST_LINES)
    sheet.set_row(row, _LINE_HEIGHT * lines)
    sheet.write_string(row, 1, bounded(text), styles["prose"])


def _lay_out(sheet: Worksheet, styles: Styles, about: ResultTable, table: pd.DataFrame) -> Body:
    columns, formats = [table.index.to_series(), *(column for _, column in table.items())], []
    for place, column in enumerate(columns):
        is_number = pd.api.types.is_numeric_dtype(column.dtype)
        notation = "" if about.has_p_values and _has_tiny(column) else _notation(column)
        formats.append(styles.get(notation))
        sheet.set_column(place, place, _width(column, is_number), formats[-1])
        header = styles["number header" if is_number else "header"]
        sheet.write_string(0, place, bounded(str(column.name)), header)
    sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, len(table), len(table.columns))
    if about.dim_below:
        faint = {"minimum": -about.dim_below, "maximum": about.dim_below, "format": styles["faint"]}
        rule = {"type": "cell", "criteria": "between", **faint}
        sheet.conditional_format(1, 1, len(table), len(table.columns), rule)
    return Body(f"Writing {about.title.lower()}", columns, formats)


def _notation(column: pd.Series) -> str:
    """The style for a column's numbers. Text and whole numbers need none."""
    if not pd.api.types.is_float_dtype(column.dtype) or not (column.abs() % 1 > 0).any():
        return ""
    return "decimals" if 0.01 <= column.abs().max() < 1e7 else "scientific"


def _has_tiny(column: pd.Series) -> bool:
    """A spreadsheet's general format shows such a number in full, where decimals would show 0."""
    return pd.api.types.is_float_dtype(column.dtype) and bool(column.between(0, 1e-4).any())


def _width(column: pd.Series, is_number: bool) -> int:
    sample = [] if is_number else column.iloc[:200].tolist()
    letters = max(len(str(text)) for text in [f"{column.name}   ", *sample])
    return min(max(letters + 2, 13), 80)
