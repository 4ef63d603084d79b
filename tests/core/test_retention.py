import numpy as np
import pytest

from pca_core import retention
from pca_core.cross_validation import cross_validate
from pca_core.errors import InputError
from pca_core.fitting import fit_covariance, fit_model
from pca_core.noise_spectrum import asymptotic_thresholds, simulated_thresholds
from pca_core.parallel import parallel_analysis
from pca_core.scaling import SCALINGS
from tests.core.simulated import corn, example, factor_table, questionnaire


def with_eigenvalues(*values):
    return fit_covariance(np.diag(np.array(values, dtype=float)), "center")


def keep(X, scaling="standardize", weights=None, **options):
    model = fit_model(X, scaling=scaling, row_weights=weights)
    return parallel_analysis(X, model, weights, **options).keep


def test_simple_rules_by_hand():
    model = with_eigenvalues(5, 2.7, 1.2, 0.6, 0.5)
    assert retention.mean_eigenvalue_rule(model) == 2
    assert [retention.cumulative_rule(model, share) for share in (50, 77, 78)] == [1, 2, 3]
    assert retention.elbow_rule(model) == 2
    # A stick of 10 breaks into 4.57, 2.57, 1.57, 0.9 and 0.4.
    assert retention.broken_stick_rule(model) == 2
    assert retention.broken_stick_rule(with_eigenvalues(4.5, 3.2, 1.2, 0.6, 0.5)) == 0
    assert retention.mean_eigenvalue_rule(with_eigenvalues(1, 1, 1)) == 0


def test_all_of_the_variance_stops_at_the_rank(table_b):
    assert retention.cumulative_rule(fit_model(table_b), 100) == 3
    dependent = np.column_stack([table_b, table_b[:, 0] + table_b[:, 1]])
    assert retention.cumulative_rule(fit_model(dependent), 100) == 3


def test_rules_agree_on_a_truncated_model():
    X = factor_table(np.random.default_rng(0), 100, 60, 3)
    for model in fit_model(X), fit_model(X, n_components=20):
        assert retention.elbow_rule(model) == retention.broken_stick_rule(model) == 3
        assert parallel_analysis(X, model).keep == 3


def noise_spectra(variances, weights, draws):
    """The slow way: every row is drawn."""
    noise = np.random.default_rng(1).normal(size=(draws, len(weights), len(variances)))
    noise = (noise - (weights @ noise)[:, None]) * np.sqrt(weights)[:, None]
    noise *= np.sqrt(variances / (noise**2).sum(axis=1))[:, None]
    return np.linalg.svd(noise, compute_uv=False) ** 2


@pytest.mark.parametrize("shape", [(200, 8), (12, 40)])
@pytest.mark.parametrize("spread", [0, 1])
def test_simulation_matches_drawing_every_row(shape, spread):
    rng = np.random.default_rng(0)
    weights, variances = (rng.lognormal(0, spread, size) for size in shape)
    weights /= weights.sum()
    expected = np.quantile(noise_spectra(variances, weights, 1500), 0.95, axis=0)
    found = simulated_thresholds(variances, weights, 1500, seed=0)
    np.testing.assert_allclose(found[:6], expected[:6], rtol=0.03)


@pytest.mark.parametrize("shape", [(200, 110), (30, 600)])
@pytest.mark.parametrize("highest_variance", [1, 3])
def test_asymptotic_form_is_just_above_the_simulated_percentile(shape, highest_variance):
    weights, variances = np.full(shape[0], 1 / shape[0]), np.linspace(1, highest_variance, shape[1])
    expected = np.quantile(noise_spectra(variances, weights, 150), 0.95, axis=0)[:20]
    ratios = asymptotic_thresholds(variances, weights, 20) / expected
    assert ratios.min() > 0.995 and ratios.max() < 1.04


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("shape", [(60, 8), (30, 400)])
@pytest.mark.parametrize("weighted", [False, True])
def test_noise_keeps_nothing(scaling, shape, weighted):
    rng = np.random.default_rng(0)
    alarms = 0
    for seed in range(25):
        X = rng.normal(size=shape) * rng.lognormal(size=shape[1]) + 3
        alarms += keep(X, scaling, rng.lognormal(size=len(X)) if weighted else None, seed=seed) > 0
    assert alarms <= 4  # at a rate of 5%, more would occur once in 140 times


def test_noise_misleads_the_mean_eigenvalue_but_not_the_tests():
    X = np.random.default_rng(0).normal(size=(100, 30))
    model = fit_model(X)
    assert retention.mean_eigenvalue_rule(model) >= 12
    assert keep(X) == cross_validate(X, model).best == 0


@pytest.mark.parametrize("shape", [(300, 20), (40, 2000), (400, 300)])
@pytest.mark.parametrize("scaling", ["standardize", "center", "pareto", "range", "robust"])
def test_planted_factors_are_found(shape, scaling):
    X = factor_table(np.random.default_rng(0), *shape, 3)
    assert keep(X, scaling) == 3
    # Centred on the medians, the rows share one more direction: that of the means.
    expected = (3, 4) if scaling == "robust" else (3,)
    assert cross_validate(X, fit_model(X, scaling=scaling)).best in expected


def test_structure_is_seen_behind_a_dominant_variable_or_the_means():
    X = factor_table(np.random.default_rng(0), 100, 150, 2)
    assert keep(X + 50, "uncentered") == 3
    X[:, 0] = np.random.default_rng(1).normal(size=100) * 1000
    assert keep(X, "center") == 3
    assert keep(example("iris"), "center") == keep(example("wine"), "center") == 1


def test_rows_of_weight_zero_take_no_part():
    X = factor_table(np.random.default_rng(0), 60, 8, 2)
    weights = np.r_[np.full(40, 3.0), np.zeros(20)]
    weighted, plain = (X, fit_model(X, row_weights=weights), weights), (X[:40], fit_model(X[:40]))
    np.testing.assert_allclose(
        parallel_analysis(*weighted).thresholds,
        parallel_analysis(*plain).thresholds,
    )
    np.testing.assert_allclose(cross_validate(*weighted).errors, cross_validate(*plain).errors)


def test_cross_validation_equals_predicting_cell_by_cell():
    X = factor_table(np.random.default_rng(0), 7, 5, 2)
    errors = []
    for row in range(7):
        rest = np.delete(X, row, axis=0)
        vectors, z = np.linalg.svd(rest - rest.mean(0))[2][:2].T, X[row] - rest.mean(0)
        for cell in range(5):
            scores = np.linalg.lstsq(np.delete(vectors, cell, axis=0), np.delete(z, cell))[0]
            errors.append((z[cell] - vectors[cell] @ scores) ** 2)
    found = cross_validate(X, fit_model(X, scaling="center"))
    assert found.errors[2] == pytest.approx(np.mean(errors))


def test_cross_validation_needs_rows(table_b):
    with pytest.raises(InputError, match="at least 4 rows"):
        cross_validate(table_b[:3], fit_model(table_b[:3]))


def test_questionnaire_keeps_five(shared_files):
    X = questionnaire(shared_files)
    validation = cross_validate(X, fit_model(X))
    assert keep(X) == validation.best == 5
    assert validation.errors[10] > validation.errors[5]


def test_spectra_get_a_modest_number(shared_files):
    X = corn(shared_files)
    assert keep(X, "center") >= 1
    assert 3 <= cross_validate(X, fit_model(X, scaling="center")).best <= 12
