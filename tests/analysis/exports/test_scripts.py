"""Each script is run by its own interpreter, and must reach the numbers in our tables."""

import io
import os
import runpy
import shutil
import subprocess
import zipfile

import numpy as np
import pytest

from pca_analysis.data.dataset import Source
from pca_analysis.exports import write_output
from pca_analysis.tables import build_table
from pca_core.errors import InputError
from tests.analysis.exports.studies import (
    HOSTILE_NAMES,
    downloaded,
    measured,
    measurements,
    source,
    study_of,
)
from tests.studies import example_study

RESULTS = ("eigenvalues", "loadings", "scores", "rotated_loadings", "rotated_scores")
INTERPRETERS = {".R": ["Rscript"], ".m": ["octave", "--no-gui", "--norc", "--quiet"]}
SAVE = {
    ".R": 'if (exists("{0}")) writeBin(as.vector(t({0})), "{0}.bin")\n',
    ".m": "if exist('{0}', 'var'), f = fopen('{0}.bin', 'w'); "
    "fwrite(f, {0}', 'double'); fclose(f); end\n",
}


@pytest.fixture(params=[".py", ".R", ".m"])
def extension(request):
    if request.param in INTERPRETERS:
        program = INTERPRETERS[request.param][0]
        require(shutil.which(program), program)
    return request.param


def require(present, what):
    if not present:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(f"{what} is not installed")


@pytest.fixture
def execute(tmp_path, monkeypatch, capsys):
    """Runs a script from a folder of its own, and gives its results and what it printed."""
    folder = tmp_path / "elsewhere"
    folder.mkdir()
    monkeypatch.chdir(folder)

    def execute(script):
        if script.suffix == ".py":
            names = runpy.run_path(str(script))
            return {n: names[n].ravel() for n in RESULTS if n in names}, capsys.readouterr().out
        with script.open("a") as file:
            file.writelines(SAVE[script.suffix].format(name) for name in RESULTS)
        done = subprocess.run(
            [*INTERPRETERS[script.suffix], script], capture_output=True, timeout=120, check=False
        )
        assert done.returncode == 0, done.stderr.decode(errors="replace")
        found = {path.stem: np.fromfile(path) for path in folder.glob("*.bin")}
        return found, done.stdout.decode(errors="replace")

    return execute


def assert_repeats(study, results, printed):
    analysis, k = study.analysis, study.analysis.n_components
    eigenvalues = analysis.model.eigenvalues
    np.testing.assert_allclose(results["eigenvalues"][: len(eigenvalues)], eigenvalues, 1e-8, 1e-12)
    names = ["loadings"] if analysis.fit.dataset.is_matrix else ["loadings", "scores"]
    names += [f"rotated_{name}" for name in names if analysis.rotation]
    for name in names:
        ours = build_table(analysis, name.replace("_", "-")).iloc[:, :k].to_numpy()
        np.testing.assert_allclose(results[name].reshape(-1, k), ours, 1e-6, 1e-6, err_msg=name)
    assert "Eigenvalues" in printed
    assert "Loadings" in printed
    assert ("First scores" in printed) == ("scores" in names)


def check(study, script, execute, prepared=None):
    write_output(study, script, None)
    beside = script.with_name(f"{script.stem}_prepared.csv")
    assert beside.exists() == bool(prepared)
    words = " ".join(word for word in script.read_text().split() if word not in "#%")
    assert not prepared or prepared in words
    assert_repeats(study, *execute(script))


FROM_THE_FILE = {
    "defaults": {},
    "one component": {"components": 1, "scaling": "uncentered", "transform": ["median"]},
    "weights": {"mass": "weight", "column_weights": [["b", 2.5]], "convention": "factominer"},
    "rows left out": {"exclude": [1, 2, 3, 9], "keep": [["site", "x"], ["site", "z"]]},
    "log": {"transform": ["sum", "log"], "scaling": "pareto", "exclude": [7], "most_variable": 4},
    "counts": {
        "levels": [10, 30, 100, 300, 1000, 3000],
        "transform": ["size-factors", "count-log", "msc"],
        "exclude": [3],
        "scaling": "center",
    },
    "oblimin": {
        "transform": ["hellinger", "log2"],
        "rotation": "oblimin",
        "component_names": [["TC1", 'it\'s "x"']],
    },
    "clr": {"transform": ["clr"], "scaling": "center", "convention": "factominer"},
    "snv": {"transform": ["sqrt", "snv"], "scaling": "range", "convention": "spss"},
    "mad": {"scaling": "robust", "variables": ["a", "c..e"], "flip": [1]},
    "varimax": {"rotation": "varimax", "components": 4, "flip": [2, 3], "convention": "sklearn"},
    "promax": {"rotation": "promax", "components": 3, "scaling": "center"},
    "tied signs": {"rotation": "varimax", "variables": ["a", "b", "c"], "components": 3},
    "dropped rows": {"gaps": 5, "missing": "drop", "transform": ["log"]},
    "means": {"gaps": 1, "missing": "mean", "mass": "weight"},
}
FROM_THE_PREPARED_TABLE = {
    "iterative PCA": {"gaps": 8, "mass": "weight", "exclude": [2]},
    "allowing for them": {
        "gaps": 8,
        "method": "robust",
        "scaling": "robust",
        "convention": "factominer",
    },
    "Savitzky-Golay": {"transform": ["derivative1"], "window": 5, "scaling": "center"},
    "robust method": {"method": "robust", "convention": "sklearn", "column_weights": [["a", 2]]},
    "coding the categories": {"variables": ["a..f", "site"]},
    "weighted medians": {"scaling": "robust", "mass": "weight"},
    "rows that have gaps": {"gaps": 2, "missing": "drop", "transform": ["sum", "log"]},
}


