"""Text that names its own fields: JSON records and Weka's ARFF."""

import codecs
import html
import io
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO, Any

import pandas as pd

from pca_core.errors import InputError

from ...data.read_settings import ReadSettings
from ..size import check_cells
from ..table import RawTable, with_notices
from .damage import refusing_damage
from .encoding import decoded, guess_encoding
from .frames import read_frame
from .sheets import read_best_sheet

Record = dict[str, Any]
_GAP = re.compile(r"\s*")


def read_json(file: IO[bytes], settings: ReadSettings) -> RawTable:
    with refusing_damage("JSON"):
        values = list(_values(file.read().removeprefix(codecs.BOM_UTF8).decode()))
        whole = values[0] if len(values) == 1 else values
        tables = dict(_record_lists("", whole))
    if isinstance(whole, dict) and str(whole.get("format")).startswith("pca-workbench "):
        raise InputError(f"The file is a {whole['format']}, not a table.")
    if not tables:
        raise InputError(
            'The JSON holds no list of records such as [{"a": 1, "b": 2}, ...]; save it so, or '
            "as CSV."
        )

    def read(name: str) -> RawTable:
        with refusing_damage("JSON"):
            records = [dict(_flat("", record)) for record in tables[name]]
            check_cells(len(records), len(set().union(*records)))
            return read_frame(pd.DataFrame(records), settings, "json")

    if "" in tables:
        return read("")
    likely = sorted(tables, key=lambda name: -sum(map(len, tables[name])))
    return read_best_sheet(list(tables), likely, read, settings)


def _values(text: str) -> Iterator[Any]:
    """One value, or one a line. Unlike faster parsers, this one takes the NaN of Python's files."""
    decoder, end = json.JSONDecoder(), 0
    while (gap := _GAP.match(text, end)) and gap.end() < len(text):
        value, end = decoder.raw_decode(text, gap.end())
        yield value


def _record_lists(name: str, value: Any) -> Iterator[tuple[str, list[Record]]]:
    if isinstance(value, dict):
        for key, child in value.items():
            yield from _record_lists(f"{name}.{key}" if name else key, child)
    elif isinstance(value, list) and value and all(isinstance(it, dict) for it in value):
        yield name, value


def _flat(prefix: str, record: Record) -> Iterator[tuple[str, Any]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flat(f"{prefix}{key}.", value)
        else:
            yield prefix + key, value


def read_arff(file: IO[bytes], settings: ReadSettings) -> RawTable:
    from scipy.io.arff import loadarff

    encoding, notices = guess_encoding(file.read(), settings)
    with decoded(file, encoding) as stream:
        text = stream.read().removeprefix("\ufeff")
    if re.search(r"(?im)^[ \t]*(@attribute\s.*\s(string|relational)[ \t]*$|\{)", text):
        raise InputError(
            "The ARFF file has sparse rows, or string or relational attributes, which cannot be "
            "read; save it from Weka as CSV."
        )
    # The library stores labels as ASCII, and knows a keyword only at the start of its line.
    text = text.replace("&", "&amp;").encode("ascii", "xmlcharrefreplace").decode()
    text = re.sub(r"(?m)^[ \t]*(%.*)?", "", text)
    header, *rest = re.split(r"(?im)^@data\b.*", text, maxsplit=1)
    body, width = "".join(rest), header.lower().count("@attribute")
    check_cells(sum(1 for _ in re.finditer(r"(?m)^.", body)), width)
    # It also learns the quotes from the first row alone, so it is given a blank row that has them.
    blank = ", ".join(["'?'"] * width) if "'" in body and "," in body else ""
    if not width:
        raise InputError("The ARFF file is damaged: it names no attributes; save it again.")
    with refusing_damage("ARFF"):
        data, about = loadarff(io.StringIO(f"{header}@data\n{blank}{body}"))
        data = data[bool(blank) :]
        columns: dict[str, Any] = {}
        for name in about.names():
            kind, levels = about[name]
            columns[name] = data[name]
            if kind == "nominal":
                known = pd.Index(levels or ()).unique()
                codes = known.get_indexer(pd.Index(data[name].astype(str)))
                columns[name] = pd.Categorical.from_codes(codes, known.map(html.unescape))
        frame = pd.DataFrame(columns).rename(columns=lambda it: html.unescape(it).strip("'\""))
    table = read_frame(frame, settings, "arff")
    return replace(table, dataset=with_notices(table.dataset, *notices))
