import base64
import gzip
import hashlib
import re

import flask_compress.flask_compress
import pytest
from dash import Input, Output
from pca_workbench.components.server.spool import SpoolingChannel
from waitress.adjustments import Adjustments

from tests.components.server.bare_app import build

CHANGES = ["/upload", "/delete", "/cancel?tab=a", "/_dash-update-component"]


def ask(client, question, **options):
    body = {
        "output": "answer.children",
        "outputs": {"id": "answer", "property": "children"},
        "inputs": [{"id": "question", "property": "children", "value": question}],
    }
    return client.post("/_dash-update-component", json=body, **options)


@pytest.mark.parametrize(
    ("host", "status"),
    [
        ("localhost:8050", 200),
        ("127.0.0.1", 200),
        ("[::1]:8050", 200),
        ("elsewhere.example", 403),
        ("localhost.elsewhere.example:8050", 403),
        ("127.0.0.1.elsewhere.example", 403),
    ],
)
def test_on_loopback_only_local_names_are_answered(client, host, status):
    assert client.get("/", headers={"Host": host}).status_code == status


def test_a_hosted_server_answers_to_any_name():
    client = build("0.0.0.0").server.test_client()
    assert client.get("/", headers={"Host": "pca.example"}).status_code == 200


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://localhost:9"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "same-site"},
    ],
)
def test_other_origins_change_nothing(client, data_dir, headers):
    for path in CHANGES:
        response = client.post(path, data=b"1", headers=headers)
        assert response.status_code == 403
        assert "Set-Cookie" not in response.headers
    assert not data_dir.exists()


def test_our_own_origin_is_accepted_also_behind_a_proxy(client):
    proxied = {"Origin": "https://pca.example", "X-Forwarded-Host": "pca.example"}
    for headers in [{"Origin": "http://localhost"}, proxied]:
        assert client.post("/upload", data=b"1", headers=headers).status_code == 200


def test_the_password_covers_every_route_but_health(monkeypatch):
    monkeypatch.setenv("PCA_PASSWORD", "sésame")
    server = build().server
    client = server.test_client()
    for rule in server.url_map.iter_rules():
        for method in rule.methods:
            response = client.open(re.sub("<.*?>", "x", rule.rule), method=method)
            assert response.status_code == (200 if rule.rule == "/health" else 401), rule
    assert client.get("/", auth=("ann", "sesame")).status_code == 401
    assert client.get("/", headers={"Authorization": "Bearer x"}).status_code == 401
    assert client.get("/", auth=("ann", "sésame")).status_code == 200


def test_guessing_is_slowed_but_not_for_those_who_got_in(monkeypatch):
    monkeypatch.setenv("PCA_PASSWORD", "right")
    monkeypatch.setattr("time.monotonic", lambda: now)
    now, server = 1000.0, build().server
    member, stranger = server.test_client(), server.test_client()

    def status(client, password):
        return client.get(
            "/", auth=("", password), environ_base={"REMOTE_ADDR": "192.0.2.7"}
        ).status_code

    assert status(member, "right") == 200
    assert [status(stranger, "wrong") for _ in range(11)] == [401] * 10 + [429]
    assert (status(stranger, "right"), status(member, "right")) == (429, 200)
    now += 1
    assert status(stranger, "right") == 200


def test_a_body_without_the_password_is_never_stored(monkeypatch):
    monkeypatch.setenv("PCA_PASSWORD", "right")

    def stored(password):
        secret = base64.b64encode(f":{password}".encode()).decode()
        parser = SpoolingChannel.parser_class(Adjustments())
        head = f"POST / HTTP/1.1\r\nContent-Length: 9999\r\nAuthorization: Basic {secret}\r\n\r\n"
        parser.received(head.encode())
        parser.received(b"x" * 5000)
        return parser.body_rcv.buf.stored

    assert (stored("wrong"), stored("right")) == (0, 5000)


def test_the_cookie_is_hidden_from_scripts_and_kept_on_reload(client):
    cookie = client.get("/").headers["Set-Cookie"]
    assert "HttpOnly" in cookie and "SameSite=Lax" in cookie and "Secure" not in cookie
    again = client.get("/", headers={"X-Forwarded-Proto": "https"}).headers["Set-Cookie"]
    assert again.split(";")[0] == cookie.split(";")[0] and "Secure" in again


def test_the_policy_names_scripts_added_after_the_app_was_made(app, client):
    app.clientside_callback("x => x", Output("question", "title"), Input("answer", "title"))
    response = client.get("/")
    allowed = response.headers["Content-Security-Policy"].partition("script-src")[2]
    page = re.sub("<!--.*?-->", "", response.text, flags=re.S)
    scripts = re.findall(r"<script(?![^>]*(?:json|src=))[^>]*>(.+?)</script>", page, re.S)
    assert len(scripts) == 2 and "unsafe-inline" not in allowed
    for script in scripts:
        assert base64.b64encode(hashlib.sha256(script.encode()).digest()).decode() in allowed


def test_a_failure_is_logged_by_type_and_place_without_its_message(client, caplog):
    response = ask(client, "secret cell")
    assert response.status_code == 500
    assert re.search(r"ValueError at bare_app.py:\d+ in answer", caplog.text)
    assert "secret" not in caplog.text + response.text
    assert ".py" not in response.text


def test_a_missing_script_is_not_quoted_back(client):
    for package in ["dash", "unknown"]:
        response = client.get(f"/_dash-component-suites/{package}/<b>.js")
        assert response.status_code == 404 and "<b>" not in response.text


def test_everything_moves_under_the_prefix(monkeypatch):
    monkeypatch.setenv("PCA_URL_PREFIX", "tools/pca")
    server = build().server
    assert all(rule.rule.startswith("/tools/pca/") for rule in server.url_map.iter_rules())
    assert "Path=/tools/pca/" in server.test_client().get("/tools/pca/").headers["Set-Cookie"]


def test_static_files_are_compressed_once_and_kept_by_the_browser(tmp_path, monkeypatch):
    (tmp_path / "style.css").write_text("p { color: teal }\n" * 100)
    client = build(assets_folder=str(tmp_path)).server.test_client()
    page = client.get("/").text
    compress, calls = flask_compress.flask_compress._compress_data, []
    monkeypatch.setattr(
        flask_compress.flask_compress, "_compress_data", lambda *a: calls.append(1) or compress(*a)
    )
    for pattern in [r'href="(/assets/.+?)"', r'src="(.+?dash_renderer.+?)"'] * 2:
        address = re.search(pattern, page)[1]
        response = client.get(address, headers={"Accept-Encoding": "gzip"})
        assert gzip.decompress(response.data) == client.get(address).data
        assert response.cache_control.max_age > 86400
    assert len(calls) == 2


@pytest.mark.parametrize(("address", "encoding"), [("127.0.0.1", None), ("192.0.2.1", "gzip")])
def test_answers_are_compressed_only_for_other_machines(client, address, encoding):
    response = ask(
        client, 9999, headers={"Accept-Encoding": "gzip"}, environ_base={"REMOTE_ADDR": address}
    )
    assert response.content_encoding == encoding
    assert response.cache_control.no_store
