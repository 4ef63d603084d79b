"""The core as a scikit-learn transformer."""

from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pca_core import fit_model
from pca_core.arrays import Floats
from pca_core.errors import InputError
from pca_core.model import Model
from pca_core.retention import cumulative_rule
from pca_core.scaling import constant_columns

from .large import fit_large, is_in_parts, is_sparse, large_scores

try:
    from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
    from sklearn.utils.validation import check_array, check_is_fitted, validate_data
except ImportError as error:
    raise ImportError("PCA needs scikit-learn: pip install 'pca-workbench[sklearn]'.") from error


class PCA(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Principal components, for scikit-learn's pipelines. Unlike its own, it standardises.

    Parameters
    ----------
    n_components : int, or float between 0 and 1, optional
        How many to keep, or the share of the variance that they must hold. By default, all.
    scaling : {"standardize", "center", "pareto", "range", "robust", "uncentered"}
        "center" gives what scikit-learn's PCA gives.
    method : {"auto", "svd", "eig", "truncated", "robust"}

    Attributes
    ----------
    components_ : array of shape (n_components_, n_features_in_)
        Unit eigenvectors, in the scaled variables. A constant column has 0 in each.
    explained_variance_, explained_variance_ratio_ : arrays of shape (n_components_,)
    mean_, scale_ : arrays of shape (n_features_in_,)
        The scores are ``(X - mean_) / scale_ @ components_.T``.
    model_ : pca_core.Model
        Of the columns that vary.

    Examples
    --------
    >>> X = [[2, 1, 9], [4, 5, 3], [5, 4, 7], [7, 6, 2], [8, 9, 6], [10, 8, 4]]
    >>> PCA(n_components=2).fit(X).explained_variance_.round(3).tolist()
    [2.318, 0.594]
    """

    def __init__(
        self,
        n_components: float | None = None,
        *,
        scaling: str = "standardize",
        method: str = "auto",
    ) -> None:
        self.n_components = n_components
        self.scaling = scaling
        self.method = method

    def fit(self, X: ArrayLike, y: object = None) -> "PCA":
        values = self._checked(X, ensure_min_samples=2)
        wanted: Any = self.n_components
        is_count, is_share = (
            isinstance(wanted, Integral),
            isinstance(wanted, Real) and 0 < float(wanted) < 1,
        )
        if not (wanted is None or is_count or is_share):
            raise InputError(f"n_components is a count or a share below 1, not {wanted!r}.")
        count = wanted if is_count else None
        if self._is_large(values):
            self._varying, first = np.ones(self.n_features_in_, bool), 0
            model = self._fit_large(values, count, wanted if is_share else 0)
        else:
            # A fold of a cross-validation can make a rare indicator constant.
            self._varying = ~constant_columns(values) | (self.scaling == "uncentered")
            first = values[0]
            model = fit_model(self._used(values), self.method, self.scaling, count)
        self.model_ = model.leading(cumulative_rule(model, 100 * wanted)) if is_share else model
        self.n_components_ = self._n_features_out = self.model_.n_components
        self.explained_variance_ = self.model_.eigenvalues
        self.explained_variance_ratio_ = self.model_.explained_percent / 100
        self.components_ = self._widened(self.model_.eigenvectors.T, 0)
        self.mean_ = self._widened(model.mean, first)
        self.scale_ = self._widened(model.scale, 1)
        return self

    def transform(self, X: ArrayLike) -> Any:
        """The scores. Those of a Dask collection are another, which is still to be computed."""
        check_is_fitted(self)
        values = self._used(self._checked(X, reset=False))
        return (
            large_scores(values, self.model_)
            if self._is_large(values)
            else self.model_.project(values)
        )

    def inverse_transform(self, X: ArrayLike) -> Floats:
        """Rows in the data's units, from their scores."""
        check_is_fitted(self)
        return self._widened(self.model_.reconstruct(check_array(X, dtype=float)), self.mean_)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[np.object_]:
        count = len(super().get_feature_names_out(input_features))  # which checks the features
        return np.array([f"PC{j + 1}" for j in range(count)], dtype=object)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags

    @staticmethod
    def _is_large(X: Any) -> bool:
        """The core reads a memory map of float64 where it lies."""
        return is_sparse(X) or (
            is_in_parts(X) and not (isinstance(X, np.memmap) and X.dtype == float)
        )

    def _checked(self, X: Any, **checks: Any) -> Any:
        if self._is_large(X) and not is_sparse(X):
            return validate_data(self, X, skip_check_array=True, reset=checks.get("reset", True))
        return validate_data(self, X, accept_sparse="csr", dtype=float, **checks)

    def _fit_large(self, X: Any, count: int | None, share: float) -> Model:
        if self.method == "robust":
            raise InputError("The robust method needs all rows in memory, as a dense array.")
        found = fit_large(X, self.scaling, count)
        if found.n_incomplete:
            raise InputError(f"{found.n_incomplete:,} rows hold NaN; fill or remove them.")
        if found.model.cumulative_percent[-1] < 100 * share - 1e-9:
            raise InputError("The leading components hold less than that share. Ask for a count.")
        return found.model.leading(found.model.n_components if count is None else count)

    def _used(self, values: Any) -> Any:
        if self._varying.all():
            return values
        return (
            values.iloc[:, np.flatnonzero(self._varying)]
            if hasattr(values, "iloc")
            else values[:, self._varying]
        )

    def _widened(self, values: Floats, constant: ArrayLike) -> Floats:
        """With the constant columns put back."""
        whole = np.full((*values.shape[:-1], len(self._varying)), constant, dtype=float)
        whole[..., self._varying] = values
        return whole
