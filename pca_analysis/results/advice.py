"""Warnings that a result may mislead, each with the change of settings that mends it."""

from dataclasses import replace

import numpy as np

from pca_core import symptoms
from pca_core.arrays import Floats
from pca_core.parallel import FEWEST_ROWS_TO_JUDGE
from pca_core.scaling import extremes

from ..data.memo import derived
from ..data.missing_codes import likely_missing_codes
from ..data.notices import Fix, Notice, counted, listed
from ..data.roles import numeric_variables, take_columns
from ..data.wavelengths import wavelengths
from ..model.fit import Fit
from ..model.labels import categories, group_columns, row_name
from ..preparation.kinds import KINDS, MEASUREMENTS, likely_kind, treating_as
from ..preparation.status import only_rows
from ..reading.table import number_label
from .analysis import Analysis, fitted_scores
from .retention import parallel_analysis, starting_components

_COMPONENTS_WATCHED = 3
_FEWEST_TO_COMPARE = 100  # among fewer species, a poor site is a finding
_MOST_TO_ROTATE = 300  # more variables are genes or the like, which nobody reads one by one


def advise(analysis: Analysis) -> list[Notice]:
    fit = analysis.fit
    if not fit.has("fitted rows"):
        return []
    return [*_about_the_fit(fit), *_ties(analysis)]


@derived
def _about_the_fit(fit: Fit) -> list[Notice]:
    raw = _as_read(fit)
    ends = np.array(extremes(raw))
    # A missing code causes the other symptoms too, so it is the only advice while it lasts.
    return _missing_codes(fit, raw, ends) or [
        *_zeros_apart(fit, raw, ends),
        *_standardised_pictures(fit),
        *_dominant_variable(fit),
        *_mostly_undetected(fit),
        *(_follows_totals(fit) or _skewed_counts(fit) or _dominant_row(fit)),
        *_only_noise(fit),
        *_centred_away(fit),
    ]


def _missing_codes(fit: Fit, raw: Floats, ends: Floats) -> list[Notice]:
    if not (names := fit.recipe.preparation.inputs):
        return []
    places = [fit.dataset.position[name] for name in names]
    notices = []
    for code in likely_missing_codes(raw, ends):
        value = number_label(code.value)
        text = (
            f"{value} looks like a code for a missing value: it stands far from all other values, "
            f"in {counted(code.cells, 'cell')} of {listed([names[j] for j in code.columns], 3)}."
        )
        everywhere = replace(code, columns=np.array(places)[code.columns])
        codes = everywhere.as_settings(fit.dataset.numbers, fit.dataset.numeric)
        fix = Fix(f"Treat {value} as missing", {"+missing_codes": codes})
        notices.append(Notice(text, "warning", (fix,)))
    return notices


def _standardised_pictures(fit: Fit) -> list[Notice]:
    if not fit.dataset.image_size or fit.model.scaling != "standardize":
        return []
    text = "Pixels share one unit, so pictures are usually centred but not standardised."
    return [Notice(text, fixes=(Fix("Centre only", {"scaling": "center"}),))]


def _dominant_variable(fit: Fit) -> list[Notice]:
    found = symptoms.dominant_variable(fit.model)
    if found is None or fit.model.scaling == "standardize":
        return []
    text = (
        f"{fit.variables[found.index]} alone holds {100 * found.share:.3g}% of the variance, "
        "so PC1 mostly repeats it. Its unit may be the only reason."
    )
    return [Notice(text, "warning", (Fix("Standardise", {"scaling": "standardize"}),))]


def _dominant_row(fit: Fit) -> list[Notice]:
    if fit.model.method == "robust":
        return []
    count = min(_COMPONENTS_WATCHED, starting_components(fit))
    scores = fitted_scores(fit, count)
    found = symptoms.dominant_row(scores, fit.model.leading(count), fit.rows.weights)
    if found is None:
        return []
    row = int(np.flatnonzero(fit.rows.fitted)[found.row])
    text = (
        f"{row_name(fit, row)} alone makes {100 * found.share:.0f}% of "
        f"PC{found.component + 1}, which therefore describes that row and not the table."
    )
    return [Notice(text, "warning", (Fix("Exclude it", {"+exclude": [row + 1]}),))]


def _mostly_undetected(fit: Fit) -> list[Notice]:
    """Normalising brings a blank up to the others' level, where it passes for an average sample."""
    if not KINDS[fit.settings.kind].has_depth:
        return []
    fitted = np.flatnonzero(fit.rows.fitted)
    detected = np.count_nonzero(_as_read(fit) > 0, axis=1)[fitted]
    usual = np.median(detected)
    if usual < _FEWEST_TO_COMPARE or not len(rows := fitted[detected < usual / 4].tolist()):
        return []
    text = (
        f"Under a quarter of the usual number of variables is detected in "
        f"{listed([row_name(fit, row, True) for row in rows], 3)}. "
        "That suggests a blank or a failed sample, whose place in the plots means little."
    )
    fix = Fix(
        "Exclude " + ("it" if len(rows) == 1 else "them"), {"+exclude": [it + 1 for it in rows]}
    )
    return [Notice(text, "warning", (fix,))]


