"""Plots as files for a paper, with captions."""

import zipfile
from collections.abc import Sequence
from dataclasses import replace
from io import BytesIO
from string import ascii_lowercase
from typing import BinaryIO

from pca_core.errors import InputError
from pca_core.progress import within

from ..data.settings import entry
from ..figures.printing import print_figure
from ..results.summary import finding
from ..study.pipeline import Study
from ..views import VIEWS, wanted_views
from ..views.finishing import finished
from ..views.scene import Drawing, Scene
from .catalogue import Caption


def write_figure(study: Study, plots: Sequence[str], kind: str, file: BinaryIO | None) -> Caption:
    """Several plots become lettered panels. With no file, the figure is only laid out."""
    drawings = [_drawing(study, name) for name in plots]
    left_out = print_figure(drawings, study.settings.figure, kind, file)
    found = finding(study.analysis)
    method, _ = study.analysis.fit.recipe.analysis_name
    parts = [f"{method}{' of' if found[0].isdigit() else '.'} {found}"]
    for letter, name, drawing, remark in zip(
        ascii_lowercase, plots, drawings, left_out, strict=False
    ):
        view = VIEWS[name]
        title = view.title if view.title.endswith("?") else f"{view.title}."
        parts += [
            f"({letter})" * (len(plots) > 1),
            title,
            view.hint,
            drawing.answer,
            drawing.note,
            drawing.caption,
            remark,
        ]
    return Caption(" ".join(filter(None, parts)), " ".join(filter(None, left_out)))


def write_figures(study: Study, plots: Sequence[str], file: BinaryIO, kind: str = "pdf") -> None:
    """A zip of these plots, or else of all that apply, with their captions in a text file."""
    names, captions = plots or wanted_views(study), []
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for done, name in enumerate(names):
            try:
                with within("Drawing the figures", done / len(names)):
                    caption = write_figure(study, [name], kind, saved := BytesIO())
            except InputError as reason:
                if plots:
                    raise
                captions.append(f"{name} is left out. {reason}")
                continue
            archive.writestr(f"{name}.{kind}", saved.getvalue())
            captions.append(f"{name}.{kind}\n{caption.text}")
        archive.writestr("captions.txt", "\n\n".join(captions) + "\n")


def _drawing(study: Study, name: str) -> Drawing:
    scene = replace(Scene.of(study, name), is_printed=True)
    drawing = entry(VIEWS, name, "plot").draw(scene)
    return replace(drawing, chart=finished(drawing.chart, scene))
