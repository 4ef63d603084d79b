"""The server's one cache of tables, fits and results: bounded in bytes, least recently used out.

A result whose call took another result as an argument is its child. It is not charged for what it
shares with its parent, and it leaves with it, so nothing stays alive that is no longer counted.
"""

import math
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, cast

from pca_analysis.data.dataset import Source
from pca_analysis.data.limits import MEGABYTE, limits
from pca_analysis.data.memo import Arguments, Once, Value
from pca_core.errors import InputError

from .sizes import growth_of, is_result, size_of

_ENTRY_BYTES = 1000  # so that refusals, too, cannot pile up

Key = tuple[Hashable, ...]


@dataclass(eq=False)
class _Entry:
    once: Once[Any] = field(default_factory=Once)
    size: int = _ENTRY_BYTES
    parts: set[int] = field(default_factory=set)  # the ids of all that it and its parents hold
    growth: int = -1  # how much had been derived from it when it was measured
    too_large: str = ""  # the refusal, which is kept so that the work is not repeated


class ResultCache:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: OrderedDict[Key, _Entry] = OrderedDict()
        self._keys: dict[int, Key] = {}  # of the results, by their ids

    def call(
        self, function: Callable[Arguments, Value], /, *args: Arguments.args, **_: Arguments.kwargs
    ) -> Value:
        """Results are shared, so they must not be changed."""
        key: Key = (function, *args)
        with self._lock:
            # If a parent has left, nobody can ask for this again.
            is_orphan = any(is_result(arg) and id(arg) not in self._keys for arg in args)
            entry = _Entry() if is_orphan else self._entries.setdefault(key, _Entry())
        if entry.too_large:
            raise InputError(entry.too_large)
        try:
            value = entry.once.get(lambda: function(*args, **_))
        finally:
            with self._lock:
                if self._entries.get(key) is entry and entry.once.values:
                    self._use(key)
                else:
                    self._make_room()
        return cast(Value, value)

    def forget(self, path: Path) -> None:
        """Drop everything that was derived from the file at `path`."""
        with self._lock:
            for key in [key for key in self._entries if path in _paths(key)]:
                self._drop(key)

    def paths(self) -> set[Path]:
        with self._lock:
            return {path for key in self._entries for path in _paths(key)}

    def trim(self) -> None:
        """Count what results have derived since they were last used."""
        with self._lock:
            for key in list(self._entries):
                self._measure(key)
            self._make_room()

    def _use(self, key: Key) -> None:
        entry, lineage = self._entries[key], self._lineage(key)
        is_new = entry.growth < 0
        self._keys[id(entry.once.values[0])] = key
        for member in lineage:
            self._entries.move_to_end(member)
        has_grown = self._measure(key)
        needed = sum(self._entries[member].size for member in lineage)
        if is_new and needed > limits().cache_mb * MEGABYTE:
            self._drop(key)
            refused = self._entries[key] = _Entry()
            refused.too_large = (
                f"This needs {math.ceil(needed / MEGABYTE):,} MB of memory and the limit is "
                f"{limits().cache_mb:,g} MB: use fewer rows or columns, or raise PCA_CACHE_MB."
            )
            raise InputError(refused.too_large)
        if has_grown:
            self._make_room()

    def _lineage(self, key: Key) -> list[Key]:
        """The key, then its parents' and theirs."""
        parents = (self._keys[id(arg)] for arg in key if is_result(arg))
        return [key, *(member for parent in parents for member in self._lineage(parent))]

    def _measure(self, key: Key) -> bool:
        entry = self._entries[key]
        if not entry.once.values or entry.growth == (growth := growth_of(entry.once.values[0])):
            return False
        inherited = (self._entries[member].parts for member in self._lineage(key)[1:])
        entry.parts, entry.growth = set().union(*inherited), growth
        entry.size = _ENTRY_BYTES + size_of(entry.once.values[0], entry.parts)
        return True

    def _make_room(self) -> None:
        limit = limits().cache_mb * MEGABYTE
        while sum(entry.size for entry in self._entries.values()) > limit:
            self._drop(next(iter(self._entries)))

    def _drop(self, key: Key) -> None:
        if (entry := self._entries.pop(key, None)) is None or not entry.once.values:
            return
        value = entry.once.values[0]
        if self._keys.pop(id(value), None) and is_result(value):
            for child in [it for it in self._entries if any(arg is value for arg in it)]:
                self._drop(child)


def _paths(key: Key) -> list[Path]:
    return [arg.path for arg in key if isinstance(arg, Source)]


CACHE = ResultCache()
