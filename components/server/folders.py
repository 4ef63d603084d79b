"""The data folder, which several processes may share, and files that end with their process."""

import os
import secrets
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, Literal

from pca_analysis.data.limits import limits

if sys.platform != "win32":
    import fcntl

Folder = Literal["uploads", "jobs", "spool"]
_GRACE_SECONDS = 1  # covers the instants between making, locking and renaming a file


def folder(name: Folder) -> Path:
    return limits().data_path.absolute() / name


def make_folder(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.mkdir(mode=0o700, exist_ok=True)


def files_in(name: Folder, pattern: str = "*") -> Iterator[tuple[Path, os.stat_result]]:
    """Files with their status, passing over any that another process has just removed."""
    for path in folder(name).glob(pattern):
        try:
            status = path.stat()
        except FileNotFoundError:
            continue
        yield path, status


def remove(path: Path) -> None:
    # Windows refuses to remove an open file; the next sweep comes back to it.
    with suppress(FileNotFoundError, PermissionError):
        path.unlink()


def open_private(path: Path, buffered: bool = True) -> BinaryIO:
    make_folder(path.parent)
    return open(
        path, "wb", -1 if buffered else 0, opener=lambda name, flags: os.open(name, flags, 0o600)
    )


@contextmanager
def held(path: Path, buffered: bool = True) -> Iterator[BinaryIO]:
    """A new file, locked to show that its writer is alive. A killed process loses its locks."""
    with open_private(path, buffered) as file:
        if sys.platform != "win32":
            fcntl.flock(file, fcntl.LOCK_EX)
        yield file


def remove_abandoned(name: Folder, pattern: str) -> None:
    """Remove the files that were `held` by a process that has died."""
    for path, status in files_in(name, pattern):
        if time.time() - status.st_mtime > _GRACE_SECONDS:
            with suppress(OSError):
                if sys.platform != "win32":
                    with path.open("rb") as file:
                        fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
                path.unlink()


class Scratch:
    """This process's folder for temporary files, which any process removes once it has died."""

    def __init__(self) -> None:
        self.path = folder("spool") / secrets.token_hex(8)
        self._lock = ExitStack()

    def keep(self) -> None:
        """Make it, or make it again if someone has emptied the data folder."""
        if not (lock := self.path.with_suffix(".lock")).exists():
            self._lock.close()
            self._lock.enter_context(held(lock))
        make_folder(self.path)


def sweep_scratch() -> None:
    remove_abandoned("spool", "*.lock")
    for path, _ in files_in("spool"):
        if path.is_dir() and not path.with_suffix(".lock").exists():
            shutil.rmtree(path, ignore_errors=True)


def remove_older(name: Folder, pattern: str, seconds: float) -> None:
    for path, status in files_in(name, pattern):
        if time.time() - status.st_mtime > seconds:
            remove(path)
