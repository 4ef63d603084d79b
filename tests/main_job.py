"""The main job through the command line and the server, with no test tools.

It suits other platforms and other versions of the dependencies: `python -m tests.main_job`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).parents[1]


def run(*arguments):
    command = [sys.executable, ROOT / "app.py", *arguments]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def main(folder):
    values = np.random.default_rng(0).normal(size=(40, 3)).cumsum(axis=1)
    frame = pd.DataFrame(values, columns=["δ13C", "Größe", "pH"]).assign(site=["a", "é"] * 20)
    frame.to_csv(folder / "in.csv", index=False)
    frame.to_parquet(folder / "in.parquet")
    frame.to_excel(folder / "in.xlsx", index=False, engine="xlsxwriter")
    expected = np.linalg.eigvalsh(np.corrcoef(values.T))[::-1]
    for ending in ("csv", "parquet", "xlsx"):
        record = json.loads(run("run", folder / f"in.{ending}", "--json").decode("utf-8"))
        assert record["variables"] == ["δ13C", "Größe", "pH"], record
        np.testing.assert_allclose(record["eigenvalues"], expected)

    outputs = [folder / f"out.{it}" for it in ("xlsx", "html", "pdf", "png", "json", "pca", "R")]
    run("run", folder / "in.csv", *(f"--out={path}" for path in outputs))
    assert all(path.stat().st_size > 500 for path in outputs)
    assert json.loads(run("apply", outputs[4], folder / "in.csv", "--json"))["rows_scored"] == 40
    np.testing.assert_allclose(
        json.loads(run("run", outputs[5], "--json"))["eigenvalues"], expected
    )

    from pca_workbench.components.main import create_app

    client = create_app().server.test_client()
    assert all(client.get(it).status_code == 200 for it in ("/", "/_dash-layout"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
    print("The main job works.")
