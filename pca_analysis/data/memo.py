"""Lets a result keep what is derived from it, for as long as the result itself lives."""

import functools
import threading
from collections.abc import Callable, Hashable
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, TypeVar, cast

from pca_core.errors import InputError
from pca_core.progress import report

Arguments = ParamSpec("Arguments")
Owner = TypeVar("Owner")
Value = TypeVar("Value")

WAITING = "Waiting for a result that is being computed"


class Cache(Protocol):
    """Calls a function of hashable arguments, or gives what that call gave before."""

    def call(
        self, function: Callable[Arguments, Value], /, *args: Arguments.args, **_: Arguments.kwargs
    ) -> Value: ...


class Once(Generic[Value]):
    """A value that the first to ask computes while the others wait.

    Those who wait share a refusal of the input. After any other failure, the next one tries.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._refusal: list[str] = []
        self.values: list[Value] = []  # empty until it is computed

    def get(self, compute: Callable[[], Value]) -> Value:
        refusal = self._refusal  # filled if the attempt that is under way is refused
        while not self.values:
            if not self._lock.acquire(timeout=0.1):
                report(WAITING, 0)
                continue
            try:
                if refusal:
                    raise InputError(refusal[0])
                self.values = self.values or [compute()]
            except InputError as error:
                refusal.append(str(error))
                self._refusal = [] if refusal is self._refusal else self._refusal
                raise
            finally:
                self._lock.release()
        return self.values[0]


class Memo(dict[Hashable, Once[Any]]):
    """A Cache that forgets nothing."""

    def call(
        self, function: Callable[Arguments, Value], /, *args: Arguments.args, **_: Arguments.kwargs
    ) -> Value:
        return self.value((function, *args), lambda: function(*args, **_))

    def value(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        return cast(Value, self.setdefault(key, Once()).get(compute))

    def __reduce__(self) -> tuple[type["Memo"], tuple[()]]:
        return Memo, ()  # a copy starts empty, since a lock cannot be copied


def derived(
    function: Callable[Concatenate[Owner, Arguments], Value],
) -> Callable[Concatenate[Owner, Arguments], Value]:
    """Like `cached_property`, for a function of a record and further positional arguments.

    The value is kept in the record, and shared, so it must not be changed.
    """

    @functools.wraps(function)
    def once(owner: Owner, /, *args: Arguments.args, **_: Arguments.kwargs) -> Value:
        memo: Memo = vars(owner).setdefault("memo", Memo())
        return memo.value((function, *args), lambda: function(owner, *args, **_))

    return once
