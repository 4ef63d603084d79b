"""Repeated measurements in a long table, without those that would spoil their mean."""

import numpy as np
import pandas as pd

from pca_core.arrays import Floats, Ints

from ...data.missing_codes import holds_code, likely_missing_codes
from ...data.notices import Fix, Notice, counted
from ..size import check_cells
from ..table import RawTable, number_label
from .values import without_named_codes


def without_codes(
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
