import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from pca_analysis.results import inference
from pca_core.diagnostics import distances, held_out_distances
from pca_core.fitting import fit, fit_model
from pca_core.groups import correlation, eta_squared
from pca_core.model import t_squared
from tests.core.simulated import CARS, REFERENCE, factor_table


def q_residuals(X, kept):
    return distances(X, kept, kept.n_components).q


def alarms(X, model, k, confidence, new=None):
    """The T² flags and the Q flags, of the fitted rows or of new ones."""
    kept, rows = model.leading(k), X if new is None else new
    q = q_residuals(rows, kept)
    if new is None:
        q_limit = inference.q_limit(model, k, q, confidence)
    else:
        q_limit = inference.observed_limit(held_out_distances(X, kept).q, confidence)
    t_limit = inference.t_squared_limit(kept, confidence, new is not None)
    return np.array(
        [t_squared(kept.project(rows), kept.eigenvalues) > t_limit.value, q > q_limit.value]
    )


def test_t_squared_limits(table_b):
    kept = fit_model(table_b, n_components=2)
    fitted, new = (inference.t_squared_limit(kept, 0.95, new_rows) for new_rows in (False, True))
    assert (fitted.value, new.value) == pytest.approx((3.601163, 20.254126))
    assert "Beta(0.95; 1, 1.5)" in fitted.formula and "F(0.95; 2, 4)" in new.formula


def test_no_limit_comes_with_a_reason(table_b):
    model = fit_model(table_b)
    for limit, reason in [
        (inference.q_limit(model, 3, q_residuals(table_b, model), 0.95), "all of the variance"),
        (
            inference.observed_limit(held_out_distances(table_b, model).q, 0.95),
            "all of the variance",
        ),
        (inference.observed_limit(np.array([]), 0.95), "too few"),
        (inference.t_squared_limit(fit_model(table_b[:4]), 0.95, False), "too few"),
    ]:
        assert np.isnan(limit.value) and reason in limit.formula


@pytest.mark.parametrize(
    ("n", "p", "k", "computed", "margin"),
    [
        (500, 10, 3, None, 0.012),
        (500, 10, 3, 5, 0.012),
        (500, 30, 2, None, 0.012),  # a factor is left in the residuals
        (40, 500, 3, None, 0.025),
    ],
)
@pytest.mark.parametrize("scaling", ["standardize", "center"])
def test_limits_hold_their_rate(n, p, k, computed, margin, scaling):
    rng = np.random.default_rng(0)
    fitted, fresh = [], []
    for _ in range(30):
        X, new = np.split(factor_table(rng, n + 300, p, 3), [n])
        model = fit_model(X, scaling=scaling, n_components=computed)
        fitted.append(alarms(X, model, k, 0.95))
        fresh.append(alarms(X, model, k, 0.95, new))
    assert_allclose(np.hstack(fitted).mean(axis=1), 0.05, atol=margin)
    assert_allclose(np.hstack(fresh).mean(axis=1), 0.05, atol=margin)


@pytest.mark.parametrize("shape", [(200, 8), (40, 500)])
def test_robust_limits_hold_their_rate(shape):
    rng = np.random.default_rng(0)
    fitted, fresh = [], []
    for _ in range(15):
        X, new = np.split(factor_table(rng, shape[0] + 300, shape[1], 3), [shape[0]])
        X[:3] += 15
        model = fit_model(X, "robust")
        flags = alarms(X, model, 3, 0.95)
        assert flags[:, :3].any(axis=0).all()
        fitted.append(flags[:, 3:])
        fresh.append(alarms(X, model, 3, 0.95, new))
    for rates in np.hstack(fitted).mean(axis=1), np.hstack(fresh).mean(axis=1):
        assert rates.min() > 0.01 and rates.max() < 0.07


def test_outliers_mask_one_another_from_all_but_the_robust_method():
    X = np.array(REFERENCE["hawkins_bradu_kass"])

    def flagged(method, scaling, confidence):
        flags = alarms(X, fit_model(X, method, scaling), 2, confidence)
        return (np.flatnonzero(flags.any(axis=0)) + 1).tolist()

    assert flagged("auto", "center", 0.975) == [12, 14]
    for scaling in "center", "standardize":
        for confidence in 0.95, 0.975:
            assert flagged("robust", scaling, confidence) == list(range(1, 15))


def test_tennessee_eastman(shared_files):
    X, new = np.loadtxt(shared_files / "d00.dat").T, np.loadtxt(shared_files / "d01_te.dat")
    model = fit_model(X)
    kept = model.leading(11)
    assert inference.t_squared_limit(kept, 0.99, True).value == pytest.approx(25.6902, abs=1e-4)
    textbook = inference.q_limit(model, 11, q_residuals(X, kept), 0.99).value
    assert textbook == pytest.approx(41.6876, abs=1e-4)
    flags = np.vstack([alarms(X, model, 11, 0.99, new), q_residuals(new, kept) > textbook])
    false, caught = flags[:, :160].sum(axis=1), flags[:, 160:].sum(axis=1)
    assert (false[0], caught[0], false[2], caught[2]) == (0, 794, 12, 798)
    assert false[1] <= 2 and caught[1] >= 790


@pytest.mark.parametrize("n", [5, 40])
def test_ellipses_hold_their_rate(n):
    rows = np.random.default_rng(0).normal(size=(20_000, n + 1, 2))
    means = rows[:, 1:].mean(axis=1)
    centred = rows[:, 1:] - means[:, None]
    precision = np.linalg.inv(centred.mT @ centred / (n - 1))
    for kind, offsets in ("data", rows[:, 0] - means), ("mean", means):
        distances = np.einsum("di,dij,dj->d", offsets, precision, offsets)
        held = distances < inference.ellipse_squared_radius(kind, n, 0.95)
        assert held.mean() == pytest.approx(0.95, abs=0.005)
    assert np.isnan(inference.ellipse_squared_radius("data", 2, 0.95))


def test_p_values_agree_with_r_and_scipy():
    bartlett = REFERENCE["bartlett"]
    found = inference.bartlett_p(bartlett["chisq"], bartlett["df"])
    assert_allclose(found, bartlett["p.value"], rtol=1e-6)
    eta = eta_squared(fit(CARS, n_components=3).scores, np.array(REFERENCE["groups"]))
    assert_allclose(inference.association_p(eta), REFERENCE["eta_squared_p"], rtol=1e-6)
    pearson = stats.pearsonr(CARS[:, 0], CARS[:, 6])
    others = CARS[:, 6], np.r_[1, 2, np.full(30, np.nan)], np.ones(32)
    found = [inference.association_p(correlation(CARS[:, :1], other))[0] for other in others]
    assert_allclose(found, [pearson.pvalue, np.nan, np.nan])
    assert inference.factor_score_limit(0.95).value == pytest.approx(1.959964)


def test_adjusted_p_skips_gaps():
    p = np.random.default_rng(0).random((4, 5)) ** 3
    p[1, 2] = np.nan
    adjusted, known = inference.adjusted_p(p), ~np.isnan(p)
    assert_allclose(adjusted[known], stats.false_discovery_control(p[known]))
    assert np.isnan(adjusted[1, 2])


def test_importing_does_not_load_scipy():
    script = "import sys, pca_analysis.results.inference; sys.exit('scipy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
