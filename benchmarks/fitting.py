"""`pca_core.fit` beside scikit-learn, and the memory that it takes."""

import statistics
import tracemalloc
from collections.abc import Iterator
from functools import partial
from itertools import chain, product

import numpy as np

import pca_core
from pca_core.arrays import Floats

from .inputs import cached, exact_eigenvalues, numbers
from .measuring import MEGABYTE, METHOD, Options, Run, Shape, race, relative_error, timed
from .reporting import Row, agreement, at_least, at_most, duration, table

COMPONENTS = 10
SHAPES = ((5_000, 30), (1_000_000, 50), (200, 50_000), (1_000, 20_000), (5_000, 5_000))
PRODUCT_BOUND = (100_000, 500)  # both sides spend their time in one matrix product
ORDERS = {"row-major": np.ascontiguousarray, "column-major": np.asfortranarray}


def fit(options: Options) -> Iterator[str]:
    rows = []
    ratios: dict[str, list[float]] = {}
    for size, spectrum, order in product((*SHAPES, PRODUCT_BOUND), ("decaying", "flat"), ORDERS):
        shape = options.shape(*size)
        if options.wants(name := f"{shape}, {spectrum}, {order}"):
            ratio, row = _compare(shape, spectrum, order, 1.5 if size == PRODUCT_BOUND else 2)
            rows.append({"Table": name, **row})
            if size in SHAPES:
                ratios.setdefault(spectrum, []).append(ratio)
    yield (
        f"Standardised, {COMPONENTS} components with scores, against StandardScaler and PCA. "
        f"{METHOD} The hand-picked solver is the quickest of those tried, with `copy=False`. An "
        "error is the largest relative one among the eigenvalues, against a full decomposition."
    )
    yield table(rows)
    for spectra, own in (ratios | {"all": list(chain(*ratios.values()))}).items():
        if own:
            yield (
                f"Geometric mean against the default for {spectra} spectra, leaving out "
                f"{options.shape(*PRODUCT_BOUND)}: {at_least(statistics.geometric_mean(own), 3)}."
            )


def memory(options: Options) -> Iterator[str]:
    rows = []
    for size, order in product(((1_000_000, 50), PRODUCT_BOUND), ORDERS):
        shape = options.shape(*size)
        if not options.wants(name := f"{shape}, {order}"):
            continue
        X = ORDERS[order](numbers(shape))
        tracemalloc.start()
        fitted = pca_core.fit(X, n_components=COMPONENTS)
        extra = (tracemalloc.get_traced_memory()[1] - fitted.scores.nbytes) / MEGABYTE
        tracemalloc.stop()
        rows.append(
            {
                "Table": name,
                "Input": f"{shape.megabytes:,.1f} MB",
                "Extra": f"{extra:,.1f} MB",
                "Extra ÷ input": at_most(extra / shape.megabytes, 0.25),
            }
        )
    yield "The peak of a fit's allocations beside the scores, by tracemalloc, which misses BLAS's."
    yield table(rows)


def _compare(shape: Shape, spectrum: str, order: str, target: float) -> tuple[float, Row]:
    X = ORDERS[order](numbers(shape, spectrum))
    name = f"eigenvalues-{spectrum}-{shape.rows}x{shape.columns}.npy"
    exact = np.load(cached(name, lambda path: np.save(path, exact_eigenvalues(X))))[:COMPONENTS]

    trials = {solver: _trial(X, solver) for solver in ("auto", *_solvers(shape))}
    best = min(_solvers(shape), key=trials.__getitem__)
    _ours(X)
    peers = {solver: partial(_theirs, X, solver) for solver in ("auto", best)}
    ours, default, picked = race({"ours": partial(_ours, X), **peers}, warm=True).values()
    ratio = default.seconds / ours.seconds
    return ratio, {
        "Ours": duration(ours.seconds),
        "Our error": agreement(relative_error(ours.answer, exact), 1e-8),
        "Default": duration(default.seconds),
        "Default's error": f"{relative_error(default.answer, exact):.0e}",
        "Against default": at_least(ratio, target),
        "Tried": ", ".join(f"**{s}**" if s == best else s for s in _solvers(shape)),
        "Picked's error": f"{relative_error(picked.answer, exact):.0e}",
        "Against picked": at_least(picked.seconds / ours.seconds, 1),
    }


def _solvers(shape: Shape) -> list[str]:
    """Leaves out those that cannot win and would take long."""
    n, p = shape.rows, shape.columns
    if n * p <= 1e6:
        return ["covariance_eigh", "arpack", "randomized", "full"]
    if n >= 10 * p:
        return ["covariance_eigh"]
    return ["arpack", "randomized", *(["full"] if n * p * min(n, p) <= 2e9 else [])]


def _trial(X: Floats, solver: str) -> float:
    """One run ranks a slow solver, but is too noisy for a quick one."""
    seconds = _theirs(X, solver).seconds
    return seconds if seconds > 0.1 else min(_theirs(X, solver).seconds for _ in range(5))


def _ours(X: Floats) -> Run:
    """Answers with the eigenvalues and the scores' variances, so that both are checked."""
    run = timed(lambda: pca_core.fit(X, n_components=COMPONENTS))
    return Run(run.seconds, [run.answer.eigenvalues, run.answer.scores.var(axis=0, ddof=1)])


def _theirs(X: Floats, solver: str) -> Run:
    from sklearn.decomposition import PCA
    from sklearn.preprocessing import StandardScaler

    pca = PCA(COMPONENTS, svd_solver=solver, copy=solver == "auto", random_state=0)
    run = timed(lambda: pca.fit_transform(StandardScaler().fit_transform(X)))
    # StandardScaler divides by n, and PCA by n - 1.
    return Run(run.seconds, pca.explained_variance_ * (len(X) - 1) / len(X))
