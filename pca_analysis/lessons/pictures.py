"""Rows as pictures: which columns are the pixels, and a picture as an address for an image."""

import base64
import io
from dataclasses import dataclass
from math import isqrt

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError
from pca_core.scaling import column_summary

from ..model.fit import Fit
from ..views.scene import Scene

_LONGEST_SIDE = 160


@dataclass(frozen=True, eq=False)
class Canvas:
    """Puts the fit's variables back among the pixels that were set aside."""

    size: tuple[int, int]
    pixels: Ints  # where the fitted pixels go
    variables: Ints  # and which of the fit's variables they are
    backdrop: Floats  # every pixel, for those that were not fitted
    black: float
    white: float

    def picture(self, values: Floats) -> str:
        levels = self.backdrop.copy()
        levels[self.pixels] = values[self.variables]
        return self._address((levels - self.black) / (self.white - self.black or 1))

    def pattern(self, vector: Floats) -> str:
        """Mid-grey is 0, and the largest entry is black or white."""
        levels = np.zeros(len(self.backdrop))
        levels[self.pixels] = vector[self.variables]
        return self._address(0.5 + 0.5 * levels / (np.abs(levels).max() or 1))

    def _address(self, shades: Floats) -> str:
        from PIL import Image

        grey = (255 * shades.clip(0, 1)).round().astype(np.uint8)
        image = Image.fromarray(grey.reshape(self.size[::-1]))
        image.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
        file = io.BytesIO()
        image.save(file, "PNG", compress_level=1)
        return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def picture_size(scene: Scene) -> tuple[int, int] | None:
    return scene.fit.dataset.image_size or scene.display.image_size


def possible_sizes(fit: Fit) -> list[tuple[int, int]]:
    """Each width and height that the columns would fill, the squarest first."""
    if fit.dataset.image_size or not fit.has("rows"):
        return []
    sizes = {
        size
        for count in _pixel_columns(fit)
        for side in range(2, isqrt(count) + 1)
        if count % side == 0
        for size in ((side, count // side), (count // side, side))
    }
    return sorted(sizes, key=lambda size: (max(size) / min(size), size))


def canvas_of(fit: Fit, size: tuple[int, int]) -> Canvas:
    candidates = _pixel_columns(fit)
    if (names := candidates.get(size[0] * size[1])) is None:
        raise InputError(
            f"A picture of {size[0]:,} × {size[1]:,} has {size[0] * size[1]:,} pixels, and this "
            f"table has {next(iter(candidates)):,} variables. Choose another size."
        )
    variables = np.array([fit.variable_position.get(name, -1) for name in names])
    pixels, aside = np.flatnonzero(variables >= 0), np.flatnonzero(variables < 0)
    black, white = float(np.nanmin(fit.rows.values)), float(np.nanmax(fit.rows.values))
    backdrop = np.full(len(names), black)
    # After a transform, the file's own values would be on another scale than the fitted ones.
    if len(aside) and not fit.recipe.preparation.steps:
        columns = [fit.dataset.position[names[pixel]] for pixel in aside]
        levels = column_summary(fit.dataset.numbers[:, columns]).mean
        backdrop[aside] = np.nan_to_num(levels, nan=black)
        black, white = min(black, backdrop.min()), max(white, backdrop.max())
    return Canvas(size, pixels, variables[pixels], backdrop, black, white)


def _pixel_columns(fit: Fit) -> dict[int, list[str]]:
    """By their number: the columns that are variables now, and those that were when read."""
    choices = (
        [name for name in fit.dataset.numeric if roles.get(name) == "variable"]
        for roles in (fit.roles, fit.dataset.roles)
    )
    found: dict[int, list[str]] = {}
    for names in choices:
        found.setdefault(len(names), names)
    return found
