"""Figures as Markdown."""

import os
import platform
import re
from collections.abc import Mapping, Sequence
from importlib.metadata import distributions
from pathlib import Path

Row = Mapping[str, object]

_LIBRARIES = ("numpy", "scipy", "pandas", "pyarrow", "dash", "plotly", "scikit-learn")


def machine() -> str:
    about = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.*)", about.read_text()) if about.exists() else None
    gigabytes = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") / 2**30
    versions = [f"{name} {d.version}" for name in _LIBRARIES for d in distributions(name=name)]
    return (
        f"{named[1] if named else platform.machine()}, {os.cpu_count()} cores, {gigabytes:.0f} GB, "
        f"{platform.system()}; BLAS threads: {os.environ.get('OPENBLAS_NUM_THREADS', 'default')}; "
        f"Python {platform.python_version()}, {', '.join(versions)}."
    )


def table(rows: Sequence[Row]) -> str:
    if not rows:
        return "No case matches."
    headings = list(dict.fromkeys(heading for row in rows for heading in row))
    lines = [headings, ["---"] * len(headings)]
    lines += [[str(row.get(heading, "")) for heading in headings] for row in rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def duration(seconds: float) -> str:
    return f"{1000 * seconds:.3g} ms" if seconds < 0.9995 else f"{seconds:.2f} s"


def at_least(ratio: float, target: float) -> str:
    return f"{ratio:.2f}x (at least {target:g}x: {verdict(ratio >= target)})"


def at_most(ratio: float, target: float) -> str:
    return f"{ratio:.2f}x (at most {target:g}x: {verdict(ratio <= target)})"


def verdict(is_met: bool) -> str:
    return "met" if is_met else "**missed**"


def agreement(difference: float, tolerance: float) -> str:
    return f"{'agree' if difference <= tolerance else '**DIFFER**'} ({difference:.0e})"
