import csv
import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pca_analysis.data.dataset import Source
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.reading import read_dataset
from pca_analysis.reading.formats import delimited
from pca_analysis.reading.parsing.splitting import split
from pca_core.errors import InputError
from pca_core.progress import watching
from tests.analysis.reading.samples import (
    BODY,
    HEADER,
    B,
    as_csv,
    assert_same,
    eigenvalues,
    said,
    samples,
    with_role,
)

SILENT = {
    "semicolons": B.replace(",", ";"),
    "pasted": B.replace(",", "\t").rstrip(),
    "pipes": B.replace(",", "|"),
    "spaces": B.replace(",", "   ").replace("\n", " \n "),
    "runs of tabs": B.replace(",", "\t").replace("s2\t", "s2\t\t").replace("\t6\t", "\t6\t\t\t"),
    "padding": B.replace(",", " , "),
    "padded quotes": B.replace("s1,2,", 's1, "2" ,'),
    "crlf": B.replace("\n", "\r\n"),
    "cr": B.replace("\n", "\r"),
    "bom": "\ufeff" + B,
    "utf-16": B.replace("\n", "\r\n").encode("utf-16"),
    "empty rows": B.replace("s3", "\n,,,\n  \ns3") + ",,,\n\n",
    "empty columns": "," + B.replace("\n", ",,\n,")[:-1],
    "separator after the rows": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "separator after the header": HEADER + ",\n" + BODY,
    "sep line": "sep=;\n" + B.replace(",", ";"),
    "commented header": "# " + B.replace(",", " "),
}
ANNOUNCED = {
    "title": ("Results of May, second try\n\n" + B, "Results of May"),
    "padded details": ("Operator,Ann,,\nRuns,6,,\n,,,\n" + B, "Operator"),
    "comments": ("# made by x, y, z, w\n" + B.replace("s4", "# checked, twice\ns4"), "checked"),
    "units": (f"{HEADER}\nname,kg,cm,%\n{BODY}", "kg"),
    "dashes for units": (f"{HEADER}\n,-,-,-\n{BODY}", "- - -"),
    "detection limits": (f"{HEADER}\nLOD,0.1,0.1,0.5\n{BODY}", "LOD"),
    "descriptions": (f"{HEADER}\nfish,length,depth,girth\n{BODY}", "length"),
    "groups of names": (",size,size,mass\n" + B, "size"),
    "header again": (B.replace("s4", HEADER + "\ns4"), "id a b c"),
    "footnote": (B + "\nSource: our own work,,,\n", "Source"),
    "totals": (B + "Total,36,33,31\nMean,6,5.5,5.17\n", "Total"),
    "sentence above spaces": ("Six fish from the north lake\n" + B.replace(",", " "), "Six fish"),
}


@pytest.mark.parametrize("content", SILENT.values(), ids=SILENT)
def test_a_dialect_reads_as_the_clean_file_does(read, table_b, content):
    dataset = read(content)
    assert dataset.columns == ("id", "a", "b", "c")
    assert list(dataset.text["id"]) == [f"s{row}" for row in range(1, 7)]
    np.testing.assert_array_equal(dataset.numbers, table_b)
    assert dataset.notices == ()
    assert_same(dataset, read(content, **_as_keywords(dataset.understood)))


@pytest.mark.parametrize(("content", "quotation"), ANNOUNCED.values(), ids=ANNOUNCED)
def test_rows_that_are_not_samples_are_left_out_and_named(read, table_b, content, quotation):
    dataset = read(content)
    assert dataset.columns == ("id", "a", "b", "c")
    np.testing.assert_array_equal(samples(dataset), table_b)
    assert quotation in said(dataset)
    assert_same(dataset, read(content, **_as_keywords(dataset.understood)))


def _as_keywords(understood):
    return {field: getattr(understood, field) for field in understood.__struct_fields__}


