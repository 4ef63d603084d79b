"""What a cell says: a number as people write it, a mark for missing, or a word."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pca_core.arrays import Floats, Mask

Kinds = NDArray[np.uint8]


class Kind(IntEnum):
    EMPTY = 0
    NUMBER = 1
    MISSING = 2
    BELOW_LIMIT = 3  # its value is the limit, if the cell states one
    INFINITE = 4
    WORD = 5


class Reading(NamedTuple):
    values: Floats
    kinds: Kinds
    dressed: Mask  # cells that hold something, though not a bare number


INFINITY = r"(?i)^[-+−]?(inf|infinity|∞|1\.#inf0*|[\d.,]+e\+?(309|3[1-9]\d|[4-9]\d\d|\d{4,}))$"
_MISSING = (
    r"(?i)^([-–—−_.?*/:]+|n\.? ?[/.]?[adrsm]\.?|[-+]?nan|nat|null|none|nil|missing|unknown|k\.a\.|"
    r"<na>|\\n|\(blank\)|not (available|measured|determined|applicable)|no data|"
    r"#(n/a|na|nv|n/d|div/0!|value!|ref!|num!|null!|name\?))$"
)
_BELOW = r"(?i)^([<≤]=?\s*)?(b?l?lo[dq]|bdl|bql|not detected)$|^[<≤]=?\s*(m?dl|d\.l\.|l[dqr]|rl)$"
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_UNIT = r"(?:(?:US|R|A|C)?\p{Sc}|%|‰|USD|EUR|GBP|CHF)"
SIGN = rf"(?P<sign>{_UNIT}|^[-–—−]$)"
_GROUPING = r"[ '’\x{a0}\x{202f}\x{2009}]"
_AS_POINT = bytes.maketrans(b",.", b".,")


def read_numbers(
    text: pa.Array, wanted: Mask, comma: bool, missing_codes: Sequence[str] = ()
) -> Reading:
    """Read the wanted cells. The others come out as NaN and EMPTY."""
    values, filled = _plain_numbers(text, wanted, comma)
    plain = np.isfinite(values)
    kinds = plain.astype(np.uint8)
    others = np.flatnonzero(filled & ~plain)
    if len(others):
        coded = text.take(others).dictionary_encode()
        distinct_values, distinct_kinds = _other_cells(coded.dictionary, comma, missing_codes)
        codes = coded.indices.to_numpy()
        values[others], kinds[others] = distinct_values[codes], distinct_kinds[codes]
    return Reading(values, kinds, filled & ~plain)


def read_either_style(text: pa.Array, missing_codes: Sequence[str] = ()) -> Reading:
    """For judging a layout: a cell is read with a decimal point, or failing that a comma."""
    values, kinds, dressed = read_numbers(text, np.ones(len(text), bool), False, missing_codes)
    words = kinds == Kind.WORD
    if words.any():
        again = read_numbers(text, words, True, missing_codes)
        values[words], kinds[words] = again.values[words], again.kinds[words]
    return Reading(values, kinds, dressed)


def _plain_numbers(text: pa.Array, wanted: Mask, comma: bool) -> tuple[Floats, Mask]:
    """Cells such as -1.5e3, correctly rounded and at full speed; and which cells are filled."""
    _, offset_buffer, data = text.buffers()
    offsets = np.frombuffer(offset_buffer, np.int32, len(text) + 1, 4 * text.offset)
    filled = wanted & (offsets[1:] > offsets[:-1])
    if not filled.any():
        return np.full(len(text), np.nan), filled
    if comma:
        data = pa.py_buffer(data.to_pybytes().translate(_AS_POINT))

    def only(cells: Mask) -> pa.Array:
        valid = pa.py_buffer(np.packbits(cells, bitorder="little"))
        return pa.StringArray.from_buffers(len(text), pa.py_buffer(offsets), data, valid)

    # The last character tells most words from numbers, far more cheaply than a pattern.
    last = np.frombuffer(data, np.uint8).take(offsets[1:] - 1, mode="clip")
    likely = filled & (last >= ord("0")) & (last <= ord("9"))
    try:
        numbers = only(likely).cast(pa.float64())
    except pa.ArrowInvalid:
        likely = np.asarray(pc.match_substring_regex(only(likely), _PLAIN).fill_null(False))
        numbers = only(likely).cast(pa.float64())
    return numbers.to_numpy(zero_copy_only=False, writable=True), filled


def _other_cells(text: pa.Array, comma: bool, missing_codes: Sequence[str]) -> tuple[Floats, Kinds]:
    def matching(pattern: str) -> Mask:
        return np.asarray(pc.match_substring_regex(text, pattern))

    values = np.full(len(text), np.nan)
    numeric = matching(r"[\d０-９]")
    if numeric.any():  # this pattern is slow to compile
        numeric = matching(r"^[^\pL]*(USD|EUR|GBP|CHF|(US|R|A|C)\$)?[^\pL]*[\d０-９]")
    if numeric.any():
        values[numeric] = _dressed_numbers(text.filter(numeric), comma)
    codes = pa.array([code.strip().lower() for code in missing_codes], pa.string())
    kinds = np.select(
        [
            np.asarray(pc.is_in(pc.utf8_lower(text), codes)) | matching(_MISSING),
            np.isinf(values) | matching(INFINITY),
            matching(_BELOW) | (matching("^[<≤]") & ~np.isnan(values)),
            ~np.isnan(values),
        ],
        [Kind.MISSING, Kind.INFINITE, Kind.BELOW_LIMIT, Kind.NUMBER],
        Kind.WORD,
    ).astype(np.uint8)
    values[(kinds == Kind.MISSING) | (kinds == Kind.INFINITE)] = np.nan
    return values, kinds


def _dressed_numbers(text: pa.Array, comma: bool) -> Floats:
    """Cells such as '$1,250.50', '(12)', '−3 %', '.52**' and '<0.05'; NaN for what is no number."""
    full_width = pc.match_substring_regex(text, "[０-９]")
    text = pc.if_else(full_width, pc.utf8_normalize(text, "NFKC"), text)
    mark, thousands = (",", r"\.") if comma else (r"\.", ",")
    for pattern, replacement in [
        (r"""^(?:="|')(.*)["']$""", r"\1"),  # as exporters guard a cell against reformatting
        (r"^([<≤]=?|')\s*|[\x{200b}\x{200e}\x{200f}\x{feff}]|\*+$", ""),
        ("[−–‐‑]", "-"),
        (r"^\((.*)\)$", r"-\1"),
        (rf"^([-+]?){_UNIT}[\s\pZ]*|[\s\pZ]*{_UNIT}$", r"\1"),
        (r"^([\d.,]+)-$", r"-\1"),
        (r"^([-+]?\d*[.,]\d+)(?:[dD]([-+]\d+)|[eEdD] (\d+))$", r"\1e\2\3"),
    ]:
        text = pc.replace_substring_regex(text, pattern, replacement)
    groups = rf"[1-9]\d?\d?(({thousands}\d\d\d)+|({_GROUPING}\d\d\d)+)|[1-9]\d?(,\d\d)+,\d\d\d"
    shape = rf"^[-+]?((\d+|{groups})({mark}\d*)?|{mark}\d+)([eE][-+]?\d+)?$"
    valid = pc.match_substring_regex(text, shape)
    text = pc.replace_substring_regex(text, f"{thousands}|{_GROUPING}", "")
    text = pc.replace_substring(text, ",", ".")
    valid = pc.and_(valid, pc.match_substring_regex(text, _PLAIN))
    numbers: Floats = pc.if_else(valid, text, None).cast(pa.float64()).to_numpy(False)
    return numbers
