"""Small studies for the export tests."""

import io

import numpy as np
import pandas as pd

from pca_analysis.data.dataset import Source
from pca_analysis.data.settings import Settings
from pca_analysis.exports import download
from pca_analysis.study.pipeline import Inputs, run

HOSTILE_NAMES = [
    "=1+1",
    "it's \"so\", isn't it",
    "line\nstop('ran'); error('ran')",
    "</script><img src=x onerror=alert(1)>",
    "Größe %s %{x} {{ 7*7 }} \\",
    "coding: utf-7",
]


def source(path, text=None, encoding="utf-8"):
    if text is not None:
        path.write_bytes(text.encode(encoding))
    return Source(path, path.name)


def study_of(data, metadata=None, new_rows=None, model=None, **changes):
    return run(Inputs(data, metadata, new_rows, model), Settings().changed(changes))


def measurements(names="abcdef", gaps=0):
    """40 rows of positive numbers with three themes, an id, a group and a weight."""
    random = np.random.default_rng(3)
    themes = random.normal(size=(40, 3)) @ random.normal(size=(3, len(names)))
    values = np.exp(0.3 * themes + 0.1 * random.normal(size=themes.shape)).round(4)
    values[4, 1] = 0
    values[np.arange(gaps) * 3 + 1, np.arange(gaps) % len(names)] = np.nan
    table = pd.DataFrame(values, pd.Index([f"s{i}" for i in range(40)], name="id"), list(names))
    return table.assign(site=list("xxyz" * 10), mass=np.arange(40) % 5 * 0.5)


def measured(folder, table=None, name="data.csv", **changes):
    table = measurements() if table is None else table
    roles = [["mass", changes.pop("mass", "ignored")]]
    return study_of(source(folder / name, table.to_csv()), roles=roles, **changes)


def downloaded(study, extension):
    file = io.BytesIO()
    return download(study, extension, file), file.getvalue()
