"""The files and settings behind a result, as the workbook and the report list them."""

import msgspec

from ..data.settings import PRESET_FIELDS
from ..study.pipeline import Study

_FILES = {"data": "data", "metadata": "sample sheet", "new_rows": "new rows", "model": "model"}


def provenance(study: Study) -> list[tuple[str, str]]:
    """Names and values. Where a setting was left open, the value is what was decided."""
    analysis, fit = study.analysis, study.analysis.fit
    lines = [(_FILES[part], source.name) for part, source in vars(study.inputs).items() if source]
    decided = msgspec.structs.asdict(fit.dataset.understood) | {
        **{name: getattr(fit.settings, name) or None for name in ("kind", *PRESET_FIELDS)},
        "method": fit.model.method,
        "missing": fit.missing_treatment,
        "components": analysis.n_components,
    }
    for part, fields in study.settings.as_json().items():
        if part in ("figure", "made") or (fit.saved and part == "model"):
            continue
        for name, value in fields.items():
            if value in (None, "auto", []) and decided.get(name) not in (None, ()):
                lines.append((name.replace("_", " "), f"{_shown(decided[name])} (automatic)"))
            elif value not in (None, []):
                lines.append((name.replace("_", " "), _shown(value)))
    return lines


def _shown(value: object, joint: str = ", ") -> str:
    if isinstance(value, list | tuple):
        return joint.join(_shown(item, " = ") for item in value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value)
