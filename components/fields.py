"""The control for each setting, with its choices and its line of help."""

from typing import Any

from dash.development.base_component import Component

from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.data.settings import Settings
from pca_analysis.study.choices import CHOICES, ENTRIES, description

from .controls import dropdown, number, text

_ENCODINGS = ("utf_8", "utf_16", "cp1252", "cp1250", "cp1251", "mac_roman", "shift_jis", "gb18030")


def choice_of(settings: Settings, field: str, label: str, **props: Any) -> Component:
    """A dropdown whose help describes the chosen entry, where the choices are entries."""
    value = settings.value(field)
    chosen = ENTRIES.get(field, {}).get(value)
    help = props.pop("help", chosen.help if chosen else description(field))
    return dropdown(f"set:{field}", label, CHOICES[field], value, help, **props)


def number_of(settings: Settings, field: str, label: str, **props: Any) -> Component:
    return number(f"set:{field}", label, settings.value(field), **props)


def reading_fields(
    kind: str, read: ReadSettings, is_text: bool, sheets: tuple[str, ...]
) -> list[Component]:
    """How the file was read, each guess open to change. `kind` is the edit that they send."""

    def choose(field: str, label: str, choices: dict[str, str] | None = None) -> Component:
        value = getattr(read, field)
        return dropdown(
            f"{kind}:{field}", label, choices or CHOICES[field], value, placeholder="Guess"
        )

    fields = [choose("sheet", "Sheet", {name: name for name in sheets})] if len(sheets) > 1 else []
    if is_text:
        encodings = dict.fromkeys([*_ENCODINGS, *filter(None, [read.encoding])])
        labels = {name: name.replace("_", "-").upper() for name in encodings}
        fields += [choose("separator", "Separator"), choose("encoding", "Encoding", labels)]
    if kind == "retry" or read.header_row is not None:  # other formats have names and numbers
        header = number(f"{kind}:header_row", "Header row, or 0", read.header_row, step=1)
        fields += [choose("decimal", "Decimal mark"), header]
    codes = "; ".join(read.missing_codes)
    return [
        *fields,
        choose("samples_in", "Samples are in"),
        choose("content", "The table holds"),
        text(
            f"{kind}:missing_codes",
            "Also missing",
            codes,
            encoding="list",
            placeholder="such as -999; -1",
        ),
    ]