@pytest.mark.parametrize(
    ("header", "columns"),
    [
        ("", ("V1", "V2", "V3", "V4")),
        ("a,b,c\n", ("rowname", "a", "b", "c")),
        (",x,x,x.1\n", ("Unnamed: 0", "x", "x.2", "x.1")),
        ('id,"two\nlines",a.b,<b>\n', ("id", "two\nlines", "a.b", "<b>")),
        ("country,2019,2020,2021\n", ("country", "2019", "2020", "2021")),
        (",400,410.5,421\n", ("Unnamed: 0", "400", "410.5", "421")),
        ("id,3,1,2\n", ("id", "3", "1", "2")),
        ("fish,mass,1,2\n", ("fish", "mass", "1", "2")),
    ],
)
def test_headers(read, table_b, header, columns):
    dataset = read(header + BODY)
    assert dataset.columns == columns
    np.testing.assert_array_equal(dataset.numbers, table_b)


@pytest.mark.parametrize("first", ["1,2,3", ",4,3", "?,4,3", "7,7,7"])
def test_a_first_sample_is_not_taken_for_a_header(read, first):
    assert read(f"{first}\n4,1,8\n6,3,5\n8,6,1\n2,5,7\n").n_rows == 5


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
def test_names_survive_their_encoding(read, encoding):
    dataset = read(B.replace(",a,", ",Größe µg/L,").replace(",9\n", ",€9\n").encode(encoding))
    assert (dataset.columns[1], dataset.numbers[0, 2]) == ("Größe µg/L", 9)


@pytest.mark.parametrize("start", ["", "# note\n", "```\n"])
@pytest.mark.parametrize(("sign", "encoding"), [("−", "utf-8"), ("€", "utf-8"), ("€", "cp1252")])
def test_a_table_full_of_signs_is_still_text(read, start, sign, encoding):
    dataset = read(f"{start}a,b\n1,{sign}3.5\n2,{sign}4\n".encode(encoding))
    assert np.abs(dataset.numbers[:, 1]).tolist() == [3.5, 4]


def test_another_encoding_is_a_setting(read):
    assert (
        read(B.replace(",a,", ",重さ,").encode("shift_jis"), encoding="shift_jis").numeric[0]
        == "重さ"
    )


def test_a_number_format_belongs_to_the_file(read):
    dataset = read("id;u;v\nr1;0,312;1,204\nr2;1,875;2,5\nr3;0,940;3,118\nr4;2,406;4\n")
    assert eigenvalues(dataset.numbers) == pytest.approx([1.802112, 0.197888], abs=1e-6)


def test_spaces_in_labels_and_numbers_do_not_part_cells(read):
    dataset = read(
        'site name,share of sales,net sales\nOld Town,41%," 1,250,300 "\nNew Port,35%," 980,150 "\n'
        'West End,52%," 2,100,000 "\nEast Bay,28%," 1,020,400 "\n'
    )
    assert eigenvalues(dataset.numbers) == pytest.approx([1.920751, 0.079249], abs=1e-6)


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("−3.5", -3.5),
        ("$1,250.50", 1250.5),
        ("-€4", -4),
        ("12 %", 12),
        ("(1,200)", -1200),
        ("1\xa0234.5", 1234.5),
        ("1'234", 1234),
        ("１２", 12),
        ("1.5D+02", 150),
        ("−1.5E−2", -0.015),
        ("5.", 5),
        *((mark, np.nan) for mark in ["NA", "n.d.", "Nd", "?", "-", "#n/a", "NULL", "."]),
    ],
)
def test_numbers_as_people_write_them(read, cell, value):
    dataset = read(f"x\ty\n0.5\t1\n{cell}\t2\n2.25\t4\n")
    np.testing.assert_equal(dataset.numbers[1, 0], value)
    assert dataset.notices == ()


@pytest.mark.parametrize("cell", ["oops", "1.2.3", "10²", "1,23", ">100", "5 6", "inf", "1e999"])
def test_an_unreadable_cell_costs_only_itself(read, cell):
    dataset = read(f"x\ty\n{cell}\t1\n0.5\t2\n2.25\t4\n")
    np.testing.assert_equal(dataset.numbers, [[np.nan, 1], [0.5, 2], [2.25, 4]])
    assert f"'{cell}' (row 1 of x)" in said(dataset)
    assert ("division by zero" in said(dataset)) == (cell in ("inf", "1e999"))


