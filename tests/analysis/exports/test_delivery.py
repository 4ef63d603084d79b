import codecs
import csv
import io
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from pca_analysis.exports import EXPORTS, table_download, write_csv, write_output
from pca_core.errors import InputError
from pca_core.progress import watching
from tests.analysis.exports.studies import downloaded, measured, source, study_of
from tests.studies import TABLE_B


def as_cells(table):
    file = io.BytesIO()
    write_csv(table, file)
    return list(csv.reader(io.StringIO(file.getvalue().decode(), newline="")))


def test_csv_holds_labels_flags_and_gaps():
    columns = {
        "x": [-1.5, np.nan],
        "flag": pd.array([True, None], "boolean"),
        "count": pd.array([None, 3], "Int64"),
        "group": pd.Categorical(['a,"b"\nc', None]),
    }
    assert as_cells(pd.DataFrame(columns, pd.RangeIndex(1, 3, name="row"))) == [
        ["row", "x", "flag", "count", "group"],
        ["1", "-1.5", "true", "", 'a,"b"\nc'],
        ["2", "", "", "3", ""],
    ]


def test_csv_keeps_every_digit_across_its_blocks():
    random = np.random.default_rng(0)
    values = random.normal(size=(2100, 500)) * 10.0 ** random.integers(-200, 200, 500)
    np.testing.assert_array_equal(
        np.array(as_cells(pd.DataFrame(values))[1:], float)[:, 1:], values
    )


@pytest.mark.parametrize("text", ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\tx", "-1\n=2"])
def test_csv_text_is_never_a_formula(text):
    table = pd.DataFrame({text: [text]}, pd.Index([text], name=text))
    assert as_cells(table) == [[f"'{text}"] * 2] * 2


@pytest.mark.parametrize("text", ["-5", "+1.5e-3", "-", "a=b", "é"])
def test_csv_leaves_harmless_text_alone(text):
    assert as_cells(pd.DataFrame({"name": [text]}))[1] == ["0", text]


def test_a_table_download_has_a_byte_order_mark(tmp_path):
    file = io.BytesIO()
    assert table_download(measured(tmp_path), "loadings", file) == "data_loadings.csv"
    assert file.getvalue().startswith(codecs.BOM_UTF8 + b"variable,PC1")


@pytest.mark.parametrize("extension", EXPORTS)
def test_every_export_downloads_under_a_safe_name(extension, tmp_path):
    name, content = downloaded(measured(tmp_path, name='a "b"\r\n;c.csv'), extension)
    assert name == f"a_b_c{EXPORTS[extension].name_ending}{extension}"
    assert content
    assert str(tmp_path).encode() not in content


def test_extensions_are_taken_in_any_case(tmp_path):
    study = measured(tmp_path)
    for name in ("a.CSV", "b.r", "c.JSON"):
        write_output(study, tmp_path / name, None)
    assert (tmp_path / "a.CSV").read_text().startswith("id,PC1")
    assert "<-" in (tmp_path / "b.r").read_text()
    assert (tmp_path / "c.JSON").read_text().startswith("{")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.docx", "ending in .docx. Choose from .xlsx"),
        ("out", "no extension"),
        ("absent/out.csv", "There is no folder"),
        ("folder.csv", "is not a file"),
        ("s_prepared.csv", "is an input"),
        ("link.json", "is an input"),
        ("sheet.csv", "is an input"),
        ("s.py", "s_prepared.csv is an input"),
    ],
)
def test_refusals_leave_the_folder_as_it_was(name, message, tmp_path):
    data = source(tmp_path / "s_prepared.csv", TABLE_B)
    sheet = source(tmp_path / "sheet.csv", "id,site\ns1,x\ns2,x\ns3,x\ns4,y\ns5,y\ns6,y\n")
    (tmp_path / "link.json").symlink_to(data.path)
    (tmp_path / "folder.csv").mkdir()
    before = sorted(tmp_path.iterdir())
    with pytest.raises(InputError, match=message):
        write_output(study_of(data, sheet), tmp_path / name, None)
    assert sorted(tmp_path.iterdir()) == before
    assert data.path.read_text() == TABLE_B


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.pca", "out.py"])
def test_an_interrupted_export_leaves_the_earlier_file(name, tmp_path):
    study = measured(tmp_path, method="robust")
    (tmp_path / name).write_text("earlier")

    def interrupt(task, fraction):
        if task.startswith(("Writing", "Saving")):
            raise KeyboardInterrupt

    with watching(interrupt), pytest.raises(KeyboardInterrupt):
        write_output(study, tmp_path / name, None)
    assert {path.name for path in tmp_path.iterdir()} == {"data.csv", name}
    assert (tmp_path / name).read_text() == "earlier"


def test_the_command_line_starts_without_the_writers(pytestconfig):
    code = "import sys, pca_workbench.cli; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], cwd=pytestconfig.rootpath)
    assert not {b"xlsxwriter", b"plotly", b"jinja2", b"pca_analysis.views"} & set(loaded.split())
