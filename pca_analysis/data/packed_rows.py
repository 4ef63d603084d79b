"""A set of rows as a short text."""

import base64
import binascii
import zlib

import numpy as np

from pca_core.arrays import Ints


def packed_rows(rows: Ints) -> str:
    """One bit a row, compressed: a lasso may hold a million rows."""
    if not len(rows):
        return ""
    return base64.b64encode(zlib.compress(np.packbits(np.bincount(rows) > 0).tobytes(), 1)).decode()


def unpacked_rows(text: str, n_rows: int) -> Ints:
    try:
        bits = zlib.decompressobj().decompress(base64.b64decode(text), n_rows // 8 + 1)
    except (binascii.Error, zlib.error):
        bits = b""
    return np.flatnonzero(np.unpackbits(np.frombuffer(bits, np.uint8))[:n_rows])
