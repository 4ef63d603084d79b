"""Long work takes turns, shows its progress and can be cancelled, from any server process.

It also stops when its request's connection closes, as when the tab is closed or reloaded.
"""

import os
import re
import secrets
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import BinaryIO

import msgspec
from flask import Blueprint, Response, jsonify, request

from pca_analysis.data.limits import limits
from pca_analysis.data.memo import WAITING
from pca_core.errors import InputError
from pca_core.progress import watching

from .failures import Cancelled
from .folders import files_in, folder, held, open_private, remove, remove_abandoned, remove_older
from .guards import owner_key

__all__ = ["MAX_SLOW_JOBS", "Cancelled", "job", "routes", "sweep_jobs"]

routes = Blueprint("jobs", __name__)

MAX_SLOW_JOBS = 96  # running or waiting; the server has more threads than this
_MOMENT = 0.4  # seconds after which work shows its progress
_LONG = 3.0  # seconds after which it is heavy even if its own thread was mostly idle
_POLL = 0.1
_QUEUED = "Waiting for other computations to finish"
_RECORD_BYTES = 512

_turns = threading.Condition()
_queue: deque["_Job"] = deque()  # the first `heavy_jobs` of these may run
_slow: set["_Job"] = set()


@contextmanager
def job(tab: str) -> Iterator[None]:
    """Watch the work of one request from the browser tab with this id."""
    with ExitStack() as cleanup, watching(_Job(_tab_key(tab), cleanup).hear):
        yield


def sweep_jobs() -> None:
    remove_abandoned("jobs", "*.progress")
    remove_older("jobs", "*.cancel", 3600)


class _Job:
    def __init__(self, key: str, cleanup: ExitStack) -> None:
        self._key = key
        self._cleanup = cleanup
        self._started = time.time()
        self._cpu_started = time.thread_time()
        self._next_look = self._started + _MOMENT
        self._file: BinaryIO | None = None
        self._is_heavy = False
        self._is_abandoned = request.environ.get("waitress.client_disconnected", lambda: False)

    def hear(self, task: str, fraction: float) -> None:
        if task == WAITING:
            # The result that it waits for may belong to a job that needs this slot.
            self._leave_queue()
        if time.time() < self._next_look:
            return
        self._publish(task, fraction)
        # A busy server slows light work too, which must not then queue behind the heavy.
        worked = time.thread_time() - self._cpu_started
        is_heavy = worked > _MOMENT or time.time() - self._started > _LONG
        if is_heavy and not self._is_heavy and task != WAITING and fraction < 1:
            self._take_slot()
            self._publish(task, fraction)
        self._next_look = time.time() + _POLL

    def _take_slot(self) -> None:
        with _turns:
            _queue.append(self)
            self._is_heavy = True
        slots = limits().heavy_jobs
        while True:
            with _turns:
                if _turns.wait_for(lambda: _queue.index(self) < slots, _POLL):
                    return
            self._publish(_QUEUED, 0)

    def _leave_queue(self) -> None:
        with _turns:
            if self._is_heavy:
                _queue.remove(self)
                self._is_heavy = False
                _turns.notify_all()

    def _publish(self, task: str, fraction: float) -> None:
        if self._is_abandoned() or self._is_cancelled():
            raise Cancelled("The computation was cancelled.")
        if self not in _slow:
            self._become_slow()
        if self._file:
            # Records of one length overwrite each other in a single write.
            record = msgspec.json.encode({"task": task[:100], "fraction": float(fraction)})
            with suppress(OSError):
                self._file.seek(0)
                self._file.write(record.ljust(_RECORD_BYTES))

    def _is_cancelled(self) -> bool:
        try:
            return (folder("jobs") / f"{self._key}.cancel").stat().st_mtime >= self._started
        except FileNotFoundError:
            return False

    def _become_slow(self) -> None:
        with _turns:
            if len(_slow) >= MAX_SLOW_JOBS:
                raise Cancelled("The server is too busy for this just now: try again in a minute.")
            _slow.add(self)
        self._cleanup.callback(_slow.discard, self)
        self._cleanup.callback(self._leave_queue)
        path = folder("jobs") / f"{self._key}-{self._started:.3f}-{secrets.token_hex(4)}.progress"
        self._cleanup.callback(remove, path)
        with suppress(OSError):  # a full disk costs the progress bar, not the result
            self._file = self._cleanup.enter_context(held(path, buffered=False))


@routes.get("/progress")
def _progress() -> Response:
    pattern = f"{_tab_key(request.args.get('tab'))}-*.progress"
    remove_abandoned("jobs", pattern)
    records = []
    for path in sorted(path for path, _ in files_in("jobs", pattern)):
        with suppress(OSError, msgspec.DecodeError):  # it has just ended, or just begun
            records.append(msgspec.json.decode(path.read_bytes()))
    records.sort(key=lambda record: (record["task"] == WAITING, record["task"] == _QUEUED))
    return jsonify(records[0] if records else {})


@routes.post("/cancel")
def _cancel() -> Response:
    """Leave the time where every process looks: this tab's jobs that began before it end."""
    path = folder("jobs") / f"{_tab_key(request.args.get('tab'))}.cancel"
    open_private(path).close()  # empty, so that a full disk has room for it
    os.utime(path, (time.time(),) * 2)
    return jsonify({})


def _tab_key(tab: object) -> str:
    if not isinstance(tab, str) or not re.fullmatch(r"[\w.-]{1,64}", tab, re.ASCII):
        raise InputError("This browser tab has no valid id: reload the page.")
    return owner_key("tab", tab)
