"""Every feature timed once, through the library, the command line and the page."""

import gc
import os
import subprocess
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from components.server.failures import Cancelled
from components.tabs import TABS
from pca_analysis.exports import EXPORTS
from pca_core.errors import InputError
from pca_core.progress import watching
from tests.servers import APP, running_server, started

from .files import compile_bytecode
from .inputs import table_file
from .library_features import Feature, library_features, saved_model
from .measuring import Options, Shape, Skipped, reset_own_peak, resident_megabytes
from .reporting import duration, table

COMMANDS = (
    "run TABLE",
    "run TABLE --json",
    "run TABLE --method robust",
    "run TABLE --rotation varimax",
    "run TABLE --transform log",
    "run GAPS --missing iterative",
    "run TABLE --table scores",
    "run TABLE --table retention",
    "run TABLE --table bootstrap-loadings",
    *(f"run TABLE --out result{ending}" for ending in EXPORTS),
    "apply MODEL TABLE",
)


@dataclass(frozen=True)
class Outcome:
    seconds: float = 0
    peak: float = 0  # megabytes; measured only with --tenfold
    note: str = ""
    silence: float | None = None  # the longest time in which it could not have been cancelled


def features(options: Options) -> Iterator[str]:
    times = 10 if options.tenfold else 1
    tall, wide = options.shape(200_000, 50), options.shape(100, 20_000)
    shapes = {
        "small": Shape(150 * times, 12),
        "tall": Shape(tall.rows * times, tall.columns),
        "wide": Shape(wide.rows, wide.columns * times),
    }
    outcomes = [
        (name, outcome)
        for size, shape in shapes.items()
        for route in (_through_library, _through_command, _through_page)
        for name, outcome in route(size, shape, options)
    ]
    yield (
        f"One run each, slowest first, cancelled after {options.cap:g} s. In the library, "
        "the stages before the feature are not timed. A silence is a time "
        "with no progress report, in which the work cannot be cancelled. The tables are "
        f"{'; '.join(f'{size}, {shape}' for size, shape in shapes.items())}."
    )
    if options.tenfold:
        yield (
            "Memory is the resident peak: its growth during a library call, the whole process for "
            "a command, and the server's so far for the page."
        )
    yield table(
        [
            {
                "Feature": name,
                "Time": duration(outcome.seconds) if outcome.seconds else "",
                **({"Memory": f"{outcome.peak:,.0f} MB"} if options.tenfold else {}),
                "Longest silence": "" if outcome.silence is None else duration(outcome.silence),
                "Note": outcome.note,
            }
            for name, outcome in sorted(outcomes, key=lambda pair: -pair[1].seconds)
        ]
    )


def _through_library(size: str, shape: Shape, options: Options) -> Iterator[tuple[str, Outcome]]:
    for title, feature in library_features().items():
        if options.wants(name := f"{size} library {title}"):
            try:
                if size == "small":  # lets it import what it needs
                    _call(feature, shape, options)
                yield name, _call(feature, shape, options)
            except (Skipped, InputError) as reason:
                yield name, Outcome(note=f"skipped: {reason}")


def _call(feature: Feature, shape: Shape, options: Options) -> Outcome:
    def hear(task: str, _: float) -> None:
        moments.append(time.perf_counter())
        if moments[-1] - moments[0] > options.cap:
            raise Cancelled(task)

    gc.collect()
    with TemporaryDirectory() as scratch:
        work, note, before = feature(shape, Path(scratch)), "", 0.0
        if options.tenfold:
            reset_own_peak()
            before = resident_megabytes(os.getpid())
        moments = [time.perf_counter()]
        try:
            with watching(hear):
                work()
        except Cancelled as task:
            note = f"**cancelled** at: {task}"
        except InputError as reason:
            note = f"declined: {reason}"
        except Exception as error:
            note = f"**failed**: {error!r}"
        moments.append(time.perf_counter())
    peak = resident_megabytes(os.getpid(), peak=True) - before if options.tenfold else 0
    silence = max(map(float.__sub__, moments[1:], moments))
    return Outcome(moments[-1] - moments[0], peak, note, silence)


def _through_command(size: str, shape: Shape, options: Options) -> Iterator[tuple[str, Outcome]]:
    compile_bytecode()
    for command in COMMANDS:
        if options.wants(name := f"{size} command {command}"):
            with TemporaryDirectory() as scratch:
                words = [_argument(word, shape, Path(scratch)) for word in command.split()]
                yield name, _process(words, Path(scratch), options)


def _argument(word: str, shape: Shape, scratch: Path) -> str | Path:
    if word in ("TABLE", "GAPS"):
        return table_file(shape, variant="gaps" if word == "GAPS" else "plain").absolute()
    return saved_model(shape, scratch) if word == "MODEL" else word


def _process(words: list[str | Path], scratch: Path, options: Options) -> Outcome:
    log, peak, start = scratch / "log", 0.0, time.perf_counter()
    with (
        log.open("w") as errors,
        started([*APP, *words], cwd=scratch, stdout=subprocess.DEVNULL, stderr=errors) as process,
    ):
        while process.poll() is None and time.perf_counter() - start < options.cap:
            if options.tenfold:
                peak = max(peak, resident_megabytes(process.pid, peak=True))
            with suppress(subprocess.TimeoutExpired):
                process.wait(0.01)
        seconds, status = time.perf_counter() - start, process.returncode
    if status is None:
        return Outcome(seconds, peak, "**cancelled**")
    last_line = "".join(log.read_text().splitlines()[-1:])
    return Outcome(seconds, peak, f"**exit {status}**: {last_line}" if status else "")


def _through_page(size: str, shape: Shape, options: Options) -> Iterator[tuple[str, Outcome]]:
    wanted = [tab for tab in TABS if options.wants(f"{size} page {tab}")]
    if not wanted:
        return
    from .browsing import NotDrawn, browser, choose_file, open_tab, start_screen

    path = table_file(shape)
    try:
        with browser() as chromium, running_server() as server:
            for tab in wanted:  # each from a new upload, so that no tab works for another
                start = time.perf_counter()
                try:
                    with start_screen(chromium, server.url) as workbench:
                        run = choose_file(workbench, path, options.cap)
                        if tab != "overview":
                            start = time.perf_counter()
                            run = open_tab(workbench, tab, options.cap)
                        workbench.page.evaluate("fetch('delete', {method: 'POST'}).then(() => {})")
                    seconds, note = run.seconds, " ".join(run.answer)
                except NotDrawn as failure:
                    seconds, note = time.perf_counter() - start, f"**{failure}**"
                peak = resident_megabytes(server.process.pid, peak=True) if options.tenfold else 0
                yield f"{size} page {tab}", Outcome(seconds, peak, note)
    except Skipped as reason:
        yield f"{size} page", Outcome(note=f"skipped: {reason}")
