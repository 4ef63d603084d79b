"""What any plot can be given for a figure of its own: titles, a zoom and a camera."""

from dataclasses import replace
from math import log10
from typing import Annotated

import msgspec
from msgspec import Meta

from pca_core.errors import InputError

from .chart import Chart
from .scene import Scene, fixed

TITLES = fixed("title", "Title"), fixed("x-title", "X axis"), fixed("y-title", "Y axis")
ZOOM = fixed("zoom", "Zoom")  # the ends of x and of y
CAMERA = fixed("camera", "Camera")  # the x, y and z of the eye
FINISHING = (*TITLES, ZOOM, CAMERA)
# What no longer holds once an option changes. A new fit outdates them all.
OUTDATED_BY = {"x": ("x-title", "zoom"), "y": ("y-title", "zoom"), "keeps": ("zoom",)}


def finished(chart: Chart, scene: Scene) -> Chart:
    """The page leaves these out, since a typed title would outlive a change of its axis."""
    layout, (title, *axis_titles) = dict(chart.layout), (scene.chosen(it).strip() for it in TITLES)
    axes = layout
    if "scene" in layout:
        axes = layout["scene"] = dict(layout["scene"])
    if title:
        layout["title"] = {"text": title}
    for key, text in zip(("xaxis", "yaxis"), axis_titles, strict=True):
        if text:
            axes[key] = axes[key] | {"title": {"text": text}}
    if axes is layout and (ends := _numbers(scene.chosen(ZOOM), "zoom", 4)):
        for key, span in (("xaxis", ends[:2]), ("yaxis", ends[2:])):
            if layout[key].get("type") == "log":  # whose range is given in powers of ten
                if min(span) <= 0:
                    raise InputError("This plot's axes are logarithmic, so a zoom must be above 0.")
                span = list(map(log10, span))
            layout[key] = layout[key] | {"range": span, "autorange": False}
    if axes is not layout and (eye := _numbers(scene.chosen(CAMERA), "camera", 3)):
        axes["camera"] = {"eye": dict(zip("xyz", eye, strict=True))}
    return replace(chart, layout=layout)


def _numbers(text: str, option: str, count: int) -> list[float]:
    try:
        numbers = msgspec.convert(
            text.replace(",", " ").split(),
            list[Annotated[float, Meta(gt=-1e300, lt=1e300)]],
            strict=False,
        )
    except msgspec.ValidationError:
        numbers = [0]
    if numbers and (len(numbers) != count or not any(numbers)):
        raise InputError(f"The option {option} takes {count} numbers, not {text!r}.")
    return numbers
