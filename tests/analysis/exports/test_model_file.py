import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from pca_analysis.examples import EXAMPLES
from pca_analysis.exports import write_output
from pca_analysis.study.model_file import VERSION, is_model, read_model
from pca_analysis.tables.rows import diagnostics_with_scores
from pca_core.errors import InputError
from pca_workbench import cli
from tests.analysis.exports.studies import measured, measurements, source, study_of
from tests.studies import TABLE_B

FORMATS = Path(__file__).parents[2] / "reference/formats"


@pytest.fixture
def command(capsysbinary):
    def command(*arguments):
        cli.main([str(argument) for argument in arguments])
        return capsysbinary.readouterr()

    return command


def saved(study, folder):
    write_output(study, folder / "model.json", None)
    return source(folder / "model.json")


def scored(data, model):
    return diagnostics_with_scores(study_of(data, model=model).analysis)


@pytest.fixture
def model_b(tmp_path):
    return saved(study_of(source(tmp_path / "b.csv", TABLE_B), components=2), tmp_path)


@pytest.mark.parametrize("rows", [[0, 1], [0], [1]])
def test_new_rows_get_the_known_answers_alone_or_together(rows, model_b, tmp_path, command):
    lines = "".join(["5,n1,6,5,7\n", "9,n2,30,1,3\n"][row] for row in rows)
    new = source(tmp_path / "new.csv", f"c,id,a,b,extra\n{lines}")
    table = pd.read_csv(io.BytesIO(command("apply", model_b.path, new.path).out), index_col=0)
    np.testing.assert_allclose(table.t_squared, np.array([0.022336, 31.0669])[rows], atol=1e-6)
    np.testing.assert_allclose(table.q, np.array([0.016388, 46.064412])[rows], atol=1e-6)
    np.testing.assert_allclose(table.t_squared_limit, 20.254126, atol=1e-6)
    assert table.outlier.tolist() == [row == 1 for row in rows]


def test_new_rows_do_not_move_the_fitted_ones(tmp_path):
    data = source(tmp_path / "b.csv", TABLE_B)
    new = source(tmp_path / "new.csv", "id,a,b,c\nn1,6,5,5\nn2,30,1,9\n")
    both = diagnostics_with_scores(study_of(data, new_rows=new, components=2).analysis)
    alone = diagnostics_with_scores(study_of(data, components=2).analysis)
    pd.testing.assert_frame_equal(both.iloc[:6], alone)
    t_squared = [2.86752, 1.799711, 0.496407, 1.603869, 1.849531, 1.382961, 0.022336, 31.0669]
    np.testing.assert_allclose(both.t_squared, t_squared, atol=1e-6)
    np.testing.assert_allclose(both.t_squared_limit, [3.601163] * 6 + [20.254126] * 2, atol=1e-6)


@pytest.mark.parametrize(
    "changes",
    [
        {},
        {"transform": ["sum", "log"], "most_variable": 24, "scaling": "pareto", "mass": "weight"},
        {"transform": ["snv", "derivative1"], "window": 5, "components": 22},
        {"rotation": "promax", "components": 3, "flip": [2, 25], "convention": "factominer"},
        {"method": "robust", "variance": 80, "confidence": 0.99, "column_weights": [["va", 3]]},
    ],
)
def test_a_file_scores_as_its_fit_does(changes, tmp_path):
    names = [f"v{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"]
    fresh = measurements(names, gaps=4).iloc[:12]
    fresh[names] *= np.linspace(0.9, 1.2, len(names))
    new = source(tmp_path / "new.csv", fresh.iloc[:, ::-1].to_csv())
    study = measured(tmp_path, measurements(names), new_rows=new, **changes)
    table = scored(new, saved(study, tmp_path))
    together = diagnostics_with_scores(study.analysis).iloc[40:]
    pd.testing.assert_frame_equal(
        table, together, rtol=1e-9, atol=1e-11, check_like=True, check_categorical=False
    )
    assert table.t_squared.notna().all()
    has_gap = fresh[list(study.analysis.fit.variables)].isna().any(axis=1)
    assert has_gap.any()
    assert (table.status == "new, gaps filled").tolist() == has_gap.tolist()


