"""The shared password, and a pause for an address that keeps guessing it."""

import hmac
import math
import threading
import time

from cachetools import TTLCache
from werkzeug.datastructures import Authorization

from pca_analysis.data.limits import limits

_FREE_GUESSES, _LONGEST_PAUSE = 10, 30  # seconds

_lock = threading.Lock()
_guesses: TTLCache[str, tuple[int, float]] = TTLCache(10_000, 600)  # how many, and the last one
_members: TTLCache[str, bool] = TTLCache(10_000, 24 * 3600)  # browsers that have known it


def is_admitted(header: str | None) -> bool:
    """By the value of a request's Authorization header."""
    given = Authorization.from_header(header)
    password = limits().password
    return not password or hmac.compare_digest(
        ((given and given.password) or "").encode(), password.encode()
    )


def guesser(browser: str, address: str) -> str:
    """Whoever has got in once answers only for their own guesses, not for all at their address."""
    with _lock:
        return browser if browser in _members else address


def note_member(browser: str) -> None:
    with _lock:
        _members[browser] = True


def seconds_to_wait(who: str) -> int:
    """It doubles with each wrong guess after the first few."""
    with _lock:
        count, last = _guesses.get(who, (0, 0.0))
    if count < _FREE_GUESSES:
        return 0
    pause = min(2 ** (count - _FREE_GUESSES), _LONGEST_PAUSE)
    return max(math.ceil(last + pause - time.monotonic()), 0)


def note_wrong_guess(who: str) -> None:
    with _lock:
        _guesses[who] = _guesses.get(who, (0, 0.0))[0] + 1, time.monotonic()
