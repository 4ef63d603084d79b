"""The fitted rows, saved again in another way, must get their own scores back."""

import numpy as np
import pandas as pd
import pytest

from pca_analysis.exports import write_output
from pca_analysis.study.pipeline import run
from pca_analysis.tables import build_table
from pca_core.errors import InputError
from tests.analysis.exports.studies import source, study_of

RANDOM = np.random.default_rng(2)
FRAME = pd.DataFrame(RANDOM.normal(1000, 90, (30, 12)).round(), columns=1000.0 + 2 * np.arange(12))


@pytest.fixture
def scored(tmp_path):
    def scored(fitted, new):
        study = study_of(source(tmp_path / "fitted.csv", fitted))
        write_output(study, tmp_path / "model.json", None)
        applied = study_of(source(tmp_path / "new.csv", new), model=source(tmp_path / "model.json"))
        return study, applied

    return scored


def said(study):
    return " ".join(notice.text for notice in study.notices)


@pytest.mark.parametrize(
    "new",
    [
        FRAME[:3].rename(columns=int).to_csv(index=False),
        FRAME[:3]
        .rename(columns=lambda it: f"{it:.0f},0")
        .to_csv(index=False, sep=";", decimal=","),
        FRAME[:3].sample(frac=1, axis=1, random_state=0).to_csv(index=False),
        FRAME[:3].map("{:,.0f}".format).to_csv(index=False, sep="\t"),
    ],
    ids=["whole names", "names with commas", "shuffled", "thousands or decimals"],
)
def test_the_model_settles_how_new_rows_are_read(scored, new):
    study, applied = scored(FRAME.to_csv(index=False), new)
    own, again = (build_table(it.analysis, "scores").PC1.to_numpy() for it in (study, applied))
    np.testing.assert_allclose(again, own[:3])
    assert "two ways" not in said(applied)


def test_a_chosen_decimal_mark_is_not_forced_on_new_rows(tmp_path):
    frame = (FRAME / 1000).rename(columns="v{}".format)
    data = source(
        tmp_path / "de.csv", frame.to_csv(index=False, sep=";", decimal=",", float_format="%.3f")
    )
    new = source(tmp_path / "en.csv", frame[:3].to_csv(index=False, float_format="%.3f"))
    scores = build_table(study_of(data, None, new, decimal="comma").analysis, "scores").PC1
    np.testing.assert_allclose(scores.iloc[30:], scores.iloc[:3])


@pytest.mark.parametrize("label", [lambda row: row + 1, "s{}".format])
def test_a_column_in_front_does_not_shift_a_file_without_a_header(scored, label):
    with pytest.raises(InputError, match="matched by position"):
        scored(FRAME.to_csv(index=False, header=False), FRAME.rename(label).to_csv(header=False))


def test_new_values_below_a_limit_stay_below_it(scored):
    new = FRAME[:3].astype(object)
    new.iloc[0, 0] = "<5"
    applied = scored(FRAME.to_csv(), new.to_csv())[1]
    assert 0 < build_table(applied.analysis, "prepared").iloc[0, 0] < 5
    assert "1 value below a detection limit" in said(applied)


@pytest.mark.parametrize("change", [{"components": 5}, {"confidence": 0.5}, {"scaling": "center"}])
def test_a_saved_model_refuses_what_it_cannot_change(scored, change):
    _, applied = scored(FRAME.to_csv(), FRAME[:3].to_csv())
    with pytest.raises(InputError, match="A saved model fixes"):
        run(applied.inputs, applied.settings.changed(change))


def test_a_share_of_variance_replaces_a_number_of_components(scored):
    study, _ = scored(FRAME.to_csv(), FRAME[:3].to_csv())
    settings = study.settings.changed({"components": 5}).changed({"variance": 1})
    assert run(study.inputs, settings).analysis.n_components == 1
    with pytest.raises(InputError, match="not both"):
        settings.changed({"components": 3, "variance": 50})


def test_a_number_within_a_name_is_no_wavelength(scored):
    frame = FRAME.iloc[:, :4].set_axis(["A1", "A2", "R1", "R2"], axis=1)
    assert "lacks A2" in said(scored(frame.to_csv(), frame.drop(columns="A2").to_csv())[1])


def test_names_match_whatever_their_case_and_spacing(scored):
    frame = FRAME.iloc[:, :3].set_axis(["Oil content", "pH", "Größe"], axis=1)
    new = frame[:3].set_axis(["oil_content", " PH ", "GRÖSSE"], axis=1)
    study, applied = scored(frame.to_csv(), new.to_csv())
    np.testing.assert_allclose(applied.analysis.scores([0]), study.analysis.scores([0])[:3])


def test_names_that_differ_only_in_case_are_not_guessed_at(scored):
    frame = FRAME.iloc[:, :5].set_axis(["Co", "CO", "a", "b", "c"], axis=1)
    new = frame.drop(columns="Co").rename(columns={"CO": "co"})
    assert "lacks Co and CO" in said(scored(frame.to_csv(), new.to_csv())[1])


def test_a_model_remembers_its_id_column_and_another_can_be_chosen(scored):
    frame = FRAME.iloc[:6, :3].set_axis(list("abc"), axis=1)
    frame.insert(0, "Plant", ["Ash", "Elm", "Fir", "Oak", "Yew", "Box"])
    frame["Finder"] = ["ab", "cd", "ef", "gh", "ij", "kl"]
    _, applied = scored(frame.to_csv(index=False), frame.iloc[:, ::-1].to_csv(index=False))
    assert build_table(applied.analysis, "scores").index.tolist() == frame["Plant"].tolist()
    other = run(applied.inputs, applied.settings.changed({"roles": [["Finder", "id"]]}))
    assert build_table(other.analysis, "scores").index.tolist() == frame["Finder"].tolist()
    with pytest.raises(InputError, match="fixes the variables"):
        run(applied.inputs, applied.settings.changed({"roles": [["a", "ignored"]]}))


def test_a_total_under_new_rows_is_not_scored(scored):
    frame = FRAME.rename("s{}".format)
    _, applied = scored(frame.to_csv(), pd.concat([frame[:5], frame[:5].agg(["sum"])]).to_csv())
    assert len(build_table(applied.analysis, "scores")) == 5
