"""What a script reads and which steps it repeats: the same decisions for every language."""

import codecs
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from python_calamine import CalamineError

from pca_core.arrays import Floats, Ints
from pca_core.incomplete import scaled_estimate
from pca_core.moments import Moments

from ..data.dataset import Dataset, FrameSource
from ..data.roles import first_with_role
from ..model.fit import Fit
from ..model.labels import row_index
from ..preparation.status import Status
from ..preparation.steps import STEPS
from ..reading.table import labels_of
from ..results.analysis import Analysis
from ..results.conventions import variance_stretch
from ..study.pipeline import Study

_SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "pipe": "|", "spaces": " "}
_ENCODINGS = {"ascii": "utf-8", "utf-8": "utf-8", "utf-8-sig": "utf-8", "cp1252": "windows-1252"}
_MOST_RUNS_LISTED = 200
_SCRIPTED_SCALINGS = ("standardize", "center", "pareto", "range", "robust", "uncentered")


@dataclass(frozen=True)
class Plan:
    """Positions count from 0. The defaults describe the prepared table."""

    width: int  # columns in the file
    columns: Ints
    scaling: str  # "uncentered" also when the table is scaled already
    id_column: int | None = 0
    weight_column: int | None = None
    has_header: bool = True
    sheet: str | None = None
    separator: str = ","
    decimal: str = "."
    encoding: str = "utf-8"
    left_out: Ints = field(default_factory=lambda: np.empty(0, np.intp))
    steps: tuple[str, ...] = ()
    chosen: Ints | None = None  # of `columns`, where only some remain after the steps
    missing: str | None = None
    consistency: float = 1  # what a robust fit multiplies its inliers' variances by
    lacking: float = 0  # what each eigenvalue of a filled table lacks
    covariance: Floats | None = None  # of the scaled variables, where it was estimated


def obstacles(study: Study, language: str, workbooks: tuple[str, ...]) -> list[str]:
    """The steps that the language's ordinary tools cannot repeat, as noun phrases."""
    fit = study.analysis.fit
    steps = [STEPS[step.name] for step in fit.recipe.preparation.steps]
    own = fit.rows.status != Status.NEW
    unscored = ~fit.rows.scored & own & (fit.rows.status != Status.INCOMPLETE)
    found = {
        "joining the sample sheet": study.inputs.metadata,
        "reading the matrix": fit.dataset.is_matrix,
        f"reading this file, which takes more than {language}'s own reader": not (
            study.inputs.metadata or fit.dataset.is_matrix or _is_readable(study, workbooks)
        ),
        "choosing many scattered rows": len(runs(_left_out(fit))) > _MOST_RUNS_LISTED,
        "estimating the values that were not detected": any(step.tails for step in steps),
        "centring within groups": fit.recipe.preparation.centring,
        "coding the categories": fit.recipe.encodings,
        "the Savitzky-Golay filter": any(step.windowed for step in steps),
        "normalising rows that have gaps": fit.missing_cells
        and any(step.typical for step in steps),
        "passing over rows that cannot be transformed": steps and unscored.any(),
        "filling gaps by iterative PCA and allowing for them": fit.moments,
        "the robust method's search for inliers": fit.model.inliers is not None,
        "scaling by weighted medians or by a MAD of zero": _has_unusual_mad(fit),
        "this scaling": fit.model.scaling not in _SCRIPTED_SCALINGS,
    }
    return [step for step, stands in found.items() if stands]


def from_own_file(fit: Fit) -> Plan:
    dataset, read, preparation = fit.dataset, fit.dataset.understood, fit.recipe.preparation
    place = {name: index for index, name in enumerate(dataset.columns)}
    chosen = None
    if fit.variables != preparation.inputs:
        chosen = pd.Index(preparation.inputs).get_indexer(pd.Index(fit.variables))
    return Plan(
        len(place),
        np.array([place[name] for name in preparation.inputs]),
        fit.model.scaling,
        id_column=place.get(first_with_role(fit.roles, "id") or ""),
        weight_column=place.get(first_with_role(fit.roles, "weight") or ""),
        has_header=bool(read.header_row),
        sheet=read.sheet,
        separator=_SEPARATORS[read.separator or "comma"],
        decimal="," if read.decimal == "comma" else ".",
        encoding=_encoding(dataset) or "",
        left_out=_left_out(fit),
        steps=tuple(step.name for step in preparation.steps),
        chosen=chosen,
        missing=fit.missing_treatment,
    )


