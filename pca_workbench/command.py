"""`pca-workbench`: serve the dashboard, or hand over to the command line."""

import gc
import io
import os
import sys
from importlib import import_module
from types import ModuleType

from pca_core.errors import InputError


def main() -> None:
    arguments = sys.argv[1:]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # JSON and names are UTF-8 in any locale
            stream.reconfigure(encoding="utf-8", errors=stream.errors)
    try:
        _entry_point(arguments).main(arguments)
    except InputError as error:
        sys.exit(f"error: {' '.join(str(error).splitlines())}")
    except BrokenPipeError:  # as in `pca-workbench run ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        sys.exit(f"error: {error.filename or 'The system says'}: {error.strerror or error}.")
    except KeyboardInterrupt:
        sys.exit(130)


def _entry_point(arguments: list[str]) -> ModuleType:
    """Only the half that is needed is imported: Dash alone takes longer than a small run."""
    # Modules live until the end, so searching them for garbage, then or at exit, is wasted time.
    gc.disable()
    module = import_module(
        ".cli" if arguments[:1] in (["run"], ["apply"]) else ".components.main", __package__
    )
    gc.freeze()
    gc.enable()
    return module
