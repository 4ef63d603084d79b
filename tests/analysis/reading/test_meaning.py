"""Roles, orientation, matrices, missing codes and sample sheets."""

import numpy as np
import pytest

from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.reading import join_metadata, read_with_metadata, role_notices
from pca_core.errors import InputError
from tests.analysis.reading.samples import B_TRANSPOSED, B, as_csv, assert_same, said, with_role

RANDOM = np.random.default_rng(3)
MEASURED = RANDOM.normal(10, 2, (36, 4)).round(2)
SMALL_INTEGERS = RANDOM.integers(1, 6, 36)


def beside_measurements(name, values):
    rows = [[value, *row] for value, row in zip(values, MEASURED, strict=True)]
    return as_csv([[name, "w", "x", "y", "z"], *rows])


@pytest.mark.parametrize(
    ("name", "values", "role"),
    [
        ("", range(36), "id"),
        ("k", range(1, 37), "id"),
        ("PatientID", RANDOM.permutation(900)[:36], "id"),
        ("when", [199601 + 100 * (at // 12) + at % 12 for at in range(36)], "id"),
        ("when", [20010601 + 100 * (at // 12) + at % 12 for at in range(36)], "id"),
        ("Date", 45000 + RANDOM.permutation(90)[:36], "id"),
        ("Class", SMALL_INTEGERS, "group"),
        ("lake", np.repeat([1, 2, 3], 12), "group"),
        ("year", np.tile([2019, 2020, 2021], 12), "group"),
        ("zip code", RANDOM.integers(10_000, 99_999, 36), "ignored"),
        ("crispness", SMALL_INTEGERS, "variable"),
        ("NO", RANDOM.integers(1, 90, 36), "variable"),
        ("target", MEASURED[:, 0], "variable"),
        ("age", np.sort(RANDOM.integers(20, 60, 36)), "variable"),
        ("lake", np.tile(["north", "south"], 18), "group"),
        ("lake", ["north"] * 36, "ignored"),
    ],
)
def test_the_role_of_a_first_column(read, name, values, role):
    dataset = read(beside_measurements(name, values))
    assert dataset.roles[dataset.columns[0]] == role
    assert with_role(dataset, "variable")[-4:] == ["w", "x", "y", "z"]


def test_what_was_set_aside_is_said_until_the_user_decides(read):
    dataset = read(beside_measurements("Class", SMALL_INTEGERS))
    (notice,) = role_notices(dataset, ())
    assert "Class (class codes)" in notice.text
    assert notice.fixes[0].changes == {"+roles": [["Class", "variable"]]}
    assert role_notices(dataset, {"Class"}) == ()
    assert role_notices(read(beside_measurements("id", range(36))), ()) == ()


@pytest.mark.parametrize("first", [7, 12345678901234567890])
def test_ids_keep_their_digits(read, first):
    ids = [f"{first + 3 * at:04}" for at in range(36)]
    dataset = read(beside_measurements("key", ids))
    assert (list(dataset.text["key"]), with_role(dataset, "id")) == (ids, ["key"])


def test_long_numbers_that_lead_a_table_without_names_are_ids(read):
    content = beside_measurements("", RANDOM.integers(800_000, 9_000_000, 36))
    assert with_role(read(content.split("\n", 1)[1]), "id") == ["V1"]


def test_a_row_of_class_codes_transposes_the_table(read, table_b):
    dataset = read(B_TRANSPOSED.replace("\na,", "\nLabel,0,1,0,1,0,1\na,"))
    np.testing.assert_array_equal(dataset.numbers, table_b)
    assert with_role(dataset, "group") == ["Label"]


def test_one_id_and_the_best_group_first(read):
    rows = [(at, f"fish {at}", "pq"[at % 2], "abc"[at % 3], *MEASURED[at]) for at in range(36)]
    dataset = read("no,name,batch,species,w,x,y,z\n" + as_csv(rows))
    assert (with_role(dataset, "id"), with_role(dataset, "group")) == (
        ["name"],
        ["species", "batch"],
    )


@pytest.mark.parametrize(
    ("days", "first"),
    [
        (["2024-02-01", "2024-02-13"], "2024-02-01"),
        (["01/02/2024", "13/02/2024"], "2024-02-01"),
        (["01/02/2024", "01/13/2024"], "2024-01-02"),
        (["01.02.2024 10:30", "03.02.2024 11:00"], "2024-02-01T10:30"),
        (["01/02/2024", "03/02/2024"], None),
    ],
)
def test_dates_are_parsed_only_without_guessing(read, days, first):
    dataset = read(f"day,x,y\n{days[0]},1,5\n{days[1]},3,2\n")
    assert list(dataset.text["day"]) == days
    assert dataset.times.get("day", [None])[0] == (first and np.datetime64(first))


def test_a_transposed_table_is_suggested_and_is_one_switch_away(read, table_b):
    (notice,) = read(B_TRANSPOSED).notices
    dataset = read(B_TRANSPOSED, **notice.fixes[0].changes)
    np.testing.assert_array_equal(dataset.numbers, table_b)
    assert (dataset.numeric, dataset.text["sample"][5]) == (("a", "b", "c"), "s6")
    assert read(B_TRANSPOSED, samples_in="rows").notices == ()


def test_transposing_carries_annotations_and_faults_along(read):
    content = B_TRANSPOSED.replace("\na,", "\ngroup,X,Y,X,Y,X,Y\na,").replace("b,1,5", "b,<1,oops")
    dataset = read(content + "site,n,n,n,s,s,s\n")
    assert (dataset.numeric, with_role(dataset, "group")) == (("a", "b", "c"), ["group", "site"])
    assert "'oops' (row 2 of b)" in said(dataset)
    assert (dataset.below_limit.rows[0], dataset.below_limit.columns[0]) == (0, 1)


def test_spectra_in_columns_take_their_names_from_the_wavelengths(read):
    rows = [(400 + 2 * at, *MEASURED[at]) for at in range(36)]
    dataset = read("Wavelength (nm),oil,wax,tar,fat\n" + as_csv(rows))
    assert dataset.numeric[:2] == ("400", "402")
    np.testing.assert_array_equal(dataset.numbers, MEASURED.T)


@pytest.mark.parametrize(
    "content",
    [
        ",a,b,c\na,4,1,-2\nb,1,9,3\nc,-2,3,5\n",
        "4 1 -2\n1 9 3\n-2 3 5\n",
        ",a,b,c\na,4\nb,1,9\nc,-2,3,5\n",
        ",a,b,c\na,4,,\nb,1,9,\nc,-2,3,5\n",
        ",a,b,c\na,4,1,-2\nb,,9,3\nc,,,5\n",
        "4\n1 9\n-2 3 5\n",
    ],
)
def test_a_symmetric_table_or_one_triangle_is_a_matrix(read, content):
    dataset = read(content)
    assert dataset.is_matrix
    np.testing.assert_array_equal(dataset.numbers, [[4, 1, -2], [1, 9, 3], [-2, 3, 5]])


def test_a_matrix_is_a_choice(read):
    assert not read(",a,b\na,1,0.5\nb,0.5,1\n", content="samples").is_matrix
    with pytest.raises(InputError, match="6 rows but 3 columns"):
        read(B, content="matrix")


def test_a_plain_missing_code_is_missing_until_undone(read):
    numbers = MEASURED.copy()
    numbers[:5, :2] = -999
    content = as_csv([list("wxyz"), *numbers])
    dataset = read(content)
    np.testing.assert_array_equal(np.isnan(dataset.numbers), numbers == -999)
    undone = read(content, **dataset.notices[0].fixes[0].changes)
    np.testing.assert_array_equal(undone.numbers, numbers)


def test_a_round_bound_is_not_a_missing_code(read):
    numbers = np.maximum((MEASURED - 10) * 200, -200).round()
    assert not np.isnan(read(as_csv([list("wxyz"), *numbers])).numbers).any()


SHEET = "lot,name,age\nX,s1,30\nX,s3,32\nX,s5,35\nY,s2,41\nY,s4,47\nY,s9,50\n"


def test_a_sheet_is_joined_by_id_and_mismatches_are_named(read, saved):
    dataset = join_metadata(read(B), saved(SHEET, "sheet.csv"))
    assert list(dataset.text["lot"][:5]) == list("XYXYX")
    np.testing.assert_equal(dataset.numbers[:, 3], [30, 41, 32, 47, 35, np.nan])
    assert (dataset.roles["lot"], dataset.roles["age"]) == ("group", "supplementary")
    assert "no row for 1 sample: s6" in said(dataset)
    assert "1 id in sheet.csv: s9" in said(dataset)


def test_a_sheet_shows_that_samples_are_in_columns(saved, table_b):
    files = saved(B_TRANSPOSED), saved(SHEET)
    dataset = read_with_metadata(*files, ReadSettings())
    np.testing.assert_array_equal(dataset.numbers[:, :3], table_b)
    assert_same(dataset, read_with_metadata(*files, dataset.understood))


def test_numeric_ids_are_joined_with_or_without_leading_zeros(read, saved):
    sheet = saved("id,a\n003,p\n001,q\n002,p\n006,q\n005,p\n004,p\n")
    dataset = join_metadata(read(B.replace("s", "")), sheet)
    assert list(dataset.text["a.1"]) == list("qppppq")


def test_a_sheet_that_matches_nothing_is_refused(read, saved):
    with pytest.raises(InputError, match="such as s1, s2 and s3"):
        join_metadata(read(B), saved(SHEET.replace(",s", ",t")))
