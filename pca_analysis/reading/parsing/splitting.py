"""Splits delimited text into cells, with array operations that run outside Python's lock.

Library parsers pay for each column, and stop at a ragged row or at a quote left open.
"""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from pca_core.arrays import Ints, Mask

from ..cells import Cells

Bytes = NDArray[np.uint8]
NEWLINE, QUOTE, SPACE, TAB = b'\n" \t'
GAPS = " "  # any run of spaces and tabs
WIDE_GAPS = "  "  # the same, except that a lone space belongs to its cell


def split(lines: str, separator: str) -> Cells:
    """The cells of whole lines. `separator` is one character, GAPS or WIDE_GAPS."""
    data = (lines if lines.endswith("\n") else lines + "\n").encode()
    raw = np.frombuffer(data, np.uint8)
    aligned = separator in (GAPS, WIDE_GAPS)
    newline = raw == NEWLINE
    between = newline | (_gaps(raw, separator) if aligned else raw == ord(separator))
    dropped = between
    padded = may_be_padded(data, separator)
    if QUOTE in data:
        quotes = _field_quotes(data, between, " \t" if aligned else separator)
        if not aligned:
            quotes = _without_strays(quotes, data, np.flatnonzero(newline), separator)
        between &= ~_inside(quotes, len(raw))
        padded |= bool((newline & ~between).any())
        newline &= between
        dropped = between.copy()
        dropped[quotes] = True
        reopened = quotes[2::2]
        dropped[reopened[reopened == quotes[1:-1:2] + 1]] = False  # "" stands for one quote

    ends = np.flatnonzero(between & ~np.roll(between, 1) if aligned else between)
    if aligned or dropped is not between:
        lost = np.searchsorted(np.flatnonzero(dropped), ends)
    else:
        lost = np.arange(len(ends))
    offsets = np.zeros(len(ends) + 1, np.int32)
    offsets[1:] = ends - lost
    text = pa.StringArray.from_buffers(len(ends), pa.py_buffer(offsets), _without(raw, dropped))
    if aligned:
        starts = np.append(0, np.searchsorted(ends, np.flatnonzero(newline), "right"))
    else:
        starts = np.append(0, np.flatnonzero(newline[ends]) + 1)
    return Cells(pc.utf8_trim_whitespace(text) if padded else text, starts)


def may_be_padded(data: bytes, separator: str) -> bool:
    return SPACE in data or (separator != "\t" and TAB in data) or not data.isascii()


def _without(raw: Bytes, dropped: Mask) -> pa.Buffer:
    """Arrow filters bytes nearly twice as fast as numpy."""
    kept = pa.py_buffer(~np.packbits(dropped, bitorder="little"))
    mask = pa.Array.from_buffers(pa.bool_(), len(raw), [None, kept])
    return pa.array(raw).filter(mask).buffers()[1]


def _gaps(raw: Bytes, separator: str) -> Mask:
    blank: Mask = (raw == SPACE) | (raw == TAB)
    if separator == WIDE_GAPS:
        edge = blank | (raw == NEWLINE)
        blank &= (raw == TAB) | np.roll(edge, 1) | np.roll(edge, -1)
    return blank


def _field_quotes(data: bytes, between: Mask, separators: str) -> Ints:
    """Where the quotes of quoted cells are. Others, as in 5" pipe, are ordinary characters."""
    is_quote = np.frombuffer(data, np.uint8) == QUOTE
    quotes = np.flatnonzero(is_quote)
    outer = np.concatenate([quotes[::2] - 1, quotes[1::2] + 1])
    if len(quotes) % 2 == 0 and (between[outer] | is_quote[outer]).all():
        return quotes
    edge = re.escape(separators) + "\n"
    cell = re.compile(rf'(?<![^{edge}])(?<!  ) *+"(?:[^"]++|"")*+"(?= *[{edge}])'.encode())
    bounds = [bound for match in cell.finditer(data) for bound in match.span()]
    within: Mask = np.searchsorted(bounds, quotes, "right") % 2 == 1
    return quotes[within]


def _without_strays(quotes: Ints, data: bytes, line_ends: Ints, separator: str) -> Ints:
    """Two ditto marks, or two slips, would quote the rows between them as one cell."""
    lines = np.searchsorted(line_ends, quotes).reshape(-1, 2)
    spanning = np.flatnonzero(lines[:, 0] != lines[:, 1])
    if not len(spanning):
        return quotes
    marks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord(separator))
    counts = np.diff(np.searchsorted(marks, line_ends), prepend=0)
    usual = np.bincount(counts).argmax()
    edge = re.escape(separator.encode())
    number = re.compile(rb"[%b\n]-?\d+(?:[.,]\d+)??(?=[%b\n])" % (edge, edge))
    pairs = quotes.reshape(-1, 2)
    strays = [
        pair
        for pair in spanning.tolist()
        for (first, last), (start, end) in [(lines[pair], pairs[pair])]
        if (counts[first : last + 1] == usual).all()
        and data.count(separator.encode(), start, end) >= usual > 0
        and (
            (data[start + 1] in (ord(separator), NEWLINE) and number.search(data, start, end))
            or 2 * len(number.findall(data, start, end)) > usual
        )
    ]
    return np.delete(pairs, strays, axis=0).ravel()


def _inside(quotes: Ints, size: int) -> Mask:
    lengths = np.diff(quotes, prepend=0, append=size)
    return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)
