"""What leaves the product keeps the file's own cells, and made columns behave as they should."""

import numpy as np
import pandas as pd
import pytest

import pca_workbench as pw


@pytest.fixture
def frame():
    random = np.random.default_rng(5)
    table = pd.DataFrame(random.normal(size=(60, 3)), columns=["a", "b", "c"])
    table.iloc[:20] += 9
    return table.assign(site=["north", "south"] * 30, shift=["day"] * 30 + ["night"] * 30)


def test_words_limits_and_padded_codes_are_handed_on(frame, tmp_path):
    lots = [f"{at % 3:04}" for at in range(60)]
    notes = ["<0.5", "rotary", *(str(at * 1.5) for at in range(58))]
    frame.assign(batch=lots, extra=notes).to_csv(path := tmp_path / "in.csv", index=False)
    result = pw.fit(path, variables=["a", "b", "c"])
    table = result.table("data-with-scores")
    assert table["batch"].tolist() == lots
    assert table["extra"].tolist()[:4] == ["<0.5", "rotary", "0", "1.5"]
    result.save(saved := tmp_path / "out.parquet", "data-with-scores")
    assert pd.read_parquet(saved)["extra"].tolist()[1] == "rotary"


def test_new_rows_get_their_crossed_groups(frame):
    result = pw.fit(frame, cross={"site": "shift"}, new_rows=frame.iloc[-1:])
    assert result.table("data-with-scores")["site × shift"].iloc[-1] == "south, night"


def test_a_cross_of_fitted_variables_gets_no_test(frame):
    frame = frame.assign(on=[0, 1] * 30, up=[0, 0, 1] * 20)
    result = pw.fit(frame, variables=["a", "b", "on", "up"], cross={"on": "up"})
    assert set(result.table("group-tests").index) == {"site", "shift"}


def test_one_kept_cluster_is_still_set_against_the_whole_table(frame):
    whole, kept = (pw.fit(frame, clusters=2, **it) for it in ({}, {"keep": {"cluster": "2"}}))
    assert kept.table("cluster-summaries")["rows"].tolist() == [40, 20]
    pd.testing.assert_frame_equal(kept.table("cluster-profiles"), whole.table("cluster-profiles"))


def test_what_varies_only_between_groups_is_not_fitted_after_centring(frame):
    frame = frame.assign(age=np.tile([0.1, 0.7, -0.8], 20), donor=list("xyz") * 20)
    result = pw.fit(frame, variables=["a", "b", "c", "age"], center_within="donor")
    assert result.loadings.index.tolist() == ["a", "b", "c"]


def test_a_renamed_group_has_its_new_name_in_the_report(frame, tmp_path):
    pw.fit(frame, group_names={"day": "Daytime"}).save(path := tmp_path / "report.html")
    assert "Daytime is high and night low" in path.read_text(encoding="utf-8")
