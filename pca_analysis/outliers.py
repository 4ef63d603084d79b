"""T² and Q for every row, with the limits that suit fitted and new rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pca_core import diagnostics, model
from pca_core.arrays import Floats, Ints, Mask

from . import inference
from .analysis import Analysis, fit_scores
from .cache import remembered
from .fit import Fit
from .inference import Limit


@dataclass(frozen=True)
class Limits:
    t_squared: Limit
    q: Limit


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


def limits_for(analysis: Analysis, new_rows: bool) -> Limits:
    """Rows that took no part in the fit stray further from it, so their limits are wider."""
    return _limits(analysis.fit, analysis.n_components, analysis.settings.confidence, new_rows)


def longest_alarm(analysis: Analysis) -> tuple[int, int]:
    """The first row and the length of the longest unbroken run of watched rows beyond a limit."""
    watched = np.flatnonzero(analysis.fit.watched)
    flags = diagnose(analysis).outlier[watched]
    starts, ends = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).T
    if not len(starts):
        return 0, 0
    longest = np.argmax(ends - starts)
    return int(watched[starts[longest]]), int(ends[longest] - starts[longest])


def chance_rate(analysis: Analysis) -> float:
    """The share of ordinary rows that pass either limit, T² and Q being independent."""
    statistics = 1 if analysis.n_components >= analysis.model.rank else 2
    return 1 - analysis.settings.confidence**statistics


def contributions(analysis: Analysis, rows: Ints) -> tuple[Floats, Floats]:
    """Each variable's part of T² and of Q, rows x variables."""
    kept = analysis.fit.model.leading(analysis.n_components)
    values = analysis.fit.values[rows]
    return (
        diagnostics.t_squared_contributions(values, kept),
        diagnostics.q_contributions(values, kept),
    )


@remembered
def _diagnose(fit: Fit, count: int, confidence: float) -> Diagnostics:
    fit.require_rows()
    t_squared = model.t_squared(fit_scores(fit, count), fit.model.eigenvalues[:count])
    t_squared_limit, q_limit = np.full((2, len(t_squared)), np.nan)
    scored = ~np.isnan(t_squared)
    for new_rows, rows in ((False, fit.fitted), (True, ~fit.fitted & scored)):
        if rows.any():
            limits = _limits(fit, count, confidence, new_rows)
            t_squared_limit[rows], q_limit[rows] = limits.t_squared.value, limits.q.value
    return Diagnostics(t_squared, t_squared_limit, _residuals(fit, count), q_limit)


@remembered
def _limits(fit: Fit, count: int, confidence: float, new_rows: bool) -> Limits:
    if fit.saved:
        return Limits(fit.saved.t_squared_limit, fit.saved.q_limit)
    if new_rows:
        q = inference.new_q_limit(_held_out(fit, count), confidence)
    else:
        q = inference.q_limit(fit.model, count, _residuals(fit, count)[fit.fitted], confidence)
    if fit.imputing_components:
        freedom = len(fit.variables) - count
        q = inference.allowing_for_filled_cells(q, freedom, float(fit.gaps[fit.fitted].mean()))
    if new_rows and np.isnan(q.value) and fit.model.rank == count < len(fit.variables):
        q = inference.exact_q_limit(fit.model)
    return Limits(inference.t_squared_limit(fit.model.leading(count), confidence, new_rows), q)


@remembered
def _residuals(fit: Fit, count: int) -> Floats:
    return diagnostics.q_residuals(fit.values, fit.model.leading(count))


@remembered
def _held_out(fit: Fit, count: int) -> Floats:
    return diagnostics.held_out_q(fit.fitted_values, fit.model.leading(count), fit.row_weights)
