"""Numbers that stand beside the measurements, and measurements that only seem to."""

import numpy as np
import pandas as pd
import pytest

N = 40
random = np.random.default_rng(0)
MEASURED = pd.DataFrame(
    random.lognormal(size=(N, 8)).round(3),
    columns=["silica", "soda", "lime", "potash", "iron", "alumina", "magnesia", "titania"],
)
NAMES = [f"glass {it}" for it in random.permutation(N)]


def fitted(read, frame):
    dataset = read(frame.to_csv(index=False))
    return [name for name in dataset.numeric if dataset.roles[name] == "variable"]


@pytest.mark.parametrize(
    "beside",
    [
        {"Total": MEASURED.sum(axis=1)},
        {"X": random.normal(5e5, 90, N), "Y": random.normal(7e6, 90, N)},
        {"silica": MEASURED["silica"]},
        {"unit": np.repeat([10, 34, 21, 77], 10), "name": NAMES},
    ],
    ids=["a total", "a place", "a copy", "runs before the names"],
)
def test_what_describes_the_rows_is_not_fitted(read, beside):
    frame = pd.concat([pd.DataFrame(beside), MEASURED], axis=1)
    assert fitted(read, frame) == list(MEASURED)


@pytest.mark.parametrize(
    "others",
    [
        {"total nitrogen": random.normal(size=N)},
        {"x": random.normal(size=N), "y": random.normal(size=N)},
        {"depth": random.normal(size=N)},
        {"paid": random.permutation(900)[:N]},
        {"minutes played": random.permutation(900)[:N], "goals": random.integers(0, 4, N)},
    ],
    ids=lambda it: " ".join(it),
)
def test_measurements_with_such_names_are_fitted(read, others):
    frame = pd.concat([pd.DataFrame({"name": NAMES} | others), MEASURED], axis=1)
    assert fitted(read, frame) == [*others, *MEASURED]


def test_conditions_beside_species_are_not_fitted(read):
    species = [f"fish {letter}" for letter in "abcdefghijkl"]
    frame = pd.DataFrame(random.poisson(1, (N, 12)) * random.random((N, 12)), columns=species)
    assert fitted(read, frame.assign(Depth=random.integers(150, 400, N))) == species


def test_one_space_after_a_short_label_parts_two_cells(read):
    labels = [a + b for a in "ABC" for b in "WXYZ"]
    rows = random.integers(1000, 9999, (12, 8))
    text = "".join(
        f"{it} {'   '.join(map(str, row))}\n" for it, row in zip(labels, rows, strict=True)
    )
    np.testing.assert_array_equal(read(text).numbers, rows)
