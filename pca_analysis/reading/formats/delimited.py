"""Delimited text: its separator, and its lines a block at a time."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Literal

import numpy as np

from pca_core.errors import InputError

from ...data.read_settings import ReadSettings
from ..cells import Block, Cells, Grid, Lines
from ..numbers import Kind, read_either_style
from ..parsing.assembly import read_grid
from ..parsing.splitting import GAPS, WIDE_GAPS, split
from ..size import check_cells
from ..table import RawTable, with_notices
from .encoding import decoded, guess_encoding, not_text

Separator = Literal["comma", "semicolon", "tab", "pipe", "spaces"]
SEPARATORS: dict[str, Separator] = {
    "\t": "tab",
    ";": "semicolon",
    ",": "comma",
    "|": "pipe",
    WIDE_GAPS: "spaces",
    GAPS: "spaces",
}
NOT_DELIMITED = {
    r'<!doctype|<html|<\?xml|<table|\{"|\[\{': "a web page, XML or JSON",
    r"(array\()?\[\[\s*[-\d]": "an array as a program prints it",
    r"lm3?=\d+\s": "a list of landmarks in the TPS layout",
    r"(.*\n){2,}?pop\s*\n[^\n,]*,\s*\d{4,6}\s": "a list of genotypes in the Genepop layout",
}
HEAD_SIZE = 1 << 16
BLOCK_SIZE = 1 << 20
HEAD_LINES = 8  # read past HEAD_SIZE, so that a very wide table shows some of its numbers
LINES_IN_A_CELL = 200
LONGEST_LABEL = 100
_PADDING = re.compile(r"(?<!\0)\0++(?=[\t,;\r\n]|$)")  # MATLAB fills out text with NULs


def read_text(file: IO[bytes], settings: ReadSettings) -> RawTable:
    size, most_rows, sample = _survey(file)
    encoding, notices = guess_encoding(sample, settings)
    with decoded(file, encoding) as stream:
        head = _lines(stream, HEAD_SIZE, head_lines := HEAD_LINES + (settings.header_row or 0))
    head = head.removeprefix("\ufeff")
    if head.count("\0") > max(len(head) / 500, 1):
        raise not_text()
    for start, name in NOT_DELIMITED.items():
        if not settings.separator and re.match(rf"(?i)\s*({start})", head):
            raise InputError(f"The file is {name}, not a table; save it as CSV.")
    label_width = _label_width(head) if settings.separator in (None, "spaces") else 0
    separator, cells = _split_best(_requoted(head, label_width), settings.separator)

    def rest() -> Iterator[Block]:
        with decoded(file, encoding) as stream:
            _lines(stream, HEAD_SIZE, head_lines)
            while lines := _lines(stream, BLOCK_SIZE):
                yield Lines(_requoted(lines, label_width), separator), file.tell() / size

    understood = ReadSettings(separator=SEPARATORS[separator], encoding=encoding)
    table = read_grid(Grid(cells, rest, most_rows, understood, "text"), settings)
    return replace(table, dataset=with_notices(table.dataset, *notices))


def _survey(file: IO[bytes]) -> tuple[int, int, bytes]:
    """The size, a bound on the rows, and the first block that is more than ASCII, if one is."""
    rows, sample, last = 0, b"", b""
    while block := file.read(BLOCK_SIZE):
        while block[-1] > 127 and len(block) < 2 * BLOCK_SIZE and (more := file.read(2)):
            block += more  # ends on a whole character
        raw = np.frombuffer(block, np.uint8)
        rows += int(np.count_nonzero(raw == ord("\n")))
        if b"\r" in block:
            following = raw[np.minimum(np.flatnonzero(raw == ord("\r")) + 1, len(raw) - 1)]
            rows += int(np.count_nonzero((following != ord("\n")) & (following != 0)))
            rows += 0 if b"\n" in block else int(np.count_nonzero(following == 0))
        check_cells(rows, 1)
        if sample.isascii() and not (sample and block.isascii()):
            sample = block if not block.isascii() else block[:4096]
        last = block[-1:]
    return file.tell(), rows + (last != b"\n"), sample


def _lines(stream: IO[str], size: int, more: int = 0) -> str:
    """About `size` characters and `more` lines, not ending inside a quoted cell."""
    parts = [stream.read(size), *(_line(stream) for _ in range(more + 1))]
    quotes = sum(part.count('"') for part in parts if '"' in part)
    for _ in range(LINES_IN_A_CELL):
        if quotes % 2 == 0:
            break
        parts.append(_line(stream))
        quotes += parts[-1].count('"')
    text = "".join(parts)
    return _PADDING.sub("", text) if "\0" in text else text


def _line(stream: IO[str]) -> str:
    longest = 64 * BLOCK_SIZE
    line = stream.readline(longest)
    if len(line) == longest:
        raise InputError("A line of the file is longer than 64 MB; save it with one sample a line.")
    return line


def _label_width(head: str) -> int:
    """Of a table as R and pandas print it, if there are spaces in its row labels; otherwise 0."""
    if not head.startswith("   ") or '"' in head or "\t" in head:
        return 0
    header, *lines = head.rstrip("\n").split("\n")
    if any(len(line) != len(header) or line[0] == " " for line in lines):
        return 0
    indent = min(len(header) - len(header.lstrip()), LONGEST_LABEL)
    width = max(at for at in range(indent) if not at or all(line[at] == " " for line in lines))
    labels = [line[:width].rstrip() for line in lines]
    in_columns = any(all(label[at : at + 1] == " " for label in labels) for at in range(width))
    return width if any(" " in label for label in labels) and not in_columns else 0


def _requoted(lines: str, width: int) -> str:
    """With labels of `width` in quotes, and a quote that R escapes as \\" doubled instead."""
    if "\\" in lines:
        lines = re.sub(r'\\"(?![,;|\t\n]|\Z)', '""', lines)
    return re.sub(rf"(?m)^(\S.{{{width - 1}}}) ", r'"\1" ', lines) if width else lines


