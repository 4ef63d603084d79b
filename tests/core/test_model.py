import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pca_core import InputError, fit


def test_t_squared_of_fitted_and_new_rows(table_b):
    model = fit(table_b, n_components=2)
    expected = [2.867520, 1.799711, 0.496407, 1.603869, 1.849531, 1.382961]
    assert_allclose(model.t_squared, expected, atol=1e-6)
    new = np.array([[6, 5, 5], [30, 1, 9]])
    scores = model.project(new)
    assert_allclose((scores**2 / model.eigenvalues).sum(1), [0.022336, 31.066900], atol=1e-6)
    residuals = model.scaled(new) - model.scaled(model.reconstruct(scores))
    assert_allclose((residuals**2).sum(1), [0.016388, 46.064412], atol=1e-6)
    assert_allclose(model.project(new[:1]), scores[:1])


@pytest.mark.parametrize("scaling", ["standardize", "center", "range"])
def test_correlations_are_those_of_variables_and_scores(table_b, scaling):
    model = fit(table_b, scaling=scaling, column_weights=[1, 4, 0.5])
    assert_allclose(model.correlations, np.corrcoef(table_b.T, model.scores.T)[:3, 3:])


def test_results_are_read_only_and_the_callers_arrays_are_not(table_b):
    weights = np.ones(3)
    model = fit(table_b, column_weights=weights)
    for name in "eigenvalues", "eigenvectors", "mean", "scores", "loadings", "t_squared":
        assert not getattr(model, name).flags.writeable
    weights[0] = 7
    assert model.column_weights[0] == 1


def test_leading_and_flipped(table_b):
    whole = fit(table_b)
    model = whole.flipped([1]).leading(2)
    assert_allclose(model.project(table_b), whole.scores[:, :2] * [1, -1])
    assert_allclose(model.explained_percent, whole.explained_percent[:2])
    assert_allclose(
        whole.reconstruct(whole.scores[:, :2]), model.reconstruct(model.project(table_b))
    )


@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_gap_spoils_only_its_own_row(table_b, offset):
    model, rows = fit(table_b + offset), table_b + offset
    rows[2, 1] = np.nan
    assert_array_equal(np.isnan(model.project(rows)), np.tile(np.arange(6)[:, None] == 2, 3))
    assert model.project(rows[:0]).shape == (0, 3)


def test_completion_by_every_component_is_linear_regression():
    random = np.random.default_rng(0)
    X = random.normal(size=(50, 4)) @ random.normal(size=(4, 4)) + 5
    rows = np.array([[np.nan, 1, 2, 3], [np.nan] * 4, [1, 2, 3, 4]])
    slopes = np.linalg.lstsq(np.column_stack([np.ones(50), X[:, 1:]]), X[:, 0])[0]
    filled = fit(X).completed(rows)
    assert filled[0, 0] == pytest.approx(slopes @ [1, 1, 2, 3])
    assert_array_equal(filled[1:], rows[1:])
    assert np.isnan(rows[0, 0])


def test_completion_is_steady_with_fewer_cells_than_components():
    random = np.random.default_rng(0)
    X = random.normal(size=(500, 3)) @ random.normal(size=(3, 12)) + random.normal(size=(500, 12))
    rows = X.copy()
    rows[:, 2:] = np.nan
    error = fit(X, n_components=3).completed(rows) - X
    assert error[:, 2:].std() < (X - X.mean(0))[:, 2:].std()


@pytest.mark.parametrize(
    ("use", "message"),
    [
        (lambda model: model.project([[1, 2]]), "2 columns"),
        (lambda model: model.project([[1, 2, 3], [1, np.inf, 3]]), "index 1 holds an infinite"),
        (lambda model: model.reconstruct(np.ones((1, 4))), "only 3 components"),
        (lambda model: model.leading(0), "from 1 to 3"),
        (lambda model: model.flipped([3]), "index 3"),
    ],
)
def test_misuse_is_named(table_b, use, message):
    with pytest.raises(InputError, match=message):
        use(fit(table_b))
