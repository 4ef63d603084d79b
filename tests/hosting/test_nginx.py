"""Two processes behind nginx, configured by the very examples in docs/hosting.md."""

import os
import re
import shutil
from contextlib import contextmanager

import pytest

from tests.clients import Visitor
from tests.hosting.pages import assert_serves_the_styled_page
from tests.servers import ROOT, free_port, is_healthy, running_server, started, wait_until

NGINX = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin")
PROXY, SIGN_ON = re.findall(r"```nginx\n(.*?)```", (ROOT / "docs/hosting.md").read_text(), re.S)
STAND_IN = """
server {
    listen 127.0.0.1:4180;
    location = /oauth2/auth { if ($cookie_member) { return 202; } return 401; }
    location = /oauth2/sign_in { return 200 "Sign in first"; }
}
"""


@pytest.fixture(scope="module")
def pair():
    if not NGINX:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)("nginx is not installed")
    with (
        running_server(PCA_URL_PREFIX="/pca/") as first,
        running_server(first.data_dir, PCA_URL_PREFIX="/pca/") as second,
    ):
        yield first, second


@contextmanager
def nginx(example, pair, folder):
    port = free_port()
    ports = {"8051": pair[0].port, "8052": pair[1].port, "4180": free_port()}
    example = re.sub(r"(?<=127\.0\.0\.1:)\d+", lambda old: str(ports[old[0]]), example)
    example = example.replace("listen 80;", f"listen 127.0.0.1:{port};")
    kinds = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    temporary = "".join(f"{kind}_temp_path {kind};" for kind in kinds)
    log = "log_format routing '$request_method $upstream_addr'; access_log routing.log routing;"
    (folder / "nginx.conf").write_text(
        f"daemon off; pid nginx.pid; events {{}} http {{ {temporary} {log}\n{example} }}"
    )
    with started([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]):
        visitor = Visitor(f"http://127.0.0.1:{port}/pca/")
        wait_until(lambda: is_healthy(port, "/pca/") or (folder / "routing.log").exists())
        yield visitor


def test_either_process_serves_a_browser_under_the_prefix(pair, tmp_path):
    with nginx(PROXY, pair, tmp_path) as visitor:
        assert_serves_the_styled_page(visitor)
        ours = {"Host": "pca.example:8080", "Origin": "http://pca.example:8080"}
        ours["Cookie"] = f"pca_owner={visitor.cookies['pca_owner']}"
        assert visitor.upload(b"1,2\n" * 800_000, headers=ours).ok
        assert visitor.upload(b"3,4\n", headers=ours).ok
        assert (
            visitor.upload(b"5", headers=ours | {"Origin": "http://a.example"}).status_code == 403
        )
        assert Visitor(visitor.base_url).post("delete").json() == {"deleted": 0}
        assert visitor.post("delete").json() == {"deleted": 2}
    uploads = re.findall(r"POST .*:(\d+)", (tmp_path / "routing.log").read_text())[:2]
    assert set(uploads) == {str(server.port) for server in pair}
    assert list((pair[0].data_dir / "uploads").iterdir()) == []


def test_the_sign_on_example_admits_only_whom_the_service_knows(pair, tmp_path):
    example = PROXY.replace("    location /pca/", SIGN_ON + "    location /pca/") + STAND_IN
    with nginx(example, pair, tmp_path) as visitor:
        assert (visitor.get("").status_code, visitor.get("").text) == (403, "Sign in first")
        assert not visitor.upload(b"1,2\n").ok
        visitor.cookies["member"] = "yes"
        assert_serves_the_styled_page(visitor)
        assert visitor.upload(b"1,2\n" * 800_000).ok
        assert visitor.post("delete").json() == {"deleted": 1}
