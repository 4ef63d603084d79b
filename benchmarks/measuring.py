"""How time and memory are measured."""

import gc
import re
import statistics
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

METHOD = "Each time is the median of at least 3 interleaved runs, after a warm-up."
MEGABYTE = 2**20
_FEWEST_ROUNDS, _MOST_ROUNDS, _ENOUGH_SECONDS = 3, 25, 1.0


class Skipped(Exception):
    """Something that the measurement needs is not on this machine."""


@dataclass(frozen=True)
class Shape:
    rows: int
    columns: int

    def __str__(self) -> str:
        return f"{self.rows:,} x {self.columns:,}"

    @property
    def megabytes(self) -> float:
        return 8 * self.rows * self.columns / MEGABYTE


@dataclass(frozen=True)
class Options:
    small: bool
    only: str
    tenfold: bool
    cap: float

    def shape(self, rows: int, columns: int) -> Shape:
        if self.small:
            rows, columns = (min(size, 50 + size // 100, 600) for size in (rows, columns))
        return Shape(rows, columns)

    def wants(self, name: str) -> bool:
        """Whether to measure this case. Says so on stderr, to show that a long run is alive."""
        wanted = bool(re.search(self.only, name, re.IGNORECASE))
        if wanted and sys.stderr.isatty():
            print(f"... {name}", file=sys.stderr)
        return wanted


@dataclass(frozen=True)
class Run:
    seconds: float
    answer: Any


Contender = Callable[[], Run]


def timed(work: Callable[[], object]) -> Run:
    start = time.perf_counter()
    answer = work()
    return Run(time.perf_counter() - start, answer)


def race(contenders: Mapping[str, Contender], warm: bool = False) -> dict[str, Run]:
    """Each contender's median time and last answer. `warm` says that all have just been run."""
    if not warm:
        for contender in contenders.values():
            contender()
    gc.collect()
    runs: dict[str, list[Run]] = {name: [] for name in contenders}
    start = time.perf_counter()
    for done in range(_MOST_ROUNDS):
        if done >= _FEWEST_ROUNDS and time.perf_counter() - start > _ENOUGH_SECONDS:
            break
        for name, contender in contenders.items():
            runs[name].append(contender())
    return {
        name: Run(statistics.median(run.seconds for run in own), own[-1].answer)
        for name, own in runs.items()
    }


def relative_error(found: ArrayLike, expected: ArrayLike) -> float:
    return float(np.abs(np.asarray(found) / np.asarray(expected) - 1).max())


def resident_megabytes(pid: int, peak: bool = False) -> float:
    """Now, or at its highest so far; 0 for a process that has just ended."""
    if sys.platform != "linux":
        raise Skipped("the memory of a process is read from /proc, which only Linux has")
    field = "VmHWM" if peak else "VmRSS"
    found = re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) / 1024 if found else 0


def reset_own_peak() -> None:
    Path("/proc/self/clear_refs").write_text("5")
