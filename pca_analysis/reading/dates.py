"""Dates in text columns. A date that could be read in two ways is left as text."""

import re
from collections.abc import Mapping
from itertools import pairwise

import numpy as np
import pandas as pd

_CLOCK = r"\d\d?[:.]\d\d([:.]\d\d(\.\d+)?)?( ?[AaPp][Mm])?"
_DAY = (
    r"\d{4}([-/.]\d\d?){1,2}|\d\d?[-/.]\d\d?[-/.](\d\d){1,2}|\d{4}[- ]?Q[1-4]|"
    r"(\d\d?[- ])?(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*[- ](\d\d?, )?(\d\d){1,2}"
)
DATE = re.compile(rf"({_DAY})([T ]{_CLOCK} ?(Z|[-+]\d\d:?\d\d)?)?")
CLOCK = re.compile(_CLOCK)
# Within one list a date has one meaning; a column that fits two lists is ambiguous.
_YEAR_OR_DAY_FIRST = (
    *("%d/%m/%Y", "%d.%m.%Y", "%d-%m-%Y", "%d/%m/%y", "%d.%m.%y"),
    *("%d-%b-%Y", "%d %b %Y", "%d %B %Y", "%d-%b-%y", "%b %d, %Y", "%B %d, %Y", "%b %Y", "%B %Y"),
)
_MONTH_FIRST = ("%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y")
_CLOCKS = ("", " %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")


def looks_like(pattern: re.Pattern[str], column: pd.Categorical) -> bool:
    levels = column.categories[:20]
    return len(levels) > 0 and sum(bool(pattern.fullmatch(it)) for it in levels) > 0.9 * len(levels)


def find_times(text: Mapping[str, pd.Categorical]) -> dict[str, np.ndarray]:
    """Each column of dates as datetime64, with the time of day added from the next column."""
    times = {}
    for name, column in text.items():
        if not looks_like(DATE, column) or (levels := _dates(column.categories)) is None:
            continue
        times[name] = _spread(levels, column)
        hours = clock_beside(text, name)
        if hours and (clock := _clock(text[hours].categories)) is not None:
            times[name] = times[name] + _spread(clock, text[hours])
    return times


def clock_beside(text: Mapping[str, pd.Categorical], name: str) -> str | None:
    """The next column of text, if this one holds dates and that one times of day."""
    following = dict(pairwise(text)).get(name)
    if following and looks_like(DATE, text[name]) and looks_like(CLOCK, text[following]):
        return following
    return None


def _spread(levels: np.ndarray, column: pd.Categorical) -> np.ndarray:
    spread: np.ndarray = np.append(levels, np.array("NaT", levels.dtype))[column.codes]
    return spread


def _dates(levels: pd.Index) -> np.ndarray | None:
    if re.match(r"\d{4}", levels[0]):
        return _parsed(levels, ["ISO8601"])
    day_first, month_first = (
        _parsed(levels, [day + clock for day in days for clock in _CLOCKS])
        for days in (_YEAR_OR_DAY_FIRST, _MONTH_FIRST)
    )
    if day_first is None or month_first is None:
        return month_first if day_first is None else day_first
    return day_first if (day_first == month_first).all() else None


def _clock(levels: pd.Index) -> np.ndarray | None:
    times = _parsed(levels, ["%H:%M:%S", "%H.%M.%S", "%H:%M", "%I:%M %p", "%I:%M:%S %p"])
    return None if times is None else times - times.astype("datetime64[D]")


def _parsed(levels: pd.Index, formats: list[str]) -> np.ndarray | None:
    for layout in formats:
        try:
            return pd.to_datetime(levels, format=layout, utc=True).tz_localize(None).to_numpy()
        except ValueError:
            continue
    return None
