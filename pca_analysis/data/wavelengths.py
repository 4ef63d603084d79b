"""Which names are wavelengths, and when they form a spectrum's axis."""

import re
from collections.abc import Sequence

import numpy as np

from pca_core.arrays import Floats

FEWEST_WAVELENGTHS = 10
_WAVELENGTH = re.compile(
    r"(?:x|a|r|w|wl|wn|wave[a-z]*|lambda|λ|nm|n?ir|abs|band|ppm|m/?z|spc|spectr[a-z]*)?[ ._]?"
    r"(-?\d{1,6}(?:[.,]\d+)?)[ ._]?[(\[]?(nm|[uµμ]m|cm\^?[-.⁻]?[1¹]|1/cm|ppm|k?ev|hz)?[)\]]?",
    re.IGNORECASE,
)


def wavelength(name: str) -> float | None:
    match = _WAVELENGTH.fullmatch(name.strip())
    return float(match[1].replace(",", ".")) if match else None


def wavelengths(names: Sequence[str]) -> Floats | None:
    """The spectral axis that the names spell out, or None if they are anything else."""
    if len(names) < FEWEST_WAVELENGTHS or wavelength(names[0]) is None:
        return None
    axis = np.array([wavelength(name) for name in names], dtype=float)
    steps = np.diff(axis)
    if not ((steps > 0).all() or (steps < 0).all()):
        return None
    counts = (axis % 1 == 0).all() and np.median(np.abs(steps)) == 1
    years = axis.min() >= 1800 and axis.max() <= 2100
    has_unit = not names[0].strip()[-1].isdigit()
    return None if counts and not has_unit and (axis.min() < 100 or years) else axis
