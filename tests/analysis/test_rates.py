"""A short run of the simulation behind the table of rates in docs/statistics.md."""

import numpy as np
import pytest
from scipy import signal

from pca_analysis.results.outliers import find_change
from tests.analysis.rates import CONDITIONS, error_rates, on_factors, on_noise
from tests.studies import factors, study

LIMITS = ("T², fitted", "T², new", "Q, fitted", "Q, new")


@pytest.mark.parametrize("traits", CONDITIONS, ids=lambda traits: " + ".join(traits) or "plain")
def test_limits_hold_their_rate_and_no_change_is_claimed(traits):
    rates = error_rates(traits, 15, studies=[on_factors])
    # The limits take the rows to be normal, and a robust fit takes a long tail for outliers.
    most = {("skew", "robust"): 18}.get(traits, 12 if "skew" in traits else 8)
    assert all(2 < rates[name] < most for name in LIMITS), rates
    assert rates["Change claimed"] < 14


def test_tests_and_ellipses_hold_their_rate_under_weights():
    rates = error_rates(("weights",), 150, (150, 6))
    assert 2 < rates["Ellipse of the mean"] < 8
    assert max(rates[name] for name in ("Metadata", "Component kept", "Bartlett")) < 8


@pytest.mark.parametrize("trait", ["gaps", "robust"])
def test_noise_passes_for_noise(trait):
    assert max(error_rates((trait,), 100, (100, 8), [on_noise]).values()) <= 10


@pytest.mark.parametrize("memory", [0, 0.8])
def test_a_change_is_dated_where_the_alarms_become_frequent(tmp_path, memory):
    rows = factors(4000, 8)
    rows[:] = signal.lfilter([(1 - memory**2) ** 0.5], [1, -memory], rows, axis=0)
    rows.loc[2500:, "v1"] += 4
    result = study(tmp_path, rows[:1500], new_rows=rows[1500:], components=2)
    change = find_change(result.analysis)
    assert (change.start, change.stop) == (pytest.approx(2500, abs=15), 4000)
    assert 0.3 < change.rate < 0.95 and np.isclose(change.usual_rate, 0.1, atol=0.04)
