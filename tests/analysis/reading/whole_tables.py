"""Tables with a known structure, for the tests of the table as a whole."""

import numpy as np
import pandas as pd

RANDOM = np.random.default_rng(8)
WIDE = (
    pd.DataFrame(RANDOM.normal(10, 2, (12, 4)).round(2), columns=["Cu", "Zn", "Pb", "Ni"])
    .rename("s{}".format)
    .rename_axis("site")
)
LONG = WIDE.reset_index().melt("site", var_name="analyte")
COUNTS = (RANDOM.lognormal(5, 1.5, (30, 1)) * RANDOM.lognormal(0, 0.2, (30, 4))).round()
RANKS = RANDOM.integers(1, 6, (40, 5))
AGREEMENT = ["Strongly disagree", "Disagree", "Neutral", "Agree", "Strongly agree"]


def measured(rows=60, columns=12):
    values = np.random.default_rng(3).normal(10, 2, (rows, columns)).round(2)
    return pd.DataFrame(
        values, columns=[f"{letter}_level" for letter in "abcdefghijklmnop"[:columns]]
    )
