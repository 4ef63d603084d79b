"""Reading a file beside pandas, and the command line beside a script."""

import compileall
import json
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd

from pca_analysis.data.dataset import Source
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.reading import read_dataset
from tests.servers import APP, ROOT

from .inputs import table_file
from .measuring import METHOD, Options, Run, race, relative_error, timed
from .reporting import agreement, at_least, at_most, duration, table

_CORNERS = {
    "90% of the variance": ((3000, 3000), "--variance 90"),
    "Cross-validation": ((3000, 3000), "--table retention"),
    "The report": ((3000, 3000), "--out {folder}/report.html"),
    "Bootstrap": ((2000, 1000), "--table bootstrap-eigenvalues"),
    "Robust bootstrap": ((2000, 100), "--method robust --table bootstrap-eigenvalues"),
    "Varimax of 179 components": ((2000, 400), "--components {count} --rotation varimax"),
    "The workbook": ((200_000, 50), "--out {folder}/results.xlsx"),
}


def read(options: Options) -> Iterator[str]:
    rows = []
    for shape in (options.shape(500_000, 25), options.shape(200, 20_000)):
        if not options.wants(str(shape)):
            continue
        path = table_file(shape)
        to_dataset = partial(read_dataset, Source(path, path.name), ReadSettings())
        to_frame = partial(pd.read_csv, path)
        ours, theirs = race(
            {"ours": partial(timed, to_dataset), "theirs": partial(timed, to_frame)}
        ).values()
        error = relative_error(ours.answer.numbers, theirs.answer.select_dtypes("number"))
        rows.append(
            {
                "CSV": shape,
                "Ours": duration(ours.seconds),
                "read_csv": duration(theirs.seconds),
                "Every number": agreement(error, 1e-14),
                "Ours ÷ theirs": at_most(ours.seconds / theirs.seconds, 1.5),
            }
        )
    yield f"From file to Dataset, against bare `pandas.read_csv`. {METHOD}"
    yield table(rows)


def command(options: Options) -> Iterator[str]:
    import_module("sklearn")  # so that the section is skipped without it
    compile_bytecode()
    script = Path(__file__).with_name("sklearn_script.py")
    rows = []
    for shape in (options.shape(200_000, 50), options.shape(100, 20_000), options.shape(150, 12)):
        if not options.wants(str(shape)):
            continue
        path = table_file(shape)
        ours, theirs = race(
            {
                "ours": partial(_process, *APP, "run", path),
                "theirs": partial(_process, sys.executable, script, path),
            }
        ).values()
        percentages = json.loads(_process(*APP, "run", path, "--json").answer)["explained_percent"]
        error = relative_error(percentages[:5], json.loads(theirs.answer)[:5])
        rows.append(
            {
                "CSV": shape,
                "Ours": duration(ours.seconds),
                "Script": duration(theirs.seconds),
                "Five variances": agreement(error, 1e-4),
                "Speed-up": at_least(theirs.seconds / ours.seconds, 1.5),
            }
        )
    yield f"`pca-workbench run` against read_csv, StandardScaler and PCA, as processes. {METHOD}"
    yield table(rows)


def corners(options: Options) -> Iterator[str]:
    compile_bytecode()
    rows = []
    with TemporaryDirectory() as folder:
        for name, (size, flags) in _CORNERS.items():
            if not options.wants(name):
                continue
            shape = options.shape(*size)
            plain = partial(_process, *APP, "run", table_file(shape))
            words = [
                it.format(folder=folder, count=min(179, shape.columns // 2)) for it in flags.split()
            ]
            base, work = race({"plain": plain, "work": partial(plain, *words)}).values()
            rows.append(
                {
                    "Work": name,
                    "CSV": shape,
                    "Time": duration(work.seconds),
                    "Plain run": duration(base.seconds),
                    "Ratio": f"{work.seconds / base.seconds:.1f}x",
                }
            )
    yield f"Heavy work through `pca-workbench run`, against a plain run of the same file. {METHOD}"
    yield table(rows)


def compile_bytecode() -> None:
    """As installing does, and has done for the peers."""
    for package in ("pca_core", "pca_analysis"):
        compileall.compile_dir(ROOT / package, quiet=1)


def _process(*words: str | Path) -> Run:
    run = timed(lambda: subprocess.run(words, capture_output=True, text=True, timeout=600))
    if run.answer.returncode:
        raise RuntimeError(run.answer.stderr)
    return Run(run.seconds, run.answer.stdout)