def _zeros_apart(fit: Fit, raw: Floats, ends: Floats) -> list[Notice]:
    if fit.settings.kind != MEASUREMENTS or not (names := fit.recipe.preparation.inputs):
        return []
    if not (apart := [names[j] for j in symptoms.zeros_apart(raw, *ends)]):
        return []
    text = f"0 may mean not measured: it stands far below all other values of {listed(apart, 3)}."
    fix = Fix("Treat those zeros as missing", {"+missing_codes": [f"{it}=0" for it in apart]})
    return [Notice(text, "warning", (fix,))]


def _as_read(fit: Fit) -> Floats:
    names = fit.recipe.preparation.inputs
    return take_columns(fit.dataset.numbers, [fit.dataset.position[name] for name in names])


def _follows_totals(fit: Fit) -> list[Notice]:
    """In other kinds of data, overall size is a finding."""
    if not (KINDS[fit.settings.kind].has_depth or _as_its_kind(fit)):
        return []
    raw = _as_read(fit)
    totals = np.nansum(raw, axis=1)[fit.rows.fitted[: len(raw)]]
    if not (found := symptoms.following_totals(fitted_scores(fit, 2), totals)):
        return []
    text = (
        f"PC{found.component + 1} merely follows the rows' totals (r = {found.correlation:.2f}), "
        "which usually show the depth of sampling or the amount loaded."
    )
    return [Notice(text, "warning", _as_its_kind(fit))]


def _as_its_kind(fit: Fit) -> tuple[Fix, ...]:
    """For measurements that look like counts or the like."""
    if fit.settings.kind != MEASUREMENTS:
        return ()
    kind, _ = likely_kind(fit.dataset, tuple(numeric_variables(fit.dataset, fit.roles)))
    return (treating_as(kind),) if KINDS[kind].has_depth else ()


def _skewed_counts(fit: Fit) -> list[Notice]:
    if fit.settings.transform or fit.dataset.image_size or fit.recipe.encodings:
        return []
    if wavelengths(fit.variables) is not None:
        return []
    if not symptoms.wants_log(only_rows(fit.rows.observed, fit.rows.counted)):
        return []
    text = "Most variables are strongly skewed, so their few largest values steer the components."
    fixes = (*_as_its_kind(fit), Fix("Take logs", {"transform": ["log"]}))
    return [Notice(text, "warning", fixes)]


def _centred_away(fit: Fit) -> list[Notice]:
    if not (batch := fit.settings.center_within):
        return []
    batches, lost = categories(fit, batch).codes[fit.rows.fitted], []
    for name in group_columns(fit):
        pairs = np.unique([batches, categories(fit, name).codes[fit.rows.fitted]], axis=1)
        pairs = pairs[:, pairs[1] >= 0]
        if name != batch and len(set(pairs[0])) == pairs.shape[1] and len(set(pairs[1])) > 1:
            lost.append(name)
    if not lost:
        return []
    text = (
        f"Centring within {batch} also removes every difference by {listed(lost)}, "
        f"since no {batch} holds two of those groups."
    )
    return [Notice(text, "warning", (Fix("Do not centre", {"center_within": None}),))]


def _only_noise(fit: Fit) -> list[Notice]:
    if len(fit.variables) < 2 or parallel_analysis(fit).keep:
        return []
    rows = counted(len(fit.rows.training), "row")
    if len(fit.rows.training) < FEWEST_ROWS_TO_JUDGE:
        return [Notice(f"With only {rows}, the components describe this table and may not recur.")]
    text = (
        f"No component stands out from noise: {rows} of unrelated variables would give "
        "components as large by chance."
    )
    return [Notice(text, "warning", (Fix("Keep just one", {"components": 1, "rotation": "none"}),))]


def _ties(analysis: Analysis) -> list[Notice]:
    fit, count = analysis.fit, analysis.n_components
    signal = parallel_analysis(fit).keep
    # Ties among components that are noise anyway, or that a rotation mixes, mislead nobody.
    tied = [
        j
        for j in symptoms.tied_components(fit.model, count)
        if j < signal and not (analysis.rotation and j + 1 < count)
    ]
    if not tied:
        return []
    first = tied[0] + 1
    text = (
        f"PC{first} and PC{first + 1} are nearly tied: the plane that they span is reliable, "
        "but each one's direction within it is not."
    )
    if first == count:
        return [Notice(text, "warning", (Fix("Keep both", {"components": count + 1}),))]
    is_many = len(fit.variables) > _MOST_TO_ROTATE or wavelengths(fit.variables) is not None
    if is_many or not KINDS[fit.settings.kind].suits_rotation:
        return [Notice(text, "warning")]
    return [Notice(text, "warning", (Fix("Rotate by varimax", {"rotation": "varimax"}),))]
