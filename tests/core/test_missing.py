import json
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pca_core import InputError, missing
from pca_core.missing import fill_with_means, impute

CASES = json.loads((Path(__file__).parents[1] / "reference/missmda.json").read_text())["cases"]


def with_gaps(n, p):
    random = np.random.default_rng(0)
    signal = random.normal(size=(n, 3)) @ random.normal(size=(3, p))
    X = signal + 0.3 * random.normal(size=(n, p))
    X[random.random((n, p)) < 0.1] = np.nan
    return X, signal


@pytest.mark.parametrize("name", CASES)
def test_imputation_agrees_with_missmda(name):
    case = CASES[name]
    X = np.array(case["data"], dtype=float, order="F")
    gaps = np.isnan(X)
    result = impute(X, case["components"], case["scaled"], case["weights"])
    assert result.converged
    assert_allclose(result.values[gaps], case["filled"], atol=1e-6, rtol=0)
    assert_array_equal(result.values[~gaps], X[~gaps])
    assert_array_equal(np.isnan(X), gaps)


def test_the_route_for_large_tables_reaches_the_same_values(monkeypatch):
    X, signal = with_gaps(220, 260)
    large = impute(X, 3)
    monkeypatch.setattr(missing, "DIRECT_UP_TO", 1000)
    assert large.converged
    assert_allclose(large.values, impute(X, 3).values, atol=1e-4)
    assert (large.values - signal)[np.isnan(X)].std() < 0.1


def test_an_offset_only_shifts_the_values():
    X, _ = with_gaps(60, 8)
    result = impute(X + 1e9, 3)
    assert result.converged
    assert_allclose(result.values - 1e9, impute(X, 3).values, atol=1e-4)


def test_rows_of_weight_zero_are_filled_but_do_not_count():
    X, _ = with_gaps(60, 8)
    X[50:] *= 30
    filled = impute(X, 3, row_weights=np.arange(60) < 50).values
    assert_allclose(filled[:50], impute(X[:50], 3).values, atol=1e-6)
    assert np.isfinite(filled).all()


@pytest.mark.parametrize("scaled", [True, False])
def test_constant_columns_and_empty_rows(scaled):
    X, _ = with_gaps(60, 8)
    X[:, 0] = 0.1
    X[7, 0] = np.nan
    X[5] = np.nan
    filled = impute(X, 3, scaled).values
    assert_array_equal(filled[:, 0], 0.1)
    assert_allclose(filled[5], filled.mean(axis=0), atol=1e-6)


def test_means_are_weighted():
    X = [[1, 2], [np.nan, 4], [5, np.nan]]
    assert_allclose(fill_with_means(X, [3, 1, 1]), [[1, 2], [2, 4], [5, 2.5]])


def test_a_single_column_is_filled_with_its_mean():
    assert impute([[1], [np.nan], [5]], 1).values[1, 0] == 3


@pytest.mark.parametrize(
    ("column", "k", "message"),
    [(np.nan, 1, "index 1 has no values"), (np.inf, 1, "infinite"), (1, 3, "from 1 to 2")],
)
def test_bad_input_is_named(table_b, column, k, message):
    table_b[:, 1] *= column
    with pytest.raises(InputError, match=message):
        impute(table_b, k)