def test_values_below_a_limit_are_recorded(read):
    dataset = read("x;y\n<0,05;1,5\n0,2;< LOD\n0,4;2\n")
    below = dataset.below_limit
    np.testing.assert_equal(
        [below.rows, below.columns, below.limits], [[0, 1], [0, 1], [0.05, np.nan]]
    )
    assert np.isnan(dataset.numbers).sum() == 2


def test_an_ambiguous_mark_is_announced_and_can_be_switched(read):
    content = "x\ty\n1,204\t5\n2,500\t3\n3,118\t4\n"
    (notice,) = read(content).notices
    assert read(content).numbers[0, 0] == 1.204
    switched = read(content, **notice.fixes[0].changes)
    assert (switched.numbers[0, 0], switched.notices) == (1204, ())


def test_settings_overrule_guesses(read):
    assert read(B, header_row=0).n_rows == 7
    assert read(B, header_row=2).columns == ("s1", "2", "1", "9")
    assert read(B, separator="semicolon").numeric == ()
    assert read("x;y\n1,5;2\n1,250;3\n2,100;5\n", decimal="point").numbers[1, 0] == 1250
    coded = read(B.replace(",7\n", ",lost\n"), missing_codes=("9", "LOST"))
    assert (np.isnan(coded.numbers).sum(), coded.notices) == (3, ())


def test_a_stray_quote_swallows_no_rows(read, table_b):
    dataset = read(B.replace("s2", '"s2').replace("s4", '5" pipe'))
    np.testing.assert_array_equal(dataset.numbers, table_b)
    assert dataset.text["id"][3] == '5" pipe'


def test_a_sample_without_values_keeps_its_row(read):
    assert read(B + "South Sudan,,,\ns8,NA,NA,NA\n").n_rows == 8


def test_a_sample_named_total_stays(read):
    dataset = read(B + "Total,3,3,3\n")
    assert len(samples(dataset)) == 7
    assert dataset.notices[0].fixes[0].changes == {"+skip_rows": [8]}


def test_numbers_with_units_are_not_lost_in_silence(read):
    assert "mass (as in '3 kg')" in said(read("x,y,mass\n1,5,3 kg\n4,2,4.5 kg\n3,3,900 g\n"))


class TestASurpriseInTheLastRow:
    @pytest.fixture(autouse=True)
    def small_blocks(self, monkeypatch):
        monkeypatch.setattr(delimited, "HEAD_SIZE", 200)
        monkeypatch.setattr(delimited, "BLOCK_SIZE", 500)

    START = "id;x;y\n" + as_csv([(f"r{row}", row % 7, row % 11) for row in range(400)], ";")

    @pytest.mark.parametrize(
        ("last", "values", "words"),
        [
            ("z;2,5;1", [2.5, 1], ""),
            ("z;oops;1", [np.nan, 1], "row 401 of x"),
            ("z;3", [3, np.nan], "Row 401 of the table has fewer"),
            ("z;3;4;5", [np.nan, np.nan], "Row 401 of the table has more"),
            ('"a;\nb";3;4', [3, 4], ""),
        ],
    )
    def test_cells(self, read, last, values, words):
        dataset = read(self.START + last)
        np.testing.assert_equal(dataset.numbers[-2:], [[0, 3], values])
        assert words in said(dataset)
        assert_same(dataset, read(self.START + last, **_as_keywords(dataset.understood)))

    @pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
    def test_an_accent(self, read, encoding):
        assert read((self.START + "é;1;2\n").encode(encoding)).text["id"][-1] == "é"

    def test_columns_that_start_empty(self, read):
        rows = [(row % 5, "", "", row % 3) for row in range(400)] + [(1, "late", 7, 2)]
        dataset = read("x,note,,y\n" + as_csv(rows))
        assert dataset.numeric == ("x", "Unnamed: 2", "y")
        assert (dataset.text["note"][-1], dataset.numbers[-1, 1]) == ("late", 7)

    def test_progress_is_reported(self, read):
        fractions = []
        with watching(lambda task, fraction: fractions.append(fraction)):
            read(self.START)
        assert fractions == sorted(fractions)
        assert (fractions[0], fractions[-1]) == (0, 1)


