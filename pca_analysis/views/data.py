"""Pictures of the table itself: where its gaps are, and its rows as spectra."""

from collections.abc import Sequence

import numpy as np

from pca_core.arrays import Floats, Ints, Mask
from pca_core.errors import InputError
from pca_core.groups import box_summary

from ..data.memo import derived
from ..data.notices import counted
from ..data.roles import numeric_variables, take_columns
from ..data.wavelengths import wavelengths
from ..model.fit import Fit
from ..model.labels import categories, row_ids
from . import marks, theme
from .chart import Trace, chart
from .points import choose_points
from .sampling import thinned
from .scene import Drawing, Scene
from .style import MISSING

_MOST_TILES = 150
_MOST_NAMED, _MOST_BOXES = 30, 24
_MOST_SPECTRA, _MOST_WAVELENGTHS = 60, 800


@derived
def has_missing(fit: Fit) -> bool:
    return bool(_missing_cells(fit)[1].any())


def _missing_cells(fit: Fit) -> tuple[list[str], Mask]:
    """Of every variable, also those that were set aside for their gaps."""
    names = numeric_variables(fit.dataset, fit.roles)
    positions = [fit.dataset.position[name] for name in names]
    missing = np.isnan(take_columns(fit.dataset.numbers, positions))
    if not (text := [name for name in fit.recipe.categories if name in fit.dataset.text]):
        return names, missing
    return names + text, np.column_stack([missing, *(fit.dataset.text[it].isna() for it in text)])


def missing_cells(scene: Scene) -> Drawing:
    names, missing = _missing_cells(scene.fit)
    if not missing.any():
        raise InputError("No cell of a variable is missing.")
    # Each tile covers a block of cells, so that no gap is lost between sampled rows.
    rows, columns = (thinned(np.arange(size), _MOST_TILES) for size in missing.shape)
    blocks = np.array([part.mean(axis=0) for part in np.split(missing, rows[1:])])
    shares = np.add.reduceat(blocks, columns, axis=1) / np.diff([*columns, len(names)])
    trace = {
        "type": "heatmap",
        "z": 100 * shares.T,
        "x": rows + 1,
        "zmin": 0,
        "zmax": 100,
        "colorscale": [[0, "#eef2f7"], [1e-6, "#f3c3a8"], [1, theme.ALARM]],
        "colorbar": theme.colour_bar("% missing"),
        "hovertemplate": "From row %{x}: %{z:.3~g}% missing<extra></extra>",
    }
    ticks = thinned(np.arange(len(columns)), _MOST_NAMED)
    y_axis = theme.label_axis([names[index] for index in columns[ticks]], autorange="reversed")
    plot = chart(
        [trace],
        xaxis=theme.axis("Row", showgrid=False, zeroline=False),
        yaxis=y_axis | {"tickvals": ticks, "tickfont": {"size": 10}},
        **theme.FIXED,
    )
    return Drawing(plot, f"{counted(int(missing.sum()), 'cell')} ({missing.mean():.1%}) missing.")


def spectrum_breaks(fit: Fit, names: Sequence[str]) -> Ints:
    """Which of `names` follow wavelengths that were left out, so that no line may lead to them."""
    place = fit.dataset.position
    if fit.saved:
        place = {name: index for index, name in enumerate(fit.recipe.preparation.inputs)}
    return np.flatnonzero(np.abs(np.diff([place[name] for name in names])) > 1) + 1


def raw_spectra(scene: Scene) -> Drawing:
    fit = scene.fit
    position = fit.dataset.position
    names = tuple(name for name in fit.recipe.preparation.inputs if name in position)
    return _spectra(scene, fit.dataset.numbers, [position[name] for name in names], names)


def prepared_spectra(scene: Scene) -> Drawing:
    fit = scene.fit
    return _spectra(scene, fit.rows.values, range(len(fit.variables)), fit.variables)


def _spectra(scene: Scene, table: Floats, places: Sequence[int], names: tuple[str, ...]) -> Drawing:
    """`places` says where the named columns are in `table`."""
    points = choose_points(
        scene, _MOST_SPECTRA, within=np.arange(len(scene.fit.rows)) < scene.fit.dataset.n_rows
    )
    positions = wavelengths(names)
    if positions is None:
        raise InputError("The variables' names are not wavelengths.")
    columns = thinned(np.arange(len(positions)), _MOST_WAVELENGTHS)
    values = table[np.ix_(points.rows, np.take(places, columns))]
    breaks = np.unique(np.searchsorted(columns, spectrum_breaks(scene.fit, names)))
    breaks = np.append(breaks, len(columns))  # one after each row lets a trace hold a whole group
    codes: Ints = np.zeros(len(values), np.intp)
    looks = [("", theme.ACCENT, 0)]
    if points.groups:
        codes = categories(scene.fit, points.groups).codes[points.rows].astype(np.intp)
        looks = [(it.name, it.colour, it.rank) for it in scene.styles(points.groups)]
        looks.append((MISSING, theme.RULE, 900))
    traces: list[Trace] = []
    for code in np.unique(codes).tolist():
        lines = np.insert(values[codes == code], breaks, np.nan, axis=1)
        x = np.tile(np.insert(positions[columns], breaks, np.nan), len(lines))
        name, colour, rank = looks[code]
        entry = {"name": name, "legendrank": 1 + rank, "opacity": 0.65}
        traces.append(marks.line(x, lines.ravel(), colour, 0.8, **entry))
    axes = {"xaxis": theme.axis("Wavelength"), "yaxis": theme.axis("Value")}
    plot = chart(traces, **axes, legend=points.layout["legend"])
    shown, total = len(values), int(points.shown.sum())
    note = f"A sample of {shown} of {total:,} rows." if shown < total else ""
    return Drawing(plot, note, footnote=note)


def raw_values(scene: Scene) -> Drawing:
    fit = scene.fit
    names = [name for name in fit.recipe.preparation.inputs if name in fit.dataset.position]
    places = [fit.dataset.position[name] for name in names]
    return _distributions(scene, take_columns(fit.dataset.numbers, places), names)


def prepared_values(scene: Scene) -> Drawing:
    fit = scene.fit
    return _distributions(scene, fit.recipe.prepared(fit.dataset), fit.recipe.preparation.inputs)


def _distributions(scene: Scene, values: Floats, names: Sequence[str]) -> Drawing:
    """A box for each variable if they are few; else for each row, which normalising evens out."""
    if not names:
        raise InputError("No column of numbers is fitted.")
    rows = np.flatnonzero(scene.fit.rows.main[: len(values)])
    if len(names) <= _MOST_BOXES:
        lines, note = values[rows].T, "A box for each variable."
    else:
        shown = thinned(rows, _MOST_BOXES)
        lines, names = values[shown], row_ids(scene.fit, shown)
        note = (
            f"A box for each of {len(shown)} rows"
            + f" of {len(rows):,}" * (len(shown) < len(rows))
            + "."
        )
    summaries = np.array([box_summary(line) for line in lines])
    plot = chart(
        marks.boxes(np.arange(len(lines)), summaries, theme.ACCENT),
        xaxis=theme.axis("Value"),
        yaxis=theme.label_axis(names, range=[max(len(names), 6) - 0.5, -0.5]),
        **theme.FIXED,
    )
    return Drawing(plot, f"{note} Values beyond the whiskers are not drawn.")
