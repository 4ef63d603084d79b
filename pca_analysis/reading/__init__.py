"""Bytes -> cells -> a ReadPlan -> a Dataset with suggested column roles. See docs/files.md."""

from .file_view import FileLine, FileView, file_view
from .notices import role_notices
from .read import apply_plan, detect_plan, read_dataset
from .sample_sheets.joining import IdOverlap, id_overlap, join_metadata, read_with_metadata

__all__ = [
    "FileLine",
    "FileView",
    "IdOverlap",
    "apply_plan",
    "detect_plan",
    "file_view",
    "id_overlap",
    "join_metadata",
    "read_dataset",
    "read_with_metadata",
    "role_notices",
]
