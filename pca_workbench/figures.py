"""The page's plots for the library. Only those who plot wait for plotly to load."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from msgspec import structs

from pca_analysis.data.packed_rows import packed_rows
from pca_analysis.data.roles import column_called
from pca_analysis.data.settings import PART_OF, entry
from pca_analysis.study.pipeline import Study
from pca_analysis.views import VIEWS
from pca_analysis.views.finishing import finished
from pca_analysis.views.scene import Scene
from pca_analysis.views.screen import on_screen
from pca_analysis.views.style import check_style
from pca_core.arrays import Ints
from pca_core.errors import InputError

from .inputs import as_text
from .keywords import setting_changes

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

STYLE_KEYWORDS = {"size", *(it for it, part in PART_OF.items() if part in ("display", "figure"))}


def with_options(study: Study, options: Mapping[str, Mapping[str, object]]) -> Study:
    stored = study.views.options | {
        name: dict(entry(VIEWS, name, "plot").with_options(Scene.of(study, name), typed).given)
        for name, typed in options.items()
    }
    return replace(study, views=structs.replace(study.views, options=stored))


def styled(study: Study, plots: list[str], selection: Ints, keywords: Mapping[str, Any]) -> Study:
    """Each keyword is a setting of style, or else an option of the plots."""
    style = {key: it for key, it in keywords.items() if key in STYLE_KEYWORDS}
    if (column := style.get("colour_by")) is not None:
        if not isinstance(column, str | int | float | tuple):
            raise InputError("colour_by takes the name of a column of the fitted table.")
        style["colour_by"] = as_text(column) and column_called(
            study.analysis.fit.dataset, as_text(column)
        )
    study = replace(study, settings=study.settings.changed(setting_changes(style)))
    check_typed_style(study, style)
    if len(selection):
        study = replace(study, views=structs.replace(study.views, selection=packed_rows(selection)))
    typed = {key.replace("_", "-"): it for key, it in keywords.items() if key not in style}
    if typed and not plots:
        raise InputError(
            f"{next(iter(typed))} is no setting of style. Name a plot to give it options."
        )
    return with_options(study, dict.fromkeys(plots, typed))


def check_typed_style(study: Study, keywords: Mapping[str, Any]) -> None:
    if any(key.startswith("group_") and value for key, value in keywords.items()):
        check_style(study.analysis.fit, study.settings.display)


def plotly_figure(study: Study, name: str) -> "Figure":
    from plotly.graph_objects import Figure

    scene = Scene.of(study, name)
    return Figure(on_screen(finished(VIEWS[name].draw(scene).chart, scene)))


def option_choices(study: Study, name: str) -> dict[str, list[str] | None]:
    offered = entry(VIEWS, name, "plot").offered(Scene.of(study, name))
    return {it.key.replace("-", "_"): list(it.names) if it.choices else None for it in offered}
