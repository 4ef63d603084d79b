"""Sparse tables beside scikit-learn, and Dask arrays beside dask-ml."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import scipy.sparse
from sklearn import decomposition

import pca_workbench

from .inputs import numbers
from .measuring import METHOD, Options, Run, Shape, race, relative_error, timed
from .reporting import Row, agreement, at_least, duration, table

_FILLED, _TOPICS = 0.05, 20


def sparse(options: Options) -> Iterator[str]:
    rows = []
    for shape in (options.shape(100_000, 2000), options.shape(20_000, 20_000)):
        if options.wants(str(shape)):
            peer = decomposition.PCA(30, svd_solver="arpack", random_state=0)
            rows.append(_against(peer, _counts(shape), f"{shape}", 2))
    yield f"30 centred components of counts that are {_FILLED:.0%} filled. {METHOD}"
    yield table(rows)


def parts(options: Options) -> Iterator[str]:
    import dask.array
    import dask_ml.decomposition

    shape = options.shape(4_000_000, 100)
    exact = np.linalg.eigvalsh(np.cov(whole := numbers(shape), rowvar=False))[:-11:-1]
    X = dask.array.from_array(whole, (max(shape.rows // 40, 200), -1), name=False)
    peer = dask_ml.decomposition.PCA(10, random_state=0)
    yield f"10 centred components of a Dask array in memory. dask-ml's are approximate. {METHOD}"
    yield table([_against(peer, X, str(shape), 3, exact)])


def _counts(shape: Shape) -> Any:
    """Each row is of one topic, which raises the counts in some of the columns."""
    random = np.random.default_rng(0)
    X: Any = scipy.sparse.random_array(
        (shape.rows, shape.columns), density=_FILLED, format="coo", rng=random
    )
    rates = random.lognormal(0, 1, (_TOPICS, shape.columns))
    X.data = 1.0 + random.poisson(rates[X.row % _TOPICS, X.col])
    return X.tocsr()


def _against(peer: Any, X: Any, name: str, target: float, exact: Any = None) -> Row:
    """Without the `exact` eigenvalues, the peer's are taken to be so."""
    own = pca_workbench.PCA(peer.n_components, scaling="center")
    ours, theirs = race({"ours": partial(_fit, own, X), "peer": partial(_fit, peer, X)}).values()
    exact = theirs.answer if exact is None else exact
    return {
        "Table": name,
        "Ours": duration(ours.seconds),
        "Peer": duration(theirs.seconds),
        "Ratio": at_least(theirs.seconds / ours.seconds, target),
        "Eigenvalues": agreement(relative_error(ours.answer, exact), 1e-8),
        "The peer's error": f"{relative_error(theirs.answer, exact):.0e}",
    }


def _fit(estimator: Any, X: Any) -> Run:
    return timed(lambda: np.asarray(estimator.fit(X).explained_variance_))
