import tomllib

from packaging.requirements import Requirement

from tests.servers import ROOT


def test_every_dependency_is_pinned():
    """`make run` and the Docker image install only the pins."""
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = {line.split("==")[0] for line in (ROOT / "requirements.txt").read_text().splitlines()}
    assert {Requirement(it).name for it in declared} <= pins
