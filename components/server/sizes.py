"""About how much memory a result keeps alive."""

import dataclasses
import sys
from collections.abc import Collection, Mapping
from itertools import islice

import numpy as np
import pandas as pd

from pca_analysis.data.memo import Once

_OBJECT_BYTES = 200
_NAMES_SAMPLED = 64


def is_result(value: object) -> bool:
    """Whether `value` is a record that is compared by identity, such as a Dataset or a Fit."""
    return dataclasses.is_dataclass(type(value)) and type(value).__hash__ is object.__hash__


def growth_of(value: object) -> int:
    """A count that rises whenever something is derived from a result and kept in it."""
    attributes = dict(vars(value)) if is_result(value) else {}
    kept = sum(len(once.values) for once in list(attributes.get("memo", {}).values()))
    inner = (len(vars(part)) for part in attributes.values() if is_result(part))
    return len(attributes) + kept + sum(inner)


def size_of(value: object, counted: set[int]) -> int:
    """In bytes, without the arrays and results whose ids are `counted`; theirs are added to it."""
    if isinstance(value, np.ndarray) and isinstance(value.base, np.ndarray):
        return size_of(value.base, counted)
    if isinstance(value, np.ndarray) or is_result(value):
        if id(value) in counted:
            return 0
        counted.add(id(value))
    if isinstance(value, np.ndarray) and value.dtype == object:
        return value.nbytes + _sampled_size(value.flat[:_NAMES_SAMPLED].tolist(), value.size)
    if isinstance(value, np.ndarray | pd.Categorical | pd.Index):
        return int(value.nbytes)
    if isinstance(value, pd.DataFrame):
        # `memory_usage` takes the columns one by one, which is slow on a wide table of numbers.
        text = value.select_dtypes(exclude="number")
        return 8 * (value.size - text.size) + int(text.memory_usage(deep=True).sum())
    members = _members(value)
    sample = list(islice(members, _NAMES_SAMPLED))
    if all(isinstance(member, str | int | float) for member in sample):
        return sys.getsizeof(value) + _sampled_size(sample, len(members))
    return _OBJECT_BYTES + sum(size_of(member, counted) for member in list(members))


def _sampled_size(sample: list[object], count: int) -> int:
    return sum(map(sys.getsizeof, sample)) * count // max(len(sample), 1)


def _members(value: object) -> Collection[object]:
    if isinstance(value, Once) or dataclasses.is_dataclass(type(value)):
        return list(vars(value).values())
    if isinstance(value, Mapping):
        return list(value.values())
    return value if isinstance(value, tuple | list | set) else ()
