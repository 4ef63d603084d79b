"""Starts servers as real processes on loopback, and stops them by their process id."""

import http.client
import os
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parents[1]
APP = (sys.executable, ROOT / "app.py")


@dataclass(frozen=True)
class Server:
    url: str  # ends with a slash
    port: int
    data_dir: Path
    process: subprocess.Popen
    log_file: Path

    def log(self):
        return self.log_file.read_text()

    def kill(self):
        """As a crash would: with no chance to tidy up."""
        self.process.kill()
        self.process.wait()


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, seconds=30, pause=0.05):
    """Return the first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"still not true after {seconds} s"
        time.sleep(pause)
    return value


def is_healthy(port, prefix="/"):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=10)
    try:
        connection.request("GET", f"{prefix}health")
        return connection.getresponse().status == 200
    except OSError:
        return False
    finally:
        connection.close()


def clean_environment():
    return {name: value for name, value in os.environ.items() if not name.startswith("PCA_")}


@contextmanager
def started(command, **options):
    process = subprocess.Popen(command, **options)
    try:
        yield process
    finally:
        process.terminate()
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def running_server(data_dir=None, *, port=None, command=APP, cwd=ROOT, **environment):
    """The dashboard, with settings such as PCA_PASSWORD="x". To restart it, reuse the folder."""
    with tempfile.TemporaryDirectory() as scratch:
        port = port or free_port()
        data_dir = Path(data_dir or Path(scratch) / "data")
        log_file = Path(scratch) / "server.log"
        settings = {"PCA_DATA_DIR": data_dir, **environment}
        env = clean_environment() | {name: str(value) for name, value in settings.items()}
        prefix = f"/{env.get('PCA_URL_PREFIX', '').strip('/')}/".replace("//", "/")
        arguments = [*command, "--port", str(port), "--no-browser"]
        with (
            log_file.open("w") as log,
            started(arguments, cwd=cwd, env=env, stdout=log, stderr=log) as process,
        ):
            wait_until(lambda: process.poll() is not None or is_healthy(port, prefix), 90)
            assert process.poll() is None, log_file.read_text()
            yield Server(f"http://127.0.0.1:{port}{prefix}", port, data_dir, process, log_file)
