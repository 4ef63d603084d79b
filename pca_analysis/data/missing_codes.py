"""Which numbers are codes for a missing value. The reader blanks the plain ones; advice names the
rest."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from pca_core.arrays import Floats, Ints, Mask
from pca_core.scaling import extremes

# Nines of either sign (99, -999.9) and their neighbours in surveys (98, 997), runs of 7 or 8,
# negative round numbers (-1, -200), and the fill values of well logs and 16-bit integers.
_CODE = re.compile(
    r"-?9+(\.9+)?|-?9+[678]|-?(7{2,}|8{2,})|-1|-[1-9]0{2,}|-999\.25|-3276[78]",
)
_TOP_OF_A_SCALE = 10  # answers run up to this, so a code within it may well be an answer
_FEWEST_PLAIN_CELLS = 6


@dataclass(frozen=True, eq=False)
class MissingCode:
    value: float
    columns: Ints
    cells: int
    plain: bool  # whether the evidence is strong enough to blank it unasked

    def as_settings(self, numbers: Floats, names: Sequence[str]) -> list[str]:
        """Entries for `missing_codes`: one for each column, if the number is real elsewhere."""
        label = f"{self.value:.15g}"
        if np.count_nonzero(holds_code(numbers, self.value)) > self.cells:
            return [f"{names[column]}={label}" for column in self.columns]
        return [label]


def holds_code(values: Floats, code: float) -> Mask:
    """A file of 32-bit numbers stores -999.9 as -999.900024."""
    with np.errstate(over="ignore"):
        stored = float(np.float32(code))
    found: Mask = values == code
    return found if stored == code else found | (values == stored)


def likely_missing_codes(numbers: Floats, ends: Floats | None = None) -> list[MissingCode]:
    """Code-like numbers that stand apart at one end of columns (n x p, NaN allowed).

    A caller that has the columns' extremes (2 x p) passes them as `ends`.
    """
    ends = np.array(extremes(numbers)) if ends is None else ends
    at_an_end = _codes_among(ends)
    apart: dict[float, dict[int, int]] = defaultdict(dict)
    scales = set()
    for column in np.flatnonzero(_holds_any(ends, at_an_end).any(axis=0)).tolist():
        values = numbers[:, column]
        own = _codes_among(ends[:, column])
        # A few rows clear most honest columns, which spares reading the rest.
        few = values[:: len(values) // 1000 + 1]
        if not any(_stands_apart(code, _rest(few, code)) for code in own):
            continue
        for code in _codes_among(values):
            rest = _rest(values, code)
            graded = len(np.unique(rest)) > (2 if code == -1 else 1)
            if len(rest) >= 4 and graded and _stands_apart(code, rest):
                apart[code][column] = int(holds_code(values, code).sum())
                if np.abs(rest).max() <= _TOP_OF_A_SCALE and not (rest % 1).any():
                    scales.add(column)
    on_scales = len(scales) >= max(2, numbers.shape[1] / 4)
    codes = []
    for code, counts in apart.items():
        cells = sum(counts.values())
        long = abs(code) > _TOP_OF_A_SCALE
        surveyed = long and on_scales and scales.issuperset(counts)
        # A short code is also an everyday number, so it must recur, in many of the columns.
        everyday = -99 < code < 997
        if everyday and not surveyed and (cells < 3 or len(counts) < numbers.shape[1] / 20):
            continue
        if (
            code > 0 and cells < numbers.shape[1] / 500
        ):  # among so many columns, some will by chance
            continue
        plain = surveyed or (not everyday and len(counts) > 1 and cells >= _FEWEST_PLAIN_CELLS)
        if plain:
            counts = counts | _also_coded(numbers, ends, code)
        codes.append(MissingCode(code, np.array(sorted(counts)), sum(counts.values()), plain))
    return sorted(codes, key=lambda code: -code.cells)


def _codes_among(values: Floats) -> list[float]:
    with np.errstate(invalid="ignore", over="ignore"):
        sized = np.unique(values[((values <= -1) | (values >= 9)) & (np.abs(values) < 1e15)])
        short = np.round(sized, 2)
        short = short[(short == sized) | (short.astype(np.float32) == sized)]
    return [value for value in short.tolist() if _CODE.fullmatch(f"{value:.15g}")]


def _holds_any(values: Floats, codes: Sequence[float]) -> Mask:
    return np.isin(values, [*codes, *np.array(codes, np.float32).tolist()])


def _rest(values: Floats, code: float) -> Floats:
    """A column without `code` and without its fellows, as 98 is beside 99."""
    fellows = [it for it in _codes_among(values) if abs(it) > max(abs(code) / 15, _TOP_OF_A_SCALE)]
    return values[~_holds_any(values, [code, *fellows]) & ~np.isnan(values)]


def _stands_apart(code: float, rest: Floats) -> bool:
    """Whether it lies a whole range off the rest, or alone is negative."""
    low, high = rest.min(initial=np.inf), rest.max(initial=-np.inf)
    return bool(max(low - code, code - high) >= high - low or (code <= -99 and low >= 0))


def _also_coded(numbers: Floats, ends: Floats, code: float) -> dict[int, int]:
    """A table's plain code also counts where it recurs beyond a wide column's other values."""
    counts = {}
    for column in np.flatnonzero(holds_code(ends, code).any(axis=0)).tolist():
        coded = holds_code(numbers[:, column], code)
        rest = numbers[~coded & ~np.isnan(numbers[:, column]), column]
        distinct = np.unique(rest)
        step = np.ptp(distinct) / len(distinct) if len(distinct) else 0
        gap = np.abs(distinct - code).min(initial=np.inf)
        if gap > 3 * step and (coded.sum() > 1 or code < 0):
            counts[column] = int(coded.sum())
    return counts
