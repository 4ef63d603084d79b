"""The manual's commands run, its links lead somewhere, and it names every table and flag."""

import doctest
import re
import shlex
import shutil
from importlib import import_module

import nbclient
import nbformat
import pytest

from pca_analysis.data.limits import Limits
from pca_analysis.data.settings import PART_OF
from pca_analysis.examples import DATA
from pca_analysis.tables import TABLES
from pca_analysis.views import VIEWS
from pca_workbench import cli
from tests.servers import ROOT

PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def commands(text):
    lines = re.findall(r"^pca-workbench ((?:run|apply) .*)", text.replace("\\\n", ""), re.MULTILINE)
    return [shlex.split(line, comments=True) for line in lines if "FILE" not in line]


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if commands(text)])
def test_commands_run(page, tmp_path, monkeypatch, capsysbinary):
    shutil.copytree(DATA, tmp_path, dirs_exist_ok=True)
    shutil.copytree(DATA, tmp_path / DATA.relative_to(ROOT))
    (tmp_path / "tests/reference/formats").mkdir(parents=True)
    (tmp_path / "readings").mkdir()
    shutil.copy(DATA / "process.csv", tmp_path / "readings")
    monkeypatch.chdir(tmp_path)
    for command in commands(PAGES[page]):
        cli.main(command)
        assert capsysbinary.readouterr().out, command


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", PAGES[page])
    assert [target for target in targets if not ((ROOT / page).parent / target).exists()] == []


def test_nothing_is_undocumented():
    names = [f"`{name}`" for name in TABLES] + [f"--{field.replace('_', '-')}" for field in PART_OF]
    assert [name for name in names if name not in PAGES["docs/command-line.md"]] == []
    assert [name for name in VIEWS if f"`{name}`" not in PAGES["docs/library.md"]] == []
    variables = [f"PCA_{field.upper()}" for field in Limits.__struct_fields__]
    assert [name for name in variables if name not in PAGES["docs/hosting.md"]] == []


@pytest.mark.parametrize("page", ["docs/library.md", "docs/core.md"])
def test_python_runs(page, tmp_path, monkeypatch):
    shutil.copytree(DATA, tmp_path / DATA.relative_to(ROOT))
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"(?s)```python\n(.*?)```", PAGES[page])
    assert blocks
    exec("\n".join(blocks), {})


@pytest.mark.parametrize(
    "module", ["pca_core.fitting", "pca_workbench.library", "pca_workbench.estimator"]
)
def test_examples_in_docstrings_hold(module):
    failed, attempted = doctest.testmod(import_module(module))
    assert attempted and not failed


def test_the_notebook_runs():
    notebook = nbformat.read(ROOT / "docs/example.ipynb", 4)
    nbclient.execute(notebook, cwd=ROOT)
    shown = [output.data for cell in notebook.cells for output in cell.get("outputs", [])]
    assert "178 rows, 13 variables" in shown[0]["text/html"]
    assert any("application/vnd.plotly.v1+json" in data for data in shown)
