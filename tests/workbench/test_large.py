"""Sparse tables and tables in parts give what numpy gives for the whole, dense table."""

import json
import os
import tracemalloc
from pathlib import Path

import dask.array as da
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from scipy import sparse

import pca_workbench as pw
from pca_workbench import cli, large


def table(n, p, seed=0):
    random = np.random.default_rng(seed)
    factors = random.normal(size=(n, 3)) * [3, 2, 1] @ random.normal(size=(3, p))
    return (factors + random.normal(size=(n, p))) * random.uniform(1, 3, p)


def textbook(X, k, standardised=True):
    """Eigenvalues, and the sizes of the scores."""
    Z = X - X.mean(axis=0)
    Z /= np.where(Z.any(axis=0), Z.std(axis=0, ddof=1), 1) if standardised else 1
    left, singular, _ = np.linalg.svd(Z, full_matrices=False)
    return singular[:k] ** 2 / (len(X) - 1), np.abs(left[:, :k] * singular[:k])


@pytest.fixture
def folder(tmp_path):
    frame = pd.DataFrame(table(3000, 6)).add_prefix("x").assign(line=["a", "b", "c"] * 1000)
    frame.iloc[:1000, 0] += 5  # the parts differ, as they do over time
    (parts := tmp_path / "parts" / "later").mkdir(parents=True)
    frame.iloc[:1000].to_csv(parts.parent / "0.csv", index=False)
    frame.iloc[1000:1100].to_parquet(parts.parent / "1.parquet", index=False)
    frame.iloc[1100:, ::-1].to_parquet(parts / "2.parquet", index=False)
    (parts.parent / "_SUCCESS").touch()
    return parts.parent, frame.iloc[:, :6].to_numpy()


def printed(capsys, *arguments):
    cli.main([*map(str, arguments), "--json"])
    return json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("shape", [(900, 40), (300, 700)])
@pytest.mark.parametrize("scaling", ["standardize", "center"])
def test_a_sparse_matrix(shape, scaling):
    X = table(*shape)
    X[X < 6] = X[:, 3] = 0
    values, sizes = textbook(X, 3, scaling == "standardize")
    estimator = pw.PCA(3, scaling=scaling).fit(sparse.coo_array(X))
    result = pw.fit(sparse.csc_matrix(X), scaling=scaling, components=3)
    for found in (estimator.explained_variance_, result.variance["eigenvalue"]):
        np.testing.assert_allclose(found, values, rtol=1e-9)
    for scores in (estimator.transform(sparse.csr_array(X)), estimator.transform(X), result.scores):
        np.testing.assert_allclose(np.abs(scores), sizes, atol=1e-5)


def test_a_sparse_matrix_is_never_made_dense():
    X = sparse.random_array((40_000, 5000), density=0.001, format="csr", rng=0)
    tracemalloc.start()
    pw.PCA(2).fit_transform(X)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 40_000 * 5000 / 10


def test_a_dask_array_loses_nothing_to_an_offset():
    X = np.sort(table(5000, 8).round(), axis=0) + table(5000, 8, 1).round()
    result = pw.fit(da.from_array(X + 1e9, (700, 3)), components=3)
    values, sizes = textbook(X, 3)
    np.testing.assert_allclose(result.variance["eigenvalue"], values, rtol=1e-7)
    np.testing.assert_allclose(np.abs(result.scores.compute()), sizes, atol=1e-5)


def test_a_wide_dask_array_is_solved_by_iteration():
    X = table(120, 3100)
    estimator = pw.PCA(3).fit(da.from_array(X, (50, -1)))
    assert estimator.model_.method == "truncated"
    np.testing.assert_allclose(estimator.explained_variance_, textbook(X, 3)[0], rtol=1e-8)


def test_a_dask_frame_keeps_its_index_and_leaves_out_text_and_gaps():
    frame = pd.DataFrame(X := table(1000, 4), range(5, 1005), list("abcd")).assign(kind="x")
    frame.iloc[7, 0] = np.nan
    result = pw.fit(dd.from_pandas(frame, 3), components=2)
    values, sizes = textbook(np.delete(X, 7, 0), 2)
    np.testing.assert_allclose(result.variance["eigenvalue"], values)
    np.testing.assert_allclose(result.scores.compute().drop(12).abs(), sizes, atol=1e-9)
    assert result.notices[0].text == "Left out 1 row with missing values."


