"""Where a table ends because another one starts below it."""

import re
from collections.abc import Sequence

import numpy as np

from pca_core.arrays import Ints

from ..cells import Cells
from ..numbers import Kind, Kinds

_DATE = re.compile(r"(18|19|20)\d\d(0[1-9]|1[0-2])(\d\d)?")
_MOST_MARKERS = 20
_TITLE_LINES = 3  # between the empty line and the names


def second_table(cells: Cells, rows: Ints, kinds: Kinds, names: Sequence[str]) -> int | None:
    """The line that starts one: after an empty line or a lone title come other names, over numbers.

    `rows` are the lines that hold something, and `kinds` describes their numeric columns.
    """
    gaps = np.flatnonzero(np.diff(rows, prepend=-1) > 1)
    counted = (kinds == Kind.NUMBER).any(axis=1)
    after_numbers = np.flatnonzero(counted[:-1] & ~counted[1:])[:_MOST_MARKERS] + 1
    markers = [at for at in after_numbers if sum(map(bool, cells.row(rows[at]))) == 1]
    gaps = np.union1d(gaps, np.array(markers, np.intp))
    for start in gaps[~counted[gaps]]:
        under = start + int(counted[start : start + _TITLE_LINES + 2].argmax())
        if under == start or (start and not counted[:start].any()):
            continue
        lines = [cells.row(row) for row in rows[start:under]]
        first = cells.row(rows[under])
        if list(names) in lines:
            # The same names again mean more samples, unless the dates start afresh.
            earlier = np.flatnonzero(counted[:start])[-1:]
            last = cells.row(rows[earlier[0]])[0] if len(earlier) else ""
            if _DATE.fullmatch(last) and first[0].isdecimal() and float(first[0]) < float(last):
                return int(rows[start])
        elif (kinds[under - 1] == Kind.WORD).any() and _heads(lines[-1], first, names):
            return int(rows[start])
    return None


def _heads(line: list[str], first: list[str], names: Sequence[str]) -> bool:
    """Whether `line` has a new name for each cell of `first`, but for its label."""
    given = [cell.casefold() for cell in line if cell]
    distinct = len(set(given)) == len(given) > 1
    known = [name.casefold() for name in names if name][-len(given) :] == given
    fitting = len(list(filter(None, first))) - len(given) in (0, 1)
    return distinct and fitting and not known and not given[0].startswith("#")
