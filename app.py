"""PCA Workbench: serve the dashboard, or hand over to the command line."""

import os
import sys
from importlib import import_module

from pca_core.errors import InputError


def main() -> None:
    arguments = sys.argv[1:]
    try:
        # Each half is imported only when it is needed: Dash alone takes longer than a small run.
        if arguments[:1] in (["run"], ["apply"]):
            import_module("pca_analysis.cli").main(arguments)
        else:
            import_module(
                f"{__package__}.components.main" if __package__ else "components.main"
            ).main(arguments)
    except InputError as error:
        sys.exit(f"error: {' '.join(str(error).splitlines())}")
    except BrokenPipeError:  # as in `pca-workbench run ... | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        sys.exit(f"error: {error.filename or 'The system says'}: {error.strerror or error}.")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
