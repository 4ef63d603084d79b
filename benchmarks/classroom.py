"""A class at work on a server that this script starts on loopback. Every loop is bounded."""

import random
import time
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from requests import RequestException

from pca_core.arrays import Floats
from tests.servers import running_server

from .http_page import HttpPage, Refused
from .inputs import exact_eigenvalues, frame, table_file
from .measuring import MEGABYTE, Options, Shape, relative_error, resident_megabytes
from .reporting import Row, at_most, duration, table, verdict

PAUSE = (2.0, 6.0)  # seconds spent looking at the plots between two changes
CHANGES = ({"components": 3}, {"colour_by": "batch"}, {"components": 4}, {"colour_by": "group"})
MOST_SECONDS = 180  # for each phase
MOST_LARGE_UPLOADS = 30
CACHE_MB = 64  # small, so that the uploads fill it early


@dataclass(frozen=True)
class Pupil:
    page: HttpPage
    eigenvalues: Floats  # the first three of their own table, computed here
    pauses: random.Random


@dataclass
class Tally:
    changes: list[tuple[float, float]] = field(default_factory=list)  # start and seconds
    errors: list[str] = field(default_factory=list)
    foreign: list[list[float]] = field(default_factory=list)  # numbers that were not the asker's

    def percentile(self, share: float) -> float:
        times = [seconds for _, seconds in self.changes]
        return float(np.percentile(times, share)) if times else float("nan")


def load(options: Options) -> Iterator[str]:
    if options.wants("class"):
        yield from _class_at_work(options)
    if options.wants("uploads"):
        yield from _many_uploads(options)


def _class_at_work(options: Options) -> Iterator[str]:
    size, changes = (3, 2) if options.small else (30, 8)
    path = table_file(options.shape(255_000, 50))
    with running_server() as server, ThreadPoolExecutor(size) as pool:
        pupils = [_pupil(server.url, seat) for seat in range(size)]
        alone, shared = Tally(), Tally()
        list(pool.map(lambda pupil: _work(pupil, changes, alone), pupils))
        working = [pool.submit(_work, pupil, changes, shared) for pupil in pupils]
        uploads = _upload_meanwhile(HttpPage(server.url, "large"), path, working, shared)
    yield (
        f"{size} clients, each with its own table of 150 rows, make {changes} changes "
        f"{PAUSE[0]:g} to {PAUSE[1]:g} s apart. A change is the edit's request and then the five "
        "cards', and its scree plot is checked against that client's own eigenvalues. In the "
        f"second phase another client uploads and analyses {path.stat().st_size / MEGABYTE:.0f} MB "
        f"again and again ({uploads} times), and only the changes made meanwhile are timed. The "
        "clients share the machine with the server."
    )
    yield table([_summary("The class alone", alone), _summary("With the large file", shared)])
    yield f"Ratio of 95th percentiles: {at_most(shared.percentile(95) / alone.percentile(95), 3)}."
    yield from (f"Error: {error}" for error in sorted({*alone.errors, *shared.errors}))


def _pupil(url: str, seat: int) -> Pupil:
    own = frame(Shape(150, 12), seed=seat + 1)
    page = HttpPage(url, f"seat{seat}")
    page.open(own.to_csv(index=False).encode())
    eigenvalues = exact_eigenvalues(own.select_dtypes("number").to_numpy())[:3]
    return Pupil(page, eigenvalues, random.Random(seat))


def _work(pupil: Pupil, changes: int, tally: Tally) -> None:
    deadline = time.monotonic() + MOST_SECONDS
    for turn in range(changes):
        time.sleep(pupil.pauses.uniform(PAUSE[0] if turn else 0, PAUSE[1]))
        if (start := time.monotonic()) > deadline:
            tally.errors.append("A client ran out of time.")
            return
        try:
            shown = pupil.page.edit({"kind": "set", "changes": CHANGES[turn % len(CHANGES)]})
        except (Refused, RequestException) as error:
            tally.errors.append(str(error))
            continue
        tally.changes.append((start, time.monotonic() - start))
        if relative_error(shown[:3], pupil.eigenvalues) > 1e-3:  # the plot gives four figures
            tally.foreign.append(shown)


def _upload_meanwhile(page: HttpPage, path: Path, working: list[Future[None]], tally: Tally) -> int:
    """Counts the uploads, and drops from the tally the changes that began after the last."""
    uploads = 0
    while uploads < MOST_LARGE_UPLOADS and not all(work.done() for work in working):
        uploads += 1
        try:
            with path.open("rb") as file:
                page.open(file)
        except (Refused, RequestException) as error:
            tally.errors.append(f"The large file: {error}")
    end = time.monotonic()
    for work in working:
        work.result()
    tally.changes = [change for change in tally.changes if change[0] < end]
    return uploads


def _summary(phase: str, tally: Tally) -> Row:
    return {
        "Phase": phase,
        "Changes": len(tally.changes),
        "Errors": f"{len(tally.errors)} ({verdict(not tally.errors)})",
        "Another's numbers": f"{len(tally.foreign)} ({verdict(not tally.foreign)})",
        "Median": duration(tally.percentile(50)),
        "95th percentile": duration(tally.percentile(95)),
    }


def _many_uploads(options: Options) -> Iterator[str]:
    count, shape = 10 if options.small else 500, options.shape(2_000, 30)
    content = table_file(shape).read_bytes()
    sizes = {}
    with running_server(PCA_CACHE_MB=CACHE_MB) as server:
        deadline = time.monotonic() + MOST_SECONDS
        for done in range(1, count + 1):
            HttpPage(server.url, f"visit{done}").open(content)
            if done % (count // 10) == 0:
                sizes[done] = resident_megabytes(server.process.pid)
            if time.monotonic() > deadline:
                break
    yield (
        f"The server's resident memory as new visitors each upload {shape} and get the Overview, "
        f"with `PCA_CACHE_MB={CACHE_MB}`."
    )
    yield table([{"Uploads": "MB"} | {str(done): f"{size:.0f}" for done, size in sizes.items()}])
    if count in sizes:
        yield f"The end against half way: {at_most(sizes[count] / sizes[count // 2], 1.1)}."
    else:
        yield f"Stopped after {MOST_SECONDS} s, short of {count} uploads: {verdict(False)}."
