"""Keeps a long-running server's memory close to what it holds."""

import ctypes
import platform

import pyarrow

_M_ARENA_MAX = -8
_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """By default each thread, and Arrow, keeps what it once used and lends it to no other."""
    pyarrow.set_memory_pool(pyarrow.system_memory_pool())
    if _glibc:
        _glibc.mallopt(_M_ARENA_MAX, 1)


def return_free_memory() -> None:
    if _glibc:
        _glibc.malloc_trim(16 * 1024 * 1024)
