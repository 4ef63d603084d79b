import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import pandas as pd
import pytest

from components.server.cache import CACHE, ResultCache
from components.server.failures import Cancelled
from components.server.sizes import size_of
from pca_analysis.data.dataset import Source
from pca_core.errors import InputError
from pca_core.progress import watching

MEGABYTE = 2**20


@dataclass(frozen=True, eq=False)
class Record:
    content: object

    @cached_property
    def doubled(self):
        return self.content * 2


def megabytes(count):
    return np.zeros(count * MEGABYTE, np.uint8)


calls = []


def cached(function):
    return partial(CACHE.call, function)


@cached
def read(source, size):
    calls.append(source.name)
    return Record(megabytes(size))


@cached
def derive(record, size):
    calls.append("derive")
    return Record((record, megabytes(size)))


@pytest.fixture(autouse=True)
def empty_cache_of_ten_megabytes(monkeypatch):
    monkeypatch.setenv("PCA_CACHE_MB", "10")
    monkeypatch.setattr(CACHE, "__dict__", vars(ResultCache()))
    calls.clear()


@pytest.fixture
def sources(tmp_path):
    return [Source(tmp_path / name, name) for name in "abc"]


def test_the_least_recently_used_leaves_with_all_that_was_derived_from_it(sources):
    a, b, c = sources
    first = read(a, 4)
    gone = [weakref.ref(item) for item in (read(b, 4), derive(read(b, 4), 1))]
    derive(first, 0)  # uses `a` too
    read(c, 4)
    assert [item() for item in gone] == [None, None]
    assert read(a, 4) is first and CACHE.paths() == {a.path, c.path}


def test_an_array_is_charged_once(sources):
    view = cached(lambda record, step: Record(record.content[::step]))
    table = read(sources[0], 8)
    results = [view(table, step) for step in range(1, 9)]
    assert all(view(table, step) is result for step, result in enumerate(results, 1))


def test_cached_properties_are_charged_when_the_record_is_next_used(sources):
    a, b, _ = sources
    read(a, 3)
    assert len(read(b, 4).doubled) == 4 * MEGABYTE
    read(b, 4)
    assert CACHE.paths() == {b.path}


def test_a_result_of_an_evicted_record_does_not_keep_it_alive(sources):
    table = read(sources[0], 6)
    read(sources[1], 6)
    derive(table, 0)
    table = weakref.ref(table)
    assert table() is None


def test_a_result_too_large_is_refused_once_and_costs_nobody_else(sources):
    a, b, _ = sources
    kept = read(a, 6)
    for _ in range(2):
        with pytest.raises(InputError, match=r"12 MB of memory .* 10 MB"):
            read(b, 11)
        with pytest.raises(InputError, match="PCA_CACHE_MB"):
            derive(kept, 6)
    assert read(a, 6) is kept and calls == ["a", "b", "derive"]


def test_forget_reaches_all_that_was_derived_from_the_file(sources):
    a, b, _ = sources
    kept = read(b, 1)
    derived = weakref.ref(derive(derive(read(a, 1), 1), 1))
    assert derived() is not None
    CACHE.forget(a.path)
    assert derived() is None and read(b, 1) is kept


def test_forget_during_a_computation_keeps_its_result_out(sources):
    cached(lambda source: CACHE.forget(source.path))(sources[0])
    assert CACHE.paths() == set()


def ask_together(function, everyone_waits):
    """Six threads call `function`; the event is set once five of them wait for the sixth."""
    waiting = set()

    def note(task, fraction):
        waiting.add(threading.get_ident())
        if len(waiting) >= 5:
            everyone_waits.set()

    def ask(_):
        with watching(note):
            try:
                return function()
            except (InputError, Cancelled) as error:
                return str(error)

    with ThreadPoolExecutor(6) as pool:
        return sorted(pool.map(ask, range(6)))


@pytest.mark.parametrize(
    ("first_outcome", "answers", "computed"),
    [
        (None, ["result"] * 6, 1),
        (Cancelled("cancelled"), ["cancelled"] + ["result"] * 5, 2),
        (InputError("bad file"), ["bad file"] * 6, 1),
    ],
)
def test_threads_that_ask_together_share_one_computation(first_outcome, answers, computed):
    everyone_waits = threading.Event()

    @cached
    def slow():
        calls.append("slow")
        assert everyone_waits.wait(30)
        if first_outcome and len(calls) == 1:
            raise first_outcome
        return "result"

    assert ask_together(slow, everyone_waits) == answers
    assert len(calls) == computed
    assert slow() == "result"


def test_a_failure_frees_its_arrays_without_the_cycle_collector():
    @cached
    def fail():
        half_built = megabytes(1)
        calls.append(weakref.ref(half_built))
        raise Cancelled("cancelled")

    gc.disable()
    try:
        with pytest.raises(Cancelled):
            fail()
        assert calls[0]() is None
    finally:
        gc.enable()


@pytest.mark.parametrize(
    ("make", "size"),
    [
        (lambda: np.zeros(10**6)[:5], 8e6),
        (lambda: pd.DataFrame(np.zeros((20, 50_000))), 8e6),
        (lambda: {"x": [pd.Series(np.zeros(10**6))]}, 8e6),
        (lambda: pd.Categorical([f"{n:088}" for n in range(50_000)]), 5e6),
        (lambda: tuple(f"{n:0147}" for n in range(50_000)), 10e6),
        (lambda: np.array([f"{n:0147}" for n in range(50_000)], object), 10e6),
    ],
)
def test_sizes_are_near_the_bytes_held(make, size):
    assert size_of(Record(make()), set()) == pytest.approx(size, rel=0.1)
