"""A table with gaps must give what the same table gave before they were made."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pca_core.bootstrap import bootstrap
from pca_core.censored import censored_normals, mean_below
from pca_core.cross_validation import cross_validate
from pca_core.fitting import fit_with_missing
from pca_core.parallel import parallel_analysis
from tests.core.simulated import example, factor_table


def blanked(rng, X, share=0.28):
    return np.where(rng.random(X.shape) < share, np.nan, X)


def eigenvalues(X, scaling):
    return np.linalg.eigvalsh(np.corrcoef(X.T) if scaling == "standardize" else np.cov(X.T))[::-1]


TABLES = {
    "survey": lambda rng: factor_table(rng, 1000, 12, 2, 0.5),
    "wine": lambda rng: stats.zscore(example("wine")) * np.linspace(1, 2, 13),
    "short": lambda rng: factor_table(rng, 100, 60, 3, 0.5),
    "wide": lambda rng: factor_table(rng, 40, 500, 3, 0.5),
    "spectra": lambda rng: example("spectra"),
}


@pytest.mark.parametrize("scaling", ["standardize", "center"])
@pytest.mark.parametrize("name", TABLES)
def test_eigenvalues_estimate_those_of_the_complete_table(name, scaling):
    rng = np.random.default_rng(0)
    X = TABLES[name](rng)
    models = [
        fit_with_missing(blanked(rng, X), scaling=scaling).model
        for _ in range(40 if X.size < 5000 else 4)
    ]
    expected = eigenvalues(X, scaling)
    assert_allclose(np.mean([it.eigenvalues[:3] for it in models], 0), expected[:3], rtol=0.06)
    assert np.mean([it.total_variance for it in models]) == pytest.approx(expected.sum(), rel=0.02)
    assert models[0].eigenvalues.sum() == pytest.approx(models[0].total_variance)


def test_gaps_that_depend_on_another_variable_do_not_bias_the_estimate():
    X = factor_table(np.random.default_rng(0), 5000, 5, 1, 2) + 1e9
    holed = X.copy()
    holed[X[:, 0] > np.median(X[:, 0]), 1] = np.nan
    found = fit_with_missing(holed).moments
    assert_allclose(found.mean, X.mean(axis=0), atol=0.1, rtol=0)
    assert_allclose(found.covariance, np.cov(X.T), rtol=0.02, atol=0.05)


def test_whole_weights_act_as_repeated_rows_and_row_order_does_not_matter():
    rng = np.random.default_rng(0)
    X, counts = blanked(rng, factor_table(rng, 400, 6, 2)), rng.integers(0, 4, 400)
    weighted = fit_with_missing(X, row_weights=counts).model
    repeated = fit_with_missing(rng.permutation(X.repeat(counts, axis=0))).model
    assert_allclose(weighted.eigenvalues, repeated.eigenvalues, atol=0.01)


def noise(rng, kind):
    if kind == "skewed":
        return rng.lognormal(size=(60, 40))
    X = rng.normal(size=(24, 120) if kind == "block" else (100, 12))
    if kind == "block":
        X[:10, :50] = np.nan
    return X if kind == "block" else blanked(rng, X, 0.3)


@pytest.mark.parametrize("components", [None, 2])
@pytest.mark.parametrize("kind", ["block", "even", "skewed"])
def test_noise_keeps_a_component_about_one_time_in_twenty(kind, components):
    rng, kept = np.random.default_rng(0), 0
    for _ in range(100):
        X = noise(rng, kind)
        kept += (
            parallel_analysis(X, fit_with_missing(X, imputing_components=components).model).keep > 0
        )
    assert 1 <= kept <= 10


@pytest.mark.parametrize("shape", [(300, 15), (40, 400)])
def test_planted_factors_are_counted_despite_a_block_of_gaps(shape):
    rng = np.random.default_rng(0)
    X = blanked(rng, factor_table(rng, *shape, 2), 0.1)
    X[: len(X) // 3, : shape[1] // 3] = np.nan
    model = fit_with_missing(X).model
    assert parallel_analysis(X, model).keep == cross_validate(X, model).best == 2


def test_intervals_hold_the_truth_and_are_wider_for_the_gaps():
    rng, held, widths = np.random.default_rng(0), 0, []
    for seed in range(20):
        X = 0.7 * rng.normal(size=(200, 1)) + 0.51**0.5 * rng.normal(size=(200, 5))
        holed = blanked(rng, X)
        found = bootstrap(holed, fit_with_missing(holed).model.leading(1), draws=40, seed=seed)
        held += found.eigenvalues_low[0] < 1 + 4 * 0.49 < found.eigenvalues_high[0]
        whole = bootstrap(X, fit_with_missing(X).model.leading(1), draws=40, seed=seed)
        widths.append([it.eigenvalues_high - it.eigenvalues_low for it in (found, whole)])
    with_gaps, without = np.mean(widths, axis=0)
    assert held >= 17 and with_gaps > 1.1 * without


def test_censored_columns_agree_with_scipy():
    rng = np.random.default_rng(0)
    X, limits = rng.normal([3, -40], [1, 5], (80, 2)), rng.choice([-0.5, 0.4], (80, 2))
    limits = [3, -40] + limits * [1, 5]
    below = limits > X
    means, deviations = censored_normals(
        np.where(below, np.nan, X), below.nonzero()[1], limits[below]
    )
    for j in range(2):
        data = stats.CensoredData(X[~below[:, j], j], left=limits[below[:, j], j])
        assert_allclose([means[j], deviations[j]], stats.norm.fit(data), rtol=1e-4)
    bounds = np.array([-100, -8, 0, 3.0])
    assert_allclose(mean_below(bounds, 0, 1), stats.truncnorm.mean(-np.inf, bounds), rtol=1e-6)
