"""Does the picture hold? The fit again under each reasonable alternative, laid over this one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec import structs

from pca_core.arrays import Floats
from pca_core.contributions import procrustes
from pca_core.correlation import cross_correlations
from pca_core.errors import InputError
from pca_core.progress import within

from ..data.memo import derived
from ..data.notices import Fix, listed
from ..data.settings import NO_STEPS, Settings
from ..model.fit import Fit
from ..model.fitting import fit_dataset
from .analysis import Analysis, fit_scores
from .outliers import diagnose

HOLDS = 0.8  # the agreement from which a picture, or a component, counts as the same
_MOST_DESCRIBED = 5


@dataclass(frozen=True, eq=False)
class Alternative:
    fix: Fix
    scores: Floats  # of the file's rows, turned to match; NaN for those that it leaves out
    agreement: float
    by_component: Floats  # the share of each component's variance that it reproduces


@derived
def alternatives(analysis: Analysis) -> list[Alternative]:
    """Those that the table allows."""
    fixes, found = list(_candidates(analysis)), []
    for done, fix in enumerate(fixes):
        with within("Fitting the alternatives", done / len(fixes)):
            try:
                found.append(_compared(analysis, fix, _refitted(analysis, fix.changes)))
            except InputError:
                continue
    if not found:
        raise InputError("No other scaling, method or choice of rows applies to this table.")
    return found


def stability_verdict(analysis: Analysis) -> str:
    found, names = alternatives(analysis), analysis.kept_names[:_MOST_DESCRIBED]
    if not (
        changed := [
            it
            for it in found
            if it.agreement < HOLDS or it.by_component[: len(names)].min() < HOLDS
        ]
    ):
        return "The picture holds under every alternative that was tried."
    firm = [
        name for j, name in enumerate(names) if all(it.by_component[j] >= HOLDS for it in found)
    ]
    causes = listed([it.fix.label[0].lower() + it.fix.label[1:] for it in changed])
    start = (
        f"{listed(firm)} {'holds' if len(firm) == 1 else 'hold'} throughout, but the rest"
        if firm
        else "The picture"
    )
    others = " It survives the others." * (not firm and len(changed) < len(found))
    return f"{start} changes with these choices: {causes}.{others}"


def _candidates(analysis: Analysis) -> Iterator[Fix]:
    fit, used = analysis.fit, analysis.fit.settings
    numbers = fit.rows.observed_training[:, : fit.recipe.levels.start]
    if used.scaling != "standardize":
        yield Fix("Standardised", {"scaling": "standardize"})
    elif numbers.size:
        # Centring alone is no reasonable choice for variables whose units differ.
        scales = fit.model.scale[: numbers.shape[1]]
        if scales.max() < 10 * scales.min():
            yield Fix("Centred only", {"scaling": "center"})
        else:
            yield Fix("Scaled by range", {"scaling": "range"})
    if used.transform == ("log",):
        yield Fix("Without logs", {"transform": [NO_STEPS]})
    elif not used.transform and numbers.size and np.nanmin(numbers) >= 0:
        yield Fix("Logged", {"transform": ["log"]})
    if used.most_variable and len(fit.variables) < len(fit.recipe.preparation.inputs):
        yield Fix("All variables", {"most_variable": 0})
    yield (
        Fix("Not robust", {"method": "auto"})
        if used.method == "robust"
        else Fix("Robust", {"method": "robust"})
    )
    if fit.missing_treatment == "drop":
        yield Fix("Gaps filled", {"missing": "iterative"})
    elif fit.missing_treatment:
        yield Fix("Complete rows only", {"missing": "drop"})
    if used.method != "robust" and len(
        flagged := np.flatnonzero(diagnose(analysis).outlier & fit.rows.fitted)
    ):
        yield Fix("Without flagged rows", {"+exclude": (flagged + 1).tolist()})


def _refitted(analysis: Analysis, changes: Any) -> Fit:
    fit = analysis.fit
    # What was guessed the first time is now spelled out, so that only the one choice differs.
    same = structs.replace(
        fit.settings,
        transform=fit.settings.transform or (NO_STEPS,),
        roles=(*fit.settings.roles, *((name, "variable") for name in fit.recipe.categories)),
    )
    return fit_dataset(fit.dataset, Settings(model=same).changed(changes).model)


def _compared(analysis: Analysis, fix: Fix, other: Fit) -> Alternative:
    fit, n = analysis.fit, analysis.fit.dataset.n_rows
    count = min(max(2, analysis.n_components), len(analysis.names))
    weights = np.zeros(len(fit.rows))
    weights[fit.rows.counted] = 1 if fit.rows.weights is None else fit.rows.counted_weights
    weights = weights[:n] * other.rows.scored
    if np.count_nonzero(weights * other.rows.counted) < count + 2:
        raise InputError("The two fits share too few rows to be compared.")
    own, theirs = analysis.scores(range(count))[:n], fit_scores(other, count)
    if analysis.has_unit_scores:
        theirs = theirs / np.sqrt(other.model.eigenvalues[: theirs.shape[1]])
    # Rows that the other fit leaves out can hide a change among the rest, or be the change.
    aligned, among_shared = _likeness(own, theirs, weights * other.rows.counted)
    shares = np.minimum(among_shared, _likeness(own, theirs, weights)[1])
    return Alternative(
        fix, np.where(other.rows.counted[:, None], aligned, np.nan), float(shares[0]), shares[1:]
    )


def _likeness(own: Floats, theirs: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Theirs turned to match, and the share that it reproduces of all and of each component."""
    (aligned, agreement), rows = procrustes(own, theirs, weights), weights > 0
    each = cross_correlations(own[rows], aligned[rows], weights[rows]).diagonal() ** 2
    return aligned, np.append(agreement, np.nan_to_num(each))
