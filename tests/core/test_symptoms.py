import numpy as np
import pandas as pd
import pytest

from pca_core import symptoms
from pca_core.fitting import fit
from pca_core.parallel import parallel_analysis
from tests.core.simulated import example, factor_table, questionnaire


def assert_silent(X):
    model = fit(X)
    assert symptoms.dominant_variable(model) is None
    assert symptoms.dominant_row(model.scores, model) is None
    assert not symptoms.wants_log(X)
    assert symptoms.tied_components(model, max(parallel_analysis(X, model).keep, 2)) == []


@pytest.mark.parametrize("name", ["iris", "wine", "penguins", "wafers"])
def test_clean_examples_draw_no_alarm(name):
    assert_silent(example(name))


def test_clean_files_draw_no_alarm(shared_files):
    assert_silent(questionnaire(shared_files))
    assert_silent(np.loadtxt(shared_files / "d00.dat").T)
    assert_silent(pd.read_csv(shared_files / "food-texture.csv", index_col=0).to_numpy(float))
    fish = pd.read_excel(shared_files / "1.2 data.xlsx", engine="calamine").drop(columns="Family")
    assert_silent(fish.select_dtypes("number").to_numpy(float))


def test_dominant_variable():
    found = symptoms.dominant_variable(fit(example("wine"), scaling="center"))
    variances = example("wine").var(axis=0)
    assert (found.index, found.share) == (12, pytest.approx(variances[12] / variances.sum()))
    assert symptoms.dominant_variable(fit(example("iris"), scaling="center")) is None


def test_dominant_row_unless_it_has_no_weight():
    X = factor_table(np.random.default_rng(0), 60, 8, 2)
    X[17] += 40
    model = fit(X)
    found = symptoms.dominant_row(model.scores, model)
    assert (found.row, found.component) == (17, 0) and found.share > 0.8
    weights = 1 - np.eye(60)[17]
    model = fit(X, row_weights=weights)
    assert symptoms.dominant_row(model.scores, model, weights) is None


def test_skewed_counts_want_a_log():
    rng = np.random.default_rng(0)
    counts = rng.poisson(rng.lognormal(2, 1.2, (100, 20))).astype(float)
    assert symptoms.wants_log(counts)
    assert not symptoms.wants_log(np.log1p(counts))
    assert not symptoms.wants_log(counts - 1)
    others = np.column_stack(
        [rng.random(100) < 0.12, np.r_[rng.normal(9, 1, 99), 500], np.ones(100)]
    )
    assert not symptoms.skewed_columns(others).any()


def test_tied_components():
    X = np.random.default_rng(0).normal(size=(5000, 4)) * [5, 2, 2, 1]
    model = fit(X, scaling="center")
    assert [symptoms.tied_components(model, k) for k in (1, 2, 4)] == [[], [1], [1]]
