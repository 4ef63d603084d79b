"""Refusals of files that are past the limits."""

from pca_core.errors import InputError

from ..data.limits import limits

_IN_PARTS = "To fit all of it, split it into a folder of files and use pca-workbench run FOLDER."


class TooLargeError(InputError):
    """The table may be sound, but is past a limit."""


def check_bytes(size: int) -> None:
    """`size` is counted after decompression."""
    if size > limits().max_upload_bytes:
        raise TooLargeError(
            f"The file holds more than the limit of {limits().max_upload_mb:,g} MB, counted after "
            f"unpacking; use a part of it, or raise PCA_MAX_UPLOAD_MB. {_IN_PARTS}"
        )


def check_cells(rows: int, columns: int) -> None:
    if rows * columns > limits().max_cells:
        raise TooLargeError(
            f"The table reaches {rows:,} rows by {columns:,} columns, past the limit of "
            f"{limits().max_cells:,} cells; use a part of it, or raise PCA_MAX_CELLS. {_IN_PARTS}"
        )
