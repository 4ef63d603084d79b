import errno
import io
import os
import time

import pytest

from components.server.cache import CACHE
from components.server.folders import held
from components.server.uploads import discard_upload, open_upload, save_upload, sweep_uploads
from pca_core.errors import InputError

MEGABYTE = 2**20


def upload(client, content=b"1,2", name="table.csv"):
    return client.post("/upload", query_string={"name": name}, data=content)


def read(client, token):
    return client.get("/read", query_string={"token": token}).json


def stored(data_dir):
    return sorted((data_dir / "uploads").glob("*"))


def age(path, hours):
    os.utime(path, (time.time() - hours * 3600,) * 2)


def test_an_upload_is_its_own_browsers_alone(app, client):
    first, second = (upload(client, content).json["token"] for content in [b"one", b"two"])
    stranger = app.server.test_client()
    assert "another browser" in read(stranger, first)["error"]
    stranger.post("/delete")
    assert [read(client, first), read(client, second)] == [{"value": "one"}, {"value": "two"}]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("Größe <b>&.csv", "Größe <b>&.csv"),
        ("../../up.csv", "up.csv"),
        ("C:\\data\\x.csv", "x.csv"),
        ("a\r\n\0b.csv", "ab.csv"),
        ("", "data"),
        ("n" * 999 + ".xlsx", "n" * 145 + ".xlsx"),
    ],
)
def test_names_are_kept_as_text_and_never_become_paths(app, data_dir, given, kept):
    with app.server.test_request_context():
        source = open_upload(save_upload(io.BytesIO(b"1"), given))
    assert source.name == kept
    assert stored(data_dir) == [source.path] and kept not in source.path.name


@pytest.mark.parametrize("token", ["", "../../etc", "\0\ud800", None, 7, ["a"]])
def test_a_bad_token_gets_a_sentence(app, token):
    with app.server.test_request_context(), pytest.raises(InputError, match="load it again"):
        open_upload(token)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_only_the_servers_user_can_read_the_files(client, data_dir):
    upload(client)
    paths = [data_dir, data_dir / "uploads", *stored(data_dir)]
    assert [path.stat().st_mode & 0o777 for path in paths] == [0o700, 0o700, 0o600]


def test_delete_empties_disk_and_memory_of_this_browser_only(app, client, data_dir):
    other = app.server.test_client()
    theirs = upload(other, b"theirs").json["token"]
    kept = stored(data_dir)
    mine = upload(client).json["token"]
    read(client, mine), read(other, theirs)
    assert set(stored(data_dir)) <= CACHE.paths()
    client.post("/delete")
    assert stored(data_dir) == kept
    assert [path for path in CACHE.paths() if data_dir in path.parents] == kept
    assert "no longer on the server" in read(client, mine)["error"]


def test_discard_removes_one_upload(app, data_dir):
    with app.server.test_request_context():
        first, second = (save_upload(io.BytesIO(b"1"), "a.csv") for _ in range(2))
        discard_upload(first)
        assert stored(data_dir) == [open_upload(second).path]


def test_the_size_limit_is_exact(app, client, data_dir, monkeypatch):
    monkeypatch.setenv("PCA_MAX_UPLOAD_MB", "1")
    response = upload(client, b"1" * (MEGABYTE + 1))
    assert response.status_code == 413 and "limit of 1 MB" in response.json["error"]
    with app.server.test_request_context(), pytest.raises(InputError, match="limit of 1 MB"):
        save_upload(io.BytesIO(b"1" * (MEGABYTE + 1)), "unpacked.csv")
    assert stored(data_dir) == []
    assert upload(client, b"1" * MEGABYTE).status_code == 200


def test_a_full_quota_refuses_the_newcomer_and_evicts_nobody(app, client, data_dir, monkeypatch):
    monkeypatch.setenv("PCA_DISK_QUOTA_MB", "1")
    token = upload(client, b"1" * 700_000).json["token"]
    response = upload(app.server.test_client(), b"2" * 700_000)
    assert response.status_code == 507 and "1 MB for uploads" in response.json["error"]
    with app.server.test_request_context(), pytest.raises(InputError, match="used up"):
        save_upload(io.BytesIO(b"3" * 700_000), "unpacked.csv")
    assert len(stored(data_dir)) == 1 and len(read(client, token)["value"]) == 700_000


def test_a_disk_that_fills_leaves_no_partial_file(app, data_dir):
    class Filling(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().read(size)

    with app.server.test_request_context(), pytest.raises(InputError, match="disk is full"):
        save_upload(Filling(b"1,2"), "a.csv")
    assert stored(data_dir) == []


def test_use_puts_off_expiry(client, data_dir):
    token = upload(client).json["token"]
    [path] = stored(data_dir)
    age(path, 23)
    assert read(client, token) == {"value": "1,2"}
    assert time.time() - path.stat().st_mtime < 3600
    age(path, 25)
    assert "24 hours without use" in read(client, token)["error"]
    assert stored(data_dir) == [] and path not in CACHE.paths()


def test_a_partial_file_is_swept_only_once_its_writer_is_gone(data_dir):
    partial = data_dir / "uploads" / "slow.part"
    with held(partial):
        age(partial, 1)
        sweep_uploads()
        assert partial.exists()
    sweep_uploads()
    assert not partial.exists()
