"""The file and the four main choices, with everything else folded under headings."""

from dash import html
from dash.development.base_component import Component

from pca_analysis.data.notices import counted
from pca_analysis.data.settings import Settings
from pca_analysis.model.labels import colour_columns, default_colour, has_many_numbers
from pca_analysis.preparation.kinds import KINDS, MEASUREMENTS
from pca_analysis.results.retention import recommended_components
from pca_analysis.study.choices import CHOICES
from pca_analysis.study.pipeline import Study

from .controls import action, button, dropdown, folded, number, text
from .fields import choice_of
from .preparing import preparation_fields
from .state import Files


def sidebar(study: Study, files: Files) -> list[Component]:
    fit, settings = study.analysis.fit, study.settings
    dataset = fit.dataset
    shape = f"{counted(dataset.n_rows, 'row')} × {counted(len(dataset.columns), 'column')}"
    parts: list[Component] = [
        html.Div(
            [
                html.Strong(dataset.name, id="file-name", title=dataset.name),
                html.Span(shape, className="help"),
                *_joined_sheet(study, files),
                html.Div(
                    [
                        action("Open a file", "choose", "data", "link"),
                        action("Delete my data", "deleteData", style="link"),
                    ],
                    className="buttons",
                ),
            ],
            className="file",
        )
    ]
    if study.inputs.model:
        refit = button(
            "Fit these rows instead", {"kind": "file", "slot": "model", "token": None}, "link"
        )
        parts.append(
            html.P([f"Scored against {study.inputs.model.name}. ", refit], className="help")
        )
    else:
        parts += [
            *([_kind(study)] if fit.has("fitted rows") else []),
            choice_of(settings, "method", "Method"),
            choice_of(Settings(model=fit.settings), "scaling", "Scaling"),
        ]
    parts += _components(study)
    if fit.has("rows"):
        parts += _colour(study)
    if fit.has("fitted rows"):
        parts.append(folded("Prepare the data", preparation_fields(study)))
    if fit.has("rows"):
        parts.append(folded("More files", _more_files(study, files)))
    convention = choice_of(settings, "convention", "Show the numbers as")
    return [*parts, folded("Why do my numbers differ?", [convention])]


def _joined_sheet(study: Study, files: Files) -> list[Component]:
    if not study.inputs.metadata:
        return []
    edit = {"kind": "file", "slot": "data", "token": files.metadata, "alone": True}
    words = f"Joined with {study.inputs.metadata.name}. "
    return [html.P([words, button("Analyse that file instead", edit, "link")], className="help")]


def _components(study: Study) -> list[Component]:
    fit, rotation = study.analysis.fit, choice_of(study.settings, "rotation", "Rotation", help="")
    if fit.saved:
        return [rotation]
    most = fit.most_components if fit.is_partial else fit.model.rank
    help = f"Advised: {recommended_components(fit)} of {most:,}."
    count = number("set:components", "Components", study.analysis.n_components, step=1)
    return [html.Div([count, rotation, html.P(help, className="help")], className="pair kept")]


def _kind(study: Study) -> Component:
    chosen, kind = study.settings.model.kind, KINDS[study.analysis.fit.settings.kind]
    choices = {
        **CHOICES["kind"],
        "auto": f"Auto: {kind.label}" if chosen == "auto" else "Automatic",
    }
    if study.analysis.fit.recipe.encodings and chosen == "auto":
        return dropdown("set:kind", "Kind of data", choices | {"auto": "Auto: Categories"}, chosen)
    return dropdown(
        "set:kind", "Kind of data", choices, chosen, kind.help * (kind is not KINDS[MEASUREMENTS])
    )


def _colour(study: Study) -> list[Component]:
    fit, chosen = study.analysis.fit, study.settings.display.colour_by
    value = default_colour(fit) if chosen is None else chosen
    choices = {"": "Nothing"} | {name: name for name in [*colour_columns(fit), value] if name}
    fields = [dropdown("set:colour_by", "Colour by", choices, value or "")]
    if has_many_numbers(fit):
        example = f"such as {study.analysis.variable_labels[0]}"
        fields.append(text("set:variable:colour_by", "or by a variable", "", placeholder=example))
    return fields


def _more_files(study: Study, files: Files) -> list[Component]:
    slots = [("new_rows", "New rows", "Scored against this fit, without changing it.")]
    if not study.inputs.model:
        slots.insert(0, ("metadata", "Sample sheet", "Groups and other metadata, joined by id."))
    parts: list[Component] = []
    for slot, label, help in slots:
        source = getattr(study.inputs, slot)
        buttons = [action("Replace" if source else f"Add {label.lower()}", "choose", slot)]
        if getattr(files, slot):
            buttons.append(button("Remove", {"kind": "file", "slot": slot, "token": None}))
        caption = html.Span(f"{label}: {source.name}" if source else label, className="caption")
        content = [caption, html.Div(buttons, className="buttons"), html.P(help, className="help")]
        parts.append(html.Div(content, className="field"))
    return parts
