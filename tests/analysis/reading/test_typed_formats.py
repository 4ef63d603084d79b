"""Files of statistics packages and other programs, which bring their own names and types."""

import io
import json
import lzma
import pickle
import shutil
import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pyreadstat
import pytest
import scipy.io
import scipy.sparse

from pca_core.errors import InputError
from tests.analysis.reading.samples import BODY, B, said, with_role

FRAME = pd.read_csv(io.StringIO(B))
MATRIX = FRAME[["a", "b", "c"]].to_numpy(float)
ARFF = (
    "% B\n\n@RELATION b\n@attribute id {s1,s2,s3,s4,s5,s6}\n@attribute a numeric\n"
    f"@attribute 'b' real\n  @attribute c integer\n@data\n{BODY}"
)


def written(write):
    with tempfile.TemporaryDirectory() as folder:
        write(str(path := Path(folder, "file.npy")))
        return path.read_bytes()


def mat(**variables):
    return written(lambda to: scipy.io.savemat(to, variables, False, do_compression=True))


def npy(array):
    return written(lambda to: np.save(to, array))


def sav(frame, **about):
    return written(lambda to: pyreadstat.write_sav(frame, to, **about))


def from_r(code):
    if not shutil.which("Rscript"):
        pytest.skip("R is not installed")
    return written(lambda to: subprocess.run(["Rscript", "-e", f"to='{to}';{code}"], check=True))


FILES = {
    "sav": sav(FRAME),
    "sav compressed": sav(FRAME, compress=True),
    "dta": written(lambda to: pyreadstat.write_dta(FRAME, to)),
    "dta old": written(lambda to: FRAME.to_stata(to, write_index=False, version=114)),
    "xport": written(lambda to: pyreadstat.write_xport(FRAME, to)),
    "feather": written(FRAME.set_index("id").to_feather),
    "arff": ARFF.encode(),
    "json": FRAME.to_json(orient="records", indent=1).encode(),
    "json lines": FRAME.to_json(orient="records", lines=True).encode(),
    "json in an object": json.dumps({"n": 6, "rows": FRAME.to_dict("records")}).encode(),
    "json xz": lzma.compress(FRAME.to_json(orient="records").encode()),
    "npy": npy(MATRIX.astype(">i4")),
    "npy of records": npy(FRAME.to_records(index=False, column_dtypes={"id": "S2"})),
    "mat": mat(x=MATRIX, title="B", n=6),
    "mat struct": mat(study={"inner": {"x": MATRIX}, "title": "B"}),
    "mat sparse": mat(x=scipy.sparse.csc_array(MATRIX)),
}


@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_table(read, table_b, name):
    dataset = read(FILES[name])
    bare = name == "npy" or name.startswith("mat")
    assert dataset.columns == (("V1", "V2", "V3") if bare else ("id", "a", "b", "c"))
    assert (dataset.file_format, dataset.notices) == (name.split()[0], ())
    np.testing.assert_array_equal(dataset.numbers, table_b)


@pytest.mark.parametrize("name", FILES)
def test_the_limit_on_cells_holds(read, monkeypatch, name):
    monkeypatch.setenv("PCA_MAX_CELLS", "17")
    with pytest.raises(InputError, match="limit of 17 cells"):
        read(FILES[name])


@pytest.mark.parametrize("name", FILES)
def test_a_file_cut_short_is_refused(read, name):
    with pytest.raises(InputError, match="damaged"):
        read(FILES[name][: len(FILES[name]) // 2 - 3])


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"MATLAB 7.3 MAT-file" + bytes(600), "7.3"),
        (mat(cube=np.ones((2, 3, 4))), "no two-dimensional matrix"),
        (npy(np.ones((2, 3, 4))), r"shape \(2, 3, 4\)"),
        (npy(np.array([[{}, 1]], object)), "Python objects"),
        (pickle.dumps(FRAME), "pickle"),
        (bytes(12) + b"\xc2\xea\x81\x60" + bytes(2000), "SAS file is damaged"),
        ('{"a": 1}', "no list of records"),
        ('{"format": "pca-workbench model", "steps": [{"a": 1}]}', "model, not a table"),
        (ARFF.replace("{s1,s2,s3,s4,s5,s6}", "string"), "string"),
    ],
    ids=lambda it: it[:20] if isinstance(it, str) else "bytes",
)
def test_what_cannot_be_read_is_named(read, content, words):
    with pytest.raises(InputError, match=words):
        read(content)


