"""Kinds of data and their steps, against edgeR, vegan, pls and psych (tests/reference/kinds.R)."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import pca_workbench as pw
from pca_analysis.exports.methods import methods_paragraph
from pca_analysis.model.labels import colour_values
from pca_analysis.results.retention import parallel_analysis
from pca_analysis.results.summary import finding
from pca_analysis.study.revision import revise
from tests.studies import FROM_R, factors, notices, study, table


def sequenced(n_genes=3000, seed=0):
    """Eight samples of very different depth, every second one treated."""
    random = np.random.default_rng(seed)
    effect = random.normal(size=n_genes) * (random.random(n_genes) < 0.05)
    means = np.exp(random.normal(4, 2, n_genes) + np.outer(np.arange(8) % 2, effect))
    means *= np.array([1, 1, 3, 3, 0.4, 0.4, 2, 2])[:, None]
    counts = random.negative_binomial(30, 30 / (30 + means))
    return pd.DataFrame(counts, columns=[f"ENSG{j:05}" for j in range(n_genes)])


def likeness(first, second):
    return abs(np.corrcoef(first, second)[0, 1])


def test_counts_give_the_picture_of_edger():
    counts = np.array(FROM_R["counts"])
    assert likeness(pw.fit(counts, kind="counts").scores["PC1"], FROM_R["count_scores"]) > 0.99
    prepared = pw.fit(counts, transform="size-factors").table("prepared")["V1"]
    ratios = counts[:, 0] / prepared / FROM_R["size_factors"]
    assert ratios.to_numpy() == approx(ratios.iloc[0], rel=1e-4)


def test_airway_shows_the_treatment(shared_files):
    result = pw.fit(shared_files / "airway_counts.csv.gz")
    first = [-24.73, 12.64, -12.16, 26.25, -26.27, 8.73, -13.16, 28.70]
    second = [-12.29, -1.87, -8.53, 1.09, 24.91, 36.15, -25.29, -14.16]
    assert likeness(result.scores["PC1"], first) > 0.99
    assert likeness(result.scores["PC2"], second) > 0.99
    assert {notice.level for notice in result.notices} == {"info"}


def test_counts_are_recognised_and_one_setting_undoes_it(tmp_path):
    guessed = study(tmp_path, sequenced())
    assert "500 variables, treated as sequencing counts" in finding(guessed.analysis)
    assert likeness(table(guessed, "scores")["PC1"], np.arange(8) % 2) > 0.98
    assert "size factor" in methods_paragraph(guessed)
    plain = revise(guessed, guessed.inputs, {"kind": "measurements"})
    assert "standardised" in finding(plain.analysis)
    assert "PC1 merely follows the rows' totals" in notices(plain)


def test_a_chosen_scaling_or_step_wins(tmp_path):
    own = study(tmp_path, sequenced(), transform=["log2"])
    assert (own.analysis.fit.settings.kind, own.analysis.model.scaling) == (
        "measurements",
        "standardize",
    )
    both = study(
        tmp_path, sequenced(), kind="counts", transform=["none"], most_variable=0, least_count=0
    )
    assert both.analysis.model.total_variance == approx(sequenced().var().sum())
    # In the page, a guessed kind keeps the rest of its preset.
    guessed = study(tmp_path, sequenced())
    fit = revise(guessed, guessed.inputs, {"scaling": "pareto"}).analysis.fit
    assert (fit.model.scaling, len(fit.variables)) == ("pareto", 500)


@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(0).integers(0, 3, (40, 2000)),  # genotypes
        np.random.default_rng(0).integers(1, 6, (200, 30)),  # ratings
        np.random.default_rng(0).integers(0, 256, (20, 4096)),  # pixels
        np.random.default_rng(0).normal(8, 2, (12, 3000)),  # logged already
        np.random.default_rng(0).lognormal(np.linspace(0, 20, 40), 1, (150, 40)),  # mixed units
    ],
)
def test_ordinary_tables_stay_measurements(values):
    assert pw.fit(values).study.analysis.fit.settings.kind == "measurements"


def test_species_match_vegan():
    result = pw.fit(np.array(FROM_R["species"]), kind="species", components=4)
    assert result.variance["eigenvalue"].tolist() == approx(FROM_R["species_eigenvalues"][:4])


def test_scatter_correction_matches_pls():
    prepared = pw.fit(np.array(FROM_R["spectra"]), transform="msc").table("prepared")
    assert prepared.iloc[:, :-1].to_numpy() == approx(np.array(FROM_R["msc"]))


def test_undetected_intensities_stay_low_and_loading_is_taken_out():
    random = np.random.default_rng(1)
    logs = random.normal(15, 2, 400) + random.normal(0, 0.2, (10, 400))
    logs[5:, :40] += 1
    whole = np.exp(logs + random.normal(0, 0.7, (10, 1)))
    result = pw.fit(np.where(whole < np.quantile(whole, 0.15), 0, whole))
    assert "treated as intensities" in repr(result)
    assert likeness(result.scores["PC1"], np.arange(10) >= 5) > 0.95


def test_centring_within_batches_is_a_difference_from_their_means():
    frame = factors(30, 5).assign(batch=list("abc") * 10)
    frame.iloc[::3, :5] += 20
    result = pw.fit(frame, center_within="batch", scaling="center", components=2)
    residuals = frame.iloc[:, :5] - frame.groupby("batch").transform("mean")
    assert result.variance["eigenvalue"].tolist() == approx(
        np.linalg.eigvalsh(residuals.cov())[:-3:-1]
    )
    new = frame.head(2).assign(batch=["a", "z"])
    with pytest.warns(UserWarning) as said:
        scores = result.project(new)
    assert "has no means for z" in str(said[0].message)
    assert scores.iloc[0].tolist() == approx(result.scores.iloc[0].tolist())
    assert scores.iloc[1].isna().all()


def test_noise_centred_within_pairs_keeps_no_component():
    def kept(seed):
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(12, 200)))
        result = pw.fit(frame.assign(donor=list("abcdef") * 2), center_within="donor")
        return parallel_analysis(result.study.analysis.fit).keep > 0

    assert sum(map(kept, range(20))) <= 3


@pytest.mark.parametrize(
    "settings",
    [
        {"kind": "counts"},
        {"kind": "intensities"},
        {"kind": "species"},
        {"kind": "composition"},
        {"transform": ["log2", "msc"], "center_within": "batch", "most_variable": 50},
    ],
    ids=str,
)
def test_a_saved_model_and_project_repeat_the_scores(settings, tmp_path):
    frame = sequenced(300).assign(batch=list("aaaabbbb"))
    result = pw.fit(frame, **settings)
    result.save(tmp_path / "model.json")
    result.save(tmp_path / "study.pca")
    again = pw.load(tmp_path / "model.json").project(frame.iloc[2:5, ::-1])
    assert again.to_numpy() == approx(result.scores.iloc[2:5].to_numpy())
    assert pw.load(tmp_path / "study.pca").scores.to_numpy() == approx(result.scores.to_numpy())


def test_symbols_label_the_genes_and_any_gene_colours(tmp_path):
    genes = sequenced().T.set_axis([f"sample {it}" for it in "ABCDEFGH"], axis=1)
    genes.insert(0, "symbol", [f"GENE{j}" for j in range(len(genes))])
    result = study(tmp_path, genes.reset_index(names="gene_id"), colour_by="gene7")
    fit = result.analysis.fit
    assert result.analysis.variable_labels[0] == f"GENE{int(fit.variables[0][4:])}"
    assert result.settings.display.colour_by == "ENSG00007"
    richest = genes.iloc[:, 1:].min(axis=1).idxmax()
    assert np.ptp(colour_values(fit, richest)) < 1.5 < np.ptp(np.log2(sequenced()[richest]))


def test_oblimin_matches_gparotation():
    ours = pw.fit(
        pd.DataFrame(FROM_R["mtcars"]), variables="mpg..carb", components=3, rotation="oblimin"
    )
    theirs = np.array(FROM_R["oblimin"])
    for column in ours.loadings.to_numpy().T:
        assert min(abs(abs(column) - abs(other)).max() for other in theirs.T) < 1e-5


def test_reliability_matches_psych_and_names_the_reversed_item():
    items = pd.DataFrame(FROM_R["mtcars"])[["mpg", "disp", "hp", "wt"]]
    found = pw.fit(items, components=1).table("reliability")
    assert found["reversed"].tolist() == [True, False, False, False]
    assert found["alpha"].tolist() == approx([FROM_R["alpha"]] * 4)
    assert found["alpha_without"].tolist() == approx(FROM_R["alpha_without"])
    assert found["item_rest"].tolist() == approx(FROM_R["item_rest"])


def test_the_five_scales_of_bfi(shared_files):
    settings = {"variables": "A1..O5", "missing": "drop", "components": 5, "rotation": "oblimin"}
    alphas = pw.fit(shared_files / "bfi.csv", **settings).table("reliability")["alpha"]
    expected = {"A": 0.7158485, "C": 0.7372948, "E": 0.7651224, "N": 0.8169469, "O": 0.6078018}
    assert alphas.to_dict() == approx({item: expected[item[0]] for item in alphas.index})


def test_a_name_reaches_tables_and_plots_and_follows_its_component(tmp_path):
    frame = factors(200, 9, strengths=(4, 3, 2))
    result = pw.fit(frame, components=3, component_names={"PC2": "<b>Size"})
    assert list(result.table("loadings")) == list(result.scores) == ["PC1", "<b>Size", "PC3"]
    assert result.plot("biplot", x="PC2").layout.xaxis.title.text.startswith("&lt;b&gt;Size (")
    named = result.study
    assert revise(named, named.inputs, {"components": 2}).analysis.kept_names[1] == "<b>Size"
    other = revise(named, named.inputs, {"variables": ["v1", "v2"]})
    assert len(other.settings.result.component_names) <= 1
    with pytest.raises(pw.InputError, match="no RC1 to name"):
        pw.fit(frame, component_names={"RC1": "Size"})


def test_counts_are_known_despite_a_failed_library():
    random = np.random.default_rng(1)
    depths = np.array([1, 1.2, 0.8, 0.001, 1, 1.1])[:, None]
    counts = random.poisson(depths * np.exp(random.normal(3, 2, 3000)))
    assert pw.fit(counts).study.analysis.fit.recipe.kind == "counts"


def test_counting_noise_at_unequal_depths_is_not_taken_for_components(tmp_path):
    random = np.random.default_rng(1)
    means = np.exp(random.normal(3, 1.8, 2000) + random.normal(0, 0.5, (40, 1)))
    noise = pd.DataFrame(random.poisson(means)).add_prefix("g")
    # One may remain, since the logarithm of a small count depends a little on the depth.
    assert parallel_analysis(study(tmp_path, noise, kind="counts").analysis.fit).keep <= 1
    effects = np.exp(random.normal(size=(4, 2000)) * (random.random((4, 2000)) < 0.2))
    grouped = pd.DataFrame(random.poisson(means * effects[np.arange(40) % 4])).add_prefix("g")
    assert parallel_analysis(study(tmp_path, grouped, kind="counts").analysis.fit).keep == 3


def test_a_scales_score_rises_with_most_of_its_items(tmp_path):
    random = np.random.default_rng(0)
    traits = random.normal(size=(300, 2))
    keys = np.array([-2, 1, 1, 1])  # the strongest item is the reversed one
    items = np.hstack([traits[:, :1] * keys, traits[:, 1:] * [1, 1, 1]]) + random.normal(
        size=(300, 7)
    )
    frame = pd.DataFrame(items).add_prefix("q")
    result = pw.fit(frame, kind="questionnaire", components=2, rotation="varimax")
    scores = result.scores.iloc[:, :2]
    assert np.corrcoef(scores.iloc[:, 0], traits[:, 0])[0, 1] > 0.8
    result.save(tmp_path / "model.json")
    assert pw.load(tmp_path / "model.json").project(frame).iloc[:, :2].to_numpy() == approx(
        scores.to_numpy()
    )


def test_a_blank_is_named(tmp_path):
    values = np.exp(np.random.default_rng(0).normal(10, 1, (8, 300)))
    values[2, 20:] = 0
    frame = pd.DataFrame(values).add_prefix("m")
    assert "detected in row 3. That suggests a blank" in notices(
        study(tmp_path, frame, kind="intensities")
    )
    assert "blank" not in notices(study(tmp_path, frame.drop(index=2), kind="intensities"))


def test_centring_says_which_groups_it_removes_and_f_allows_for_it(tmp_path):
    values = np.random.default_rng(0).normal(size=(24, 3))
    batch, dose = np.arange(24) // 6, np.arange(24) % 2
    frame = pd.DataFrame(values, columns=["a", "b", "c"]).assign(
        batch=[f"b{it}" for it in batch],
        site=[f"s{it // 2}" for it in batch],
        dose=[f"d{it}" for it in dose],
    )
    centred = study(tmp_path, frame, center_within="batch", scaling="center")
    assert "removes every difference by site," in notices(centred)

    def residual(design):
        return np.sum((values - design @ np.linalg.lstsq(design, values)[0]) ** 2)

    without, whole = residual(np.eye(4)[batch]), residual(np.c_[np.eye(4)[batch], dose])
    tests = table(centred, "group-tests")
    assert tests.loc["dose", "f"] == approx((without - whole) / (whole / 19))
    assert np.isnan(tests.loc["site", "p"])


def test_mzmine_meets_its_sample_sheet_and_labels_by_mass(tmp_path):
    areas = np.exp(np.random.default_rng(0).normal(10, 1, (30, 6)))
    features = pd.DataFrame(areas, columns=[f"run{j}.mzML Peak area" for j in range(6)])
    features.insert(0, "row m/z", np.arange(30) + 100.25)
    features.insert(0, "row ID", np.arange(30) + 1)
    sheet = pd.DataFrame(
        {"filename": [f"run{j}.mzML" for j in range(5, -1, -1)], "diet": list("aaabbb")}
    )
    joined = study(tmp_path, features, sheet, label_by="row m/z").analysis
    assert list(joined.fit.dataset.text["diet"]) == list("bbbaaa")
    assert joined.variable_labels[0] == "100.25"
