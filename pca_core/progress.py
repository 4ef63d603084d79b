"""Lets long loops report progress, and be cancelled, without a parameter in every signature."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

Watcher = Callable[[str, float], None]

_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


def report(task: str, fraction: float) -> None:
    """Tell the current watcher, if any, how far `task` ("Reading the file") has come, 0 to 1."""
    if watcher := _watcher.get():
        watcher(task, fraction)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    """Send reports to `watcher`, which cancels the work by raising."""
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


@contextmanager
def within(task: str, fraction: float) -> Iterator[None]:
    """One step of a long loop. Reports from inside it count as the loop's, and can still cancel."""
    report(task, fraction)
    outer = _watcher.get() or (lambda *_: None)
    with watching(lambda *_: outer(task, fraction)):
        yield
