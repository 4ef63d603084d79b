"""The rows and the divisor behind a fit, and the words that keep a lesson true for its settings."""

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.scaling import SCALINGS
from pca_core.table import Table

from ..data.settings import ResultSettings
from ..model.fit import variable_covariances
from ..results.analysis import Analysis
from . import geometry


def fitted_table(analysis: Analysis) -> Table:
    fit, with_n = analysis.fit, analysis.convention.variances_with_n
    return geometry.fitted_table(fit.rows.training, analysis.model, fit.rows.weights, with_n)


def covariance(analysis: Analysis, columns: Ints) -> Floats:
    """These variables' part of the matrix that was decomposed."""
    if analysis.fit.dataset.is_matrix:
        return geometry.scaled_covariance(
            variable_covariances(analysis.fit, tuple(columns.tolist())), analysis.model, columns
        )
    return geometry.covariance(fitted_table(analysis), analysis.model, columns)


def has_unit_variances(analysis: Analysis) -> bool:
    model = analysis.model
    return model.scaling == "standardize" and bool(np.allclose(model.variances, 1, 1e-9, 0))


def matrix_name(analysis: Analysis) -> str:
    if has_unit_variances(analysis):
        return "correlation matrix"
    on_mean = SCALINGS[analysis.model.scaling].on_mean
    return "covariance matrix" if on_mean else "matrix of cross-products"


def centre_name(analysis: Analysis) -> str:
    scaling = analysis.model.scaling
    other = "mean" if SCALINGS[scaling].on_mean else "centre"
    return {"robust": "median", "uncentered": "origin"}.get(scaling, other)


def divisor_tex(analysis: Analysis) -> str:
    if analysis.model.method == "robust":
        return "d"
    return "n" if analysis.convention.variances_with_n else "n-1"


def row_weight_tex(analysis: Analysis) -> str:
    return "" if analysis.fit.rows.weights is None else "w_i"


def caveats(analysis: Analysis) -> str:
    """How the settings make this fit differ from a textbook's."""
    fit, model, said = analysis.fit, analysis.model, []
    if fit.saved:
        said.append("The model comes from a file, and was not fitted to these rows.")
        if model.method == "robust":
            said.append("It was fitted robustly, with a divisor d that makes up for trimmed tails.")
    if fit.recipe.preparation.changes_values:
        said.append("The values are those after the steps under Prepare the data.")
    if fit.recipe.encodings:
        said.append(
            "Each level of a category is a variable, weighted by 1 − its share of the rows."
        )
    if fit.missing_treatment in ("mean", "iterative"):
        said.append("Missing cells have been filled, and count here as if they had been measured.")
        if fit.settings.missing != "mean":
            said.append("The other tabs allow for the filling, so their numbers differ a little.")
    if model.inliers is not None:
        said.append(
            f"Sums run over the {int(model.inliers.sum()):,} rows that the robust fit trusts. "
            f"Their divisor, d = {fitted_table(analysis).divisor:,.2f}, makes up for trimmed tails."
        )
    elif fit.has("fitted rows") and len(fit.rows.training) < len(fit.rows):
        said.append(f"Sums run over the {len(fit.rows.training):,} fitted rows.")
    if fit.rows.weights is not None:
        said.append("Each row counts by its weight w, rescaled to average 1.")
    if not SCALINGS[model.scaling].on_mean:
        said.append(
            f"Variances and correlations are taken about the {centre_name(analysis)}, not the mean."
        )
    if analysis.rotation:
        said.append("The lessons show the components before rotation.")
    if analysis.convention.unit_scores:
        said.append("The other tabs show factor scores, as this convention does.")
    elif analysis.settings.convention != ResultSettings().convention:
        said.append(f"As in {analysis.convention.label}. {analysis.convention.help}")
    return " ".join(said)
