"""Numbers as a lesson prints them, and the corner of a matrix that fits on a slide."""

from collections.abc import Sequence

import numpy as np

from pca_core.arrays import Floats

from .sheet import Matrix

MOST_ROWS, MOST_COLUMNS = 10, 7
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def numeral(value: float, largest: float | None = None) -> str:
    """Four decimals where those suit the `largest` number of its table, or else a power of ten.

    Only rounding error is printed as 0: variables in small units stand beside those in large ones.
    """
    size = abs(value) if largest is None else largest
    is_zero = abs(value) <= 1e-13 * size
    would_vanish = not is_zero and abs(value) < (5e-5 if size < 1000 else 0.01)
    if size == 0 or (0.01 <= size < 1e7 and not would_vanish):
        decimals = 4 if size < 1000 or (abs(value) < 10 and not is_zero) else 2
        return f"{value:z.{decimals}f}".replace("-", "−")
    if is_zero:
        return "0"
    return ("−" if value < 0 else "") + from_logarithm(float(np.log10(abs(value))))


def from_logarithm(log10: float) -> str:
    if -2 <= log10 < 6:
        return numeral(10**log10)
    exponent = int(np.floor(log10 + 1e-5))
    return f"{10 ** (log10 - exponent):.3f}×10{str(exponent).translate(_SUPERSCRIPTS)}"


def as_typed(value: float) -> str:
    return f"{value:z.7g}".replace("-", "−")


def matrix(
    title: str,
    rows: Sequence[str],
    columns: Sequence[str],
    values: Floats,
    whole: tuple[int, int] | None = None,
    totals: int = 0,
    each_column_apart: bool = False,
) -> Matrix:
    """`whole` is the shape of the matrix that these values are the corner of."""
    sizes = np.abs(values).max(axis=0)
    if not each_column_apart:
        sizes[:] = sizes.max()
    lines = [
        [label, *map(numeral, line, sizes)]
        for label, line in zip(rows, values.tolist(), strict=True)
    ]
    note = corner_note((len(rows) - totals, len(columns)), whole) if whole else ""
    return Matrix(title, columns, lines, note, totals)


def corner_note(shown: tuple[int, int], whole: tuple[int, int]) -> str:
    return "" if shown == whole else f"A corner of {whole[0]:,} × {whole[1]:,}."
