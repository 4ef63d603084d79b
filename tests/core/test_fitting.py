import ast
import sys
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import median_abs_deviation

import pca_core
from pca_core import InputError, fit, fit_covariance, fit_model, krylov
from pca_core.fitting import METHODS, refusal
from pca_core.progress import watching
from pca_core.scaling import SCALINGS

SOLVERS = [name for name in METHODS if name != "robust"]
B_EIGENVALUES = [2.317562, 0.594093, 0.088345]
BY_HAND = {
    "standardize": lambda X: (X - X.mean(0)) / X.std(0, ddof=1),
    "center": lambda X: X - X.mean(0),
    "pareto": lambda X: (X - X.mean(0)) / np.sqrt(X.std(0, ddof=1)),
    "range": lambda X: (X - X.mean(0)) / np.ptp(X, axis=0),
    "robust": lambda X: (X - np.median(X, 0)) / median_abs_deviation(X, scale="normal"),
    "uncentered": lambda X: X,
}


def random_table(n, p, rank=None, seed=0):
    random = np.random.default_rng(seed)
    rank = rank or min(n, p)
    return random.normal(size=(n, rank)) @ random.normal(size=(rank, p)) + random.normal(size=p)


def with_spectrum(n, p, singular, seed=0):
    random = np.random.default_rng(seed)
    left = random.normal(size=(n, len(singular)))
    left = np.linalg.qr(left - left.mean(0)).Q
    return left * singular @ np.linalg.qr(random.normal(size=(p, len(singular)))).Q.T


def svd_eigenvalues(Z):
    return np.linalg.svd(Z, compute_uv=False) ** 2 / (len(Z) - 1)


def assert_orthonormal(vectors):
    assert_allclose(vectors.T @ vectors, np.eye(vectors.shape[1]), atol=1e-9)


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("rank", [None, 2])
@pytest.mark.parametrize("shape", [(40, 6), (7, 30), (9, 9), (2, 3), (12, 1), (130, 110)])
@pytest.mark.parametrize("method", SOLVERS)
def test_every_solver_agrees_with_a_plain_svd(method, shape, rank, scaling):
    X = random_table(*shape, rank)
    Z = BY_HAND[scaling](X)
    model = fit(X, method, scaling, n_components=5 if min(shape) > 100 else None)
    k, expected = model.n_components, svd_eigenvalues(Z)
    true_rank = min(k, np.linalg.matrix_rank(Z, rtol=1e-12))
    assert model.rank == true_rank
    assert_allclose(model.eigenvalues[:true_rank], expected[:true_rank], rtol=1e-8)
    assert_allclose(model.total_variance, expected.sum())
    assert_orthonormal(model.eigenvectors)
    size = np.sqrt(expected[0])
    assert_allclose(model.scores, Z @ model.eigenvectors, atol=1e-10 * size)
    assert_allclose(
        Z.T @ model.scores / (len(Z) - 1),
        model.eigenvectors * model.eigenvalues,
        atol=1e-8 * size**2,
    )
    assert model.t_squared.sum() == pytest.approx((len(Z) - 1) * true_rank)
    by_svd = fit(X, "svd", scaling, k).eigenvectors
    assert_allclose(model.eigenvectors[:, :true_rank], by_svd[:, :true_rank], atol=1e-6)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("shape", [(3000, 24), (25, 3000)])
@pytest.mark.parametrize("trouble", ["offset", "units", "dependent", "decay", "all"])
def test_auto_keeps_eight_digits_in_every_eigenvalue(trouble, shape, order):
    n, p = shape
    X = np.random.default_rng(1).normal(size=shape)
    rank = 24
    if trouble == "decay":
        X = with_spectrum(n, p, np.logspace(0, -7, 24))
    if trouble in ("units", "all"):
        X[:, :3] *= 1e6
    if trouble in ("dependent", "all"):
        rank = 22
        if n > p:
            X[:, -2:] = X[:, :2] + X[:, 4:6]
        else:
            X[-2:] = (X[:2] + X[4:6]) / 2
    if trouble in ("offset", "all"):
        X += 1e9
    shifted = X - X[0]
    expected = svd_eigenvalues(shifted - shifted.mean(0))
    model = fit(np.asarray(X, order=order), scaling="center")
    assert model.rank == rank
    assert_allclose(model.eigenvalues[:rank], expected[:rank], rtol=1e-8)
    assert_allclose(model.scores.var(0, ddof=1)[:rank], expected[:rank], rtol=1e-7)
    assert_orthonormal(model.eigenvectors)


