"""Bytes -> cells -> a table -> a Dataset with suggested column roles. See docs/files.md."""

from .metadata import join_metadata, read_with_metadata
from .read import read_dataset
from .roles import role_notices

__all__ = ["join_metadata", "read_dataset", "read_with_metadata", "role_notices"]
