"""Tables about the components themselves: their size, their number and their certainty."""

import numpy as np
import pandas as pd

from pca_core.adequacy import bartlett_statistic, kaiser_meyer_olkin
from pca_core.bootstrap import Intervals, bootstrap
from pca_core.errors import InputError

from ..data.memo import derived
from ..model.fit import Fit, variable_correlations
from ..results.analysis import Analysis
from ..results.conventions import variance_stretch
from ..results.inference import bartlett_p
from ..results.retention import RULES
from .variables import by_variable

MOST_VARIABLES_FOR_KMO = 2000


def variance(analysis: Analysis) -> pd.DataFrame:
    model = analysis.model
    columns = {
        "eigenvalue": model.eigenvalues,
        "explained_percent": model.explained_percent,
        "cumulative_percent": model.cumulative_percent,
    }
    return pd.DataFrame(
        columns, pd.Index(analysis.unrotated_names(model.n_components), name="component")
    )


def retention(analysis: Analysis) -> pd.DataFrame:
    answers: dict[str, tuple[int | None, str]] = {}
    fit = analysis.fit
    for rule in RULES:
        try:
            fit.require(rule.needs)
            count = rule.count(fit)
            capped = fit.is_partial and count == fit.model.n_components
            caveat = f"Or more: only {count} components were computed. " if capped else ""
            answers[rule.label] = (count, caveat + rule.help)
        except InputError as reason:
            answers[rule.label] = (None, str(reason))
    table = pd.DataFrame.from_dict(answers, orient="index", columns=["components", "meaning"])
    return table.astype({"components": "Int64"}).rename_axis("rule")


def rotated_correlations(analysis: Analysis) -> pd.DataFrame:
    names = pd.Index(analysis.kept_names, name="component")
    return pd.DataFrame(
        analysis.require_rotation().correlations.round(12) + 0.0, names, list(names)
    )


def adequacy(analysis: Analysis) -> pd.DataFrame:
    fit = analysis.fit
    n_rows, count = fit.model.effective_rows or fit.model.n_rows, len(fit.variables)
    if fit.recipe.encodings:
        raise InputError("KMO and Bartlett's test assume normal variables, so not categories.")
    if n_rows and (centring := fit.recipe.preparation.centring):
        n_rows -= len(centring.levels) - 1
    if n_rows and count >= n_rows:
        worth = (
            f", and the weights leave the worth of {n_rows:.3g}" if fit.model.effective_rows else ""
        )
        raise InputError(f"KMO and Bartlett's test need more rows than variables{worth}.")
    if count > MOST_VARIABLES_FOR_KMO:
        raise InputError(f"KMO is computed for up to {MOST_VARIABLES_FOR_KMO:,} variables.")
    kmo = kaiser_meyer_olkin(variable_correlations(fit))
    lines = [("KMO overall", kmo.overall)]
    if n_rows:
        test = bartlett_statistic(variable_correlations(fit), n_rows)
        lines += [
            ("Bartlett chi-square", test.statistic),
            ("Bartlett degrees of freedom", test.degrees_of_freedom),
            ("Bartlett p", bartlett_p(test.statistic, test.degrees_of_freedom)),
        ]
    lines += zip((f"KMO {name}" for name in fit.variables), kmo.by_variable, strict=True)
    return pd.DataFrame(lines, columns=["statistic", "value"]).set_index("statistic")


def bootstrap_eigenvalues(analysis: Analysis) -> pd.DataFrame:
    intervals, stretch = _intervals(analysis)
    columns = {
        "eigenvalue": analysis.kept.eigenvalues,
        "low": intervals.eigenvalues_low * stretch,
        "high": intervals.eigenvalues_high * stretch,
    }
    return pd.DataFrame(
        columns, pd.Index(analysis.unrotated_names(analysis.n_components), name="component")
    )


def bootstrap_loadings(analysis: Analysis) -> pd.DataFrame:
    intervals, stretch = _intervals(analysis)
    factor = analysis.signs(range(analysis.n_components)) * stretch**0.5
    ends = np.sort([intervals.loadings_low * factor, intervals.loadings_high * factor], axis=0)
    values = np.stack([analysis.kept.loadings, *ends], axis=2).reshape(len(ends[0]), -1)
    names = analysis.unrotated_names(analysis.n_components)
    columns = [name + suffix for name in names for suffix in ("", " low", " high")]
    return by_variable(analysis, values, columns)


def interval_note(analysis: Analysis) -> str:
    draws = _intervals(analysis)[0].draws
    return f"{100 * analysis.settings.confidence:g}% intervals from {draws} resamples."


def _intervals(analysis: Analysis) -> tuple[Intervals, float]:
    fit = analysis.fit
    intervals = _resample(fit, analysis.n_components, analysis.settings.confidence)
    return intervals, variance_stretch(analysis.convention, fit.model)


@derived
def _resample(fit: Fit, count: int, confidence: float) -> Intervals:
    return bootstrap(
        fit.rows.observed_training, fit.model.leading(count), fit.rows.weights, confidence
    )
