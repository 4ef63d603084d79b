"""The report: one HTML file that needs nothing else, and can ask for nothing else."""

import base64
import hashlib
import re
from dataclasses import dataclass
from typing import BinaryIO

import msgspec
import numpy as np
import pandas as pd
from plotly.offline import get_plotlyjs

from pca_core.errors import InputError
from pca_core.progress import report

from ..pipeline import Study
from ..summary import finding
from ..tables import TABLES, Table, build_table
from ..views import VIEWS, View, theme
from ..views.scene import Drawing, Scene
from .findings import component_meanings, other_findings
from .methods import methods_paragraph
from .provenance import provenance
from .templating import render

# Each section's topic, its heading, and its tables with the most rows that they show.
_SECTIONS = {
    "overview": ("Overview", {}),
    "data": ("Data", {}),
    "components": ("Components", {"variance": 20, "retention": 10, "adequacy": 4}),
    "variables": ("Variables", {"sorted-loadings": 60, "supplementary": 20}),
    "samples": ("Samples", {"scores": 20}),
    "outliers": ("Outliers", {"alarms": 20}),
}
_MOST_COLUMNS = 11


@dataclass(frozen=True)
class _Plot:
    name: str
    view: View
    drawing: Drawing

    @property
    def hint(self) -> str:
        """How to read the plot, without the invitations to click, which only the page can keep."""
        sentences = re.split(r"(?<=\.) ", self.view.hint)
        return " ".join(text for text in sentences if "click" not in text.lower())


@dataclass(frozen=True)
class _Excerpt:
    table: Table
    header: list[tuple[str, str]]  # each cell is its text and its CSS class
    rows: list[list[tuple[str, str]]]
    note: str


def write(study: Study, file: BinaryIO) -> None:
    analysis, sections = study.analysis, []
    plots = _plots(study)
    for topic, (heading, tables) in _SECTIONS.items():
        own = [plot for plot in plots if plot.view.topic == topic]
        excerpts = [
            found for name, most in tables.items() if (found := _excerpt(study, name, most))
        ]
        if own or excerpts:
            own.sort(key=lambda plot: plot.view.wide)
            sections.append({"topic": topic, "heading": heading, "plots": own, "tables": excerpts})
    figures = {"config": theme.CONFIG, "figures": {p.name: p.drawing.figure for p in plots}}
    scripts = [get_plotlyjs(), render("report.js")]
    page = render(
        "report.html",
        name=study.inputs.data.name,
        finding=finding(analysis),
        meanings=component_meanings(analysis),
        others=other_findings(analysis),
        notices=study.notices,
        sections=sections,
        methods=methods_paragraph(analysis),
        convention=analysis.convention,
        provenance=provenance(study),
        # With no "<" in them, the figures cannot end the element that holds them.
        figures=msgspec.json.encode(figures).decode().replace("<", "\\u003c"),
        scripts=scripts,
        script_hashes=[_digest(script) for script in scripts],
        theme=theme,
    )
    file.write(page.encode())


def _plots(study: Study) -> list[_Plot]:
    plots = []
    for done, (name, view) in enumerate(VIEWS.items()):
        report("Drawing the report", done / len(VIEWS))
        if view.relevant(study.analysis):
            try:
                drawing = view.draw(Scene(study.analysis, study.settings.display))
            except InputError:
                continue
            plots.append(_Plot(name, view, drawing))
    return plots


def _excerpt(study: Study, name: str, most_rows: int) -> _Excerpt | None:
    try:
        whole = build_table(study.analysis, name)
    except InputError:
        return None
    if whole.empty:
        return None
    table, part = TABLES[name], whole.iloc[:most_rows, :_MOST_COLUMNS]
    header = [(str(part.index.name), "text")]
    columns = [[(str(label), "text") for label in part.index]]
    for title, column in part.items():
        is_number = pd.api.types.is_numeric_dtype(column.dtype)
        header.append((str(title).replace("_", " "), "" if is_number else "text"))
        columns.append(_numbers(column, table.dim_below) if is_number else _texts(column))
    cuts = [
        f"{shown:,} of {total:,} {noun}"
        for shown, total, noun in zip(part.shape, whole.shape, ("rows", "columns"), strict=True)
        if shown < total
    ]
    note = f"The first {' and '.join(cuts)}; the workbook and the CSV file hold more." * bool(cuts)
    return _Excerpt(table, header, [list(row) for row in zip(*columns, strict=True)], note)


def _texts(column: pd.Series) -> list[tuple[str, str]]:
    return [("" if pd.isna(value) else str(value), "text") for value in column]


def _numbers(column: pd.Series, dim_below: float) -> list[tuple[str, str]]:
    values = column.to_numpy(float, na_value=np.nan)
    largest = np.nan_to_num(np.abs(values)).max()
    form = ",.3f" if 0.1 <= largest < 1e9 else ".3e"
    if not np.nan_to_num(values % 1).any() and largest < 1e15:
        form = ".0f"
    return [
        (
            "" if np.isnan(value) else format(value, f"z{form}").replace("-", "−"),
            "faint" if abs(value) < dim_below * min(1, largest) else "",
        )
        for value in values
    ]


def _digest(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
