"""Numbers that stand for a missing value: those the user names, and those that plainly do."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from pca_core.arrays import Floats, Ints
from pca_core.scaling import extremes

from ..data.dataset import Dataset
from ..data.notices import Fix, Notice, counted
from ..data.read_settings import ReadSettings
from .numbers import Kind, read_either_style
from .table import number_label, with_notices

NINES = [99.0, 99.9, 99.99, 999.0, 999.9, 999.99, 9999.0, 9999.9, 99999.0, 999999.0]
LOW_CODES = [*(-nines for nines in NINES), -200.0, -888.0, -999.25, -1000.0, -32768.0]
HIGH_CODES = NINES[3:]
FEWEST_CELLS = 6


def without_missing_codes(dataset: Dataset, settings: ReadSettings) -> Dataset:
    """Blanks the codes in `dataset.numbers` itself, which may be too large to copy."""
    numbers = dataset.numbers
    pairs = [it.rpartition("=")[::2] for it in settings.missing_codes]
    named = read_either_style(pa.array([code.strip() for _, code in pairs], pa.string()))
    for (column, _), code, kind in zip(pairs, named.values, named.kinds, strict=True):
        if kind == Kind.NUMBER and (not column or column in dataset.position):
            cells = numbers[:, dataset.position[column]] if column else numbers
            cells[cells == code] = np.nan
    if not settings.guess_missing_codes or not numbers.size:
        return dataset
    for ends, codes in zip(extremes(numbers), (LOW_CODES, HIGH_CODES), strict=True):
        for code in np.intersect1d(ends, codes):
            columns = np.flatnonzero(ends == code)
            if blanked := _blank(numbers, columns, code):
                notice = Notice(
                    f"{number_label(code)} is taken to mean missing: it stands far from the other "
                    f"values, in {counted(sum(blanked), 'cell')} of {len(blanked):,} columns.",
                    fixes=(Fix("Keep it as a value", {"guess_missing_codes": False}),),
                )
                guessed = (*dataset.guessed_codes, number_label(code))
                dataset = replace(with_notices(dataset, notice), plain=False, guessed_codes=guessed)
    return dataset


def _blank(numbers: Floats, columns: Ints, code: float) -> list[int]:
    """If the evidence is overwhelming, blank `code`, and count its cells in each column."""
    if len(columns) < 2:
        return []
    far, coded = 0, {}
    for column in columns:
        values = numbers[:, column]
        is_code = values == code
        rest = values[~is_code & ~np.isnan(values)]
        gap = np.abs(rest - code).min(initial=np.inf)
        is_far = len(rest) > 2 and gap > np.ptp(rest)
        far += is_far
        if is_far or not len(rest) or code < 0 <= rest.min() or gap > 3 * rest.std():
            coded[column] = np.flatnonzero(is_code)
    counts = [len(rows) for rows in coded.values()]
    if far < 2 or sum(counts) < FEWEST_CELLS:
        return []
    for column, rows in coded.items():
        numbers[rows, column] = np.nan
    return counts
