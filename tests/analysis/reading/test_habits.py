"""Tables as R, pandas, journals, instruments and spreadsheet users leave them."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.reading import join_metadata, read_with_metadata, role_notices
from pca_analysis.reading.formats import delimited
from pca_core.errors import InputError
from tests.analysis.reading.samples import BODY, HEADER, B, as_csv, said, samples, with_role

RANDOM = np.random.default_rng(5)
FRAME = pd.DataFrame(RANDOM.normal(10, 2, (60, 4)).round(2), columns=list("pqrs"))


@pytest.mark.parametrize(
    ("name", "values", "place", "role"),
    [
        ("height", range(58, 118), 0, "variable"),
        ("Education", RANDOM.integers(1, 20, 60), 2, "variable"),
        ("education", RANDOM.integers(1, 6, 60), 2, "group"),
        ("lot", RANDOM.integers(1, 25, 60) * 500, 2, "variable"),
        ("lot", RANDOM.integers(1, 13, 60), 2, "group"),
        ("index", RANDOM.integers(50, 150, 60), 2, "variable"),
        ("period", np.geomspace(0.2, 248, 60), 0, "variable"),
        ("Plot No", RANDOM.permutation(900)[:60], 0, "id"),
        ("", np.tile(range(30), 2), 0, "id"),
        ("", 1962 + np.arange(60) / 4, 0, "id"),
    ],
)
def test_a_name_or_an_order_alone_is_weak_evidence(read, name, values, place, role):
    frame = FRAME.copy()
    frame.insert(place, name, values)
    dataset = read(frame.to_csv(index=False))
    assert dataset.roles[dataset.columns[place]] == role


def test_a_nameless_column_is_not_set_aside_in_silence(read):
    (notice,) = role_notices(read(FRAME.set_axis(np.geomspace(1, 9, 60)).to_csv()))
    assert notice.fixes[0].label == "Use Column 1 as a variable"


@pytest.mark.parametrize("header", ["", "x,y\n", "time,y\n"])
def test_two_columns_stay_two_variables(read, header):
    assert len(with_role(read(header + "1,2\n2,1\n3,5\n4,4\n5,9\n"), "variable")) == 2


@pytest.mark.parametrize("names", [[1990, 2000, 2015, 2019], [100, 400, 110, 1500]])
def test_uneven_numbers_as_names(read, names):
    frame = FRAME[:9] * (200 if names[0] > 1000 else 1) * [0.1, 1, 3, 9]
    frame = frame.set_axis(names, axis=1).set_axis(pd.Index(list("ABCDEFGHI"), name="Team"))
    assert read(frame.to_csv()).numeric == tuple(map(str, names))


def test_a_header_that_could_be_a_sample_is_announced(read):
    content = FRAME.set_axis(range(4), axis=1).to_csv(index=False)
    (notice,) = read(content).notices
    assert (read(content).n_rows, read(content, **notice.fixes[0].changes).n_rows) == (60, 61)


@pytest.mark.parametrize("below", ["\nSummary\nof,x,y,z\nt,50,60,70\n", ",,,\nx,y\n50,60\n7,8\n"])
def test_another_table_ends_the_first(read, table_b, below):
    dataset = read(B + below)
    np.testing.assert_array_equal(dataset.numbers, table_b)
    assert "Another table starts" in said(dataset)


def test_yearly_figures_are_not_more_months(read, monkeypatch):
    monkeypatch.setattr(delimited, "HEAD_SIZE", 200)
    months = FRAME.set_axis([199601 + 100 * (at // 12) + at % 12 for at in range(60)])
    years = FRAME[:5].set_axis(range(1996, 2001))
    dataset = read(f"{months.to_csv()}\nAnnual factors\n{years.to_csv()}")
    np.testing.assert_array_equal(dataset.numbers[:, 1:], FRAME)


@pytest.mark.parametrize("between", [HEADER, HEADER.upper(), "Treated,,,", "# so,far,so,good"])
def test_a_break_in_one_table_loses_no_sample(read, between):
    numbers = read(f"{B}\n{between}\n{BODY}").numbers
    assert np.isfinite(numbers).all(axis=1).sum() == 12


def test_one_unit_throughout_a_column(read):
    dataset = read("x;mass;dose\n1;3 kg;5 mg\n4;4,5kg;5 mg\n3;NA;9 mg\n2;7 kg;9 mg\n")
    np.testing.assert_equal(dataset.numbers[:, 1], [3, 4.5, np.nan, 7])
    assert (with_role(dataset, "group"), dataset.notices) == (["dose"], ())


def test_another_unit_further_down_is_reported(read, monkeypatch):
    monkeypatch.setattr(delimited, "HEAD_SIZE", 200)
    dataset = read("x,mass\n" + as_csv((at % 7, f"{at} kg") for at in range(99)) + "1,900 g\n")
    assert "'900 g' (row 100 of mass)" in said(dataset)


@pytest.mark.parametrize(
    "content",
    [
        B.replace("s1", "Total,36,33,31\ns1"),
        B + ",36,33,31\n",
        B.replace("s3", "North total,6,6,12\ns3") + "South total,30,27,19\nTotal,36,33,31\n",
    ],
)
def test_sums_are_left_out_wherever_they_stand(read, table_b, content):
    dataset = read(content)
    np.testing.assert_array_equal(samples(dataset), table_b)
    assert list(np.delete(dataset.text["id"], dataset.summary_rows)) == [
        f"s{row}" for row in range(1, 7)
    ]
    (notice,) = dataset.notices
    assert "summary figures" in notice.text
    assert (
        len(samples(read(content, keep_rows=notice.fixes[0].changes["+keep_rows"])))
        == dataset.n_rows
    )


def test_a_row_with_total_in_its_name_stays(read):
    assert list(read(B.replace("s1", "Total fat") + "Total,36,33,31\n").summary_rows) == [6]


def test_max_is_a_person_too(read):
    assert len(samples(read("name,a,b\nAnn,1,2\nBob,3,4\nCy,2,9\nMax,3,1\n"))) == 4


@pytest.mark.parametrize(
    "content",
    [
        "Item,1,2,3,4\na,—,,,\nb,.52**,—,,\nc,-.31*,-.2,—,\nd,-.1,-.4,-.15,—\n",
        "a  1.00\nb  0.52  1.00\nc -0.31 -0.20  1.00\nd -0.10 -0.40 -0.15  1.00\n",
    ],
)
def test_correlations_as_they_are_printed(read, content):
    dataset = read(content)
    assert (dataset.is_matrix, dataset.numeric) == (True, tuple("abcd"))
    np.testing.assert_array_equal(dataset.numbers[0], [1, 0.52, -0.31, -0.1])


def test_a_printed_frame_keeps_the_spaces_in_its_labels(read):
    frame = FRAME[:4].set_axis(["Ohio", "New York", "Fiat 128", "Mazda RX4 Wag"])
    dataset = read(frame.to_string())
    assert list(dataset.text["rowname"]) == list(frame.index)
    np.testing.assert_array_equal(dataset.numbers, frame)


def test_a_gene_s_position_is_not_a_sample(read):
    rows = [(f"g{at}", 900 * at, 900 * at + 70, *row) for at, row in enumerate(FRAME.values)]
    dataset = read("Geneid,Start,End,p,q,r,s\n" + as_csv(rows))
    np.testing.assert_array_equal(dataset.numbers, FRAME.T)
    assert "Start and End" in said(dataset)


def test_groups_that_look_like_units_still_transpose_the_table(read):
    content = "Sample,p,q,r,s\nGroup,H,H,L,L\n" + FRAME.rename("m{}".format).to_csv(header=False)
    assert list(read(content).text["Group"]) == list("HHLL")


@pytest.mark.parametrize("header", [True, False])
def test_spectra_beside_an_unnamed_axis_are_one_switch_away(read, header):
    content = FRAME.set_axis(range(400, 520, 2)).to_csv(header=header)
    dataset = read(content, **read(content).notices[0].fixes[0].changes)
    assert dataset.numeric[:2] == ("400", "402")
    np.testing.assert_array_equal(dataset.numbers, FRAME.T)


def test_a_sample_sheet_without_a_header_keeps_its_first_row(read, saved):
    dataset = join_metadata(read(B), saved("s1,X\ns3,X\ns5,X\ns2,Y\ns4,Y\ns6,Y\n"))
    assert (list(dataset.text["V2"]), dataset.notices) == (list("XYXYXY"), ())


def test_merged_groups_behind_a_sheet_of_notes(read):
    book = openpyxl.Workbook()
    data, notes = book.active, book.create_sheet("Read me", 0)
    for row in [("column", "from", "to"), ("x", 0, 9), ("y", 0, 20)]:
        notes.append(row)
    for row in [("site", "x", "y"), ("north", 1, 5), (None, 4, 2), ("south", 3, 3), (None, 2, 9)]:
        data.append(row)
    data.merge_cells("A2:A3")
    data.merge_cells("A4:A5")
    book.save(out := io.BytesIO())
    dataset = read(out.getvalue())
    assert list(dataset.text["site"]) == ["north"] * 2 + ["south"] * 2


def test_a_huge_header_over_short_rows_is_refused_before_it_is_padded(read):
    header = ",".join(f"c{at}" for at in range(2000))
    with pytest.raises(InputError, match="far fewer cells"):
        read(header + "\n" + "1,2\n" * 50_000)


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("custid", RANDOM.permutation(9000)[:60], "id"),
        ("SEQN", RANDOM.permutation(9000)[:60], "id"),
        ("lipid", RANDOM.permutation(9000)[:60], "variable"),
        ("Time (s)", np.arange(60) / 2, "id"),
        ("Time (s)", RANDOM.uniform(9, 12, 60), "variable"),
        ("t", 1_700_000_000 + 60 * np.arange(60), "id"),
        ("sales", np.sort(RANDOM.integers(10**9, 2 * 10**9, 60)), "variable"),
    ],
)
def test_a_first_column_of_keys_or_clock_times(read, name, values, role):
    frame = FRAME.copy()
    frame.insert(0, name, values)
    assert read(frame.to_csv(index=False)).roles[name] == role


@pytest.mark.parametrize(
    "foot",
    [
        {"Mean": FRAME.mean(), "SEM": FRAME.sem(), "n": FRAME.count()},
        {"n": FRAME.count(), "CV %": 100 * FRAME.std() / FRAME.mean()},
        {"": FRAME.mean(), " ": FRAME.std()},
        {"": FRAME.mean()},
    ],
)
def test_descriptive_statistics_under_the_samples(read, foot):
    rows = as_csv((label, *values.round(3)) for label, values in foot.items())
    dataset = read(FRAME.rename("s{}".format).to_csv() + rows)
    np.testing.assert_array_equal(samples(dataset), FRAME)
    assert "summary figures" in said(dataset)


def test_sweden_is_not_a_standard_error(read):
    frame = FRAME.set_axis([*(f"c{at}" for at in range(59)), "SE"])
    dataset = read(frame.to_csv() + as_csv([("Total", *FRAME.sum())]))
    np.testing.assert_array_equal(samples(dataset), FRAME)


@pytest.mark.parametrize("label", ["m{}".format, lambda at: "m" * (at + 1)])
def test_doses_as_names_beside_a_heading(read, label):
    frame = FRAME.set_axis([0.1, 1, 10, 100], axis=1).rename(label).rename_axis("Compound")
    dataset = read(frame.to_csv())
    np.testing.assert_array_equal(dataset.numbers, FRAME)
    assert read(frame.to_csv(), **dataset.notices[0].fixes[0].changes).n_rows == 61


@pytest.mark.parametrize(
    "header", [",Left,,Right,\nid,x,y,x,y\n", ",Left,Left,Right,Right\n,x,y,x,y\n"]
)
def test_a_header_of_two_rows(read, header):
    dataset = read(header + FRAME.rename("s{}".format).to_csv(header=False))
    assert (dataset.numeric, dataset.notices) == (("Left x", "Left y", "Right x", "Right y"), ())


@pytest.mark.parametrize("guarded", ['="{}"', "'{}'"])
def test_numbers_guarded_against_reformatting(read, guarded):
    dataset = read(FRAME.map(guarded.format).to_csv(index=False))
    np.testing.assert_array_equal(dataset.numbers, FRAME)


@pytest.mark.parametrize("form", ["{:.0f} ± 0.2", "{:.1f} (0.2)", "4:{:05.2f}"])
def test_compound_measurements_are_not_lost_in_silence(read, form):
    assert "Read as text: s" in said(read(FRAME.assign(s=FRAME.s.map(form.format)).to_csv()))


def test_the_long_layout_is_named(read):
    long = FRAME.rename("s{}".format).reset_index().melt("index")
    assert "pivot" in said(read(long.to_csv(index=False)))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(str(FRAME.to_numpy()), "array"), ("% iris\n\n@RELATION iris\n@data\n1,2\n3,5\n", "ARFF")],
)
def test_text_that_only_resembles_a_table_is_refused(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


@pytest.mark.parametrize("head_size", [200, 1 << 16])
@pytest.mark.parametrize("rows", [59, 60])
def test_ditto_marks_repeat_the_label_and_quote_nothing(read, monkeypatch, head_size, rows):
    monkeypatch.setattr(delimited, "HEAD_SIZE", head_size)
    sites = ["north", *'"' * 29, "south", *'"' * 29]
    lines = as_csv((site, *row) for site, row in zip(sites, FRAME.values[:rows], strict=False))
    dataset = read("site,p,q,r,s\n" + lines)
    np.testing.assert_array_equal(dataset.numbers, FRAME[:rows])
    assert list(dataset.text["site"]) == ["north"] * 30 + ["south"] * (rows - 30)


def test_two_slips_do_not_quote_the_rows_between_them(read, table_b):
    np.testing.assert_array_equal(
        read(B.replace("s2", '"s2').replace("s5", 's5"')).numbers, table_b
    )


def test_cells_of_several_lines_stay_whole(read):
    frame = FRAME.assign(address=[f"Flat {at}, 12 High St,\nTown, 4000" for at in range(60)])
    assert list(read(frame.to_csv(index=False)).text["address"]) == list(frame.address)


@pytest.mark.parametrize(
    "frame", [FRAME[FRAME.p > 10], pd.concat([FRAME, FRAME + 1]).sort_values("q")]
)
def test_a_pandas_index_is_no_variable(read, frame):
    for content in (frame.to_csv(), frame.to_parquet()):
        assert with_role(read(content), "variable") == list("pqrs")


def test_a_parquet_column_of_bytes_is_left_out(read):
    dataset = read(FRAME.assign(blob=b"\xff\xfe").to_parquet())
    assert (dataset.columns, "blob" in said(dataset)) == (tuple("pqrs"), True)


@pytest.mark.parametrize(
    ("first", "second", "warned"),
    [("run order", "sample", False), ("", "SampleID", False), ("vial", "tube", True)],
)
def test_a_sheet_s_counter_is_not_its_ids(read, saved, first, second, warned):
    data = read(FRAME.set_axis(pd.Index(range(1, 61), name="sample")).to_csv())
    rows = [(at + 1, 60 - at, 160.5 - at) for at in range(60)]
    dataset = join_metadata(data, saved(f"{first},{second},mass\n" + as_csv(rows)))
    assert ("could also hold the ids" in said(dataset)) == warned
    if not warned:
        np.testing.assert_array_equal(dataset.numbers[:, -1], np.arange(1, 61) + 100.5)


def test_one_workbook_holds_the_data_and_its_sample_sheet(saved):
    data = FRAME.rename("s{}".format)
    with pd.ExcelWriter(out := io.BytesIO(), engine="openpyxl") as book:
        data.to_excel(book, sheet_name="data")
        pd.DataFrame({"site": list("NS" * 30)}, data.index)[::-1].to_excel(book, sheet_name="sites")
    source = saved(out.getvalue())
    assert list(read_with_metadata(source, source, ReadSettings()).text["site"]) == list("NS" * 30)


@pytest.mark.parametrize("stored", [1, 100])
def test_a_percentage_typed_as_text_takes_its_column_s_scale(read, stored):
    frame = (FRAME / stored).astype(object)
    frame.iloc[3, 1] = f"{FRAME.iloc[3, 1]}%"
    frame.to_excel(out := io.BytesIO(), index=False)
    np.testing.assert_allclose(read(out.getvalue()).numbers, FRAME / stored)


def test_a_triangle_without_its_empty_last_column(read):
    dataset = read("Item,1,2,3\na,,,\nb,.52,,\nc,-.31,-.2,\nd,-.1,-.4,-.15\n")
    assert (dataset.is_matrix, dataset.numeric) == (True, tuple("abcd"))
    np.testing.assert_array_equal(dataset.numbers[3], [-0.1, -0.4, -0.15, 1])


def test_what_is_nearly_a_matrix_says_why_it_is_none(read):
    typo = FRAME.corr()
    typo.iloc[0, 1] += 0.5
    assert "the row and the column of p differ" in said(read(typo.to_csv()))
    assert "4 rows but 5 columns" in said(read(FRAME.corr().assign(M=FRAME.mean()).to_csv()))


def test_tables_side_by_side_are_announced(read):
    gap = pd.DataFrame({"": [None] * 30})
    frame = pd.concat([FRAME[:30], gap, FRAME[30:].reset_index(drop=True)], axis=1)
    assert "after an empty column" in said(read(frame.to_csv(index=False)))


@pytest.mark.parametrize("last", ["N", "SE", "Range", "Var"])
@pytest.mark.parametrize("numbers", [{}, {"order": range(1, 61)}])
def test_a_label_that_only_sounds_like_a_summary_stays(read, last, numbers):
    frame = pd.DataFrame({"site": [*"WE" * 29, "W", last], **numbers}).rename("s{}".format)
    assert len(samples(read(frame.to_csv()))) == 60


def test_a_whole_description_under_the_samples(read):
    dataset = read(pd.concat([FRAME, FRAME.describe()]).to_csv())
    np.testing.assert_array_equal(samples(dataset)[:, -4:], FRAME)


def test_a_mean_and_deviation_under_each_group(read):
    groups = [FRAME[at : at + 20].rename("s{}".format) for at in (0, 20, 40)]
    parts = [part for group in groups for part in (group, group.agg(["mean", "std"]).round(3))]
    np.testing.assert_array_equal(samples(read(pd.concat(parts).to_csv())), FRAME)


@pytest.mark.parametrize("labels", [["Crop", "Range"], ["good", "average"], ["count", "count"]])
def test_a_group_named_like_a_summary_stays(read, labels):
    frame = (FRAME / 100 + 50).assign(kind=np.repeat(labels, 30)).rename("s{}".format)
    assert len(samples(read(frame.to_csv()))) == 60
    assert (
        len(samples(read(frame.to_csv() + as_csv([("Mean", *(FRAME / 100 + 50).mean(), "")]))))
        == 60
    )


def test_samples_added_under_a_summary_stay(read):
    frame = FRAME.rename("s{}".format)
    content = pd.concat([frame[:59], frame[:59].agg(["mean", "std"]), frame[59:]]).to_csv()
    assert 61 not in read(content).summary_rows


def test_row_names_in_both_files_are_their_ids(read, saved):
    sheet = pd.DataFrame({"Order": np.arange(60)[::-1], "mass": np.arange(60) + 0.5})
    joined = join_metadata(read(FRAME.to_csv()), saved(sheet.to_csv()))
    np.testing.assert_array_equal(joined.numbers[:, -1], sheet.mass)


def test_a_control_among_numbered_curves_is_no_header(read):
    curves = FRAME[:9].cumsum(axis=1).set_axis(["Control", *(f"T{at}" for at in range(8))])
    assert read(curves.to_csv(header=False)).n_rows == 9
