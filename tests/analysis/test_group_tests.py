"""PERMANOVA against vegan (tests/reference/kinds.R), and its rates by simulation."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

import pca_workbench as pw
from pca_analysis.results.group_tests import verdict
from pca_core import permanova
from tests.studies import FROM_R, factors


def community(**settings):
    frame = pd.DataFrame(FROM_R["species"]).add_prefix("mite ")
    return pw.fit(
        frame.assign(zone=FROM_R["zone"], side=FROM_R["side"]), kind="species", **settings
    )


def test_it_matches_adonis2_and_betadisper():
    result = community()
    found = result.table("group-tests")
    assert found.loc["zone", ["r_squared", "f"]].to_dict() == approx(FROM_R["permanova"])
    assert (found.loc["zone", "p"], found.loc["side", "p"] > 0.5) == (0.001, True)
    codes = pd.factorize(np.array(FROM_R["zone"]))[0]
    distances = permanova.distances_to_centres(result.study.analysis.fit.rows.values, codes)
    assert stats.f_oneway(*(distances[codes == it] for it in range(3))).statistic == approx(
        FROM_R["spread_f"]
    )


def test_a_pair_is_tested_as_its_rows_alone_are():
    pairs = community().table("pairwise-tests").query("column == 'zone'")
    alone = community(keep={"zone": ["low", "high"]}).table("group-tests").loc["zone"]
    assert pairs.loc["low vs high", "f"] == approx(alone["f"])
    assert pairs["adjusted_p"].tolist() == approx(stats.false_discovery_control(pairs["p"]))


def test_p_is_that_of_every_arrangement():
    Z = np.random.default_rng(0).normal(size=(9, 30)) + 0.25 * (np.arange(9) < 4)[:, None]
    Z -= Z.mean(axis=0)
    between = [np.sum(Z[list(rows)].sum(axis=0) ** 2) for rows in combinations(range(9), 4)]
    exact = np.mean(np.array(between) >= between[0])
    found = permanova.between_groups(permanova.compact(Z), (np.arange(9) < 4).astype(int))
    assert found.p == approx(exact, abs=3 * np.sqrt(exact / 999))
    assert found.smallest_p == approx(1 / len(between))


def test_a_number_is_tested_as_in_a_regression():
    random = np.random.default_rng(1)
    x, y = random.normal(size=(2, 200))
    line = stats.linregress(x, y := y + 0.12 * x)
    found = permanova.along_values(y[:, None], x)
    assert (found.r_squared, found.p) == (approx(line.rvalue**2), approx(line.pvalue, abs=0.03))


def test_very_many_rows_get_the_p_of_the_normal_limit():
    random = np.random.default_rng(3)
    codes = random.integers(0, 3, 30_000)
    y = random.normal(size=30_000) + 0.012 * codes
    expected = stats.f_oneway(*(y[codes == it] for it in range(3))).pvalue
    assert 0.02 < expected < 0.9
    assert permanova.between_groups(y[:, None], codes).p == approx(expected, abs=0.04)


@pytest.mark.parametrize(("sizes", "p"), [([5, 5, 5], 200), ([6, 30], 3)])
def test_both_tests_hold_their_rate(sizes, p):
    random, codes = np.random.default_rng(0), np.repeat(range(len(sizes)), sizes)
    tables = [permanova.compact(random.normal(size=(len(codes), p))) for _ in range(300)]
    for test in (permanova.between_groups, permanova.between_spreads):
        assert 0.02 <= np.mean([test(Z, codes).p < 0.05 for Z in tables]) <= 0.085


def test_blocks_find_a_paired_effect_and_hold_their_rate():
    random, donors, treated = np.random.default_rng(0), np.arange(20) // 2, np.arange(20) % 2

    def p(effect, blocks):
        Z = 5 * random.normal(size=(10, 4))[donors] + random.normal(size=(20, 4))
        return permanova.between_groups(Z + effect * treated[:, None], treated, blocks).p

    assert p(1.5, donors) < 0.01 < 0.2 < p(1.5, None)
    assert 0.02 <= np.mean([p(0, donors) < 0.05 for _ in range(300)]) <= 0.085


def test_the_sentence_says_what_cannot_be_told():
    few = factors(6, 4).assign(dose=list("aaabbb"))
    assert "no p could be below 0.1" in verdict(pw.fit(few).study.analysis, "dose")
    spread = factors(120, 4, strengths=(0,)).assign(dose=list("ab") * 60)
    spread.iloc[::2, :4] = 4 * spread.iloc[::2, :4] + 2
    assert "Their spread differs too" in verdict(pw.fit(spread).study.analysis, "dose")
    nested = spread.assign(site=list("wxyz") * 30)
    assert "does not vary within any" in verdict(
        pw.fit(nested, blocks="site").study.analysis, "dose"
    )
    with pytest.raises(pw.InputError, match="weighted ones are not"):
        pw.fit(spread.assign(w=np.arange(120) + 1.0), weights="w").table("group-tests")
