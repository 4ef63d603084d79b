"""`pca_workbench.fit` on a DataFrame, beside prince."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
import prince

import pca_workbench

from .inputs import numbers
from .measuring import METHOD, Options, Run, race, timed
from .reporting import agreement, at_least, duration, table


def library(options: Options) -> Iterator[str]:
    rows = []
    for shape in (options.shape(200_000, 50), options.shape(150, 12)):
        frame = pd.DataFrame(numbers(shape)).add_prefix("v")
        for components in (2, None):
            if not options.wants(name := f"{shape}, {components or 'automatic'} components"):
                continue
            count = pca_workbench.fit(frame, components=components).scores.shape[1]
            contenders = {
                "ours": partial(_ours, frame, components),
                "prince": partial(_prince, frame, count),
            }
            ours, theirs = race(contenders).values()
            likeness = np.corrcoef(ours.answer.iloc[:, 0], theirs.answer.iloc[:, 0])[0, 1]
            rows.append(
                {
                    "Table": name,
                    "Ours": duration(ours.seconds),
                    "prince": duration(theirs.seconds),
                    "Ratio": at_least(theirs.seconds / ours.seconds, 3),
                    "PC1": agreement(1 - abs(likeness), 1e-3),
                }
            )
    yield f"From a DataFrame to labelled scores. prince is told how many we keep. {METHOD}"
    yield table(rows)


def _ours(frame: pd.DataFrame, components: int | None) -> Run:
    return timed(lambda: pca_workbench.fit(frame, components=components).scores)


def _prince(frame: pd.DataFrame, components: int) -> Run:
    pca = prince.PCA(n_components=components, random_state=0)
    return timed(lambda: pca.fit(frame).row_coordinates(frame))
