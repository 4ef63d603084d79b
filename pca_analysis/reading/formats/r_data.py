"""R's .rds and .RData: the data frames and matrices in them, also inside lists.

The library's own conversion merges columns of one name and fails on a whole workspace for one
model in it, so the tables are taken from the tree that it parses.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import IO, Any

import numpy as np
import pandas as pd

from pca_core.errors import InputError

from ...data.read_settings import ReadSettings
from ..size import check_cells
from ..table import RawTable, numbered_names, unique_names
from .damage import refusing_damage
from .frames import read_columns
from .sheets import read_best_sheet

Node = Any  # rdata.parser.RObject
Named = tuple[str, pd.Series | None]
_ATOMS = ("LGL", "INT", "REAL", "STR")
_LATIN_1 = 1 << 2  # among the flags of a string


def read_r(file: IO[bytes], settings: ReadSettings) -> RawTable:
    from rdata.parser import DEFAULT_ALTREP_MAP, parse_data

    def sequence(expand: Any, state: Node) -> Any:
        check_cells(int(state.value[0]), 1)  # 1:n is stored as three numbers
        return expand(state)

    expanders = {
        name: partial(sequence, expand) if name.startswith(b"compact_") else expand
        for name, expand in DEFAULT_ALTREP_MAP.items()
    }
    content = file.read()
    workspace = content.startswith(b"RD")
    with refusing_damage("R"):
        parsed = parse_data(
            content, altrep_constructor_dict=expanders, extension=".rda" if workspace else ".rds"
        )
        roots = _pairs(parsed.object) if workspace else {"": parsed.object}
        found = [table for name, root in roots.items() for table in _tables(name, root)]
        tables = dict(zip(unique_names(n or "data" for n, _ in found), found, strict=True))
        likely = sorted(tables, key=lambda name: -_size(tables[name][1]))
    if not tables:
        raise InputError("The R file holds no data frame or matrix; save one with saveRDS().")
    return read_best_sheet(
        list(tables), likely, lambda it: _read(tables[it][1], settings), settings
    )


def _tables(name: str, node: Node) -> Iterator[tuple[str, Node]]:
    node = _resolved(node)
    attributes = _pairs(node.attributes)
    if _is_frame(node) or (node.info.type.name in _ATOMS and len(_shape(node)) == 2):
        yield name, node
    elif node.info.type.name == "VEC":
        names = _strings(attributes.get("names")) or [None] * len(node.value)
        for place, (part, child) in enumerate(zip(names, node.value, strict=True), 1):
            yield from _tables(f"{name}${part or place}".lstrip("$"), child)


def _read(node: Node, settings: ReadSettings) -> RawTable:
    with refusing_damage("R"):
        check_cells(n_rows := _height(node), _size(node) // max(n_rows, 1))
        attributes = _pairs(node.attributes)
        if _is_frame(node):
            labels, named = attributes.get("row.names"), True
        else:
            labels, header = _dimension_names(node)
            named = bool(_strings(header))
        columns = list(_columns("", node))
        if ids := _strings(labels) or _row_numbers(labels, n_rows):
            columns.insert(0, ("rowname", pd.Series(ids, dtype="str")))
    names = [name for name, _ in columns]
    whole = (it if it is not None and len(it) == n_rows else None for _, it in columns)
    return replace(read_columns(names, whole, n_rows, settings, "r"), named=named)


def _row_numbers(labels: Node, n_rows: int) -> list[str]:
    """Row names that are numbers, unless they only count the rows."""
    if labels is None or labels.info.type.name != "INT" or np.ma.is_masked(labels.value):
        return []
    counted = np.array_equal(labels.value, np.arange(1, n_rows + 1))
    return [] if counted else [str(number) for number in labels.value]


def _columns(name: str, node: Node) -> Iterator[Named]:
    """A column that is itself a matrix or a data frame is spread out, as R prints it."""
    node, prefix = _resolved(node), f"{name}." if name else ""
    if _is_frame(node):
        names = _strings(_pairs(node.attributes).get("names")) or numbered_names(len(node.value))
        for part, child in zip(names, node.value, strict=True):
            yield from _columns(prefix + (part or ""), child)
    elif node.info.type.name not in _ATOMS:
        yield name, None
    elif len(shape := _shape(node)) == 2 and (shape[1] > 1 or not name):
        values, (height, width) = _vector(node), shape
        for at, part in enumerate(_strings(_dimension_names(node)[1]) or numbered_names(width)):
            yield prefix + (part or ""), values.iloc[at * height : (at + 1) * height]
    else:
        yield name, _vector(node)


def _vector(node: Node) -> pd.Series:
    if node.info.type.name == "STR":
        return pd.Series(_strings(node), dtype="str")
    attributes = _pairs(node.attributes)
    classes = _strings(attributes.get("class"))
    if "integer64" in classes:  # whole numbers in the bits of doubles
        whole = np.asarray(node.value).view(np.int64)
        return pd.Series(pd.arrays.IntegerArray(whole, whole == np.iinfo(np.int64).min))
    gaps = np.ma.getmaskarray(node.value) | np.isnan(np.ma.getdata(node.value))
    values = np.where(gaps, np.nan, np.ma.getdata(node.value))  # R's NA is a signalling NaN
    if "factor" in classes:
        levels = _strings(attributes["levels"])
        cells = np.array([None, *levels], object)[np.nan_to_num(values).astype(int)]
        return pd.Series(pd.Categorical(cells, pd.Index(levels).dropna().unique()))
    if "Date" in classes or "POSIXct" in classes:
        seconds = np.where(np.isinf(values), np.nan, values) * (86400 if "Date" in classes else 1)
        times = pd.Series(np.round(seconds * 1000).astype("datetime64[ms]"))
        zone = next(iter(_strings(attributes.get("tzone"))), None)
        return times.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else times
    if node.info.type.name == "LGL" and not _shape(node):
        return pd.Series(values).map({0: "FALSE", 1: "TRUE"}).astype("str")
    return pd.Series(values)


def _is_frame(node: Node) -> bool:
    return "data.frame" in _strings(_pairs(node.attributes).get("class"))


def _shape(node: Node) -> list[int]:
    shape = _pairs(node.attributes).get("dim")
    return [] if shape is None else [int(length) for length in shape.value]


def _dimension_names(node: Node) -> list[Node]:
    names = _pairs(node.attributes).get("dimnames")
    return [None, None] if names is None else list(names.value)


def _height(node: Node) -> int:
    if not _is_frame(node):
        return _shape(node)[0]
    labels = _pairs(node.attributes)["row.names"].value
    counted = len(labels) == 2 and labels[0] is np.ma.masked  # NA, then the number of rows
    return abs(int(labels[1])) if counted else len(labels)


def _size(node: Node) -> int:
    return len(node.value) * (_height(node) if _is_frame(node) else 1)


def _resolved(node: Node) -> Node:
    return node if node.referenced_object is None else node.referenced_object


def _pairs(node: Node) -> dict[str, Node]:
    """A linked list of names and values, such as attributes or a workspace."""
    pairs = {}
    while node is not None and node.info.type.name == "LIST":
        value, following = node.value
        pairs[_string(_resolved(node.tag).value) or ""] = value
        node = following
    return pairs


def _strings(node: Node) -> list[str | None]:
    return [_string(it) for it in node.value] if node and node.info.type.name == "STR" else []


def _string(node: Node) -> str | None:
    text: bytes | None = node.value
    if text is None:
        return None
    try:
        return text.decode("latin-1" if node.info.gp & _LATIN_1 else "utf-8")
    except UnicodeDecodeError:  # R on Windows did not mark its own encoding
        return text.decode("cp1252", "replace")
