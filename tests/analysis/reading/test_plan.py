"""A plan is data, following it guesses nothing, and each of its decisions can be overridden."""

import msgspec
import numpy as np
import pandas as pd
import pytest

from pca_analysis.data.dataset import FrameSource
from pca_analysis.data.read_plan import ReadPlan
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.data.settings import Settings
from pca_analysis.reading import (
    apply_plan,
    detect_plan,
    file_view,
    id_overlap,
    read_dataset,
    read_with_metadata,
)
from pca_core.errors import InputError
from tests.analysis.reading.samples import B_TRANSPOSED, BODY, HEADER, B, as_csv, said, with_role
from tests.studies import study, table

DRESSED = f"Fish of May\n\n{HEADER}\n,kg,cm,%\n{BODY.replace(',5,4', ',?,4')}Total,31,33,31\n"
SIZES = "id,size,x,y\ns1,big,2,1\ns2,small,4,5\ns3,Big,5,4\ns4,mid,7,6\ns5,small,8,9\ns6,mid,1,8\n"


def test_a_plan_is_followed_even_where_a_guess_would_differ(saved, table_b):
    plan = detect_plan(saved(B), ReadSettings())
    other = saved(B.replace("s6,10,8,4", "Total,26,25,27").replace("id,a", "gene,a"))
    assert read_dataset(other, ReadSettings()).plan.samples_in == "columns"
    followed = apply_plan(other, msgspec.json.decode(msgspec.json.encode(plan), type=ReadPlan))
    assert (followed.columns, len(followed.summary_rows)) == (("id", "a", "b", "c"), 0)
    np.testing.assert_array_equal(followed.numbers[:5], table_b[:5])


def test_a_clean_file_is_parsed_once(read, monkeypatch):
    from pca_analysis.reading.parsing import body

    passes, parse = [], body.read_pieces
    monkeypatch.setattr(body, "read_pieces", lambda *it: passes.append(1) or parse(*it))
    read(B)
    assert passes == [1]


def test_each_departure_has_a_notice_whose_undo_changes_the_reading(saved):
    source = saved(DRESSED)
    dataset = read_dataset(source, ReadSettings())
    assert [it.row for it in (*dataset.plan.left_out, *dataset.plan.summaries)] == [1, 4, 11]
    assert len(dataset.notices) == 3
    for notice in dataset.notices:
        undone = read_dataset(source, Settings().changed(notice.fixes[0].changes).read)
        assert notice.text not in said(undone)


def test_a_total_is_excluded_from_the_fit_until_it_is_brought_back(tmp_path):
    content = B + "Total,36,33,31\n"
    result = study(tmp_path, content)
    assert result.analysis.fit.dataset.n_rows == 7
    eigenvalues = result.analysis.fit.model.eigenvalues
    assert eigenvalues == pytest.approx([2.317562, 0.594093, 0.088345], abs=1e-6)
    assert study(tmp_path, content, keep_rows=[8]).analysis.fit.rows.fitted.all()


def test_rows_are_skipped_and_kept_by_their_place_in_the_file(read, table_b):
    content = B.replace("s3", "\n# checked\ns3")
    np.testing.assert_array_equal(read(content, skip_rows=(3, 7)).numbers, table_b[[0, 2, 4, 5]])
    assert read(content, keep_rows=(5,)).text["id"][2] == "# checked"
    limits = f"{HEADER}\nLOD,0.1,0.1,0.5\n{BODY}"
    assert list(read(limits, keep_rows=(2,)).numbers[0]) == [0.1, 0.1, 0.5]
    assert read(B + "\nid2,x,y,z\nt,5,6,7\nu,1,2,3\n", keep_rows=(9,)).text["id"][-1] == "u"


def test_renaming_keeps_roles_and_refuses_a_clash(read):
    dataset = read(B, rename=(("id", "fish"), ("a", "length")), missing_codes=("length=2",))
    assert (with_role(dataset, "id"), dataset.numeric) == (["fish"], ("length", "b", "c"))
    assert np.isnan(dataset.numbers[0, 0])
    assert "no column z" in said(read(B, rename=(("z", "y"),)))
    with pytest.raises(InputError, match="a name of its own"):
        read(B, rename=(("a", "b"),))


def test_levels_are_merged_and_ordered_and_then_fitted_as_ranks(read, tmp_path):
    changes = {"relabel": (("size", "Big|big"),), "level_order": (("size", "small|mid|big"),)}
    dataset = read(SIZES, **changes)
    assert list(dataset.text["size"].categories) == ["small", "mid", "big"]
    assert dataset.roles["size"] == "group"
    result = study(tmp_path, SIZES, roles=[["size", "variable"]], **changes)
    assert list(table(result, "prepared")["size"]) == [3, 1, 3, 2, 1, 2]


