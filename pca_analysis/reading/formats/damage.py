"""One refusal for the many ways in which a library fails on a broken file."""

from collections.abc import Iterator
from contextlib import contextmanager

from pca_core.errors import InputError


@contextmanager
def refusing_damage(kind: str) -> Iterator[None]:
    """Report no progress inside this: a watcher cancels by raising, which would count as damage."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # parsers fail with anything from AssertionError to zlib.error
        raise InputError(
            f"The {kind} file is damaged, cut short or of a kind that cannot be read; save it "
            "again, or save the table as CSV."
        ) from error
