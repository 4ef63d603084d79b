"""Every limit and hosting setting, read from the environment here and nowhere else."""

import os
from pathlib import Path
from typing import Annotated

import msgspec

from pca_core.errors import InputError

MEGABYTE = 1024 * 1024
Positive = Annotated[float, msgspec.Meta(gt=0)]
Count = Annotated[int, msgspec.Meta(gt=0)]


class Limits(msgspec.Struct, frozen=True):
    """Each field is set by the variable of its name in capitals, after `PCA_`."""

    max_upload_mb: Positive = 1024
    max_cells: Count = 200_000_000
    cache_mb: Positive = 4096
    disk_quota_mb: Positive = 10_240
    expiry_hours: Positive = 24
    heavy_jobs: Count = 2
    data_dir: str = ""
    password: str = ""
    url_prefix: str = "/"

    @property
    def max_upload_bytes(self) -> int:
        return int(self.max_upload_mb * MEGABYTE)

    @property
    def data_path(self) -> Path:
        return Path(self.data_dir) if self.data_dir else Path.home() / ".cache" / "pca-workbench"


def limits() -> Limits:
    given = {
        field: value
        for field in Limits.__struct_fields__
        if (value := os.environ.get(f"PCA_{field.upper()}"))
    }
    try:
        return msgspec.convert(given, Limits, strict=False)
    except msgspec.ValidationError as error:
        raise InputError(f"A PCA_ environment variable has a bad value: {error}.") from None
