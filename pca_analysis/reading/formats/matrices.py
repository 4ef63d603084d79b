"""Bare matrices: MATLAB's .mat and NumPy's .npy."""

import math
import os
import struct
import zlib
from collections.abc import Iterator
from typing import IO, Any

import numpy as np
import pandas as pd

from pca_core.errors import InputError

from ...data.read_settings import ReadSettings
from ..size import check_bytes, check_cells
from ..table import RawTable
from .damage import refusing_damage
from .frames import read_array, read_frame
from .sheets import read_best_sheet

_MAT_HEADER, _MAT_COMPRESSED = 128, 15
_NOT_MATRICES = ("char", "cell", "struct", "object", "function", "opaque", "unknown")


def read_npy(file: IO[bytes], settings: ReadSettings) -> RawTable:
    npy = np.lib.format
    with refusing_damage("NumPy"):
        old = npy.read_magic(file) == (1, 0)
        shape, _, dtype = (npy.read_array_header_1_0 if old else npy.read_array_header_2_0)(file)
        if dtype.hasobject:
            raise InputError(
                "The array holds Python objects, which are not safe to load; save it as numbers."
            )
        if len(shape) != (1 if dtype.names else 2):
            raise InputError(
                f"The array has the shape {shape}; save one with a row for each sample and a "
                "column for each variable."
            )
        check_cells(shape[0], len(dtype.names) if dtype.names else shape[1])
        check_bytes(math.prod(shape) * dtype.itemsize)
        file.seek(0)
        array = npy.read_array(file, allow_pickle=False)
        array = array.astype(array.dtype.newbyteorder("="), copy=False)
        if dtype.names:
            columns = {name: _decoded(array[name]) for name in dtype.names}
            return read_frame(pd.DataFrame(columns), settings, "npy")
        return read_array(_decoded(array), settings, "npy")


def _decoded(array: np.ndarray) -> np.ndarray:
    return np.char.decode(array, "utf-8", "replace") if array.dtype.kind == "S" else array


def read_mat(file: IO[bytes], settings: ReadSettings) -> RawTable:
    from scipy.io import loadmat, whosmat
    from scipy.io.matlab import varmats_from_mat

    def load(name: str) -> Any:
        return loadmat(variables[name])[name]

    def read(name: str) -> RawTable:
        check_cells(*shapes[name])
        with refusing_damage("MATLAB"):
            matrix = fields[name] if name in fields else load(name)
            if not isinstance(matrix, np.ndarray):
                matrix.check_format()  # toarray() writes wherever the indices point
                matrix = matrix.toarray()
        return read_array(matrix, settings, "mat")

    shapes: dict[str, tuple[int, ...]] = {}
    fields: dict[str, Any] = {}
    with refusing_damage("MATLAB"):
        check_bytes(_unpacked_size(file))
        file.seek(0)
        variables: dict[str, Any] = dict(varmats_from_mat(file))
        for name, variable in variables.items():
            try:
                ((_, shape, kind),) = whosmat(variable)
            except TypeError:  # a string, a table or another object, which has no shape
                continue
            if kind == "struct":
                fields.update(_fields(name, load(name)))
            elif kind not in _NOT_MATRICES and name[:1].isalpha():
                shapes[name] = shape
    shapes.update({name: matrix.shape for name, matrix in fields.items()})
    names = [name for name, shape in shapes.items() if len(shape) == 2 and math.prod(shape) > 1]
    if not names:
        raise InputError(
            "The MATLAB file holds no two-dimensional matrix of numbers; save one, or export a "
            "table with writetable()."
        )
    likely = sorted(names, key=lambda name: -math.prod(shapes[name]))
    return read_best_sheet(names, likely, read, settings)


def _fields(name: str, value: Any) -> Iterator[tuple[str, Any]]:
    """The matrices in a struct, and in the structs inside it."""
    if value.dtype.names and value.size == 1:
        for field in value.dtype.names:
            yield from _fields(f"{name}.{field}", value[field].item())
    elif value.dtype.kind in "biuf":
        yield name, value


def _unpacked_size(file: IO[bytes]) -> int:
    """Each variable starts with its type and size, and a compressed one does so again inside."""
    tag = struct.Struct("<II" if file.read(_MAT_HEADER).endswith(b"IM") else ">II")
    total = 0
    while start := file.read(tag.size):
        kind, size = tag.unpack(start)
        first = file.read(min(size, 1024))
        file.seek(size - len(first), os.SEEK_CUR)
        if kind == _MAT_COMPRESSED:
            _, size = tag.unpack(zlib.decompressobj().decompress(first, tag.size))
        total += size
    return total
