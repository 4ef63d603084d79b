"""T² and Q for every row, with the limits that suit fitted and new rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from pca_core import changes, diagnostics
from pca_core.arrays import Floats, Ints, Mask
from pca_core.changes import Change
from pca_core.diagnostics import Distances

from ..data.memo import derived
from ..model.fit import ControlLimits, Fit
from . import inference
from .analysis import Analysis

_SERIAL = 2  # the persistence beyond which rows count as serially dependent


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """One value a row; NaN, and never an outlier, where a row has no scores."""

    t_squared: Floats
    t_squared_limit: Floats
    q: Floats
    q_limit: Floats

    @cached_property
    def outlier(self) -> Mask:
        return (self.t_squared > self.t_squared_limit) | (self.q > self.q_limit)

    @cached_property
    def severity(self) -> Floats:
        """The larger of the two statistics, each as a multiple of its limit; 0 with no scores."""
        ratios = np.fmax(self.t_squared / self.t_squared_limit, self.q / self.q_limit)
        return np.nan_to_num(ratios)

    @cached_property
    def worse_in_q(self) -> Mask:
        return self.q / self.q_limit >= self.severity


def diagnose(analysis: Analysis) -> Diagnostics:
    return _diagnose(analysis.fit, analysis.n_components, analysis.settings.confidence)


def limits_for(analysis: Analysis, new_rows: bool) -> ControlLimits:
    """Rows that took no part in the fit stray further from it, so their limits are wider."""
    return _limits(analysis.fit, analysis.n_components, analysis.settings.confidence, new_rows)


def find_change(analysis: Analysis) -> Change | None:
    """Where the watched rows start to alarm more often, if chance would rarely give that.

    Its `start` and `stop` are rows of the fit.
    """
    fit, found = analysis.fit, diagnose(analysis)
    rows = np.flatnonzero(fit.rows.watched & ~np.isnan(found.t_squared))
    if (change := changes.likeliest_change(found.outlier[rows])) is None:
        return None
    usual = fitted_persistence(analysis) if fit.rows.is_new.any() else None
    usual = usual or changes.persistence_apart_from(change, found.t_squared[rows], found.q[rows])
    if not changes.is_beyond_chance(change, len(rows), chance_rate(analysis), usual):
        return None
    return replace(change, start=int(rows[change.start]), stop=int(rows[change.stop - 1]) + 1)


def fitted_persistence(analysis: Analysis) -> float | None:
    """How many consecutive fitted rows are worth one; a model file of version 1 does not say."""
    fit = analysis.fit
    return fit.saved.persistence if fit.saved else _persistence(fit, analysis.n_components)


def chance_rate(analysis: Analysis) -> float:
    """The share of ordinary rows that pass either limit, T² and Q being independent."""
    statistics = 1 if analysis.n_components >= analysis.model.rank else 2
    return 1 - analysis.settings.confidence**statistics


def contributions(analysis: Analysis, rows: Ints) -> tuple[Floats, Floats]:
    """Each variable's part of T² and of Q, rows x variables; 0 for a cell that was filled."""
    fit = analysis.fit
    return diagnostics.contributions(fit.rows.observed[rows], fit.model, analysis.n_components)


@derived
def _diagnose(fit: Fit, count: int, confidence: float) -> Diagnostics:
    found = _distances(fit, count)
    t_squared_limit, q_limit = np.full((2, len(found.q)), np.nan)
    scored = ~np.isnan(found.t_squared)
    for new_rows, rows in ((False, fit.rows.fitted), (True, ~fit.rows.fitted & scored)):
        if rows.any():
            limits = _limits(fit, count, confidence, new_rows)
            t_squared_limit[rows], q_limit[rows] = limits.t_squared.value, limits.q.value
    return Diagnostics(found.t_squared, t_squared_limit, found.q, q_limit)


def _limits(fit: Fit, count: int, confidence: float, new_rows: bool) -> ControlLimits:
    if fit.saved:
        return fit.saved.limits
    model, found, has_missing = (
        fit.model,
        _distances(fit, count),
        fit.rows.were_imputed,
    )
    t_squared = inference.t_squared_limit(model.leading(count), confidence, new_rows)
    if has_missing and fit.moments is None:
        factor = (
            np.average(found.t_squared[fit.rows.counted], weights=fit.rows.counted_weights) / count
        )
        t_squared = inference.widened(t_squared, factor, "as filling with means shrinks variances")
    if not new_rows and fit.recipe.encodings:
        own = fit.rows.fitted
        return ControlLimits(
            inference.observed_limit(found.t_squared[own], confidence, "T²", "fitted"),
            inference.observed_limit(found.q[own], confidence, "Q", "fitted"),
        )
    if not new_rows:
        plain = not has_missing and fit.rows.weights is None
        q = inference.q_limit(model, count, found.q[fit.rows.fitted], confidence, plain)
        return ControlLimits(t_squared, q)
    held_out = _held_out(fit, count)
    if fit.recipe.encodings:
        t_squared = inference.observed_limit(held_out.t_squared, confidence, "T²")
    elif _persistence(fit, count) > _SERIAL:
        # Such rows are worth fewer than the F distribution takes them for.
        tried = inference.observed_limit(held_out.t_squared, confidence, "T²")
        t_squared = tried if tried.value > t_squared.value else t_squared
    q = inference.observed_limit(held_out.q, confidence)
    if np.isnan(q.value) and model.rank == count < len(fit.variables):
        q = inference.exact_q_limit(model)
    return ControlLimits(t_squared, q)


@derived
def _distances(fit: Fit, count: int) -> Distances:
    return diagnostics.distances(fit.rows.observed, fit.model, count)


@derived
def _persistence(fit: Fit, count: int) -> float:
    found = _distances(fit, count)
    return changes.persistence(found.t_squared[fit.rows.counted], found.q[fit.rows.counted])


@derived
def _held_out(fit: Fit, count: int) -> Distances:
    """The neighbours of held-out rows would give them away, so those are left out too."""
    rows, persistence = fit.rows.observed_training, _persistence(fit, count)
    margin = min(round(3 * persistence), len(rows) // 8) if persistence > _SERIAL else 0
    return diagnostics.held_out_distances(rows, fit.model.leading(count), fit.rows.weights, margin)
