"""Principal component analysis of tables, with names on everything. See docs/library.md."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from pca_core.errors import InputError

    from .dashboard import explore
    from .estimator import PCA as PCA
    from .library import apply, fit, load
    from .result import Result

__all__ = ["InputError", "Result", "apply", "explore", "fit", "load"]

# Each name is imported on first use, so that nobody waits for what they do not call.
_MODULES = {
    "InputError": "pca_core.errors",
    "PCA": ".estimator",
    "Result": ".result",
    "apply": ".library",
    "explore": ".dashboard",
    "fit": ".library",
    "load": ".library",
}

# An installation has `components` inside this package, and a clone has it beside.
if not (Path(__file__).parent / "components").is_dir():
    __path__.append(str(Path(__file__).parents[1]))


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_MODULES[name], __name__), name)


def __dir__() -> list[str]:
    return sorted(_MODULES)
