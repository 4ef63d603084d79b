import numpy as np
import pytest
from numpy.testing import assert_allclose

from pca_core import contributions
from pca_core.fitting import fit
from tests.core.simulated import CARS, REFERENCE


@pytest.mark.parametrize("case", ["standardize", "center", "weighted"])
def test_agrees_with_factominer(case):
    weights = np.array(REFERENCE["weights"], dtype=float) if case == "weighted" else None
    scaling = "center" if case == "center" else "standardize"
    model = fit(CARS, scaling=scaling, n_components=3, row_weights=weights)
    for name, found in {
        "variable_contributions": contributions.variable_contributions(model),
        "variable_cos2": contributions.variable_cos2(model),
        "row_contributions": contributions.row_contributions(model.scores, model, weights),
        "row_cos2": contributions.row_cos2(CARS, model),
    }.items():
        assert_allclose(found, REFERENCE[case][name], atol=1e-6, err_msg=name)


def test_empty_components_central_rows_and_gaps(table_b):
    X = np.column_stack([table_b, table_b.sum(axis=1)])
    model = fit(X)
    shares = contributions.row_contributions(np.vstack([model.scores, [np.nan] * 4]), model)
    assert_allclose(shares[:6].sum(axis=0), [100, 100, 100, 0])
    assert np.isnan(shares[6]).all()
    cos2 = contributions.row_cos2(np.array([X[0], model.mean, [np.nan, 1, 1, 1]]), model)
    assert_allclose(cos2.sum(axis=1), [1, 0, np.nan])


def test_flips_follow_components_that_changed_places():
    previous = np.eye(3)[:, :2]
    vectors = np.array([[0.1, 0.99, 0.1], [-0.99, 0.1, 0], [0, -0.1, 0.99]])
    assert contributions.congruence_flips(previous, vectors).tolist() == [True, False, False]


def test_each_component_is_matched_once():
    old, new = contributions.matched_components(np.array([[0.7, 0.6, 0.1], [-0.71, 0.5, 0.4]]))
    assert dict(zip(old.tolist(), new.tolist(), strict=True)) == {1: 0, 0: 1}
