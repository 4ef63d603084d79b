"""The result of a fit."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, Ints, Mask
from .errors import InputError
from .scaled import Scaled
from .table import CACHE_CELLS, Table, as_matrix, matched_columns, spans

# A row's missing cells are judged by this many components, and a model file keeps at least as many,
# so that a row gets the same result from a fit and from its saved model.
COMPLETING_COMPONENTS = 20
_COMPONENTS_PRINTED = 6


@dataclass(frozen=True, eq=False, repr=False)
class Model:
    """k components of p variables. Scaled data are (X - mean) / scale * sqrt(column_weights)."""

    eigenvalues: Floats  # k, descending; 0 beyond the numerical rank
    eigenvectors: Floats  # p x k
    mean: Floats  # p; the medians under robust scaling, 0 when uncentred
    scale: Floats  # p
    column_weights: Floats  # p
    variances: Floats  # p, of the scaled variables
    total_variance: float
    n_rows: int | None  # rows of positive weight, or the inliers; None when fitted from a matrix
    scaling: str
    method: str  # the solver that ran, never "auto"
    converged: bool = True
    inliers: Mask | None = None  # the rows that the robust method trusted
    inflation: float = 1.0  # what it multiplied their variances by, for the tails that they lack
    effective_rows: float | None = None  # fewer than `n_rows` under unequal row weights
    imputing_components: int | None = None  # set when the model allows for missing cells
    lacking_variance: float = 0.0  # added to each eigenvalue of a filled table that is wide
    categories: int = 0  # each is a set of variables, its levels, that sum to 1
    variables: tuple[Hashable, ...] | None = None  # the names, if it was fitted to a DataFrame

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            if isinstance(value, np.ndarray) and value.flags.writeable:
                object.__setattr__(self, name, _read_only(value))

    def __repr__(self) -> str:
        source = "a matrix" if self.n_rows is None else f"{self.n_rows:,} rows"
        shown = {"eigenvalues": self.eigenvalues, "% of variance": self.explained_percent}
        more = " ..." * (self.n_components > _COMPONENTS_PRINTED)
        return (
            f"{type(self).__name__} of {source} and {len(self.mean):,} variables "
            f"(scaling {self.scaling}, method {self.method}, components {self.n_components})"
        ) + "".join(
            f"\n  {name:13}{''.join(f' {v:9.4g}' for v in values[:_COMPONENTS_PRINTED])}{more}"
            for name, values in shown.items()
        )

    @property
    def n_components(self) -> int:
        return len(self.eigenvalues)

    @property
    def rank(self) -> int:
        """How many of the model's components have any variance."""
        return int(np.count_nonzero(self.eigenvalues))

    @property
    def explained_percent(self) -> Floats:
        """k shares of the total variance, which includes components that were not computed."""
        return _read_only(100 * self.eigenvalues / self.total_variance)

    @property
    def cumulative_percent(self) -> Floats:
        return _read_only(np.minimum(np.cumsum(self.explained_percent), 100))

    @property
    def dimensions(self) -> int:
        """In how many directions the variables are free to vary."""
        return len(self.mean) - self.categories

    @property
    def mean_eigenvalue(self) -> float:
        """Total variance / min(p, n - 1)."""
        p = self.dimensions
        return self.total_variance / (p if self.n_rows is None else min(p, self.n_rows - 1))

    @property
    def noise_variance(self) -> float:
        """The mean variance of the directions outside the components, kept just above 0."""
        p, k = self.dimensions, self.rank
        outside = (self.total_variance - self.eigenvalues.sum()) / (p - k) if k < p else 0
        return float(max(outside, 1e-9 * self.eigenvalues[k - 1], 1e-14 * self.eigenvalues[0]))

    @property
    def loadings(self) -> Floats:
        """p x k: eigenvectors times the root of their eigenvalue."""
        return _read_only(self.eigenvectors * np.sqrt(self.eigenvalues))

    @property
    def correlations(self) -> Floats:
        """p x k: loadings over the scaled variable's deviation; 0 for a constant variable."""
        correlations = self.loadings * _inverse_root(self.variances)[:, None]
        return _read_only(np.clip(correlations, -1, 1, out=correlations))

    @property
    def communalities(self) -> Floats:
        """p: the share of each variable's variance that the model's components hold."""
        return _read_only(np.minimum(np.square(self.correlations).sum(axis=1), 1))

    @property
    def score_coefficients(self) -> Floats:
        """B, p x k, such that factor scores = scaled data @ B; 0 beyond the rank."""
        return _read_only(self.eigenvectors * _inverse_root(self.eigenvalues))

    @property
    def coefficients(self) -> Floats:
        """p x k, in the data's units as in Scilab: X = mean + scores @ coefficients.T."""
        return _read_only(self.eigenvectors / self._factor[:, None])

    def scaled(self, X: ArrayLike) -> Floats:
        Z = self._rows(X) - self.mean
        Z *= self._factor
        return Z

    def deviations(self, values: Floats, columns: Ints | slice = slice(None)) -> Floats:
        """Values of these columns as standard deviations from the centre; 0 for a constant one."""
        per_deviation = self._factor * _inverse_root(self.variances)
        return (values - self.mean[columns]) * per_deviation[columns]

    def unscaled(self, Z: ArrayLike) -> Floats:
        X = self._rows(Z) / self._factor
        X += self.mean
        return X

    def project(self, X: ArrayLike) -> Floats:
        """The m x k scores of m x p rows. A row with a missing cell (NaN) has NaN scores.

        If the model and X both have column names, the columns are matched by them.
        """
        rows = self._rows(X)
        data = Scaled(Table(rows, None, None), self.mean, self._factor, self.variances)
        with np.errstate(invalid="ignore", over="ignore"):
            scores = data.times(self.eigenvectors)
        for row in np.flatnonzero(~np.isfinite(scores[:, 0])):
            if np.isinf(rows[row]).any():
                raise InputError(f"Row index {row} holds an infinite value; mend or remove it.")
        return scores

    def reconstruct(self, scores: ArrayLike) -> Floats:
        """Rows in the data's units, from their scores on any number of leading components."""
        given = as_matrix(scores, "scores")
        if given.shape[1] > self.n_components:
            raise InputError(
                f"The scores have {given.shape[1]} columns, "
                f"but the model has only {self.n_components} components."
            )
        return self.unscaled(given @ self.eigenvectors[:, : given.shape[1]].T)

    def completed(self, X: ArrayLike) -> Floats:
        """A copy of X with each gap filled by its expected value given the rest of its row.

        With noise s, the mean variance outside the model, and W = V sqrt(eigenvalues - s), the
        gaps are W_m (W_o'W_o + s I)^-1 W_o' z_o (Tipping and Bishop 1999). An empty row stays so.
        """
        filled = np.array(self._rows(X))
        p, k, noise = len(self.mean), self.rank, self.noise_variance
        W = self.eigenvectors[:, :k] * np.sqrt(np.maximum(self.eigenvalues[:k] - noise, 0))
        counts = np.isnan(filled).sum(axis=1)
        incomplete = np.flatnonzero((counts > 0) & (counts < p))
        for span in spans(len(incomplete), 8 * CACHE_CELLS // (p * k), "Filling gaps"):
            rows = filled[incomplete[span]]
            present = ~np.isnan(rows)
            normal = (W.T * present[:, None, :]) @ W + noise * np.eye(k)
            seen = np.where(present, self.scaled(rows), 0) @ W
            latent = np.linalg.solve(normal, seen[:, :, None])[:, :, 0]
            filled[incomplete[span]] = np.where(present, rows, self.unscaled(latent @ W.T))
        return filled

    def leading(self, k: int) -> "Model":
        """The model of the first k components."""
        if not 1 <= k <= self.n_components:
            raise InputError(f"Choose from 1 to {self.n_components} components, not {k}.")
        return replace(
            self._bare(), eigenvalues=self.eigenvalues[:k], eigenvectors=self.eigenvectors[:, :k]
        )

    def counted_weights(self, weights: Floats) -> Floats:
        """How much each row given to the fit counts in every statistic: an outlier not at all."""
        return weights if self.inliers is None else weights * self.inliers

    def completing(self, k: int = 1) -> "Model":
        """The leading components, k or more, that describe a row with missing cells."""
        return self.leading(min(self.rank, max(k, COMPLETING_COMPONENTS)))

    def flipped(self, indices: Iterable[int]) -> "Model":
        """The model with the signs of these components, counted from 0, reversed."""
        signs = np.ones(self.n_components)
        for index in indices:
            if not 0 <= index < self.n_components:
                raise InputError(
                    f"There is no component at index {index}; the model has {self.n_components}."
                )
            signs[index] = -1
        return replace(self._bare(), eigenvectors=self.eigenvectors * signs)

    @property
    def _factor(self) -> Floats:
        return np.sqrt(self.column_weights) / self.scale

    def _bare(self) -> "Model":
        return Model(**{field.name: getattr(self, field.name) for field in fields(Model)})

    def _rows(self, X: ArrayLike) -> Floats:
        rows = as_matrix(matched_columns(X, self.variables))
        if rows.shape[1] != len(self.mean):
            raise InputError(
                f"The rows have {rows.shape[1]} columns, "
                f"but the model was fitted to {len(self.mean)}."
            )
        return rows


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class FittedModel(Model):
    """A model with the scores of every row that it was given, those of weight 0 too."""

    scores: Floats  # n x k

    @cached_property
    def factor_scores(self) -> Floats:
        """n x k: scores over the root of their eigenvalue; 0 beyond the rank."""
        return _read_only(self.scores * _inverse_root(self.eigenvalues))

    @cached_property
    def t_squared(self) -> Floats:
        """n: Hotelling's T², the sum of a row's squared factor scores."""
        return _read_only(t_squared(self.scores, self.eigenvalues))


def t_squared(scores: Floats, eigenvalues: Floats) -> Floats:
    """n: Hotelling's Σ t² / λ for scores (n x k), over the components that have any variance."""
    return np.asarray(np.einsum("ij,ij,j->i", scores, scores, _inverse_root(eigenvalues) ** 2))


def _inverse_root(variances: Floats) -> Floats:
    return np.divide(1, np.sqrt(variances), out=np.zeros(len(variances)), where=variances > 0)


def _read_only(array: Floats) -> Floats:
    view = array.view()
    view.flags.writeable = False
    return view
