"""A zip of pictures of one size: a row a picture, a variable a pixel, a group a folder."""

import io
import re
import zipfile

import numpy as np

from pca_core.arrays import Floats
from pca_core.errors import InputError
from pca_core.progress import report

from ...data.dataset import Dataset
from ...data.settings import Role
from ..size import check_cells
from ..table import RawTable
from .members import member_labels, natural_order

_SIGNATURE = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\0|MM\0\*|BM....\0\0\0\0|RIFF....WEBP|"
    rb"P[2356](\r?\n(#|\d+\s)| \d+ \d+\s)",
    re.DOTALL,
)
_DECODERS = ("PNG", "JPEG", "PPM", "GIF", "TIFF", "BMP", "WEBP")


def is_picture(start: bytes) -> bool:
    return _SIGNATURE.match(start) is not None


def read_pictures(archive: zipfile.ZipFile, names: list[str]) -> RawTable:
    names = sorted(names, key=natural_order)
    first = _grey_levels(archive, names[0], len(names))
    height, width = first.shape
    numbers = np.empty((len(names), first.size))
    for row, name in enumerate(names):
        report("Reading the pictures", row / len(names))
        picture = _grey_levels(archive, name, len(names))
        if picture.shape != first.shape:
            raise InputError(
                f"{name} is {picture.shape[1]} × {picture.shape[0]} pixels but {names[0]} is "
                f"{width} × {height}; make all the pictures the same size."
            )
        numbers[row] = picture.ravel()

    text = member_labels(names, "picture")
    roles: dict[str, Role] = {name: "id" if name == "picture" else "group" for name in text}
    pixels = tuple(f"y{y}x{x}" for y in range(1, height + 1) for x in range(1, width + 1))
    roles.update(dict.fromkeys(pixels, "variable"))
    columns, size = (*text, *pixels), (width, height)
    return RawTable(
        Dataset("", columns, pixels, numbers, text, roles, file_format="pictures", image_size=size)
    )


def _grey_levels(archive: zipfile.ZipFile, name: str, count: int) -> Floats:
    from PIL import Image

    try:
        with Image.open(io.BytesIO(archive.read(name)), formats=_DECODERS) as picture:
            check_cells(count, picture.width * picture.height)
            deep = picture.mode.startswith(("I", "F"))  # 8 bits would clip these
            return np.asarray(picture if deep else picture.convert("L"), float)
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        raise InputError(f"The picture {name} is damaged or too large; remove it.") from None
