"""Worded answers, and the ranks that they count as."""

import numpy as np
import pandas as pd
import pytest

from tests.analysis.reading.samples import as_csv, said, variables, with_role
from tests.analysis.reading.whole_tables import (
    AGREEMENT,
    RANKS,
    WIDE,
    measured,
)


@pytest.mark.parametrize(
    "scale",
    [
        AGREEMENT,
        ["Never", "Rarely", "Sometimes", "Often", "Always"],
        [
            "Very dissatisfied",
            "Dissatisfied",
            "Neither satisfied nor dissatisfied",
            "Satisfied",
            "Very satisfied",
        ],
        [
            "Not at all important",
            "Slightly important",
            "Moderately important",
            "Very important",
            "Extremely important",
        ],
        ["Poor", "Fair", "Good", "Very good", "Excellent"],
        ["1 = Very unlikely", "2", "3", "4", "5 = Very likely"],
        ["none (1)", "few (2)", "half (3)", "most (4)", "all (5)"],
    ],
)
def test_worded_answers_become_their_ranks(read, scale):
    rng = np.random.default_rng(8)
    frame = pd.DataFrame(np.array(scale)[RANKS - 1], columns=list("pqrst"))
    dataset = read(frame.assign(age=rng.integers(18, 80, 40)).to_csv(index=False))
    np.testing.assert_array_equal(variables(dataset), RANKS)
    assert dataset.notices[0].fixes


def test_an_answer_that_nobody_gave_to_one_item_keeps_its_rank(read):
    ranks = RANKS.astype(float)
    ranks[ranks[:, 0] == 2, 0], ranks[3, 1] = 1, np.nan
    words = np.array([*AGREEMENT, "Don't know"])[np.nan_to_num(ranks).astype(int) - 1]
    np.testing.assert_array_equal(variables(read(as_csv([list("pqrst"), *words]))), ranks)


def test_yes_and_no_are_fitted_only_where_they_are_the_table(read):
    words = pd.DataFrame(np.where(RANKS > 2, "Yes", "No"), columns=list("pqrst"))
    np.testing.assert_array_equal(variables(read(words.to_csv(index=False))), 1 + (RANKS > 2))
    beside = WIDE.assign(smoker=words.p[:12].to_numpy(), insured=words.q[:12].to_numpy())
    assert with_role(read(beside.to_csv()), "group") == ["smoker", "insured"]


def test_a_slip_among_answers_costs_only_its_cell(read):
    words = np.array(AGREEMENT, object)[RANKS - 1]
    words[4, 2] = "Agere"
    dataset = read(as_csv([list("pqrst"), *words]))
    np.testing.assert_array_equal(variables(dataset), np.where(words == "Agere", np.nan, RANKS))
    assert "'Agere'" in said(dataset)


def test_treatments_of_low_and_high_make_no_questionnaire(read):
    levels, block = (
        ["Low", "Medium", "High"],
        measured(columns=3).assign(leaves=np.arange(60) % 7, buds=np.arange(60) % 5),
    )
    frame = block.assign(light=levels * 20, water=np.repeat(levels, 20))
    np.testing.assert_array_equal(variables(read(frame.to_csv(index=False))), block)


def test_an_answer_that_nobody_gave_keeps_its_place_on_seven_points(read):
    scale = np.array(
        [*AGREEMENT[:2], "Somewhat disagree", "Neutral", "Somewhat agree", *AGREEMENT[3:]]
    )
    ranks = np.arange(42)[:, None] * [1, 2, 3, 4] % 7
    ranks[:, 3] = ranks[:, 3].clip(2)
    text = pd.DataFrame(scale[ranks], columns=list("abcd")).to_csv(index=False)
    np.testing.assert_array_equal(variables(read(text)), ranks + 1)
