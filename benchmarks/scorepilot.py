"""ScorePilot, the nearest peer with a page, run on loopback with a scratch database."""

import os
import shutil
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.clients import Visitor
from tests.servers import free_port, is_healthy, started, wait_until

from .measuring import Run, Skipped, timed


@contextmanager
def running_scorepilot() -> Iterator[str]:
    """Gives the address of its API."""
    program = shutil.which(os.environ.get("BENCH_SCOREPILOT", "scorepilot"))
    if not program:
        raise Skipped("no scorepilot on PATH or in BENCH_SCOREPILOT (it needs Python 3.12)")
    port = free_port()
    command = [program, "--host", "127.0.0.1", "--port", str(port), "--no-browser"]
    with TemporaryDirectory() as scratch, Path(scratch, "log").open("w") as log:
        env = os.environ | {"SCOREPILOT_DATABASE_URL": f"sqlite:///{scratch}/scorepilot.db"}
        with started(command, cwd=scratch, env=env, stdout=log, stderr=subprocess.STDOUT) as server:
            wait_until(lambda: server.poll() is not None or is_healthy(port, "/api/"), 90)
            if server.poll() is not None:
                raise RuntimeError(Path(log.name).read_text())
            yield f"http://127.0.0.1:{port}/api/"


def upload_and_fit(url: str, path: Path, components: int) -> Run:
    """Answers with the eigenvalues. Parsing the fit's reply is not timed."""

    def calls() -> object:
        upload = visitor.post("datasets", files={"file": (path.name, content)}, timeout=600)
        upload.raise_for_status()
        wanted = {"dataset_id": upload.json()["dataset_id"], "n_components": components}
        # It answers an upload before it has committed it, and until then knows no such table.
        for _ in range(500):
            if (reply := visitor.post("models", json=wanted, timeout=600)).status_code != 404:
                break
            time.sleep(0.01)
        return reply

    content = path.read_bytes()
    with Visitor(url) as visitor:
        run = timed(calls)
    run.answer.raise_for_status()
    return Run(run.seconds, run.answer.json()["diagnostics"]["explained_variance"])
