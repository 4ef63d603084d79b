"""Tables about groups of rows: whether they differ, which clusters there are, and what holds."""

import numpy as np
import pandas as pd

from pca_core.errors import InputError
from pca_core.permanova import PERMUTATIONS, PermutationTest

from ..data.notices import listed
from ..model.labels import row_index, row_status
from ..results.analysis import Analysis
from ..results.associations import NO_METADATA
from ..results.clusters import clustering, profiles
from ..results.group_tests import MOST_GROUPS_PAIRED, group_test, pair_tests, testable_columns
from ..results.stability import alternatives


def group_tests(analysis: Analysis) -> pd.DataFrame:
    if not (columns := testable_columns(analysis)):
        raise InputError(NO_METADATA)
    lines = []
    for column in columns:
        found = group_test(analysis, column)
        spread = (found.spread.f, found.spread.p) if found.spread else (np.nan, np.nan)
        lines.append(
            _figures(found.centres) | dict(zip(("spread_f", "spread_p"), spread, strict=True))
        )
    return pd.DataFrame(lines, pd.Index(columns, name="column"))


def pairwise_tests(analysis: Analysis) -> pd.DataFrame:
    pairs = [(name, it) for name in testable_columns(analysis) for it in pair_tests(analysis, name)]
    if not pairs:
        raise InputError(
            f"Pairs are tested for a column of 2 to {MOST_GROUPS_PAIRED} groups, and there is none."
        )
    return pd.DataFrame(
        [{"column": name, **_figures(it.test), "adjusted_p": it.adjusted_p} for name, it in pairs],
        pd.Index([f"{it.first} vs {it.second}" for _, it in pairs], name="pair"),
    ).drop(columns="df")


def _figures(test: PermutationTest) -> dict[str, float]:
    return {
        "rows": test.n_rows,
        "df": test.degrees_of_freedom,
        "r_squared": test.r_squared,
        "f": test.f,
        "p": test.p,
        "smallest_p": max(test.smallest_p, 1 / (PERMUTATIONS + 1)),
    }


def clusters(analysis: Analysis) -> pd.DataFrame:
    found = clustering(analysis)
    columns = {
        "cluster": pd.arrays.IntegerArray(found.codes + 1, found.codes < 0),
        "distance": found.distances,
        "status": row_status(analysis.fit),
    }
    return pd.DataFrame(columns, row_index(analysis.fit))


def cluster_summaries(analysis: Analysis) -> pd.DataFrame:
    found = profiles(analysis)
    present = np.flatnonzero(found.sizes).tolist()
    lines = [
        {"rows": found.sizes[it], **found.notable(it), "typical rows": listed(found.typical[it])}
        for it in present
    ]
    return pd.DataFrame(lines, pd.Index(np.add(present, 1), name="cluster"))


def cluster_profiles(analysis: Analysis) -> pd.DataFrame:
    found = profiles(analysis)
    numbers, index = found.numbers, pd.Index(found.names, name="variable")
    parts = []
    for code in np.flatnonzero(found.sizes).tolist():
        columns = {
            "mean": numbers.means[code],
            "overall_mean": numbers.overall,
            "difference": numbers.differences[code],
        }
        part = pd.DataFrame({"cluster": code + 1, **columns}, index)
        parts.append(part.sort_values("difference", ascending=False, key=np.abs, kind="stable"))
    return pd.concat(parts)


def stability(analysis: Analysis) -> pd.DataFrame:
    found, count = alternatives(analysis), analysis.n_components
    index = pd.Index([it.fix.label for it in found], name="alternative")
    table = pd.DataFrame([it.by_component[:count] for it in found], index, analysis.kept_names)
    table.insert(0, "agreement", [it.agreement for it in found], allow_duplicates=True)
    return table