def test_class_codes_can_be_named(read):
    dataset = read(
        "class,x,y\n" + as_csv((at % 2, at * at, -at % 5) for at in range(8)),
        relabel=(("class", "0|ill"),),
    )
    assert list(dataset.text["class"][:2]) == ["ill", "1"]


def test_one_column_has_its_own_decimal_mark_and_type(read):
    content = "x\ty\tz\n1,204\t1,500\t7\n2,500\t2,250\t8\n3,118\t3,125\t7\n"
    dataset = read(content, column_decimals=(("y", "point"),), column_types=(("z", "text"),))
    assert (list(dataset.numbers[0]), list(dataset.text)) == ([1.204, 1500], ["z"])


def test_a_frame_is_taken_as_given():
    frame = pd.DataFrame({"gene": ["a", "b", "c", "Total"], "x": [1, 2, 4, 7], "y": [3, 1, 1, 5]})
    dataset = read_dataset(FrameSource(frame, "frame"), ReadSettings(samples_in="rows"))
    assert (dataset.columns, dataset.n_rows, len(dataset.summary_rows)) == (tuple(frame), 4, 0)


def test_the_view_paints_the_reading_on_the_file(saved):
    source = saved(DRESSED)
    view = file_view(source, read_dataset(source, ReadSettings()), 20, 3)
    assert view.cells[:3] == [["Fish of May", "", ""], ["", "", ""], ["id", "a", "b"]]
    kinds = ["left out", "left out", "header", "left out", *["sample"] * 6, "excluded"]
    assert [row.taken_as for row in view.rows] == kinds
    assert (view.rows[0].why, view.rows[4].row) == ("above the table", 0)
    assert [(it.taken_as, it.column) for it in view.columns] == [
        ("id", "id"),
        ("variable", "a"),
        ("variable", "b"),
    ]
    assert [view.cells[i][j] for i, j in view.missing] == ["?"]


def test_the_view_of_a_transposed_file(saved):
    source = saved(B_TRANSPOSED.replace("b,1,5", "b,1,NA"))
    view = file_view(source, read_dataset(source, ReadSettings(samples_in="columns")), 3, 9)
    assert [(it.taken_as, it.column) for it in view.rows] == [
        ("header", "sample"),
        ("variable", "a"),
        ("variable", "b"),
    ]
    assert [(it.taken_as, it.row) for it in view.columns[:2]] == [("names", None), ("sample", 0)]
    assert view.missing == {(2, 2)}


def test_the_view_of_typed_columns(saved):
    source = saved(pd.DataFrame({"x": [1.5, None, 3], "y": [4, 6, 5]}).to_parquet())
    view = file_view(source, read_dataset(source, ReadSettings()), 3, 9)
    assert (view.cells, view.missing) == ([["x", "y"], ["1.5", "4"], ["", "6"]], {(2, 0)})


def test_the_overlap_of_ids(read, saved):
    sheet = saved("sample,dose,age\ns1,1,30\ns2,0,41\ns3,1,35\nt9,0,50\n")
    found = id_overlap(read(B), sheet)
    assert (found.share, found.unmatched, found.in_columns) == (0.75, ("t9",), False)
    assert id_overlap(read(B_TRANSPOSED), sheet).in_columns
    assert id_overlap(read(B), saved(B.replace("s", "t"))).share == 0


def test_a_sheet_of_numbered_samples_does_not_transpose_numbered_features(saved):
    values = np.random.default_rng(0).lognormal(size=(40, 4)).round(2)
    data = saved("feature,1,2,3,4\n" + as_csv((at, *row) for at, row in enumerate(values, 1)))
    dataset = read_with_metadata(data, saved("sample,group\n3,A\n1,B\n2,A\n4,B\n"), ReadSettings())
    assert list(dataset.text["group"]) == list("BAAB")


def test_new_rows_are_ranked_and_named_as_the_fitted_ones(tmp_path):
    changes = {"level_order": [["size", "small|mid|big"]], "rename": [["x", "length"]]}
    new = "id,size,x,y\nn1,big,2,1\nn2,mid,7,6\n"
    result = study(tmp_path, SIZES, new_rows=new, roles=[["size", "variable"]], **changes)
    scores = table(result, "scores").iloc[:, :2]
    np.testing.assert_allclose(scores.loc[["n1", "n2"]], scores.loc[["s1", "s4"]])
