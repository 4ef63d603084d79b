import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition
from sklearn.datasets import load_wine
from sklearn.utils import estimator_checks

from pca_workbench import PCA

WINE = load_wine(as_frame=True).data


@estimator_checks.parametrize_with_checks([PCA(), PCA(n_components=1, scaling="center")])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (does not have valid|has) feature names")
@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_dataframe_column_names_consistency,
        estimator_checks.check_transformer_get_feature_names_out_pandas,
        estimator_checks.check_set_output_transform_pandas,
        estimator_checks.check_set_output_transform_polars,
    ],
)
def test_feature_names_and_output(check):
    check("PCA", PCA())


@pytest.mark.parametrize("wanted", [3, 0.9995, None])
def test_centred_it_is_scikit_learns(wanted):
    ours = PCA(wanted, scaling="center").fit(WINE)
    theirs = decomposition.PCA(wanted, svd_solver="full").fit(WINE)
    for name in ("n_components_", "mean_", "explained_variance_", "explained_variance_ratio_"):
        np.testing.assert_allclose(getattr(ours, name), getattr(theirs, name), rtol=1e-7)
    np.testing.assert_allclose(abs(ours.components_), abs(theirs.components_), atol=1e-7)
    rebuilt = theirs.inverse_transform(theirs.transform(WINE))
    np.testing.assert_allclose(ours.inverse_transform(ours.transform(WINE)), rebuilt, atol=1e-7)


def test_a_constant_column_changes_nothing():
    data = WINE.assign(constant=7.0)
    pca = PCA().set_output(transform="pandas").fit(data)
    scores = pca.transform(data)
    pd.testing.assert_frame_equal(scores, PCA().set_output(transform="pandas").fit_transform(WINE))
    assert list(scores)[:2] == ["PC1", "PC2"]
    np.testing.assert_allclose(
        (data - pca.mean_) / pca.scale_ @ pca.components_.T, scores, atol=1e-9
    )
    np.testing.assert_allclose(pca.inverse_transform(scores), data, atol=1e-9)
