"""What a lesson is made of. Text is plain; only a `formula` is TeX, and holds no user's text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..views.theme import Figure


@dataclass(frozen=True)
class Matrix:
    title: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]  # each starts with its label
    note: str = ""
    totals: int = 0  # how many of the last rows sum up the others


@dataclass(frozen=True)
class Plot:
    name: str
    title: str
    figure: Figure


@dataclass(frozen=True)
class Picture:
    """With a `name`, the slider's frames give the address and the caption."""

    address: str = ""
    caption: str = ""
    name: str = ""


@dataclass(frozen=True)
class Gallery:
    title: str
    pictures: Sequence[Picture]
    small: bool = False


@dataclass(frozen=True)
class Check:
    """A claim, with the numbers that bear it out."""

    title: str
    formula: str
    text: str
    numbers: Matrix | None = None


Block = Matrix | Plot | Gallery | Check


@dataclass(frozen=True)
class SliderStop:
    """All that differs at one position of a slider."""

    value: int
    label: str
    readings: Sequence[str] = ()  # one for each of the slider's `readouts`
    traces: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)  # by plot, then by uid
    pictures: Mapping[str, tuple[int, str]] = field(default_factory=dict)  # address, caption


@dataclass(frozen=True)
class Slider:
    key: str
    label: str
    frames: Sequence[SliderStop]
    value: float
    readouts: Sequence[str] = ()
    addresses: Sequence[str] = ()  # of the frames' pictures, which share many
    shortcut: tuple[str, int] | None = None  # a button's label, and the position that it goes to


@dataclass(frozen=True)
class Sheet:
    point: str
    text: str
    formula: str = ""
    blocks: Sequence[Block] = ()
    slider: Slider | None = None
    note: str = ""