def test_a_compressed_matrix_counts_unpacked(read, monkeypatch):
    monkeypatch.setenv("PCA_MAX_UPLOAD_MB", "1")
    with pytest.raises(InputError, match="limit of 1 MB"):
        read(mat(study={"x": np.zeros((1000, 1000))}))


ANSWERS = [1.0, 2, 3, 3, 2, 1, 2, 9]
AGREE = {1: "Strongly disagree", 2: "Neutral", 3: "Strongly agree", 9: "Don't know"}


@pytest.mark.parametrize("write", [pyreadstat.write_sav, pyreadstat.write_dta])
def test_scales_stay_numbers_and_nominal_codes_become_groups(read, write):
    items = {name: [1.0, 2, 3, 1, 1, 2, 3, 3] for name in ("k1", "k2", "k3", "ends", "town")}
    frame = pd.DataFrame({"v": [2.0, 1] * 4, "q": ANSWERS, **items})
    labels = {
        "v": {1: "man", 2: "woman"},
        "q": AGREE,
        **{name: {1: "nie", 2: "oft", 3: "immer"} for name in ("k1", "k2", "k3")},
        "ends": {1: "cold", 3: "hot"},
        "town": {1: "Oslo", 2: "Rome", 3: "Bern"},
    }
    content = written(lambda to: write(frame, to, variable_value_labels=labels))
    dataset = read(content)
    assert dataset.numeric == ("q", "k1", "k2", "k3", "ends")
    assert set(with_role(dataset, "group")) == {"v", "town"}
    assert list(dataset.text["v"][:2]) == ["woman", "man"]
    (warning,) = (it for it in dataset.notices if it.level == "warning")
    mended = read(content, missing_codes=tuple(warning.fixes[0].changes["missing_codes"]))
    assert np.isnan(mended.numbers[-1, 0])
    assert "no answer" not in said(mended)


def test_declared_missing_values(read):
    dataset = read(sav(pd.DataFrame({"q": ANSWERS, "r": ANSWERS}), missing_ranges={"q": [9]}))
    np.testing.assert_array_equal(dataset.numbers[-1], [np.nan, 9])
    assert "missing are used in q." in said(dataset)


@pytest.mark.parametrize(
    "how", ["", ",compress='bzip2'", ",compress=FALSE,version=2", ",ascii=TRUE"]
)
def test_an_r_data_frame(read, how):
    dataset = read(
        from_r(
            "d=data.frame(x=c(1.5,NA,3),x=c(7L,5L,NA),f=factor(c('b',NA,'a'),c('b','a')),"
            "day=as.Date('2024-01-31')+c(0,1,NA),n=1:3,row.names=c('p','q','r'),check.names=FALSE);"
            "d$t=as.POSIXct('2024-06-01 12:30',tz='Asia/Tokyo');d$m=cbind(u=4:6,v=c(2,9,1));"
            f"d$l=list(1,2,3);saveRDS(d,to{how})"
        )
    )
    assert dataset.numeric == ("x", "x.1", "n", "m.u", "m.v")
    expected = [[1.5, 7, 1, 4, 2], [np.nan, 5, 2, 5, 9], [3, np.nan, 3, 6, 1]]
    np.testing.assert_array_equal(dataset.numbers, expected)
    assert list(dataset.text["rowname"]) == ["p", "q", "r"]
    assert (list(dataset.text["f"].codes), dataset.text["f"][0]) == ([0, -1, 1], "b")
    assert (dataset.text["day"][1], dataset.text["t"][0]) == ("2024-02-01", "2024-06-01 12:30:00")
    assert "numbers: l." in said(dataset)


