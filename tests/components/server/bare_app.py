"""The server with no dashboard on it: a few routes that use it as the page's callbacks do."""

import argparse
import sys
import time
from functools import partial

from dash import Input, Output, html
from flask import request

from components.server import create_dash, serve
from components.server.cache import CACHE
from components.server.jobs import job
from components.server.uploads import open_upload
from pca_core.progress import report

COMMAND = (sys.executable, "-m", "tests.components.server.bare_app")
released = set()


def read(source):
    return source.path.read_text()


def work(name):
    while name not in released:
        report(f"Working on {name}", 0.25)
        until = time.thread_time() + 0.01
        while time.thread_time() < until:
            pass
    return name


shared_work = partial(CACHE.call, work)


def build(host="127.0.0.1", **options):
    app = create_dash(host, **options)
    app.layout = html.Div([html.Div(id="question"), html.Div(id="answer")])

    @app.callback(Output("answer", "children"), Input("question", "children"))
    def answer(question):
        return "x" * int(question or 0)

    def route(name, function):
        path = app.config.routes_pathname_prefix + name
        app.server.add_url_rule(path, name, lambda: {"value": function(**request.args)})

    def run(tab, name, shared="", then=""):
        with job(tab):
            report("Starting", 0)
            result = (shared_work if shared else work)(name)
            if then:
                shared_work(then)
            return result

    route("read", lambda token: CACHE.call(read, open_upload(token)))
    route("cached", lambda: len(CACHE.paths()))
    route("work", run)
    route("release", lambda name: released.add(name))
    return app


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--port", type=int)
    serve(build(), "127.0.0.1", parser.parse_known_args()[0].port)
