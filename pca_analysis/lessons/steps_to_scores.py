"""The first six steps: from the table to one row's score."""

import numpy as np

from pca_core.arrays import Floats
from pca_core.scaling import SCALINGS

from ..data.notices import counted
from ..model.labels import row_ids
from ..results.analysis import Analysis, principal_names
from ..results.conventions import data_stretch
from ..views.scene import Scene
from . import basis
from .choosing import chosen_row
from .corners import by_component, chosen_component, first_rows, first_variables, summed_rows
from .geometry import scaled_cells
from .numerals import MOST_COLUMNS, MOST_ROWS, as_typed, corner_note, matrix, numeral
from .sheet import Matrix, Sheet

_TERMS_WRITTEN = 3
_ZERO_MAD = "Where the MAD is 0, the mean absolute deviation from the median stands in for it."

# What each scaling divides by, in words and in TeX.
_SPREADS = {
    "standardize": ("standard deviation", r"\sigma_j"),
    "pareto": ("standard deviation's square root", r"\sqrt{\sigma_j}"),
    "range": ("range", r"\max_i x_{ij} - \min_i x_{ij}"),
    "robust": ("MAD, rescaled to match a standard deviation", r"1.4826\,\mathrm{MAD}_j"),
}
_ANY_SPREAD = ("divisor", "u_j")


def data(scene: Scene) -> Sheet:
    fit = scene.fit
    rows, (columns, names) = first_rows(fit), first_variables(fit)
    n, p = len(summed_rows(fit)), len(fit.variables)
    cells, note = (
        fit.rows.values[np.ix_(rows, columns)],
        corner_note((len(rows), len(names)), (n, p)),
    )
    if fit.rows.weights is not None:
        weights = fit.rows.weights[: len(rows)] / fit.rows.weights.mean()
        cells, names = np.column_stack([cells, weights]), [*names, "Weight, w"]
    lines = [
        [label, *map(as_typed, line)] for label, line in zip(row_ids(fit, rows), cells, strict=True)
    ]
    return Sheet(
        "Start with a table of numbers",
        f"X has {counted(n, 'row')} and {counted(p, 'variable')}. Think of each row as a point, "
        "with one axis for each variable. PCA looks for better axes for the same points.",
        rf"X = (x_{{ij}}), \quad {n} \times {p}",
        [Matrix("Data, X", names, lines, note)],
    )


def means(scene: Scene) -> Sheet:
    analysis, model = scene.analysis, scene.analysis.model
    columns, names = first_variables(scene.fit, MOST_ROWS)
    centre, weight = basis.centre_name(analysis), basis.row_weight_tex(analysis)
    shown = {f"{centre.capitalize()}, c": model.mean[columns]}
    formulas = [
        {
            "mean": rf"c_j = \frac{{\sum_i {weight} x_{{ij}}}}{{n}}",
            "median": rf"c_j = \operatorname{{{'weighted~' * bool(weight)}median}}_i x_{{ij}}",
            "origin": "c_j = 0",
        }.get(centre, "c_j")
    ]
    if centre == "mean":
        deviations, divisor = _deviations(analysis)
        shown["Standard deviation, σ"] = deviations[columns]
        formulas.append(
            rf"\sigma_j = \sqrt{{\frac{{\sum_i {weight} (x_{{ij}} - c_j)^2}}{{{divisor}}}}}"
        )
    text = f"The new axes will cross at the {centre}. "
    if SCALINGS[model.scaling].divides:
        text += f"Each variable's unit will be its {_SPREADS.get(model.scaling, _ANY_SPREAD)[0]}."
        if model.scaling != "standardize":
            shown["Divisor"] = model.scale[columns]
    else:
        text += "This scaling divides by nothing, so a variable that varies more will count more."
    whole = (len(scene.fit.variables), len(shown))
    values = np.column_stack([*shown.values()])
    return Sheet(
        "Find each variable's centre and spread",
        text,
        r", \quad ".join(formulas),
        [matrix("Centre and spread", names, [*shown], values, whole, each_column_apart=True)],
        note=_ZERO_MAD if model.scaling == "robust" else "",
    )


def _deviations(analysis: Analysis) -> tuple[Floats, str]:
    """The standard deviations that the scaling rests on, and their divisor in TeX."""
    model, own = analysis.model, analysis.fit.model
    divisor = basis.divisor_tex(analysis)
    if model.scaling not in ("standardize", "pareto"):
        return model.scale * np.sqrt(model.variances / model.column_weights), divisor
    deviations = model.scale**2 if model.scaling == "pareto" else model.scale
    # A convention may scale with one divisor and take variances with another.
    with_n = data_stretch(analysis.convention, own) != 1
    return deviations, divisor if divisor == "d" else "n" if with_n else "n-1"


