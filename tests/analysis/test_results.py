"""What stands beside a fit: its metadata tests, rotated tables, flips and verdicts."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from components.lines import sorted_lines
from pca_analysis.study.revision import revise
from pca_analysis.views import VIEWS
from pca_analysis.views.lasso import rows_inside
from pca_analysis.views.sampling import sample_rows
from pca_analysis.views.scene import Scene
from tests.studies import TABLE_B, factors, study, table


def draw(result, name, selection=(), **given):
    return VIEWS[name].draw(Scene(result.analysis, selection=np.array(selection, int), given=given))


def test_beside_a_robust_fit_everything_describes_its_inliers(tmp_path):
    frame = factors(150, 6, strengths=(2, 1)).assign(kind=["a", "b"] * 75)
    frame.iloc[1::2, :6] += 6
    frame.iloc[:9, :6] += np.random.default_rng(1).normal(0, 200, (9, 6))
    result = study(tmp_path, frame, method="robust")
    inliers = result.analysis.model.inliers
    assert not inliers[:9].any()
    scores, sound = result.analysis.scores([0, 1])[inliers], frame[inliers]
    expected = np.corrcoef(scores[:, 0], sound["kind"] == "a")[0, 1] ** 2
    assert table(result, "associations").loc["kind", "PC1"] == approx(expected)
    shares = table(result, "row-contributions")["PC2"].to_numpy()
    assert shares[inliers] == approx(100 * scores[:, 1] ** 2 / (scores[:, 1] ** 2).sum())
    assert np.isnan(shares[~inliers]).all()
    correlations = draw(result, "variable-correlations").figure["data"][0]["z"]
    assert np.array(correlations) == approx(sound.corr(numeric_only=True).to_numpy(), abs=1e-9)
    assert draw(result, "component-correlations").figure["data"][0]["z"][0][1] == 0
    rings = [t for t in draw(result, "score-plot").figure["data"] if t.get("meta") == "outline"]
    assert len(rings) == 2 and all(np.ptp(it["y"]) < 1.5 * np.ptp(scores[:, 1]) for it in rings)


@pytest.mark.parametrize("rotation", ["varimax", "promax"])
def test_score_coefficients_give_the_rotated_scores(tmp_path, rotation):
    frame = factors(80, 7, strengths=(3, 2, 2))
    result = study(tmp_path, frame, rotation=rotation, components=3, flip=[2])
    scores = table(result, "rotated-scores").iloc[:, :3]
    standardised = (frame - frame.mean()) / frame.std()
    assert (standardised @ table(result, "score-coefficients")).to_numpy() == approx(
        scores.to_numpy()
    )
    assert table(result, "rotated-correlations").to_numpy() == approx(
        scores.corr().to_numpy(), abs=1e-9
    )


def test_score_coefficients_are_psychs_weights(shared_files, tmp_path):
    text = (shared_files / "bfi.csv").read_text()
    result = study(tmp_path, text, missing="drop", components=5, rotation="varimax")
    found = table(result, "score-coefficients").loc["A1"].abs().sort_values()
    assert found.tolist() == approx([0.050, 0.062, 0.073, 0.172, 0.351], abs=1e-3)


def test_a_flip_follows_its_factor_to_another_place(tmp_path):
    moved = 0
    for seed in range(15):
        rng = np.random.default_rng(seed)
        themes = rng.normal(size=(200, 4)) + 0.6 * rng.normal(size=(200, 1))
        frame = pd.DataFrame(themes.repeat(3, axis=1) + rng.normal(size=(200, 12))).add_prefix("v")
        before = study(tmp_path, frame, rotation="varimax", components=4, flip=[2])
        after = revise(before, before.inputs, {"rotation": "promax"})
        old, new = (table(it, "rotated-loadings") for it in (before, after))
        marker = old["RC2"].abs().idxmax()
        assert [name for name in new if new[name].sum() < 0] == [new.loc[marker].abs().idxmax()]
        moved += after.settings.result.flip != (2,)
    assert moved


def test_dates_are_tested_as_batches_or_as_times(tmp_path):
    frame = factors(60, 30).rename("s{}".format).rename_axis("id")
    frame[20:40] += 30
    sheet = pd.DataFrame(index=frame.index)
    sheet["run"] = np.repeat(["2024-01-15", "2024-02-15", "2024-03-15"], 20)
    sheet["taken"] = pd.date_range("2023-01-01", periods=60).strftime("%Y-%m-%d")
    result = study(tmp_path, frame.to_csv(), metadata=sheet.to_csv())
    found, scores = table(result, "associations"), result.analysis.scores([0])[:, 0]
    assert found["measure"].to_dict() == {"run": "η²", "taken": "r"}
    between = scores.reshape(3, 20).mean(axis=1).var() / scores.var()
    assert found["PC1"].tolist() == approx([between, np.corrcoef(scores, range(60))[0, 1]])


@pytest.mark.parametrize("form", ["{}", "s{}", "plate 2 well {}"])
def test_ids_sort_by_their_numbers(tmp_path, form):
    order = np.random.default_rng(0).permutation(120)
    frame = factors(120, 3).assign(id=[form.format(number + 1) for number in order])
    analysis = study(tmp_path, frame, roles=[["id", "id"]]).analysis
    assert sorted_lines(analysis, "scores", "", 0, True).tolist() == np.argsort(order).tolist()


def test_is_it_odd_gets_a_yes_or_a_no(tmp_path):
    result = study(tmp_path, TABLE_B, new_rows="a,b,c\n6,5,5\n30,1,9\n", components=2)
    no, yes = (draw(result, "row-causes", [row]) for row in (6, 7))
    assert no.answer.startswith(
        "No, new row 1 is not odd: T² = 0.02234 is within its 95% limit of 20.25"
    )
    assert yes.answer.startswith(
        "Yes, new row 2 is odd: T² = 31.07 is beyond its 95% limit of 20.25"
    )
    assert no.figure["data"][0]["marker"] != yes.figure["data"][0]["marker"]


def test_a_lasso_on_log_axes_has_the_edges_that_were_drawn(tmp_path):
    rows = factors(400, 6)
    drawing = draw(study(tmp_path, rows[:200], new_rows=rows[200:] * 10), "influence")
    assert drawing.figure["layout"]["xaxis"]["type"] == "log"
    x, y = np.log10([drawing.positions["x"], drawing.positions["y"]])
    inside = rows_inside(drawing, {"x": [0.01, 100, 0.01], "y": [0.01, 0.01, 100]})
    assert inside.tolist() == np.flatnonzero((x > -2) & (y > -2) & (x + y < 0)).tolist()


def test_a_sample_of_rows_has_the_extremes_of_those_on_view(tmp_path):
    frame = factors(6000, 4).assign(site=["a"] * 2000 + ["b"] * 4000)
    frame.iloc[2000:, :4] *= 10
    analysis = study(tmp_path, frame, keep=[["site", "a"]]).analysis
    scores = analysis.scores([0])[:2000, 0]
    assert {scores.argmin(), scores.argmax()} <= set(sample_rows(analysis.fit, None, 200, False))
