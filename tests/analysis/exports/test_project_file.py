import json
import re
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pca_analysis.data.dataset import Source
from pca_analysis.data.packed_rows import packed_rows
from pca_analysis.examples import EXAMPLES
from pca_analysis.exports import write_output
from pca_analysis.exports.summaries import summary_record
from pca_analysis.study.project_file import VERSION, is_project, open_project
from pca_analysis.study.view_state import ViewState
from pca_analysis.tables import build_table
from pca_core.errors import InputError
from pca_workbench import cli
from tests.analysis.exports.studies import measured, measurements, source, study_of

FORMATS = Path(__file__).parents[2] / "reference/formats"
MANIFEST = "pca-project.json"


def saved(study, folder):
    write_output(study, folder / "saved.pca", None)
    return source(folder / "saved.pca")


def reopened(project, tmp_path):
    folder = tmp_path / "unpacked"
    folder.mkdir(exist_ok=True)
    return open_project(project, folder)


def rewrite(project, edit):
    with zipfile.ZipFile(project.path) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(members[MANIFEST])
    edit(manifest)
    with zipfile.ZipFile(project.path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in (members | {MANIFEST: json.dumps(manifest)}).items():
            archive.writestr(name, content)


def test_everything_comes_back(tmp_path):
    table = measurements(gaps=6)
    data = source(tmp_path / "é.csv", table.iloc[:, :6].to_csv(sep=";", decimal=","), "utf-16")
    sheet = source(tmp_path / "sheet.csv", table[["site"]][::-1].to_csv())
    new = source(tmp_path / "new.csv", table[:5].to_csv())
    study = study_of(data, sheet, new, exclude=[3], rotation="varimax", colour_by="site")
    project = saved(study, tmp_path)
    assert is_project(Source(project.path, "renamed.zip"))
    again = reopened(project, tmp_path)
    assert again.settings == study.settings
    assert summary_record(again) == summary_record(study)
    assert again.inputs.data.path.read_bytes() == data.path.read_bytes()
    assert (again.inputs.data.name, again.inputs.metadata.name) == ("é.csv", "sheet.csv")
    for name in ("rotated-scores", "diagnostics"):
        tables = build_table(again.analysis, name), build_table(study.analysis, name)
        pd.testing.assert_frame_equal(*tables, check_exact=True)


def test_a_study_against_a_saved_model_comes_back(tmp_path):
    write_output(measured(tmp_path), tmp_path / "model.json", None)
    study = study_of(source(tmp_path / "data.csv"), model=source(tmp_path / "model.json"))
    assert summary_record(reopened(saved(study, tmp_path), tmp_path)) == summary_record(study)


def test_the_guesses_of_another_release_are_kept(tmp_path):
    """A release that guessed these things would have saved them with settings left open."""
    table = measurements(gaps=1).iloc[:, :6]
    data = source(tmp_path / "data.csv", table.to_csv())
    chosen = {"roles": [["a", "supplementary"]], "missing": "mean", "components": 5}
    for changes in (chosen, {"samples_in": "columns"}):
        study = study_of(data, **changes)
        project = saved(study, tmp_path)
        rewrite(project, lambda manifest: manifest.update(settings={}))
        scores = build_table(reopened(project, tmp_path).analysis, "scores")
        pd.testing.assert_frame_equal(scores, build_table(study.analysis, "scores"))
        assert not scores.equals(build_table(study_of(data).analysis, "scores"))


@pytest.mark.parametrize(("cells", "guessed", "missing"), [(1, ["-999"], 2), (5, [], 0)])
def test_the_missing_codes_of_another_release_are_kept(cells, guessed, missing, tmp_path):
    table = measurements()
    table.iloc[:cells, :2] = -999
    study = measured(tmp_path, table)
    assert study.analysis.fit.missing_cells != missing
    project = saved(study, tmp_path)
    codes = [{"value": float(it), "columns": [], "cells": 2, "settings": [it]} for it in guessed]
    rewrite(project, lambda manifest: manifest["decided"]["plan"].update(codes=codes))
    assert reopened(project, tmp_path).analysis.fit.missing_cells == missing


def test_a_project_and_its_report_show_what_was_on_the_page(tmp_path):
    views = ViewState({"biplot": {"x": 2, "outline": "hull"}}, packed_rows([6]))
    again = reopened(saved(replace(measured(tmp_path), views=views), tmp_path), tmp_path)
    assert again.views == views
    cli.main(["run", str(tmp_path / "saved.pca"), "--out", str(tmp_path / "report.html")])
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    biplot = json.loads(re.search(r'id="figures">(.*?)</script>', page)[1])["figures"]["biplot"]
    assert biplot["layout"]["xaxis"]["title"]["text"].startswith("PC3")
    assert "Convex hull" in [trace.get("name") for trace in biplot["data"]]
    assert re.search("(Yes|No), s6 is", page)


@pytest.mark.parametrize("name", ["gaps", "limits", "scored", "totals", "proteins", "prices"])
def test_a_project_of_version_1_keeps_its_choices(name, tmp_path):
    """Each was saved by the first release with its defaults, beside the table that it gave."""
    found = build_table(
        reopened(source(FORMATS / f"project-1-{name}.pca"), tmp_path).analysis, "prepared"
    )
    stored = pd.read_csv(FORMATS / f"project-1-{name}.csv", index_col=0)
    used = stored["status"].str.match("fitted|new").to_numpy()
    assert (found["status"].str.match("fitted|new") == used).all()
    np.testing.assert_allclose(found.iloc[used, :-1], stored.iloc[used, :-1], atol=1e-5)


def test_a_name_in_the_file_does_not_choose_where_it_is_unpacked(tmp_path):
    project = saved(measured(tmp_path), tmp_path)
    rewrite(project, lambda manifest: manifest["files"].update(data="../escaped.csv"))
    assert reopened(project, tmp_path).inputs.data.path.parent == tmp_path / "unpacked"
    assert not (tmp_path / "escaped.csv").exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": VERSION + 1}, "Install a newer"),
        ({"format": "other"}, "not a PCA Workbench project"),
        ({"files": {}}, "names no data"),
        ({"files": {"data": "a", "metadata": "b"}}, "metadata file is missing"),
        ({"files": {"data": "a", "../x": "b"}}, "damaged"),
        ({"settings": {"result": {"components": -1}}}, "damaged"),
    ],
)
def test_an_altered_manifest_is_refused(change, message, tmp_path):
    project = saved(measured(tmp_path), tmp_path)
    rewrite(project, lambda manifest: manifest.update(change))
    with pytest.raises(InputError, match=message):
        reopened(project, tmp_path)


