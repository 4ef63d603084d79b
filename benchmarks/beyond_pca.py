"""Categories beside prince, and PERMANOVA beside scikit-bio."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pandas as pd

import pca_workbench
from pca_core.permanova import between_groups

from .inputs import numbers
from .measuring import METHOD, Options, race, relative_error, timed
from .reporting import agreement, at_least, duration, table


def categories(options: Options) -> Iterator[str]:
    import prince

    shape = options.shape(100_000, 30)
    X, levels = numbers(shape), np.array(["red", "green", "blue", "grey"])
    quarters = X.argsort(axis=0).argsort(axis=0) * 4 // shape.rows
    frame = pd.DataFrame(levels[quarters]).add_prefix("q")

    def ours() -> float:
        result = pca_workbench.fit(frame, components=2)
        return float(result.scores.iloc[:, 0].var() / result.scores.iloc[:, 1].var())

    def theirs() -> float:
        scores = prince.MCA(n_components=2, random_state=0).fit(frame).row_coordinates(frame)
        return float(scores[0].var() / scores[1].var())

    yield f"Multiple correspondence analysis, from a DataFrame to scores. {METHOD}"
    yield _raced(f"{shape}", ours, theirs, 1e-3)


def permanova(options: Options) -> Iterator[str]:
    from scipy.spatial.distance import pdist
    from skbio.stats import distance

    shape = options.shape(2000, 50)
    X, codes = numbers(shape), np.arange(shape.rows) % 3

    def theirs() -> float:
        distances = distance.DistanceMatrix(pdist(X))
        return float(distance.permanova(distances, codes.astype(str))["test statistic"])

    yield f"Three groups and 999 permutations, from the table to F and p. {METHOD}"
    yield _raced(f"{shape}", lambda: between_groups(X, codes, None).f, theirs, 1e-8)


def _raced(name: str, own: Callable[[], float], peer: Callable[[], float], tolerance: float) -> str:
    ours, theirs = race({"ours": partial(timed, own), "peer": partial(timed, peer)}).values()
    row = {
        "Table": name,
        "Ours": duration(ours.seconds),
        "Peer": duration(theirs.seconds),
        "Ratio": at_least(theirs.seconds / ours.seconds, 10),
        "Answers": agreement(relative_error(ours.answer, theirs.answer), tolerance),
    }
    return table([row])
