"""One cache for the whole process, bounded in bytes, that computes each result once.

An entry that refers to another's records or arrays is its child. It is not charged for them, and
it leaves when its parent does, so nothing stays alive that the cache has stopped counting.
"""

import functools
import math
import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ParamSpec, TypeVar, cast
from weakref import WeakSet

from cachetools import LRUCache

from pca_core.errors import InputError
from pca_core.progress import report

from .data.dataset import Source
from .data.limits import MEGABYTE, limits
from .footprint import Footprint, is_record

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Key = tuple[Hashable, ...]

WAITING = "Waiting for a result that is being computed"
_ENTRY_BYTES = 1024  # the key and the bookkeeping


class Cancelled(Exception):
    """The caller gave up. Others who want the same result compute it themselves.

    It is no InputError, so that code which skips what does not apply cannot swallow it.
    """


@dataclass(eq=False)
class _Entry:
    value: object
    size: int
    parts: dict[int, object]
    records: list[object]  # those that this result brought into being
    ancestors: list[Key]  # each before its own parents
    paths: set[Path]
    refusal: str = ""
    descendants: set[Key] = field(default_factory=set)
    measured: set[int] = field(init=False)  # the attributes that `size` includes

    def __post_init__(self) -> None:
        self.measured = set(map(id, self.attributes()))

    def attributes(self) -> list[object]:
        dictionaries = (getattr(record, "__dict__", {}) for record in self.records)
        return [value for dictionary in dictionaries for value in list(dictionary.values())]


class _Entries(LRUCache[Key, _Entry]):
    """Least recently used first. Using an entry uses its ancestors, so children leave first."""

    def __init__(self) -> None:
        super().__init__(math.inf, getsizeof=lambda entry: entry.size)
        self.by_key: dict[Key, _Entry] = {}  # for looking without using
        self.owners: dict[int, Key] = {}
        self.departed: WeakSet[object] = WeakSet()

    def use(self, key: Key) -> _Entry:
        entry = self.by_key[key]
        for member in [key, *entry.ancestors]:
            self._charge_for_growth(member)
            self[member] = self.by_key[member]
        while self.currsize > limits().cache_mb * MEGABYTE:
            self.popitem()
        return entry

    def _charge_for_growth(self, key: Key) -> None:
        """A record grows after it is stored, each time that a cached property is first read."""
        entry = self.by_key[key]
        if added := [value for value in entry.attributes() if id(value) not in entry.measured]:
            footprint = Footprint(self.owners, *added)
            entry.measured.update(map(id, added))
            entry.size += footprint.size
            entry.parts.update(footprint.parts)
            self.owners.update(dict.fromkeys(footprint.parts, key))

    def ancestry(self, footprint: Footprint) -> list[Key]:
        parents = {self.owners[part] for part in footprint.borrowed}
        ancestors = parents.union(*(self.by_key[parent].ancestors for parent in parents))
        return sorted(ancestors, key=lambda key: -len(self.by_key[key].ancestors))

    def paths(self, key: Key) -> set[Path]:
        """The files that a call with this key draws on."""
        inherited = (self.by_key[k].paths for k in self.ancestry(Footprint(self.owners, *key)))
        return {part.path for part in key if isinstance(part, Source)}.union(*inherited)

    def admit(self, key: Key, value: object) -> str:
        """Keep `value` and make room for it, or return the reason why it cannot be kept."""
        footprint = Footprint(self.owners, *key)
        given = dict(footprint.parts)
        footprint.add(value)
        records = [part for part in footprint.parts.values() if is_record(part)]
        if any(record in self.departed for record in records):
            return ""  # its parent left while it was being computed, so nobody can ask again
        size, ancestors = footprint.size + _ENTRY_BYTES, self.ancestry(footprint)
        needed = size + sum(self.by_key[ancestor].size for ancestor in ancestors)
        if needed <= limits().cache_mb * MEGABYTE:
            made = [record for record in records if id(record) not in given]
            entry = _Entry(value, size, footprint.parts, made, ancestors, self.paths(key))
        else:
            refusal = (
                f"This needs {math.ceil(needed / MEGABYTE):,} MB of memory and the limit is "
                f"{limits().cache_mb:,g} MB: use fewer rows or columns, or raise PCA_CACHE_MB."
            )
            asked = Footprint(self.owners, *key)
            size, ancestors = asked.size + _ENTRY_BYTES, self.ancestry(asked)
            entry = _Entry(None, size, asked.parts, [], ancestors, self.paths(key), refusal)
        self[key] = self.by_key[key] = entry
        self.owners.update(dict.fromkeys(entry.parts, key))
        for ancestor in ancestors:
            self.by_key[ancestor].descendants.add(key)
        return self.use(key).refusal

    def __delitem__(self, key: Key) -> None:
        super().__delitem__(key)
        entry = self.by_key.pop(key)
        self.departed.update(entry.records)
        for part in entry.parts:
            del self.owners[part]
        for ancestor in entry.ancestors:
            if ancestor in self.by_key:
                self.by_key[ancestor].descendants.discard(key)
        for descendant in entry.descendants:
            self.pop(descendant, None)


@dataclass(eq=False)
class _Computation:
    paths: set[Path]
    outcome: Future[object] = field(default_factory=Future)
    wanted: bool = True


_lock = threading.Lock()
_entries = _Entries()
_running: dict[Key, _Computation] = {}


def remembered(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Cache a function of hashable arguments. Its results are shared, so never change them."""

    @functools.wraps(function)
    def recall(*args: Any, **kwargs: Any) -> Result:
        key = (function, *args, *kwargs, *kwargs.values())
        return cast(Result, _recall(key, lambda: function(*args, **kwargs)))

    return recall


def forget(path: Path) -> None:
    """Drop everything that was derived from the file at `path`."""
    with _lock:
        for key in [key for key, entry in _entries.by_key.items() if path in entry.paths]:
            _entries.pop(key, None)
        for computation in _running.values():
            if path in computation.paths:
                computation.wanted = False


def remembered_paths() -> set[Path]:
    """The files from which something in the cache was derived."""
    with _lock:
        return {path for entry in _entries.by_key.values() for path in entry.paths}


def _recall(key: Key, compute: Callable[[], object]) -> object:
    while True:
        with _lock:
            if key in _entries:
                entry = _entries.use(key)
                if entry.refusal:
                    raise InputError(entry.refusal)
                return entry.value
            theirs = _running.get(key)
            if theirs is None:
                mine = _running[key] = _Computation(_entries.paths(key))
                break
        while not wait([theirs.outcome], timeout=0.1).done:
            report(WAITING, 0)
        if not isinstance(theirs.outcome.exception(), Cancelled):
            return theirs.outcome.result()
    try:
        value = compute()
        with _lock:
            if mine.wanted and (refusal := _entries.admit(key, value)):
                raise InputError(refusal)
            del _running[key]
    except BaseException as error:
        with _lock:
            del _running[key]
        mine.outcome.set_exception(error)
        # The error's traceback holds this frame; a cycle would keep the half-built data alive.
        mine = theirs = value = None  # type: ignore[assignment]
        raise
    mine.outcome.set_result(value)
    return value
