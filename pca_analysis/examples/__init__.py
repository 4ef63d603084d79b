"""The data sets of the start screen, one for each kind of user. `regenerate.py` makes the files."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..data.dataset import Source

DATA = Path(__file__).parent / "data"
_SIMULATED = "Simulated for PCA Workbench."


@dataclass(frozen=True)
class Example:
    title: str
    audience: str
    look_for: str
    credit: str
    source: Source
    settings: Mapping[str, Any] = field(default_factory=dict)  # for `Settings.changed`
    new_rows: Source | None = None


def _source(name: str) -> Source:
    return Source(DATA / name, name)


EXAMPLES: dict[str, Example] = {
    "iris": Example(
        title="Iris flowers",
        audience="First steps",
        look_for="Petal size sets setosa apart along the first component.",
        credit="Measured by E. Anderson, published by R. A. Fisher (1936); via scikit-learn.",
        source=_source("iris.csv"),
    ),
    "wine": Example(
        title="Italian wines",
        audience="Chemical analysis",
        look_for="Three cultivars separate. Switch to centring, and proline alone takes over.",
        credit="M. Forina and others, UCI Machine Learning Repository; via scikit-learn.",
        source=_source("wine.csv"),
    ),
    "penguins": Example(
        title="Palmer penguins",
        audience="Measurements with groups",
        look_for="Gentoos stand apart by build; within each species, the sexes differ in size.",
        credit="K. Gorman and Palmer Station LTER, packaged by A. Horst and A. Hill (CC0).",
        source=_source("penguins.csv"),
    ),
    "wafers": Example(
        title="Ten wafers",
        audience="Textbook example",
        look_for="Small enough to follow by hand: the eigenvalues are 1.769, 0.927 and 0.304.",
        credit="NIST/SEMATECH e-Handbook of Statistical Methods, section 6.5.5.2.",
        source=_source("wafers.csv"),
    ),
    "spectra": Example(
        title="Near-infrared spectra of flour",
        audience="Spectroscopy",
        look_for="Scatter hides the three flours. After SNV, protein and water set them apart.",
        credit=_SIMULATED,
        source=_source("spectra.csv"),
        settings={"kind": "spectra"},
    ),
    "process": Example(
        title="A reactor with a fault",
        audience="Process monitoring",
        look_for="From new row 121, Coolant flow creeps up and Jacket temperature down: watch Q.",
        credit=_SIMULATED,
        source=_source("process.csv"),
        settings={"components": 3, "confidence": 0.99},
        new_rows=_source("process-new.csv"),
    ),
    "questionnaire": Example(
        title="A staff questionnaire",
        audience="Survey research",
        look_for="Varimax sorts 15 items into three themes; reversed items load negatively.",
        credit=_SIMULATED,
        source=_source("questionnaire.csv"),
        settings={"kind": "questionnaire", "components": 3, "rotation": "varimax"},
    ),
    "omics": Example(
        title="Metabolites in two batches",
        audience="Omics",
        look_for="The first component is the batch, not the biology; the treatment is the second.",
        credit=_SIMULATED,
        source=_source("omics.csv"),
        settings={"transform": ["log"], "scaling": "center"},
    ),
    "digits": Example(
        title="Handwritten digits",
        audience="Images",
        look_for="Each component is a picture, and a dozen of them redraw a legible digit.",
        credit="E. Alpaydin and C. Kaynak, UCI Machine Learning Repository; via scikit-learn.",
        source=_source("digits.csv"),
        settings={"scaling": "center", "image_size": [8, 8]},
    ),
}