def from_prepared_table(analysis: Analysis) -> tuple[Plan, pd.DataFrame]:
    """The table has a label, the variables, and a weight that is 0 for a row outside the fit."""
    fit, count = analysis.fit, len(analysis.fit.variables)
    variables = pd.Index(fit.variables, name="variable")
    plan = Plan(count + 1, np.arange(1, count + 1), fit.model.scaling)
    scripted = fit.model.scaling in _SCRIPTED_SCALINGS
    if fit.dataset.is_matrix:
        index = [fit.dataset.position[name] for name in fit.variables]
        matrix = fit.dataset.numbers[np.ix_(index, index)]
        if not scripted:
            matrix = matrix / np.outer(fit.model.scale, fit.model.scale)
            plan = replace(plan, scaling="center")
        return plan, pd.DataFrame(matrix, variables, variables)

    values, weights = fit.rows.values, np.zeros(len(fit.rows))
    weights[fit.rows.fitted] = 1 if fit.rows.weights is None else fit.rows.weights
    if fit.model.inliers is not None:
        weights[fit.rows.fitted] = fit.model.inliers
        plan = replace(plan, consistency=fit.model.inflation)
    if fit.moments:
        plan = _allowing_for_missing(plan, analysis, fit.moments)
    if fit.model.inliers is not None or fit.moments or _has_unusual_mad(fit) or not scripted:
        values = (values - analysis.model.mean) / analysis.model.scale
        plan = replace(plan, scaling="uncentered")
    table = pd.DataFrame(values, row_index(fit), variables, copy=False)
    table.insert(count, "weight in the fit", weights, allow_duplicates=True)
    return replace(plan, width=count + 2, weight_column=count + 1), table


def runs(positions: Ints) -> list[tuple[int, int]]:
    """The first and last of each stretch of consecutive positions."""
    stretches = np.split(positions, np.flatnonzero(np.diff(positions) != 1) + 1)
    return [(int(stretch[0]), int(stretch[-1])) for stretch in stretches if len(stretch)]


def _is_readable(study: Study, workbooks: tuple[str, ...]) -> bool:
    """Whether an ordinary reader, given the plan's dialect, finds the same names and cells."""
    dataset = study.analysis.fit.dataset
    plan, source = dataset.plan, study.inputs.data
    if isinstance(source, FrameSource):
        return False
    reshaped = plan.samples_in == "columns" or plan.long or plan.left_out or plan.last_row
    if reshaped or plan.first_row != 1 + bool(plan.header_row) or plan.units or plan.notations:
        return False
    options: dict[str, Any] = {
        "header": 0 if plan.header_row else None,
        "dtype": {dataset.columns.index(name): "str" for name in dataset.text},
    }
    try:
        if dataset.file_format == "text" and _encoding(dataset):
            separator = _SEPARATORS[plan.separator or "comma"].replace(" ", r"\s+")
            options |= {"sep": separator, "decimal": "," if plan.decimal == "comma" else "."}
            frame = pd.read_csv(source.path, encoding=plan.encoding, compression=None, **options)
        elif dataset.file_format in workbooks and plan.decimal != "comma":
            frame = pd.read_excel(source.path, plan.sheet or 0, engine="calamine", **options)
        else:
            return False
    except (ValueError, IndexError, CalamineError):
        return False
    return _has_same_cells(frame, dataset)


def _has_same_cells(frame: pd.DataFrame, dataset: Dataset) -> bool:
    if frame.shape != (dataset.n_rows, len(dataset.columns)):
        return False
    if dataset.plan.header_row and tuple(map(str, frame.columns)) != dataset.columns:
        return False
    frame = frame.set_axis(dataset.columns, axis=1)
    numbers = frame[list(dataset.numeric)]
    if not all(kind.kind in "iuf" for kind in numbers.dtypes):
        return False
    # A reader that guesses types would make 7 of the label 007.
    labels_survive = all(
        frame[name].fillna("").tolist() == labels_of(dataset, name)
        and np.isnan(pd.to_numeric(column.categories.to_numpy(), errors="coerce")).any()
        for name, column in dataset.text.items()
    )
    return labels_survive and np.allclose(numbers, dataset.numbers, 1e-12, 0, equal_nan=True)


def _encoding(dataset: Dataset) -> str | None:
    return _ENCODINGS.get(codecs.lookup(dataset.understood.encoding or "utf-8").name)


def _left_out(fit: Fit) -> Ints:
    return np.flatnonzero(np.isin(fit.rows.status, [Status.EXCLUDED, Status.FILTERED_OUT]))


def _has_unusual_mad(fit: Fit) -> bool:
    if fit.model.scaling != "robust" or fit.model.inliers is not None:
        return False
    deviations = np.abs(fit.rows.training - fit.model.mean)
    return fit.rows.weights is not None or not np.median(deviations, axis=0).all()


def _allowing_for_missing(plan: Plan, analysis: Analysis, moments: Moments) -> Plan:
    model = analysis.fit.model
    stretch = variance_stretch(analysis.convention, model)
    if moments.covariance is None:
        return replace(plan, lacking=model.lacking_variance * stretch)
    return replace(plan, covariance=scaled_estimate(model, moments) * stretch)
