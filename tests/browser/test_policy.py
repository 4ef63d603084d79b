"""The Content-Security-Policy lets our libraries draw, and the watch on the page can fail."""

import threading

import dash_ag_grid
import pytest
from dash import dcc, html
from playwright.sync_api import expect
from werkzeug.serving import make_server

from components.server import create_dash


@pytest.fixture
def address(tmp_path):
    app = create_dash("127.0.0.1", assets_folder=str(tmp_path))
    points = {"x": [1, 2], "y": [1, 2]}
    app.layout = html.Div(
        [
            dcc.Markdown("$x^2 + \\mathbf{\\Lambda}$", mathjax=True),
            dcc.Graph(id="flat", figure={"data": [{"type": "scattergl", **points}]}),
            dcc.Graph(id="deep", figure={"data": [{"type": "scatter3d", "z": [1, 2], **points}]}),
            dash_ag_grid.AgGrid(columnDefs=[{"field": "a", "filter": True}], rowData=[{"a": 42}]),
        ]
    )
    server = make_server("127.0.0.1", 0, app.server, threaded=True)
    threading.Thread(target=server.serve_forever).start()
    yield f"http://127.0.0.1:{server.port}/"
    server.shutdown()


def test_formulas_webgl_grids_and_image_export_work(page, address):
    page.goto(address)
    for drawn in ["mjx-container svg", "#flat canvas", "#deep canvas", ".ag-cell:has-text('42')"]:
        expect(page.locator(drawn).first).to_be_visible(timeout=60_000)
    picture = page.evaluate("Plotly.toImage(document.querySelector('#flat .js-plotly-plot'))")
    assert picture.startswith("data:image/png")


def test_another_origin_is_blocked_and_the_watch_notices(page, address, problems):
    page.goto(address)
    same_server_by_another_name = address.replace("127.0.0.1", "localhost") + "health"
    ask = "url => fetch(url, {mode: 'no-cors'}).then(() => 'sent', () => 'blocked')"
    assert page.evaluate(ask, same_server_by_another_name) == "blocked"
    assert any("connect-src" in problem for problem in problems)
    problems.clear()
