import numpy as np
import pandas as pd
import polars as pl
import pytest

import pca_core

FRAME = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)) * [1, 10, 100], columns=[*"abc"])


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas])
def test_columns_are_matched_by_name(convert):
    model = pca_core.fit(convert(FRAME))
    shuffled = convert(FRAME[["c", "a", "b"]].assign(note="text"))
    np.testing.assert_allclose(model.leading(2).project(shuffled), model.scores[:, :2])
    np.testing.assert_allclose(model.project(FRAME.to_numpy()), model.scores)


@pytest.mark.parametrize("names", ["abd", "aab"])
def test_other_names_are_refused(names):
    with pytest.raises(pca_core.InputError, match="matched by name"):
        pca_core.fit(FRAME).project(FRAME.set_axis([*names], axis="columns"))


def test_a_model_prints_in_a_few_lines():
    lines = repr(pca_core.fit(np.random.default_rng(0).normal(size=(300, 200)))).splitlines()
    assert len(lines) == 3 and max(map(len, lines)) < 100 and "300 rows" in lines[0]