def test_damage_anywhere_is_refused_or_harmless(tmp_path):
    study = measured(tmp_path)
    project = saved(study, tmp_path)
    whole, refused = project.path.read_bytes(), 0
    for place in [*range(60), *range(60, len(whole), 37), *range(len(whole) - 140, len(whole))]:
        project.path.write_bytes(whole[:place] + bytes([whole[place] ^ 255]) + whole[place + 1 :])
        try:
            opened = open_project(project, tmp_path)
            inputs, settings = opened.inputs, opened.settings
        except InputError:
            refused += 1
        else:
            assert inputs.data.path.read_bytes() == study.inputs.data.path.read_bytes()
            assert settings == study.settings
    assert refused > 100


def test_cut_and_foreign_files_are_told_apart(tmp_path):
    project = saved(measured(tmp_path), tmp_path)
    project.path.write_bytes(project.path.read_bytes()[:900])
    with zipfile.ZipFile(tmp_path / "zip.pca", "w") as archive:
        archive.writestr("data.csv", "a,b\n1,2\n")
    source(tmp_path / "text.PCA", "a,b\n1,2\n")
    for name, message in [("saved.pca", "damaged"), ("zip.pca", "not a"), ("text.PCA", "not a")]:
        with pytest.raises(InputError, match=f"{name} is (a )?{message}"):
            cli.main(["run", str(tmp_path / name)])
    assert not is_project(Source(tmp_path / "zip.pca", "data.zip"))


def test_the_upload_limit_holds_after_unpacking(tmp_path, monkeypatch):
    project = saved(measured(tmp_path, pd.concat([measurements()] * 100)), tmp_path)
    assert project.path.stat().st_size < 100_000
    monkeypatch.setenv("PCA_MAX_UPLOAD_MB", "0.1")
    with pytest.raises(InputError, match=r"limit of 0\.1 MB"):
        reopened(project, tmp_path)
    assert not list((tmp_path / "unpacked").iterdir())


def test_a_script_from_a_project_brings_its_table(tmp_path):
    project = saved(measured(tmp_path), tmp_path)
    cli.main(["run", str(project.path), "--out", str(tmp_path / "again.R")])
    assert str(tmp_path / "again_prepared.csv") in (tmp_path / "again.R").read_text()
    assert len(pd.read_csv(tmp_path / "again_prepared.csv")) == 40


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_sample_of_every_version_opens(version, tmp_path):
    """The samples are of the logarithms of iris, without row 42."""
    logs = np.log(pd.read_csv(EXAMPLES["iris"].source.path).iloc[:, 2:].drop(41))
    analysis = reopened(source(FORMATS / f"project-{version}.pca"), tmp_path).analysis
    np.testing.assert_allclose(analysis.model.eigenvalues, np.linalg.eigvalsh(logs.corr())[::-1])
    assert analysis.kept_names == ["RC1", "RC2"]
