"""Faults that users of other tools have met, mostly on the six rows of table B."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from pca_analysis.data.settings import Settings
from pca_analysis.exports.methods import methods_paragraph
from pca_analysis.model import fitting
from pca_analysis.results.summary import alarm_count
from pca_analysis.study.pipeline import Inputs, run
from pca_analysis.study.renaming import column_renamed, level_renamed
from pca_analysis.study.revision import revise
from pca_core.errors import InputError
from tests.studies import (
    B_EIGENVALUES,
    TABLE_B,
    example_study,
    factors,
    notices,
    saved,
    study,
    table,
    with_column,
)


def eigenvalues(result):
    return result.analysis.model.eigenvalues


def close(expected):
    return approx(expected, abs=1e-6)


@pytest.mark.parametrize(("cell", "kind"), [("0.1", "constant"), ("", "empty")])
def test_a_useless_column_is_named_and_set_aside(tmp_path, cell, kind):
    result = study(tmp_path, with_column(TABLE_B, "dud", [cell] * 6))
    assert eigenvalues(result) == close(B_EIGENVALUES)
    assert f"1 {kind} column: dud" in notices(result)
    assert result.analysis.fit.rows.fitted.all()


def test_a_variable_in_tiny_units_stays(tmp_path):
    result = study(tmp_path, with_column(TABLE_B, "d", [f"{v}e-12" for v in (3, 5, 4, 9, 8, 12)]))
    assert result.analysis.fit.variables == ("a", "b", "c", "d")


def test_a_dependent_column_leaves_three_components(tmp_path):
    text = with_column(TABLE_B, "d", [3, 9, 9, 13, 17, 18])
    result = study(tmp_path, text, components=3)
    assert eigenvalues(result) == close([3.270280, 0.641367, 0.088353, 0])
    assert not table(result, "diagnostics")["outlier"].isna().any()
    with pytest.raises(InputError, match="only 3"):
        study(tmp_path, text, components=4)


def test_all_of_the_variance_takes_three_components(tmp_path):
    assert study(tmp_path, TABLE_B, variance=100).analysis.n_components == 3


def test_a_dropped_row_is_listed_and_shifts_no_other(tmp_path):
    result = study(tmp_path, TABLE_B.replace("s2,4,5", "s2,4,"), missing="drop")
    scores = table(result, "scores")
    assert eigenvalues(result) == close([2.542773, 0.409346, 0.047881])
    assert scores.loc["s3", "PC1"] == close(-0.848315)
    assert np.isnan(scores.loc["s2", "PC1"])
    assert scores.loc["s2", "status"] == "incomplete"
    assert "s2" in notices(result)


def test_a_sample_sheet_is_joined_by_id(tmp_path):
    sheet = "id,kind\ns1,X\ns3,X\ns5,X\ns2,Y\ns4,Y\ns6,Y\ns9,Y\n"
    result = study(tmp_path, TABLE_B, metadata=sheet)
    scores = table(result, "scores")
    assert scores.loc[scores["kind"] == "X", "PC1"].mean() == close(-0.790664)
    assert "s9" in notices(result)


def test_a_supplementary_variable_moves_nothing(tmp_path):
    text = with_column(TABLE_B, "d", [3, 5, 4, 9, 8, 12])
    result = study(tmp_path, text, roles=[("d", "supplementary")])
    assert eigenvalues(result) == close(B_EIGENVALUES)
    assert table(result, "supplementary").loc["d"].tolist() == close([0.912412, 0.096391])


def test_new_rows_have_limits_of_their_own(tmp_path):
    result = study(tmp_path, TABLE_B, new_rows="c,a,b\n5,6,5\n9,30,1\n", components=2)
    found = table(result, "diagnostics")
    fitted = [2.867520, 1.799711, 0.496407, 1.603869, 1.849531, 1.382961]
    assert found["t_squared"].tolist() == close([*fitted, 0.022336, 31.066900])
    assert found["t_squared_limit"].tolist() == close([3.601163] * 6 + [20.254126] * 2)
    assert found["q"].tolist()[6:] == close([0.016388, 46.064412])
    alone = table(study(tmp_path, TABLE_B, components=2), "diagnostics")
    assert found["outlier"].tolist() == [*alone["outlier"], False, True]


def test_an_excluded_row_is_projected_as_a_new_one_would_be(tmp_path):
    excluded = study(tmp_path, TABLE_B, exclude=[6])
    added = study(tmp_path, TABLE_B.removesuffix("s6,10,8,4\n"), new_rows="a,b,c\n10,8,4\n")
    assert excluded.analysis.scores([0, 1]) == approx(added.analysis.scores([0, 1]))
    assert table(excluded, "scores")["status"].tolist() == ["fitted"] * 5 + ["excluded"]


def test_whole_weights_give_the_directions_of_repeated_rows(tmp_path):
    weights = [2, 1, 0, 3, 1, 1]
    result = study(tmp_path, with_column(TABLE_B, "w", weights), roles=[("w", "weight")])
    repeated = (
        pd.read_csv(saved(tmp_path, TABLE_B).path, index_col=0).to_numpy().repeat(weights, axis=0)
    )
    assert eigenvalues(result) == approx(np.linalg.eigvalsh(np.corrcoef(repeated.T))[::-1])
    assert table(result, "scores").loc["s3", "status"] == "zero weight"
    assert np.isfinite(result.analysis.scores([0])).all()


def test_rows_are_filtered_by_group():
    result = example_study("iris", keep=[("Species", "setosa")])
    frame = pd.read_csv(result.inputs.data.path)
    setosa = frame[frame["Species"] == "setosa"][list(result.analysis.fit.variables)]
    assert eigenvalues(result) == approx(np.linalg.eigvalsh(setosa.corr())[::-1])


@pytest.mark.parametrize(
    ("incomplete", "treatment", "used"), [(5, "drop", 95), (6, "iterative", 100)]
)
def test_auto_drops_at_most_a_twentieth_of_the_rows(tmp_path, incomplete, treatment, used):
    frame = factors(100, 6)
    frame.iloc[:incomplete, 2] = np.nan
    fit = study(tmp_path, frame).analysis.fit
    assert (fit.missing_treatment, fit.rows.fitted.sum()) == (treatment, used)


def test_auto_sets_aside_what_is_mostly_empty_until_told_not_to(tmp_path):
    frame = factors(100, 6)
    frame.iloc[:70, 5] = np.nan
    frame.iloc[99, :4] = np.nan
    result = study(tmp_path, frame)
    assert (len(result.analysis.fit.variables), result.analysis.fit.rows.fitted.sum()) == (5, 99)
    (fix,) = next(notice.fixes for notice in result.notices if "v6" in notice.text)
    assert "v6" in revise(result, result.inputs, fix.changes).analysis.fit.variables


@pytest.mark.parametrize(("choice", "stand_in"), [("half-limit", 0.4), ("half-minimum", 2.0)])
def test_values_below_a_limit_get_the_chosen_stand_in(tmp_path, choice, stand_in):
    text = TABLE_B.replace("s1,2,1", "s1,2,<0.8")
    assert "not missing at random" in notices(study(tmp_path, text, below_limit="missing"))
    assert table(study(tmp_path, text, below_limit=choice), "prepared").loc["s1", "b"] == stand_in


def test_a_matrix_gives_the_tables_that_need_no_rows(tmp_path):
    matrix = pd.read_csv(saved(tmp_path, TABLE_B).path, index_col=0).cov()
    result = study(tmp_path, matrix.to_csv())
    assert eigenvalues(result) == close(B_EIGENVALUES)
    assert table(result, "eigenvectors")["PC1"].tolist() == close([0.613331, 0.622588, -0.486014])
    with pytest.raises(InputError, match="matrix"):
        table(result, "scores")


def test_a_change_of_components_or_signs_never_refits(tmp_path, monkeypatch):
    inputs = Inputs(saved(tmp_path, factors(50, 8)))
    first = run(inputs)
    monkeypatch.setattr(fitting, "fit_model", None)
    changes = {"components": 5, "rotation": "promax", "flip": [2], "convention": "spss"}
    assert (
        run(inputs, Settings().changed(changes), cache=first.cache).analysis.fit
        is first.analysis.fit
    )


def test_a_partial_fit_grows_when_more_components_are_asked_for(tmp_path):
    frame = factors(80, 40)
    result = study(tmp_path, frame, method="truncated", components=25)
    assert eigenvalues(result) == approx(np.linalg.eigvalsh(frame.corr())[::-1][:25])


@pytest.mark.parametrize("rotation", ["none", "varimax", "promax"])
def test_a_flip_reverses_one_component_everywhere(rotation):
    plain, flipped = (example_study("wine", rotation=rotation, flip=f).analysis for f in ([], [2]))
    signs = np.array([1, -1, 1])
    assert flipped.scores(range(3)) == approx(plain.scores(range(3)) * signs)
    assert flipped.loadings[:, :3] == approx(plain.loadings[:, :3] * signs)
    assert flipped.correlations[:, :3] == approx(plain.correlations[:, :3] * signs)


def test_a_refit_keeps_the_orientation_and_records_it(tmp_path):
    # Without its last row, this table's largest entry of PC1 is one of the opposite sign.
    rng = np.random.default_rng(0)
    common = rng.normal(size=30)
    frame = pd.DataFrame({"a": common, "b": -1.05 * common + rng.normal(size=30) / 50})
    frame.loc[30] = [6, -3]
    before = study(tmp_path, frame, scaling="center")
    alone = study(tmp_path, frame, scaling="center", exclude=[31])
    after = revise(before, before.inputs, {"exclude": [31]})
    assert before.analysis.loadings[0, 0] > 0 > alone.analysis.loadings[0, 0]
    assert after.analysis.loadings[0, 0] > 0
    assert 1 in after.settings.result.flip


def test_turning_the_table_forgets_choices_about_its_old_columns(tmp_path):
    before = study(tmp_path, TABLE_B, roles=[("c", "ignored")], exclude=[6], colour_by="a")
    after = revise(before, before.inputs, {"samples_in": "columns"})
    assert after.analysis.fit.variables == ("s1", "s2", "s3", "s4", "s5", "s6")


def test_a_partial_fit_grows_to_the_variance_asked_for_and_owns_up_to_a_cap(tmp_path):
    frame = factors(200, 60, strengths=(0.5, 0.4))
    shares = np.cumsum(np.linalg.eigvalsh(frame.corr())[::-1]) / 60
    result = study(tmp_path, frame, method="truncated", variance=95)
    assert result.analysis.n_components == np.searchsorted(shares, 0.95) + 1 > 20
    rules = table(study(tmp_path, frame, method="truncated"), "retention")
    assert rules.loc["Cumulative 80%", "meaning"].startswith("Or more: only 20")


def test_filling_gaps_does_not_make_a_component_out_of_noise(tmp_path):
    rng = np.random.default_rng(0)
    noise = pd.DataFrame(rng.normal(size=(100, 30))).add_prefix("v")
    result = study(tmp_path, noise.mask(rng.random(noise.shape) < 0.2))
    assert "No component stands out" in notices(result)
    assert result.analysis.fit.missing_treatment == "mean"


@pytest.mark.parametrize(("n", "p"), [(500, 10), (40, 500)])
def test_gaps_in_the_fitted_rows_do_not_make_new_rows_cry_wolf(tmp_path, n, p):
    rates = []
    for seed in range(5):
        rows = factors(n + 200, p, seed).round(3)
        gappy = rows[:n].mask(np.random.default_rng(seed).random((n, p)) < 0.15)
        found = table(study(tmp_path, gappy, new_rows=rows[n:], components=2), "diagnostics")[n:]
        rates.append((found["q"] > found["q_limit"]).mean())
    assert 0.01 < np.mean(rates) < 0.1


def test_a_new_row_that_breaks_an_exact_relation_is_an_alarm(tmp_path):
    text = with_column(TABLE_B, "d", [3, 9, 9, 13, 17, 18])
    result = study(tmp_path, text, new_rows="a,b,c,d\n6,5,5,11\n6,5,5,12\n", components=3)
    assert table(result, "diagnostics")["outlier"].tolist()[6:] == [False, True]


def test_one_new_row_that_cannot_be_prepared_costs_only_itself(tmp_path):
    result = study(tmp_path, TABLE_B, new_rows="a,b,c\n6,-5,5\n2,1,9\n", transform=["log"])
    scores = result.analysis.scores([0])[:, 0]
    assert np.isnan(scores[6]) and scores[7] == approx(scores[0])
    assert "(logarithm) have no scores: 1." in notices(result)


def test_a_chosen_decimal_mark_holds_for_new_rows_too(tmp_path):
    text = 'a,b\n"1,250",3\n"2,500",1\n"4,100",8\n'
    for mark, value in (("point", 1250), ("comma", 1.25)):
        result = study(tmp_path, text, new_rows=text, decimal=mark)
        assert table(result, "prepared")["a"].tolist()[::3] == [value, value]


def test_weights_count_in_eta_squared_as_they_do_in_r(tmp_path):
    frame = factors(40, 4)
    frame["side"] = (frame["v1"] > 0).astype(int)
    frame["name"] = frame["side"].map({0: "left", 1: "right"})
    frame["w"] = np.random.default_rng(0).uniform(0.1, 5, 40)
    roles = [("side", "supplementary"), ("name", "group"), ("w", "weight")]
    found = table(study(tmp_path, frame, roles=roles), "associations")["PC1"]
    assert found["name"] == approx(found["side"] ** 2)


def test_a_guessed_missing_code_holds_for_a_lone_new_row(tmp_path):
    frame = factors(80, 4).round(2) + 50
    frame.iloc[:5, :2] = -999
    result = study(tmp_path, frame, new_rows="v1,v2,v3,v4\n-999,50,51,49\n")
    assert table(result, "scores")["status"].iloc[-1] == "new, gaps filled"


def test_a_run_of_alarms_is_not_broken_by_rows_left_out(tmp_path):
    frame = factors(400, 5)
    frame.iloc[100:112] += [30, -30, 30, 30, -30]
    result = study(tmp_path, frame, method="robust", exclude=[106], confidence=0.999)
    words = "A change begins at row 101: 100% of the rows up to row 112 are beyond a limit"
    assert words in alarm_count(result.analysis)


def aged(n=60):
    return factors(n, 4).assign(age=np.arange(n) % 30 + 0.5, g=np.resize(["a", "b"], n))


def test_conditions_choose_the_rows_that_are_fitted(tmp_path):
    frame = aged()
    frame.loc[12, "age"] = np.nan
    found = study(tmp_path, frame, where=["age >= 10.5", "age<20"], roles=[["age", "ignored"]])
    chosen = frame.query("10.5 <= age < 20").iloc[:, :4]
    assert found.analysis.model.eigenvalues == approx(np.linalg.eigvalsh(chosen.corr())[::-1])
    assert "whose age was at least 10.5 were fitted" in methods_paragraph(found)


@pytest.mark.parametrize(
    "condition, words", [("age", "A condition is"), ("g > 1", "holds text"), ("aeg > 1", "'age'")]
)
def test_a_mistaken_condition_is_named(tmp_path, condition, words):
    with pytest.raises(InputError, match=words):
        study(tmp_path, aged(), where=[condition])


def test_choices_follow_a_renamed_column(tmp_path):
    frame = aged().assign(h=np.repeat(["x", "y"], 30))
    first, _, third = frame.columns[:3]
    current = study(
        tmp_path,
        frame,
        variables=[f"{first}..{third}"],
        where=["age > 5"],
        cross=[["g", "h"]],
        keep=[["g × h", "a, x"]],
        group_colours=[["g:a", "#ff0000"]],
    )
    rows = current.analysis.fit.rows.fitted
    for old in ("g", "age", first):
        changes = column_renamed(current.settings, current.analysis.fit.dataset, old, f"my {old}")
        current = revise(current, current.inputs, changes)
    assert len(current.analysis.fit.variables) == 3
    assert (current.analysis.fit.rows.fitted == rows).all()
    assert current.settings.display.group_colours == (("my g:a", "#ff0000"),)


def test_a_style_follows_a_renamed_level(tmp_path):
    before = study(tmp_path, aged(), group_colours=[["g:a", "#ff0000"]])
    changes = level_renamed(before.settings, before.analysis.fit.dataset, "g", "a", "c")
    after = revise(before, before.inputs, changes)
    assert after.settings.display.group_colours == (("g:c", "#ff0000"),)


def test_a_change_of_kind_gives_the_signs_of_a_fresh_start(tmp_path):
    frame = (factors(200, 1).to_numpy() * [-3, 1, 1, 1] + factors(200, 4, 1) / 3).round(2)
    before = study(tmp_path, frame, kind="measurements", components=1)
    after = revise(before, before.inputs, {"kind": "questionnaire"})
    assert np.sign(before.analysis.loadings[:, 0]).tolist() == [1, -1, -1, -1]
    assert np.sign(after.analysis.loadings[:, 0]).tolist() == [-1, 1, 1, 1]


def test_the_methods_name_only_the_tests_that_apply(tmp_path):
    frame = aged()
    assert "Groups were compared" in methods_paragraph(study(tmp_path, frame))
    alone = study(tmp_path, frame, keep=[["g", "a"]], roles=[["age", "supplementary"]])
    text = methods_paragraph(alone)
    assert "Pearson's" in text and "one-way" not in text and "Groups were compared" not in text


def test_a_condition_on_ordered_doses_compares_the_doses(tmp_path):
    frame = aged().assign(dose=np.resize([0, 5, 10, 50], 60))
    found = study(tmp_path, frame, where=["dose > 2"], level_order=[["dose", "0|5|10|50"]])
    assert found.analysis.fit.rows.fitted.sum() == 45


def test_zeros_far_below_the_measurements_are_questioned(tmp_path):
    frame = (factors(80, 4) + 100).round(1)
    assert not any("not measured" in it.text for it in study(tmp_path, frame).notices)
    frame.iloc[:20, 0] = 0
    before = study(tmp_path, frame)
    (notice,) = (it for it in before.notices if "not measured" in it.text)
    assert revise(before, before.inputs, notice.fixes[0].changes).analysis.fit.missing_cells == 20


def test_groups_too_small_to_outline_are_not_said_to_be(tmp_path):
    frame = factors(12, 4).assign(g=np.repeat(list("abcdef"), 2))
    assert "outlined" not in methods_paragraph(study(tmp_path, frame))
