"""The page's plots for the library. Only those who plot wait for plotly to load."""

from collections.abc import Mapping
from dataclasses import replace

from msgspec import structs
from plotly.graph_objects import Figure

from pca_analysis.data.roles import require_column
from pca_analysis.data.settings import entry
from pca_analysis.study.pipeline import Study
from pca_analysis.views import VIEWS
from pca_analysis.views.scene import Scene


def plotly_figure(
    study: Study, name: str, colour_by: str | None, options: Mapping[str, object]
) -> Figure:
    view, scene = entry(VIEWS, name, "plot"), Scene.of(study, name)
    if colour_by is not None:
        if colour_by != "":
            require_column(scene.fit.dataset, str(colour_by))
        scene = replace(scene, display=structs.replace(scene.display, colour_by=str(colour_by)))
    return Figure(view.draw(view.with_options(scene, options)).figure)


def option_choices(study: Study, name: str) -> dict[str, list[str] | None]:
    offered = entry(VIEWS, name, "plot").offered(Scene.of(study, name))
    return {it.key.replace("-", "_"): list(it.names) if it.choices else None for it in offered}
