"""Every export, declared once. Its module is imported only when it is used."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Export:
    """`module` has a `write(study, file)`. A script has a `language` instead."""

    label: str
    name_ending: str  # follows the data file's name in the name of a download
    module: str = ""
    language: str = ""


EXPORTS = {
    ".xlsx": Export("Excel workbook", "_pca", module="workbook"),
    ".html": Export("Report (HTML)", "_pca", module="report"),
    ".py": Export("Python script", "_pca", language="python"),
    ".R": Export("R script", "_pca", language="r"),
    ".m": Export("MATLAB or Octave script", "_pca", language="matlab"),
    ".json": Export("Model, to score new rows", "_model", module="model_file"),
    ".pca": Export("Project, with its data", "", module="project_file"),
}