@pytest.mark.parametrize("offset", [0, 1e4])
@pytest.mark.parametrize(
    "singular",
    [np.linspace(1, 0.5, 299), np.logspace(0, -40, 100), np.ones(3), np.repeat([3.0, 1], [6, 90])],
    ids=["flat", "steep", "rank 3", "tied"],
)
def test_iteration_finds_the_leading_components(singular, offset):
    X = with_spectrum(300, 400, 1e4 * singular) + offset
    model = fit_model(X, "truncated", "center", 10)
    expected = np.pad(1e4 * singular, (0, 10))[:10] ** 2 / 299
    assert model.converged
    assert_allclose(model.eigenvalues, expected, rtol=1e-8)
    assert_orthonormal(model.eigenvectors)


def test_iteration_survives_a_table_that_is_mostly_zeros():
    X = np.zeros((200, 200))
    X[:3, :3] = np.diag([3, 2, 1])
    model = fit_model(X, "truncated", "uncentered", 5)
    assert_allclose(model.eigenvalues * 199, [9, 4, 1, 0, 0])
    assert_orthonormal(model.eigenvectors)


def test_iteration_admits_that_it_stopped_early(monkeypatch):
    monkeypatch.setattr(krylov, "MOST_STEPS", 2)
    X = np.random.default_rng(0).normal(size=(200, 200))
    assert not fit_model(X, "truncated", n_components=3).converged


def test_auto_iterates_only_where_that_pays():
    noise = np.random.default_rng(0).normal(size=(300, 400))
    assert fit_model(noise + random_table(300, 400, 3), n_components=3).method == "truncated"
    assert fit_model(noise).method == "eig"
    flat = fit_model(noise, n_components=10)
    assert flat.converged
    assert_allclose(flat.eigenvalues, svd_eigenvalues(BY_HAND["standardize"](noise))[:10], 1e-8)


@pytest.mark.parametrize("method", SOLVERS)
def test_an_offset_of_a_billion(table_b, method):
    model = fit(np.tile(table_b, (10, 1)) + 1e9, method, "center")
    assert_allclose(model.eigenvalues, [15.785122, 3.646697, 0.624679], atol=1e-6)
    assert_allclose(model.scores[:6], fit(table_b, scaling="center").scores, atol=1e-6)


def test_a_constant_column_is_refused_only_where_it_would_be_divided(table_b):
    X = np.column_stack([table_b, np.full(6, 0.1)])
    with pytest.raises(InputError, match="index 3 is constant"):
        fit(X)
    model = fit(X, scaling="center")
    assert model.rank == 3
    assert not model.correlations[3].any()


def test_a_variable_in_tiny_units_stays(table_b):
    assert_allclose(fit(table_b * [1, 1e-12, 1]).eigenvalues, B_EIGENVALUES, atol=1e-6)


@pytest.mark.parametrize("method", SOLVERS)
def test_nothing_divides_by_a_dependent_column(table_b, method):
    model = fit(np.column_stack([table_b, table_b[:, 0] + table_b[:, 1]]), method)
    assert_allclose(model.eigenvalues[:3], [3.270280, 0.641367, 0.088353], atol=1e-6)
    assert model.eigenvalues[3] == 0
    assert not model.factor_scores[:, 3].any()
    assert_allclose(model.t_squared, fit(table_b).t_squared)


def test_signs_do_not_depend_on_row_order(table_b):
    for X in table_b, table_b[::-1]:
        assert_allclose(fit(X).eigenvectors[:, 0], [0.613331, 0.622588, -0.486014], atol=1e-6)
        assert_allclose(fit(X[:, :2]).eigenvectors, np.sqrt(0.5) * np.array([[1, 1], [1, -1]]))


