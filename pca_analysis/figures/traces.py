"""Each kind of plotly trace, drawn on matplotlib's axes."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap, Normalize, to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from pca_core.arrays import Floats

from ..views.chart import Trace
from .paper import Paper

DASHES = {"solid": "-", "dash": (0, (4, 2.5)), "dot": (0, (1, 1.8))}
# matplotlib's marker, and the width that gives it about the ink of a circle.
_MARKERS = {
    "circle": ("o", 1),
    "square": ("s", 0.9),
    "diamond": ("D", 0.85),
    "cross": ("P", 1.2),
    "x": ("X", 1.2),
    "triangle-up": ("^", 1.1),
}


def draw_trace(paper: Paper, axes: Axes, trace: Trace, x: Floats, y: Floats) -> None:
    if trace["type"] == "heatmap":
        _cells(paper, axes, trace)
    elif trace["type"] == "bar":
        draw = axes.barh if trace.get("orientation") == "h" else axes.bar
        places, lengths = (y, x) if trace.get("orientation") == "h" else (x, y)
        draw(places, np.nan_to_num(lengths), 0.72, color=trace["marker"]["color"])
    elif not np.isnan(x + y).all():
        _scatter(paper, axes, trace, x, y)


def colour_scale(trace: Trace) -> tuple[ScalarMappable, Mapping[str, Any]] | None:
    """With its colour bar."""
    own = trace.get("marker", trace)
    if "colorscale" not in own:
        return None
    scale = own["colorscale"]
    colours = (
        colormaps[scale.lower()]
        if isinstance(scale, str)
        else LinearSegmentedColormap.from_list("", scale)
    )
    ends = (own["cmin"], own["cmax"]) if "cmin" in own else (own["zmin"], own["zmax"])
    return ScalarMappable(Normalize(*ends), colours), own["colorbar"]


def colours_of(trace: Trace, count: int) -> Floats:
    """count x 4: red, green, blue and opacity."""
    given = trace["marker"].get("color", "black")
    found = scale[0].to_rgba(given) if (scale := colour_scale(trace)) else to_rgba_array(given)
    opacity = trace.get("opacity", 1) * trace["marker"].get("opacity", 1)
    return np.asarray(np.broadcast_to(found, (count, 4)) * [1, 1, 1, opacity])


def legend_key(paper: Paper, trace: Trace) -> Line2D | Patch:
    marker, line = trace.get("marker", {}), trace.get("line")
    if trace["type"] == "bar":
        return Patch(color=marker["color"])
    if line:
        look = {"color": line["color"], "linestyle": DASHES[line["dash"]]}
        return Line2D([], [], linewidth=1.5 * paper.pixel, **look)
    symbol = marker.get("symbol", "circle")
    shape, stretch = _MARKERS[symbol.removesuffix("-open")]
    is_open = symbol.endswith("-open")
    return Line2D(
        [],
        [],
        linestyle="",
        marker=shape,
        markersize=0.62 * paper.size * stretch,
        color=marker["color"],
        markeredgewidth=1.3 * paper.pixel * is_open,
        fillstyle="none" if is_open else "full",
    )


def _scatter(paper: Paper, axes: Axes, trace: Trace, x: Floats, y: Floats) -> None:
    mode, line, marker = trace["mode"], trace.get("line", {}), trace.get("marker", {})
    if "fill" in trace and not trace["fillcolor"].endswith("00"):
        for ring in np.split(np.column_stack([x, y]), np.flatnonzero(np.isnan(x))):
            axes.fill(
                *ring[~np.isnan(ring[:, 0])].T, color=trace["fillcolor"], linewidth=0, zorder=1
            )
    if "lines" in mode:
        look = {
            "color": line["color"],
            "linestyle": DASHES[line["dash"]],
            "alpha": trace.get("opacity"),
        }
        layer = 3 if marker.get("symbol") == "arrow" or trace.get("_is_on_top") else 1.5
        axes.plot(x, y, linewidth=line["width"] * paper.pixel, zorder=layer, **look)
    if "markers" in mode and isinstance(marker.get("size"), list):
        for tip in np.flatnonzero(marker["size"]).tolist():
            _arrowhead(paper, axes, (x[tip - 1], y[tip - 1]), (x[tip], y[tip]), marker["color"])
    elif "markers" in mode:
        _marks(paper, axes, trace | {"marker": {"color": line.get("color")} | marker}, x, y)
    for at, text in enumerate(trace["text"] if "text" in mode else ()):
        if text:
            look = {"color": trace["textfont"]["color"], "ha": "center", "va": "top"}
            axes.annotate(
                text,
                (x[at], y[at]),
                (0, -0.5 * paper.size),
                textcoords="offset points",
                size=paper.small,
                **look,
            )


def _marks(paper: Paper, axes: Axes, trace: Trace, x: Floats, y: Floats) -> None:
    marker, colours = trace["marker"], colours_of(trace, len(x))
    symbols = np.broadcast_to(marker.get("symbol", "circle"), len(x))
    width = marker.get("size", 6) * paper.pixel
    for symbol in np.unique(symbols).tolist():
        own, (shape, stretch) = symbols == symbol, _MARKERS[symbol.removesuffix("-open")]
        # One colour lets a file define the mark once, which makes it far smaller.
        paint = colours[own][:1] if (colours[own] == colours[own][0]).all() else colours[own]
        look: dict[str, Any] = {"facecolors": paint, "linewidths": 0}
        if symbol.endswith("-open"):
            look = {"facecolors": "none", "edgecolors": paint, "linewidths": 1.1 * paper.pixel}
        axes.scatter(x[own], y[own], (width * stretch) ** 2, marker=shape, zorder=2, **look)


def _arrowhead(
    paper: Paper, axes: Axes, tail: tuple[float, float], tip: tuple[float, float], colour: str
) -> None:
    head = {"arrowstyle": "-|>", "color": colour, "linewidth": 0, "shrinkA": 0, "shrinkB": 0}
    axes.annotate(
        "", tip, tail, arrowprops=head | {"mutation_scale": 17 * paper.pixel}, zorder=3
    ).set_in_layout(False)


def _cells(paper: Paper, axes: Axes, trace: Trace) -> None:
    values, scale = np.asarray(trace["z"], float), colour_scale(trace)
    assert scale
    across = np.arange(values.shape[1] + 1) - 0.5
    if len(starts := trace.get("x", ())) > 1:
        across = np.append(starts, 2 * starts[-1] - starts[-2]) - 0.5
    # Edges in the cells' own colour close the hairlines that viewers leave between them.
    edges: dict[str, Any] = {
        "cmap": scale[0].cmap,
        "norm": scale[0].norm,
        "edgecolors": "white" if trace.get("xgap") else "face",
        "linewidth": 0.3 if trace.get("xgap") else 0.1,
    }
    axes.pcolormesh(
        across,
        np.arange(len(values) + 1) - 0.5,
        values,
        **edges,
    )


def print_in_cells(paper: Paper, axes: Axes, trace: Trace) -> None:
    """A heatmap's figures if they have room, or failing that its asterisks."""
    room = np.abs(np.diff(paper.in_points(axes, [[0, 0], [1, 1]]), axis=0))[0]
    texts = np.array(trace["text"], dtype=object)
    shorter = np.array(
        [[it.replace("0.", ".").replace("1.00", "1") for it in row] for row in texts], dtype=object
    )
    stars = np.array([["*" * ("*" in it) for it in row] for row in texts], dtype=object)
    for choice in (texts, shorter, stars):
        widest = max(paper.width_of(it, paper.small) for it in set(choice.ravel()))
        if widest + 1 < room[0] and paper.small * 1.1 < room[1]:
            for (row, column), text in np.ndenumerate(choice):
                colour = "white" if abs(trace["z"][row, column]) > 0.7 else "black"
                look: dict[str, Any] = {"ha": "center", "va": "center_baseline", "in_layout": False}
                axes.text(
                    column, row, text.replace("-", "−"), size=paper.small, color=colour, **look
                )
            return
