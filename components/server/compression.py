"""Compresses static files once and lets browsers keep them; other answers are never stored."""

import threading

from cachetools import LRUCache
from flask import Flask, Response, request
from flask_compress import Compress

from pca_analysis.data.limits import MEGABYTE

from .guards import is_loopback

_YEAR = 365 * 24 * 3600


class _CompressedFiles:
    """The store that Flask-Compress expects, with a bound."""

    def __init__(self) -> None:
        self._files: LRUCache[str, bytes] = LRUCache(32 * MEGABYTE, getsizeof=len)
        self._lock = threading.Lock()

    def get(self, key: str) -> bytes | None:
        with self._lock:
            return self._files.get(key)

    def set(self, key: str, content: bytes) -> None:
        with self._lock:
            self._files[key] = content


def compress_responses(server: Flask) -> None:
    server.config.update(COMPRESS_REGISTER=False, COMPRESS_LEVEL=3)
    answers, files = Compress(server), Compress(server)
    files.cache, files.cache_key = _CompressedFiles(), lambda request: request.full_path

    @server.after_request
    def compress(response: Response) -> Response:
        endpoint = request.endpoint or ""
        is_static = "_dash-component-suites" in endpoint or endpoint.endswith("assets.static")
        if is_static and response.status_code in (200, 304):
            # Dash puts a version in the address: in the name, or as ?m= for the assets.
            versioned = response.cache_control.max_age or "m" in request.args
            response.headers["Cache-Control"] = (
                f"private, max-age={_YEAR}, immutable" if versioned else "no-cache"
            )
            response.direct_passthrough = False
            response.make_sequence()  # a stream would be compressed afresh every time
            files.after_request(response)
        else:
            response.headers["Cache-Control"] = "no-store"
            if response.status_code == 200 and not is_loopback(request.remote_addr or ""):
                answers.after_request(response)
        return response
