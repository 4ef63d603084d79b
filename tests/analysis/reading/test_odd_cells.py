"""Cells and rows that are written in a way of their own."""

import numpy as np
import pandas as pd
import pytest

from pca_core.errors import InputError
from tests.analysis.reading.samples import B, as_csv, said, samples, variables
from tests.analysis.reading.whole_tables import (
    COUNTS,
    WIDE,
)


@pytest.mark.parametrize(
    ("header", "row", "extra"),
    [
        (
            "Protein IDs,Razor peptides,Intensity a,Intensity b,{}",
            "P{0},{0},1{0},2{0},{1}",
            "REV__9,1,1,1,5,6,7,8\n",
        ),
        ("row ID,row m/z,row retention time,{}", "{0},10{0}.5,1.{0},{1}", ""),
        ("name,mzmed,rtmed,npeaks,{}", "M{0}T3,10{0}.5,1.{0},4,{1}", ""),
        ("Geneid,Chr,Start,End,Strand,Length,{}", "g{0},chr1,{0}00,{0}90,+,90,{1}", ""),
        (",{}", "g{0},{1}", "__no_feature,9,9,9,9\n__ambiguous,8,7,8,7\n"),
        ("#OTU ID,{},taxonomy", "x{0},{1},k__Bacteria", ""),
        (",{},padj", "ENSG000001{0:05},{1},0.{0}", ""),
        ("Country Name,Indicator Name,{}", "Oz,Measure {0},{1}", ""),
    ],
)
def test_features_in_rows_with_their_annotation(read, header, row, extra):
    form = "LFQ intensity {}" if "Protein" in header else "{}"
    lines = [row.format(at, ",".join(map(str, cells))) for at, cells in enumerate(COUNTS, 1)]
    dataset = read("\n".join([header.format(",".join(map(form.format, "pqrs"))), *lines, extra]))
    np.testing.assert_array_equal(variables(dataset), COUNTS.T)


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1.5M", "820.25K", "2.1B", "3.0M"], [1.5e6, 820250, 2.1e9, 3e6]),
        (["1.5 p", "2.5", ": c", "4.5"], [1.5, 2.5, np.nan, 4.5]),
        (["80%", "0.12", "45%", "0.5"], [0.8, 0.12, 0.45, 0.5]),
        (["2.5E 001", "1.0E 002", "3.0E-001", "4.0E 000"], [25, 100, 0.3, 4]),
        (["1.2", "-", "0.1", "2.0"], [1.2, 0, 0.1, 2]),
    ],
)
def test_a_notation_of_whole_columns(read, cells, values):
    dataset = read("id,x,y\n" + as_csv(zip("pqrs", cells, cells[::-1], strict=True)))
    np.testing.assert_allclose(dataset.numbers, np.transpose([values, values[::-1]]))


def test_mixed_currencies_are_named(read):
    assert "price mixes $ and €" in said(read("x,price\n1,$3\n5,€4\n2,$8\n"))


def test_a_column_of_mostly_one_word_is_not_lost_in_silence(read):
    content = WIDE.assign(Cu=["trace"] * 8 + [1.5, 2.5, 3.1, 0.4]).to_csv()
    (notice,) = read(content).notices
    types = tuple(map(tuple, notice.fixes[0].changes["+column_types"]))
    assert read(content, column_types=types).numbers[8, 0] == 1.5


def test_long_numbers_throughout_are_no_ids(read):
    assert len(read((WIDE * 1e15 + 1e16).astype("int64").to_csv(index=False)).numeric) == 4


def test_wells_are_no_powers_of_ten(read):
    wells = ["1E3", "1E5", "2D2", "3E1"]
    assert list(read(WIDE[:4].set_axis(wells).rename_axis("well").to_csv()).text["well"]) == wells


def test_an_early_failed_sample_costs_no_other(read):
    assert read(B.replace("s3,5,4,7", "s3,lost,lost,lost")).n_rows == 6


def test_a_row_of_codes_under_the_names(read, table_b):
    np.testing.assert_array_equal(read(B.replace("s1", "Method:,5,2,2\ns1")).numbers, table_b)


def test_a_sample_near_the_mean_in_some_columns_stays(read):
    assert len(samples(read(WIDE.to_csv() + as_csv([("Media", *WIDE.mean()[:2], 1, 30)])))) == 13


def test_pandas_columns_of_two_levels(read):
    names = pd.MultiIndex.from_product([["Close", "Open"], ["A", "B"]], names=["Price", "Ticker"])
    dataset = read(WIDE.set_axis(names, axis=1).rename_axis("Date").to_csv())
    assert dataset.columns == ("Date", "Close A", "Close B", "Open A", "Open B")


def test_codes_typed_without_a_space(read):
    dataset = read("x,y\n1,-888\n-999,2\n3,5\n", missing_codes=("-999,-888",))
    assert np.isnan(dataset.numbers).sum() == 2


def test_landmarks_are_refused_by_name(read):
    with pytest.raises(InputError, match="TPS"):
        read("LM=2\n1 2\n3 4\nID=a\nLM=2\n2 2\n3 5\nID=b\n")


def test_a_quote_as_r_escapes_it(read):
    dataset = read('"pipe" "x" "y"\n"5\\" wide one" 1 2\n"thin" 4 3\n"flat" 2 7\n')
    assert (dataset.text["pipe"][0], list(dataset.numbers[0])) == ('5" wide one', [1, 2])


def test_a_table_ends_at_a_title_with_other_names_under_it(read):
    text = WIDE.to_csv() + "END\nMethods\nsite,limit,batch\ns0,0.1,4\ns1,0.2,5\n"
    np.testing.assert_array_equal(variables(read(text)), WIDE)


def test_genotypes_in_the_genepop_layout_are_refused(read):
    with pytest.raises(InputError, match="Genepop"):
        read("Voles\nloc1\nloc2\nPOP\n" + "v1 , 0102 0303\nv2 , 0101 0304\n" * 3)
