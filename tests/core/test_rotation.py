import numpy as np
import pytest
from numpy.testing import assert_allclose

from pca_core.errors import InputError
from pca_core.fitting import fit_covariance, fit_model
from pca_core.rotation import ROTATIONS, rotate
from tests.core.simulated import CARS, REFERENCE, factor_table, questionnaire


# psych's promax starts from a varimax that stops early.
@pytest.mark.parametrize(("name", "tolerance"), [("varimax", 1e-6), ("promax", 0.01)])
def test_agrees_with_psych(name, tolerance):
    kept, expected = fit_model(CARS, n_components=3), REFERENCE[name]
    rotation = rotate(kept, name)
    signs = np.sign((rotation.loadings * expected["loadings"]).sum(axis=0))
    scores = kept.scaled(CARS) @ kept.score_coefficients @ rotation.score_matrix
    for field, found in {
        "loadings": rotation.loadings * signs,
        "structure": rotation.structure * signs,
        "correlations": rotation.correlations * np.outer(signs, signs),
        "scores": scores * signs,
        "variances": rotation.variances,
    }.items():
        assert_allclose(found, expected[field], atol=tolerance, err_msg=field)


def test_promax_agrees_with_r_from_a_converged_varimax():
    pattern = rotate(fit_model(CARS, n_components=3), "promax").loadings
    assert_allclose(np.sort(abs(pattern)), np.sort(np.abs(REFERENCE["promax_pattern"])), atol=1e-6)


def test_questionnaire(shared_files):
    rotation = rotate(fit_model(questionnaire(shared_files), n_components=5), "varimax")
    assert_allclose(rotation.variances, [3.18459, 3.10002, 2.61904, 2.37797, 2.14776], atol=1e-5)


@pytest.mark.parametrize("name", ROTATIONS)
@pytest.mark.parametrize("scaling", ["standardize", "center"])
@pytest.mark.parametrize(("shape", "k"), [((80, 9), 1), ((80, 9), 4), ((15, 60), 3)])
def test_identities(name, scaling, shape, k):
    X = factor_table(np.random.default_rng(0), *shape, 4)
    kept = fit_model(X, scaling=scaling, n_components=k)
    rotation, Z = rotate(kept, name), kept.scaled(X)
    scores = Z @ kept.score_coefficients @ rotation.score_matrix
    assert rotation.converged
    assert_allclose(scores @ rotation.loadings.T, kept.project(X) @ kept.eigenvectors.T, atol=1e-9)
    assert_allclose(scores.T @ scores / (len(X) - 1), rotation.correlations, atol=1e-9)
    assert_allclose(rotation.correlations.diagonal(), 1)
    assert_allclose(Z.T @ scores / (len(X) - 1), rotation.structure, atol=1e-9)
    assert rotation.variances.sum() == pytest.approx(kept.eigenvalues.sum())
    assert (np.diff(rotation.variances) <= 0).all()
    assert (rotation.loadings.max(axis=0) == abs(rotation.loadings).max(axis=0)).all()
    assert_allclose(rotate(kept.flipped([0]), name).loadings, rotation.loadings, atol=1e-6)


def test_varimax_leaves_a_start_that_is_the_worst_turn():
    """Two variables 60° apart end up 15° from an axis each."""
    loadings = rotate(fit_covariance([[1, 0.5], [0.5, 1]]), "varimax").loadings
    assert_allclose(np.sort(loadings), [[np.sin(np.pi / 12), np.cos(np.pi / 12)]] * 2)


def test_refusals(table_b):
    with pytest.raises(InputError, match="varimax or promax"):
        rotate(fit_model(table_b), "geomin")
    with pytest.raises(InputError, match="Only 3"):
        rotate(fit_model(np.column_stack([table_b, table_b.sum(axis=1)])), "promax")
