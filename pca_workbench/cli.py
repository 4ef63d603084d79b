"""`pca-workbench run` and `apply`: the library's results, printed."""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import msgspec

from pca_analysis.data.settings import PART_OF
from pca_analysis.exports import EXPORTS, write_csv
from pca_analysis.exports.summaries import summary_record, summary_text
from pca_analysis.tables import TABLES, build_table
from pca_analysis.tables.rows import diagnostics_with_scores

from . import library
from .flags import Parser, add_role_flags, add_setting_flags, as_flags, as_keywords, plot_options


def main(arguments: Sequence[str]) -> None:
    given = _parser().parse_args(arguments)
    keywords = as_keywords(given) | {"options": plot_options(given.option)}
    if given.command == "apply":
        result = library.apply(given.model, given.file, **keywords)
    else:
        result = library.fit(
            given.file, metadata=given.metadata, new_rows=given.new_rows, **keywords
        )
    for path in given.out:
        result.save(path, given.table)
    study = result.study
    if given.json:
        print(msgspec.json.format(msgspec.json.encode(summary_record(study)).decode()))
    elif given.table and not any(path.suffix.lower() == ".csv" for path in given.out):
        write_csv(build_table(study.analysis, given.table), sys.stdout.buffer)
    elif given.command == "apply" and not given.out:
        write_csv(diagnostics_with_scores(study.analysis), sys.stdout.buffer)
    else:
        print(summary_text(study))
    for notice in result.notices:
        hint = "".join(f" [{fix.label}: {as_flags(fix.changes)}]" for fix in notice.fixes)
        print(f"{notice.level}: {notice.text}{hint}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = Parser(prog="pca-workbench")
    commands = parser.add_subparsers(dest="command", required=True)
    analyse = commands.add_parser("run", description="Analyse a table, or a .pca project.")
    apply = commands.add_parser("apply", description="Score new rows against a saved model.")
    apply.add_argument("model", type=Path, help="A model file, from --out MODEL.json.")
    for command in (analyse, apply):
        command.add_argument("file", type=Path, help="A table, in any format that the page reads.")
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
            help=f"Write a file, by its extension: {' '.join(EXPORTS)}, or .csv for --table.",
        )
        command.add_argument(
            "--option",
            action="append",
            default=[],
            metavar="PLOT.OPTION=VALUE",
            help="A plot's option in the report or project, such as biplot.x=PC3.",
        )
    analyse.add_argument("--metadata", type=Path, metavar="FILE", help="A sample sheet to join.")
    analyse.add_argument("--new-rows", type=Path, metavar="FILE", help="Rows to project, not fit.")
    add_role_flags(analyse)
    add_role_flags(apply)
    add_setting_flags(analyse, PART_OF)
    add_setting_flags(apply, [field for field, part in PART_OF.items() if part == "read"])
    return parser
