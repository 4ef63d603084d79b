"""Lesson 1: turn a line through two variables until it is their first component."""

import numpy as np

from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError
from pca_core.scaling import SCALINGS

from ..results.analysis import Analysis
from ..views import theme
from ..views.options import Option
from ..views.sampling import thinned
from ..views.scene import Scene
from . import basis, slides
from .choosing import chosen_index, given_number, variable_option
from .geometry import Line, principal_angle, scaled_cells
from .numerals import numeral
from .sheet import Plot, Sheet, Slider, SliderStop

_MOST_POINTS, _MOST_PROJECTED = 400, 50


def turn_a_line(scene: Scene) -> Sheet:
    analysis = scene.analysis
    table = basis.fitted_table(analysis)
    pair = _chosen_pair(scene)
    matrix = basis.covariance(analysis, pair)
    trusted = np.arange(len(table.values)) if table.kept is None else table.kept
    points = scaled_cells(table.values, analysis.model, thinned(trusted, _MOST_POINTS), pair)
    projected = points[thinned(np.arange(len(points)), _MOST_PROJECTED)]
    reach = 1.15 * float(np.abs(points).max()) or 1.0

    # The stop nearest to the component is moved onto it, so that the extremes can be reached.
    best = principal_angle(matrix)
    angles = np.arange(181.0)
    angles[round(best)] = best
    frames = [
        _frame(stop, angle, stop == round(best), matrix, projected, reach)
        for stop, angle in enumerate(angles.tolist())
    ]
    readouts = ("Variance along the line", "Mean squared distance to it", "Their sum")
    slider = Slider(
        "angle",
        "Angle",
        frames,
        given_number(scene, "angle", 0),
        readouts,
        shortcut=("Turn to PC1", round(best)),
    )
    remarks = _remarks(matrix, len(points), len(projected), len(trusted))
    weight, divisor = basis.row_weight_tex(analysis), basis.divisor_tex(analysis)
    return Sheet(
        "The line that keeps the most variance is also the closest to the points",
        "Each point drops onto the line. Turn it: what the spread along the line (t) gains, the "
        "distances to it (e) lose. The best line is PC1 of these two variables.",
        rf"\frac{{\sum {weight} t_i^2}}{{{divisor}}} + \frac{{\sum {weight} e_i^2}}{{{divisor}}}"
        r" = \text{constant}",
        [_cloud(analysis, pair, points, reach), _curves(matrix, angles, best)],
        slider,
        " ".join([*remarks, basis.caveats(analysis)]),
    )


def across_option(scene: Scene) -> Option:
    every = np.arange(len(scene.fit.variables))
    return variable_option(scene, "x", "Across", every, _strongest(scene)[0])


def up_option(scene: Scene) -> Option:
    x, strongest = _across(scene), _strongest(scene)
    others = np.delete(np.arange(len(scene.fit.variables)), x)
    return variable_option(scene, "y", "Up", others, strongest[0 if x == strongest[-1] else -1])


def _strongest(scene: Scene) -> list[int]:
    order = np.argsort(-np.abs(scene.analysis.model.eigenvectors[:, 0]).round(9), kind="stable")
    return sorted(order[:2].tolist())


def _across(scene: Scene) -> int:
    return chosen_index(scene, across_option(scene), np.arange(len(scene.fit.variables)))


def _chosen_pair(scene: Scene) -> Ints:
    every, x = np.arange(len(scene.fit.variables)), _across(scene)
    if len(every) < 2:
        raise InputError("This lesson needs two variables, and the table has one.")
    return np.array([x, chosen_index(scene, up_option(scene), every[every != x])])


def _frame(
    stop: int, angle: float, is_best: bool, matrix: Floats, points: Floats, reach: float
) -> SliderStop:
    line = Line.at(angle)
    along, across = line.variance(matrix), line.normal.variance(matrix)
    # Rounded far below a pixel, which keeps the frames small.
    decimals = 3 - int(np.floor(np.log10(reach)))
    feet, points = line.feet(points).round(decimals), points.round(decimals)
    drops = np.stack([points, feet, np.full_like(feet, np.nan)], axis=1).reshape(-1, 2)
    ends = np.outer([-3 * reach, 3 * reach], line.direction)
    cloud = {"drops": drops, "feet": feet, "line": ends}
    return SliderStop(
        stop,
        f"{angle:.1f}°: PC1" if is_best else f"{stop}°",
        [numeral(value, along + across) for value in (along, across, along + across)],
        {
            "cloud": {
                uid: {"x": xy[:, 0].tolist(), "y": xy[:, 1].tolist()} for uid, xy in cloud.items()
            },
            "curves": {
                "along": {"x": [angle], "y": [along]},
                "across": {"x": [angle], "y": [across]},
            },
        },
    )


def _cloud(analysis: Analysis, pair: Ints, points: Floats, reach: float) -> Plot:
    size = 9 if len(points) <= _MOST_PROJECTED else 6
    traces = [
        slides.line(theme.ALARM, 1.2, uid="drops"),
        slides.line(theme.ACCENT, uid="line"),
        slides.dots(theme.INK, size, x=points[:, 0], y=points[:, 1], opacity=0.7),
        slides.dots(theme.ACCENT, size, uid="feet"),
    ]
    x, y = (theme.short(analysis.fit.variables[j], 28) for j in pair)
    span = [-reach, reach]
    figure = slides.figure(
        traces,
        theme.axis(x, range=span),
        theme.axis(y, range=span, scaleanchor="x"),
        hovermode=False,
    )
    return Plot("cloud", f"Two variables, {SCALINGS[analysis.model.scaling].adjective}", figure)


def _curves(matrix: Floats, angles: Floats, best: float) -> Plot:
    lines = [Line.at(angle) for angle in angles]
    along = [line.variance(matrix) for line in lines]
    across = [line.normal.variance(matrix) for line in lines]
    top = 1.22 * max(along) or 1.0
    traces = [
        slides.line(theme.MUTED, 1, "dot", x=[best, best], y=[0, top]),
        slides.line(theme.ACCENT, x=angles, y=along, name="Variance"),
        slides.line(theme.ALARM, dash="dash", x=angles, y=across, name="Squared distance"),
        slides.dots(theme.ACCENT, 14, uid="along", cliponaxis=False),
        slides.dots(theme.ALARM, 14, uid="across", cliponaxis=False),
    ]
    label = {"x": best, "y": top, "text": "PC1", "showarrow": False, "bgcolor": "white"}
    figure = slides.figure(
        traces,
        theme.axis("Angle of the line", range=[-3, 183], zeroline=False, dtick=45, ticksuffix="°"),
        {"range": [0, top]},
        hovermode=False,
        annotations=[label | {"yanchor": "top", "font": {"size": 14}}],
    )
    return Plot("curves", "One peaks where the other is least", figure)


def _remarks(matrix: Floats, drawn: int, projected: int, rows: int) -> list[str]:
    said = []
    if np.isclose(matrix[0, 0], matrix[1, 1], 1e-9, 0):
        said.append(
            "Two variables of equal variance always put PC1 on a diagonal."
            if abs(matrix[0, 1]) > 1e-9 * matrix[0, 0]
            else "These two are uncorrelated and equally spread, so every line is as good."
        )
    if drawn < rows:
        said.append(f"{drawn:,} of {rows:,} rows are drawn.")
    if projected < rows:
        said.append(f"The drops are drawn for {projected} rows; the numbers use them all.")
    return said
