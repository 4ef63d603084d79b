"""The data with its scores, and `apply` on a schedule."""

import io
import json
import subprocess
import sys

import pandas as pd
import pytest
from pytest import approx

import pca_workbench as pw
from pca_analysis.examples import DATA
from pca_workbench import cli
from tests.servers import ROOT

READERS = {".csv": pd.read_csv, ".xlsx": pd.read_excel, ".parquet": pd.read_parquet}


@pytest.mark.parametrize("extension", READERS)
def test_the_files_own_columns_come_back_with_the_scores(extension, tmp_path):
    path, penguins = tmp_path / f"out{extension}", pd.read_csv(DATA / "penguins.csv")
    flags = ["--table", "data-with-scores", "--select", "P002,P004", "--out", str(path)]
    cli.main(["run", str(DATA / "penguins.csv"), *flags])
    found = READERS[extension](path)
    assert list(found) == [*penguins, "PC1", "PC2", "t_squared", "q", "outlier", "status"]
    assert found.iloc[0, : penguins.shape[1]].tolist() == penguins.iloc[1].tolist()
    assert found["PC1"].tolist() == approx(
        pw.fit(penguins).scores["PC1"].iloc[[1, 3]].tolist(), nan_ok=True
    )


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "model.json"
    pw.fit(DATA / "process.csv", components=3, confidence=0.999).save(path)
    return str(path)


def test_several_files_give_one_table_and_one_record(model, tmp_path, capsysbinary):
    new = pd.read_csv(DATA / "process-new.csv").assign(shift="night")
    files = [str(tmp_path / "calm.csv"), str(tmp_path / "all.csv")]
    new.head(5).to_csv(files[0], index=False)
    new.to_csv(files[1], index=False)
    cli.main(["apply", model, files[0], "--fail-on-alarm"])
    capsysbinary.readouterr()
    cli.main(["apply", model, *files])
    scored = pd.read_csv(io.BytesIO(capsysbinary.readouterr().out))
    assert scored["source file"].value_counts().to_dict() == {files[0]: 5, files[1]: 200}
    assert set(scored["shift"]) == {"night"}
    cli.main(["apply", model, *files, "--json"])
    record = json.loads(capsysbinary.readouterr().out)
    assert (record["rows_scored"], record["alarms"]) == (205, scored["outlier"].sum())
    assert record["change"]["file"] == files[1] and 121 <= record["change"]["first_row"] < 160


def test_an_alarm_on_standard_input_ends_with_status_three(model):
    command = [sys.executable, ROOT / "app.py", "apply", model, "-", "--json", "--fail-on-alarm"]
    rows = (DATA / "process-new.csv").read_bytes()
    done = subprocess.run(command, input=rows, capture_output=True, check=False)
    assert (done.returncode, json.loads(done.stdout)["rows_scored"]) == (3, 200)
