"""A known table is dressed in random layouts, and must come back with no setting."""

import csv
import io

import msgspec
import numpy as np
import pytest

from pca_analysis.data.read_plan import ReadPlan
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.reading import apply_plan, read_dataset
from tests.analysis.reading.samples import assert_same, samples, with_role

NAMES = ["zinc", "iron", "lead", "copper", "nickel", "cobalt", "tin", "silver"]


def in_rows(random, ids, names, cells):
    groups = [["north", "south"][at % 2] for at in range(len(ids))]
    rows = [["sample", *names], *([id_, *row] for id_, row in zip(ids, cells, strict=True))]
    if random.random() < 0.5:
        place = random.choice([1, len(names) + 1])
        rows = [
            [*row[:place], it, *row[place:]]
            for row, it in zip(rows, ["bank", *groups], strict=True)
        ]
    if random.random() < 0.3:
        rows = [[at or "", *row] for at, row in enumerate(rows)]
    if random.random() < 0.3:
        rows.insert(1, ["mg/L" if name in names else "" for name in rows[0]])
    return rows


def in_columns(random, ids, names, cells):
    rows = [["Metabolite", *ids], *([name, *row] for name, row in zip(names, cells.T, strict=True))]
    if random.random() < 0.5:
        rows = [[row[0], 100 + 7 * at if at else "m/z", *row[1:]] for at, row in enumerate(rows)]
    return rows


def long(random, ids, names, cells):
    rows = [[id_, name, cells[i, j]] for j, name in enumerate(names) for i, id_ in enumerate(ids)]
    order = random.permutation(3)
    return [[row[at] for at in order] for row in [["sample", "parameter", "result"], *rows]]


@pytest.mark.parametrize("seed", range(120))
def test_a_table_comes_back_from_any_layout(saved, seed):
    random = np.random.default_rng(seed)
    count, width = random.integers(8, 30), random.integers(3, 9)
    numbers = (
        random.lognormal(0, 0.3, (count, width)) * 10.0 ** random.integers(0, 4, width)
    ).round(2)
    numbers[random.integers(count), random.integers(width)] = np.nan
    ids, names = [f"pond {at}" for at in random.permutation(count)], NAMES[:width]
    separator, mark = [(",", "."), (";", ","), ("\t", "."), ("\t", ","), ("|", ".")][seed % 5]
    absent = random.choice(["", "NA", "n.d.", "?"])

    def typed(value):
        return absent if np.isnan(value) else f"{value:.2f}".replace(".", mark)

    layout = random.choice([in_rows, in_columns, long])
    rows = layout(random, ids, names, np.vectorize(typed)(numbers))
    if layout is in_rows and random.random() < 0.5:
        sums = dict(zip(names, map(typed, np.nansum(numbers, axis=0)), strict=True))
        rows.append([(sums | {"sample": "Total"}).get(name, "") for name in rows[0]])
    above = [["Survey of ponds"], []] * random.integers(2)
    below = [[], ["Source: our own work"]] * random.integers(2)
    out = io.StringIO()
    quoting = random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]).item()
    csv.writer(out, delimiter=separator, quoting=quoting).writerows(above + rows + below)
    source = saved(out.getvalue().encode(random.choice(["utf-8", "utf-16"])))

    dataset = read_dataset(source, ReadSettings())
    assert with_role(dataset, "variable") == names
    np.testing.assert_array_equal(
        samples(dataset)[:, [dataset.position[it] for it in names]], numbers
    )
    assert list(dataset.text[with_role(dataset, "id")[0]][:count]) == ids
    stored = msgspec.json.decode(msgspec.json.encode(dataset.plan), type=ReadPlan)
    assert_same(dataset, apply_plan(source, stored))
