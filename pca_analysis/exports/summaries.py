"""A study in brief: as a few lines of text, and as the record that `--json` prints."""

from typing import Any

import numpy as np

from ..data.roles import first_with_role
from ..model.labels import row_ids
from ..results.analysis import Analysis
from ..results.clusters import cluster_verdict, clustering, has_clusters
from ..results.outliers import find_change
from ..results.summary import alarm_count, finding
from ..study.pipeline import Study
from ..tables.rows import alarm_rows

_COMPONENTS_LISTED = 10
_VARIABLES_NAMED = 4


def summary_record(study: Study) -> dict[str, Any]:
    analysis, fit = study.analysis, study.analysis.fit
    record = {
        "rows_read": 0 if fit.dataset.is_matrix else fit.dataset.n_rows,
        "rows_used": int(fit.rows.main.sum()),
        "kind": fit.settings.kind,
        "variables": fit.recipe.columns,
        "id": first_with_role(fit.roles, "id"),
        "group": first_with_role(fit.roles, "group"),
        "missing_cells": fit.missing_cells,
        "n_components": analysis.n_components,
        "eigenvalues": analysis.model.eigenvalues.tolist(),
        "explained_percent": analysis.model.explained_percent.tolist(),
        "mean_eigenvalue": float(analysis.model.mean_eigenvalue),
        "notices": [notice.text for notice in study.notices],
    }
    if fit.clustering:
        record["clusters"] = fit.clustering.count
    return record | monitoring_record(analysis) if fit.rows.is_new.any() else record


def monitoring_record(analysis: Analysis) -> dict[str, Any]:
    """Of the new rows. A change is placed by its rows' numbers in their file, and by their ids."""
    fit, change = analysis.fit, find_change(analysis)
    record: dict[str, Any] = {
        "rows_scored": int((fit.rows.is_new & fit.rows.scored).sum()),
        "alarms": len(alarm_rows(analysis)),
        "change": None,
    }
    if change:
        ends, before = np.array([change.start, change.stop - 1]), int(fit.rows.is_new.argmax())
        places = dict(zip(("first_row", "last_row"), (ends - before + 1).tolist(), strict=True))
        ids = dict(zip(("first_id", "last_id"), row_ids(fit, ends), strict=True))
        record["change"] = (
            places | ids | {"rate": float(change.rate), "usual_rate": float(change.usual_rate)}
        )
    return record


def summary_text(study: Study) -> str:
    analysis = study.analysis
    model, variables = analysis.model, analysis.variable_labels
    lines = [f"{study.inputs.data.name}: {finding(analysis)}", ""]
    lines.append(f"{'':6}{'eigenvalue':>12}{'%':>8}{'cumulative':>12}")
    for j in range(min(model.n_components, max(_COMPONENTS_LISTED, analysis.n_components))):
        lines.append(
            f"{f'PC{j + 1}':6}{model.eigenvalues[j]:12.6g}{model.explained_percent[j]:8.1f}"
            f"{model.cumulative_percent[j]:12.1f}{'  kept' if j < analysis.n_components else ''}"
        )
    lines += ["", "Strongest loadings"]
    for name, loadings in zip(analysis.kept_names, analysis.loadings.T, strict=False):
        top = (-abs(loadings)).argsort(kind="stable")[:_VARIABLES_NAMED]
        named = (f"{' '.join(variables[i].split())} {loadings[i]:+.3g}" for i in top)
        lines.append(f"{name:5} {', '.join(named)}")
    if has_clusters(analysis):
        lines += ["", cluster_verdict(clustering(analysis))]
    if analysis.fit.rows.is_new.any():
        lines += ["", alarm_count(analysis)]
    return "\n".join(lines)
