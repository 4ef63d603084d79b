"""The sidebar's Prepare the data: what is done to the table, in the order in which it is done."""

from dash import html
from dash.development.base_component import Component

from pca_analysis.data.settings import NO_STEPS
from pca_analysis.data.wavelengths import wavelengths
from pca_analysis.model.labels import group_columns
from pca_analysis.preparation.kinds import KINDS
from pca_analysis.preparation.steps import STEPS
from pca_analysis.study.pipeline import Study

from .controls import button, dropdown, moved_earlier, number, setting
from .fields import choice_of, number_of

_FOR_SPECTRA = ("snv", "msc", "derivative1", "derivative2", "smooth")


def preparation_fields(study: Study) -> list[Component]:
    fit = study.analysis.fit
    fields = (
        [*_before_steps(study), *_steps(study), *_after_steps(study)]
        if fit.recipe.preparation.inputs
        else []
    )
    help = "Leaves out incomplete rows if that costs at most 5% of them, and else fills the gaps."
    fields.append(
        choice_of(
            study.settings,
            "missing",
            "Missing values",
            help=help * (fit.settings.missing == "auto"),
        )
    )
    if fit.missing_treatment == "iterative":
        label = "Components for filling"
        fields.append(
            number_of(study.settings, "impute_components", label, step=1, placeholder="Automatic")
        )
    return fields


def _before_steps(study: Study) -> list[Component]:
    fit, settings = study.analysis.fit, study.settings
    used, fields = fit.settings, []
    if fit.dataset.below_limit is not None:
        fields.append(choice_of(settings, "below_limit", "Below a detection limit", help=""))
    if (used.wavelength_from, used.wavelength_to) != (None, None) or wavelengths(
        fit.recipe.preparation.inputs
    ) is not None:
        ends = [
            number_of(settings, "wavelength_from", "Wavelengths", placeholder="First"),
            number_of(settings, "wavelength_to", "Up to", placeholder="Last"),
        ]
        fields.append(html.Div(ends, className="pair"))
    if KINDS[used.kind].preset.get("least_count") or used.least_count:
        help = "Features that rarely reach it are left out."
        fields.append(number("set:least_count", "Least count", used.least_count, help, step=1))
    return fields


def _steps(study: Study) -> list[Component]:
    used = study.analysis.fit.settings
    names = list(used.transform)
    lines = [_step(names, place) for place in range(len(names))]
    fields: list[Component] = [html.Ol(lines, id="steps")] if lines else []
    order = sorted(STEPS, key=lambda name: (name in _FOR_SPECTRA) != (used.kind == "spectra"))
    longer = {";".join([*names, name]): STEPS[name].label for name in order}
    fields.append(
        dropdown("set:transform", "Add a step", longer, None, encoding="list", placeholder="Choose")
    )
    if any(STEPS[name].windowed for name in names):
        fields.append(number_of(study.settings, "window", "Window (points)", min=3, step=2))
    return fields


def _step(names: list[str], place: int) -> Component:
    step, others = STEPS[names[place]], names[:place] + names[place + 1 :]
    earlier = moved_earlier(names, place)
    buttons = [
        button(
            "↑",
            setting({"transform": earlier}),
            "link",
            aria_label=f"Move {step.label} earlier",
            hidden=not place,
        ),
        button(
            "×",
            setting({"transform": others or [NO_STEPS]}),
            "link",
            aria_label=f"Remove {step.label}",
        ),
    ]
    return html.Li(
        [html.Div([html.Span(step.label), *buttons]), html.P(step.help, className="help")]
    )


def _after_steps(study: Study) -> list[Component]:
    fit, fields = study.analysis.fit, []
    used = fit.settings
    if columns := [
        name
        for name in (*group_columns(fit), used.center_within)
        if name and fit.roles[name] != "variable" and name not in fit.dataset.drawn
    ]:
        choices = {"": "Nothing"} | {name: name for name in columns}
        help = "Takes out a batch or a donor."
        fields.append(
            dropdown("set:center_within", "Centre within", choices, used.center_within or "", help)
        )
    label = "Keep the most variable"
    fields.append(
        number(
            "set:most_variable",
            label,
            used.most_variable or None,
            encoding="count",
            step=1,
            placeholder="All columns",
        )
    )
    if fit.recipe.preparation.changes_values:
        card = "raw-values" if wavelengths(fit.variables) is None else "raw-spectra"
        fields.append(
            button("See before and after", {"kind": "tab", "tab": "data"}, "link", data_reveal=card)
        )
    return fields
