"""Measures the memory that a value keeps alive, leaving out what is already accounted for."""

import dataclasses
import sys
from collections.abc import Collection, Container, Mapping
from itertools import islice

import numpy as np
import pandas as pd

_SAMPLE = 64
_PLAIN = (str, bytes, int, float, type(None))


def is_record(value: object) -> bool:
    """Whether `value` is a dataclass that is compared by identity, such as a Dataset."""
    return dataclasses.is_dataclass(type(value)) and type(value).__hash__ is object.__hash__


class Footprint:
    """The parts reachable from some values. It does not look inside parts whose id is `known`."""

    def __init__(self, known: Container[int], *values: object) -> None:
        self.size = 0
        self.parts: dict[int, object] = {}  # the arrays, tables and records that were counted
        self.borrowed: set[int] = set()  # the known parts that were met
        self._known = known
        self._seen: dict[int, object] = {}
        self.add(*values)

    def add(self, *values: object) -> None:
        waiting = list(values)
        while waiting:
            value = waiting.pop()
            if id(value) in self._known:
                self.borrowed.add(id(value))
            elif id(value) not in self._seen:
                self._seen[id(value)] = value
                waiting.extend(self._count(value))

    def _count(self, value: object) -> Collection[object]:
        """Count `value` itself, and return what it refers to."""
        if isinstance(value, np.ndarray):
            if isinstance(value.base, np.ndarray):
                return [value.base]
            self.parts[id(value)] = value
            self.size += value.nbytes
            if value.dtype == object:
                self.size += _estimate(list(value.flat[:_SAMPLE]), value.size)
            return []
        if isinstance(value, pd.DataFrame | pd.Series | pd.Index | pd.Categorical):
            self.parts[id(value)] = value
            if isinstance(value, pd.DataFrame):
                # `memory_usage` builds a Series for each column, which is slow on wide tables.
                return [value.index, value.columns, *value._mgr.arrays]
            if isinstance(value, pd.Categorical):
                return [value.codes, value.categories]
            if isinstance(value, pd.Series):
                return [value.index, value.values]
            self.size += value.memory_usage(deep=True)
            return []
        if isinstance(value, pd.api.extensions.ExtensionArray):
            self.size += value.nbytes
            return []
        self.size += sys.getsizeof(value)
        if dataclasses.is_dataclass(type(value)):
            if is_record(value):
                self.parts[id(value)] = value
            fields = [getattr(value, field.name) for field in dataclasses.fields(value)]  # type: ignore[arg-type]
            return [*fields, *getattr(value, "__dict__", {}).values()]
        if isinstance(value, Mapping):
            return [*self._members(value.keys()), *self._members(value.values())]
        if isinstance(value, tuple | list | set | frozenset):
            return self._members(value)
        return []

    def _members(self, members: Collection[object]) -> Collection[object]:
        """A long run of names or numbers is estimated from its start instead of being walked."""
        sample = list(islice(members, _SAMPLE))
        if all(isinstance(member, _PLAIN) for member in sample):
            self.size += _estimate(sample, len(members))
            return []
        return members


def _estimate(sample: list[object], count: int) -> int:
    return sum(map(sys.getsizeof, sample)) * count // max(len(sample), 1)