def test_absent_columns_are_named(model_b, tmp_path):
    study = study_of(source(tmp_path / "two.csv", "c,a\n5,6\n3,4\n"), model=model_b)
    assert "two.csv lacks b" in study.notices[0].text
    assert diagnostics_with_scores(study.analysis).PC1.notna().all()
    with pytest.raises(InputError, match="lacks 2 of the model's 3 variables: b and c"):
        study_of(source(tmp_path / "one.csv", "a,z\n5,6\n3,4\n"), model=model_b)


def test_a_q_limit_that_does_not_exist_survives(tmp_path):
    model = saved(study_of(source(tmp_path / "b.csv", TABLE_B), components=3), tmp_path)
    assert np.isnan(read_model(model).limits.q.value)


def test_it_holds_no_rows(tmp_path):
    model = saved(measured(tmp_path, method="robust", exclude=[3]), tmp_path)

    def longest(value):
        items = list(value.values()) if isinstance(value, dict) else value
        own = len(value) if isinstance(value, list) else 0
        return max([own, *map(longest, items)]) if isinstance(items, list) else 0

    assert longest(json.loads(model.path.read_text())) == 6
    assert is_model(model)
    assert not is_model(source(tmp_path / "data.csv"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": VERSION + 1, "more": 1}, "Install a newer"),
        ({"format": "pca-workbench project"}, "not a PCA Workbench model"),
        ({"mean": [1, 2]}, "does not fit its 3 variables"),
        ({"mean": [1, 2, float("nan")]}, "damaged"),
        ({"mean": [1, 2, 10**400]}, "damaged"),
        ({"scale": [1, 0, 1]}, "damaged"),
        ({"eigenvalues": [1, 2, 3]}, "out of order"),
        ({"eigenvalues": [1, 0, 0]}, "lacks the components"),
        ({"eigenvalues": [2, 1]}, "differ in number"),
        ({"eigenvectors": [[1, 1, 1]] * 3}, "unit length"),
        ({"scaling": "other"}, "no scaling"),
        ({"recipe": None}, "damaged"),
    ],
)
def test_an_altered_file_is_refused(change, message, model_b):
    model_b.path.write_text(json.dumps(json.loads(model_b.path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        read_model(model_b)


def test_a_cut_or_foreign_file_is_refused(model_b):
    whole = model_b.path.read_bytes()
    for content, message in [(whole[:400], "damaged"), (b"", "not a PCA"), (b"[1]", "not a PCA")]:
        model_b.path.write_bytes(content)
        with pytest.raises(InputError, match=message):
            read_model(model_b)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_the_sample_of_every_version_opens(version):
    """The samples are of the logarithms of iris, without row 42."""
    iris = EXAMPLES["iris"].source
    logs = np.log(pd.read_csv(iris.path).iloc[:, 2:])
    fitted = logs.drop(41)
    eigenvalues, vectors = np.linalg.eigh(fitted.corr())
    scores = ((logs - fitted.mean()) / fitted.std()).to_numpy() @ vectors[:, 2:]
    table = scored(iris, source(FORMATS / f"model-{version}.json"))
    np.testing.assert_allclose(table.t_squared, (scores**2 / eigenvalues[2:]).sum(axis=1), 1e-9)
    assert table.columns[-3:].tolist() == ["RC1", "RC2", "Species"]


def test_tennessee_eastman(shared_files, tmp_path, command):
    model, out = tmp_path / "model.json", tmp_path / "scored.csv"
    flags = "--components", 11, "--confidence", 0.99
    command("run", shared_files / "d00.dat", *flags, "--out", model)
    command("apply", model, shared_files / "d01_te.dat", "--out", out)
    table = pd.read_csv(out)
    np.testing.assert_allclose(table.t_squared_limit, 25.6902, atol=1e-4)
    by_t_squared = table.t_squared > table.t_squared_limit
    assert (by_t_squared[:160].sum(), by_t_squared[160:].sum()) == (0, 794)
    assert table.outlier[160:].sum() >= 790
    assert table.outlier[:160].sum() <= 5  # the textbook Q limit flags 12
