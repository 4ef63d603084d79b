"""A kill in mid-upload costs that upload and nothing else."""

from tests.clients import Visitor, unfinished_upload
from tests.servers import running_server, wait_until

MEGABYTE = 2**20


def test_a_kill_in_mid_upload_leaves_no_partial_file(tmp_path):
    def files():
        return {path for path in tmp_path.rglob("*") if path.is_file()}

    with running_server(tmp_path) as server:
        visitor = Visitor(server.url)
        visitor.upload(b"a,b\n1,2\n")
        [finished] = files()
        # One upload is still arriving, and one is being copied into place.
        with (
            unfinished_upload(server.url, 50 * MEGABYTE, 20 * MEGABYTE),
            unfinished_upload(server.url, 300 * MEGABYTE, 300 * MEGABYTE),
        ):
            wait_until(lambda: any(tmp_path.glob("uploads/*.part")), pause=0.001)
            server.kill()
    assert [path.suffix for path in files() - {finished}] == [".part"]

    with running_server(tmp_path, port=server.port):
        wait_until(lambda: files() == {finished})
        assert finished.read_bytes() == b"a,b\n1,2\n"
        assert visitor.post("delete").json() == {"deleted": 1}  # it is still this browser's
