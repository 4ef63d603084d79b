"""What users import."""

from pathlib import Path

# An installation has `components` inside this package, and a clone has it beside.
if not (Path(__file__).parent / "components").is_dir():
    __path__.append(str(Path(__file__).parents[1]))
