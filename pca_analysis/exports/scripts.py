"""Scripts that repeat the analysis. Users' text enters one only through `quote` or `comment`."""

import re
import textwrap
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from pathlib import PurePath
from typing import BinaryIO

import numpy as np

from pca_core.arrays import Ints
from pca_core.scaling import MAD_TO_DEVIATION

from ..data.notices import listed
from ..preparation.steps import STEPS
from ..results.summary import finding
from ..study.pipeline import Study
from .csv_file import write_csv
from .script_plan import Plan, from_own_file, from_prepared_table, obstacles, runs
from .templating import render

_WIDTH = 88
_VARIABLES_NAMED, _NAMES_A_LINE = 12, 8
_LINE_BREAKERS = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass(frozen=True)
class Language:
    name: str
    comment_mark: str
    quote: Callable[[str], str]
    workbooks: tuple[str, ...]  # the formats that it reads
    first: int  # the position of the first row or column
    line_break: str  # within a list


def _r_quote(text: str) -> str:
    escaped = text.replace("\\", "\\\\").replace('"', '\\"')
    return '"' + _LINE_BREAKERS.sub(lambda found: f"\\u{{{ord(found[0]):x}}}", escaped) + '"'


def _matlab_quote(text: str) -> str:
    quoted = "'" + text.replace("'", "''") + "'"
    spliced = _LINE_BREAKERS.sub(lambda found: f"' char({ord(found[0])}) '", quoted)
    return quoted if spliced == quoted else f"[{spliced}]"


LANGUAGES = {
    "python": Language("Python", "#", repr, ("xlsx", "xls", "ods"), 0, "\n    "),
    "r": Language("R", "#", _r_quote, ("xlsx", "xls"), 1, "\n  "),
    "matlab": Language("Octave", "%", _matlab_quote, (), 1, " ...\n    "),
}


def script_writers(
    study: Study, language: str, path: PurePath, own_file: str | None
) -> dict[str, Callable[[BinaryIO], object]]:
    """The script at `path` and, if it cannot start from `own_file`, the table beside it."""
    fit = study.analysis.fit
    done = obstacles(study, LANGUAGES[language].name, LANGUAGES[language].workbooks)
    if own_file and not done:
        script = _script(study, language, from_own_file(fit), own_file, [])
        return {path.name: lambda file: file.write(script)}
    table_path = path.with_name(f"{path.stem}_prepared.csv")
    plan, table = from_prepared_table(study.analysis)
    matrix_path = path.with_name(f"{path.stem}_covariance.csv")
    done = done or ["reading the original data"]
    script = _script(study, language, plan, str(table_path), done, str(matrix_path))
    writers: dict[str, Callable[[BinaryIO], object]] = {
        path.name: lambda file: file.write(script),
        table_path.name: partial(write_csv, table),
    }
    if (matrix := plan.covariance) is not None:
        writers[matrix_path.name] = lambda file: np.savetxt(file, matrix, delimiter=",")
    return writers


def _script(
    study: Study, name: str, plan: Plan, file: str, done: list[str], matrix_file: str = ""
) -> bytes:
    language, analysis, fit = LANGUAGES[name], study.analysis, study.analysis.fit
    count, scaled = analysis.n_components, plan.scaling != fit.model.scaling
    remarks = [f"{study.inputs.data.name}: {finding(analysis)}"]
    if done:
        remarks.append(
            f"This script cannot repeat {listed(done, len(done))}. It starts from the prepared "
            f"{'and scaled ' * scaled}table that was exported beside it."
        )
    elif fit.new or (fit.rows.n_missing[~fit.rows.fitted] > 0).any():
        remarks.append("Rows that are outside the fit and have gaps get no scores here.")
        remarks += ["The file of new rows is not read."] * bool(fit.new)
    inputs = fit.variables if done else fit.recipe.preparation.inputs
    flips = np.array([j for j in analysis.flips if j < count], np.intp)
    weighted = not np.all(fit.model.column_weights == 1)
    return render(
        f"{name}.jinja",
        plan=plan,
        file=file,
        matrix_file=matrix_file,
        rank=fit.model.rank,
        remarks=remarks,
        variables=listed(inputs, _VARIABLES_NAMED),
        is_matrix=fit.dataset.is_matrix,
        column_weights=fit.model.column_weights.tolist() if weighted else [],
        convention=analysis.convention,
        count=count,
        flips=flips,
        rotation=analysis.settings.rotation,
        rotation_matrix=analysis.rotation.matrix.T.ravel().tolist() if analysis.rotation else [],
        names=_wrapped_texts(language, analysis.unrotated_names(count)),
        rotated_names=_wrapped_texts(language, analysis.kept_names),
        steps=STEPS,
        mad_to_deviation=MAD_TO_DEVIATION,
        quote=language.quote,
        comment=partial(_comment, language),
        numbers=partial(_wrapped, language),
        positions=partial(_positions, language),
    ).encode()


def _comment(language: Language, text: str) -> str:
    line = "".join(letter if letter.isprintable() else " " for letter in text)
    indent = f"{language.comment_mark} "
    return textwrap.fill(line, _WIDTH, initial_indent=indent, subsequent_indent=indent)


def _positions(language: Language, positions: Ints) -> str:
    """'3:6, 8'. A language that counts from 0 also leaves out the end of a range."""
    first = language.first
    parts = (f"{a + first}" if a == b else f"{a + first}:{b + 1}" for a, b in runs(positions))
    return _wrapped(language, parts)


def _wrapped_texts(language: Language, texts: list[str]) -> str:
    lines = (texts[start : start + _NAMES_A_LINE] for start in range(0, len(texts), _NAMES_A_LINE))
    return f",{language.line_break}".join(", ".join(map(language.quote, line)) for line in lines)


def _wrapped(language: Language, items: Iterable[object]) -> str:
    lines = textwrap.wrap(", ".join(map(str, items)), _WIDTH - 20, break_on_hyphens=False)
    return language.line_break.join(lines)
