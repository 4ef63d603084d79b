"""The mean of a long table's repeated measurements, without those that would spoil it."""

import numpy as np
import pandas as pd

from pca_core.arrays import Floats, Ints

from ...data.missing_codes import holds_code, likely_missing_codes
from ...data.notices import Fix, Notice, counted
from ..size import check_cells
from ..table import RawTable, number_label
from .values import without_named_codes


def averaged(
    table: RawTable, value: str, rows: Ints, columns: Ints, names: tuple[str, ...]
) -> tuple[Floats, Ints, list[Notice]]:
    """The column `value`, spread over those rows and columns, and how many went into each cell."""
    dataset, shape = table.dataset, (int(rows.max()) + 1, len(names))
    values, cells = dataset.numbers[:, dataset.position[value]], rows * shape[1] + columns
    entries, notices = np.bincount(cells, minlength=shape[0] * shape[1]), list[Notice]()
    if entries.max() > 1:
        values, notices = _without_codes(table, values, columns, names)
    present = ~np.isnan(values)
    counts = np.bincount(cells[present], minlength=len(entries))
    sums = np.bincount(cells[present], values[present], len(entries))
    means = np.divide(sums, counts, out=np.full(len(entries), np.nan), where=counts > 0)
    if table.plan.dash == "zero":
        means[entries == 0] = 0
    if below := dataset.below_limit:
        own = below.rows[below.columns == dataset.position[value]]
        if passed := int(np.count_nonzero(counts[cells[own]])):
            said = f"Left out {counted(passed, 'repeat')} below a limit, as others are above."
            notices.append(Notice(said, "warning"))
    return means.reshape(shape), counts.reshape(shape), notices


def _without_codes(
    table: RawTable, values: Floats, columns: Ints, names: tuple[str, ...]
) -> tuple[Floats, list[Notice]]:
    """Each value is of the variable that `columns` gives. Once averaged, a code is past finding."""
    places = pd.Series(columns).groupby(columns).cumcount().to_numpy()
    check_cells(*(shape := (int(places.max()) + 1, len(names))))
    stacked = np.full(shape, np.nan)
    stacked[places, columns] = values
    without_named_codes(table.changed(columns=names, numeric=names, numbers=stacked, text={}))
    notices = []
    for code in likely_missing_codes(stacked) if table.plan.guess_missing_codes else ():
        own = stacked[:, code.columns]
        stacked[:, code.columns] = np.where(holds_code(own, code.value), np.nan, own)
        text = (
            f"{number_label(code.value)} is taken to mean missing, in "
            f"{counted(code.cells, 'measurement')}, and is not averaged with the repeats."
        )
        notices.append(Notice(text, "warning", (Fix("Keep it", {"guess_missing_codes": False}),)))
    return stacked[places, columns], notices
