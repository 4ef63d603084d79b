"""Lesson 4: covariance PCA follows a change of unit, and correlation PCA does not."""

import numpy as np

from pca_core import fit_covariance
from pca_core.arrays import Floats, Ints
from pca_core.errors import InputError
from pca_core.model import Model

from ..data.memo import derived
from ..model.fit import Fit, variable_covariances
from ..views import theme
from ..views.options import Option
from ..views.scene import Scene
from ..views.screen import fitted_axis
from . import slides
from .choosing import chosen_index, given_number, variable_option
from .sheet import Plot, Sheet, Slider, SliderStop

_POWERS = range(-4, 5)
_MOST_VARIABLES, _MOST_BARS = 100, 13
_SCALINGS = {"covariance": "center", "correlation": "standardize"}


def rescaled_option(scene: Scene) -> Option:
    columns, matrix = _widest_variables(scene.fit)
    widest = int(columns[np.argmax(matrix.diagonal())])
    return variable_option(scene, "variable", "Variable", columns, widest)


def change_a_unit(scene: Scene) -> Sheet:
    fit = scene.fit
    columns, matrix = _widest_variables(fit)
    if len(columns) < 2:
        raise InputError("This lesson needs two variables, and the table has one.")
    variable = chosen_index(scene, rescaled_option(scene), columns)
    place = int(np.searchsorted(columns, variable))
    fits = {power: _both_fits(matrix, place, 10.0**power) for power in _POWERS}

    strength = np.max([np.abs(m.eigenvectors[:, 0]) for m in fits[0].values()], axis=0)
    strength[place] = np.inf
    bars = np.sort(np.argsort(-strength, kind="stable")[:_MOST_BARS])
    names = [fit.variables[j] for j in columns[bars]]
    colours = [theme.ALARM if bar == place else theme.ACCENT for bar in bars]
    of = f" of {len(columns)} variables" if len(columns) < len(fit.variables) else ""
    readouts = (f"Covariance{of}: PC1 holds", f"Correlation{of}: PC1 holds")
    frames = [_frame(power, models, bars) for power, models in fits.items()]

    note = "Whatever the sidebar says, both are classical fits, without column weights."
    if len(columns) < len(fit.variables):
        note += f" They take the {len(columns)} variables that vary most."
    if len(bars) < len(columns):
        note += f" The bars are the chosen variable and the {len(bars) - 1} strongest others."
    return Sheet(
        "A change of unit moves covariance PCA, and leaves correlation PCA alone",
        "Write metres as millimetres, and a variance grows a millionfold. Covariance PCA chases "
        "it. Standardising cancels any factor a, so use it when the units differ.",
        r"r_{jk} = \frac{a\,s_{jk}}{(a\,\sigma_j)\,\sigma_k} = \frac{s_{jk}}{\sigma_j\,\sigma_k}",
        [_bars(kind, names, colours) for kind in _SCALINGS],
        Slider("unit", "Multiply it by", frames, given_number(scene, "unit", 0), readouts),
        note,
    )


@derived
def _widest_variables(fit: Fit) -> tuple[Ints, Floats]:
    """Their positions, and their covariance matrix in the data's units."""
    model = fit.model
    variances = model.variances * model.scale**2 / model.column_weights
    columns = np.sort(np.argsort(-variances, kind="stable")[:_MOST_VARIABLES])
    return columns, variable_covariances(fit, tuple(columns.tolist()))


def _both_fits(matrix: Floats, place: int, factor: float) -> dict[str, Model]:
    changed = matrix.copy()
    changed[place] *= factor
    changed[:, place] *= factor
    return {kind: fit_covariance(changed, scaling) for kind, scaling in _SCALINGS.items()}


def _frame(power: int, models: dict[str, Model], bars: Ints) -> SliderStop:
    traces = {}
    for kind, model in models.items():
        entries = model.eigenvectors[bars, 0].tolist()
        labels = [f"{entry:z.2f}".replace("-", "−") for entry in entries]
        traces[kind] = {"bars": {"x": entries, "text": labels}}
    shares = [f"{model.explained_percent[0]:.2f}%" for model in models.values()]
    return SliderStop(power, f"{10.0**power:,g}", shares, traces)


def _bars(kind: str, names: list[str], colours: list[str]) -> Plot:
    trace = {
        "type": "bar",
        "uid": "bars",
        "orientation": "h",
        "y": list(range(len(names))),
        "marker": {"color": colours},
        "textposition": "outside",
        "textfont": {"size": 13},
        "constraintext": "none",
        "hovertemplate": "%{x:.4f}<extra></extra>",
    }
    y = fitted_axis(theme.label_axis(names, 24, range=[len(names) - 0.5, -0.5]))
    figure = slides.figure([trace], {"range": [-1.1, 1.35], "dtick": 0.5}, y, showlegend=False)
    return Plot(kind, f"First eigenvector of the {kind} matrix", figure)
