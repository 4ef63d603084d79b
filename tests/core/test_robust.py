import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import chi2, median_abs_deviation, norm

from pca_core import InputError, fit

HBK = json.loads((Path(__file__).parents[1] / "reference/robust.json").read_text())
SHAPES = [(200, 5), (6000, 20), (60, 30), (80, 1000), (400, 100)]


def sound_rows(n, p):
    random = np.random.default_rng(0)
    directions = np.linalg.qr(random.normal(size=(p, 3))).Q.T
    signal = random.normal(size=(n, 2)) * [3, 2] @ directions[:2] * np.sqrt(p)
    return signal + random.normal(size=(n, p)), directions


def flagged(X, model):
    """Rows beyond the 97.5% cut-offs of the ROBPCA outlier map, counted from 1."""
    residuals = model.scaled(X) - model.scores @ model.eigenvectors.T
    roots = np.cbrt((residuals**2).sum(axis=1))
    limit = np.median(roots) + norm.ppf(0.975) * median_abs_deviation(roots, scale="normal")
    return (np.flatnonzero((model.t_squared > chi2.ppf(0.975, 2)) | (roots > limit)) + 1).tolist()


@pytest.mark.parametrize("scaling", ["center", "standardize", "pareto", "range", "robust"])
def test_hawkins_bradu_kass_outliers_cannot_hide(scaling):
    model = fit(HBK["data"], "robust", scaling, 2)
    assert (np.flatnonzero(~model.inliers) + 1).tolist() == HBK["robust_flagged"]
    assert flagged(HBK["data"], model) == HBK["robust_flagged"]


def test_classical_pca_misses_most_of_them():
    model = fit(HBK["data"], scaling="center", n_components=2)
    found = np.flatnonzero(model.t_squared > chi2.ppf(0.975, 2)) + 1
    assert found.tolist() == HBK["classical_flagged"]


def test_hawkins_bradu_kass_agrees_with_rrcov():
    model = fit(HBK["data"], "robust", "center", 2)
    assert_allclose(model.mean, HBK["robust_centre"])
    assert_allclose(abs(model.eigenvectors), np.abs(HBK["robust_eigenvectors"]), atol=1e-6)
    # The two programs correct for trimming by different factors.
    factors = model.eigenvalues / HBK["robust_eigenvalues"]
    assert factors[0] == pytest.approx(factors[1])


@pytest.mark.parametrize("kind", ["cluster", "point", "scatter", "within the plane", "one cell"])
@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_a_fifth_of_the_rows_may_be_bad(n, p, kind):
    X, directions = sound_rows(n, p)
    bad = n // 5
    if kind == "cluster":
        X[:bad] += 8 * np.sqrt(p) * directions[2]
    elif kind == "point":
        X[:bad] = 8 * np.sqrt(p) * directions[2]
    elif kind == "scatter":
        X[:bad] += 30 * np.random.default_rng(1).normal(size=(bad, p))
    elif kind == "within the plane":
        X[:bad] += 30 * np.sqrt(p) * directions[1]
    else:
        X[:bad, 0] = 1e9
    model, expected = fit(X, "robust", n_components=2), fit(X[bad:], n_components=2)
    assert not model.inliers[:bad].any()
    assert model.inliers[bad:].mean() > 0.9
    assert np.linalg.svd(model.eigenvectors.T @ expected.eigenvectors).S.min() > 0.98


@pytest.mark.parametrize(("n", "p"), SHAPES)
def test_sound_rows_are_mostly_trusted(n, p):
    assert fit(sound_rows(n, p)[0], "robust").inliers.mean() > 0.85


def test_variances_are_unbiased_for_normal_data():
    X = np.random.default_rng(0).normal(size=(40_000, 2)) * [3, 1]
    model = fit(X, "robust", "center")
    assert_allclose(model.eigenvalues, [9, 1], rtol=0.025)
    assert model.inliers.mean() == pytest.approx(0.975, abs=0.004)


@pytest.mark.parametrize(("n", "p"), [(200, 5), (40, 60)])
def test_one_fit_serves_any_number_of_components(n, p):
    X, _ = sound_rows(n, p)
    whole, part = fit(X, "robust"), fit(X, "robust", n_components=2)
    assert_array_equal(whole.inliers, part.inliers)
    assert_allclose(whole.loadings[:, :2], part.loadings, atol=1e-8)
    assert whole.eigenvalues.sum() == pytest.approx(p)
    assert whole.n_rows == whole.inliers.sum()
    assert fit(X, "robust", n_components=min(n - 1, p)).n_components == min(n - 1, p)


def test_a_rare_category_is_not_an_outlier_but_a_wild_value_is():
    X, _ = sound_rows(300, 4)
    rare = np.arange(300) % 7 == 0
    X = np.column_stack([X, rare, X[:, 0] + X[:, 1]])
    X[1, 4] = 999
    model = fit(X, "robust")
    assert model.inliers[rare].mean() > 0.7
    assert not model.inliers[1]
    assert model.rank == 5


def test_a_column_may_vary_only_among_the_outliers():
    X = np.column_stack([HBK["data"], np.arange(75) < 5])
    model = fit(X, "robust")
    assert model.rank == 3
    assert np.isfinite(model.scores).all()


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (np.eye(4), "at least 5 rows"),
        (np.column_stack([np.arange(9), np.ones(9)]), "index 1 is constant"),
        ([[1, np.nan]] * 9, "missing"),
    ],
)
def test_bad_input_is_named(X, message):
    with pytest.raises(InputError, match=message):
        fit(X, "robust")
