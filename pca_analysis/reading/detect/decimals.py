"""Which columns have a decimal comma. A number's style belongs to a file or column, not a cell."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from pca_core.arrays import Floats, Mask

from ...data.read_plan import Guess
from ...data.read_settings import ReadSettings
from ..cells import Cells
from ..numbers import Kind, read_numbers
from ..table import NotedCells, quoted


@dataclass(frozen=True)
class Style:
    comma: bool  # the file's decimal mark
    columns: Mask  # those read with a decimal comma
    firm: bool  # whether the user overruled the evidence, so that no column may differ
    guesses: tuple[Guess, ...] = ()


def guess_style(
    sample: Cells, numeric: Mask, separator: str | None, settings: ReadSettings
) -> Style:
    """Each cell that makes sense with one mark only is a vote for that mark."""
    width, chosen = len(numeric), settings.decimal
    wanted = np.tile(numeric, len(sample)) & sample.filled
    if sample.typed is not None:
        wanted &= ~sample.typed
    if chosen != "comma" and separator != "semicolon":
        has_comma = pc.any(pc.match_substring(sample.text, ",")).as_py()
        if not has_comma:
            return Style(False, np.zeros(width, bool), False)
    with_point = read_numbers(sample.text, wanted, False).values.reshape(-1, width)
    with_comma = read_numbers(sample.text, wanted, True).values.reshape(-1, width)
    lead = np.isnan(with_point).sum(axis=0) - np.isnan(with_comma).sum(axis=0)
    either = np.flatnonzero((np.abs(with_point - with_comma) > 0) & (lead == 0))
    example = sample.text[either[0]].as_py() if len(either) else ""
    # Where commas part the cells, a comma inside one most likely parts the thousands.
    likely = lead.sum() > 0 if lead.any() else "," in example and separator != "comma"
    comma = bool(likely) if chosen is None else chosen == "comma"
    mixed = lead.min() < 0 < lead.max()
    if comma != likely and lead.any() and not mixed:
        return Style(comma, np.full(width, comma), True)
    style = Style(comma, np.where(lead == 0, comma, lead > 0), False)
    settled = (lead.any() and not mixed) or (separator == "comma" and "." in example)
    if chosen or settled or not example:
        return style
    other = "point" if comma else "comma"
    meaning = "parts the thousands" if ("," in example) != comma else "is the decimal mark"
    evidence = f"{quoted(example)} can be read in two ways; here the "
    evidence += f"{'comma' if ',' in example else 'point'} {meaning}"
    return replace(style, guesses=(Guess("decimal", evidence, separator != "comma", (other,)),))


def revised_style(style: Style, numeric: Mask, numbers: Floats, cells: NotedCells) -> Style:
    """Follow the first decimal mark of a column that showed none in the first rows."""
    if style.firm or not len(cells.rows):
        return style
    places = np.flatnonzero(numeric)
    with_comma = style.columns[places[cells.columns]]
    other_way = (read_numbers(cells.text, with_comma, False).kinds == Kind.NUMBER) | (
        read_numbers(cells.text, ~with_comma, True).kinds == Kind.NUMBER
    )
    if not other_way.any():
        return style
    fractions = np.zeros(len(places), np.intp)
    for block in np.array_split(numbers, numbers.size // 1_000_000 + 1):
        fractions += (block > np.floor(block)).sum(axis=0)
    contrary = np.bincount(cells.columns[other_way], minlength=len(places)) > fractions
    if not contrary.any():
        return style
    if not fractions.any():
        return Style(not style.comma, np.full(len(numeric), not style.comma), False)
    columns = style.columns.copy()
    columns[places[contrary]] ^= True
    return replace(style, columns=columns)