@pytest.mark.parametrize("shape", [(30_000, 5), (12, 12_000)])
def test_large_tables_are_read_to_the_last_bit(read, shape):
    numbers = np.random.default_rng(1).normal(size=shape)
    dataset = read(as_csv([[f"c{at}" for at in range(shape[1])], *numbers.tolist()]))
    np.testing.assert_array_equal(dataset.numbers, numbers)
    assert not dataset.numbers.flags.writeable
    assert len(with_role(dataset, "variable")) == shape[1]


@pytest.mark.parametrize(
    ("content", "choices", "words"),
    [
        ("", {}, "empty"),
        ("\n , \n", {}, "empty"),
        (HEADER, {}, "no rows"),
        (b"\x89PNG\r\n\x1a\n" + bytes(50), {}, "picture"),
        (b"%PDF-1.7", {}, "PDF"),
        (bytes(range(256)) * 9, {}, "not a table"),
        ("<!DOCTYPE html><p>404", {}, "web page"),
        (B, {"encoding": "klingon"}, "no encoding named"),
        (B, {"encoding": "zip"}, "no encoding named"),
        (B + "é", {"encoding": "ascii"}, "not all ascii"),
        (B, {"header_row": 99}, "Row 99 is empty"),
    ],
)
def test_refusals_name_their_cause(read, content, choices, words):
    with pytest.raises(InputError, match=words):
        read(content, **choices)


@given(st.lists(st.lists(st.text('a1,"\né', max_size=4), min_size=2, max_size=4), min_size=1))
def test_cells_are_split_as_the_csv_module_wrote_them(rows):
    out = io.StringIO()
    csv.writer(out, lineterminator="\n").writerows(rows)
    cells = split(out.getvalue(), ",")
    assert [cells.row(at) for at in range(len(cells))] == [[c.strip() for c in row] for row in rows]


@settings(max_examples=150)
@given(
    seed=st.integers(0, 10_000),
    separator=st.sampled_from(",;\t| "),
    mark=st.sampled_from(".,"),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    line_end=st.sampled_from(["\n", "\r\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    gap=st.sampled_from(["", "NA", "n.d.", "?"]),
    title=st.booleans(),
    labelled=st.booleans(),
)
def test_random_tables_in_random_dialects_come_back(
    tmp_path_factory, seed, separator, mark, quoting, line_end, encoding, gap, title, labelled
):
    random = np.random.default_rng(seed)
    rows, columns = random.integers(4, 30), random.integers(2, 9)
    numbers = random.normal(size=(rows, columns)) * 10.0 ** random.integers(-3, 6, columns)
    numbers[random.integers(rows), random.integers(columns)] = np.nan
    names = [f"größe {at}" for at in range(columns)]
    out = io.StringIO()
    out.write(f"Export{line_end}{line_end}" * title)
    writer = csv.writer(out, delimiter=separator, quoting=quoting, lineterminator=line_end)
    writer.writerow(["name"] * labelled + names)
    for at, row in enumerate(numbers.tolist()):
        cells = [gap if np.isnan(value) else repr(value).replace(".", mark) for value in row]
        cells = [cell or "NA" for cell in cells] if separator == " " else cells
        writer.writerow([f'Zoë, "no." {at}'] * labelled + cells)
    path = tmp_path_factory.getbasetemp() / "random"
    path.write_bytes(out.getvalue().encode(encoding))

    dataset = read_dataset(Source(path, "random"), ReadSettings())
    assert dataset.numeric == tuple(names)
    np.testing.assert_array_equal(dataset.numbers, numbers)
    assert_same(dataset, read_dataset(Source(path, "random"), dataset.understood))


@settings(max_examples=300)
@given(st.text('12.,;\t "\n\na#-<', max_size=40), st.sampled_from([None, "columns"]))
def test_any_text_is_read_or_refused(tmp_path_factory, text, samples_in):
    path = tmp_path_factory.getbasetemp() / "noise"
    path.write_text(text)
    try:
        dataset = read_dataset(Source(path, "noise"), ReadSettings(samples_in=samples_in))
    except InputError as error:
        assert str(error).endswith(".")
    else:
        assert set(dataset.columns) == set(dataset.roles) == {*dataset.numeric, *dataset.text}
        assert all(len(column) == dataset.n_rows for column in dataset.text.values())
