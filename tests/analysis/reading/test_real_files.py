import json

import numpy as np
import pytest

from pca_analysis.data.dataset import Source
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.reading import read_dataset, read_with_metadata
from tests.analysis.reading.samples import assert_same, eigenvalues, variables, with_role


def _matches(dataset, reading):
    numbers = variables(dataset)
    numbers = numbers[:, np.isnan(numbers).mean(axis=0) < 0.8]
    counts = (*numbers.shape, np.isnan(numbers).sum())
    if counts != (reading["rows"], reading["variables"], reading["missing_cells"]):
        return False
    expected = reading["eigenvalues"]
    return expected is None or eigenvalues(numbers)[:3] == pytest.approx(expected, abs=1e-5)


def test_every_file_gets_a_right_reading_by_default(shared_files):
    for expected in json.loads((shared_files / "expected.json").read_text()):
        source = Source(shared_files / expected["name"], expected["name"])
        dataset = read_dataset(source, ReadSettings())
        others = [it for it in expected["other_readings"] if not it["label"].startswith("WRONG")]
        allowed = [expected, *others] if expected["ambiguity"] else [expected]
        assert any(_matches(dataset, reading) for reading in allowed), source.name
        for role in ("id", "group"):
            name = expected[role]
            name = f"V{name + 1}" if isinstance(name, int) else name
            if not source.name.startswith("w4m_data"):
                assert name in (with_role(dataset, role) or [None]), source.name
        assert_same(dataset, read_dataset(source, dataset.understood))


def test_the_omics_pair_is_transposed_and_joined(shared_files):
    data, sheet = (
        Source(shared_files / name, name)
        for name in ("w4m_dataMatrix.tsv", "w4m_sampleMetadata.tsv")
    )
    (question,) = read_dataset(data, ReadSettings()).notices
    assert (question.level, question.fixes[0].changes) == ("question", {"samples_in": "rows"})
    dataset = read_with_metadata(data, sheet, ReadSettings())
    assert with_role(dataset, "group") == ["traitment"]
    assert eigenvalues(variables(dataset))[:2] == pytest.approx([541.854662, 375.800356])
