import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core.correlation import correlation_matrix, covariance_matrix, cross_correlations


@pytest.fixture
def values():
    random = np.random.default_rng(0)
    return random.normal(size=(9000, 6)) @ random.normal(size=(6, 6))


def test_matrices_agree_with_numpy(values):
    assert_allclose(covariance_matrix(values + 1e9), np.cov(values.T), atol=1e-6)
    counts = np.arange(len(values)) % 3
    expected = np.corrcoef(np.repeat(values, counts, axis=0).T)
    assert_allclose(correlation_matrix(values, counts), expected)


def test_a_constant_column_has_no_correlations(table_b):
    X = np.column_stack([table_b, np.full(6, 0.1)])
    for matrix in correlation_matrix(X), cross_correlations(X, X):
        assert np.isnan(matrix[3]).all()
        assert np.isnan(matrix[:, 3]).all()
        assert_allclose(matrix[:3, :3], np.corrcoef(table_b.T))


def test_cross_correlations_are_pairwise_and_weighted(values):
    values[:2000, 0] = values[values[:, 4] > 0, 1] = values[:, 2] = np.nan
    counts = np.arange(len(values)) % 3
    expected = pd.DataFrame(np.repeat(values, counts, axis=0)).corr().to_numpy()[:4, 4:]
    assert_allclose(cross_correlations(values[:, :4] + 1e6, values[:, 4:], counts), expected)
