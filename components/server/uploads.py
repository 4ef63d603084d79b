"""Files that a browser sent: stored under a quota, readable by that browser alone, and expiring.

A token is a random part and the file's name. The stored file is named by a hash of the token and
the browser's cookie, so an upload is one file, and its modification time is its last use.
"""

import base64
import os
import secrets
import time
import unicodedata
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import IO

from flask import Blueprint, Response, jsonify, request

from pca_analysis.data.dataset import Source
from pca_analysis.data.limits import MEGABYTE, limits
from pca_core.errors import InputError

from .cache import CACHE
from .failures import DISK_FULL, is_disk_full
from .folders import files_in, folder, held, remove, remove_abandoned, remove_older
from .guards import owner_key, refusal

routes = Blueprint("uploads", __name__)

_CHUNK_BYTES = 8 * MEGABYTE
_BLOCK_BYTES = 4096  # the least that a file takes on disk
_NAME_LENGTH = 150


class TooLarge(InputError):
    def __init__(self) -> None:
        super().__init__(
            f"This file is larger than the limit of {limits().max_upload_mb:,g} MB: "
            "send fewer rows or columns, or raise PCA_MAX_UPLOAD_MB."
        )


class NoRoom(InputError):
    """The quota or the disk is full."""


def save_upload(stream: IO[bytes], name: str) -> str:
    """Store a file for this browser, and return its token."""
    label = base64.urlsafe_b64encode(_plain_name(name).encode()).decode()
    token = f"{secrets.token_hex(16)}.{label}"
    path = _path(token)
    partial = path.with_suffix(".part")
    try:
        with held(partial) as file:
            while chunk := stream.read(_CHUNK_BYTES):
                if file.tell() + len(chunk) > limits().max_upload_bytes:
                    raise TooLarge
                file.write(chunk)
                file.flush()
                if len(chunk) == _CHUNK_BYTES:
                    _check_quota()
            _check_quota()
            os.utime(partial)
        partial.replace(path)
    except FileNotFoundError:
        raise InputError("Your data was deleted during the upload: send the file again.") from None
    except OSError as error:
        if not is_disk_full(error):
            raise
        raise NoRoom(DISK_FULL) from None
    finally:
        remove(partial)
    return token


def open_upload(token: str) -> Source:
    """The file behind one of this browser's tokens. Opening it puts off its expiry."""
    path, lifetime = _path(token), limits().expiry_hours * 3600
    try:
        idle = time.time() - path.stat().st_mtime
        if idle <= lifetime:
            if idle > min(lifetime / 100, 60):
                os.utime(path)
            return Source(path, sent_name(token))
    except FileNotFoundError:
        pass
    discard_upload(token)
    raise InputError(
        "This file is no longer on the server, or was sent from another browser (files are "
        f"deleted after {limits().expiry_hours:g} hours without use): load it again."
    )


def sent_name(token: str) -> str:
    return base64.urlsafe_b64decode(token.partition(".")[2]).decode()


def discard_upload(token: str) -> None:
    _discard(_path(token))


def sweep_uploads() -> None:
    """Remove what has expired or was cut short, and forget what any process has removed."""
    remove_abandoned("uploads", "*.part")
    remove_older("uploads", "*.upload", limits().expiry_hours * 3600)
    for path in CACHE.paths():
        if not path.exists():
            CACHE.forget(path)
    CACHE.trim()


@routes.post("/upload")
def _upload() -> Response:
    name = _plain_name(request.args.get("name", ""))
    size = request.content_length or 0
    try:
        if size > limits().max_upload_bytes:
            raise TooLarge
        _check_quota(size)
        # `request.stream` would pass off a full disk as a lost connection.
        return jsonify(token=save_upload(request.input_stream, name), name=name)
    except TooLarge as error:
        return refusal(str(error), 413)
    except NoRoom as error:
        return refusal(str(error), 507)


@routes.post("/delete")
def _delete() -> Response:
    mine = [path for path, _ in files_in("uploads", f"{owner_key()}-*")]
    for path in mine:
        _discard(path)
    return jsonify(deleted=len(mine))


def _path(token: object) -> Path:
    # The token comes from the browser, so it may be any JSON value.
    return folder("uploads") / f"{owner_key()}-{owner_key('upload', str(token))}.upload"


def _discard(path: Path) -> None:
    with suppress(FileNotFoundError):
        os.utime(path, (0, 0))  # expired, so it goes at the next sweep if Windows holds it open
    remove(path)
    CACHE.forget(path)


def _check_quota(coming: int = 0) -> None:
    """Partial files count, so uploads that race in several processes cannot overrun together."""
    used = sum(max(status.st_size, _BLOCK_BYTES) for _, status in files_in("uploads"))
    if used + coming > limits().disk_quota_mb * MEGABYTE:
        raise NoRoom(
            f"The server's {limits().disk_quota_mb:,g} MB for uploads are used up: "
            "delete data that you no longer need, or try again later."
        )


def _plain_name(name: str) -> str:
    """The last part of a path, without control characters, and short enough to show."""
    printable = "".join(c for c in name if unicodedata.category(c) not in ("Cc", "Cs"))
    return PureWindowsPath(f"./{printable}").name.strip()[-_NAME_LENGTH:] or "data"
