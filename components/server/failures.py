"""Turns exceptions into answers and log lines that hold nothing of anyone's data."""

import errno
import logging
import traceback
from pathlib import Path

from dash.exceptions import DependencyException, InvalidResourceError
from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from pca_core.errors import InputError

from .guards import refusal

_log = logging.getLogger("pca_workbench")

DISK_FULL = "The server's disk is full: delete data that you no longer need, or try again later."


class Cancelled(Exception):
    """The caller gave up. Others who want the same result compute it themselves.

    It is no InputError, so that code which skips what does not apply cannot swallow it.
    """


def is_disk_full(error: BaseException | None) -> bool:
    """Libraries wrap such an error in their own, so its causes count too."""
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        return True
    return error is not None and is_disk_full(error.__cause__ or error.__context__)


def log_failure(error: BaseException) -> None:
    """Log the type and the place. The message is left out, since it may quote a cell."""
    places = [
        f"{Path(frame.f_code.co_filename).name}:{line} in {frame.f_code.co_name}"
        for frame, line in traceback.walk_tb(error.__traceback__)
    ]
    _log.error("%s at %s", type(error).__name__, " < ".join(places[::-1][:8]))


def answer_failures(server: Flask) -> None:
    server.register_error_handler(Exception, _answer)
    # Dash's own answer to these quotes the address as HTML.
    server.register_error_handler(InvalidResourceError, _answer)


def _answer(error: Exception) -> Response:
    if is_disk_full(error):
        return refusal(DISK_FULL, 507)
    if isinstance(error, InputError | Cancelled):
        return refusal(str(error), 400)
    if isinstance(error, DependencyException | InvalidResourceError):
        return refusal("There is no such file: reload the page.", 404)
    if isinstance(error, HTTPException):
        return refusal(f"{error.name}.", error.code or 400)
    log_failure(error)
    return refusal("Something went wrong on the server: try again.", 500)
