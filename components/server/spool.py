"""Waitress stores a whole body before the app sees it. This bounds that, and reports a failure.

Left alone, waitress drops the connection when the disk fills, and the page could not say why.
"""

import errno
import io
from contextlib import suppress
from typing import Any
from weakref import WeakSet

import msgspec
from waitress.buffers import OverflowableBuffer
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import RequestEntityTooLarge

from pca_analysis.data.limits import MEGABYTE, limits

from .password import is_admitted
from .uploads import TooLarge

_on_disk: WeakSet["_Spool"] = WeakSet()  # touched only by waitress's one reading thread


class _LostBody(io.RawIOBase):
    def __init__(self, code: int | None) -> None:
        self._code = code

    def readinto(self, buffer: object) -> int:
        raise OSError(self._code, "The body could not be stored")


class _Spool(OverflowableBuffer):
    """Overflows to a file without a name, which not even a kill can leave behind."""

    lost: _LostBody | None = None
    stored = 0

    def append(self, s: bytes) -> None:
        if self.lost:
            return
        try:
            if self.overflowed:
                _on_disk.add(self)
                if sum(spool.stored for spool in _on_disk) > limits().disk_quota_mb * MEGABYTE:
                    raise OSError(errno.EDQUOT, "Too much is arriving at once")
            super().append(s)
            self.stored += len(s)
        except OSError as error:
            self.lost = _LostBody(error.errno)
            self.close()

    def getfile(self) -> Any:
        return self.lost or super().getfile()

    def close(self) -> None:
        self.stored = 0
        with suppress(OSError):  # closing tries the failed write again
            super().close()


class _BodyTooLarge(RequestEntityTooLarge):
    def to_response(self, ident: str | None = None) -> Any:
        answer = msgspec.json.encode({"error": str(TooLarge())})
        return f"{self.code} {self.reason}", [("Content-Type", "application/json")], answer


class _SpoolingParser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.body_rcv is not None:
            spool = self.body_rcv.buf = _Spool(self.adj.inbuf_overflow)
            if not is_admitted(self.headers.get("AUTHORIZATION")):
                spool.lost = _LostBody(errno.EACCES)  # nothing is kept, and the app refuses it

    def received(self, data: bytes) -> int:
        consumed = super().received(data)
        if isinstance(self.error, RequestEntityTooLarge):
            self.error = _BodyTooLarge("")
        return consumed


class SpoolingChannel(HTTPChannel):
    parser_class = _SpoolingParser

    def handle_close(self) -> None:
        if self.request is not None:
            self.request.close()  # an upload that was broken off
        super().handle_close()
