"""Runs the app on waitress, with a thread that tidies the data folder."""

import errno
import logging
import os
import signal
import socket
import sys
import tempfile
import threading
import time
from collections.abc import Callable

import dash
from waitress.server import create_server

from pca_analysis.data.limits import MEGABYTE, limits
from pca_core.errors import InputError

from .failures import log_failure
from .folders import Scratch, sweep_scratch
from .guards import MAX_CALLBACK_BYTES
from .jobs import MAX_SLOW_JOBS, sweep_jobs
from .memory import return_free_memory, share_one_heap
from .spool import SpoolingChannel
from .uploads import sweep_uploads

_SWEEP_SECONDS = 2
_THREADS_FOR_LIGHT_WORK = 32


def serve(
    app: dash.Dash, host: str, port: int, ready: Callable[[int], object] = lambda port: None
) -> None:
    """Answer requests until interrupted. `ready` is given the port once it is ours."""
    listener = _listen(host, port)  # first, so that a busy port leaves the process as it was
    scratch = _prepare_data_folder()
    share_one_heap()
    # A quick request retakes Python's lock often, and waits this long each time for a slow one.
    sys.setswitchinterval(0.0005)
    server = create_server(
        app.server,
        sockets=[listener],
        ident="pca-workbench",
        threads=MAX_SLOW_JOBS + _THREADS_FOR_LIGHT_WORK,
        connection_limit=500,  # a browser keeps six open
        asyncore_use_poll=True,
        channel_request_lookahead=1,  # keeps reading, so that a job learns that its client has left
        max_request_body_size=max(limits().max_upload_bytes, MAX_CALLBACK_BYTES) + 1,
        recv_bytes=256 * 1024,
        outbuf_overflow=1024 * MEGABYTE,  # answers stay in memory, so they survive a full disk
        clear_untrusted_proxy_headers=False,  # the guards read two, which a page cannot forge
    )
    server.channel_class = SpoolingChannel  # type: ignore[union-attr]
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    threading.Thread(target=_keep_tidy, args=[scratch], name="sweeper", daemon=True).start()
    # A container's first process ignores this signal unless it has a handler.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    ready(listener.getsockname()[1])
    server.run()


def _listen(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family)
    except (OSError, OverflowError) as error:
        code = getattr(error, "errno", None) or 0
        cause = os.strerror(code).lower() if code > 0 else "no such address"
        if code == errno.EADDRINUSE:  # Windows has no words for a socket's errors
            cause = "address already in use"
        raise InputError(
            f"Cannot listen on {host}, port {port} ({cause}): choose another --port or --host."
        ) from None


def _prepare_data_folder() -> Scratch:
    scratch = Scratch()
    try:
        scratch.keep()
    except OSError:
        raise InputError(
            f"Cannot write to {limits().data_path}: set PCA_DATA_DIR to a folder that can be."
        ) from None
    tempfile.tempdir = str(scratch.path)
    return scratch


def _keep_tidy(scratch: Scratch) -> None:
    while True:
        try:
            scratch.keep()
            sweep_uploads()
            sweep_jobs()
            return_free_memory()
            sweep_scratch()
        except OSError as error:
            log_failure(error)
        time.sleep(_SWEEP_SECONDS)
