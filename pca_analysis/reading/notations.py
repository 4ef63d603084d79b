"""Ways of writing a number that only a whole column can vouch for, as 1.2M may also be a label."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..data.read_plan import Notation
from .numbers import Kind, Reading, read_numbers

_NUMBER = r"[-+−]?\p{Sc}?\d[\d.,]*"
# The first group that takes part is the number.
PATTERNS: dict[Notation, str] = {
    "magnitude": rf"^({_NUMBER}) ?(?:[kKMBT]|bn)$",
    "flagged": rf"^({_NUMBER}|:) [bcdefnprsuz]{{1,3}}$",
    "numbered": r"^(-?\d\d?)(?:\s*[-–=:.)]\s*|\s+\()\pL.*$|^\pL.*?\s*[(=\-–] ?(\d\d?)\)?$",
}
MAGNITUDES = {"k": 1e3, "K": 1e3, "M": 1e6, "B": 1e9, "bn": 1e9, "T": 1e12}


def read_notation(cells: pa.Array, notation: Notation, comma: bool) -> Reading:
    bare = cells
    if pattern := PATTERNS.get(notation):
        bare = pc.replace_substring_regex(
            cells, pattern, r"\1\2" if notation == "numbered" else r"\1"
        )
    reading = read_numbers(bare, np.ones(len(cells), bool), comma)
    if notation == "magnitude":
        for suffix, size in MAGNITUDES.items():
            reading.values[np.asarray(pc.ends_with(cells, suffix))] *= size
    reading.values[reading.kinds != Kind.NUMBER] = np.nan
    return reading
