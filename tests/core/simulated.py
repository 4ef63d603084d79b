"""Seeded tables and stored reference values for the tests of the statistics."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import pca_analysis

REFERENCE = json.loads((Path(__file__).parents[1] / "reference" / "statistics.json").read_text())
CARS = np.array(REFERENCE["data"], dtype=float)


def factor_table(rng, n, p, factors, strength=1.0):
    """Normal rows: some common factors, and noise of variance 1."""
    signal = rng.normal(size=(n, factors)) @ rng.normal(size=(factors, p))
    return strength * signal + rng.normal(size=(n, p))


def example(name):
    path = Path(pca_analysis.__file__).parent / "examples" / "data" / f"{name}.csv"
    return pd.read_csv(path).select_dtypes("number").dropna().to_numpy(float)


def questionnaire(shared_files):
    return pd.read_csv(shared_files / "bfi.csv").iloc[:, 1:26].dropna().to_numpy(float)


def corn(shared_files):
    return pd.read_csv(shared_files / "corn.csv").iloc[:, 9:].to_numpy(float)