def scaled(scene: Scene) -> Sheet:
    fit, model = scene.fit, scene.analysis.model
    rows, (columns, names) = first_rows(fit), first_variables(fit)
    formula = "x_{ij}" if model.scaling == "uncentered" else "x_{ij} - c_j"
    text = f"Subtract the {basis.centre_name(scene.analysis)} from each value"
    if model.scaling == "uncentered":
        text = "Under this scaling the values stay as they are"
    if SCALINGS[model.scaling].divides:
        words, tex = _SPREADS.get(model.scaling, _ANY_SPREAD)
        formula, text = rf"\frac{{{formula}}}{{{tex}}}", f"{text}, and divide by the {words}"
    if (model.column_weights != 1).any():
        formula = rf"\sqrt{{g_j}} \left({formula}\right)"
        text += ". Then multiply by the root of the variable's weight, g"
    values = scaled_cells(fit.rows.values, model, rows, columns)
    whole = (len(summed_rows(fit)), len(fit.variables))
    return Sheet(
        "Scale the table",
        f"{text}. Everything that follows is computed from Z.",
        f"z_{{ij}} = {formula}",
        [matrix("Scaled data, Z", row_ids(fit, rows), names, values, whole)],
    )


def covariances(scene: Scene) -> Sheet:
    analysis, p = scene.analysis, len(scene.fit.variables)
    columns, names = first_variables(scene.fit)
    name, values = basis.matrix_name(analysis), basis.covariance(analysis, columns)
    weight, divisor = basis.row_weight_tex(analysis), basis.divisor_tex(analysis)
    formula = rf"s_{{jk}} = \frac{{\sum_i {weight} z_{{ij}} z_{{ik}}}}{{{divisor}}}"
    text = "The diagonal holds the scaled variables' variances"
    text += ", all 1. " if basis.has_unit_variances(analysis) else ". "
    text += "Every other cell is positive if two variables rise together, and negative if opposed."
    if scene.fit.dataset.is_matrix:
        power = {"standardize": "1/2", "pareto": "1/4"}.get(analysis.model.scaling)
        formula = "s_{jk} = c_{jk}" + (f" / (c_{{jj}} c_{{kk}})^{{{power}}}" if power else "")
        text = f"The file holds a matrix C, so the calculation starts here. {text}"
    return Sheet(
        f"Sum up the table in its {name}",
        text,
        formula,
        [matrix(f"{name.capitalize()}, S", names, names, values, (p, p))],
    )


def eigen(scene: Scene) -> Sheet:
    analysis, model = scene.analysis, scene.analysis.model
    count = min(model.rank, MOST_ROWS)
    size = min(float(model.eigenvalues[0]), 1)  # so that a huge first one costs the rest no digits
    numbers = model.eigenvalues, model.explained_percent, model.cumulative_percent
    lines = [
        [name, numeral(value, size), f"{share:.2f}", f"{so_far:.2f}"]
        for name, value, share, so_far in zip(principal_names(count), *numbers, strict=False)
    ]
    note = f"The first {count} of {model.rank:,}." if count < model.rank else ""
    return Sheet(
        "Its eigenvectors are the new axes",
        "An eigenvector v is a direction that S only stretches. The stretch, λ, is the variance in "
        f"that direction. PC1 has the largest: {model.explained_percent[0]:.1f}% of the total. "
        "Other software may reverse a column's signs.",
        r"S\,v = \lambda\,v, \quad |S - \lambda I| = 0",
        [
            Matrix("Eigenvalues", ["λ", "%", "Cumulative %"], lines, note),
            by_component(analysis, "Eigenvectors, V", model.eigenvectors, MOST_COLUMNS - 3),
        ],
        note="Only the leading components were computed." if scene.fit.is_partial else "",
    )


def score(scene: Scene) -> Sheet:
    fit, model = scene.fit, scene.analysis.model
    row, component = chosen_row(scene), chosen_component(scene)
    z, v = model.scaled(fit.rows.values[[row]])[0], model.eigenvectors[:, component]
    terms, name, label = z * v, f"PC{component + 1}", row_ids(fit, np.array([row]))[0]
    shown = len(terms) if len(terms) < MOST_ROWS else MOST_ROWS - 2
    size = float(np.abs(z).max())
    lines = [
        [variable, as_typed(x), numeral(z[j], size), numeral(v[j], 1), numeral(terms[j], size)]
        for j, (variable, x) in enumerate(
            zip(fit.variables[:shown], fit.rows.values[row], strict=False)
        )
    ]
    if rest := len(terms) - shown:
        lines.append([f"{rest:,} more", "", "", "", numeral(terms[shown:].sum(), size)])
    lines.append([f"Score on {name}", "", "", "", numeral(terms.sum(), size)])
    written = [f"({_tex(a)})({_tex(b)})" for a, b in zip(z[:_TERMS_WRITTEN], v, strict=False)]
    written += [r"\cdots"] * (len(terms) > _TERMS_WRITTEN)
    return Sheet(
        "A score is a row's position on a new axis",
        "Multiply each scaled value by its entry in the eigenvector, and add up. For all rows and "
        "components at once, that is T = ZV.",
        rf"\begin{{aligned}} t &= \textstyle\sum_j z_j v_j = {_tex(terms.sum())} \\ "
        rf"&= \small {' + '.join(written)} \end{{aligned}}",
        [Matrix(f"Row {label} on {name}", ["x", "z", "v", "z × v"], lines, totals=1)],
    )


def _tex(value: float) -> str:
    if 0.01 <= abs(value) < 1000:
        return f"{value:.4f}"
    digits, _, exponent = f"{value:z.4g}".partition("e")
    return rf"{digits} \cdot 10^{{{int(exponent)}}}" if exponent else digits
