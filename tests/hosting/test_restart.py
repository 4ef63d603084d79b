"""A kill in mid-upload costs that upload and nothing else."""

from tests.clients import Visitor, unfinished_upload
from tests.servers import running_server, wait_until

MEGABYTE = 2**20


def test_a_kill_in_mid_upload_leaves_no_partial_file(tmp_path):
    def files():
        return {path for path in tmp_path.rglob("*") if path.is_file() and path.suffix != ".lock"}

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


def test_a_killed_process_s_temporary_files_go_and_a_living_one_s_stay(tmp_path):
    def leave_a_draft(known=()):
        [scratch] = set(tmp_path.glob("spool/*/")) - set(known)
        (scratch / "export").mkdir()
        (scratch / "export/sheet").write_text("cells")
        return scratch

    with running_server(tmp_path):
        living = leave_a_draft()
        with running_server(tmp_path) as doomed:
            dead = leave_a_draft([living])
            doomed.kill()
        wait_until(lambda: not dead.exists())
        assert (living / "export/sheet").exists()
