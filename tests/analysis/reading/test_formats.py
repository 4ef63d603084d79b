import datetime
import gzip
import io
import os
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from PIL import Image

from pca_core.errors import InputError
from tests.analysis.reading.samples import B, said, with_role

ROWS = [[int(cell) if cell.isdigit() else cell for cell in line.split(",")] for line in B.split()]


def zipped(members):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return out.getvalue()


def workbook(stray=None, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        if stray:
            sheet[stray] = 1
    out = io.BytesIO()
    book.save(out)
    return out.getvalue()


def repeated_ods(rows, columns):
    cell = (
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" '
        'office:value="1"/>'
    )
    row = f'<table:table-row table:number-rows-repeated="{rows}">{cell}</table:table-row>'
    return zipped({"content.xml": f'<table:table table:name="s">{row}</table:table>'})


def picture(levels, file_format="PNG"):
    out = io.BytesIO()
    Image.fromarray(levels).save(out, file_format)
    return out.getvalue()


PACKED = {
    "gzip": (gzip.compress(B.encode()), "text"),
    "zip": (zipped({"d/b.csv": B, "__MACOSX/d/._b.csv": "x", "README.txt": "hello"}), "text"),
    "xlsx": (workbook(data=ROWS), "xlsx"),
    "xlsx away from A1": (workbook(data=[[], [], *([None, *row] for row in ROWS)]), "xlsx"),
    "zipped xlsx": (zipped({"b.xlsx": workbook(data=ROWS)}), "xlsx"),
    "parquet": (pd.read_csv(io.StringIO(B)).to_parquet(), "parquet"),
    "parquet of text": (pd.read_csv(io.StringIO(B), dtype=str).to_parquet(), "parquet"),
}


@pytest.mark.parametrize(("content", "file_format"), PACKED.values(), ids=PACKED)
def test_the_content_decides_the_format(read, table_b, content, file_format):
    dataset = read(content)
    assert (dataset.file_format, dataset.columns) == (file_format, ("id", "a", "b", "c"))
    np.testing.assert_array_equal(dataset.numbers, table_b)
    assert dataset.notices == ()


@pytest.mark.parametrize("name", ["gzip", "zip", "xlsx", "parquet"])
def test_a_file_cut_short_is_refused(read, name):
    with pytest.raises(InputError, match="damaged"):
        read(PACKED[name][0][:-30])


def test_the_first_sheet_with_data_is_read_and_any_can_be_chosen(read):
    content = workbook(empty=[], cover=[["About"], ["Fish"]], data=ROWS, less=ROWS[:4])
    dataset = read(content)
    assert (dataset.understood.sheet, dataset.sheets) == (
        "data",
        ("empty", "cover", "data", "less"),
    )
    assert read(content, sheet="less").n_rows == 3
    with pytest.raises(InputError, match="no sheet 'more'; there are empty"):
        read(content, sheet="more")


def test_stored_numbers_keep_their_value_beside_decimal_commas_in_text(read):
    day = datetime.date(2024, 1, 31)
    rows = [["day", "x", "y"], [day, 1.234, "2,5"], [day, 0.1 + 0.7, "3,25"], [day, 1e-30, 1.125]]
    dataset = read(workbook(data=rows))
    np.testing.assert_array_equal(
        dataset.numbers, [[1.234, 2.5], [0.1 + 0.7, 3.25], [1e-30, 1.125]]
    )
    assert dataset.times["day"][0] == np.datetime64("2024-01-31")


def test_parquet_types(read):
    frame = pd.DataFrame(
        {
            "x": [1.5, np.inf, 3],
            "count": pd.array([4, None, 2], "Int64"),
            "kind": pd.Categorical(["a", "b", "a"]),
            "day": pd.to_datetime(["2024-01-01", "2024-01-02", "2024-01-05"]),
            "key": [2**60, 2**60 + 1, 2**60 + 2],
            "list": [[1], [2], [3]],
        }
    )
    dataset = read(frame.to_parquet())
    np.testing.assert_equal(dataset.numbers, [[1.5, 4], [np.nan, np.nan], [3, 2]])
    assert (dataset.text["day"][2], dataset.text["key"][1]) == ("2024-01-05", str(2**60 + 1))
    assert with_role(dataset, "group") == ["kind"]
    assert "infinite" in said(dataset)
    assert "list" in said(dataset)


def test_a_zip_of_pictures(read):
    levels = np.arange(12, dtype=np.uint8).reshape(3, 4)
    dataset = read(
        zipped(
            {
                "faces/s10/1.pgm": picture(levels + 20, "PPM"),
                "faces/s2/1.png": picture(levels),
                "faces/s2/2.jpg": picture(np.full((3, 4, 3), 128, np.uint8), "JPEG"),
                "faces/notes.txt": "not a picture",
            }
        )
    )
    np.testing.assert_array_equal(dataset.numbers, [range(12), [128] * 12, range(20, 32)])
    assert dataset.image_size == (4, 3)
    assert list(dataset.text["folder"]) == ["s2", "s2", "s10"]
    assert (with_role(dataset, "id"), with_role(dataset, "group")) == (["picture"], ["folder"])


SMALL = picture(np.zeros((3, 4), np.uint8))


@pytest.mark.parametrize(
    ("members", "words"),
    [
        ({"a.png": SMALL, "b.png": picture(np.zeros((5, 4), np.uint8))}, "b.png is 4 × 5"),
        ({"a.png": SMALL, "b.png": SMALL[:40]}, "b.png is damaged"),
        ({"a.csv": B, "b.csv": B}, "a.csv and b.csv"),
        ({}, "no files"),
        ({"a.zip": zipped({"b.csv": B})}, "archive inside"),
    ],
)
def test_zips_that_are_refused(read, members, words):
    with pytest.raises(InputError, match=words):
        read(zipped(members))


@pytest.mark.parametrize(
    "content", [B, *(content for content, _ in PACKED.values())], ids=["text", *PACKED]
)
def test_the_limit_on_cells_holds_for_every_format(read, monkeypatch, content):
    monkeypatch.setenv("PCA_MAX_CELLS", "20")
    with pytest.raises(InputError, match="limit of 20 cells"):
        read(content)


CAPPED = """
import resource, sys
from pathlib import Path
from pca_analysis.data.dataset import Source
from pca_analysis.reading import read_dataset
from pca_analysis.data.read_settings import ReadSettings
import PIL.Image, pyarrow.parquet, python_calamine
pages = int(Path("/proc/self/statm").read_text().split()[5])
cap = pages * resource.getpagesize() + 200 * 2**20
resource.setrlimit(resource.RLIMIT_DATA, (cap, cap))
for path in sys.argv[1:]:
    try:
        read_dataset(Source(Path(path), path), ReadSettings())
    except ValueError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory needs Linux")
def test_small_files_that_unpack_past_a_limit_are_refused_in_little_memory(saved, pytestconfig):
    blank = picture(np.zeros((3000, 3000), np.uint8))
    files = [
        gzip.compress(b"1,2\n" * 2**18) * 2000,
        b"1," * 20_000 + b"1\n" + b"1\n" * 20_000,
        workbook(data=[{"A": 1, "XFD": 1}] * 2000),
        repeated_ods(1_000_000, 1000),
        zipped({f"{at}.png": blank for at in range(50)}),
        pd.DataFrame({"x": np.zeros(6_000_000, bool), "y": False}).to_parquet(),
    ]
    run = subprocess.run(
        [sys.executable, "-c", CAPPED, *(saved(content).path for content in files)],
        env=os.environ | {"PCA_MAX_UPLOAD_MB": "8", "PCA_MAX_CELLS": "10000000"},
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
    )
    assert run.stdout.count("limit of") == len(files), run.stdout + run.stderr


def spectrum(heights, axis=(400, 402.5, 405, 407.5), head=""):
    return head + "".join(f"{x}\t{y}\n" for x, y in zip(axis, heights, strict=True))


@pytest.mark.parametrize("head", ["", "nm\tabsorbance\n", "##TITLE=oil\n##UNITS=nm\n"])
def test_a_zip_of_spectra(read, head):
    heights = np.random.default_rng(0).random((6, 4)).round(3)
    names = [f"all/{kind}/s{at}.txt" for kind in ("corn", "olive") for at in (1, 2, 10)]
    members = {name: spectrum(row, head=head) for name, row in zip(names, heights, strict=True)}
    members[names[1]] = spectrum(heights[1, ::-1], (407.5, 405, 402.5, 400), head)
    dataset = read(zipped(members))
    np.testing.assert_array_equal(dataset.numbers, heights)
    assert with_role(dataset, "variable") == ["400", "402.5", "405", "407.5"]
    assert (with_role(dataset, "id"), with_role(dataset, "group")) == (["sample"], ["folder"])


def test_spectra_on_different_axes_are_refused(read):
    members = {"a": spectrum([1, 5, 2, 4]), "b": spectrum([3, 1, 2, 4], (400, 403, 405, 407.5))}
    with pytest.raises(InputError, match=r"b has 4 points.*one axis"):
        read(zipped(members))


@pytest.mark.parametrize("stray", ["Z1048576", "XFD1000000", "A1048576"])
def test_a_stray_far_cell_is_left_out(read, table_b, stray):
    dataset = read(workbook(data=ROWS, stray=stray))
    np.testing.assert_array_equal(dataset.numbers, table_b)
    assert stray in said(dataset)


def ods(**sheets):
    def cell(value):
        return f'<table:table-cell office:value-type="float" office:value="{value}"/>'

    def row(cells):
        if isinstance(cells, int):
            gap = "<table:table-cell/>"
            return f'<table:table-row table:number-rows-repeated="{cells}">{gap}</table:table-row>'
        return f"<table:table-row>{''.join(map(cell, cells))}</table:table-row>"

    tables = "".join(
        f'<table:table table:name="{name}">{"".join(map(row, rows))}</table:table>'
        for name, rows in sheets.items()
    )
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return zipped(
        {"mimetype": kind, "META-INF/manifest.xml": "<m/>", "content.xml": f"<d>{tables}</d>"}
    )


def test_a_sheet_past_the_limit_does_not_block_the_others(read, table_b):
    rows = table_b.tolist()
    for content in (
        workbook(far=[{"XFD": 1}] * 2000, data=ROWS),
        ods(far=[[1] * 26, 1_000_000, [1]], data=rows),
    ):
        dataset = read(content)
        np.testing.assert_array_equal(dataset.numbers, table_b)
        assert "Passed over the sheet far" in said(dataset)
        with pytest.raises(InputError, match="limit of"):
            read(content, sheet="far")


@pytest.mark.parametrize("style", ["yyyy-mm-dd", "[h]:mm:ss", "mm-dd-yy"])
@pytest.mark.parametrize("value", [-9.99e30, 1e12])
def test_an_impossible_date_is_read_as_its_number(read, table_b, monkeypatch, style, value):
    book = openpyxl.load_workbook(io.BytesIO(workbook(data=ROWS)))
    book.active["B2"], book.active["B2"].number_format = value, style
    book.save(out := io.BytesIO())
    dataset = read(out.getvalue())
    assert dataset.numbers[:2, 0].tolist() == [value, table_b[1, 0]]
    assert "1 cell with an impossible date" in said(dataset)

    if value < 0:  # as in xls, where the cell cannot be mended first
        monkeypatch.setattr("pca_analysis.reading.formats.extents._date_styles", lambda _: set())
        with pytest.raises(InputError, match="data holds an impossible date"):
            read(out.getvalue())


def test_an_empty_sheet_is_called_one(read):
    with pytest.raises(InputError, match="sheet blank is empty"):
        read(workbook(data=ROWS, blank=[]), sheet="blank")


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1252", "µg/L,b,c"),
        ("cp1252", "Größe,b,c"),
        ("cp1252", "NO2 (µg/m³),T °C,c"),
        ("cp1252", "Fe mg/m³,b,c"),
        ("cp1252", "año,tamaño,c"),
        ("cp1252", "durée,côté,crème"),
        ("cp1250", "wysokość,ciężar,głębokość"),
        ("cp1250", "masa ciała,b,c"),
        ("cp1250", "délka,šířka,výška"),
        ("cp1251", "рост,вес,возраст"),
        ("gb18030", "身高,体重,年龄"),
        ("cp932", "身長,体重,ねんれい"),
        ("cp949", "키,몸무게,나이"),
    ],
)
def test_a_legacy_encoding_is_found_and_named(read, encoding, names):
    content = (B.replace("a,b,c", names) + B.split("\n", 1)[1] * 50).encode(encoding)
    dataset = read(content)
    assert (",".join(dataset.numeric), dataset.understood.encoding) == (names, encoding)
    (notice,) = (it for it in dataset.notices if f"read as {encoding}" in it.text)
    assert notice.fixes
    for fix in notice.fixes:
        other = read(content, **fix.changes)
        assert other.numeric != dataset.numeric
        assert "not Unicode" not in said(other)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("name", ["µ", '"身高"', "id"])
def test_unicode_needs_no_notice(read, encoding, name):
    dataset = read(B.replace("id", name).encode(encoding))
    assert (dataset.columns[0], dataset.notices) == (name.strip('"'), ())
