"""The dashboard on one table, from a script or a notebook.

The server is a process of its own, because it takes over signals and the temporary folder. It ends
when its input closes, which happens however the process that started it ends.
"""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pca_core.errors import InputError

_PROJECT = "table.pca"
_running: list["Dashboard"] = []  # so that a dashboard outlives the value that `explore` returns


@dataclass(frozen=True, repr=False)
class Dashboard:
    """A running dashboard. Its `url` opens the table in the first browser that goes there."""

    url: str
    _server: "subprocess.Popen[str]"

    def close(self) -> None:
        """Stop the server, and delete its copy of the table."""
        if self in _running:
            _running.remove(self)
            self._server.communicate()

    def __repr__(self) -> str:
        return f"PCA Workbench is at {self.url}"


def explore(
    data: Any, *, browser: bool = True, wait: bool | None = None, **settings: Any
) -> Dashboard:
    """Open the dashboard on a table. It is served to this machine alone.

    Parameters
    ----------
    data : pandas or polars DataFrame, 2-D array, path, or Result
    browser : bool, default True
        Whether to open the page in the default browser.
    wait : bool, optional
        Whether to serve until Ctrl+C. By default, a script waits and a notebook does not.
    **settings
        As for `fit`.

    Returns
    -------
    Dashboard
        With the page's `url`, and `close`. It also closes when Python ends.

    Examples
    --------
    >>> explore(wines, group="cultivar")  # doctest: +SKIP
    """
    from .library import fit
    from .result import Result

    if isinstance(data, Result) and settings:
        raise InputError("A result has its settings already. Pass the table to change them.")
    dashboard = _start(data if isinstance(data, Result) else fit(data, **settings))
    _running.append(dashboard)
    if browser:
        threading.Thread(target=webbrowser.open, args=[dashboard.url], daemon=True).start()
    if wait or (wait is None and not hasattr(sys, "ps1")):
        print(f"{dashboard} (Ctrl+C stops it)", flush=True)
        with suppress(KeyboardInterrupt):
            dashboard._server.wait()
        dashboard.close()
    return dashboard


def _start(result: Any) -> Dashboard:
    folder = tempfile.mkdtemp(prefix="pca-workbench-")  # which only its owner can enter
    try:
        result.save(Path(folder, _PROJECT))
        server = subprocess.Popen(
            [sys.executable, "-m", __name__, folder],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"PCA_DATA_DIR": folder, "PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,  # so that interrupting a notebook's cell does not stop it
        )
        assert server.stdout
        urls = [word for word in server.stdout.readline().split() if word.startswith("http")]
        if not urls:
            raise InputError("The dashboard did not start. Its error output says why.")
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
    return Dashboard(urls[0], server)


def _serve(folder: str) -> None:
    from importlib import import_module

    def end_with_parent() -> None:
        os.read(sys.stdin.fileno(), 1)
        signal.raise_signal(signal.SIGTERM)

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    threading.Thread(target=end_with_parent, daemon=True).start()
    try:
        arguments = [str(Path(folder, _PROJECT)), "--port", "0", "--no-browser"]
        import_module(".components.main", __package__).main(arguments)
    finally:
        shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    _serve(sys.argv[1])
