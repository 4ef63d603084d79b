"""Every export, declared once."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import BinaryIO

from ..model.fit import Need
from ..study.model_file import write_model
from ..study.pipeline import Study
from ..study.project_file import write_project


@dataclass(frozen=True)
class Export:
    """A script has a `language` in place of `write`."""

    label: str
    name_ending: str  # follows the data file's name in the name of a download
    write: Callable[[Study, BinaryIO], None] | None = None
    language: str = ""
    needs: Need = "model"


FIGURE_KINDS = {".pdf": "pdf", ".svg": "svg", ".png": "png", ".tiff": "tiff", ".tif": "tiff"}
USUAL_PLOT = "biplot"


@dataclass(frozen=True)
class Caption:
    text: str
    left_out: str  # the part of it that says what found no room


def _workbook(study: Study, file: BinaryIO) -> None:
    from .workbook import write_workbook

    write_workbook(study, file)


def _report(study: Study, file: BinaryIO) -> None:
    from .report import write_report

    write_report(study, file)


def _model(study: Study, file: BinaryIO) -> None:
    write_model(study.analysis, file)


EXPORTS = {
    ".xlsx": Export("Excel workbook", "_pca", _workbook),
    ".html": Export("Report", "_pca", _report),
    ".py": Export("Python script", "_pca", language="python", needs="covariances"),
    ".R": Export("R script", "_pca", language="r", needs="covariances"),
    ".m": Export("MATLAB or Octave script", "_pca", language="matlab", needs="covariances"),
    ".json": Export("Model, to score new rows", "_model", _model, needs="means"),
    ".pca": Export("Project, with its data", "", write_project),
}
