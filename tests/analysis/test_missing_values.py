"""Gaps and detection limits, through the pipeline."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from pca_analysis.lessons import LESSONS
from pca_analysis.views import VIEWS
from pca_analysis.views.scene import Scene
from tests.studies import factors, study, table


def blanked(frame, share, seed=0):
    return frame.mask(np.random.default_rng(seed).random(frame.shape) < share)


def test_every_statistic_estimates_the_complete_tables(tmp_path):
    frame = factors(1500, 10, strengths=(0.7, 0.6))
    result = study(tmp_path, blanked(frame, 0.28), components=2)
    R = frame.corr().to_numpy()
    values, vectors = (part[..., ::-1] for part in np.linalg.eigh(R))
    assert result.analysis.kept.cumulative_percent[-1] == approx(10 * values[:2].sum(), abs=1)
    communalities = vectors[:, :2] ** 2 @ values[:2]
    assert table(result, "communalities")["communality"].tolist() == approx(communalities, abs=0.08)
    inverse, apart = np.linalg.inv(R), ~np.eye(10, dtype=bool)
    partial = inverse / np.sqrt(np.outer(inverse.diagonal(), inverse.diagonal()))
    kmo = 1 / (1 + (partial[apart] ** 2).sum() / (R[apart] ** 2).sum())
    adequacy = table(result, "adequacy")["value"]
    assert adequacy["KMO overall"] == approx(kmo, abs=0.02)
    assert adequacy["Bartlett chi-square"] == approx(-1495 * np.log(values).sum(), rel=0.08)
    assert 0 < adequacy["Bartlett p"] < 1e-200
    (heatmap,) = VIEWS["variable-correlations"].draw(Scene(result.analysis)).figure["data"]
    assert np.array(heatmap["z"]) == approx(R, abs=0.08)


def test_a_lesson_on_a_filled_table_adds_up_by_hand(tmp_path):
    result = study(tmp_path, blanked(factors(60, 4), 0.2))
    sheet = LESSONS["steps"].draw(Scene(result.analysis, given={"step": "eigen"}))
    filled = table(result, "prepared").drop(columns="status").dropna()
    shown = [float(line[1]) for line in sheet.blocks[0].rows]
    assert shown == approx(np.linalg.eigvalsh(filled.corr())[::-1], abs=1e-4)
    assert "as if they had been measured" in sheet.note


def test_a_fault_is_still_caught_in_rows_with_gaps_and_blamed_on_a_measured_cell(tmp_path):
    rows = factors(700, 20)
    faulty = rows[400:].assign(v1=rows["v1"] + 8, v2=rows["v2"] - 8)
    holed = blanked(faulty, 0.3)
    result = study(tmp_path, rows[:400], new_rows=holed, components=2)
    found = table(result, "diagnostics")[400:]
    measured = holed[["v1", "v2"]].notna().to_numpy()
    assert (found["q"] > found["q_limit"])[measured.all(axis=1)].mean() > 0.85
    assert (found["q"] > found["q_limit"])[~measured.any(axis=1)].mean() < 0.2
    for label, causes in table(result, "alarms")["causes"].items():
        named = [cause.split()[0] for cause in causes.split(", ")]
        assert holed.iloc[int(label.split()[1]) - 1][named].notna().all()


@pytest.mark.parametrize("marker", ["<{limit}", "<LOD"])
def test_values_below_a_limit_keep_their_rows_and_stay_below_it(tmp_path, marker):
    truth = np.exp(factors(300, 6, strengths=(2,)) / 4).round(4)
    limits = truth.quantile(0.35).round(3)
    below = truth < limits
    cells = truth.astype(object).mask(below, limits.map(lambda it: marker.format(limit=it)), axis=1)
    result = study(tmp_path, cells, new_rows=cells[:20])
    prepared = table(result, "prepared")[truth.columns].reset_index(drop=True)
    assert result.analysis.fit.rows.fitted.sum() == 300
    assert not (below & ~prepared[:300].lt(limits) & prepared[:300].gt(0)).any(axis=None)
    assert prepared[:300].mean().tolist() == approx(truth.mean().tolist(), rel=0.03)
    assert result.analysis.model.eigenvalues[0] == approx(
        np.linalg.eigvalsh(truth.corr())[-1], rel=0.04
    )
    assert prepared[300:].to_numpy() == approx(prepared[:20].to_numpy())


def test_a_column_in_which_nothing_was_detected_is_no_variable(tmp_path):
    frame = factors(30, 3).assign(lead=["<0.1", "<0.5"] * 15)
    assert study(tmp_path, frame).analysis.fit.variables == ("v1", "v2", "v3")


@pytest.mark.parametrize("lost", [["v3"], ["v1", "v2", "v3", "v4", "v5"]])
def test_automatic_never_loses_a_group(tmp_path, lost):
    frame = factors(200, 8).assign(group=["treated"] * 8 + ["control"] * 192)
    frame.loc[:7, lost] = np.nan
    assert study(tmp_path, frame).analysis.fit.rows.fitted.all()


@pytest.mark.parametrize("share", [0.45, 0.55, 0.7])
def test_automatic_keeps_most_of_a_table_however_empty(tmp_path, share):
    frame = factors(400, 12)
    fit = study(tmp_path, blanked(frame, share).assign(v1=frame["v1"])).analysis.fit
    assert len(fit.variables) == 12 and fit.rows.fitted.sum() >= 300
    assert fit.model.eigenvalues[:2] == approx(np.linalg.eigvalsh(frame.corr())[:-3:-1], rel=0.1)


def test_outliers_do_not_bend_the_filling_of_a_robust_fit(tmp_path):
    truth = factors(200, 10)
    frame = blanked(truth, 0.05)
    frame[:15] += np.random.default_rng(1).normal(0, 150, (15, 10))
    result = study(tmp_path, frame, method="robust", components=2)
    errors = table(result, "prepared")[truth.columns].to_numpy()[15:] - truth[15:].to_numpy()
    # What a regression on the other nine columns leaves, in the table without gaps or outliers.
    least = np.sqrt(np.mean(1 / np.linalg.inv(truth.cov()).diagonal()))
    assert errors[frame[15:].isna()].std() < 1.6 * least
    flagged = table(result, "diagnostics")["outlier"].to_numpy(bool)
    assert flagged[:15].all() and flagged[15:].mean() < 0.16


def test_air_quality(shared_files, tmp_path):
    text = (shared_files / "AirQualityUCI.csv").read_text()
    model = study(tmp_path, text, missing="drop").analysis.model
    assert (model.n_rows, len(model.mean), model.eigenvalues[0]) == (6941, 12, approx(6.910683))


def test_columns_that_share_no_row_with_the_others_are_set_aside(tmp_path):
    frame = factors(200, 9)
    frame.iloc[:80, :5] = frame.iloc[80:, 5:] = np.nan
    result = study(tmp_path, frame)
    expected = np.linalg.eigvalsh(frame.iloc[80:, :5].corr())[::-1]
    np.testing.assert_allclose(result.analysis.model.eigenvalues, expected)
    assert "nothing shows how they relate" in result.notices[0].text


def test_a_batch_that_is_a_date_is_not_dropped(tmp_path):
    frame = factors(100, 5).assign(
        run=["2024-01-05"] * 5 + ["2024-02-05"] * 50 + ["2024-03-05"] * 45
    )
    frame.iloc[:5, 0] = np.nan
    assert study(tmp_path, frame).analysis.fit.rows.fitted.all()


def test_filling_a_short_wide_table_of_noise_invents_no_component(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(18, 100))).add_prefix("x")
    result = study(tmp_path, frame.mask(rng.random(frame.shape) < 0.4), samples_in="rows")
    assert result.analysis.model.eigenvalues[0] < 1.15 * np.linalg.eigvalsh(frame.corr())[-1]


def test_a_cell_below_a_high_limit_follows_its_row_and_stays_an_amount(tmp_path):
    rng = np.random.default_rng(0)
    truth = np.exp(rng.normal(size=(300, 1)) + 0.2 * rng.normal(size=(300, 6))).round(3)
    hidden = (rng.random(300) < 0.2) & (truth[:, 0] < 10)
    frame = pd.DataFrame(truth, columns=list("abcdef")).astype(object)
    frame.loc[hidden, "a"] = "<10"
    frame.loc[np.argmax(~hidden), "a"] = 0
    estimates = study(tmp_path, frame).analysis.fit.rows.values[hidden, 0]
    assert estimates.min() > 0 and estimates.max() < 10
    assert np.std(np.log(estimates / truth[hidden, 0])) < 0.4  # 1 from the column alone


def test_nearly_empty_rows_are_not_filled_to_save_a_group(tmp_path):
    frame = factors(100, 12).assign(site=["a"] * 70 + ["b"] * 30)
    frame.iloc[85:, 1:12] = np.nan
    assert study(tmp_path, frame).analysis.fit.rows.fitted.tolist() == [True] * 85 + [False] * 15