def test_a_row_of_weight_zero_is_projected_but_not_fitted(table_b):
    table_b[1, 1] = np.nan
    model = fit(table_b, row_weights=[3, 0, 3, 3, 3, 3])
    assert model.n_rows == 5
    assert_allclose(model.eigenvalues, [2.542773, 0.409346, 0.047881], atol=1e-6)
    assert model.scores[2, 0] == pytest.approx(-0.848315, abs=1e-6)
    assert np.isnan(model.scores[1]).all()


@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("shape", [(30, 5), (8, 20), (70, 80)])
@pytest.mark.parametrize("method", SOLVERS)
def test_row_weights_act_like_repeated_rows(method, shape, scaling):
    X = random_table(*shape)
    counts = np.random.default_rng(2).integers(0, 4, len(X))
    weighted = fit_model(X, method, scaling, 3, counts)
    repeated = fit_model(np.repeat(X, counts, axis=0), "svd", scaling, 3)
    assert_allclose(weighted.mean, repeated.mean, atol=1e-12)
    assert_allclose(weighted.explained_percent, repeated.explained_percent)
    assert_allclose(weighted.eigenvectors, repeated.eigenvectors, atol=1e-6)


def test_weighted_variances_have_the_divisor_n_minus_one(table_b):
    weights = np.array([1, 2, 3, 1, 5, 9])
    expected = np.linalg.eigvalsh(np.cov(table_b.T, aweights=weights, ddof=0) * 6 / 5)[::-1]
    assert_allclose(fit(table_b, scaling="center", row_weights=weights).eigenvalues, expected)


@pytest.mark.parametrize("method", METHODS)
def test_the_full_basis(method):
    model = fit(random_table(6, 9), method, economy=False)
    assert model.eigenvectors.shape == (9, 9)
    assert not model.eigenvalues[5:].any()
    assert model.eigenvalues.sum() == pytest.approx(9)
    assert_orthonormal(model.eigenvectors)


@given(st.integers(3, 30), st.integers(1, 30), st.integers(0, 10_000), st.sampled_from(SOLVERS))
def test_units_and_row_order_do_not_change_a_standardised_fit(n, p, seed, method):
    X, random = random_table(n, p, seed=seed), np.random.default_rng(seed)
    order = random.permutation(n)
    changed = (X + random.normal(size=p) * 100)[order] * 10.0 ** random.integers(-9, 9, p)
    one, other = fit(X, n_components=1), fit(changed, method, n_components=1)
    assert_allclose(other.eigenvalues, one.eigenvalues)
    assert_allclose(other.scores, one.scores[order], atol=1e-7)


@given(st.integers(2, 20), st.integers(1, 20), st.integers(0, 10_000), st.sampled_from([*SCALINGS]))
def test_all_the_components_give_back_the_table(n, p, seed, scaling):
    X, random = random_table(n, p, seed=seed), np.random.default_rng(seed)
    X.flags.writeable = False
    model = fit(X, "auto", scaling, None, random.uniform(0.1, 5, n), random.uniform(0.1, 5, p))
    assert_allclose(model.reconstruct(model.scores), X, atol=1e-8)
    assert model.cumulative_percent[-1] == pytest.approx(100)
    assert_allclose(model.communalities, 1)


