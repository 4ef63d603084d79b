"""The tables under each convention, against what the tools themselves printed."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pca_analysis.tables import build_table
from tests.analysis.exports.studies import source, study_of

REFERENCE = json.loads((Path(__file__).parents[2] / "reference/conventions.json").read_text())
TOOLS = {"prcomp": "prcomp", "factominer": "factominer", "sklearn": "sklearn", "spss": "psych"}


@pytest.fixture
def arrests(tmp_path):
    table = pd.DataFrame(REFERENCE["data"], REFERENCE["rows"], REFERENCE["variables"])
    return source(tmp_path / "arrests.csv", table.rename_axis("State").to_csv())


@pytest.mark.parametrize("scaling", ["standardize", "center"])
@pytest.mark.parametrize("convention", TOOLS)
def test_tables_match_the_tool(convention, scaling, arrests):
    theirs = dict(REFERENCE[scaling][TOOLS[convention]])
    analysis = study_of(arrests, scaling=scaling, convention=convention, components=4).analysis
    eigenvalues = build_table(analysis, "variance").eigenvalue
    np.testing.assert_allclose(eigenvalues, theirs.pop("eigenvalues"), 1e-9)
    signs = np.sign((build_table(analysis, "loadings").to_numpy() * theirs["loadings"]).sum(axis=0))
    for name, values in theirs.items():
        ours = build_table(analysis, name).iloc[:, :4].to_numpy()
        np.testing.assert_allclose(ours * signs, values, 1e-8, 1e-9, err_msg=name)


@pytest.mark.parametrize("convention", ["factominer", "sklearn", "spss"])
def test_a_convention_leaves_the_fit_alone(convention, arrests):
    ours, theirs = study_of(arrests).analysis, study_of(arrests, convention=convention).analysis
    for name in ("diagnostics", "correlations", "eigenvectors", "row-cos2"):
        pd.testing.assert_frame_equal(build_table(ours, name), build_table(theirs, name))
