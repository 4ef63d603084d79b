"""SPSS, Stata and SAS files, whose numbers may be codes with labels."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import IO

import numpy as np
import pandas as pd

from ...data.limits import limits
from ...data.notices import Fix, Notice, listed
from ...data.read_settings import ReadSettings
from ..size import check_cells
from ..table import RawTable, number_label, unique_names, with_notices
from .damage import refusing_damage
from .frames import read_frame

Labels = Mapping[float, str]
MAKERS = {"sav": "SPSS", "dta": "Stata", "sas7bdat": "SAS", "xport": "SAS"}
BATTERY = 3  # so many columns with the same labels are the items of one scale
_DEGREE = re.compile(
    r"(?i)\b(strongly|(dis)?agree|very|extremely|somewhat|slightly|moderately|fairly|not at all|"
    r"rarely|seldom|sometimes|often|always|poor|good|excellent|(dis)?satisfied|(un)?likely)\b"
)
_NO_ANSWER = re.compile(
    r"(?i)[\W\d]*(do(n.?| no)t know|dk|refus(ed|al)|no (answer|response)|not (applicable|asked|"
    r"answered)|n/?a|missing|prefer not to \w+)\W*"
)


def read_labelled(file_format: str, file: IO[bytes], settings: ReadSettings) -> RawTable:
    import pyreadstat

    read = getattr(pyreadstat, f"read_{file_format}")
    # Only when asked to keep the declared codes does the library say which they are.
    declared = {"user_missing": True} if file_format == "sav" else {}
    with refusing_damage(MAKERS[file_format]):
        _, about = read(file, metadataonly=True, encoding=settings.encoding, **declared)
        check_cells(about.number_rows or 0, about.number_columns)
        # Some files do not count their rows; one row past the limit is enough to refuse them.
        most = limits().max_cells // about.number_columns + 1
        file.seek(0)
        frame, _ = read(file, encoding=settings.encoding, row_limit=min(most, 2**31 - 1))
    notices = _apply_labels(frame, about.variable_value_labels, about.variable_measure, settings)
    if coded := list(about.missing_ranges):
        notices.append(Notice(f"The file's own codes for missing are used in {listed(coded)}."))
    table = read_frame(frame, settings, file_format)
    if wording := {name: text for name, text in about.column_names_to_labels.items() if text}:
        table = table.changed(annotations={"Wording": wording})
    return replace(table, dataset=with_notices(table.dataset, *notices))


def _apply_labels(
    frame: pd.DataFrame,
    labelled: Mapping[str, Mapping[float | str, str]],
    measures: Mapping[str, str],
    settings: ReadSettings,
) -> list[Notice]:
    """Put labels in the place of nominal codes, in `frame` itself, and say what was done."""
    uses = Counter(frozenset(labels.items()) for labels in labelled.values())
    named, scales, unanswered = [], [], {}
    for name, stored in labelled.items():
        if any(isinstance(it, str) for it in frame[name].dropna()[:1]):
            frame[name] = frame[name].replace(dict(stored))
            continue
        # Stata also labels its missing values, .a to .z.
        labels = {code: text.strip() for code, text in stored.items() if not isinstance(code, str)}
        values = pd.to_numeric(frame[name], errors="coerce")
        seen = np.unique(values.dropna()).tolist()
        if not labels.keys() & seen:
            continue
        blank = {code for code, text in labels.items() if _NO_ANSWER.fullmatch(text)}
        answers = {code: text for code, text in labels.items() if code not in blank}
        in_battery = uses[frozenset(stored.items())] >= BATTERY
        if in_battery or _is_scale(answers, set(seen) - blank, measures.get(name)):
            scales.append(name)
            for code in sorted(blank.intersection(seen)):
                unanswered[f"{name}={number_label(code)}"] = labels[code]
        else:
            levels = unique_names(labels.get(code) or number_label(code) for code in seen)
            frame[name] = pd.Categorical(values, seen).rename_categories(
                dict(zip(seen, levels, strict=True))
            )
            named.append(name)
    notices = []
    if named:
        notices.append(Notice(f"Codes are read as their labels in {listed(named)}."))
    if scales:
        notices.append(Notice(f"Labelled scales keep their numbers in {listed(scales)}."))
    if codes := [code for code in unanswered if code not in settings.missing_codes]:
        examples = listed([f"{code} ({unanswered[code]})" for code in codes], 3)
        text = f"Some codes are labelled as no answer, but not declared missing: {examples}."
        fix = Fix("Take them as missing", {"missing_codes": [*settings.missing_codes, *codes]})
        notices.append(Notice(text, "warning", (fix,)))
    return notices


def _is_scale(labels: Labels, seen: set[float], measure: str | None) -> bool:
    """SPSS calls most columns nominal or scale by default, so only "ordinal" is believed."""
    bare = seen - labels.keys()
    if len(labels) < 2 or 2 * len(bare) > len(seen):
        return True
    if any(min(labels) < value < max(labels) for value in bare):  # only the ends have labels
        return True
    graded = sum(
        bool(_DEGREE.search(text)) or text == number_label(code) for code, text in labels.items()
    )
    return len(labels) > 2 and (measure == "ordinal" or graded > 1)
