"""`pca-workbench run` and `apply`: the library's results, printed."""

import argparse
import shutil
import sys
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import msgspec
import pandas as pd

from pca_analysis.data.dataset import Source
from pca_analysis.data.settings import PART_OF
from pca_analysis.exports import write_csv
from pca_analysis.exports.catalogue import FIGURE_KINDS
from pca_analysis.exports.delivery import (
    EXTENSIONS,
    holds_one_table,
    refuse_input,
    selected_lines,
    write_table,
)
from pca_analysis.exports.summaries import monitoring_record, summary_record, summary_text
from pca_analysis.tables import TABLES, build_table
from pca_analysis.tables.rows import diagnostics_with_scores
from pca_core.errors import InputError

from . import library
from .flags import (
    Parser,
    add_role_flags,
    add_setting_flags,
    as_flags,
    as_keywords,
    plot_options,
    split_list,
)
from .large import is_folder, require_dask
from .result import Result

ALARM_STATUS = 3


def main(arguments: Sequence[str]) -> None:
    given = _parser().parse_args(arguments)
    keywords = as_keywords(given) | {"options": plot_options(given.option)}
    if given.plot and not any(it.suffix.lower() in (*FIGURE_KINDS, ".zip") for it in given.out):
        raise InputError(
            f"--plot needs --out with a file ending in {' '.join(FIGURE_KINDS)} or .zip."
        )
    if given.command == "run":
        with _scheduled(given, given.file):
            others = {"metadata": given.metadata, "new_rows": given.new_rows}
            result = library.fit(given.file, **others, **keywords)
        _hand_over(given, result)
        return
    with _scheduled(given, *given.file), TemporaryDirectory(prefix="pca-workbench-") as scratch:
        files = {str(path): _on_disk(path, Path(scratch)) for path in given.file}
        if is_folder(given.file[0]):
            alarms = _apply_to_folder(given, keywords)
        elif len(files) > 1:
            alarms = _apply_to_several(given, files, keywords)
        else:
            _hand_over(given, result := library.apply(given.model, *files.values(), **keywords))
            alarms = monitoring_record(result.study.analysis)["alarms"]
    if given.fail_on_alarm and alarms:
        sys.exit(ALARM_STATUS)


def _scheduled(given: argparse.Namespace, *paths: Path) -> AbstractContextManager[None]:
    if not is_folder(paths[0]):
        if given.scheduler:
            raise InputError("--scheduler shares out the files of a folder, so name a folder.")
        return nullcontext()
    if len(paths) > 1:
        raise InputError("Name one folder, or else several files.")
    require_dask()
    from .large.parts import scheduled

    return scheduled(given.scheduler)


def _hand_over(given: argparse.Namespace, result: Result) -> None:
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # the caption says it too
        captions = [
            result.save(path, given.table, plot=given.plot, select=given.select)
            for path in given.out
        ]
    is_saved = any(holds_one_table(path.suffix, given.table) for path in given.out)
    if given.json:
        _print_json(result.record())
    elif (given.table and not is_saved) or (given.command == "apply" and not given.out):
        write_csv(_table(given, result), sys.stdout.buffer)
    else:
        print(summary_text(result.study))
    sys.stderr.writelines(_remarks(result))
    for caption in dict.fromkeys(filter(None, captions)):
        print(f"caption: {caption}", file=sys.stderr)


def _apply_to_several(
    given: argparse.Namespace, files: dict[str, Path], keywords: dict[str, Any]
) -> int:
    """One table of them all, with a column for the file. Gives the number of alarms."""
    for path in given.out:
        refuse_input(path, map(Source.at, [given.model, *files.values()]))
    scored = [_scored(given, keywords, Source(path, name)) for name, path in files.items()]
    tables = [table for table, _ in scored]
    whole = pd.concat(tables).rename_axis(str(tables[0].index.name))
    for path in given.out:
        write_table(whole, path, given.table or "diagnostics")
    if not (given.json or given.out):
        write_csv(whole, sys.stdout.buffer)
    return _sum_up(given, [record for _, record in scored])


def _apply_to_folder(given: argparse.Namespace, keywords: dict[str, Any]) -> int:
    from .large.folders import score_folder

    given.model = given.model.resolve()  # a cluster's workers start in other folders
    target = given.out[0] if len(given.out) == 1 else Path()
    records = score_folder(given.file[0], target, partial(_scored, given, keywords))
    alarms, scored = _sum_up(given, records), sum(it["rows_scored"] for it in records)
    if not given.json:
        print(f"{target} has the scores of {scored:,} rows, with {alarms:,} beyond a limit.")
    return alarms


