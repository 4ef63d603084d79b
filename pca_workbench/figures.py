"""The page's plots for the library. Only those who plot wait for plotly to load."""

from collections.abc import Hashable, Mapping
from dataclasses import replace

from msgspec import structs
from plotly.graph_objects import Figure

from pca_analysis.data.roles import column_called
from pca_analysis.data.settings import entry
from pca_analysis.study.pipeline import Study
from pca_analysis.views import VIEWS
from pca_analysis.views.scene import Scene
from pca_core.arrays import Ints
from pca_core.errors import InputError

from .inputs import as_text


def plotly_figure(
    study: Study, name: str, colour_by: str | None, selection: Ints, options: Mapping[str, object]
) -> Figure:
    view, scene = entry(VIEWS, name, "plot"), Scene.of(study, name)
    if len(selection):
        scene = replace(scene, selection=selection)
    if colour_by is not None:
        if not isinstance(colour_by, Hashable):
            raise InputError("colour_by takes the name of a column of the fitted table.")
        column = "" if colour_by == "" else column_called(scene.fit.dataset, as_text(colour_by))
        scene = replace(scene, display=structs.replace(scene.display, colour_by=column))
    return Figure(view.draw(view.with_options(scene, options)).figure)


def option_choices(study: Study, name: str) -> dict[str, list[str] | None]:
    offered = entry(VIEWS, name, "plot").offered(Scene.of(study, name))
    return {it.key.replace("-", "_"): list(it.names) if it.choices else None for it in offered}
