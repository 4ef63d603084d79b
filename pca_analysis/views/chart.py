"""A plot described once, in plotly's terms, for both the screen and print.

Names, titles and tick labels are whole and unescaped here; each medium fits them in its own way.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pca_core.arrays import Floats

from .frame import Frame

Trace = dict[str, Any]


@dataclass(frozen=True)
class Labels:
    """Names for points, the most important first. Those that find no room are left out."""

    frame: Frame
    xy: Floats
    names: Sequence[str]
    n_arrows: int = 0  # the first so many are the tips of arrows from the origin
    n_untried: int = 0  # more were asked for than could ever fit


@dataclass(frozen=True)
class Chart:
    """A key that starts with _ is ours, and never reaches plotly."""

    traces: list[Trace]
    layout: dict[str, Any]
    labels: Labels | None = None


def chart(traces: Iterable[Trace], labels: Labels | None = None, /, **layout: Any) -> Chart:
    return Chart(list(traces), layout, labels)
