"""Each example shows what its card promises. The checks use plain numpy, not our own fit."""

import numpy as np
import pandas as pd
import pytest

from pca_analysis.data.settings import Settings
from pca_analysis.examples import EXAMPLES, simulations


def table(name):
    return pd.read_csv(EXAMPLES[name].source.path)


def numbers(frame):
    return frame.select_dtypes("number").to_numpy(float)


def scores(values):
    left, singular, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    return left * singular


def share_between(values, groups):
    means = pd.DataFrame(values).groupby(groups.to_numpy()).transform("mean")
    return means.var().sum() / pd.DataFrame(values).var().sum()


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_example_has_valid_settings_and_unique_ids(name):
    Settings().changed(EXAMPLES[name].settings)
    assert table(name).iloc[:, 0].is_unique
    assert ("Simulated" in EXAMPLES[name].credit) == hasattr(simulations, name)


@pytest.mark.parametrize("name", ["spectra", "questionnaire", "omics"])
def test_the_files_are_what_the_simulations_give(name):
    np.testing.assert_allclose(numbers(table(name)), numbers(getattr(simulations, name)()))


def test_the_wafers_give_the_published_eigenvalues():
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(numbers(table("wafers")).T))
    assert eigenvalues == pytest.approx([0.304, 0.927, 1.769], abs=5e-4)


def test_the_flours_part_only_after_snv():
    flours = table("spectra")
    raw = numbers(flours)
    snv = (raw - raw.mean(axis=1, keepdims=True)) / raw.std(axis=1, keepdims=True)
    assert share_between(scores(raw)[:, :2], flours["Flour"]) < 0.15
    assert share_between(scores(snv)[:, :2], flours["Flour"]) > 0.85


def test_the_fault_starts_where_stated_and_in_the_named_sensors():
    normal, new = table("process"), pd.read_csv(EXAMPLES["process"].new_rows.path)
    mean, spread = numbers(normal).mean(axis=0), numbers(normal).std(axis=0)
    old, later = ((numbers(rows) - mean) / spread for rows in (normal, new))
    discarded = np.linalg.svd(old, full_matrices=False).Vh[3:]
    limit = np.quantile(((old @ discarded.T) ** 2).sum(axis=1), 0.99)
    squares = (later @ discarded.T @ discarded) ** 2
    alarms = squares.sum(axis=1) > limit
    assert alarms[:120].mean() < 0.05 and alarms[132:].all()
    blamed = new.columns[1:][np.argsort(squares[120:].sum(axis=0))[-2:]]
    assert set(blamed) == {"Coolant flow (m³/h)", "Jacket temperature (°C)"}


def test_the_questionnaire_has_three_themes():
    eigenvalues = np.linalg.eigvalsh(np.corrcoef(numbers(table("questionnaire")).T))
    assert (eigenvalues > 1).sum() == 3


def test_batch_comes_first_and_treatment_second():
    samples = table("omics")
    first, second = scores(np.log2(numbers(samples))).T[:2]
    assert share_between(first, samples["Batch"]) > 0.9
    assert share_between(second, samples["Treatment"]) > 0.9
