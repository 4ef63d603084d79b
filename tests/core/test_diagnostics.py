import numpy as np
import pytest
from numpy.testing import assert_allclose

from pca_core import diagnostics, model
from pca_core.errors import InputError
from pca_core.fitting import fit_model
from tests.core.simulated import CARS, REFERENCE, factor_table


def test_agrees_with_rrcov():
    kept = fit_model(CARS, n_components=3)
    found = model.t_squared(kept.project(CARS), kept.eigenvalues)
    assert_allclose(found, REFERENCE["t_squared"], atol=1e-6)
    assert_allclose(diagnostics.distances(CARS, kept, 3).q, REFERENCE["q"], atol=1e-6)


def test_new_rows_and_their_contributions(table_b):
    kept = fit_model(table_b, n_components=2)
    rows = np.array([[6, 5, 5], [30, 1, 9], [np.nan] * 3])
    t_squared, q = [0.022336, 31.066900, np.nan], [0.016388, 46.064412, np.nan]
    assert_allclose(model.t_squared(kept.project(rows), kept.eigenvalues), t_squared, atol=1e-6)
    assert_allclose(diagnostics.contributions(rows, kept, 2)[0].sum(1), t_squared, atol=1e-6)
    assert_allclose(diagnostics.distances(rows, kept, 2).q, q, atol=1e-6)
    assert_allclose(diagnostics.contributions(rows, kept, 2)[1].sum(1), q, atol=1e-6)


def test_contributions_point_at_the_broken_variable():
    X = factor_table(np.random.default_rng(0), 200, 12, 2)
    row = X[:1] + 15 * np.eye(12)[7]
    assert diagnostics.contributions(row, fit_model(X), 2)[1].argmax() == 7


def test_q_over_many_blocks_sums_to_the_variance_left_out():
    X = factor_table(np.random.default_rng(0), 9000, 20, 3)
    model = fit_model(X)
    total = diagnostics.distances(X, model, 3).q.sum()
    assert total / 8999 == pytest.approx(model.eigenvalues[3:].sum())
    assert not diagnostics.distances(X, model, 20).q.any()


def test_held_out_q_refits_the_mean_and_scale(table_b):
    expected = []
    for row in range(6):
        rest = np.delete(table_b, row, axis=0)
        z = (table_b[row] - rest.mean(0)) / rest.std(0, ddof=1)
        expected.append((z @ np.linalg.eigh(np.corrcoef(rest.T)).eigenvectors[:, 0]) ** 2)
    assert_allclose(
        diagnostics.held_out_distances(table_b, fit_model(table_b, n_components=2)).q, expected
    )


def test_held_out_q_when_a_fold_makes_a_column_constant(table_b):
    X = np.column_stack([table_b, [0, 0, 0, 0, 0, 1]])
    q = diagnostics.held_out_distances(X, fit_model(X, n_components=2)).q
    assert len(q) == 6 and q[5] >= 6  # the last cell is √6 old deviations from the rest


@pytest.mark.parametrize("scaling", ["standardize", "uncentered"])
def test_group_difference(scaling):
    X, selected = CARS + 1e6, CARS[:, 1] == 8
    expected = (CARS[selected].mean(0) - CARS[~selected].mean(0)) / CARS.std(0, ddof=1)
    model = fit_model(X, scaling=scaling)
    assert_allclose(diagnostics.group_difference(X, model, selected), expected, atol=1e-8)
    with pytest.raises(InputError, match="not all"):
        diagnostics.group_difference(X, model, np.ones(len(X), dtype=bool))


def test_a_row_with_gaps_is_judged_by_its_observed_cells():
    X = factor_table(np.random.default_rng(0), 200, 8, 2)
    fitted, row, seen = fit_model(X), X[:1].copy(), [0, 2, 3, 5, 7]
    row[0, [1, 4, 6]] = np.nan
    z, vectors = fitted.scaled(row)[0, seen], fitted.eigenvectors[seen, :2]
    covariance = vectors.T @ np.corrcoef(X[:, seen].T) @ vectors
    residuals = (z - vectors @ np.linalg.lstsq(vectors, z)[0]) ** 2
    of_t_squared, of_q = (part[0] for part in diagnostics.contributions(row, fitted, 2))
    assert of_t_squared.sum() == pytest.approx(
        z @ vectors @ np.linalg.solve(covariance, z @ vectors)
    )
    assert_allclose(of_q[seen] / of_q.sum(), residuals / residuals.sum(), atol=1e-8)
    assert not of_q[[1, 4, 6]].any() and not of_t_squared[[1, 4, 6]].any()


@pytest.mark.parametrize("blank", [0.1, 0.3, 0.6])
def test_gaps_leave_the_upper_tails_of_both_statistics_alone(blank):
    rng = np.random.default_rng(0)
    X = factor_table(rng, 8000, 30, 3) * rng.uniform(1, 3, 30)
    fitted = fit_model(X, scaling="center")
    whole = diagnostics.distances(X, fitted, 3)
    holed = diagnostics.distances(np.where(rng.random(X.shape) < blank, np.nan, X), fitted, 3)
    for name in "t_squared", "q":
        limit = np.quantile(getattr(whole, name), 0.95)
        assert np.mean(getattr(holed, name) > limit) == pytest.approx(0.05, abs=0.01)
