"""How each group looks, in every plot and every medium."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from pca_core.errors import InputError

from ..data.notices import listed
from ..data.settings import DisplaySettings
from ..model.fit import Fit
from ..model.labels import categories, group_columns
from . import theme

MISSING = "(missing)"
_NUMBER = re.compile(r"(?:^-)?\d+(?:\.\d+)?")


@dataclass(frozen=True)
class GroupStyle:
    code: int
    key: str  # by which the settings know it
    name: str
    colour: str
    shape: str  # when its column gives the colours
    own_shape: str  # when its column gives the shapes
    rank: int


def group_styles(fit: Fit, display: DisplaySettings, column: str) -> list[GroupStyle]:
    """In the order of their codes. A setting names a group as COLUMN:GROUP, or by itself."""
    levels = categories(fit, column).categories.tolist()
    is_grey = display.palette == "greyscale"
    palette = theme.GREYSCALE_COLOURS if is_grey else theme.GROUP_COLOURS
    places = {key: place for place, key in enumerate(display.group_order)}
    colours, shapes = dict(display.group_colours), dict(display.group_shapes)
    plan = fit.dataset.plan
    styles, ranks = [], _usual_ranks(levels, any(column in plan.names_of(it) for it in plan.orders))
    for code, level in enumerate(levels):
        keys = f"{column}:{level}", level
        turn = code if is_grey else code // len(palette)
        styles.append(
            GroupStyle(
                code,
                keys[0],
                display.group_name(column, level),
                as_hex(own) if (own := _chosen(colours, keys)) else palette[code % len(palette)],
                _chosen(shapes, keys) or theme.SYMBOLS[turn % len(theme.SYMBOLS)],
                _chosen(shapes, keys) or theme.SYMBOLS[code % len(theme.SYMBOLS)],
                next((places[key] for key in keys if key in places), len(places) + ranks[code]),
            )
        )
    return styles


def in_order(styles: Iterable[GroupStyle]) -> list[GroupStyle]:
    return sorted(styles, key=lambda style: style.rank)


def check_style(fit: Fit, display: DisplaySettings) -> None:
    """For styles that were typed, where a slip would otherwise pass in silence."""
    levels = {it: categories(fit, it).categories for it in group_columns(fit)}
    known = {key for it, own in levels.items() for level in own for key in (level, f"{it}:{level}")}
    pairs = (*display.group_colours, *display.group_shapes, *display.group_names)
    for key in (*(key for key, _ in pairs), *display.group_order):
        if key not in known:
            groups = listed([level for own in levels.values() for level in own], 12) or "none"
            raise InputError(f"There is no group named {key!r} to style. The groups are {groups}.")
    for _, colour in display.group_colours:
        as_hex(colour)


def as_hex(colour: str) -> str:
    """From any way of writing a colour in CSS."""
    from PIL import ImageColor

    try:
        return "#{:02x}{:02x}{:02x}".format(*ImageColor.getrgb(colour))
    except ValueError:
        raise InputError(f"{colour!r} is not a colour. Write one as #1f63b5, or name it.") from None


def _usual_ranks(levels: list[str], are_ordered: bool) -> list[int]:
    """As they come, unless they differ only by a number, as "Day 2" and "Day 10" do."""
    if are_ordered or len({_NUMBER.sub("#", level) for level in levels}) > 1:
        return list(range(len(levels)))
    numbers = [tuple(map(float, _NUMBER.findall(level))) for level in levels]
    return [sorted(numbers).index(own) for own in numbers]


def _chosen(choices: Mapping[str, str], keys: Iterable[str]) -> str:
    return next((choices[key] for key in keys if key in choices), "")
