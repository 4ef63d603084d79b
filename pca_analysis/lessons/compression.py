"""Lesson 5: a row rebuilt from k components, and the error that the eigenvalues foretell."""

from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints

from ..model.labels import row_ids
from ..results.analysis import Analysis
from ..views import theme
from ..views.sampling import thinned
from ..views.scene import Scene
from ..views.screen import fitted_axis
from . import basis, geometry, slides
from .choosing import chosen_row, component_counts, given_number, slider_components
from .numerals import numeral
from .sheet import Plot, Sheet, Slider, SliderStop

_MOST_NAMED, _MOST_DRAWN = 13, 400


def rebuild_a_row(scene: Scene) -> Sheet:
    analysis, fit, model = scene.analysis, scene.fit, scene.analysis.model
    row, counts = chosen_row(scene), component_counts(scene)
    versions = np.vstack(
        [fit.rows.values[row], geometry.rebuilt(fit.rows.values[row], model, counts)]
    )
    scaled = model.scaled(versions)
    row_errors = np.square(scaled[1:] - scaled[0]).sum(axis=1)
    left_out = geometry.residual_variances(model.total_variance, np.cumsum(model.eigenvalues))[
        counts
    ]
    errors = None if fit.saved else _errors(analysis)[counts]

    columns = thinned(np.arange(len(fit.variables)), _MOST_DRAWN)
    in_own_units = bool((model.scale == 1).all())
    drawn = (versions if in_own_units else scaled)[:, columns]
    total = model.total_variance
    readouts = {
        "Variance kept": [f"{100 * (1 - left / total):.1f}%" for left in left_out],
        "Eigenvalues left out": [numeral(left, total) for left in left_out],
        "Error over all rows": [] if errors is None else [numeral(e, total) for e in errors],
        "This row's squared error": [numeral(e, row_errors[0]) for e in row_errors],
    }
    readouts = {label: readings for label, readings in readouts.items() if readings}
    frames = [
        SliderStop(
            k,
            f"{k:,}",
            [readings[stop] for readings in readouts.values()],
            {
                "row": {
                    "rebuilt": {
                        _axes(columns)[1]: drawn[stop + 1].tolist(),
                        "customdata": versions[stop + 1, columns].tolist(),
                    }
                },
                "error": {"now": {"x": [k], "y": [float(left_out[stop])]}},
            },
        )
        for stop, k in enumerate(counts.tolist())
    ]
    note = "Errors are in scaled units. Point at a variable to see it in the table's units."
    if len(columns) < len(fit.variables):
        note += f" {len(columns)} of {len(fit.variables):,} variables are drawn."
    if left_out[-1]:
        note += f" The slider stops at {counts[-1]:,} components, short of an exact copy."
    weight, divisor = basis.row_weight_tex(analysis), basis.divisor_tex(analysis)
    return Sheet(
        "A few scores stand in for a whole row",
        "Multiply the first k scores back by their eigenvectors. No other k axes rebuild the "
        "fitted rows with less squared error.",
        rf"\hat Z = T_k V_k^\top, \quad \frac{{\sum {weight} \|z_i - \hat z_i\|^2}}{{{divisor}}}"
        r" = \sum_{a>k} \lambda_a",
        [
            _row_plot(scene, row, columns, drawn, "Value" if in_own_units else "Scaled value"),
            _error_plot(counts, left_out, errors),
        ],
        Slider(
            "k", "Components", frames, given_number(scene, "k", analysis.n_components), [*readouts]
        ),
        f"{note} {basis.caveats(analysis)}",
    )


def _errors(analysis: Analysis) -> Floats:
    leading = analysis.model.leading(slider_components(analysis.fit))
    return geometry.rebuilding_errors(basis.fitted_table(analysis), leading)


def _axes(columns: Ints) -> tuple[str, str]:
    """For the variables, and for their values: a few are named bars, and more make a line."""
    return ("y", "x") if len(columns) <= _MOST_NAMED else ("x", "y")


def _row_plot(scene: Scene, row: int, columns: Ints, drawn: Floats, unit: str) -> Plot:
    """`drawn` is the row, and then each of its reconstructions."""
    fit = scene.fit
    names = [fit.variables[j] for j in columns]
    along, across = _axes(columns)
    common: dict[str, Any] = {
        along: columns if along == "y" else columns + 1,
        "text": [theme.short(name, 40) for name in names],
        "hovertemplate": "%{text}: %{customdata:.6~g}<extra></extra>",
    }
    own = {
        "name": "As measured",
        across: drawn[0],
        "customdata": fit.rows.values[row, columns],
    } | common
    copy = {"name": "Rebuilt", "uid": "rebuilt"} | common
    low, high = float(drawn.min()), float(drawn.max())
    if along == "y":
        low, high = min(low, 0), max(high, 0)
    margin = 0.06 * (high - low) or 1.0
    values = theme.axis(unit, range=[low - margin, high + margin])
    if along == "y":
        bars = {"type": "bar", "orientation": "h", "textposition": "none"}
        traces = [
            {**bars, "marker": {"color": colour}, **trace}
            for colour, trace in ((theme.RULE, own), (theme.ACCENT, copy))
        ]
        labels = fitted_axis(theme.label_axis(names, 24, range=[len(names) - 0.5, -0.5]))
        figure = slides.figure(traces, values, labels)
    else:
        traces = [slides.line(theme.RULE, 4, **own), slides.line(theme.ACCENT, 2, **copy)]
        positions = theme.axis("Variable, by position", showgrid=False, zeroline=False)
        figure = slides.figure(traces, positions, values)
    return Plot("row", f"Row {row_ids(fit, np.array([row]))[0]} and its reconstruction", figure)


def _error_plot(counts: Ints, left_out: Floats, errors: Floats | None) -> Plot:
    traces = [slides.line(theme.ACCENT, x=counts, y=left_out, name="Eigenvalues left out")]
    if errors is not None:
        traces.append(slides.dots(theme.INK, 8, "circle-open", x=counts, y=errors, name="Error"))
    traces.append(slides.dots(theme.ALARM, 15, uid="now", cliponaxis=False))
    span = np.array([-0.04, 1.04])
    x = theme.axis("Components kept", range=span * counts[-1], zeroline=False)
    x["dtick"] = 1 if counts[-1] <= 15 else None
    figure = slides.figure(traces, x, {"range": span * left_out[0]}, hovermode=False)
    return Plot("error", "The error is the variance left out", figure)