def _scored(
    given: argparse.Namespace, keywords: dict[str, Any], file: Source
) -> tuple[pd.DataFrame, dict[str, Any]]:
    result = library.apply(given.model, file.path, **keywords)
    table = _table(given, result)
    table.insert(0, "source file", file.name, allow_duplicates=True)
    record = {"file": file.name, **summary_record(result.study)}
    return table, record | {"remarks": _remarks(result, f"{file.name}: ")}


def _sum_up(given: argparse.Namespace, records: list[dict[str, Any]]) -> int:
    for record in records:
        sys.stderr.writelines(record.pop("remarks"))
    totals = {key: sum(it[key] for it in records) for key in ("rows_read", "rows_scored", "alarms")}
    if given.json:
        change = next(
            ({"file": it["file"], **it["change"]} for it in records if it["change"]), None
        )
        _print_json({**totals, "change": change, "files": records})
    return int(totals["alarms"])


def _on_disk(path: Path, scratch: Path) -> Path:
    if str(path) != "-":
        return path
    with (scratch / "standard input").open("ab") as file:
        shutil.copyfileobj(sys.stdin.buffer, file)
    return Path(file.name)


def _table(given: argparse.Namespace, result: Result) -> pd.DataFrame:
    analysis = result.study.analysis
    table = build_table(analysis, given.table) if given.table else diagnostics_with_scores(analysis)
    about = TABLES[given.table or "diagnostics"]
    return selected_lines(analysis, table, about, result.positions(given.select))


def _print_json(record: dict[str, Any]) -> None:
    print(msgspec.json.format(msgspec.json.encode(record).decode()))


def _remarks(result: Result, prefix: str = "") -> list[str]:
    lines = []
    for notice in result.notices:
        hint = "".join(f" [{fix.label}: {as_flags(fix.changes)}]" for fix in notice.fixes)
        lines.append(f"{notice.level}: {prefix}{notice.text}{hint}\n")
    return lines


def _parser() -> argparse.ArgumentParser:
    parser = Parser(prog="pca-workbench")
    commands = parser.add_subparsers(dest="command", required=True)
    analyse = commands.add_parser("run", description="Analyse a table, or a .pca project.")
    apply = commands.add_parser("apply", description="Score new rows against a saved model.")
    apply.add_argument("model", type=Path, help="A model file, from --out MODEL.json.")
    apply.add_argument("file", type=Path, nargs="+", help="Tables to score; - is standard input.")
    analyse.add_argument("file", type=Path, help="A table, or a folder of its parts.")
    apply.add_argument(
        "--fail-on-alarm",
        action="store_true",
        help=f"End with status {ALARM_STATUS} if a row alarms.",
    )
    for command in (analyse, apply):
        shown = command.add_mutually_exclusive_group()
        shown.add_argument("--json", action="store_true", help="Print the summary as JSON.")
        shown.add_argument(
            "--table", choices=TABLES, metavar="NAME", help=f"Print as CSV: {', '.join(TABLES)}."
        )
        command.add_argument(
            "--out",
            type=Path,
            action="append",
            default=[],
            metavar="PATH",
            help=f"Write a file, by its extension: {' '.join(EXTENSIONS)}.",
        )
        lists: dict[str, Any] = {"type": split_list, "action": "extend", "default": []}
        command.add_argument(
            "--plot", metavar="NAME", help="The plot for a figure; several become panels.", **lists
        )
        command.add_argument("--scheduler", metavar="ADDRESS", help="A Dask cluster, for a folder.")
        command.add_argument("--size", metavar="85x70", help="A figure's width, and height, in mm.")
        command.add_argument(
            "--select",
            metavar="IDS",
            help="Rows to label in a figure, or to keep in a table.",
            **lists,
        )
        command.add_argument(
            "--option",
            action="append",
            default=[],
            metavar="PLOT.OPTION=VALUE",
            help="A plot's option, such as biplot.x=PC3.",
        )
    analyse.add_argument("--metadata", type=Path, metavar="FILE", help="A sample sheet to join.")
    analyse.add_argument("--new-rows", type=Path, metavar="FILE", help="Rows to project, not fit.")
    add_role_flags(analyse)
    add_role_flags(apply)
    add_setting_flags(analyse, PART_OF)
    add_setting_flags(
        apply, [field for field, part in PART_OF.items() if part in ("read", "display", "figure")]
    )
    return parser
