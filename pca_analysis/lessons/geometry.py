"""What a fit claims about its rows, measured again from the rows, for showing that it holds.

Z is the scaled table with each row times the root of its weight, and d the variances' divisor.
"""

from dataclasses import dataclass, replace

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.model import Model
from pca_core.scaled import Scaled
from pca_core.table import EPSILON, Table, checked_table, product_spans

_TASK = "Measuring the rows"


def fitted_table(X: Floats, model: Model, row_weights: Floats | None, divide_by_n: bool) -> Table:
    """The rows of X (n x p) that shaped the model, with their weights and its divisor."""
    if model.inliers is None:
        table = checked_table(X, row_weights)
        return replace(table, inflation=1 - divide_by_n / table.shape[0])
    table = Table(X, np.flatnonzero(model.inliers), None)
    return replace(table, inflation=model.inflation * (1 - divide_by_n / table.shape[0]))


def scaled_cells(X: Floats, model: Model, rows: Ints, columns: Ints) -> Floats:
    """The scaled values in these rows and columns, without touching the others."""
    cells: Floats = (X[np.ix_(rows, columns)] - model.mean[columns]) * _factor(model)[columns]
    return cells


def covariance(table: Table, model: Model, columns: Ints) -> Floats:
    """S = Z'Z / d, for these columns."""
    rows = np.arange(table.shape[0])
    products = np.zeros((len(columns), len(columns)))
    for span in product_spans(len(rows), len(columns), _TASK):
        block = _weighted_cells(table, model, rows[span], columns)
        products += block.T @ block
    return products / table.divisor


def scaled_covariance(matrix: Floats, model: Model, columns: Ints) -> Floats:
    """S for these columns, from their covariance matrix in the data's units."""
    factor = _factor(model)[columns]
    return matrix * np.outer(factor, factor)


def trace(table: Table, model: Model) -> float:
    """The sum of the diagonal of S."""
    data = _scaled(table, model)
    return sum(float(np.square(data.block(*tile)).sum()) for tile in table.tiles()) / table.divisor


def score_covariance(table: Table, model: Model) -> Floats:
    """k x k: T'T / d for the scores T = Z V."""
    scores = _scaled(table, model).times(model.eigenvectors)
    return scores.T @ scores / table.divisor


def rebuilding_errors(table: Table, model: Model) -> Floats:
    """k + 1: |Z - T V'|² / d with 0, 1, ... k components, which by Pythagoras is |Z|² - |T|²."""
    total = trace(table, model)
    held = np.cumsum(score_covariance(table, model).diagonal())
    return residual_variances(total, held)


def residual_variances(total: float, cumulative: Floats) -> Floats:
    """The variance that 0, 1, ... k components leave out. Rounding error becomes 0."""
    left = total - np.append(0, cumulative)
    return np.where(left > 1e4 * EPSILON * total, left, 0)


def log10_determinant(matrix: Floats) -> float:
    """Of a positive definite matrix; the determinant itself may be past the range of a float."""
    return float(np.linalg.slogdet(matrix).logabsdet / np.log(10))


def inner_products(vectors: Floats) -> Floats:
    """V'V."""
    return vectors.T @ vectors


def by_both_routes(table: Table, model: Model, rows: Ints, columns: Ints) -> tuple[Floats, Floats]:
    """Descending eigenvalues for part of the table: from Z's singular values, and from S."""
    Z = _weighted_cells(table, model, rows, columns)
    Z /= np.sqrt(table.divisor * len(rows) / table.shape[0])
    singular = np.linalg.svd(Z, compute_uv=False)
    product = Z.T @ Z if len(Z) >= Z.shape[1] else Z @ Z.T  # the same but for zeros
    eigenvalues = np.asarray(np.linalg.eigvalsh(product), float)
    return singular**2, eigenvalues[::-1]


def rebuilt(row: Floats, model: Model, counts: Ints) -> Floats:
    """counts x p: one row (p) in the data's units, from its first scores; counts ascend from 0."""
    vectors = model.eigenvectors[:, : counts[-1]]
    scores = model.scaled(row[None])[0] @ vectors
    starts = np.append(0, counts[:-1])
    parts = [vectors[:, a:b] @ scores[a:b] for a, b in zip(starts, counts, strict=True)]
    return model.unscaled(np.cumsum(parts, axis=0))


def nearest_rows(scores: Floats, row: int, counts: Ints, most: int) -> list[Ints]:
    """For each ascending count, the other rows nearest to `row` on that many scores (n x k).

    A row whose scores are NaN is nobody's neighbour.
    """
    squares = np.where(np.isnan(scores[:, 0]), np.inf, 0)
    squares[row] = np.inf
    most = min(most, int(np.isfinite(squares).sum()))
    found = []
    for start, stop in zip(np.append(0, counts[:-1]), counts, strict=True):
        squares += np.nansum(np.square(scores[:, start:stop] - scores[row, start:stop]), axis=1)
        near = np.sort(np.argpartition(squares, most)[:most])
        found.append(near[np.argsort(squares[near], kind="stable")])
    return found


@dataclass(frozen=True, eq=False)
class Line:
    """A line through the origin of a plane."""

    direction: Floats  # 2, of length 1

    @classmethod
    def at(cls, degrees: float) -> "Line":
        return cls(np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))]))

    @property
    def normal(self) -> "Line":
        return Line(np.array([-self.direction[1], self.direction[0]]))

    def variance(self, matrix: Floats) -> float:
        """u'Su: the variance along the line, for a 2 x 2 covariance matrix S."""
        return max(float(self.direction @ matrix @ self.direction), 0)

    def feet(self, points: Floats) -> Floats:
        """m x 2: the point on the line that is nearest to each of m points."""
        return np.outer(points @ self.direction, self.direction)


def principal_angle(matrix: Floats) -> float:
    """Degrees in [0, 180) of the first eigenvector of a 2 x 2 S: tan 2θ = 2 s₁₂ / (s₁₁ - s₂₂)."""
    return float(np.degrees(np.arctan2(2 * matrix[0, 1], matrix[0, 0] - matrix[1, 1]) / 2) % 180)


def _factor(model: Model) -> Floats:
    return np.sqrt(model.column_weights) / model.scale


def _scaled(table: Table, model: Model) -> Scaled:
    return Scaled(table, model.mean, _factor(model), model.variances)


def _weighted_cells(table: Table, model: Model, rows: Ints, columns: Ints) -> Floats:
    cells = scaled_cells(
        table.values, model, rows if table.kept is None else table.kept[rows], columns
    )
    return cells if table.weights is None else cells * np.sqrt(table.weights[rows, None])
