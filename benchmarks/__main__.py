"""Runs the chosen sections and prints their tables as Markdown."""

import argparse
import sys
import traceback
from importlib import import_module

from .measuring import Options, Skipped
from .reporting import machine

# Each section is the function of its name in this module, imported only when it is run.
SECTIONS = {
    "fit": "fitting",
    "memory": "fitting",
    "library": "data_frames",
    "categories": "beyond_pca",
    "permanova": "beyond_pca",
    "sparse": "large_tables",
    "parts": "large_tables",
    "read": "files",
    "command": "files",
    "corners": "files",
    "page": "dashboard",
    "redraw": "dashboard",
    "r": "r_packages",
    "large": "dashboard",
    "features": "features",
    "load": "classroom",
}
OPTIONAL_PACKAGES = ("dask", "dask_ml", "playwright", "prince", "requests", "skbio", "sklearn")
ENVIRONMENT = (
    "BENCH_SCOREPILOT and BENCH_RSCRIPT name programs that are not on PATH. BENCH_CACHE is the "
    "folder for generated files, by default ~/.cache/pca-workbench-benchmarks."
)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks", description=__doc__, epilog=ENVIRONMENT
    )
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"{', '.join(SECTIONS)}; all by default.")
    add("--small", action="store_true", help="Shrink every input, to check that a section runs.")
    add("--only", default="", metavar="REGEX", help="Keep the cases whose name matches.")
    add("--tenfold", action="store_true", help="features: ten times the size, with peak memory.")
    add("--cap", type=float, default=30, metavar="SECONDS", help="features: the most for an item.")
    given = parser.parse_args()
    if unknown := set(given.sections) - set(SECTIONS):
        parser.error(f"there is no section {min(unknown)}; choose from {', '.join(SECTIONS)}")
    options = Options(given.small, given.only, given.tenfold, given.cap)

    print(machine())
    if options.small:
        print("\nThe inputs are shrunk, so these figures say nothing about the targets.")
    failed = [name for name in given.sections or SECTIONS if not _ran(name, options)]
    if failed:
        sys.exit(f"These sections failed: {', '.join(failed)}.")


def _ran(name: str, options: Options) -> bool:
    print(f"\n## {name}\n", flush=True)
    try:
        section = getattr(import_module(f".{SECTIONS[name]}", __package__), name)
        print("\n\n".join(section(options)), flush=True)
    except Skipped as reason:
        print(f"Skipped: {reason}.")
    except Exception as error:
        if isinstance(error, ModuleNotFoundError) and error.name in OPTIONAL_PACKAGES:
            print(f"Skipped: {error.name} is not installed.")
            return True
        traceback.print_exc()
        return False
    return True


if __name__ == "__main__":
    main()
