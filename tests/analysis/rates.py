"""How often each test, limit and interval errs on tables with nothing to find.

`python -m tests.analysis.rates` prints the table in docs/statistics.md.
"""

import sys
from collections import defaultdict
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import signal, spatial

from pca_analysis.data.dataset import Dataset
from pca_analysis.data.settings import ModelSettings, ResultSettings
from pca_analysis.model.fitting import fit_dataset
from pca_analysis.model.new_rows import with_dataset
from pca_analysis.results.analysis import analyse
from pca_analysis.results.outliers import find_change
from pca_analysis.results.retention import recommended_components
from pca_analysis.tables import build_table
from pca_analysis.views import VIEWS
from pca_analysis.views.scene import Scene

TRAITS = ("gaps", "weights", "skew", "robust", "dependent")
CONDITIONS = [
    traits
    for size in range(3)
    for traits in combinations(TRAITS, size)
    if traits != ("weights", "robust")  # refused
]
ROWS, NEW_ROWS, VARIABLES, FACTORS = 400, 400, 12, 3
LEVELS = pd.Index(["a", "b", "c"], dtype="str")


def causes(rng, traits, n, p):
    """Independent columns of mean 0 and variance 1."""
    values = rng.normal(size=(n + 200, p))
    if "dependent" in traits:
        values = signal.lfilter([(1 - 0.95**2) ** 0.5], [1, -0.95], values, axis=0)
    if "skew" in traits:
        values = (np.exp(values) - np.e**0.5) / (np.e**2 - np.e) ** 0.5
    return values[200:]


def dataset(rng, traits, values):
    """With a group and a number that have nothing to do with the values."""
    n, p = values.shape
    if "gaps" in traits:
        values = np.where(rng.random((n, p)) < 0.2, np.nan, values)
        values[: n // 3, : p // 4] = np.nan
    names = [f"v{j}" for j in range(p)]
    roles = dict.fromkeys(names, "variable") | {"x": "supplementary", "group": "group"}
    roles["w"] = "weight" if "weights" in traits else "ignored"
    return Dataset(
        "simulated",
        tuple(roles),
        (*names, "x", "w"),
        np.column_stack([values, rng.normal(size=n), rng.lognormal(size=n)]),
        {"group": pd.Categorical.from_codes(rng.integers(3, size=n), LEVELS)},
        roles,
    )


def fitted(rng, traits, values):
    settings = ModelSettings(method="robust" if "robust" in traits else "auto")
    return fit_dataset(dataset(rng, traits, values), settings)


def on_noise(rng, traits, shape):
    fit = fitted(rng, traits, causes(rng, traits, *shape))
    yield "Component kept", recommended_components(fit) > 0
    if shape[0] > shape[1]:
        adequacy = build_table(analyse(fit, ResultSettings()), "adequacy")["value"]
        yield "Bartlett", adequacy["Bartlett p"] < 0.05


def on_factors(rng, traits, shape):
    n, p = shape
    pattern = rng.normal(size=(FACTORS, p))
    old, new = (
        causes(rng, traits, rows, FACTORS) @ pattern + causes(rng, traits, rows, p)
        for rows in (n, NEW_ROWS)
    )
    fit = with_dataset(fitted(rng, traits, old), dataset(rng, traits, new))
    analysis = analyse(fit, ResultSettings(components=FACTORS))
    found = build_table(analysis, "diagnostics")
    for name, column in ("T²", "t_squared"), ("Q", "q"):
        beyond = (found[column] > found[f"{column}_limit"]).to_numpy()
        yield f"{name}, fitted", beyond[fit.rows.fitted].mean()
        yield f"{name}, new", beyond[fit.rows.is_new].mean()
    yield "Change claimed", find_change(analysis) is not None
    yield (
        "Metadata",
        (build_table(analysis, "associations").filter(like=" p") < 0.05).any(axis=None),
    )
    drawing = VIEWS["score-plot"].draw(Scene(analysis, given={"outline": "mean"}))
    true_mean = fit.model.project(np.zeros((1, len(fit.variables))))[0, :2]
    for ring in (trace for trace in drawing.figure["data"] if trace.get("meta") == "outline"):
        corners = np.column_stack([ring["x"], ring["y"]])
        yield "Ellipse of the mean", spatial.Delaunay(corners).find_simplex(true_mean) < 0


def error_rates(traits, tables, shape=(ROWS, VARIABLES), studies=(on_noise, on_factors), seed=0):
    """In percent; each is meant to be 5, but for a claimed change, which is meant to be rare."""
    rng, outcomes = np.random.default_rng(seed), defaultdict(list)
    for _ in range(tables):
        for study in studies:
            for name, outcome in study(rng, traits, shape):
                outcomes[name].append(outcome)
    return {name: 100 * np.mean(values) for name, values in outcomes.items()}


if __name__ == "__main__":
    count, *size = map(int, sys.argv[1:] or [300])
    for index, condition in enumerate(CONDITIONS):
        rates = error_rates(condition, count, size or (ROWS, VARIABLES))
        if not index:
            print("| Table |", " | ".join(rates), "|\n" + "|---" * (len(rates) + 1) + "|")
        cells = " | ".join(f"{rate:.0f}" for rate in rates.values())
        print(f"| {', '.join(condition) or 'plain'} | {cells} |", flush=True)
