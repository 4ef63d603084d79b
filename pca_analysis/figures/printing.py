"""One plot, or several as lettered panels, as a file of an exact size."""

import logging
import threading
import warnings
from collections.abc import Sequence
from io import BytesIO
from string import ascii_lowercase
from typing import BinaryIO

import matplotlib.style
import numpy as np
from matplotlib.transforms import Bbox
from PIL import Image

from pca_core.errors import InputError
from pca_core.progress import report

from ..data.settings import FigureSettings
from ..views.scene import Drawing
from .panel import draw_panel
from .paper import POINTS_A_MM, Paper, house_style

_MARGIN = 1 * POINTS_A_MM
_NARROWEST_PANEL = 21  # times the text's size
_MOST_PIXELS = 80_000_000
_ONE_AT_A_TIME = threading.Lock()  # matplotlib's settings are global

logging.getLogger("fontTools").setLevel(logging.ERROR)


def print_figure(
    drawings: Sequence[Drawing], settings: FigureSettings, kind: str, file: BinaryIO | None
) -> list[str]:
    """As a `kind` of file such as "pdf". Gives what each panel had to leave out, if anything."""
    if len(drawings) > len(ascii_lowercase):
        raise InputError(f"A figure has room for {len(ascii_lowercase)} panels at most.")
    settings = settings.for_panels(len(drawings))
    with (
        _ONE_AT_A_TIME,
        matplotlib.style.context(["default", house_style(settings)]),
        warnings.catch_warnings(record=True) as said,
    ):
        warnings.simplefilter("always")
        paper, height, left_out = _laid_out(drawings, settings, [""] * len(drawings))
        if settings.height and any(left_out) and settings.footnotes:
            paper, height, left_out = _laid_out(drawings, settings, left_out)
        if file:
            _save(paper, height, kind, file)
    if any("missing from font" in str(it.message) for it in said):
        left_out[-1] = f"{left_out[-1]} No installed font has some of the letters.".strip()
    return left_out


def _laid_out(
    drawings: Sequence[Drawing], settings: FigureSettings, expected: Sequence[str]
) -> tuple[Paper, float, list[str]]:
    paper, count = Paper(settings), len(drawings)
    gutter, width = 1.6 * paper.size, settings.width * POINTS_A_MM - 2 * _MARGIN
    across = max(
        1, min(2 if count in (2, 4) else 3, count, int(width / (_NARROWEST_PANEL * paper.size)))
    )
    down = -(-count // across)
    height = (
        settings.height and (settings.height * POINTS_A_MM - 2 * _MARGIN + gutter) / down - gutter
    )
    top, left_out = -_MARGIN, []
    for start in range(0, count, across):
        row, heights = drawings[start : start + across], []
        each = (width + gutter) / across - gutter
        for at, drawing in enumerate(row, start):
            report("Drawing the figure", at / count)
            corner, letter = (
                (_MARGIN + (at - start) * (each + gutter), top),
                ascii_lowercase[at] * (count > 1),
            )
            taken, remark = draw_panel(paper, drawing, letter, corner, each, height, expected[at])
            heights.append(height or taken)
            left_out.append(remark)
        top -= max(heights) + gutter
    return paper, _MARGIN - top - gutter, left_out


def _save(paper: Paper, height: float, kind: str, file: BinaryIO) -> None:
    settings = paper.settings
    inches = Bbox.from_bounds(0, -height / 72, settings.width / 25.4, height / 72)
    if kind in ("pdf", "svg"):
        undated = {"CreationDate" if kind == "pdf" else "Date": None, "Creator": "PCA Workbench"}
        paper.figure.savefig(file, format=kind, bbox_inches=inches, metadata=undated)
        return
    pixels = np.multiply(inches.size, settings.dpi).round()
    if pixels.prod() > _MOST_PIXELS:
        raise InputError("That image would be too large. Choose a lower resolution, or save a PDF.")
    whole_pixels = Bbox.from_bounds(0, -pixels[1] / settings.dpi, *((pixels + 0.01) / settings.dpi))
    paper.figure.savefig(
        raw := BytesIO(), format="rgba", bbox_inches=whole_pixels, dpi=settings.dpi
    )
    # Journals refuse a TIFF with transparency.
    image = Image.frombuffer("RGBA", (int(pixels[0]), int(pixels[1])), raw.getvalue()).convert(
        "RGB"
    )
    image.save(saved := BytesIO(), kind, dpi=(settings.dpi, settings.dpi), compression="tiff_lzw")
    file.write(saved.getvalue())