def test_a_memory_map_of_single_precision_is_not_copied(tmp_path, monkeypatch):
    monkeypatch.setattr(large, "LARGEST_MAP_COPIED", 0)
    monkeypatch.setattr("pca_workbench.large.parts._BLOCK_BYTES", 1 << 19)
    monkeypatch.setattr(large, "SAMPLE_ROWS", 500)
    np.save(tmp_path / "map.npy", X := table(200_000, 20).astype(np.float32))
    mapped, estimator = np.load(tmp_path / "map.npy", mmap_mode="r"), pw.PCA(2)
    tracemalloc.start()
    with da.core.config.set(num_workers=2):
        estimator.fit(mapped)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < X.nbytes / 2
    np.testing.assert_allclose(estimator.explained_variance_, textbook(X.astype(float), 2)[0])


def test_a_folder_is_fitted_and_scored(folder, tmp_path, capsys):
    (parts, X), model, out = folder, tmp_path / "model.json", tmp_path / "scores.parquet"
    record = printed(capsys, "run", parts, "--components", "3", "--out", model)
    values, sizes = textbook(X, 3)
    assert record["rows_used"] == 3000
    np.testing.assert_allclose(record["eigenvalues"][:3], values)
    totals = printed(capsys, "apply", model, parts, "--out", out)
    scores = pd.read_parquet(out)
    np.testing.assert_allclose(scores[["PC1", "PC2", "PC3"]].abs(), sizes, atol=1e-9)
    assert 0.07 < totals["alarms"] / 3000 < 0.13  # two limits of 95%
    with pytest.raises(pw.InputError, match="a new name"):
        cli.main(["apply", str(model), str(parts), "--out", str(out)])


@pytest.mark.parametrize(
    "settings",
    [{"method": "robust"}, {"scaling": "robust"}, {"missing": "iterative"}, {"transform": "log"}],
)
def test_what_needs_all_rows_is_refused(folder, settings):
    with pytest.raises(pw.InputError, match="in memory"):
        pw.fit(folder[0], **settings)


def test_a_part_that_lacks_a_variable_is_named(folder):
    pd.DataFrame(table(50, 5)).add_prefix("x").to_csv(folder[0] / "9.csv", index=False)
    with pytest.raises(pw.InputError, match=r"9\.csv has no numbers under x5"):
        pw.fit(folder[0])


def test_a_cluster_gives_the_same_digits_though_a_worker_dies(folder, tmp_path, capsys):
    parts, X = folder
    mark = str(tmp_path / "died")

    def die_once(block):
        if not Path(mark).exists():
            Path(mark).touch()
            os._exit(1)
        return block

    local = printed(capsys, "run", parts)
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster:
        assert printed(capsys, "run", parts, "--scheduler", cluster.scheduler_address) == local
        with Client(cluster):
            rows = da.from_array(X, (300, -1)).map_blocks(die_once, meta=X[:0])
            found = pw.PCA(3).fit(rows).explained_variance_
    assert Path(mark).exists()
    np.testing.assert_allclose(found, textbook(X, 3)[0])


@pytest.mark.parametrize("wrap", [sparse.csr_array, lambda X: da.from_array(X, (9000, -1))])
def test_the_components_that_stand_out_are_kept(wrap):
    X = np.column_stack([table(60_000, 30), np.zeros(60_000)])
    assert pw.fit(wrap(X)).variance.index.tolist() == ["PC1", "PC2", "PC3"]


def test_a_column_that_starts_empty_is_no_variable_and_is_handed_on(tmp_path, capsys):
    (parts := tmp_path / "parts").mkdir()
    for at, note in enumerate([None, "checked"]):
        frame = pd.DataFrame(table(50, 3, at)).add_prefix("x").assign(note=note)
        frame.to_csv(parts / f"{at}.csv", index=False)
    model, out = tmp_path / "model.json", tmp_path / "scores.parquet"
    assert printed(capsys, "run", parts, "--out", model)["variables"] == ["x0", "x1", "x2"]
    printed(capsys, "apply", model, parts, "--out", out)
    assert pd.read_parquet(out)["note"].value_counts().to_dict() == {"checked": 50}
