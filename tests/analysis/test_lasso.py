import numpy as np

from pca_analysis.views.lasso import inside_polygon


def test_concave_lasso():
    notched = np.array([[0, 0], [4, 0], [4, 4], [2, 1], [0, 4]], dtype=float)
    x, y = np.array([[2, 3], [0.5, 2], [1, 1], [5, 1], [np.nan, 1]]).T
    assert inside_polygon(x, y, notched).tolist() == [False, True, True, False, False]
