import numpy as np
import pandas as pd
import pytest

from pca_analysis.data.missing_codes import likely_missing_codes
from tests.analysis.reading.samples import as_csv
from tests.core.simulated import example, questionnaire


@pytest.mark.parametrize("name", ["iris", "wine", "penguins", "wafers"])
def test_clean_examples_have_no_code(name):
    assert likely_missing_codes(example(name)) == []


def test_clean_files_have_no_code(shared_files):
    assert likely_missing_codes(questionnaire(shared_files)) == []
    assert likely_missing_codes(np.loadtxt(shared_files / "d00.dat").T) == []


def test_air_quality_code(shared_files):
    table = pd.read_csv(shared_files / "AirQualityUCI.csv", sep=";", decimal=",").iloc[:, 2:]
    (code,) = likely_missing_codes(table.to_numpy(float))
    assert (code.value, len(code.columns), code.cells) == (-200, 13, (table == -200).sum().sum())


@pytest.mark.parametrize("value", [-999, 9999, -99.9, -9999])
def test_a_few_coded_cells(value):
    X = example("wine").copy()
    X[[3, 9, 20], [0, 0, 4]], X[5, 0] = value, np.nan
    (code,) = likely_missing_codes(X)
    assert (code.value, code.columns.tolist(), code.cells) == (value, [0, 4], 3)


def test_honest_numbers_are_not_codes():
    rng = np.random.default_rng(0)
    for values in range(1, 10), range(100), [-1, 0, 1], [-1, 1], [0, 0, 0, 50, 60], range(-200, 1):
        assert likely_missing_codes(rng.choice(values, (900, 6)).astype(float)) == []
    assert likely_missing_codes(rng.geometric(0.6, (12, 5000)) - 1.0) == []
    answers = rng.choice([1.0, 2, 3, 4, 5, 9], (200, 6))
    assert [code.value for code in likely_missing_codes(answers)] == [9]


def test_two_codes_beyond_a_scale_of_answers(read):
    answers = np.random.default_rng(1).integers(1, 6, (30, 5))
    answers[[2, 5, 9, 11], [0, 0, 2, 3]] = 98, 99, 99, 98
    np.testing.assert_array_equal(np.isnan(read(as_csv(answers)).numbers), answers > 5)


def test_a_plain_code_counts_in_a_wide_column_but_not_amid_real_values(read):
    random = np.random.default_rng(2)
    table = random.normal([10, 20, 0, -1000], [1, 1, 300, 50], (40, 4)).round(1)
    table[:4, :3] = table[7, 3] = -999
    expected = table == -999
    expected[7, 3] = False
    np.testing.assert_array_equal(np.isnan(read(as_csv(table)).numbers), expected)


def test_a_code_stored_in_32_bits(read):
    frame = pd.DataFrame({"x": [1, -999.9, 3, 2], "y": [4, 2, 1, 7]}, dtype="float32")
    assert np.isnan(read(frame.to_parquet(), missing_codes=("-999.9",)).numbers).sum() == 1


def test_keeping_one_code_as_a_value_leaves_the_other_missing(read):
    table = np.random.default_rng(3).normal(5, 1, (30, 4)).round(2)
    table[:4, :2], table[:4, 2:] = -999, 9999
    changes = next(it for it in read(as_csv(table)).notices if "9999" in it.text).fixes[0].changes
    kept = read(
        as_csv(table), guess_missing_codes=False, missing_codes=tuple(changes["+missing_codes"])
    )
    np.testing.assert_array_equal(np.isnan(kept.numbers), table == -999)
