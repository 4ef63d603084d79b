"""Categories as variables, against FactoMineR (tests/reference/kinds.R) and by simulation."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import pca_workbench as pw
from pca_analysis.lessons import LESSONS
from pca_analysis.results.retention import parallel_analysis
from pca_analysis.views.scene import Scene
from tests.studies import FROM_R, factors

CARS = pd.DataFrame(FROM_R["cars"])


def survey(n=400, seed=0, link=0.0, gaps=0.0):
    """Eight questions of two to five uneven levels, which `link` ties to one trait."""
    random = np.random.default_rng(seed)
    trait, columns = random.normal(size=n), {}
    for j in range(8):
        cuts = np.sort(random.normal(0, 0.7, 1 + j % 4)) + 0.2 * np.arange(1 + j % 4)
        codes = np.searchsorted(cuts, link * trait + random.normal(size=n))
        columns[f"pick {'abcdefgh'[j]}"] = np.array(["oak", "elm", "ash", "fir", "yew"])[codes]
    frame = pd.DataFrame(columns)
    return frame.mask(random.random(frame.shape) < gaps)


def test_mixed_data_match_famd():
    result = pw.fit(CARS, variables=list(CARS), components=3, convention="factominer")
    assert result.variance["eigenvalue"].tolist() == approx(FROM_R["mixed_eigenvalues"])
    assert result.table("column-contributions").to_numpy() == approx(
        np.array(FROM_R["mixed_contributions"])
    )
    ours = result.table("levels").iloc[:, :3].abs().sort_values("PC1").to_numpy()
    theirs = np.abs(FROM_R["mixed_levels"]["at"])
    assert ours == approx(theirs[theirs[:, 0].argsort()])


def test_a_table_of_categories_gets_an_mca_unasked():
    result = pw.fit(CARS.iloc[:, 3:], components=2)
    assert result.table("variance")["explained_percent"].tolist() == approx(FROM_R["mca_percent"])
    ours = np.sort(result.table("variable-contributions").to_numpy(), axis=0)
    assert ours == approx(np.sort(FROM_R["mca_contributions"], axis=0))
    assert result.study.analysis.model.mean_eigenvalue == approx(1)


def test_groups_beside_measurements_stay_groups():
    frame = pd.concat([factors(400, 4), survey().iloc[:, :5]], axis=1)
    assert len(pw.fit(frame).loadings) == 4
    with_age = survey().assign(age=factors(400, 1)["v1"])
    assert "9 variables (8 of them categorical)" in repr(pw.fit(with_age))
    assert len(pw.fit(with_age, kind="measurements").loadings) == 1


def test_a_level_stands_at_the_mean_of_its_rows():
    frame = survey(link=1)
    result = pw.fit(frame, components=2)
    mean = result.scores[frame["pick c"] == "oak"].mean().tolist()
    assert result.table("levels").loc["pick c: oak"].tolist()[:2] == approx(mean)
    (levels,) = [
        it for it in result.plot("biplot", arrows="All").data if it.name == "Mean of a level"
    ]
    assert levels.x[levels.hovertext.index("pick c: oak")] == approx(mean[0])


def test_rare_levels_make_no_component():
    frame = survey(link=0.7)
    usual = pw.fit(frame).variance["eigenvalue"].iloc[0]
    frame.iloc[0] = "palm"
    result = pw.fit(frame)
    assert result.variance["eigenvalue"].iloc[0] == approx(usual, rel=0.02)
    assert "Too rare to be fitted" in repr(result)


def test_new_rows_go_through_a_saved_model_and_an_unseen_level_is_named(tmp_path):
    frame = survey(link=1)
    result = pw.fit(frame)
    result.save(tmp_path / "model.json")
    new = frame.head(3).copy()
    new.iloc[2, 0] = "palm"
    with pytest.warns(UserWarning, match="never saw pick a: palm"):
        scores = pw.load(tmp_path / "model.json").project(new)
    assert scores.head(2).to_numpy() == approx(result.scores.head(2).to_numpy())
    assert scores.iloc[2].notna().all()


def test_gaps_leave_the_first_component_as_it_was():
    whole, gappy = (
        pw.fit(survey(1500, link=1)),
        pw.fit(survey(1500, link=1, gaps=0.15), missing="iterative"),
    )
    assert gappy.variance.iloc[0, 1] == approx(whole.variance.iloc[0, 1], rel=0.05)
    assert f"Filled {survey(1500, link=1, gaps=0.15).isna().sum().sum():,} missing" in repr(gappy)


@pytest.mark.parametrize("gaps", [0, 0.1])
def test_unrelated_categories_keep_no_component_and_flag_by_chance(gaps):
    results = [pw.fit(survey(200, seed, gaps=gaps)) for seed in range(20)]
    assert sum(parallel_analysis(it.study.analysis.fit).keep > 0 for it in results) <= 3
    flagged = np.mean([it.table("diagnostics")["outlier"].mean() for it in results])
    assert 0.06 < flagged < 0.12


def test_what_assumes_normal_columns_says_so():
    result = pw.fit(survey(link=1))
    assert parallel_analysis(result.study.analysis.fit).keep >= 1
    assert "does not apply" in result.table("retention").loc["Cross-validation", "meaning"]
    with pytest.raises(pw.InputError, match="not categories"):
        result.table("adequacy")
    with pytest.raises(pw.InputError, match="cannot be fitted robustly"):
        pw.fit(survey(), method="robust")
    assert "weighted by 1 − its share" in LESSONS["steps"].draw(Scene(result.study.analysis)).note


@pytest.mark.parametrize("kind", ["auto", "questionnaire"])
def test_categories_as_r_writes_them(kind, tmp_path):
    random = np.random.default_rng(2)
    answers = pd.DataFrame(
        random.choice(["oak", "elm", "ash"], (20, 4)), range(1, 21), list("wxyz")
    )
    answers.to_csv(path := tmp_path / "trees.csv")
    fit = pw.fit(path, kind=kind).study.analysis.fit
    assert (fit.dataset.n_rows, fit.recipe.columns) == (20, list("wxyz"))


@pytest.fixture
def trees():
    answers = np.random.default_rng(3).choice(["chêne", "elm", "ash"], (40, 4))
    return pd.DataFrame(answers, columns=list("wxyz")).assign(w=["chêne", "elm"] * 20)


@pytest.mark.parametrize("slip", ["chêne.", "che\u0302ne", "ｃhêne"])
def test_another_way_of_writing_a_level_changes_nothing(trees, slip):
    slipped = trees.assign(w=[slip, *trees["w"][1:]])
    np.testing.assert_allclose(pw.fit(slipped).variance, pw.fit(trees).variance)


def test_levels_that_differ_in_case_are_named_and_can_be_merged(trees):
    slipped = trees.assign(w=["Chêne", *trees["w"][1:]])
    (notice,) = (it for it in pw.fit(slipped).notices if "Chêne beside chêne" in it.text)
    merged = pw.fit(slipped, relabel=notice.fixes[0].changes["+relabel"])
    np.testing.assert_allclose(merged.variance, pw.fit(trees).variance)


def test_an_empty_column_does_not_stop_the_categories(trees):
    np.testing.assert_allclose(pw.fit(trees.assign(v=np.nan)).variance, pw.fit(trees).variance)
