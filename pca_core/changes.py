"""Rows in time order: how long each resembles the next, and where the rate of alarms changes."""

from dataclasses import dataclass

import numpy as np

from .arrays import Floats, Mask

FEWEST_ROWS_IN_SEQUENCE = 30  # with fewer, a trend cannot be told from a sorted table
_MOST_ROWS = 50_000
# Both set by simulation, so that about 1 fault-free table in 100 shows a change at any persistence.
_EVIDENCE_NEEDED = 3.5
_PERSISTENCE_ALLOWANCE = 1.5


@dataclass(frozen=True)
class Change:
    """The rows from `start` up to `stop` alarm more often than the others."""

    start: int
    stop: int
    rate: float
    usual_rate: float


def persistence(*series: Floats) -> float:
    """How many consecutive rows are worth one independent row, in the slowest of the series.

    This is 1 + 2 Σ ρ(lag) for the series' ranks, summed while it stays positive (Geyer 1992).
    """
    return max((_correlation_time(_ranks(values)) for values in series), default=1.0)


def persistence_apart_from(change: Change, *series: Floats) -> float:
    """As `persistence`, with the rows before, in and after a change each ranked by themselves.

    Those in it, where a fault may drift, count only if the others are too few.
    """
    others = len(series[0]) - (change.stop - change.start)
    step = 2 if others >= 3 * FEWEST_ROWS_IN_SEQUENCE else 1
    parts = (np.split(values, [change.start, change.stop])[::step] for values in series)
    return max(_correlation_time(np.concatenate([*map(_ranks, part)])) for part in parts)


def likeliest_change(alarms: Mask) -> Change | None:
    """The run of rows whose rate of alarms most exceeds that of the rest, by likelihood.

    That run has the largest sum of (alarm - c) for some rate c, so each c takes one pass.
    """
    n, total = len(alarms), int(alarms.sum())
    if total in (0, n):
        return None
    counts = np.r_[0, np.cumsum(alarms)]
    candidates = []
    for level in total / n + (1 - total / n) * np.linspace(0.02, 0.98, 25) ** 2:
        walk = counts - level * np.arange(n + 1)
        stop = int(np.argmax(walk - np.minimum.accumulate(walk)))
        start = int(np.argmin(walk[:stop]))
        candidates += [_change(counts, start, stop), _change(counts, start, n)]
    # A change that lasts to the end has one parameter fewer.
    return max(candidates, key=lambda it: _evidence(it, n) + np.log(n) * (it.stop == n))


def is_beyond_chance(change: Change, n: int, chance_rate: float, persistence: float) -> bool:
    """Whether n fault-free rows of this persistence would rarely show so clear a change."""
    length = change.stop - change.start
    above_chance = length * _divergence(change.rate, chance_rate) * (change.rate > chance_rate)
    allowance = 1 + _PERSISTENCE_ALLOWANCE * (persistence - 1)
    needed = _EVIDENCE_NEEDED + np.log(max(n / allowance, 1))
    return bool(min(_evidence(change, n), above_chance) > allowance * needed)


def _change(counts: np.ndarray, start: int, stop: int) -> Change:
    inside, others = counts[stop] - counts[start], len(counts) - 1 - (stop - start)
    return Change(start, stop, inside / (stop - start), (counts[-1] - inside) / max(others, 1))


def _evidence(change: Change, n: int) -> float:
    """The log of the likelihood ratio of two rates against one."""
    length = change.stop - change.start
    overall = (length * change.rate + (n - length) * change.usual_rate) / n
    inside = length * _divergence(change.rate, overall)
    both = inside + (n - length) * _divergence(change.usual_rate, overall)
    return both if change.rate > change.usual_rate else 0


def _divergence(rate: float, expected: float) -> float:
    pairs = (rate, expected), (1 - rate, 1 - expected)
    return float(sum(a * np.log(a / b) for a, b in pairs if a > 0))


def _ranks(values: Floats) -> Floats:
    """From -1/2 to 1/2, with ties sharing a rank; NaN is left out."""
    values = values[~np.isnan(values)][:_MOST_ROWS]
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((np.cumsum(counts) - counts / 2)[places] / max(len(values), 1) - 0.5)


def _correlation_time(centred: Floats) -> float:
    n = len(centred)
    if n < FEWEST_ROWS_IN_SEQUENCE or not centred.any():
        return 1.0
    covariances = np.fft.irfft(abs(np.fft.rfft(centred, 2 * n)) ** 2)[: n // 4 * 2]
    if covariances[1] / covariances[0] < 2 / np.sqrt(n):
        return 1.0
    pairs = covariances.reshape(-1, 2).sum(axis=1) / covariances[0]
    time = max(float(2 * np.minimum.accumulate(pairs).clip(0).sum() - 1), 1.0)
    return time / max(1 - 6 * time / n, 0.5)  # a short series understates its own memory
