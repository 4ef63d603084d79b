import json
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import pca_workbench as pw
from pca_analysis.examples import DATA
from pca_analysis.tables import TABLES
from pca_analysis.views import VIEWS
from pca_workbench import cli
from tests.servers import APP, ROOT
from tests.studies import TABLE_B, saved


@pytest.fixture
def frame():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(40, 3)) @ rng.normal(size=(3, 6)) + 0.3 * rng.normal(size=(40, 6))
    frame = pd.DataFrame(values + 10, [f"s{i}" for i in range(40)], list("abcdef"))
    return frame.assign(kind=np.resize(["x", "y"], 40))


def expected_scores(numbers, count=2):
    """scikit-learn's, in magnitude and with our divisor of n - 1."""
    scores = PCA(count).fit_transform(StandardScaler().fit_transform(numbers))
    return np.abs(scores) * np.sqrt(1 - 1 / len(scores))


def test_every_kind_of_table_gives_the_same_scores(frame, tmp_path):
    numbers = frame.drop(columns="kind")
    frame.to_csv(tmp_path / "t.csv")
    polars = pl.from_pandas(frame)
    arrays = numbers.to_numpy(), numbers.to_numpy().tolist()
    for data in (frame, frame.convert_dtypes(), polars, *arrays, tmp_path / "t.csv"):
        scores = pw.fit(data, components=2).scores
        assert list(scores) == ["PC1", "PC2"]
        np.testing.assert_allclose(scores.abs(), expected_scores(numbers), atol=1e-9)


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(40),
        pd.Index(np.arange(40)[::-1] * 3),
        pd.Index(["same"] * 40, name="a"),
        pd.date_range("2024-01-01", periods=40, tz="UTC", name="day"),
        pd.MultiIndex.from_product([range(10), list("wxyz")]),
    ],
)
def test_results_keep_the_index_and_the_names(frame, index):
    frame = frame.set_axis(index).rename(columns={"b": 7})
    frame.iloc[3, :6] = np.nan
    result = pw.fit(frame)
    assert result.scores.index.identical(index)
    assert result.table("diagnostics").index.equals(index)
    assert np.flatnonzero(result.scores["PC1"].isna()).tolist() == [3]
    assert result.loadings.index.tolist() == ["a", 7, "c", "d", "e", "f"]


def test_every_column_of_an_array_is_a_variable(frame):
    array = np.column_stack([np.arange(1, 41), np.arange(40) % 2, frame[["a", "b"]]])
    assert len(pw.fit(array).loadings) == 4
    assert pw.fit(array, ignore="V1").loadings.index.tolist() == ["V2", "V3", "V4"]


def test_keywords_are_the_flags(frame, tmp_path, capsys):
    frame.to_csv(tmp_path / "t.csv")
    flags = (
        "--components 3 --rotation varimax --ignore f --keep kind=x --column-weights a=2 --flip 2"
    )
    cli.main(
        [
            "run",
            str(tmp_path / "t.csv"),
            *flags.split(),
            "--out",
            str(tmp_path / "l.csv"),
            "--table",
            "rotated-loadings",
        ]
    )
    result = pw.fit(
        frame,
        components=np.int64(3),
        rotation="varimax",
        ignore="f",
        keep={"kind": "x"},
        column_weights={"a": 2},
        flip=2,
    )
    printed = pd.read_csv(tmp_path / "l.csv", index_col=0)
    assert list(result.loadings) == list(result.variance.index) == ["RC1", "RC2", "RC3"]
    np.testing.assert_allclose(result.loadings, printed, atol=1e-9)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda it: pw.fit(it, n_components=2), "Did you mean components"),
        (lambda it: pw.fit(it, rotation="geomin"), "Choose from varimax, promax"),
        (lambda it: pw.fit(it, group="kinds"), "no column named 'kinds'"),
        (lambda it: pw.fit(it["a"]), "not this Series"),
        (lambda it: pw.fit(it[["a", "b", "a"]]), "a is used twice"),
        (lambda it: pw.fit(it, variance=0.9), "for 90%, pass 90"),
        (lambda it: pw.fit(it).plot(colour_by=it["a"]), "the name of a column"),
        (lambda it: pw.fit("absent.csv"), "There is no file"),
        (lambda it: pw.fit(it).plot("biplot", x="PC9"), "Its choices are PC1, PC2"),
        (lambda it: pw.fit(it).plot("biplot", x=2), "cannot be 2"),
        (lambda it: pw.fit(it).plot("biplot", z="PC3"), "no option 'z'"),
        (lambda it: pw.fit(it).plot("pie"), "Choose from scree"),
        (lambda it: pw.fit(it).project(it.iloc[:, :6].to_numpy()), "matched by name"),
        (
            lambda it: pw.fit(it.iloc[:, :5].to_numpy()).project(it.iloc[:, :6].to_numpy()),
            "6 columns",
        ),
        (lambda it: pw.fit(it).project(it, components=1), "how the new rows are read"),
    ],
)
def test_a_mistake_is_named(frame, call, message):
    with pytest.raises(pw.InputError, match=message):
        call(frame)


