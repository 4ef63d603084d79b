"""Tables with one line for each variable."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from pca_core.arrays import Floats
from pca_core.contributions import variable_contributions, variable_cos2
from pca_core.errors import InputError

from ..results.analysis import Analysis
from ..results.associations import level_scores, supplementary_correlations
from ..results.scales import scales

SALIENT = 0.3


def by_variable(
    analysis: Analysis, values: Floats, columns: Sequence[str] | None = None
) -> pd.DataFrame:
    index = pd.Index(analysis.fit.variables, name="variable")
    return pd.DataFrame(values, index, list(columns or analysis.unrotated_names(values.shape[1])))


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


def column_contributions(analysis: Analysis) -> pd.DataFrame:
    columns = pd.Index(analysis.fit.recipe.sources, name="column")
    _require_categories(analysis)
    return contributions(analysis).groupby(columns, sort=False).sum()


def levels(analysis: Analysis) -> pd.DataFrame:
    _require_categories(analysis)
    fit, count = analysis.fit, analysis.n_components
    index = pd.Index(fit.variables[fit.recipe.levels], name="level")
    table = pd.DataFrame(level_scores(analysis, range(count)), index, analysis.kept_names)
    return table.assign(share=fit.model.mean[fit.recipe.levels])


def reliability(analysis: Analysis) -> pd.DataFrame:
    parts = [
        pd.DataFrame(
            {
                "component": analysis.names[scale.component],
                "loading": analysis.loadings[scale.items, scale.component],
                "reversed": scale.reversed,
                "item_rest": scale.reliability.item_rest,
                "alpha": scale.reliability.alpha,
                "alpha_without": scale.reliability.alpha_without,
            },
            pd.Index([analysis.fit.variables[j] for j in scale.items], name="item"),
        )
        for scale in scales(analysis)
    ]
    return _add_labels(pd.concat(parts), analysis)


def _add_labels(table: pd.DataFrame, analysis: Analysis) -> pd.DataFrame:
    if analysis.variable_labels is not analysis.fit.variables:
        table["label"] = pd.Series(analysis.variable_labels, list(analysis.fit.variables))
    return table


def _require_categories(analysis: Analysis) -> None:
    if not analysis.fit.recipe.encodings:
        raise InputError("No category is fitted. Give a column of text the role of variable.")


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
    table = pd.concat([table.iloc[analysis.variables_by_component], totals]).round(3) + 0.0
    return _add_labels(table, analysis)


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
