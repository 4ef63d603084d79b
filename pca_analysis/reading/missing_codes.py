"""Numbers that stand for a missing value: those the user names, and those that plainly do."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..data.dataset import Dataset
from ..data.missing_codes import holds_code, likely_missing_codes
from ..data.notices import Fix, Notice, counted
from ..data.read_settings import ReadSettings
from .numbers import Kind, read_either_style
from .table import number_label, with_notices


def without_missing_codes(dataset: Dataset, settings: ReadSettings) -> Dataset:
    """Blanks the codes in `dataset.numbers` itself, which may be too large to copy."""
    numbers = dataset.numbers
    pairs = [it.rpartition("=")[::2] for it in settings.missing_codes]
    named = read_either_style(pa.array([code.strip() for _, code in pairs], pa.string()))
    for (column, _), code, kind in zip(pairs, named.values, named.kinds, strict=True):
        if kind == Kind.NUMBER and (not column or column in dataset.position):
            cells = numbers[:, dataset.position[column]] if column else numbers
            cells[holds_code(cells, code)] = np.nan
    if not settings.guess_missing_codes or not numbers.size:
        return dataset
    for found in (it for it in likely_missing_codes(numbers) if it.plain):
        guessed = (*dataset.guessed_codes, *found.as_settings(numbers, dataset.numeric))
        for place in found.columns:
            numbers[holds_code(numbers[:, place], found.value), place] = np.nan
        notice = Notice(
            f"{number_label(found.value)} is taken to mean missing: it stands far from the other "
            f"values, in {counted(found.cells, 'cell')} of {len(found.columns):,} columns.",
            fixes=(Fix("Keep it as a value", {"guess_missing_codes": False}),),
        )
        dataset = replace(with_notices(dataset, notice), plain=False, guessed_codes=guessed)
    return dataset
