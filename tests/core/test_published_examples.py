"""Figures printed by other people and other programs. Signs are theirs, so they are aligned."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from pca_core import fit, fit_covariance

# A tutorial's R output for seven measurements of 36 fish vertebrae.
FISH_EIGENVALUES = [
    4.50218058,
    1.77420306,
    0.28306214,
    0.19330296,
    0.14637109,
    0.06596874,
    0.03491141,
]
FISH_EIGENVECTORS = [
    [-0.402, 0.223, 0.778, 0.114, 0.097, 0.398, -0.055],
    [-0.423, -0.263, 0.218, -0.253, 0.268, -0.726, -0.202],
    [-0.438, -0.137, -0.157, -0.619, -0.225, 0.246, 0.519],
    [-0.423, -0.271, -0.352, 0.071, -0.176, 0.34, -0.688],
    [-0.11, 0.706, -0.027, -0.158, -0.574, -0.297, -0.213],
    [-0.439, -0.084, -0.139, 0.713, -0.251, -0.21, 0.407],
    [-0.291, 0.532, -0.423, 0.027, 0.667, 0.072, 0.053],
]
FISH_COVARIANCE = [
    [1.3442778, 0.90374603, 0.93420635, 0.9853492, 0.35529365, 0.52679365, 0.3961984],
    [0.903746, 1.28387302, 1.17974603, 1.4508889, -0.09203175, 0.57996825, 0.1774921],
    [0.9342063, 1.17974603, 1.35520635, 1.5217778, 0.06007937, 0.58936508, 0.2674127],
    [0.9853492, 1.45088889, 1.52177778, 2.0803492, -0.11277778, 0.79450794, 0.2434127],
    [0.3552937, -0.09203175, 0.06007937, -0.1127778, 0.45627778, 0.04749206, 0.2662302],
    [0.5267937, 0.57996825, 0.58936508, 0.7945079, 0.04749206, 0.38234921, 0.1581587],
    [0.3961984, 0.17749206, 0.2674127, 0.2434127, 0.26623016, 0.15815873, 0.2718968],
]

# Rudolph, Krois and Hartmann (2023), SOGA-Py, Freie Universität Berlin.
# fmt: off
FOOD_SCORES = np.reshape([
    1.383211, 0.619406, -2.794477, -0.353725, -0.237556, -0.861458, 1.939341, 1.141737,
    1.267937, -0.663465, -1.997456, -1.298354, -1.488188, 0.632652, 0.828864, 2.382549,
    1.185153, -0.350181, 0.993463, -0.350826, -0.984844, 0.159759, -0.767642, -1.191135,
    -2.194773, -1.484354, 0.845210, -2.260022, 2.222673, 1.588128, -1.868510, -1.936841,
    -2.039383, 1.045645, -0.471855, -0.636961, -1.565497, 0.310337, -2.744157, -0.285558,
    2.335870, -2.067209, 1.542362, -0.923113, -1.740901, -0.575164, 1.110698, 1.469588,
    -1.265394, -0.735256, -0.983461, -0.695585, 1.485818, 0.674728, 1.132639, 0.268144,
    -0.724824, -0.179062, -1.560514, 2.507137, 1.991962, -0.111044, 1.004783, 0.454984,
    4.171399, 0.767562, -0.843251, -0.111782, 0.091710, -2.122006, -3.609710, 1.759391,
    -1.721008, 1.756569, -2.732756, 0.239765, 0.486516, 0.764292, 1.640091, 0.523255,
    1.253794, -0.556927, -0.034552, -0.083409, 0.721771, -0.486811, 2.783942, -0.592922,
    -0.147274, 0.222492, 0.779787, 0.275631, 0.354090, -1.620391, 2.120465, 0.079597,
    -2.558568, 1.312003, 1.402999, 1.578208,
], (50, 2))
# fmt: on

# NIST/SEMATECH e-Handbook of Statistical Methods, 6.5.5.2.
WAFERS = np.transpose(
    [[7, 4, 6, 8, 8, 7, 5, 9, 7, 8], [4, 1, 3, 6, 5, 2, 3, 5, 4, 2], [3, 8, 5, 1, 7, 9, 3, 8, 5, 2]]
)


def assert_close_up_to_sign(ours, theirs, atol):
    assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=atol, rtol=0)


def assert_fish(model, atol):
    assert_allclose(model.eigenvalues, FISH_EIGENVALUES, atol=atol, rtol=0)
    assert_close_up_to_sign(model.eigenvectors, FISH_EIGENVECTORS, 5.1e-4)
    assert model.cumulative_percent[1] == pytest.approx(89.66, abs=0.005)
    assert model.mean_eigenvalue == pytest.approx(1)
    assert (model.eigenvalues > model.mean_eigenvalue).sum() == 2


def test_fish(shared_files):
    table = pd.read_excel(shared_files / "1.2 data.xlsx", engine="openpyxl")
    assert_fish(fit(table.drop(columns="Family")), 1e-8)


def test_fish_from_the_printed_covariance_matrix():
    assert_fish(fit_covariance(FISH_COVARIANCE), 1e-6)


def test_wafers():
    model = fit(WAFERS)
    assert_allclose(model.eigenvalues, [1.769, 0.927, 0.304], atol=5e-4)
    assert model.eigenvalues.sum() == pytest.approx(3)
    assert model.eigenvalues.prod() == pytest.approx(0.499, abs=1e-3)
    assert_allclose(model.eigenvectors[:, 0], [0.64, 0.69, -0.34], atol=5e-3)
    assert model.loadings[1, 0] == pytest.approx(0.91, abs=5e-3)
    assert_allclose(model.leading(2).communalities, [0.8662, 0.8420, 0.9876], atol=1e-4)
    standardised = (WAFERS - WAFERS.mean(axis=0)) / WAFERS.std(axis=0, ddof=1)
    assert_allclose(model.factor_scores, standardised @ model.score_coefficients)
    assert_allclose(model.factor_scores.var(axis=0, ddof=1), 1)


def test_food_texture(shared_files):
    model = fit(pd.read_csv(shared_files / "food-texture.csv", index_col=0), n_components=2)
    first = [0.457533, -0.478745, 0.532388, -0.504477, 0.153403]
    assert_allclose(model.eigenvectors[:, 0], first, atol=1e-6)
    assert_close_up_to_sign(model.scores, FOOD_SCORES, 1e-6)


@pytest.mark.parametrize("method", ["svd", "eig"])
def test_scilab_six_points(method):
    X = [[-1, -1], [-2, -1], [-3, -2], [1, 1], [2, 1], [3, 2]]
    model = fit(X, method, "center")
    assert_allclose(model.eigenvalues, [7.9395431, 0.0604569], atol=1e-7)
    assert_allclose(model.coefficients, [[0.8384922, -0.5449135], [0.5449135, 0.8384922]], 1e-6)
    assert_allclose(model.scores[1], [-2.221898, 0.2513348], atol=1e-6)
    assert_allclose(model.t_squared, 1.6666667, atol=1e-7)
    assert model.explained_percent[0] == pytest.approx(99.244289)
    assert fit(X, method, "center", 1).explained_percent == pytest.approx([99.244289])


def test_scilab_exact_reconstruction():
    X = [[1, 2, 1], [2, 1, 3], [3, 2, 3]]
    model = fit(X, scaling="center")
    assert model.n_components == 2
    assert_allclose(model.scores @ model.coefficients.T + model.mean, X)


def test_scilab_variable_weights():
    X = np.array([[1, 2, 1], [2, 3, 1], [0, 2, 1], [2, 3, 9], [5, -2, 7], [-1, 2, 1]])
    weighted = fit(X, scaling="center", column_weights=1 / X.var(axis=0, ddof=1))
    assert_allclose(weighted.eigenvalues, np.linalg.eigvalsh(np.corrcoef(X.T))[::-1])
    assert_allclose(weighted.coefficients, fit(X).coefficients)
    orthonormal = weighted.coefficients / X.std(axis=0, ddof=1)[:, None]
    assert_allclose(orthonormal.T @ orthonormal, np.eye(3), atol=1e-12)


def test_two_variables_lie_on_the_correlation_circle():
    assert_allclose(np.hypot(*fit(WAFERS[:, :2]).correlations.T), 1)


def test_scores_keep_the_trace_and_the_determinant():
    model, covariance = fit(WAFERS, scaling="center"), np.cov(WAFERS.T)
    assert_allclose(np.cov(model.scores.T), np.diag(model.eigenvalues), atol=1e-12)
    assert model.eigenvalues.sum() == pytest.approx(np.trace(covariance))
    assert model.eigenvalues.prod() == pytest.approx(np.linalg.det(covariance))
