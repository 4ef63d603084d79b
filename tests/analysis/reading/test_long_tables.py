"""Tables with a row for each measurement."""

import numpy as np
import pandas as pd
import pytest

from pca_core.errors import InputError
from tests.analysis.reading.samples import B, said, variables, with_role
from tests.analysis.reading.whole_tables import (
    LONG,
    WIDE,
    measured,
)


def test_a_long_table_is_pivoted_and_keeps_what_describes_its_samples(read):
    long = LONG.assign(bank=np.tile(["north", "south"], 24), unit=np.repeat(list("gkgk"), 12))
    dataset = read(long.to_csv(index=False))
    np.testing.assert_array_equal(variables(dataset), WIDE)
    assert (with_role(dataset, "id"), with_role(dataset, "group")) == (["site"], ["bank"])
    assert read(long.to_csv(index=False), **dataset.notices[1].fixes[0].changes).n_rows == 48


def test_repeats_are_averaged_and_absent_pairs_are_missing(read):
    long = pd.concat([LONG[1:], LONG[1:2].assign(value=LONG.value[1] + 2)])
    dataset = read(long.to_csv(index=False), long=("site", "analyte", "value"))
    assert (dataset.numbers[0, 0], "averaged" in said(dataset)) == (
        pytest.approx(WIDE.Cu["s1"] + 1),
        True,
    )
    assert np.isnan(dataset.numbers[-1, 0])


def test_a_sample_may_take_two_columns_to_name(read):
    long = pd.concat([LONG.assign(year=year, value=LONG.value + year) for year in (2001, 2002)])
    dataset = read(long.to_csv(index=False))
    np.testing.assert_allclose(variables(dataset), np.vstack([WIDE + 2001, WIDE + 2002]))
    assert dataset.text["site year"][12] == "s0 2002"


@pytest.mark.parametrize(
    ("long", "words"),
    [(("id", "a"), "three"), (("id", "a", "z"), "no column 'z'"), (("a", "b", "id"), "holds text")],
)
def test_a_pivot_that_cannot_be_made(read, long, words):
    with pytest.raises(InputError, match=words):
        read(B, long=long)


def test_two_spellings_of_one_variable_are_named_and_can_be_merged(read):
    content = LONG.to_csv(index=False).replace("s3,Cu", "s3,CU")
    (warning,) = [it for it in read(content).notices if it.level == "warning"]
    merged = read(content, relabel=tuple(map(tuple, warning.fixes[0].changes["+relabel"])))
    np.testing.assert_array_equal(merged.numbers, WIDE)


def test_several_measurements_of_each_species_at_each_site_are_not_pivoted(read):
    block = measured(columns=3).set_axis(["height", "leaf_area", "seed_mass"], axis=1)
    frame = block.assign(site=np.repeat(list("pqrstuvwxy"), 6), species=list("ABCDEF") * 10)
    np.testing.assert_array_equal(variables(read(frame.to_csv(index=False))), block)


def test_a_pivot_never_mixes_units(read):
    long = LONG.assign(unit=["ug/L"] * 3 + ["mg/L"] * 45)
    assert read(long.to_csv(index=False)).numeric[:2] == ("Cu (ug/L)", "Cu (mg/L)")


def test_what_a_list_of_counts_leaves_out_is_zero(read):
    counts = (WIDE.round() % 5).astype(int).assign(Cu=range(1, 13))
    long = counts.reset_index().melt("site", var_name="species", value_name="count")
    dataset = read(long[long["count"] > 0].to_csv(index=False))
    found = pd.DataFrame(variables(dataset), list(dataset.text["site"]), dataset.numeric)
    np.testing.assert_array_equal(found.loc[counts.index, counts.columns], counts)


def test_indicators_by_year_are_pivoted_for_the_latest_year(read):
    values = np.random.default_rng(0).lognormal(size=(24, 3)).round(3)
    frame = pd.DataFrame(values, columns=["2014 [YR2014]", "2015 [YR2015]", "2016 [YR2016]"])
    frame.insert(0, "Series Name", ["births", "exports", "forest"] * 8)
    frame.insert(0, "Country Name", np.repeat([f"Land {it}" for it in "ABCDEFGH"], 3))
    np.testing.assert_array_equal(
        variables(read(frame.to_csv(index=False))), values[:, 2].reshape(8, 3)
    )


def test_regions_among_countries_are_totals(read):
    names = ["Chile", "World", "South Africa", "Low income", "Peru", "Fiji", "Oman", "Mali"]
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(8, 3)), names, list("abc"))
    assert list(read(frame.to_csv()).summary_rows) == [1, 3]
    assert not len(read(frame.iloc[[0, 1, 3]].to_csv()).summary_rows)


def test_sections_named_like_regions_are_no_totals(read):
    sections = ["World", "Europe", "Sport", "Arts", "Food", "Travel", "Books", "Style"]
    frame = pd.DataFrame(np.random.default_rng(0).lognormal(size=(80, 3)), columns=list("abc"))
    frame.insert(0, "section", sections * 10)
    assert not len(read(frame.to_csv(index=False)).summary_rows)
