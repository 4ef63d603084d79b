"""Parallel analysis and imputation beside the R packages that people use for them."""

import os
import shutil
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from pca_core import fit_model
from pca_core.arrays import Floats
from pca_core.missing import impute
from pca_core.parallel import parallel_analysis
from tests.servers import started

from .inputs import numbers, with_gaps
from .measuring import METHOD, Contender, Options, Run, Skipped, race, timed
from .reporting import Row, agreement, at_least, duration, table

# Makes the call once for each line that it is sent, so that its runs can alternate with ours.
_PROGRAM = """
X <- matrix(readBin("table", "double", {cells}), {rows}, byrow = TRUE)
X[is.nan(X)] <- NA
orders <- file("stdin", "r")
cat(format(packageVersion("{package}")), "\\n")
while (length(readLines(orders, 1))) {{
  chatter <- capture.output(seconds <- system.time(answer <- {package}::{call})[["elapsed"]])
  writeBin(as.double(t(answer)), "answer")
  cat(seconds, "\\n")
}}
"""


def r(options: Options) -> Iterator[str]:
    shape = options.shape(10_000, 50)
    comparisons: dict[str, Callable[[Floats], Row]] = {
        "Parallel analysis, 100 draws": _parallel_analysis,
        "Imputation, 10% missing, 5 components": _imputation,
    }
    rows = []
    for name in filter(options.wants, comparisons):
        try:
            rows.append({"What": name, **comparisons[name](numbers(shape))})
        except Skipped as reason:
            rows.append({"What": name, "Peer": f"skipped: {reason}"})
    yield (
        f"At {shape}; only the call is timed inside R. {METHOD} Parallel analysis includes the "
        "fit. Filled cells are compared by their root mean square difference, in deviations."
    )
    yield table(rows)


def _parallel_analysis(X: Floats) -> Row:
    call = 'fa.parallel(X, fa = "pc", n.iter = 100, plot = FALSE)$ncomp'
    with _in_r("psych", call, X) as (peer, in_r):
        ours, theirs = race(
            {"ours": lambda: timed(lambda: parallel_analysis(X, fit_model(X)).keep), "R": in_r}
        ).values()
    kept = int(theirs.answer[0])
    answers = f"both keep {kept}" if ours.answer == kept else f"**DIFFER**: {ours.answer}, {kept}"
    return _row(peer, ours, theirs, answers, 20)


def _imputation(complete: Floats) -> Row:
    X = with_gaps(complete, 0.1)
    with _in_r("missMDA", "imputePCA(X, ncp = 5)$completeObs", X) as (peer, in_r):
        ours, theirs = race(
            {"ours": lambda: timed(lambda: impute(X, 5).values), "R": in_r}
        ).values()
    differences = (ours.answer - theirs.answer.reshape(X.shape)) / complete.std(axis=0)
    spread = float(np.sqrt(np.mean(differences[np.isnan(X)] ** 2)))
    return _row(peer, ours, theirs, agreement(spread, 0.01), 5)


def _row(peer: str, ours: Run, theirs: Run, answers: str, target: float) -> Row:
    return {
        "Peer": peer,
        "Ours": duration(ours.seconds),
        "Theirs": duration(theirs.seconds),
        "Answers": answers,
        "Speed-up": at_least(theirs.seconds / ours.seconds, target),
    }


@contextmanager
def _in_r(package: str, call: str, X: Floats) -> Iterator[tuple[str, Contender]]:
    program = _PROGRAM.format(package=package, call=call, cells=X.size, rows=len(X))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with TemporaryDirectory() as scratch:
        X.tofile(Path(scratch, "table"))
        Path(scratch, "peer.R").write_text(program)
        with started([_rscript_with(package), "peer.R"], cwd=scratch, **pipes) as process:

            def once() -> Run:
                print(file=process.stdin)
                seconds = float(process.stdout.readline())
                return Run(seconds, np.fromfile(Path(scratch, "answer")))

            yield f"{package} {process.stdout.readline().strip()}", once


def _rscript_with(package: str) -> str:
    for name in filter(None, (os.environ.get("BENCH_RSCRIPT"), "Rscript")):
        check = [name, "-e", f"library({package})"]
        if shutil.which(name) and not subprocess.run(check, capture_output=True).returncode:
            return name
    raise Skipped(f"no Rscript with {package} on PATH or in BENCH_RSCRIPT")
