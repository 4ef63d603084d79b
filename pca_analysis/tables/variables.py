"""Tables with one line for each variable."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pca_core.arrays import Floats
from pca_core.contributions import variable_contributions, variable_cos2
from pca_core.errors import InputError

from ..results.analysis import Analysis, principal_names
from ..results.associations import supplementary_correlations

SALIENT = 0.3


def by_variable(
    analysis: Analysis, values: Floats, columns: Sequence[str] | None = None
) -> pd.DataFrame:
    index = pd.Index(analysis.fit.variables, name="variable")
    return pd.DataFrame(values, index, list(columns or principal_names(values.shape[1])))


def eigenvectors(analysis: Analysis) -> pd.DataFrame:
    return by_variable(analysis, analysis.kept.eigenvectors)


def loadings(analysis: Analysis) -> pd.DataFrame:
    return by_variable(analysis, analysis.kept.loadings)


def correlations(analysis: Analysis) -> pd.DataFrame:
    return by_variable(analysis, analysis.kept.correlations)


def communalities(analysis: Analysis) -> pd.DataFrame:
    return by_variable(analysis, analysis.kept.communalities[:, None], ["communality"])


def cos2(analysis: Analysis) -> pd.DataFrame:
    return by_variable(analysis, variable_cos2(analysis.kept))


def contributions(analysis: Analysis) -> pd.DataFrame:
    return by_variable(analysis, variable_contributions(analysis.kept))


def score_coefficients(analysis: Analysis) -> pd.DataFrame:
    coefficients = analysis.kept.score_coefficients
    if analysis.rotation:
        coefficients = analysis.rotation.apply(coefficients)
    return by_variable(analysis, coefficients, analysis.kept_names)


def rotated_loadings(analysis: Analysis) -> pd.DataFrame:
    return by_variable(analysis, analysis.require_rotation().loadings, analysis.kept_names)


def sorted_loadings(analysis: Analysis) -> pd.DataFrame:
    count = analysis.n_components
    table = by_variable(analysis, analysis.loadings[:, :count], analysis.kept_names)
    table["communality"] = analysis.kept.communalities
    percent = analysis.percent[:count]
    totals = pd.DataFrame(
        [percent / 100 * analysis.model.total_variance, percent],
        pd.Index(["Sum of squares", "% of variance"], name="variable"),
        analysis.kept_names,
    )
    return pd.concat([table.iloc[analysis.variables_by_component], totals]).round(3) + 0.0


def salient_loadings(analysis: Analysis) -> pd.DataFrame:
    order, count = analysis.variables_by_component, analysis.n_components
    deviations = np.sqrt(analysis.model.variances[order, None])
    table = sorted_loadings(analysis)
    small = np.zeros(table.shape, bool)
    small[: len(order), :count] = np.abs(analysis.loadings[order, :count]) < SALIENT * deviations
    return table.mask(small)


def supplementary(analysis: Analysis) -> pd.DataFrame:
    names, values = supplementary_correlations(analysis)
    if not names:
        raise InputError("No column has the supplementary role.")
    index = pd.Index(names, name="variable")
    return pd.DataFrame(values[:, : analysis.n_components], index, analysis.kept_names)
