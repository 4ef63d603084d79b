import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from pca_analysis.exports import workbook
from tests.analysis.exports.studies import (
    HOSTILE_NAMES,
    downloaded,
    measured,
    measurements,
    source,
    study_of,
)
from tests.studies import TABLE_B


def sheets(study):
    file = io.BytesIO(downloaded(study, ".xlsx")[1])
    return pd.read_excel(file, None, index_col=0, engine="openpyxl")


def test_tables_settings_and_notices(tmp_path):
    data = source(tmp_path / "b.csv", TABLE_B.replace("s2,4,5", "s2,4,"))
    book = sheets(study_of(data, missing="drop"))
    assert {"Summary", "Loadings", "Retention", "Diagnostics", "Row cos2"} < set(book)
    assert not {"Rotated loadings", "Prepared", "Bootstrap loadings"} & set(book)
    np.testing.assert_allclose(book["Variance"].eigenvalue, [2.542773, 0.409346, 0.047881], 2e-5)
    assert book["Scores"].PC1["s3"] == pytest.approx(-0.848315, abs=1e-6)
    assert book["Scores"].status["s2"] == "incomplete"
    assert np.isnan(book["Scores"].PC1["s2"])
    assert book["Settings"].value["missing"] == "drop"
    assert book["Settings"].value["separator"] == "comma (automatic)"
    assert book["Notices"].notice.str.contains("Left out 1 of 6 rows").any()


def test_users_text_stays_text(tmp_path):
    ids = ["=1+1", "{=A1}", "http://example.org", "007", "a\x01b", "_x0041_", "<r><t>x</t></r>"]
    table = measurements(HOSTILE_NAMES)
    table.index = pd.Index([*ids, *table.index[len(ids) :]], name="id")
    content = downloaded(measured(tmp_path, table, "=2+2.csv"), ".xlsx")[1]
    read = CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_name
    scores, loadings = (read(name, load_merged_cells=False) for name in ("Scores", "Loadings"))
    assert [row[0] for row in scores.to_python()[1 : len(ids) + 1]] == ids
    assert [row[0] for row in loadings.to_python()[1:]] == HOSTILE_NAMES
    book = openpyxl.load_workbook(io.BytesIO(content))
    assert {cell.data_type for sheet in book for row in sheet for cell in row} == {"s", "n", "b"}


def test_a_table_too_large_for_a_sheet_is_named(tmp_path, monkeypatch):
    study = measured(tmp_path)
    monkeypatch.setattr(workbook, "SHEET_ROWS", 41)
    assert len(sheets(study)["Scores"]) == 40
    monkeypatch.setattr(workbook, "SHEET_ROWS", 40)
    book = sheets(study)
    assert "Scores" not in book
    assert "Left out: 40 rows" in book["Summary"].loc["Scores"].item()
