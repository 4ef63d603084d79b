"""A zip of two-column files on one axis: a row a file, a variable a point, a group a folder."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pca_core.errors import InputError
from pca_core.progress import within

from ...data.dataset import Dataset
from ...data.notices import Notice, listed
from ..faults import cell_notices
from ..notices import plan_notices
from ..size import TooLargeError, check_cells
from ..table import RawTable, number_label, unique_names
from .members import member_labels, natural_order

AXIS_TOLERANCE = 0.01  # of the usual step, for axes that were rounded differently


def read_spectra(names: list[str], read: Callable[[str], RawTable]) -> RawTable:
    names = sorted(names, key=natural_order)
    remarks: dict[str, list[Notice]] = {}

    def points(row: int) -> np.ndarray:
        try:
            with within("Reading the spectra", row / len(names)):
                table = read(names[row])
        except TooLargeError:
            raise
        except InputError as error:
            raise InputError(f"In {names[row]} of the zip: {error}") from None
        pairs = table.dataset.numbers
        if len(table.dataset.columns) != 2 or pairs.shape[1] != 2 or np.isnan(pairs[:, 0]).any():
            raise InputError(
                f"The zip holds {listed(names)}; it should hold one table, pictures of one size, "
                f"or spectra of two columns of numbers, which {names[row]} is not."
            )
        if notices := [*plan_notices(table.plan), *cell_notices(table), *table.dataset.notices]:
            remarks[names[row]] = sorted(notices, key=lambda it: it.level == "info")
        return pairs[np.argsort(pairs[:, 0], kind="stable")]

    first = points(0)
    axis = first[:, 0]
    check_cells(len(names), len(axis))
    slack = AXIS_TOLERANCE * float(np.median(np.diff(axis))) if len(axis) > 1 else 0
    numbers = np.empty((len(names), len(axis)))
    for row, name in enumerate(names):
        pairs = points(row) if row else first
        if len(pairs) != len(axis) or np.abs(pairs[:, 0] - axis).max() > slack:
            raise InputError(
                f"{name} has {_span(pairs[:, 0])}, which are not the {_span(axis)} of {names[0]}; "
                "put all the spectra on one axis."
            )
        numbers[row] = pairs[:, 1]
    text, variables = member_labels(names, "sample"), unique_names(map(number_label, axis))
    dataset = Dataset("", (*text, *variables), variables, numbers, text, {}, file_format="spectra")
    return RawTable(replace(dataset, notices=_summary(remarks)))


def _span(axis: np.ndarray) -> str:
    return f"{len(axis):,} points from {axis[0]:g} to {axis[-1]:g}"


def _summary(remarks: dict[str, list[Notice]]) -> tuple[Notice, ...]:
    """For each level, the first file's notice stands for those of the others."""
    notices = []
    for level in ("question", "warning", "info"):
        if names := [name for name, said in remarks.items() if said[0].level == level]:
            first = remarks[names[0]][0]
            more = f" There is also something to note in {listed(names[1:], 3)}." * (len(names) > 1)
            notices.append(Notice(f"In {names[0]}: {first.text}{more}", first.level))
    return tuple(notices)
