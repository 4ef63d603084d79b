"""The row, variable or number of components that a lesson is about."""

from collections.abc import Callable, Sequence

import numpy as np

from pca_core.arrays import Ints
from pca_core.errors import InputError

from ..model.fit import Fit
from ..model.labels import row_ids
from ..views.options import Option
from ..views.sampling import scored_rows
from ..views.scene import Scene

_LONGEST_LIST = 2000
_EVERY_COUNT_UP_TO, _LARGER_COUNTS = 30, 15
_MOST_PRODUCTS, _MOST_SCORES = 2e9, 1e7


def row_option(scene: Scene, label: str = "Row") -> Option:
    """To start with, the first row selected in a plot, or else the first of all."""
    rows = scored_rows(scene.fit)
    selected = scene.selection[np.isin(scene.selection, rows)]
    first = int((selected if len(selected) else rows)[0])
    return _numbered("row", label, rows, lambda: row_ids(scene.fit, rows), first)


def variable_option(scene: Scene, key: str, label: str, among: Ints, default: int) -> Option:
    variables = scene.fit.variables
    return _numbered(key, label, among, lambda: [variables[j] for j in among], default)


def chosen_row(scene: Scene) -> int:
    return chosen_index(scene, row_option(scene), scored_rows(scene.fit))


def chosen_index(scene: Scene, option: Option, among: Ints) -> int:
    number = str(option.value(scene.given)).strip() or str(option.default)
    if not (number.isdecimal() and len(number) < 12 and int(number) - 1 in among):
        raise InputError(
            f"There is nothing to show for {number!r}. "
            f"Type a number from {among[0] + 1} to {among[-1] + 1}."
        )
    return int(number) - 1


def given_number(scene: Scene, key: str, default: float) -> float:
    given = scene.given.get(key)
    return given if isinstance(given, int | float) else default


def component_counts(scene: Scene) -> Ints:
    """The stops of a slider: 0, every small count, the kept one, and a few up to what is quick."""
    most = slider_components(scene.fit)
    larger = np.geomspace(min(most, _EVERY_COUNT_UP_TO), most, _LARGER_COUNTS).round()
    counts = [*range(_EVERY_COUNT_UP_TO), *larger, scene.analysis.n_components]
    return np.unique(np.minimum(counts, most)).astype(np.intp)


def slider_components(fit: Fit) -> int:
    n, p = fit.rows.values.shape
    return min(fit.model.rank, max(20, int(min(_MOST_PRODUCTS / p, _MOST_SCORES) / n)))


def _numbered(
    key: str, label: str, among: Ints, names: Callable[[], Sequence[str]], default: int
) -> Option:
    """Its values count from 1. Where a list would be too long, the number is typed."""
    if len(among) > _LONGEST_LIST:
        return Option(key, f"{label} (number)", default=default + 1)
    return Option(key, label, dict(zip((among + 1).tolist(), names(), strict=True)), default + 1)