@pytest.mark.parametrize("case", FROM_THE_FILE | FROM_THE_PREPARED_TABLE)
def test_settings(case, extension, tmp_path, execute):
    changes = dict((FROM_THE_FILE | FROM_THE_PREPARED_TABLE)[case])
    table = measurements(gaps=changes.pop("gaps", 0))
    table[list("abcdef")] *= changes.pop("levels", 1)
    study = measured(tmp_path, table, **changes)
    prepared = case if case in FROM_THE_PREPARED_TABLE else None
    check(study, tmp_path / f"repeat{extension}", execute, prepared)


@pytest.mark.parametrize(
    ("options", "encoding"),
    [
        ({"sep": ";", "decimal": ",", "lineterminator": "\r\n"}, "cp1252"),
        ({"sep": "\t", "na_rep": "N/A"}, "utf-8"),
        ({"sep": " ", "header": False, "index": False, "na_rep": "NaN"}, "utf-8"),
        ({"header": False, "index": False}, "utf-8-sig"),
    ],
)
def test_layouts_of_text(options, encoding, extension, tmp_path, execute):
    text = measurements(["Größe", "b", "c"], gaps=1).iloc[:, :3].to_csv(**options)
    study = study_of(source(tmp_path / "data.txt", text, encoding))
    check(study, tmp_path / f"repeat{extension}", execute)


@pytest.mark.parametrize("method", ["auto", "robust"])
def test_names_stay_in_their_quotes_and_comments(method, extension, tmp_path, execute):
    table = measurements(HOSTILE_NAMES)
    table.index = [f"'{label}\",x" for label in table.index]
    name = 'coding=utf-7 é it\'s\n"%s" \\ {x}.csv'
    study = measured(tmp_path, table, name, method=method)
    assert study.analysis.fit.variables == tuple(HOSTILE_NAMES)
    check(study, tmp_path / f"repeat{extension}", execute, "robust" if method == "robust" else None)


def test_a_workbook(extension, tmp_path, execute):
    if extension == ".R":
        probe = subprocess.run(["Rscript", "-e", "library(readxl)"], capture_output=True)
        require(probe.returncode == 0, "R's readxl")
    measurements(gaps=1).to_excel(tmp_path / "data.xlsx", sheet_name='it\'s "µ"')
    prepared = "own reader" if extension == ".m" else None
    check(study_of(source(tmp_path / "data.xlsx")), tmp_path / f"s{extension}", execute, prepared)


def test_a_wide_table_with_gaps(extension, tmp_path, execute):
    table = measurements([f"v{j}" for j in range(50)], gaps=12)
    study = measured(tmp_path, table, convention="sklearn", column_weights=[["v1", 3]])
    assert study.analysis.model.lacking_variance > 0
    check(study, tmp_path / f"repeat{extension}", execute, "allowing for them")


def test_a_transposed_file(extension, tmp_path, execute):
    data = source(tmp_path / "data.csv", measurements().iloc[:, :6].T.to_csv())
    study = study_of(data, samples_in="columns")
    check(study, tmp_path / f"repeat{extension}", execute, "own reader")


def test_a_covariance_matrix(extension, tmp_path, execute):
    data = source(tmp_path / "data.csv", measurements().iloc[:, :6].cov().to_csv())
    study = study_of(data, rotation="varimax", components=3)
    check(study, tmp_path / f"repeat{extension}", execute, "reading the matrix")


def test_a_download_names_the_users_file_and_not_the_servers(extension, tmp_path, execute):
    stored = source(tmp_path / "upload-7f3a", measurements().to_csv())
    study = study_of(Source(stored.path, "2024 trial.csv"))
    name, script = downloaded(study, extension)
    assert name == f"data_2024_trial_pca{extension}"
    assert b"upload-7f3a" not in script
    assert str(tmp_path).encode() not in script
    shutil.copy(stored.path, "2024 trial.csv")
    (tmp_path / name).write_bytes(script)
    assert_repeats(study, *execute(tmp_path / name))


def test_an_example_comes_with_its_table(tmp_path, execute):
    study = example_study("process")
    name, content = downloaded(study, ".py")
    assert name == "process_pca.zip"
    zipfile.ZipFile(io.BytesIO(content)).extractall()
    assert_repeats(study, *execute(tmp_path / "elsewhere" / "process_pca.py"))


def test_pasted_cells_come_with_their_table(tmp_path):
    assert downloaded(measured(tmp_path, name="Pasted cells"), ".R")[0] == "Pasted_cells_pca.zip"


def test_a_saved_model_has_no_fit_to_repeat(tmp_path):
    study = measured(tmp_path)
    write_output(study, tmp_path / "model.json", None)
    applied = study_of(study.inputs.data, model=source(tmp_path / "model.json"))
    with pytest.raises(InputError, match="needs the fitted rows"):
        downloaded(applied, ".R")
