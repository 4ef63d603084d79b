"""The report: one HTML file that needs nothing else, and can ask for nothing else."""

import base64
import hashlib
from contextlib import suppress
from dataclasses import dataclass
from typing import BinaryIO

import msgspec
from plotly.offline import get_plotlyjs

from pca_core.errors import InputError
from pca_core.progress import report

from ..results.findings import component_meanings, other_findings
from ..results.summary import finding
from ..study.pipeline import Study
from ..tables import TABLES
from ..views import VIEWS, View, theme, wanted_views
from ..views.scene import Drawing, Scene
from .excerpts import excerpt
from .methods import methods_paragraph
from .provenance import provenance
from .templating import render

_BESIDE_LOADINGS = {"column-contributions": 40, "reliability": 60, "supplementary": 20}
# Each section's topic, its heading, and its tables with the most rows that they show.
_SECTIONS = {
    "overview": ("Overview", {}),
    "data": ("Data", {}),
    "components": ("Components", {"variance": 20, "retention": 10, "adequacy": 4}),
    "variables": ("Variables", {"sorted-loadings": 60, **_BESIDE_LOADINGS}),
    "samples": ("Samples", {"scores": 20}),
    "groups": ("Groups", {"group-tests": 20, "pairwise-tests": 30, "cluster-summaries": 20}),
    "outliers": ("Outliers", {"alarms": 20}),
}
_ROTATED_TABLES = {
    "variables": {"sorted-loadings": 60, "rotated-correlations": 20, **_BESIDE_LOADINGS},
    "samples": {"rotated-scores": 20},
}


@dataclass(frozen=True)
class _DrawnView:
    name: str
    view: View
    drawing: Drawing


def write_report(study: Study, file: BinaryIO) -> None:
    analysis, sections = study.analysis, []
    plots = _plots(study)
    for topic, (heading, tables) in _SECTIONS.items():
        own = [plot for plot in plots if plot.view.topic == topic]
        if analysis.rotation:
            tables = _ROTATED_TABLES.get(topic, tables)
        excerpts = [
            found
            for name, most in tables.items()
            if TABLES[name].relevant(analysis) and (found := excerpt(analysis, name, most))
        ]
        if own or excerpts:
            own = _paired(own)
            sections.append({"topic": topic, "heading": heading, "plots": own, "tables": excerpts})
    figures = {"config": theme.CONFIG, "figures": {p.name: p.drawing.figure for p in plots}}
    scripts = [get_plotlyjs(), render("report.js")]
    page = render(
        "report.html",
        name=study.inputs.data.name,
        finding=finding(analysis),
        meanings=component_meanings(analysis, study.settings.display),
        others=other_findings(analysis),
        notices=study.notices,
        sections=sections,
        methods=methods_paragraph(study, wanted_views(study)),
        convention=analysis.convention,
        provenance=provenance(study),
        # With no "<" in them, the figures cannot end the element that holds them.
        figures=msgspec.json.encode(figures).decode().replace("<", "\\u003c"),
        scripts=scripts,
        script_hashes=[_digest(script) for script in scripts],
        theme=theme,
    )
    file.write(page.encode())


def _plots(study: Study) -> list[_DrawnView]:
    plots, names = [], wanted_views(study)
    for done, name in enumerate(names):
        report("Drawing the report", done / len(names))
        with suppress(InputError):
            plots.append(_DrawnView(name, VIEWS[name], VIEWS[name].draw(Scene.of(study, name))))
    return plots


def _paired(plots: list[_DrawnView]) -> list[_DrawnView]:
    """The half-width plots together, so that they fill their lines."""
    return sorted(plots, key=lambda plot: plot.view.wide != plots[0].view.wide)


def _digest(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