def test_nothing_is_shared_with_the_caller_or_kept_between_calls(frame, tmp_path):
    result = pw.fit(frame)
    before = result.scores, result.loadings, result.table("scores"), result.table("prepared")
    frame.iloc[:, 0] = 0.0
    for edited in (
        result.scores,
        result.loadings,
        result.table("scores"),
        result.table("prepared"),
    ):
        edited.iloc[:, -1] = edited.iloc[::-1, -1].to_numpy()
    after = result.scores, result.loadings, result.table("scores"), result.table("prepared")
    assert all(map(pd.DataFrame.equals, before, after))

    frame[:30].to_csv(tmp_path / "t.csv")
    first = pw.fit(tmp_path / "t.csv")
    frame.to_csv(tmp_path / "t.csv")
    assert (len(first.scores), len(pw.fit(tmp_path / "t.csv").scores)) == (30, 40)
    with pytest.raises(pw.InputError, match="has changed since it was read"):
        first.save(tmp_path / "t.pca")


@pytest.mark.parametrize("name", ["model.json", "project.pca"])
def test_what_was_saved_projects_columns_by_name(frame, tmp_path, name):
    result = pw.fit(frame, components=3, rotation="promax", transform="log", flip=[1])
    result.save(tmp_path / name)
    loaded, shuffled = pw.load(tmp_path / name), frame.iloc[5:12, ::-1].assign(extra=1.0)
    for model in (result, loaded):
        pd.testing.assert_frame_equal(model.project(shuffled), result.scores[5:12])
        assert model.project(frame[:1]).shape == (1, 3)
    pd.testing.assert_frame_equal(loaded.loadings, result.loadings)
    with pytest.warns(UserWarning, match="lacks b; estimated"):
        loaded.project(frame.drop(columns="b"))


def test_a_model_alone_gives_or_refuses_every_table_and_plot(frame, tmp_path):
    pw.fit(frame).save(tmp_path / "model.json")
    model, given = pw.load(tmp_path / "model.json"), set()
    for make, names in ((model.table, TABLES), (model.plot, VIEWS)):
        for name in names:
            try:
                make(name)
                given.add(name)
            except pw.InputError:
                continue
    assert {"variance", "loadings", "scree", "biplot"} <= given and "scores" not in given
    assert repr(model).count("A saved model of 40 rows") == 1
    applied = pw.apply(tmp_path / "model.json", frame.assign(a=frame["a"] + 50))
    assert applied.table("alarms").index.equals(frame.index)


def test_a_sample_sheet_and_new_rows_may_be_frames(frame):
    sheet = frame[["kind"]].rename(columns={"kind": "site"})[::-1]
    result = pw.fit(frame[:30].drop(columns="kind"), metadata=sheet, new_rows=frame[30:])
    table = result.table("scores")
    assert table["site"][:30].tolist() == frame["kind"][:30].tolist()
    assert table.index.tolist() == frame.index.tolist() and len(result.scores) == 30


