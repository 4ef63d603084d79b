"""Everything between the network and the page: guards, uploads, long jobs and the web server."""

from pathlib import Path
from typing import Any

import dash
import flask

from pca_analysis.data.limits import limits

from . import compression, failures, guards, jobs, uploads
from .serving import serve

__all__ = ["create_dash", "serve"]


def create_dash(host: str, **dash_options: Any) -> dash.Dash:
    """A guarded Dash app with no layout yet, for a server that will listen on `host`."""
    prefix = f"/{limits().url_prefix.strip('/')}/".replace("//", "/")
    server = flask.Flask(__name__, static_folder=None)
    guards.guard_requests(server, host)  # first, so that they run before Dash's own hooks
    dash_options.setdefault("assets_folder", str(Path(__file__).parents[2] / "assets"))
    app = dash.Dash(
        server=server,  # type: ignore[arg-type]
        url_base_pathname=prefix,
        compress=False,
        enable_mcp=False,
        shared_storage=None,
        **dash_options,
    )
    server.add_url_rule(f"{prefix}health", "health", lambda: {"status": "ok"})
    server.register_blueprint(uploads.routes, url_prefix=prefix)
    server.register_blueprint(jobs.routes, url_prefix=prefix)
    guards.guard_responses(app, prefix)
    failures.answer_failures(server)
    compression.compress_responses(server)
    return app
