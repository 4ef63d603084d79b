"""The short cut for clean blocks reads exactly what the general reader does."""

import numpy as np
import pytest

from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.reading import read_dataset
from pca_analysis.reading.formats import delimited
from pca_analysis.reading.parsing import blocks

ODD_CELLS = ["", "NA", "nan", "inf", "1e999", " 2", "3.", "+4", "<1", "n.d.", "x", "# note", "1_0"]
ODD_CELLS += ['"5"', '""', '"NA"', '"a;b"', '"a\nb"', '"a""b"', '5" pipe', '"a"b']


@pytest.mark.parametrize("seed", range(30))
def test_both_ways_agree(saved, monkeypatch, seed):
    rng = np.random.default_rng(seed)
    cells = rng.normal(size=(300, 4)).round(3).astype(str).astype(object)
    cells[:, seed % 4] = rng.choice(["north", '"south"' if seed % 2 else "south"], 300)
    cells[rng.integers(20, 300, 12), rng.integers(0, 4, 12)] = rng.choice(ODD_CELLS, 12)
    text = "a;b;c;d\n" + "".join(";".join(row) + "\n" for row in cells)
    source = saved(text.replace(".", ",") if seed % 3 == 0 else text)
    monkeypatch.setattr(delimited, "HEAD_SIZE", 200)
    monkeypatch.setattr(delimited, "BLOCK_SIZE", 200)

    taken, real = [], blocks.read_clean
    monkeypatch.setattr(blocks, "read_clean", lambda *a: taken.append(found := real(*a)) or found)
    quick = read_dataset(source, ReadSettings())
    monkeypatch.setattr(blocks, "read_clean", lambda *_: None)
    general = read_dataset(source, ReadSettings())

    assert any(taken)
    np.testing.assert_array_equal(quick.numbers, general.numbers)
    assert {n: list(v) for n, v in quick.text.items()} == {
        n: list(v) for n, v in general.text.items()
    }
    assert quick.notices == general.notices
