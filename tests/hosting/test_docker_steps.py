"""Replays the Dockerfile without Docker: its own steps, in a clean folder, as a non-root user."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

from tests.clients import Visitor
from tests.hosting.pages import assert_serves_the_styled_page
from tests.servers import ROOT, clean_environment, free_port, is_healthy, started, wait_until

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the image is Linux")
IMAGE_ID = 10001


@pytest.fixture
def user():
    """Options that start a process as the image's user, or as ourselves when we are not root."""
    return {"user": IMAGE_ID, "group": IMAGE_ID, "extra_groups": []} if os.geteuid() == 0 else {}


@pytest.fixture
def root(user):
    """Stands for the image's /, and holds a `python` that the user may run."""
    with tempfile.TemporaryDirectory() as name:  # pytest's own folder is closed to other users
        folder = Path(name)
        (folder / "bin").mkdir()
        (folder / "bin/python").symlink_to("/usr/bin/python3" if user else sys._base_executable)
        give(folder, user)
        check = "import ensurepip, sys; sys.exit(sys.version_info < (3, 11))"
        if subprocess.run(f"{folder}/bin/python -c '{check}'", shell=True, **user).returncode:
            skip = pytest.fail if os.environ.get("CI") == "true" else pytest.skip
            skip("no Python 3.11 with venv that a non-root user can run")
        yield folder


def give(folder, user):
    if user:
        subprocess.run(["chown", "-R", f"{IMAGE_ID}:{IMAGE_ID}", folder], check=True)


def steps(root, port):
    """The instructions, with the image's paths, user and address moved to ours."""
    text = (ROOT / "Dockerfile").read_text().replace("\\\n", "")
    text = re.sub(r"(?<=[ =])/(?=src|opt|data)", f"{root}/", text)
    text = text.replace("8050", str(port)).replace("0.0.0.0", "127.0.0.1")
    if os.geteuid() != 0:
        text = text.replace(f"-o {IMAGE_ID} -g {IMAGE_ID}", "")
    return [line.split(" ", 1) for line in text.splitlines() if line and line[0] != "#"]


def copy(source, target):
    allowed = re.findall(r"^!(.+)", (ROOT / ".dockerignore").read_text(), re.M)
    for name in allowed if source == "." else [allowed[allowed.index(source)]]:
        if (ROOT / name).is_dir():
            shutil.copytree(ROOT / name, target / name, ignore=shutil.ignore_patterns("__pyc*"))
        else:
            shutil.copy(ROOT / name, target / name)


def test_the_images_steps_give_a_server_that_writes_only_to_its_volume(root, user):
    port, folder, final = free_port(), root, {}
    env = clean_environment() | {"PATH": f"{root}/bin:/usr/bin:/bin", "HOME": str(root)}
    for instruction, rest in steps(root, port):
        if instruction == "ENV":
            env |= dict(pair.split("=") for pair in shlex.split(rest.replace("$PATH", env["PATH"])))
        elif instruction == "WORKDIR":
            folder = Path(rest)
            subprocess.run(["mkdir", "-p", folder], check=True, **user)
        elif instruction == "COPY":
            copy(rest.removesuffix(" ./"), folder)
            give(folder, user)
        elif instruction == "RUN":
            subprocess.run(rest, shell=True, check=True, cwd=folder, env=env, **user)
        else:
            final[instruction] = rest
    assert final.keys() == {"FROM", "USER", "VOLUME", "EXPOSE", "HEALTHCHECK", "CMD"}
    assert final["USER"] == f"{IMAGE_ID}:{IMAGE_ID}"

    subprocess.run(["chmod", "-R", "a-w", root], check=True)
    volume = Path(final["VOLUME"])
    volume.chmod(0o700)
    settings = {"PCA_URL_PREFIX": "/pca/", "PCA_PASSWORD": "phrase"}
    options = {"cwd": folder, "env": env | settings, **user}

    def check_health():
        command = final["HEALTHCHECK"].partition(" CMD ")[2]
        return subprocess.run(command, shell=True, capture_output=True, **options).returncode

    with started(json.loads(final["CMD"]), **options) as server:
        wait_until(lambda: server.poll() is not None or is_healthy(port, "/pca/"), 90)
        assert check_health() == 0
        visitor = Visitor(f"http://127.0.0.1:{port}/pca/")
        assert visitor.get("").status_code == 401
        visitor.auth = ("anyone", "phrase")
        assert_serves_the_styled_page(visitor)
        assert visitor.upload(b"1,2\n" * 500_000).ok
        assert [path.stat().st_size for path in volume.glob("uploads/*")] == [2_000_000]
    assert server.returncode == 0  # it stops on the signal that `docker stop` sends
    assert check_health() != 0
