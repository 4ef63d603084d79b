"""`pca-workbench` with no command: build the dashboard and serve it."""

import argparse
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path

import dash
import PIL.Image  # noqa: F401 - plotly's encoder fails if it finds this half imported by a thread

from pca_analysis.data.dataset import Source
from pca_workbench.flags import Parser

from . import downloads, editor, file_card, findings, grids, learn, page, plots
from .controls import register_controls
from .server import create_dash, serve
from .server.handover import offer

_COMMANDS = """other commands:
  pca-workbench run FILE [options]       analyse a table without the browser
  pca-workbench apply MODEL.json FILE    score new rows against a saved model"""


def create_app(host: str = "127.0.0.1") -> dash.Dash:
    app = create_dash(
        host,
        title="PCA Workbench",
        update_title=None,
        index_string=page.index_html(),
        suppress_callback_exceptions=True,
    )
    app.layout = page.layout()
    for part in (page, plots, grids, file_card, learn, findings, editor):
        part.register(app)
    register_controls(app)
    app.server.register_blueprint(downloads.routes, url_prefix=app.config.routes_pathname_prefix)
    return app


def main(arguments: Sequence[str]) -> None:
    parser = Parser(
        prog="pca-workbench",
        description="Serve the dashboard.",
        epilog=_COMMANDS,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("file", nargs="?", type=Path, help="A table or project to open.")
    parser.add_argument("--host", default="127.0.0.1", help="By default, this machine alone.")
    parser.add_argument("--port", type=int, default=8050, help="By default, 8050; 0 takes any.")
    parser.add_argument("--no-browser", action="store_true", help="Do not open the page.")
    given = parser.parse_args(arguments)
    query = f"?open={offer(Source.at(given.file))}" if given.file else ""
    app = create_app(given.host)
    host = "localhost" if given.host in ("0.0.0.0", "::") else given.host
    host = f"[{host}]" if ":" in host else host

    def announce(port: int) -> None:
        url = f"http://{host}:{port}{app.config.requests_pathname_prefix}{query}"
        print(f"PCA Workbench is at {url} (Ctrl+C stops it)", flush=True)
        if not given.no_browser:
            # A text-mode browser would otherwise hold up the server that it waits for.
            threading.Thread(target=webbrowser.open, args=[url], daemon=True).start()

    serve(app, given.host, given.port, announce)
