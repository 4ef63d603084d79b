"""The recipes of docs/architecture.md, run as they are printed."""

import io
import re
import runpy
from contextlib import ExitStack
from unittest import mock

import numpy as np
import pandas as pd
import pytest

from pca_analysis import views
from pca_analysis.exports import write_output
from pca_analysis.exports.catalogue import EXPORTS
from pca_analysis.lessons.steps import STEPS
from pca_analysis.reading import formats
from pca_analysis.reading.formats.frames import read_frame
from pca_analysis.views import marks, theme
from pca_analysis.views.chart import chart
from pca_analysis.views.scene import Drawing, Scene, component_axes
from pca_core import rotation, scaling
from tests.analysis.exports.studies import source, study_of
from tests.servers import ROOT
from tests.studies import TABLE_B

B = np.array([line.split(",")[1:] for line in TABLE_B.split()[1:]], float)


@pytest.fixture
def follow():
    def follow(table, module):
        manual = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
        (code,) = [it for it in re.findall(r"(?s)```python\n(.*?)```", manual) if table in it]
        imports = {"pd": pd, "read_frame": read_frame, "np": np, "marks": marks, "theme": theme}
        names = (
            vars(module)
            | imports
            | {"chart": chart, "Scene": Scene, "Drawing": Drawing, "component_axes": component_axes}
        )
        exec(code.replace("    ...\n", ""), names)
        entries = getattr(module, table)
        extended = names[table] | entries
        stack.enter_context(mock.patch.dict(entries, extended, clear=True))

    with ExitStack() as stack:
        yield follow


def test_a_new_scaling_reaches_every_export_and_lesson(follow, tmp_path):
    follow("SCALINGS", scaling)
    study = study_of(source(tmp_path / "b.csv", TABLE_B), scaling="level")
    expected = np.linalg.eigvalsh(np.cov((B / B.mean(axis=0)).T))[::-1]
    np.testing.assert_allclose(study.analysis.model.eigenvalues, expected)
    for extension in EXPORTS:
        write_output(study, tmp_path / f"out{extension}", None)
    assert "Variables were level-scaled" in (tmp_path / "out.html").read_text(encoding="utf-8")
    np.testing.assert_allclose(runpy.run_path(str(tmp_path / "out.py"))["eigenvalues"], expected)
    assert "divide by" in STEPS["scaled"].draw(Scene(study.analysis)).text


def test_a_new_plot(follow, tmp_path):
    follow("VIEWS", views)
    study = study_of(source(tmp_path / "b.csv", TABLE_B))
    (bars,) = views.VIEWS["histogram"].draw(Scene(study.analysis)).figure["data"]
    assert sum(bars["y"]) == len(B)


def test_a_new_rotation_reaches_every_export(follow, tmp_path):
    follow("ROTATIONS", rotation)
    study = study_of(source(tmp_path / "b.csv", TABLE_B), rotation="triangular", components=2)
    loadings = study.analysis.loadings[:, :2]
    assert np.isclose(loadings[0], 0).sum() == 1
    for extension in EXPORTS:
        write_output(study, tmp_path / f"out{extension}", None)
    assert "rotated to a triangle" in (tmp_path / "out.html").read_text(encoding="utf-8")
    scripted = runpy.run_path(str(tmp_path / "out.py"))["rotated_loadings"]
    np.testing.assert_allclose(scripted, loadings, atol=1e-9)


def test_a_new_format(follow, tmp_path):
    follow("FORMATS", formats)
    pd.read_csv(io.StringIO(TABLE_B)).to_orc(tmp_path / "b.orc")
    np.testing.assert_array_equal(study_of(source(tmp_path / "b.orc")).analysis.fit.rows.values, B)
