"""Columns whose cells all carry one unit, as in '12 kg'."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import vocabulary
from ..cells import Cells
from ..notations import MAGNITUDES

_QUANTITY = r"^[-+−<]?[\d.,]*\d(?P<gap>[\s\pZ]?)(?P<unit>[\pL°][\pL\d/²³]{0,7})$"


def are_amounts(levels: int, cells: int) -> bool:
    """A few values that recur are doses or times, as in '24 h', and so are groups."""
    return levels > min(cells / 2, 12)


def find_units(sample: Cells, names: Sequence[str]) -> dict[int, str]:
    """The unit of each such column."""
    width = len(names)
    matches = np.asarray(pc.match_substring_regex(sample.text, _QUANTITY)).reshape(-1, width)
    filled = sample.filled.reshape(-1, width)
    units = {}
    for column in np.flatnonzero(2 * matches.sum(axis=0) > filled.sum(axis=0)).tolist():
        cells = sample.text.take(np.flatnonzero(matches[:, column]) * width + column)
        parts = pc.extract_regex(cells, _QUANTITY)
        unit, *others = parts.field("unit").unique().to_pylist()
        varied = are_amounts(len(cells.unique()), len(cells))
        has_gap = bool(parts.field("gap")[0].as_py())
        if unit in MAGNITUDES and not has_gap and _has_a_plain_number(sample.text[column::width]):
            continue  # 1.2k beside 850 is 1,200
        word = vocabulary.words(names[column])
        like_labels = column == 0 and not has_gap
        labels = like_labels or vocabulary.ID.fullmatch(word) or vocabulary.CLASS.fullmatch(word)
        if vocabulary.UNIT.fullmatch(unit) and varied and not (others or labels):
            units[column] = unit
    return units


def _has_a_plain_number(cells: pa.Array) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, r"^[\d.,]*[1-9][\d.,]*$")).as_py())


def without_units(grid: Cells, units: Mapping[int, str]) -> Cells:
    """`grid` is a rectangle. A cell in another unit is left as it is, to be reported."""
    text = grid.text
    for unit in set(units.values()) if len(grid) else ():
        columns = np.zeros(grid.widths[0], bool)
        columns[[column for column in units if units[column] == unit]] = True
        bare = pc.replace_substring_regex(text, rf"(\d)[\s\pZ]?{re.escape(unit)}$", r"\1")
        text = pc.if_else(np.tile(columns, len(grid)), bare, text)
    return replace(grid, text=text) if units else grid
