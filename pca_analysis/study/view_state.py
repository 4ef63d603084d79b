"""What each card shows beyond the settings: its own options, and the selected rows."""

import base64
import binascii
import zlib

import msgspec
import numpy as np

from pca_core.arrays import Ints

OptionValue = str | int | float | None
Options = dict[str, dict[str, OptionValue]]  # by card, then by option


class ViewState(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    options: Options = {}
    selection: str = ""  # see `packed_rows`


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
