"""The installed command works far from the checkout."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from tests.clients import Visitor
from tests.hosting.pages import assert_serves_the_styled_page
from tests.servers import ROOT, running_server

pytestmark = pytest.mark.skipif(
    sys.platform == "win32" or not shutil.which("git") or not (ROOT / ".git").exists(),
    reason="needs a git checkout on Linux or macOS",
)


def run(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The work tree as it stands, committed or not, in a repository of its own."""
    folder = tmp_path_factory.mktemp("repository")
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    author = ["-c", "user.name=Test", "-c", "user.email=test@localhost", "-c", "commit.gpgsign=no"]
    for arguments in [["init"], ["add", "."], [*author, "commit", "-m", "Snapshot"]]:
        run("git", *arguments, cwd=folder)
    return folder


def wheel(repository, folder):
    run(sys.executable, "-m", "build", "--wheel", "--outdir", folder, repository)
    return next(folder.glob("*.whl"))


def git_url(repository, folder):
    return f"git+{repository.as_uri()}"


@pytest.mark.parametrize("origin", [wheel, git_url])
def test_an_installation_serves_the_page_and_runs_a_file(origin, repository, tmp_path):
    venv.create(tmp_path / "env", symlinks=True)
    programs, [packages] = tmp_path / "env/bin", tmp_path.glob("env/lib/*/site-packages")
    pip = [sys.executable, "-m", "pip", "--python", programs / "python"]
    run(*pip, "install", "--no-deps", origin(repository, tmp_path), cwd=tmp_path)

    def modules(folder):
        return {path.relative_to(folder) for path in folder.rglob("*.py")}

    for name in ["pca_core", "pca_analysis", "pca_workbench/components"]:
        assert modules(packages / name) == modules(repository / Path(name).name)
    assert not (packages / "components").exists() and not (packages / "assets").exists()

    # Borrow our dependencies. An editable install of the checkout is not found this way.
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    command = programs / "pca-workbench"
    with running_server(command=[command], cwd=tmp_path) as server:
        assert_serves_the_styled_page(Visitor(server.url))
    wafers = packages / "pca_analysis/examples/data/wafers.csv"
    summary = json.loads(run(command, "run", wafers, "--json", cwd=tmp_path))
    assert summary["eigenvalues"] == pytest.approx([1.769, 0.927, 0.304], abs=5e-4)
