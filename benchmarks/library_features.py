"""Every feature of the library, taken from the tables that declare them."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any, get_args

import numpy as np

from pca_analysis.data.dataset import Source
from pca_analysis.data.memo import Memo
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.data.settings import Settings
from pca_analysis.exports import EXPORTS, download, table_download, write_output
from pca_analysis.study.choices import CHOICES
from pca_analysis.study.pipeline import Inputs, read_inputs, run
from pca_analysis.tables import TABLES, build_table
from pca_analysis.tables.rows import diagnostics_with_scores
from pca_analysis.views import VIEWS
from pca_analysis.views.scene import Scene

from .inputs import WRITERS, Variant, table_file
from .measuring import Shape, Skipped

Work = Callable[[], object]
# Given a shape and a scratch folder, does what comes first and returns the work to time.
Feature = Callable[[Shape, Path], Work]

_FIT_SETTINGS: dict[str, Variant] = {
    "method": "plain",
    "scaling": "plain",
    "transform": "spectra",
    "missing": "gaps",
}
_TABLE_NEEDS: dict[str, dict[str, Any]] = {
    "rotated-loadings": {"rotation": "varimax"},
    "rotated-scores": {"rotation": "varimax"},
    "supplementary": {"roles": [("v1", "supplementary")]},
}


def library_features() -> dict[str, Feature]:
    return {
        **{f"read {ending}": partial(_reading, ending) for ending in WRITERS},
        **{
            f"{field} {value}": partial(_fitting, variant, field, value)
            for field, variant in _FIT_SETTINGS.items()
            for value in CHOICES[field]
        },
        **{f"rotation {name}": partial(_rotating, name) for name in CHOICES["rotation"]},
        **{f"view {name}": partial(_drawing, name) for name in VIEWS},
        **{f"table {name}": partial(_tabulating, name) for name in TABLES},
        **{f"export {ending}": partial(_exporting, download, ending) for ending in EXPORTS},
        "export .csv": partial(_exporting, table_download, "scores"),
        "apply": _applying,
    }


def saved_model(shape: Shape, scratch: Path) -> Path:
    write_output(run(_inputs(shape)), path := scratch / "model.json", None)
    return path


def _inputs(shape: Shape, variant: Variant = "plain", ending: str = ".parquet") -> Inputs:
    """Parquet unless the format matters, since the file is read anew for each feature."""
    path = table_file(shape, ending, variant)
    return Inputs(Source(path, path.name))


def _reading(ending: str, shape: Shape, _: Path) -> Work:
    return partial(read_inputs, _inputs(shape, ending=ending), ReadSettings(), Memo())


def _fitting(variant: Variant, field: str, value: str, shape: Shape, _: Path) -> Work:
    inputs = _inputs(shape, variant)
    settings = Settings().changed({field: [value] if field == "transform" else value})
    read_inputs(inputs, settings.read, cache := Memo())
    return lambda: run(inputs, settings, cache=cache).notices


def _rotating(name: str, shape: Shape, _: Path) -> Work:
    inputs = _inputs(shape)
    cache = run(inputs).cache
    return lambda: (
        run(inputs, Settings().changed({"rotation": name}), cache=cache).analysis.rotation
    )


def _drawing(name: str, shape: Shape, _: Path) -> Work:
    view = VIEWS[name]
    for variant in get_args(Variant):
        if view.relevant(analysis := run(_inputs(shape, variant)).analysis):
            return partial(view.draw, Scene(analysis, selection=np.arange(10)))
    raise Skipped("no generated table calls for this view")


def _tabulating(name: str, shape: Shape, _: Path) -> Work:
    study = run(_inputs(shape), Settings().changed(_TABLE_NEEDS.get(name, {})))
    return partial(build_table, study.analysis, name)


def _exporting(write: Callable[..., str], name: str, shape: Shape, _: Path) -> Work:
    study = run(_inputs(shape, ending=".csv"))

    def export() -> None:
        with TemporaryFile() as file:
            write(study, name, file)

    return export


def _applying(shape: Shape, scratch: Path) -> Work:
    model = saved_model(shape, scratch)
    inputs = Inputs(_inputs(shape, ending=".csv").data, model=Source(model, model.name))
    return lambda: diagnostics_with_scores(run(inputs).analysis)
