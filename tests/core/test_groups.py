import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.cluster import hierarchy
from scipy.spatial import ConvexHull, Delaunay

from pca_analysis.results.inference import association_p
from pca_analysis.views.lasso import inside_polygon
from pca_core import groups
from pca_core.fitting import fit
from tests.core.simulated import CARS, REFERENCE


def test_moments_skip_ungrouped_rows_and_mark_small_groups():
    points = np.random.default_rng(0).normal(size=(9, 2)) + 1e8
    points[4] = np.nan
    found = groups.group_moments(points, np.array([0, 0, 0, 0, 0, -1, 1, 3, 3]), 4)
    assert found.counts.tolist() == [4, 1, 0, 2]
    assert_allclose(found.means[0], points[:4].mean(axis=0))
    assert_allclose(found.covariances[0], np.cov(points[:4].T))
    assert np.isnan(found.covariances[1:3]).all() and np.isnan(found.means[2]).all()


def test_ellipse_is_at_the_stated_distance():
    covariance = np.array([[4, 1.5], [1.5, 1]])
    offsets = groups.ellipse_outline(np.array([3.0, 1]), covariance, 6) - [3, 1]
    assert_allclose((offsets @ np.linalg.inv(covariance) * offsets).sum(axis=1), 6)
    assert_allclose(offsets[0], offsets[-1], atol=1e-12)


@pytest.mark.parametrize("decimals", [0, 12])
def test_hull_and_lasso_agree_with_qhull(decimals):
    rng = np.random.default_rng(0)
    points, probes = rng.normal(size=(500, 2)).round(decimals), 2 * rng.normal(size=(2000, 2))
    hull = groups.convex_hull(points)
    x, y = hull.T
    assert (x[:-1] @ y[1:] - x[1:] @ y[:-1]) / 2 == pytest.approx(ConvexHull(points).volume)
    inside = inside_polygon(*probes.T, hull)
    assert (inside == (Delaunay(points).find_simplex(probes) >= 0)).all()


def test_hull_of_a_line():
    line = np.array([[1.0, 1], [0, 0], [2, 2], [np.nan, 5]])
    assert groups.convex_hull(line).tolist() == [[0, 0], [2, 2], [0, 0]]


def test_eta_squared_agrees_with_r():
    scores = fit(CARS, n_components=3).scores
    found = groups.eta_squared(scores, 2 * np.array(REFERENCE["groups"]))
    assert_allclose(found.strength, REFERENCE["eta_squared"], atol=1e-6)
    assert (found.n_rows, found.degrees_of_freedom) == (32, 2)
    for codes in np.zeros(32, dtype=int), np.arange(32), np.full(32, -1):
        assert np.isnan(groups.eta_squared(scores, codes).strength).all()


def test_cluster_order_keeps_each_of_scipys_clusters_together():
    order = groups.cluster_order(np.corrcoef(CARS.T))
    assert sorted(order) == list(range(11))
    tree = hierarchy.linkage(CARS.T, "average", "correlation")
    for node in hierarchy.to_tree(tree, rd=True)[1]:
        assert np.ptp(np.argsort(order)[node.pre_order()]) == node.count - 1


def test_one_heavy_row_makes_no_false_difference():
    rng, weights = np.random.default_rng(0), np.append(100, np.ones(99))
    tests = (
        groups.eta_squared(rng.normal(size=(100, 1)), rng.integers(3, size=100), weights)
        for _ in range(500)
    )
    assert np.mean([association_p(test)[0] < 0.05 for test in tests]) < 0.07
