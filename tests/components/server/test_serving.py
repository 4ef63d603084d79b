"""The bare app as real processes."""

import json
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
import requests

from components.server.serving import serve
from pca_core.errors import InputError
from tests.clients import Visitor, unfinished_upload
from tests.components.server.bare_app import COMMAND
from tests.servers import running_server, wait_until

MEGABYTE = 2**20


@pytest.fixture(scope="module")
def pair():
    with (
        running_server(command=COMMAND) as first,
        running_server(first.data_dir, command=COMMAND) as second,
    ):
        yield first, second


def visitors(pair):
    here, there = (Visitor(server.url) for server in pair)
    here.get("")
    there.cookies = here.cookies
    return here, there


def test_a_port_in_use_gets_a_sentence(app):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(InputError, match=f"port {port} .* another --port"):
            serve(app, "127.0.0.1", port)


def test_processes_share_uploads_and_their_deletion(pair):
    here, there = visitors(pair)
    token = here.upload(b"1" * 2 * MEGABYTE).json()["token"]
    assert there.get("read", params={"token": token}).json() == {"value": "1" * 2 * MEGABYTE}
    assert there.get("cached").json() == {"value": 1}
    here.post("delete")
    wait_until(lambda: there.get("cached").json() == {"value": 0})


def test_one_process_shows_and_cancels_the_work_of_another(pair):
    here, there = visitors(pair)
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(here.get, "work?tab=t&name=long")
        progress = wait_until(lambda: there.get("progress?tab=t").json())
        there.post("cancel?tab=t")
        assert progress["task"] == "Working on long"
        assert "cancelled" in answer.result().json()["error"]


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="needs Linux's /proc")
def test_a_body_is_spooled_namelessly_in_the_data_folder_until_it_is_broken_off(pair):
    server = pair[0]

    def is_spooling():
        for descriptor in Path(f"/proc/{server.process.pid}/fd").iterdir():
            with suppress(FileNotFoundError):
                if descriptor.readlink().parent.parent == server.data_dir / "spool":
                    return True
        return False

    with unfinished_upload(server.url, 9 * MEGABYTE, 3 * MEGABYTE):
        wait_until(is_spooling)
        assert list(server.data_dir.glob("spool/*/*")) == []
    wait_until(lambda: not is_spooling())


def test_a_huge_file_is_refused_before_it_is_sent(pair):
    with unfinished_upload(pair[0].url, 2000 * MEGABYTE, 0) as connection:
        head, _, body = connection.makefile("rb").read().partition(b"\r\n\r\n")
    assert b" 413 " in head and "limit of 1,024 MB" in json.loads(body)["error"]


def test_an_idle_server_removes_expired_uploads():
    with running_server(command=COMMAND, PCA_EXPIRY_HOURS=1 / 3600) as server:
        assert Visitor(server.url).upload(b"1").ok
        wait_until(lambda: not any((server.data_dir / "uploads").iterdir()))


@pytest.mark.skipif(not shutil.which("prlimit"), reason="needs prlimit to make writes fail")
def test_a_write_that_fails_while_spooling_is_reported_as_a_full_disk():
    with running_server(command=("prlimit", f"--fsize={MEGABYTE}", *COMMAND)) as server:
        visitor = Visitor(server.url)
        response = visitor.upload(b"1" * 3 * MEGABYTE)
        assert response.status_code == 507 and "disk is full" in response.json()["error"]
        assert not any((server.data_dir / "uploads").iterdir())
        assert visitor.upload(b"1,2").ok


def test_work_stops_when_its_client_leaves():
    with running_server(command=COMMAND) as server:
        visitor = Visitor(server.url)
        visitor.get("")
        with pytest.raises(requests.ReadTimeout):  # which closes the connection
            visitor.get("work?tab=a&name=endless", timeout=2)
        assert (server.data_dir / "jobs").exists()
        wait_until(lambda: visitor.get("progress?tab=a").json() == {}, seconds=10)
