"""The values that each setting offers, with their labels, for dropdowns and flags alike."""

from collections.abc import Mapping
from typing import Any

from msgspec import inspect

from pca_core.fitting import METHODS
from pca_core.rotation import ROTATIONS
from pca_core.scaling import SCALINGS

from ..data.settings import Settings
from ..preparation.kinds import KINDS
from ..preparation.steps import STEPS
from ..results.conventions import CONVENTIONS

# Settings whose values are entries of a table, each with a `label` and a `help`.
ENTRIES: Mapping[str, Mapping[str, Any]] = {
    "kind": KINDS,
    "method": METHODS,
    "scaling": SCALINGS,
    "transform": STEPS,
    "rotation": ROTATIONS,
    "convention": CONVENTIONS,
}

CHOICES: Mapping[str, Mapping[str, str]] = {
    **{field: {name: e.label for name, e in table.items()} for field, table in ENTRIES.items()},
    "kind": {"auto": "Automatic", **{name: kind.label for name, kind in KINDS.items()}},
    "rotation": {"none": "None", **{name: entry.label for name, entry in ROTATIONS.items()}},
    "separator": {
        name: name.capitalize() for name in ("comma", "semicolon", "tab", "pipe", "spaces")
    },
    "decimal": {"point": "Point (1.5)", "comma": "Comma (1,5)"},
    "samples_in": {"rows": "Rows", "columns": "Columns"},
    "content": {"samples": "Raw data", "matrix": "A covariance or correlation matrix"},
    "palette": {"colour": "Colour-blind safe", "greyscale": "Survives greyscale"},
    "font": {"sans": "Sans-serif", "serif": "Serif"},
    "legend": {"auto": "Automatic", "right": "Right", "below": "Below", "none": "None"},
    "dash": {"missing": "A missing value", "zero": "Zero"},
    "missing": {
        "auto": "Automatic",
        "drop": "Leave out incomplete rows",
        "mean": "Fill with the mean",
        "iterative": "Fill by iterative PCA",
    },
    "below_limit": {
        "estimate": "Estimate from the column",
        "missing": "Treat as missing",
        "half-limit": "Half the limit",
        "half-minimum": "Half the column's minimum",
    },
}


def _fields() -> dict[str, inspect.Metadata]:
    whole: Any = inspect.type_info(Settings)
    return {field.name: field.type for part in whole.fields for field in part.type.fields}


FIELDS = _fields()


def description(field: str) -> str:
    return str((FIELDS[field].extra_json_schema or {})["description"])
