"""Cells and labels that resemble something they are not."""

import numpy as np
import pandas as pd
import pytest

import pca_workbench as pw
from tests.analysis.reading.samples import variables


def measured(n, names=("mass", "length", "width", "depth")):
    return pd.DataFrame(
        np.random.default_rng(0).normal(20, 3, (n, len(names))).round(2), None, names
    )


def test_a_suffix_beside_plain_numbers_is_a_magnitude(read):
    cells = ["850", "1.2k", "3.4k", "920", "15k", "2.5k", "7.1k", "4.4k"]
    dataset = read(measured(8).assign(followers=cells).to_csv(index=False))
    assert variables(dataset)[:, -1].tolist() == [850, 1200, 3400, 920, 15000, 2500, 7100, 4400]


def test_a_few_molar_doses_are_groups(read):
    frame = measured(24).assign(salt=["0.1 M", "0.5 M", "1.0 M"] * 8)
    assert read(frame.to_csv(index=False)).roles["salt"] == "group"


def test_labels_of_a_design_are_no_proteins(read):
    frame = measured(12)
    frame.insert(0, "plot", [f"B{b}T{t}R{r}" for b in (1, 2) for t in (1, 2) for r in (1, 2, 3)])
    assert read(frame.to_csv(index=False)).n_rows == 12


@pytest.mark.parametrize("worded", [range(19_999, 20_000), range(9000)], ids=["late", "early"])
def test_ids_stay_as_typed_wherever_their_words_come(read, worded):
    ids = [f"99.1/{it}" if it in worded else f"{it}.50" for it in range(20_000)]
    dataset = read(measured(len(ids)).assign(ID=ids).to_csv(index=False))
    assert list(dataset.text["ID"]) == ids


@pytest.mark.parametrize(
    "settings", [{}, {"guess_missing_codes": False, "missing_codes": ("zinc=-999",)}]
)
def test_a_missing_code_is_not_averaged_with_its_repeat(read, settings):
    wide = measured(12, ("zinc", "lead", "iron")).rename_axis("sample").reset_index()
    long = wide.melt("sample")
    again = long.assign(value=long["value"].mask(long.index < 7, -999))
    dataset = read(pd.concat([long, again]).to_csv(index=False), **settings)
    np.testing.assert_allclose(variables(dataset), wide.iloc[:, 1:])


def test_spectra_in_numbered_columns_are_turned(read):
    spectra = measured(80, list(map(str, range(9))))
    frame = spectra.set_index(pd.Index(np.linspace(700, 400, 80), name="position"))
    np.testing.assert_array_equal(variables(read(frame.reset_index().to_csv())), spectra.T)


def test_a_column_of_a_frame_may_have_its_own_decimal_mark():
    frame = measured(6).assign(x=[f"1,10{it}" for it in range(6)])
    result = pw.fit(frame, column_decimals={"x": "comma"}, scaling="center", components=2)
    numbers = measured(6).assign(x=1.1 + np.arange(6) / 1000)
    assert result.variance["eigenvalue"].iloc[0] == pytest.approx(
        np.linalg.eigvalsh(numbers.cov())[-1]
    )


def test_groups_of_very_different_size_are_no_variables(read):
    frame = measured(1000, ("v1", "v2", "v3", "v4")).assign(site=["a", "b"] * 500)
    frame.iloc[::2, :4] *= 100
    assert read(frame.to_csv(index=False)).n_rows == 1000
