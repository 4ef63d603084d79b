"""Small files, and the pipeline run on them."""

import json
from itertools import count
from pathlib import Path

import numpy as np
import pandas as pd

from pca_analysis.data.dataset import Source
from pca_analysis.data.settings import Settings
from pca_analysis.examples import EXAMPLES
from pca_analysis.study.pipeline import Inputs, run
from pca_analysis.tables import build_table

TABLE_B = "id,a,b,c\ns1,2,1,9\ns2,4,5,3\ns3,5,4,7\ns4,7,6,2\ns5,8,9,6\ns6,10,8,4\n"
B_EIGENVALUES = [2.317562, 0.594093, 0.088345]
FROM_R = json.loads((Path(__file__).parent / "reference/kinds.json").read_text())

_numbers = count()


def with_column(text, name, cells):
    lines = text.splitlines()
    return "".join(f"{line},{cell}\n" for line, cell in zip(lines, [name, *cells], strict=True))


def saved(folder, content, name="table.csv"):
    """A Source for text or a frame. Each has its own path, since results are cached by path."""
    path = folder / f"{next(_numbers)}-{name}"
    text = content.to_csv(index=False) if isinstance(content, pd.DataFrame) else content
    path.write_text(text, encoding="utf-8")
    return Source(path, name)


def study(folder, content, metadata=None, new_rows=None, **changes):
    files = [
        None if part is None else saved(folder, part) for part in (content, metadata, new_rows)
    ]
    return run(Inputs(*files), Settings().changed(changes))


def example_study(name, **changes):
    chosen = EXAMPLES[name]
    settings = Settings().changed(chosen.settings).changed(changes)
    return run(Inputs(chosen.source, new_rows=chosen.new_rows), settings)


def table(result, name):
    return build_table(result.analysis, name)


def notices(result):
    return " | ".join(notice.text for notice in result.notices)


def factors(n, p, seed=0, strengths=(3, 2)):
    """Rows of a few common factors plus unit noise, in columns v1, v2, ..."""
    rng = np.random.default_rng(seed)
    signal = (rng.normal(size=(n, len(strengths))) * strengths) @ rng.normal(
        size=(len(strengths), p)
    )
    return pd.DataFrame(signal + rng.normal(size=(n, p)), columns=[f"v{j + 1}" for j in range(p)])
