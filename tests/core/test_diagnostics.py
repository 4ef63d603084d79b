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
    assert_allclose(diagnostics.q_residuals(CARS, kept), REFERENCE["q"], atol=1e-6)


def test_new_rows_and_their_contributions(table_b):
    kept = fit_model(table_b, n_components=2)
    rows = np.array([[6, 5, 5], [30, 1, 9], [1, np.nan, 1]])
    t_squared, q = [0.022336, 31.066900, np.nan], [0.016388, 46.064412, np.nan]
    assert_allclose(model.t_squared(kept.project(rows), kept.eigenvalues), t_squared, atol=1e-6)
    assert_allclose(diagnostics.t_squared_contributions(rows, kept).sum(1), t_squared, atol=1e-6)
    assert_allclose(diagnostics.q_residuals(rows, kept), q, atol=1e-6)
    assert_allclose(diagnostics.q_contributions(rows, kept).sum(1), q, atol=1e-6)


def test_contributions_point_at_the_broken_variable():
    X = factor_table(np.random.default_rng(0), 200, 12, 2)
    row = X[:1] + 15 * np.eye(12)[7]
    assert diagnostics.q_contributions(row, fit_model(X, n_components=2)).argmax() == 7


def test_q_over_many_blocks_sums_to_the_variance_left_out():
    X = factor_table(np.random.default_rng(0), 9000, 20, 3)
    model = fit_model(X)
    total = diagnostics.q_residuals(X, model.leading(3)).sum()
    assert total / 8999 == pytest.approx(model.eigenvalues[3:].sum())
    assert not diagnostics.q_residuals(X, model).any()


def test_held_out_q_refits_the_mean_and_scale(table_b):
    expected = []
    for row in range(6):
        rest = np.delete(table_b, row, axis=0)
        z = (table_b[row] - rest.mean(0)) / rest.std(0, ddof=1)
        expected.append((z @ np.linalg.eigh(np.corrcoef(rest.T)).eigenvectors[:, 0]) ** 2)
    assert_allclose(diagnostics.held_out_q(table_b, fit_model(table_b, n_components=2)), expected)


def test_held_out_q_when_a_fold_makes_a_column_constant(table_b):
    X = np.column_stack([table_b, [0, 0, 0, 0, 0, 1]])
    q = diagnostics.held_out_q(X, fit_model(X, n_components=2))
    assert len(q) == 6 and q[5] >= 6  # the last cell is √6 old deviations from the rest


@pytest.mark.parametrize("scaling", ["standardize", "uncentered"])
def test_group_difference(scaling):
    X, selected = CARS + 1e6, CARS[:, 1] == 8
    expected = (CARS[selected].mean(0) - CARS[~selected].mean(0)) / CARS.std(0, ddof=1)
    model = fit_model(X, scaling=scaling)
    assert_allclose(diagnostics.group_difference(X, model, selected), expected, atol=1e-8)
    with pytest.raises(InputError, match="not all"):
        diagnostics.group_difference(X, model, np.ones(len(X), dtype=bool))