@pytest.mark.parametrize(
    ("X", "options", "message"),
    [
        ([[1, 2]], {}, "at least 2 rows"),
        ([1, 2, 3], {}, "rows and columns"),
        (np.empty((4, 0)), {}, "no columns"),
        ([["a", 1], ["b", 2]], {}, "real numbers"),
        ([[1j, 1], [2, 2]], {}, "real numbers"),
        ([[1, 2], [3, np.nan], [0, 1]], {}, "row index 1, column index 1 is missing"),
        ([[1, 2, 3], [3, 1, np.inf]], {}, "row index 1, column index 2 is infinite"),
        (np.ma.masked_equal([[1, 2], [9, 1], [0, 1]], 9), {}, "column index 0 is missing"),
        ([[1e200, 1], [-1e200, 2]], {}, "too large"),
        ([[1e-200, 1], [-1e-200, 2]], {}, "too small"),
        (np.ones((4, 3)), {"scaling": "center"}, "Every column is constant"),
        (None, {"n_components": 4}, "from 1 to 3"),
        (None, {"n_components": 0.9}, "whole number"),
        (None, {"method": "nipals"}, "auto, svd"),
        (None, {"scaling": "unit"}, "standardize, center"),
        (None, {"row_weights": [1, 2]}, "each of the 6 rows"),
        (None, {"row_weights": [1, 1, -1, 1, 1, 1]}, "row index 2 is -1"),
        (None, {"row_weights": np.zeros(6)}, "positive weight"),
        (None, {"column_weights": [1, 0, 1]}, "column index 1 is 0"),
    ],
)
def test_bad_input_is_named(table_b, X, options, message):
    with pytest.raises(InputError, match=message):
        fit(table_b if X is None else X, **options)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("scaling", SCALINGS)
@pytest.mark.parametrize("method", METHODS)
def test_options_work_together_or_are_refused(method, scaling, weighted):
    options = method, scaling, None, np.arange(1, 41) if weighted else None, [1, 2, 3, 4]
    if reason := refusal(method, scaling, weighted, True):
        with pytest.raises(InputError) as refused:
            fit(random_table(40, 4), *options)
        assert str(refused.value) == reason
    else:
        model = fit(random_table(40, 4), *options)
        assert model.eigenvalues.sum() == pytest.approx(model.total_variance)


@pytest.mark.parametrize("scaling", ["standardize", "center", "pareto"])
def test_a_matrix_gives_the_model_of_its_rows(table_b, scaling):
    model, expected = fit_covariance(np.cov(table_b.T), scaling), fit(table_b, scaling=scaling)
    assert model.n_rows is None
    assert_allclose(model.loadings, expected.loadings)
    assert_allclose(model.correlations, expected.correlations)


def test_a_singular_matrix_may_be_rounded():
    printed = np.corrcoef(random_table(8, 20).T).round(2)
    assert np.linalg.eigvalsh(printed)[0] < 0
    assert fit_covariance(printed).eigenvalues.min() == 0


@pytest.mark.parametrize(
    ("matrix", "scaling", "message"),
    [
        ([[1, 0.5], [0.1, 1]], "center", "not symmetric"),
        ([[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]], "center", "positive semi-definite"),
        ([[1, 0, 0], [0, 1, 0]], "center", "square"),
        ([[1, 0], [0, -1]], "center", "index 1 is negative"),
        ([[1, 0], [0, 0]], "standardize", "index 1 has no variance"),
        ([[1, np.nan], [0, 1]], "center", "missing"),
        ([[1, 0], [0, 1]], "range", "needs the rows"),
    ],
)
def test_bad_matrices_are_named(matrix, scaling, message):
    with pytest.raises(InputError, match=message):
        fit_covariance(matrix, scaling)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("method", ["auto", "svd"])
def test_a_tall_fit_does_not_copy_the_table(method, order):
    X = np.asarray(random_table(40_000, 30, rank=29) + 1e6, order=order)
    tracemalloc.start()
    model = fit(X, method)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak - model.scores.nbytes < X.nbytes / 4


@pytest.mark.parametrize("method", METHODS)
def test_a_fit_can_be_cancelled(method):
    def cancel(task, fraction):
        raise TimeoutError

    with watching(cancel), pytest.raises(TimeoutError):
        fit(random_table(100, 90), method, n_components=2)


def test_the_core_imports_only_numpy_and_the_standard_library():
    imported = set()
    for path in Path(pca_core.__file__).parent.rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                imported |= {alias.name.split(".")[0] for alias in node.names}
            elif isinstance(node, ast.ImportFrom) and node.level == 0:
                imported.add(node.module.split(".")[0])
    assert imported - sys.stdlib_module_names - {"pca_core"} == {"numpy"}


def test_a_fit_is_repeatable():
    X = random_table(120, 100)
    for method in METHODS:
        assert_array_equal(
            fit(X, method, n_components=2).scores, fit(X, method, n_components=2).scores
        )