def test_a_plot_takes_the_options_that_it_lists(frame):
    result = pw.fit(frame)
    for name in VIEWS:
        for key, choices in result.options(name).items():
            if name not in ("raw-spectra", "prepared-spectra", "loading-lines"):
                assert result.plot(name, **{key: (choices or ["s1"])[-1]}).data
    figure = result.plot("biplot", x="PC3", y="pc1")
    assert figure.layout.xaxis.title.text.startswith("PC3")
    drawn = np.concatenate([trace.x for trace in figure.data if trace.mode == "markers"])
    third = expected_scores(frame.drop(columns="kind"), 3)[:, 2]
    np.testing.assert_allclose(np.sort(np.abs(drawn)), np.sort(third), atol=1e-9)


def test_options_reach_a_project_from_the_command_line(tmp_path):
    project = tmp_path / "wine.pca"
    cli.main(["run", str(DATA / "wine.csv"), "--option", "biplot.x=PC3", "--out", str(project)])
    assert pw.load(project).plot("biplot").layout.xaxis.title.text.startswith("PC3")
    with pytest.raises(pw.InputError, match="cannot be 'PC30'"):
        cli.main(["run", str(project), "--option", "biplot.x=PC30"])


def test_a_result_shows_itself_briefly_and_as_text(frame):
    result = pw.fit(frame.assign(**{"<script>": 1.0}))
    assert len(repr(result).splitlines()) < 20 and "40 rows, 6 variables" in repr(result)
    assert "&lt;script&gt;" in result._repr_html_() and "<script>" not in result._repr_html_()


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("", ["numpy", "pandas"]),
        (
            "pw.fit([[1, 2, 4], [2, 1, 5], [4, 4, 1], [5, 7, 0]]).scores",
            ["dash", "flask", "plotly", "sklearn", "scipy", "jinja2", "xlsxwriter"],
        ),
    ],
)
def test_only_what_a_call_needs_is_loaded(code, unwanted):
    script = f"import sys, pca_workbench as pw\n{code}\nprint(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).split()
    assert set(unwanted) & set(loaded) == set()


def test_a_plain_index_names_the_rows_everywhere(frame, tmp_path):
    frame = frame.reset_index(drop=True)
    frame.iloc[7, :6] *= 40
    result = pw.fit(frame)
    assert any("Id 7 alone" in notice.text for notice in result.notices)
    marked = [it for it in result.plot(select=[7]).data if it.opacity == 1]
    assert [list(it.text) for it in marked] == [["7"]]
    result.save(tmp_path / "p.pca")
    assert pw.load(tmp_path / "p.pca").scores.index.equals(frame.index)

    sheet = pd.DataFrame({"no": np.arange(1, 41), "site": np.resize(list("pqr"), 40)})
    for rows, about in (
        (frame, sheet.rename(columns={"no": "sample_id"})),
        (frame[5:30], sheet[["site"]]),
    ):
        joined = pw.fit(rows, metadata=about).table("scores")
        assert joined["site"].tolist() == sheet["site"][rows.index].tolist()
    with pytest.raises(pw.InputError, match="could name the rows"):
        pw.fit(frame[5:30], metadata=sheet)


def test_a_shared_column_joins_a_sheet_whatever_the_indexes(frame):
    data = frame.rename_axis("sample").reset_index()
    sheet = data[["sample", "kind"]][::-1].reset_index(drop=True).rename(columns={"kind": "site"})
    assert pw.fit(data, metadata=sheet).table("scores")["site"].tolist() == data["kind"].tolist()


def test_unusual_columns_are_fitted_and_saved(frame, tmp_path):
    frame = frame.assign(
        f=frame["f"].astype(pd.SparseDtype(float)),
        size=pd.cut(frame["a"], 3),
        mixed=pd.Categorical([1, "1", "x", 2] * 10),
        large=frame["b"] > 10,
    )
    frame.columns = pd.MultiIndex.from_product([["raw"], frame.columns])
    result = pw.fit(frame, ignore=[("raw", "b")], roles={("raw", "large"): "variable"})
    numbers = frame["raw"][[*"acdef", "large"]].astype(float)
    assert result.loadings.index.get_level_values(1).tolist() == list(numbers)
    result.save(tmp_path / "p.pca")
    for opened in (result, pw.load(tmp_path / "p.pca")):
        np.testing.assert_allclose(
            opened.scores.iloc[:, :2].abs(), expected_scores(numbers), atol=1e-9
        )


