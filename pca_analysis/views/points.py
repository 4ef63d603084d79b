"""Rows as points: the colours, shapes, hover text and highlighting that all row plots share."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from pca_core.arrays import Floats, Ints, Mask

from ..model.fit import Fit
from ..model.labels import categories, colour_values, group_columns, likeliest_annotation, row_ids
from ..preparation.status import Status
from . import marks, theme
from .chart import Trace
from .marks import SELECTS_ROW
from .options import Option
from .sampling import as_mask, sample_note, sample_rows, thinned
from .scene import Scene
from .theme import plain, short

MOST_POINTS = 2500
_MOST_GROUPS_BELOW = 6
_DIMMED = 0.18


@dataclass(frozen=True)
class Points:
    """The rows that a plot draws."""

    scene: Scene
    rows: Ints
    shown: Mask  # every row that the plot stands for, drawn or not
    groups: str | None  # the column whose groups give the colours
    shape_by: str | None = None

    @property
    def note(self) -> str:
        return self.caption and f"{self.caption} Statistics and the lasso use them all."

    @property
    def caption(self) -> str:
        return sample_note(len(self.rows), int(self.shown.sum()))

    @property
    def layout(self) -> dict[str, Any]:
        """The legend and dragging that go with these points."""
        beside = has_long_legend(self.scene.fit, self.groups, self.shape_by)
        place = theme.LEGEND_BESIDE if beside else theme.LEGEND_BELOW
        title = {"text": self.groups or ""}
        # `meta` is the caption of a saved figure, which has no note under it.
        return {"legend": {**place, "title": title}, "dragmode": "lasso", "meta": self.caption}

    def uid(self, *names: object) -> str:
        """Names a trace or legend group, so that being hidden cannot pass to another one."""
        return f"u{zlib.crc32(repr((self.scene.colour_by, *names)).encode())}"

    def positions(self, **axes: Floats) -> dict[str, Floats]:
        shown = self.shown.copy()
        if self.scene.hidden:
            rows = np.flatnonzero(shown)
            for part, name, _ in _parts(replace(self, rows=rows)):
                shown[rows[part]] &= self.uid(name) not in self.scene.hidden
        if shown.all():
            return axes
        return {name: np.where(shown, values, np.nan) for name, values in axes.items()}


def left_out_rows(scene: Scene) -> Option:
    rows = scene.fit.rows
    exist = (rows.scored & ~rows.fitted & ~rows.is_new).any()
    choices = {"hide": "Hidden", "show": "Projected"} if exist else {}
    default = "show" if (rows.status == Status.ZERO_WEIGHT).any() else "hide"
    return Option("left-out", "Left-out rows", choices, default)


def rows_on_view(scene: Scene) -> Mask:
    rows = scene.fit.rows
    if scene.chosen(left_out_rows) == "show":
        return rows.scored.copy()
    return rows.scored & (rows.fitted | rows.is_new)


def choose_points(
    scene: Scene,
    most: int = MOST_POINTS,
    shape_by: str | None = None,
    within: Mask | None = None,
    also: Ints | None = None,
) -> Points:
    """The rows on view, or a sample of them if there are too many."""
    fit, column = scene.fit, scene.colour_by
    groups = column if column in group_columns(fit) else None
    shown = rows_on_view(scene)
    if within is not None:
        shown &= within
    if shown.sum() <= 2 * most:  # a sample must save enough to be worth explaining
        return Points(scene, np.flatnonzero(shown), shown, groups, shape_by)
    extra = [thinned(scene.selection, most // 4), *([] if also is None else [also])]
    rows = np.union1d(sample_rows(fit, groups, most), np.concatenate(extra))
    if len(rows := rows[shown[rows]]) < most // 2:
        rows = np.union1d(rows, thinned(np.flatnonzero(shown), most // 2))
    return Points(scene, rows, shown, groups, shape_by)


def point_traces(
    points: Points,
    axes: Sequence[tuple[str, Floats]],
    suffixes: Mapping[int, str] | None = None,
    in_legend: bool = True,
    **common: Any,
) -> list[Trace]:
    """Traces for two or three (name, every row's value) axes. `suffixes` extend group names."""
    scene, fit = points.scene, points.scene.fit
    ids = np.array([plain(label) for label in row_ids(fit, points.rows)], dtype=object)
    selected = as_mask(scene.selection, len(fit.rows))[points.rows]
    hover = "".join(
        f"<br>{plain(name)}: %{{{key}}}" for key, (name, _) in zip("xyz", axes, strict=False)
    )
    size = float(np.interp(np.log10(max(len(points.rows), 1)), [1.5, 3.4], [8, 3.5]))
    alone = len(scene.selection) == 1  # one row is enlarged, and needs the others for contrast
    levels = group_names(fit, points.groups) if points.groups else []
    noun = "Row " if all(label.isdigit() for label in ids[:20]) else ""
    traces: list[Trace] = []
    for part, name, marker in _parts(points):
        label = name if isinstance(name, str) else levels[name]
        suffix = (suffixes or {}).get(name, "") if isinstance(name, int) else ""
        group = (
            f"<br>{short(points.groups)}: {short(label, 60)}"
            if points.groups and isinstance(name, int)
            else ""
        )
        listed = in_legend and bool(label)
        for chosen in (False, True):
            if not (members := part & (selected == chosen)).any():
                continue
            rows = points.rows[members]
            style = {k: v[members] if isinstance(v, np.ndarray) else v for k, v in marker.items()}
            style["size"] = (
                size * (0.55 if len(axes) == 3 else 1) * (1 if not chosen else 2 if alone else 1.25)
            )
            if chosen and len(axes) == 2:
                style["line"] = {"color": theme.INK, "width": 1.2}
            if "colorscale" in style:
                style["showscale"] = in_legend and not traces
            traces.append(
                {
                    "type": "scatter3d" if len(axes) == 3 else "scatter",
                    "mode": "markers",
                    "name": label,
                    "_remark": suffix,
                    "uid": points.uid(name, chosen, common),
                    "legendgroup": points.uid(name),
                    "legendrank": 1 + name if isinstance(name, int) else 100,
                    "showlegend": listed and (not chosen or bool(selected[part].all())),
                    **{key: values[rows] for key, (_, values) in zip("xyz", axes, strict=False)},
                    "customdata": rows,
                    "meta": SELECTS_ROW,
                    "text": ids[members],
                    "hovertemplate": f"{noun}<b>%{{text}}</b>{group}{hover}<extra></extra>",
                    "marker": style,
                    "opacity": 1 if chosen else _DIMMED if selected.any() and not alone else 0.85,
                    **common,
                }
            )
    traces.sort(key=lambda trace: trace["opacity"])
    return traces + (_shape_key(points) if in_legend else [])


def _parts(points: Points) -> Iterator[tuple[Mask, int | str, dict[str, Any]]]:
    """Each set of points with its own legend entry: a group's code or a name, and its marker."""
    fit, column, rows = points.scene.fit, points.scene.colour_by, points.rows
    ordinary = fit.rows.main[rows]
    shapes: dict[str, Any] = {}
    if points.shape_by:
        codes = categories(fit, points.shape_by).codes[rows]
        shapes = {"symbol": np.array(theme.SYMBOLS)[codes % len(theme.SYMBOLS)]}
    if points.groups:
        codes = categories(fit, points.groups).codes[rows]
        for code in np.unique(codes[codes >= 0]).tolist():
            symbol = theme.SYMBOLS[code // len(theme.GROUP_COLOURS)]
            marker = {"color": theme.group_colour(code), "symbol": symbol, **shapes}
            yield ordinary & (codes == code), code, marker
        yield ordinary & (codes < 0), "(missing)", {"color": theme.RULE, **shapes}
    elif column and column in fit.dataset.position:
        values = colour_values(fit, column)[rows]
        if (known := ordinary & ~np.isnan(values)).any():
            scale = {"cmin": values[known].min(), "cmax": values[known].max()}
            scale |= {
                "colorscale": theme.SEQUENTIAL,
                "colorbar": theme.colour_bar(_label_of(points.scene, column)),
            }
            yield known, "", {"color": values, **scale, **shapes}
        yield ordinary & ~known, "(missing)", {"color": theme.RULE, **shapes}
    else:
        yield ordinary, "Fitted rows" if fit.new else "", {"color": theme.ACCENT, **shapes}
    new = fit.rows.is_new[rows] & ~ordinary
    yield ~ordinary & ~new, "Left out", {"color": theme.MUTED, "symbol": "circle-open"}
    colour = theme.INK if column else theme.group_colour(1) if ordinary.any() else theme.ACCENT
    yield new, "New rows", {"color": colour, "symbol": "diamond"}


def _label_of(scene: Scene, column: str) -> str:
    annotations = scene.fit.dataset.annotations
    chosen = scene.analysis.settings.label_by
    return (
        annotations.get(likeliest_annotation(scene.fit) if chosen is None else chosen, {}).get(
            column
        )
        or column
    )


def group_names(fit: Fit, column: str) -> list[str]:
    return categories(fit, column).categories.tolist()


def has_long_legend(fit: Fit, *columns: str | None) -> bool:
    groups = [name for name in columns if name in group_columns(fit)]
    return (
        sum(len(categories(fit, name).categories) for name in groups if name) > _MOST_GROUPS_BELOW
    )


def _shape_key(points: Points) -> list[Trace]:
    if not points.shape_by:
        return []
    levels = group_names(points.scene.fit, points.shape_by)
    key = list(zip(levels, theme.SYMBOLS, strict=False))
    if (categories(points.scene.fit, points.shape_by).codes[points.rows] < 0).any():
        key.append(("(missing)", theme.SYMBOLS[-1]))
    return [
        marks.dots(
            [None],
            [None],
            {"color": theme.MUTED, "symbol": symbol},
            name=f"{points.shape_by}: {level}",
        )
        for level, symbol in key
    ]
