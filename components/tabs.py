"""The tabs: the cards of each, and the settings that belong above them."""

from collections.abc import Callable
from dataclasses import dataclass

from dash import html
from dash.development.base_component import Component

from pca_analysis.model.labels import categories, group_columns
from pca_analysis.results.summary import alarm_count
from pca_analysis.study.pipeline import Study
from pca_analysis.views import VIEWS

from .cards import FILE, LEARN
from .controls import action, button, dropdown, encoded, setting
from .fields import choice_of, reading_fields
from .file_card import file_card
from .grids import GRIDS, grid_card
from .learn import learn_card
from .plots import plot_card
from .state import State

_CONFIDENCE_LEVELS = (0.9, 0.95, 0.975, 0.99, 0.999)


@dataclass(frozen=True)
class Tab:
    title: str
    toolbar: Callable[[Study], list[Component]] = lambda study: []
    grids_above: tuple[str, ...] = ()
    grids_below: tuple[str, ...] = ()


def _data_toolbar(study: Study) -> list[Component]:
    fit = study.analysis.fit
    dataset = fit.dataset
    read = dataset.understood
    fields = reading_fields("set", read, read.separator is not None, dataset.sheets)
    if dataset.image_size:
        fields = []
    groups = {
        encoded([name, level]): f"{name}: {level}"
        for name in group_columns(fit)
        for level in categories(fit, name).categories
    }
    if groups and not fit.saved:
        kept = [encoded(pair) for pair in study.settings.model.keep]
        fields.append(
            dropdown(
                "set:keep",
                "Fit only",
                groups,
                kept,
                multi=True,
                encoding="json",
                placeholder="All rows",
            )
        )
    return fields


def _variables_toolbar(study: Study) -> list[Component]:
    analysis = study.analysis
    flips = set(study.settings.result.flip)
    numbers = sorted(flips | set(range(1, len(analysis.names) + 1)))
    buttons = [
        button(
            analysis.names[number - 1] if number <= len(analysis.names) else f"PC{number}",
            setting({"flip": sorted(flips ^ {number})}),
            aria_pressed=str(number in flips).lower(),
        )
        for number in numbers
    ]
    why = html.Span(" (a refit also flips, to keep each as it was)", className="help")
    flip = [
        html.Span(["Flip the sign of", *([why] if flips else [])], className="caption"),
        html.Div(buttons, className="buttons"),
    ]
    return [
        choice_of(study.settings, "rotation", "Rotation", help=""),
        html.Div(flip, className="field flips"),
    ]


def _outliers_toolbar(study: Study) -> list[Component]:
    fit, confidence = study.analysis.fit, study.settings.result.confidence
    if not fit.has("rows"):
        return []
    levels = {level: f"{100 * level:g}%" for level in sorted({*_CONFIDENCE_LEVELS, confidence})}
    parts = [dropdown("set:confidence", "Confidence", levels, confidence, disabled=bool(fit.saved))]
    parts.append(
        action(
            "Other new rows…" if fit.rows.is_new.any() else "Add new rows…", "choose", "new_rows"
        )
    )
    return [*parts, html.P(alarm_count(study.analysis), id="alarm-count")]


TABS = {
    "overview": Tab("Overview"),
    "data": Tab("Data", _data_toolbar, (FILE, "columns", "preview")),
    "components": Tab("Components", grids_below=("retention", "variance", "adequacy", "bootstrap")),
    "variables": Tab("Variables", _variables_toolbar, grids_below=("variable-tables",)),
    "samples": Tab("Samples", grids_below=("row-tables",)),
    "outliers": Tab("Outliers", _outliers_toolbar, grids_below=("outlier-tables",)),
    "learn": Tab("Learn"),
}


def tab_bar(current: str) -> list[Component]:
    return [
        button(
            tab.title,
            {"kind": "tab", "tab": name},
            "tab",
            data_tab=name,
            aria_current="page" if name == current else "false",
        )
        for name, tab in TABS.items()
    ]


def card_names(study: Study, tab: str) -> list[str]:
    if tab == LEARN:
        return [LEARN]
    views = [n for n, view in VIEWS.items() if view.topic == tab and view.relevant(study.analysis)]
    return [*TABS[tab].grids_above, *views, *TABS[tab].grids_below]


def card(state: State, name: str) -> Component:
    if name == LEARN:
        return learn_card(state)
    if name == FILE:
        return file_card(state)
    return grid_card(state, name) if name in GRIDS else plot_card(state, name)