def test_the_tables_of_a_workspace_are_its_sheets(read):
    content = from_r(
        "m=matrix(1:6,3,dimnames=list(NULL,c('u','v')));f=function(x)x;more=list(cars=cars);"
        "save(m,f,iris,more,file=to)"
    )
    dataset = read(content)
    assert (dataset.sheets, dataset.understood.sheet) == (("m", "iris", "more$cars"), "iris")
    assert with_role(dataset, "group") == ["Species"]
    matrix = read(content, sheet="m")
    assert (matrix.columns, matrix.numbers.tolist()) == (("u", "v"), [[1, 4], [2, 5], [3, 6]])


@pytest.mark.parametrize(("value", "words"), [("1:2e9", "limit of"), ("letters", "no data frame")])
def test_r_files_that_are_refused(read, value, words):
    with pytest.raises(InputError, match=words):
        read(from_r(f"saveRDS({value},to)"))


def test_the_largest_matrix_is_read_and_the_others_offered(read):
    content = mat(small=MATRIX[:4], large=MATRIX)
    assert read(content).notices[0].fixes[0].changes == {"sheet": "small"}
    assert (read(content).n_rows, read(content, sheet="small").n_rows) == (6, 4)


def test_a_matlab_object_does_not_hide_the_matrix_beside_it(read):
    def element(kind, content):
        return struct.pack("<II", kind, len(content)) + content + bytes(-len(content) % 8)

    names = b"".join(element(1, name) for name in (b"title", b"MCOS", b"string"))
    opaque = element(14, element(6, struct.pack("<II", 17, 0)) + names + element(14, b""))
    np.testing.assert_array_equal(read(mat(x=MATRIX) + opaque).numbers, MATRIX)


def test_a_sparse_matrix_that_points_outside_itself_is_refused(read):
    matrix = scipy.sparse.csc_array(MATRIX)
    matrix.indices[5] = 10**9
    with pytest.raises(InputError, match="damaged"):
        read(mat(x=matrix))


def test_r_row_names_that_are_numbers_are_kept(read):
    dataset = read(from_r("saveRDS(cars[c(9,30,4,41),],to)"))
    assert with_role(dataset, "id") == ["rowname"]
    assert dataset.numbers[:, 0].tolist() == [9, 30, 4, 41]


def test_arff_labels_and_gaps(read):
    head = "@relation r\n@attribute 'Größe cm' real\n@attribute k {Zürich,'a & b'}\n@data\n"
    dataset = read(head + "1,Zürich\n?,'a & b'\n3,?\n")
    np.testing.assert_array_equal(dataset.numbers[:, 0], [1, np.nan, 3])
    assert dataset.columns == ("Größe cm", "k")
    assert (list(dataset.text["k"][:2]), dataset.text["k"].codes[2]) == (["Zürich", "a & b"], -1)


def test_json_records_may_be_nested_and_uneven(read):
    dataset = read('[{"a":1,"b":{"c":2},"l":[1]}, {"a":NaN,"b":{"c":5}}, {"b":{"c":"7"}}]')
    assert dataset.columns == ("a", "b.c")
    np.testing.assert_array_equal(dataset.numbers, [[1, 2], [np.nan, 5], [np.nan, 7]])


@pytest.mark.parametrize("batch_cells", [1, 1000])
def test_parquet_columns_of_one_name_keep_their_own_values(read, monkeypatch, batch_cells):
    monkeypatch.setattr("pca_analysis.reading.formats.parquet.BATCH_CELLS", batch_cells)
    table = pa.table(list(MATRIX.T), names=["x", "y", "x"])
    dataset = read(written(lambda to: pyarrow.parquet.write_table(table, to)))
    assert dataset.columns == ("x", "y", "x.1")
    np.testing.assert_array_equal(dataset.numbers, MATRIX)


@pytest.mark.parametrize("zone", ["UTC", "Europe/Berlin", "+05:30"])
def test_a_time_with_a_zone_is_kept(read, zone):
    times = pd.date_range("2024-03-29 08:00", periods=6, tz=zone)
    dataset = read(FRAME.assign(id=times).to_parquet())
    np.testing.assert_array_equal(dataset.times["id"], times.tz_localize(None))
