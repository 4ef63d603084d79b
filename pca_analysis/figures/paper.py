"""The paper that a figure is laid out on: it measures and wraps text, and is cut to size last."""

import re
from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.text import Text
from matplotlib.transforms import Bbox

from ..data.settings import FigureSettings
from ..views import theme

POINTS_A_MM = 72 / 25.4
LINE = 1.22  # times the text's size
_SMALLEST = 6
_PIXELS_A_POINT = 4
# What a line had better not break within: brackets, a word, a part of one, or at last a letter.
_UNBROKEN = (r"(?:\([^()]*\)|\S)+ ?", r"\S+ ?", r"[^_/;.-]+[_/;.-]*|[_/;.-]+", r".")
# The first that is installed leads. DejaVu comes with matplotlib, and the last are for CJK.
_FAMILIES = {
    "sans": ("Arial", "Helvetica", "Liberation Sans", "DejaVu Sans"),
    "serif": ("Times New Roman", "Liberation Serif", "DejaVu Serif", "DejaVu Sans"),
}
_FOR_OTHER_SCRIPTS = ("Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "PingFang SC")


def house_style(settings: FigureSettings) -> dict[str, Any]:
    """matplotlib's settings. Text stays text in the file, and is never read as a formula."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    size = settings.text_size
    thin, small = 0.075 * size, max(size - 1, min(size, _SMALLEST))
    ticks = {
        "major.size": 0.35 * size,
        "major.width": thin,
        "major.pad": 0.25 * size,
        "labelsize": small,
        "color": theme.INK,
    }
    return {
        "font.family": [
            it for it in (*_FAMILIES[settings.font], *_FOR_OTHER_SCRIPTS) if it in installed
        ],
        "font.size": size,
        "text.color": "black",
        "text.parse_math": False,
        "text.hinting": "no_hinting",
        "pdf.fonttype": 42,
        "svg.fonttype": "none",
        "svg.hashsalt": "pca-workbench",
        "axes.linewidth": thin,
        "axes.edgecolor": theme.INK,
        "axes.labelpad": 0.4 * size,
        "axes.axisbelow": True,
        "axes.facecolor": "none",
        "grid.color": theme.GRID,
        "grid.linewidth": thin,
        **{f"{axis}tick.{key}": value for axis in "xy" for key, value in ticks.items()},
    }


class Paper:
    """Its figure is an inch square, so that places beyond it are simply measured in inches."""

    def __init__(self, settings: FigureSettings) -> None:
        self.settings = settings
        self.figure = Figure(figsize=(1, 1), dpi=72 * _PIXELS_A_POINT)
        self.renderer = FigureCanvasAgg(self.figure).get_renderer()
        self.size = settings.text_size
        self.small = max(self.size - 1, min(self.size, _SMALLEST))
        self.pixel = theme.PRINTED_PIXEL * (self.size / 8) ** 0.75  # of a line or mark on screen
        self.width_of = cache(self._width_of)

    def _width_of(self, text: str, size: float) -> float:
        font = FontProperties(size=size)
        widths = (
            self.renderer.get_text_width_height_descent(line, font, False)[0]
            for line in text.split("\n")
        )
        return float(max(widths)) / _PIXELS_A_POINT

    def wrapped(self, text: str, width: float, size: float) -> str:
        """Whole, in lines of at most `width`. They break between words, or else where they must."""
        text = " ".join("".join(it if it.isprintable() else " " for it in text).split())
        if self.width_of(text, size) <= width:
            return text
        lines = [""]
        for piece in self._pieces(text, width, size):
            if lines[-1] and self.width_of((lines[-1] + piece).strip(), size) > width:
                lines.append("")
            lines[-1] += piece
        return "\n".join(line.strip() for line in lines if line.strip())

    def _pieces(self, text: str, width: float, size: float, level: int = 0) -> Iterator[str]:
        for piece in re.findall(_UNBROKEN[level], text):
            if level + 1 == len(_UNBROKEN) or self.width_of(piece.strip(), size) <= width:
                yield piece
            else:
                yield from self._pieces(piece, width, size, level + 1)

    def write(self, text: str, left: float, top: float, **look: Any) -> Text:
        return self.figure.text(left / 72, top / 72, text, va="top", **look)

    def place(self, axes: Axes, box: Bbox) -> None:
        axes.set_position(Bbox(box.get_points() / 72))

    def box(self, artists: Iterable[Artist]) -> Bbox:
        """Around them, and around any ticks and titles that they have."""
        boxes = [it.get_tightbbox(self.renderer) for it in artists]
        return Bbox(Bbox.union([box for box in boxes if box]).get_points() / _PIXELS_A_POINT)

    def in_points(self, axes: Axes, xy: Any) -> Any:
        return axes.transData.transform(xy) / _PIXELS_A_POINT


def height_of(text: str, size: float) -> float:
    return (text.count("\n") + 1) * size * LINE if text else 0
