"""`pca-workbench run` and `apply`: the page's pipeline, printed."""

import argparse
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from pca_analysis.data.dataset import Source
from pca_analysis.data.settings import PART_OF, Settings
from pca_analysis.exports import EXPORTS, write_csv, write_output
from pca_analysis.exports.delivery import refuse_input
from pca_analysis.results.summary import alarm_count, finding, summary_record
from pca_analysis.study.model_file import is_model
from pca_analysis.study.pipeline import Inputs, Study, run
from pca_analysis.study.project_file import is_project, unpack_project
from pca_analysis.study.revision import with_flips_carried
from pca_analysis.tables import TABLES, build_table
from pca_analysis.tables.rows import diagnostics_with_scores
from pca_core.errors import InputError

from .flags import Parser, add_role_flags, add_setting_flags, as_flags, setting_changes

_COMPONENTS_LISTED = 10
_VARIABLES_NAMED = 4


def main(arguments: Sequence[str]) -> None:
    given = _parser().parse_args(arguments)
    with TemporaryDirectory(prefix="pca-workbench-") as scratch:
        study = _study(given, Path(scratch))
        for path in given.out:
            write_output(study, path, given.table)
        if given.json:
            print(msgspec.json.format(msgspec.json.encode(summary_record(study)).decode()))
        elif given.table and not any(path.suffix.lower() == ".csv" for path in given.out):
            write_csv(build_table(study.analysis, given.table), sys.stdout.buffer)
        elif given.command == "apply" and not given.out:
            write_csv(diagnostics_with_scores(study.analysis), sys.stdout.buffer)
        else:
            print(_readable(study))
        for notice in study.notices:
            hint = "".join(f" [{fix.label}: {as_flags(fix.changes)}]" for fix in notice.fixes)
            print(f"{notice.level}: {notice.text}{hint}", file=sys.stderr)


def _parser() -> argparse.ArgumentParser:
    parser = Parser(prog="pca-workbench")
    commands = parser.add_subparsers(dest="command", required=True)
    analyse = commands.add_parser("run", description="Analyse a table, or a .pca project.")
    apply = commands.add_parser("apply", description="Score new rows against a saved model.")
    apply.add_argument("model", type=Path, help="A model file, from --out MODEL.json.")
    for command in (analyse, apply):
        command.add_argument("file", type=Path, help="A text table, workbook or Parquet file.")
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
    analyse.add_argument("--metadata", type=Path, metavar="FILE", help="A sample sheet to join.")
    analyse.add_argument("--new-rows", type=Path, metavar="FILE", help="Rows to project, not fit.")
    add_role_flags(analyse)
    add_role_flags(apply)
    add_setting_flags(analyse, PART_OF)
    add_setting_flags(apply, [field for field, part in PART_OF.items() if part == "read"])
    return parser


def _study(given: argparse.Namespace, scratch: Path) -> Study:
    inputs, settings = Inputs(_source(given.file)), Settings()
    if given.command == "apply":
        inputs = Inputs(inputs.data, model=_source(given.model))
        return run(inputs, settings.changed(setting_changes(given)))
    if is_model(inputs.data):
        raise InputError(f"{given.file} is a model: use pca-workbench apply {given.file} FILE.")
    changes, stored = setting_changes(given), None
    if is_project(inputs.data):
        for path in given.out:
            refuse_input(path, [inputs.data])
        stored = run(*unpack_project(inputs.data, scratch))
        inputs, settings = stored.inputs, stored.settings
    extra = {name: getattr(given, name) for name in ("metadata", "new_rows")}
    inputs = replace(inputs, **{name: _source(path) for name, path in extra.items() if path})
    study = run(inputs, settings.changed(changes))
    if stored is None:
        return study
    return replace(with_flips_carried(stored, study, changes), views=stored.views)


def _source(path: Path) -> Source:
    if not path.is_file():
        raise InputError(
            f"There is no file {path}." if not path.exists() else f"{path} is not a file."
        )
    return Source(path, path.name)


def _readable(study: Study) -> str:
    analysis = study.analysis
    model, variables = analysis.model, analysis.fit.variables
    lines = [f"{study.inputs.data.name}: {finding(analysis)}", ""]
    lines.append(f"{'':6}{'eigenvalue':>12}{'%':>8}{'cumulative':>12}")
    for j in range(min(model.n_components, max(_COMPONENTS_LISTED, analysis.n_components))):
        lines.append(
            f"{f'PC{j + 1}':6}{model.eigenvalues[j]:12.6g}{model.explained_percent[j]:8.1f}"
            f"{model.cumulative_percent[j]:12.1f}{'  kept' if j < analysis.n_components else ''}"
        )
    lines += ["", "Strongest loadings"]
    for name, loadings in zip(analysis.kept_names, analysis.loadings.T, strict=False):
        top = (-abs(loadings)).argsort(kind="stable")[:_VARIABLES_NAMED]
        named = (f"{' '.join(variables[i].split())} {loadings[i]:+.3g}" for i in top)
        lines.append(f"{name:6}{', '.join(named)}")
    if analysis.fit.is_new.any():
        lines += ["", alarm_count(analysis)]
    return "\n".join(lines)
