import numpy as np
import pytest

from pca_core.bootstrap import bootstrap
from pca_core.fitting import fit_model

SPREADS = np.array([4, 2, 1, 0.5])


def test_intervals_hold_the_truth_at_about_their_rate():
    rng = np.random.default_rng(0)
    axes = np.linalg.qr(rng.normal(size=(4, 4))).Q
    eigenvalues, loadings = [], []
    for seed in range(40):
        X = rng.normal(size=(200, 4)) * SPREADS @ axes.T
        kept = fit_model(X, scaling="center", n_components=2)
        found = bootstrap(X, kept, confidence=0.9, draws=60, seed=seed)
        true = (axes * SPREADS)[:, :2] * np.sign((axes[:, :2] * kept.eigenvectors).sum(axis=0))
        variances = SPREADS[:2] ** 2
        eigenvalues.append(
            (found.eigenvalues_low < variances) & (variances < found.eigenvalues_high)
        )
        loadings.append((found.loadings_low < true) & (true < found.loadings_high))
    assert np.mean(eigenvalues) == pytest.approx(0.9, abs=0.08)
    assert np.mean(loadings) == pytest.approx(0.9, abs=0.06)


def test_a_tall_table_gets_the_width_that_theory_gives():
    X = np.random.default_rng(0).normal(size=(90_000, 4)) * SPREADS
    kept = fit_model(X, scaling="center", n_components=2).flipped([0])
    found = bootstrap(X, kept)
    expected = 2 * 1.96 * SPREADS[:2] ** 2 * np.sqrt(2 / len(X))
    assert found.eigenvalues_high - found.eigenvalues_low == pytest.approx(expected, rel=0.2)
    assert -4.05 < found.loadings_low[0, 0] < found.loadings_high[0, 0] < -3.95


def test_draws_with_constant_columns_or_too_few_distinct_rows(table_b):
    X = np.column_stack([table_b, [0, 0, 0, 0, 0, 1]])
    kept = fit_model(X)
    found = bootstrap(X, kept, np.arange(1.0, 7))
    assert (found.eigenvalues_low <= kept.eigenvalues).all()
    assert (found.eigenvalues_high >= kept.eigenvalues).all()
    assert abs(np.array([found.loadings_low, found.loadings_high])).max() <= 1 + 1e-6


def test_a_robust_fit_is_resampled_robustly():
    X = np.random.default_rng(0).normal(size=(200, 4)) * SPREADS
    X[:8, 3] += 100
    found = bootstrap(X, fit_model(X, "robust", "center", 1), draws=20)
    assert found.eigenvalues_low[0] < 16 < found.eigenvalues_high[0] < 25
    assert -1 < found.loadings_low[3, 0] < found.loadings_high[3, 0] < 1
