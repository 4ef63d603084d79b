"""Every export, declared once. Its module is imported only when it is used."""

from dataclasses import dataclass

from ..model.fit import Fit


@dataclass(frozen=True)
class Export:
    """`module` has a `write(study, file)`. A script has a `language` instead."""

    label: str
    name_ending: str  # follows the data file's name in the name of a download
    module: str = ""
    language: str = ""

    def applies_to(self, fit: Fit) -> bool:
        """A saved model has no fit for a script to repeat, and a matrix cannot score rows."""
        if self.language:
            return fit.saved is None
        return not (self.module == "study.model_file" and fit.dataset.is_matrix)


EXPORTS = {
    ".xlsx": Export("Excel workbook", "_pca", module="exports.workbook"),
    ".html": Export("Report", "_pca", module="exports.report"),
    ".py": Export("Python script", "_pca", language="python"),
    ".R": Export("R script", "_pca", language="r"),
    ".m": Export("MATLAB or Octave script", "_pca", language="matlab"),
    ".json": Export("Model, to score new rows", "_model", module="study.model_file"),
    ".pca": Export("Project, with its data", "", module="study.project_file"),
}