def _split_best(head: str, chosen: Separator | None) -> tuple[str, Cells]:
    """Split at the separator that gives rows of one length with the most numbers in them."""
    allowed = [mark for mark, name in SEPARATORS.items() if chosen in (None, name)]
    present = [mark for mark in allowed if mark in head or (mark.strip(" ") == "" and "\t" in head)]
    if len(present) < 2:
        mark = present[0] if present else allowed[0] if chosen else ","
        return mark, split(head, mark)
    splits = {mark: split(head, mark) for mark in present}
    if WIDE_GAPS in splits and _one_space_parts(splits[GAPS], splits[WIDE_GAPS]):
        del splits[WIDE_GAPS]
    fits = {mark: _fit(cells) for mark, cells in splits.items()}
    # Spaces also stand inside labels, so they have to win clearly.
    handicap = {WIDE_GAPS: 0.8, GAPS: 0.72}
    best = max(fits, key=lambda mark: fits[mark][0] * fits[mark][1] * handicap.get(mark, 1))
    # Commas and spaces stand inside cells too, where they can cut out what looks like a number.
    regular = fits[best][0] * handicap.get(best, 1)
    strong = (mark for mark in "\t;|" if mark in fits and best in (",", WIDE_GAPS, GAPS))
    best = next((mark for mark in strong if fits[mark][0] >= regular and fits[mark][1] > 0.2), best)
    if best == "\t" and not chosen:
        gaps = WIDE_GAPS if WIDE_GAPS in splits else GAPS
        best = gaps if _lined_up(splits["\t"], splits[gaps]) else best
    return best, splits[best]


def _fit(cells: Cells) -> tuple[float, float]:
    """The share of rows that have the usual length, and roughly that of numbers in them."""
    widths = cells.widths[cells.widths > 1]
    if not len(widths):
        return 0, 0
    usual = np.bincount(widths, widths).argmax()
    rows = np.flatnonzero(cells.widths == usual)
    tail = cells.rectangle(min(int(usual), 500), rows[-20:])
    kinds = read_either_style(tail.text).kinds
    words, numbers = (kinds == Kind.WORD).sum(), (kinds == Kind.NUMBER).sum()
    lines = int(np.count_nonzero(cells.per_row(cells.filled)))
    triangular = len(widths) > 3 and (np.diff(widths[1:]) == 1).all()
    regular = len(widths) if triangular else len(rows)
    return (regular + len(widths)) / max(2 * lines, 1), 0.1 + numbers / max(words + numbers, 1)


def _one_space_parts(by_gap: Cells, by_wide_gap: Cells) -> bool:
    """Whether single spaces part cells too, rather than the words of a label such as Plot 7."""
    if by_gap.text.equals(by_wide_gap.text):
        return True
    rows = np.flatnonzero(by_gap.widths > 1)
    if len(rows) < 10 or np.ptp(by_gap.widths[rows]):
        return False
    starts = by_gap.rectangle(2, rows).text
    seconds = read_either_style(starts[1::2]).kinds
    return len(starts[::2].unique()) == len(rows) and bool((seconds[1:] == Kind.NUMBER).all())


def _lined_up(by_tab: Cells, by_gap: Cells) -> bool:
    """Whether runs of tabs line the columns up, rather than mark empty cells."""
    if len(by_tab) != len(by_gap):
        return False
    rows = by_gap.widths >= max(2, np.median(by_gap.widths) / 2)
    return bool(rows.any() and np.ptp(by_gap.widths[rows]) == 0 < np.ptp(by_tab.widths[rows]))
