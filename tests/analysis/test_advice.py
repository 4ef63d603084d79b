import numpy as np
import pandas as pd
import pytest

from pca_analysis.data.dataset import Source
from pca_analysis.results.advice import advise
from pca_analysis.study.pipeline import Inputs, run
from pca_analysis.study.revision import revise
from tests.studies import example_study, factors, study


def with_code():
    frame = factors(60, 5) + 50
    frame.iloc[[3, 9], 1] = -999
    return frame


def with_wild_row():
    frame = factors(60, 6)
    frame.iloc[7] = [60, -60, 60, 60, -60, 60]
    return frame


def with_tie():
    rng = np.random.default_rng(1)
    pair = np.linalg.qr(rng.normal(size=(200, 2)))[0] * 200**0.5
    return pd.DataFrame(pair.repeat(4, axis=1) + rng.normal(size=(200, 8)) / 4).add_prefix("v")


@pytest.mark.parametrize(
    ("frame", "settings", "words"),
    [
        (with_code(), {}, "-999 looks like a code"),
        (factors(60, 5) * [1000, 1, 1, 1, 1], {"scaling": "center"}, "v1 alone holds"),
        (with_wild_row(), {}, "Row 8 alone makes"),
        (np.exp(factors(200, 8) / 2).round(3) + 0.001, {}, "strongly skewed"),
        (with_tie(), {}, "PC1 and PC2 are nearly tied"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_fault_is_named_and_its_fix_mends_it(tmp_path, frame, settings, words):
    result = study(tmp_path, frame, **settings)
    (notice,) = [notice for notice in advise(result.analysis) if words in notice.text]
    mended = revise(result, result.inputs, notice.fixes[0].changes)
    assert not any(words in notice.text for notice in mended.notices)


def test_pure_noise_is_called_noise(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 30))).add_prefix("v")
    (notice,) = advise(study(tmp_path, frame).analysis)
    assert "No component stands out" in notice.text


@pytest.mark.parametrize("name", ["iris", "wine", "penguins", "process", "questionnaire", "omics"])
def test_clean_examples_draw_no_advice(name):
    assert advise(example_study(name).analysis) == []


@pytest.mark.parametrize("name", ["1.2 data.xlsx", "wine.data", "food-texture.csv", "bfi.csv"])
def test_clean_files_draw_no_advice(shared_files, name):
    assert advise(run(Inputs(Source(shared_files / name, name))).analysis) == []
