import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pca_core import fit
from pca_core.scaling import column_summary, constant_columns


def test_constant_columns():
    n = 50_000
    noise, last = np.random.default_rng(0).normal(size=n), np.arange(n) == n - 1
    constant = [
        np.full(n, 0.1),
        np.zeros(n),
        np.where(noise > 0, 0.3, 0.1 + 0.2),
        np.where(noise > 0, np.nan, 7),
        np.full(n, np.nan),
    ]
    varying = [noise * 1e-12, noise + 1e9, last, np.where(last, -np.inf, 1)]
    assert (
        constant_columns(np.column_stack(constant + varying)).tolist() == [True] * 5 + [False] * 4
    )


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(9000, 12), (12, 4500)])
def test_column_summary_agrees_with_pandas(shape, order):
    random = np.random.default_rng(0)
    X = np.asarray(random.normal(size=shape) + 1e9, order=order)
    X[random.random(shape) < 0.1] = X[:, 0] = X[1:, 1] = np.nan
    summary, frame = column_summary(X), pd.DataFrame(X - 1e9)
    assert_array_equal(summary.missing, frame.isna().sum())
    assert_allclose(summary.mean - 1e9, frame.mean(), atol=1e-6)
    assert_allclose(summary.deviation, frame.std())
    assert_array_equal(summary.minimum - 1e9, frame.min())
    assert_array_equal(summary.maximum - 1e9, frame.max())


def test_a_zero_mad_gives_way_to_the_mean_absolute_deviation(table_b):
    model = fit(np.column_stack([table_b, [0, 0, 0, 0, 3, 9]]), scaling="robust")
    assert_allclose(model.mean, [6, 5.5, 5, 0])
    assert_allclose(model.scale, [2 * 1.4826, 2 * 1.4826, 2 * 1.4826, 2 * 1.2533], rtol=1e-4)
