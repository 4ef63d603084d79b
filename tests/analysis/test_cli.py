import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from pytest import approx

from pca_analysis.data.settings import PART_OF
from pca_core.errors import InputError
from pca_workbench import cli
from tests.servers import APP
from tests.studies import B_EIGENVALUES, TABLE_B, saved, with_column

DESIGNED_KEYS = (
    "rows_read rows_used kind variables id group missing_cells n_components eigenvalues "
    "explained_percent mean_eigenvalue notices"
)

# Its listed reading has a series that is 65% empty, which is set aside under every treatment.
OPTIONS_NEEDED = {"FRB_H15.csv": ["--roles", "RIFLGFCM01_N.B=variable"]}


@pytest.fixture
def run(capsysbinary):
    def printed(path, *flags):
        cli.main(["run", str(path), *flags])
        return capsysbinary.readouterr().out.decode()

    return printed


def test_json_and_table(run, tmp_path):
    path = saved(tmp_path, TABLE_B).path
    summary = json.loads(run(path, "--json"))
    assert list(summary) == DESIGNED_KEYS.split()
    assert (summary["variables"], summary["id"], summary["group"]) == (["a", "b", "c"], "id", None)
    assert summary["eigenvalues"] == approx(B_EIGENVALUES, abs=1e-6)
    vectors = pd.read_csv(
        io.StringIO(run(path, "--table", "eigenvectors", "--flip", "1")), index_col=0
    )
    assert vectors["PC1"].to_dict() == approx(
        {"a": -0.613331, "b": -0.622588, "c": 0.486014}, abs=1e-6
    )


def test_a_run_of_rows_is_excluded_by_its_ends(run, tmp_path):
    path = saved(tmp_path, TABLE_B).path
    one_by_one = run(path, "--json", "--exclude", "2,3,4")
    assert json.loads(one_by_one)["rows_used"] == 3
    assert run(path, "--json", "--exclude", "2..4") == one_by_one


def test_column_flags(run, tmp_path):
    text = with_column(
        with_column(TABLE_B, '"d, in kg"', [3, 5, 4, 9, 8, 12]), "e", [1, 1, 2, 2, 3, 3]
    )
    path = saved(tmp_path, text).path
    summary = json.loads(run(path, "--json", "--variables", 'a..b,"d, in kg"', "--group", "e"))
    assert (summary["variables"], summary["group"]) == (["a", "b", "d, in kg"], "e")
    assert (
        json.loads(run(path, "--json", "--group", "e", "--keep", "e=1", "--keep", "e=3"))[
            "rows_used"
        ]
        == 4
    )


def test_every_setting_has_a_flag(capsys):
    with pytest.raises(SystemExit):
        cli.main(["run", "--help"])
    usage = capsys.readouterr().out
    assert [field for field in PART_OF if f"--{field.replace('_', '-')} " not in usage] == []


@pytest.mark.parametrize(
    ("content", "flags", "words"),
    [
        (b"", [], "empty"),
        (b"a,b\n1,2\n", [], "only 1 row"),
        (b"a,b\nx,y\nz,w\nq,r\n", [], "no column of numbers"),
        (b"a,b\n1.5,2.5\n1.5,2.5\n1.5,2.5\n", [], "No variable varies"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), [], "picture"),
        (TABLE_B.encode(), ["--components", "9"], "from 1 to 3"),
        (TABLE_B.encode(), ["--components", "two"], "components"),
        (TABLE_B.encode(), ["--group", "aa"], "Did you mean 'a'"),
        (TABLE_B.encode(), ["--variables", "id,a"], "'id' holds text"),
        (TABLE_B.encode(), ["--scaling", "odd"], "standardize"),
        (TABLE_B.encode(), ["--table", "rotated-loadings"], "varimax"),
        (None, [], "no file"),
    ],
)
def test_a_mistake_ends_in_one_line(tmp_path, content, flags, words):
    path = tmp_path / "table.csv"
    if content is not None:
        path.write_bytes(content)
    done = subprocess.run([*APP, "run", path, *flags], capture_output=True, text=True)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (1, "", 1)
    assert words in done.stderr


def test_a_run_imports_neither_dash_nor_plotly(tmp_path):
    command = [sys.executable, "-X", "importtime", APP[1], "run", saved(tmp_path, TABLE_B).path]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.split("|")[-1].strip().split(".")[0] for line in done.stderr.splitlines()}
    assert "pandas" in imported
    assert imported.isdisjoint({"dash", "flask", "plotly", "scipy", "openpyxl"})


def test_real_files_give_their_listed_reading(run, shared_files):
    for listed in json.loads((shared_files / "expected.json").read_text(encoding="utf-8")):
        if not listed["eigenvalues"]:
            continue
        flags = ["--json", "--missing", "drop", "--kind", "measurements"]
        flags += OPTIONS_NEEDED.get(listed["name"], [])
        summary = json.loads(run(shared_files / listed["name"], *flags))
        others = [r for r in listed["other_readings"] if not r["label"].startswith("WRONG")]
        allowed = [listed, *others] if listed["ambiguity"] else [listed]
        found = summary["rows_read"], summary["rows_used"], summary["missing_cells"]
        assert any(
            found == (reading["rows"], reading["complete_rows"], reading["missing_cells"])
            and summary["eigenvalues"][:3] == approx(reading["eigenvalues"], abs=1e-6)
            for reading in allowed
        ), listed["name"]


def test_apply_takes_reading_flags_and_run_refuses_a_model(run, tmp_path, capsysbinary):
    model = tmp_path / "model.json"
    run(saved(tmp_path, TABLE_B).path, "--out", str(model))
    new = saved(tmp_path, "a,b,c\n6,5,5\n77,77,77\n").path
    cli.main(["apply", str(model), str(new), "--missing-codes", "77"])
    scored = pd.read_csv(io.BytesIO(capsysbinary.readouterr().out))
    assert scored["t_squared"].tolist() == approx([0.022336, float("nan")], abs=1e-6, nan_ok=True)
    with pytest.raises(InputError, match="is a model"):
        run(model)
