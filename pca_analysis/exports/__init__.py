"""Study -> file, for the Export menu and `--out`. See docs/exports.md."""

from .catalogue import EXPORTS, Export
from .csv_file import write_csv
from .delivery import download, figure_download, table_download, write_output

__all__ = [
    "EXPORTS",
    "Export",
    "download",
    "figure_download",
    "table_download",
    "write_csv",
    "write_output",
]
