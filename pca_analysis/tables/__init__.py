"""Every result table, declared once for the page, the workbook, the report and `--table`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import pandas as pd

from pca_core.arrays import Ints

from ..data.settings import entry
from ..model.fit import Need
from ..results.analysis import Analysis
from ..results.clusters import has_clusters
from ..results.group_tests import testable_columns
from ..results.scales import is_questionnaire
from . import components, data, groups, rows, variables


@dataclass(frozen=True)
class ResultTable:
    """`build` puts the labels in the index, and raises InputError to say why it does not apply."""

    title: str
    explanation: str
    topic: Literal["components", "variables", "samples", "groups", "clusters", "outliers", "data"]
    build: Callable[[Analysis], pd.DataFrame]
    needs: Need = "model"
    dim_below: float = 0  # smaller magnitudes are shown faintly
    on_demand: bool = False  # not included unasked: it is slow, bulky or a repeat
    has_p_values: bool = False  # which must never be rounded to 0
    rows: Callable[[Analysis], Ints] | None = None  # the row behind each line, if lines are rows
    relevant: Callable[[Analysis], bool] = lambda analysis: True  # whether it is offered unasked


# For people, in place of the column names that programs rely on.
HEADINGS = {
    "explained_percent": "% of variance",
    "cumulative_percent": "cumulative %",
    "r_squared": "R²",
    "f": "F",
    "smallest_p": "smallest possible p",
    "adjusted_p": "adjusted p",
    "spread_f": "F of spread",
    "spread_p": "p of spread",
    "overall_mean": "mean of all",
    "item_rest": "r with the rest",
    "alpha_without": "alpha without it",
    "t_squared": "T²",
    "t_squared_limit": "T² limit",
    "q": "Q",
    "q_limit": "Q limit",
}


def _has_categories(analysis: Analysis) -> bool:
    return bool(analysis.fit.recipe.encodings)


def _has_metadata(analysis: Analysis) -> bool:
    return bool(testable_columns(analysis))


def _is_rotated(analysis: Analysis) -> bool:
    return analysis.rotation is not None


TABLES = {
    "variance": ResultTable(
        "Variance",
        "An eigenvalue λ is the variance of a component's scores. Percentages are of the total.",
        "components",
        components.variance,
    ),
    "retention": ResultTable(
        "Rules for how many to keep",
        "Each rule's answer. They often disagree; the first two have the best record.",
        "components",
        components.retention,
    ),
    "adequacy": ResultTable(
        "KMO and Bartlett's test",
        "KMO compares correlations with partial correlations: above 0.8 is good, below 0.5 poor. "
        "Bartlett's test asks whether the variables are correlated at all; a p of 1e-300 stands "
        "for any smaller one.",
        "components",
        components.adequacy,
        needs="covariances",
        has_p_values=True,
    ),
    "bootstrap-eigenvalues": ResultTable(
        "Intervals for eigenvalues",
        "Percentile intervals from refitting resampled rows.",
        "components",
        components.bootstrap_eigenvalues,
        needs="fitted rows",
        on_demand=True,
    ),
    "bootstrap-loadings": ResultTable(
        "Intervals for loadings",
        "Percentile intervals from refitting resampled rows, with signs and order aligned.",
        "components",
        components.bootstrap_loadings,
        needs="fitted rows",
        on_demand=True,
    ),
    "loadings": ResultTable(
        "Loadings",
        "Eigenvector × √λ. With standardised data, each variable's correlation with a component.",
        "variables",
        variables.loadings,
        dim_below=0.3,
    ),
    "rotated-loadings": ResultTable(
        "Rotated loadings",
        "Loadings × the rotation matrix; if oblique, the pattern.",
        "variables",
        variables.rotated_loadings,
        relevant=_is_rotated,
        dim_below=0.3,
    ),
    "rotated-correlations": ResultTable(
        "Component correlations",
        "Φ, between the rotated components. The structure matrix is the pattern × Φ.",
        "variables",
        components.rotated_correlations,
        relevant=_is_rotated,
        dim_below=0.3,
    ),
    "sorted-loadings": ResultTable(
        "Sorted loadings, for a paper",
        "Loadings to three decimals, rotated if a rotation is on, and grouped by component.",
        "variables",
        variables.sorted_loadings,
        dim_below=0.3,
    ),
    "salient-loadings": ResultTable(
        "Sorted loadings, small ones blank",
        f"As the sorted loadings, without those below {variables.SALIENT} of the scaled variable's "
        "standard deviation.",
        "variables",
        variables.salient_loadings,
        dim_below=variables.SALIENT,
        on_demand=True,
    ),
    "eigenvectors": ResultTable(
        "Eigenvectors",
        "The directions v, of unit length, that solve Cv = λv. Some tools call these loadings.",
        "variables",
        variables.eigenvectors,
        dim_below=0.1,
    ),
    "correlations": ResultTable(
        "Correlations",
        "Loading ÷ the scaled variable's standard deviation: its correlation with a component "
        "(about the scaling's centre, where that is not the mean).",
        "variables",
        variables.correlations,
        dim_below=0.3,
    ),
    "communalities": ResultTable(
        "Communalities",
        "Σ correlation² over the kept components: the share of a variable that they reproduce.",
        "variables",
        variables.communalities,
        dim_below=0.3,
    ),
    "variable-cos2": ResultTable(
        "Variables' cos²",
        "Correlation²: the share of a variable's variance that lies along each component.",
        "variables",
        variables.cos2,
        dim_below=0.1,
    ),
    "variable-contributions": ResultTable(
        "Variables' contributions",
        "100 × eigenvector²: the percentage of each component that a variable makes.",
        "variables",
        variables.contributions,
        dim_below=1,
    ),
    "column-contributions": ResultTable(
        "Columns' contributions",
        "The percentage of each component that a column makes, with a category's levels summed.",
        "variables",
        variables.column_contributions,
        relevant=_has_categories,
        dim_below=1,
    ),
    "levels": ResultTable(
        "Levels",
        "The mean score of the rows in each level of a fitted category, and their share of all.",
        "variables",
        variables.levels,
        relevant=_has_categories,
    ),
    "reliability": ResultTable(
        "Reliability",
        "Cronbach's alpha of the items that load most on each component, with reversed ones "
        "turned. An item weakens its scale if alpha is higher without it.",
        "variables",
        variables.reliability,
        relevant=is_questionnaire,
        needs="covariances",
    ),
    "score-coefficients": ResultTable(
        "Score coefficients",
        "B = eigenvector ÷ √λ, rotated if a rotation is on: factor scores = scaled data × B.",
        "variables",
        variables.score_coefficients,
    ),
    "supplementary": ResultTable(
        "Supplementary variables",
        "Correlations with the components, of columns that took no part in the fit.",
        "variables",
        variables.supplementary,
        dim_below=0.3,
    ),
    "scores": ResultTable(
        "Scores",
        "Scaled data × eigenvectors, and in SPSS's convention ÷ √λ: each row's position along "
        "each component.",
        "samples",
        rows.scores,
        needs="rows",
        rows=rows.every_row,
    ),
    "factor-scores": ResultTable(
        "Factor scores",
        "Scores ÷ √λ, which have variance 1.",
        "samples",
        rows.factor_scores,
        needs="rows",
        rows=rows.every_row,
    ),
    "rotated-scores": ResultTable(
        "Rotated scores",
        "Factor scores on the rotated components, with variance 1.",
        "samples",
        rows.rotated_scores,
        relevant=_is_rotated,
        needs="rows",
        rows=rows.every_row,
    ),
    "row-contributions": ResultTable(
        "Rows' contributions",
        "100 × score² ÷ Σ score²: the percentage of each component that a fitted row makes.",
        "samples",
        rows.contributions,
        needs="fitted rows",
        rows=rows.every_row,
    ),
    "row-cos2": ResultTable(
        "Rows' cos²",
        "Score² ÷ the row's squared distance from the centre: how well a component shows it.",
        "samples",
        rows.cos2,
        needs="rows",
        rows=rows.every_row,
        dim_below=0.1,
    ),
    "associations": ResultTable(
        "Metadata and components",
        "η² for categories and r for numbers, with p-values adjusted by Benjamini and Hochberg.",
        "samples",
        rows.associations,
        needs="fitted rows",
        has_p_values=True,
    ),
    "data-with-scores": ResultTable(
        "The data with scores",
        "The file's own columns, with each row's scores, cluster and flags beside them.",
        "samples",
        rows.data_with_scores,
        needs="rows",
        rows=rows.every_row,
        on_demand=True,
    ),
    "group-tests": ResultTable(
        "Tests of the groups",
        "PERMANOVA of the scaled table against each column alone, with 999 permutations. "
        "A small p for the spread means that the groups are unequally scattered.",
        "groups",
        groups.group_tests,
        relevant=_has_metadata,
        needs="fitted rows",
        has_p_values=True,
    ),
    "pairwise-tests": ResultTable(
        "Tests of each pair",
        "The same test on two groups at a time, with Benjamini and Hochberg's adjustment.",
        "groups",
        groups.pairwise_tests,
        relevant=_has_metadata,
        needs="fitted rows",
        has_p_values=True,
    ),
    "cluster-summaries": ResultTable(
        "The clusters in brief",
        "What sets each cluster apart, and the rows nearest to its centre.",
        "clusters",
        groups.cluster_summaries,
        needs="fitted rows",
        relevant=has_clusters,
    ),
    "cluster-profiles": ResultTable(
        "Cluster profiles",
        "Each cluster's mean, or share of a level, and its difference from that of all rows in "
        "standard deviations.",
        "clusters",
        groups.cluster_profiles,
        needs="fitted rows",
        relevant=has_clusters,
    ),
    "clusters": ResultTable(
        "Each row's cluster",
        "By Ward's tree on the kept components, consolidated by k-means.",
        "clusters",
        groups.clusters,
        needs="fitted rows",
        rows=rows.every_row,
        relevant=has_clusters,
    ),
    "stability": ResultTable(
        "Does the picture hold?",
        "The share of the kept scores' variance that each alternative fit reproduces, once it is "
        "turned to match: in all, and for each component.",
        "components",
        groups.stability,
        needs="fitted rows",
        on_demand=True,
    ),
    "alarms": ResultTable(
        "Alarms",
        "Rows beyond a limit, with the variables that add most to the statistic that is worst.",
        "outliers",
        rows.alarms,
        needs="rows",
        rows=rows.alarm_rows,
    ),
    "diagnostics": ResultTable(
        "T² and Q of every row",
        "T² = Σ score² ÷ λ over the kept components. Q = Σ residual² of the scaled data. "
        "Neither depends on the convention.",
        "outliers",
        rows.diagnostics,
        needs="rows",
        rows=rows.every_row,
    ),
    "columns": ResultTable(
        "Columns",
        "Only variables are fitted. Supplementary columns and groups are compared with the result.",
        "data",
        data.columns,
    ),
    "preview": ResultTable(
        "The table as read",
        f"Every row, and up to {data.PREVIEW_COLUMNS} columns.",
        "data",
        data.preview,
        rows=data.file_rows,
        on_demand=True,
    ),
    "prepared": ResultTable(
        "Prepared data",
        "The variables after preparation and filling, before scaling.",
        "data",
        rows.prepared,
        needs="rows",
        rows=rows.every_row,
        on_demand=True,
    ),
}


def build_table(analysis: Analysis, name: str) -> pd.DataFrame:
    table = entry(TABLES, name, "table")
    analysis.fit.require(table.needs)
    return table.build(analysis)
