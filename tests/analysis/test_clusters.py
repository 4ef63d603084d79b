"""Clusters, the columns that are made in the app, and the alternatives to an analysis."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy.cluster import hierarchy
from scipy.spatial import procrustes

import pca_workbench as pw
from pca_analysis.preparation.made_columns import as_saved
from pca_analysis.results.stability import alternatives, stability_verdict
from pca_analysis.study.revision import revise
from pca_core import clusters
from tests.studies import FROM_R, example_study, factors, table


def blobs(n=90, count=3, seed=0):
    random = np.random.default_rng(seed)
    home = np.arange(n) % count
    values = 9 * np.eye(5)[home] + random.normal(size=(n, 5))
    return pd.DataFrame(values, columns=list("vwxyz")).assign(site=np.array(list("ABCDE"))[home])


def is_same_partition(first, second):
    return len(set(zip(first, second, strict=True))) == len(set(first)) == len(set(second))


def test_the_tree_is_scipys():
    points = np.random.default_rng(0).normal(size=(60, 3))
    tree, theirs = clusters.ward_tree(points, np.ones(60)), hierarchy.ward(points)
    assert np.sqrt(2 * tree.heights) == approx(theirs[:, 2])
    assert is_same_partition(tree.cut(5), hierarchy.fcluster(theirs, 5, "maxclust"))


def test_a_weight_counts_as_repeated_rows():
    points, weights = np.random.default_rng(1).normal(size=(20, 2)), np.arange(20) % 3 + 1
    repeated = hierarchy.ward(points.repeat(weights, axis=0))[-19:, 2]
    assert np.sqrt(2 * clusters.ward_tree(points, 1.0 * weights).heights) == approx(repeated)


def test_the_clusters_are_hcpcs():
    result = pw.fit(pd.DataFrame(FROM_R["mtcars"]), variables="mpg..carb", components=3, clusters=4)
    assert is_same_partition(result.table("clusters")["cluster"], FROM_R["clusters"])


@pytest.mark.parametrize(("n", "count"), [(40, 2), (90, 3), (200, 5), (6000, 4)])
def test_automatic_finds_the_number_and_describes_each(n, count):
    frame = blobs(n, count)
    result = pw.fit(frame, clusters="auto", scaling="center", components=max(count - 1, 2))
    found = result.table("clusters")["cluster"]
    assert is_same_partition(found, frame["site"])
    own = result.table("cluster-summaries").loc[found.iloc[0]]
    assert (own["rows"], own["high in"], own["often"]) == (n // count, "v", "site: A")
    means = result.table("cluster-profiles").loc["v"].set_index("cluster")["mean"]
    assert means.to_dict() == approx(frame["v"].groupby(found).mean().to_dict())


@pytest.mark.parametrize("draw", ["normal", "uniform", "lognormal"])
def test_noise_gives_no_clusters(draw):
    def found(seed):
        values = getattr(np.random.default_rng(seed), draw)(size=(30 + 10 * seed, 8))
        return pw.fit(values, clusters="auto").table("clusters")["cluster"].max() > 1

    assert sum(map(found, range(15))) <= 1


def test_clusters_are_a_column_like_any_other_but_get_no_test(tmp_path):
    result = pw.fit(blobs(), clusters=3, cross={"site": "cluster"}, new_rows=blobs(6, seed=1))
    assert result.table("group-tests").index.tolist() == ["site"]
    assert result.table("associations").index.tolist() == ["site"]
    handed = result.table("data-with-scores")
    assert list(handed)[:6] == list(blobs())
    assert is_same_partition(handed["cluster"], handed["site"])
    narrowed = pw.fit(blobs(), clusters=3, keep={"cluster": 2})
    assert (
        narrowed.study.analysis.fit.rows.fitted.tolist() == (handed["cluster"][:90] == "2").tolist()
    )
    narrowed.save(tmp_path / "study.pca")
    assert pw.load(tmp_path / "study.pca").scores.to_numpy() == approx(narrowed.scores.to_numpy())
    assert "Ward's method" in narrowed.methods


def test_choices_that_name_a_made_column_go_with_it():
    start = example_study("iris", clusters=3, keep=[("cluster", "3")], colour_by="cluster")
    fewer = revise(start, start.inputs, {"clusters": 2})
    assert (fewer.settings.model.keep, fewer.settings.display.colour_by) == ((), "cluster")
    assert revise(start, start.inputs, {"clusters": None}).settings.display.colour_by is None


def test_a_saved_selection_keeps_its_rows_when_others_leave():
    start = example_study("penguins")
    rows = as_saved(start.analysis.fit.dataset, np.array([10, 11]))
    saved = revise(start, start.inputs, {"+saved_rows": [("Mine", rows)]})
    shorter = table(revise(saved, saved.inputs, {"skip_rows": [2, 3]}), "scores")
    assert shorter.index[shorter["Selection"] == "Mine"].tolist() == ["P011", "P012"]


def test_agreement_is_scipys_procrustes():
    frame = factors(80, 6)
    result = pw.fit(frame, components=2)
    other = pw.fit(frame, components=2, scaling="center")
    disparity = procrustes(result.scores, other.scores)[2]
    assert result.table("stability").loc["Centred only", "agreement"] == approx(1 - disparity)


def test_a_picture_that_outliers_make_does_not_hold():
    frame = factors(100, 8, strengths=(3, 2))
    assert "holds under every" in stability_verdict(pw.fit(frame).study.analysis)
    frame.iloc[:3] = 60 * np.random.default_rng(0).normal(size=(3, 8))
    result = pw.fit(frame)
    assert "robust" in stability_verdict(result.study.analysis)
    (robust,) = [it for it in alternatives(result.study.analysis) if it.fix.label == "Robust"]
    adopted = revise(result.study, result.study.inputs, robust.fix.changes)
    assert adopted.analysis.model.method == "robust"


@pytest.mark.parametrize("shape", [(300, 4), (1000, 5), (100, 3)])
def test_yes_no_noise_has_no_clusters(shape):
    tables = (np.random.default_rng(seed).integers(0, 2, shape) for seed in range(10))
    counts = [pw.fit(it, clusters="auto").study.analysis.fit.clustering.count for it in tables]
    assert sum(count > 1 for count in counts) <= 1


def test_two_kinds_of_respondent_are_found_in_yes_no_answers():
    random = np.random.default_rng(0)
    answers = random.random((300, 12)) < np.repeat([[0.15], [0.85]], 150, axis=0)
    assert pw.fit(answers * 1.0, clusters="auto").study.analysis.fit.clustering.count == 2
