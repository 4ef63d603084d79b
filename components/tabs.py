"""The tabs: the cards of each, and the settings that belong above them."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

from dash import html
from dash.development.base_component import Component

from pca_analysis.model.labels import categories, group_columns, likeliest_annotation
from pca_analysis.preparation.made_columns import crossed_name
from pca_analysis.results.summary import alarm_count
from pca_analysis.study.pipeline import Study
from pca_analysis.views import VIEWS
from pca_core.clusters import MOST_TRIED

from .cards import EDITOR, FILE, FINDINGS, LEARN
from .controls import action, button, dropdown, encoded, folded, setting, text
from .editor import editor_card
from .fields import reading_fields
from .file_card import file_card
from .findings import findings_card
from .grids import GRIDS, grid_card, offered_tables
from .learn import learn_card
from .plots import plot_card
from .state import State

_CONFIDENCE_LEVELS = (0.9, 0.95, 0.975, 0.99, 0.999)
_MOST_NAMED, _MOST_CROSSED = 12, 10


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
    if fit.has("fitted rows") and not (fit.saved or dataset.image_size):
        conditions = "; ".join(study.settings.model.where)
        fields.append(
            text(
                "set:where",
                "Fit only where",
                conditions,
                encoding="clauses",
                placeholder="such as age > 17",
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
        html.Div(flip, className="field flips"),
        *_labelling(study),
    ]


def _labelling(study: Study) -> list[Component]:
    analysis, fields = study.analysis, []
    if annotations := analysis.fit.dataset.annotations:
        chosen = analysis.settings.label_by
        chosen = likeliest_annotation(analysis.fit) if chosen is None else chosen
        choices = {"": "Their own names"} | {name: name for name in annotations}
        fields.append(dropdown("set:label_by", "Label variables by", choices, chosen))
    pairs = list(zip(analysis.codes, analysis.kept_names, strict=False))[:_MOST_NAMED]
    names = [
        text(f"name:{code}", code, name * (name != code), placeholder="A name")
        for code, name in pairs
    ]
    return [*fields, folded("Name the components", [html.Div(names, className="toolbar")])]


def _samples_toolbar(study: Study) -> list[Component]:
    if not study.analysis.fit.has("rows"):
        return []
    hint = "In a plot, Shift adds to the selection and Alt takes away."
    return [
        text("ids:list", "Select by id", "", placeholder="Paste a list"),
        html.P(hint, className="help"),
    ]


def _groups_toolbar(study: Study) -> list[Component]:
    fit, settings = study.analysis.fit, study.settings
    if not fit.has("fitted rows"):
        return []
    chosen, fields = settings.result.clusters, []
    counts = {it: str(it) for it in (*range(2, MOST_TRIED + 1), chosen) if isinstance(it, int)}
    fields.append(
        dropdown(
            "set:clusters",
            "Look for clusters",
            {"": "No", "auto": "Automatic", **counts},
            chosen or "",
        )
    )
    columns = [name for name in group_columns(fit) if fit.roles[name] == "group"]
    if blocks := [
        it
        for it in (*group_columns(fit), settings.result.blocks)
        if it and it not in fit.dataset.drawn
    ]:
        unset = (
            f"{fit.settings.center_within}, as centred" if fit.settings.center_within else "Nothing"
        )
        choices = {"": unset, **{name: name for name in blocks}}
        fields.append(
            dropdown("set:blocks", "Paired within", choices, settings.result.blocks or "")
        )
    crossed = {crossed_name(*pair) for pair in settings.made.cross}
    plain = [name for name in columns if name not in crossed][:_MOST_CROSSED]
    if pairs := [*settings.made.cross, *combinations(plain, 2)]:
        choices = {encoded(pair): crossed_name(*pair) for pair in pairs}
        made = [encoded(pair) for pair in settings.made.cross]
        fields.append(
            dropdown(
                "set:cross",
                "Cross two groups",
                choices,
                made,
                multi=True,
                encoding="json",
                placeholder="None",
            )
        )
    if settings.made.saved_rows:
        fields.append(button("Forget the saved selections", setting({"saved_rows": []})))
    return fields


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
    "overview": Tab("Overview", grids_above=(FINDINGS,)),
    "data": Tab("Data", _data_toolbar, (FILE, "columns", "preview")),
    "components": Tab("Components", grids_below=("retention", "variance", "adequacy", "bootstrap")),
    "variables": Tab(
        "Variables", _variables_toolbar, grids_below=("reliability", "variable-tables")
    ),
    "samples": Tab("Samples", _samples_toolbar, grids_below=("row-tables",)),
    "groups": Tab("Groups", _groups_toolbar, grids_below=("cluster-tables", "group-tables")),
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
    below = [name for name in TABS[tab].grids_below if offered_tables(study.analysis, name)]
    # The pictures of the preparation stand beside the sidebar's list of its steps.
    first = [name for name in views if name.startswith(("raw-", "prepared-"))]
    return [*first, *TABS[tab].grids_above, *(name for name in views if name not in first), *below]


def card(state: State, name: str) -> Component:
    special = {LEARN: learn_card, FILE: file_card, FINDINGS: findings_card, EDITOR: editor_card}
    if name in special:
        return special[name](state)
    return grid_card(state, name) if name in GRIDS else plot_card(state, name)
