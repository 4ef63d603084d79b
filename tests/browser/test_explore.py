import subprocess
import sys
import tempfile
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest

import pca_workbench as pw
from pca_analysis.examples import DATA
from tests.browser.workbench import Workbench
from tests.servers import APP, ROOT, is_healthy, started, wait_until


def visit(page, url):
    base, _, query = url.partition("?")
    return Workbench(page, base).open(f"?{query}")


@pytest.fixture
def temporary(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return tmp_path


def test_a_frame_opens_in_one_browser_and_leaves_nothing(browser, page, temporary):
    values = np.random.default_rng(0).normal(size=(30, 4))
    frame = pd.DataFrame(values, [f"s{i}" for i in range(30)], list("abcd")).assign(lot=[1, 2] * 15)
    dashboard = pw.explore(frame, browser=False, wait=False, group="lot", scaling="center")
    try:
        workbench = visit(page, dashboard.url)
        variances = np.linalg.eigvalsh(np.cov(values.T))
        assert "30 rows, 4 variables, centred" in workbench.finding
        assert f"{variances[-2:].sum() / variances.sum():.1%}" in workbench.finding
        assert "open=" not in page.url
        with browser.new_context() as other:
            stranger = visit(other.new_page(), dashboard.url)
            assert "one browser only" in stranger.alert
    finally:
        dashboard.close()
    assert not is_healthy(urlsplit(dashboard.url).port)
    assert list(temporary.glob("pca-workbench-*")) == []


def test_the_server_and_its_copy_go_when_python_is_killed(temporary):
    script = f"import pca_workbench as pw; pw.explore({str(DATA / 'iris.csv')!r}, browser=False)"
    with started([sys.executable, "-c", script], cwd=ROOT, stdout=subprocess.PIPE, text=True) as it:
        port = urlsplit(it.stdout.readline().split()[4]).port
        wait_until(lambda: is_healthy(port))
        it.kill()
        wait_until(lambda: not list(temporary.glob("pca-workbench-*")) and not is_healthy(port))


def test_a_file_opens_from_the_shell(page, tmp_path, monkeypatch):
    monkeypatch.setenv("PCA_DATA_DIR", str(tmp_path))
    command = [*APP, DATA / "wine.csv", "--port", "0", "--no-browser"]
    with started(command, cwd=ROOT, stdout=subprocess.PIPE, text=True) as server:
        workbench = visit(page, server.stdout.readline().split()[4])
        assert "178 rows, 13 variables" in workbench.finding