def test_an_array_must_be_as_wide_as_the_fitted_one(frame, tmp_path):
    array = np.column_stack([frame.iloc[:, :6], np.zeros(40)])
    result = pw.fit(array)
    result.save(tmp_path / "m.json")
    np.testing.assert_allclose(pw.load(tmp_path / "m.json").project(array), result.scores)
    with pytest.raises(pw.InputError, match="An array of 8 columns"):
        pw.fit(array, new_rows=np.column_stack([np.arange(40), array]))


def test_limits_and_stray_words_in_a_frame_are_read_as_in_a_file(frame, tmp_path):
    frame = frame.round(3).astype({"a": object, "b": object})
    frame.loc[frame["a"] < 9, "a"] = "<9"
    frame.loc["s3", "b"] = "spilled"
    frame.to_csv(tmp_path / "t.csv")
    in_memory, from_file = pw.fit(frame), pw.fit(tmp_path / "t.csv")
    assert list(in_memory.loadings.index) == list("abcdef")
    np.testing.assert_allclose(in_memory.scores, from_file.scores)
    assert [it.text for it in in_memory.notices] == [it.text for it in from_file.notices]


def test_the_command_prints_utf8_in_any_locale(frame, tmp_path, monkeypatch):
    frame.rename(columns={"a": "δ13C"}).to_csv(tmp_path / "t.csv")
    monkeypatch.setenv("PYTHONIOENCODING", "cp1252")
    printed = subprocess.check_output([*APP, "run", tmp_path / "t.csv", "--json"], cwd=ROOT)
    assert json.loads(printed.decode())["variables"][0] == "δ13C"


def test_new_rows_are_read_on_the_scale_of_the_fitted_ones(frame, tmp_path):
    frame = frame.assign(a=(frame["a"] / 100).round(4)).astype({"a": object})
    frame.iloc[:5, 0] = [f"{value:.2%}" for value in frame["a"][:5]]
    frame.to_csv(tmp_path / "all.csv")
    frame[:5].to_csv(tmp_path / "percentages.csv")
    result = pw.fit(tmp_path / "all.csv")
    np.testing.assert_allclose(result.project(tmp_path / "percentages.csv"), result.scores[:5])

    ranks = pd.DataFrame(np.random.default_rng(0).integers(1, 6, (40, 4)), columns=list("pqrs"))
    scale = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]
    worded = ranks.map(lambda rank: scale[rank - 1])
    np.testing.assert_allclose(pw.fit(worded).project(ranks), pw.fit(ranks).scores)
    with pytest.raises(pw.InputError, match="has words in p, q, r and s"):
        pw.fit(ranks).project(worded)
    with pytest.warns(UserWarning, match="did not rank count as missing: So-so"):
        pw.fit(worded).project(worded.replace("Neutral", "So-so"))


def test_an_exclusion_follows_its_row_when_another_is_left_out(frame, tmp_path):
    frame.to_csv(tmp_path / "t.csv")
    pw.fit(tmp_path / "t.csv", exclude=5).save(tmp_path / "t.pca")
    status = pw.fit(tmp_path / "t.pca", skip_rows=2).table("scores")["status"]
    assert status.index[status == "excluded"].tolist() == ["s4"]


def test_a_projects_exclusion_follows_its_row_beside_a_new_condition(tmp_path):
    path = saved(tmp_path, TABLE_B).path
    pw.fit(path, exclude=[5]).save(tmp_path / "p.pca")
    scores = pw.fit(tmp_path / "p.pca", skip_rows=[3], where="a > 0").table("scores")
    assert scores.index[scores["status"] == "excluded"].tolist() == ["s5"]
