"""Rows as points: the colours, shapes, hover text and highlighting that all row plots share."""

import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from pca_core.arrays import Floats, Ints, Mask

from ..data.notices import counted
from ..model.fit import Fit
from ..model.labels import categories, colour_values, group_columns, likeliest_annotation, row_ids
from ..preparation.status import Status
from . import marks, theme
from .chart import Chart, Trace
from .marks import SELECTS_ROW
from .options import Option
from .sampling import as_mask, plotted_rows, sample_note, sample_rows, thinned
from .scene import Drawing, Scene
from .style import MISSING, in_order
from .theme import plain, short

MOST_POINTS = 2500
_MOST_GROUPS_BELOW = 9
_DIMMED = 0.18
_MORE_IN_PRINT = 4  # times as many points
_THREE_DAYS = 3 * 86_400_000  # in milliseconds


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
        users = "Statistics" if self.scene.is_printed else "Statistics and the lasso"
        return self.caption and f"{self.caption} {users} use them all."

    @property
    def caption(self) -> str:
        return sample_note(len(self.rows), int(self.shown.sum()))

    @property
    def layout(self) -> dict[str, Any]:
        """The legend and dragging that go with these points."""
        beside = has_long_legend(self.scene.fit, self.groups, self.shape_by)
        place = theme.LEGEND_BESIDE if beside else theme.LEGEND_BELOW
        are_all_new = self.scene.fit.new and self.scene.fit.rows.is_new[self.rows].all()
        title = {"text": "" if are_all_new else self.groups or "", "side": "top"}
        return {"legend": {**place, "title": title}, "dragmode": "lasso"}

    def uid(self, *names: object) -> str:
        """Names a trace or legend group, so that being hidden cannot pass to another one."""
        return f"u{zlib.crc32(repr((self.scene.colour_by, *names)).encode())}"

    @cached_property
    def visible(self) -> Mask:
        """`shown`, without the groups that are switched off."""
        shown = self.shown.copy()
        if self.scene.hidden:
            rows = np.flatnonzero(shown)
            for part, name, _ in _parts(replace(self, rows=rows)):
                shown[rows[part]] &= self.uid(name) not in self.scene.hidden
        return shown

    def positions(self, **axes: Floats) -> dict[str, Floats]:
        if self.visible.all():
            return axes
        return {name: np.where(self.visible, values, np.nan) for name, values in axes.items()}

    def drawing(
        self, plot: Chart, notes: Iterable[str] = (), method: str = "", **axes: Floats
    ) -> Drawing:
        """`axes` have every row's coordinates, for the lasso."""
        note = " ".join(filter(None, [*notes, self.note]))
        rows, unseen = self.scene.fit.rows, int((self.shown & ~self.visible).sum())
        caption = [
            f"{counted(int(rows.is_new.sum()), 'row')} had no part in the fit."
            * bool(rows.is_new.any()),
            f"Hidden groups, with {counted(unseen, 'row')}, are not drawn." * bool(unseen),
        ]
        return Drawing(
            plot,
            note,
            self.positions(**axes),
            footnote=self.caption,
            caption=" ".join(filter(None, caption)),
            method=method,
        )


def left_out_rows(scene: Scene) -> Option:
    rows = scene.fit.rows
    exist = (rows.scored & ~rows.fitted & ~rows.is_new).any()
    choices = {"hide": "Hidden", "show": "Projected"} if exist else {}
    default = "show" if (rows.status == Status.ZERO_WEIGHT).any() else "hide"
    return Option("left-out", "Left-out rows", choices, default, is_minor=True)


def rows_on_view(scene: Scene) -> Mask:
    return plotted_rows(scene.fit, scene.chosen(left_out_rows) == "show")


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
    shown, most = rows_on_view(scene), most * (_MORE_IN_PRINT if scene.is_printed else 1)
    if within is not None:
        shown &= within
    if shown.sum() <= 2 * most:  # a sample must save enough to be worth explaining
        return Points(scene, np.flatnonzero(shown), shown, groups, shape_by)
    extra = [thinned(scene.selection, most // 4), *([] if also is None else [also])]
    sample = sample_rows(fit, groups, most, scene.chosen(left_out_rows) == "show")
    rows = np.union1d(sample, np.concatenate(extra))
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
    selected = as_mask(scene.selection, len(fit.rows))[points.rows] & (not scene.is_printed)
    hover = "".join(
        f"<br>{plain(name)}: %{{{key}}}" for key, (name, _) in zip("xyz", axes, strict=False)
    )
    size = float(np.interp(np.log10(max(len(points.rows), 1)), [1.5, 3.4, 4.3], [8, 3.5, 2]))
    if scene.display.point_size:
        size = scene.display.point_size / (theme.PRINTED_PIXEL if scene.is_printed else 0.6)
    size *= 0.55 if len(axes) == 3 and not scene.is_printed else 1
    alone = len(scene.selection) == 1  # one row is enlarged, and needs the others for contrast
    is_dimmed = bool(selected.any()) and not alone
    styles = scene.styles(points.groups) if points.groups else []
    noun = "Row " if all(label.isdigit() for label in ids[:20]) else ""
    traces: list[Trace] = []
    keys: list[Trace] = []
    for part, name, marker in _parts(points):
        label = name if isinstance(name, str) else styles[name].name
        group = (
            "" if isinstance(name, str) else f"<br>{short(points.groups or '')}: {short(label, 60)}"
        )
        entry = {
            "type": "scatter3d" if len(axes) == 3 else "scatter",
            "mode": "markers",
            "name": label,
            "_remark": (suffixes or {}).get(name, "") if isinstance(name, int) else "",
            "legendgroup": points.uid(name),
            "legendrank": 1 + styles[name].rank if isinstance(name, int) else 900,
            "showlegend": in_legend and bool(label),
            **common,
        }
        # The legend would otherwise take the first point's shape, and fade with the selection.
        if entry["showlegend"] and part.any() and (points.shape_by or selected.any()):
            plain_marker = {key: it for key, it in marker.items() if not isinstance(it, np.ndarray)}
            nowhere = {key: [None] for key in "xyz"[: len(axes)]}
            keys.append(
                entry
                | nowhere
                | {"marker": {"symbol": "circle", **plain_marker, "size": 8}, "hoverinfo": "skip"}
            )
            entry = entry | {"showlegend": False}
        for chosen in (False, True):
            if not (members := part & (selected == chosen)).any():
                continue
            rows = points.rows[members]
            style = {k: v[members] if isinstance(v, np.ndarray) else v for k, v in marker.items()}
            style["size"] = size * (1 if not chosen else 2 if alone else 1.25)
            if chosen and len(axes) == 2:
                style["line"] = {"color": theme.INK, "width": 1.2}
            if "colorscale" in style:
                style["showscale"] = in_legend and not traces
            traces.append(
                {
                    **entry,
                    "uid": points.uid(name, chosen, common),
                    **{key: values[rows] for key, (_, values) in zip("xyz", axes, strict=False)},
                    "customdata": rows,
                    "meta": SELECTS_ROW,
                    "text": ids[members],
                    "hovertemplate": f"{noun}<b>%{{text}}</b>{group}{hover}<extra></extra>",
                    "marker": style,
                    "opacity": 1 if chosen else _DIMMED if is_dimmed else scene.display.opacity,
                }
            )
    traces.sort(key=lambda trace: trace["opacity"])
    return traces + keys + (_shape_key(points) if in_legend else [])


def _parts(points: Points) -> Iterator[tuple[Mask, int | str, dict[str, Any]]]:
    """Each set of points with its own legend entry: a group's code or a name, and its marker."""
    scene, rows = points.scene, points.rows
    fit, column = scene.fit, scene.colour_by
    ordinary = fit.rows.main[rows]
    shapes: dict[str, Any] = {}
    if points.shape_by:
        symbols = [*(it.own_shape for it in scene.styles(points.shape_by)), theme.SYMBOLS[-1]]
        shapes = {"symbol": np.array(symbols)[categories(fit, points.shape_by).codes[rows]]}
    if points.groups:
        codes, styles = categories(fit, points.groups).codes[rows], scene.styles(points.groups)
        for code in np.unique(codes[codes >= 0]).tolist():
            marker = {"color": styles[code].colour, "symbol": styles[code].shape, **shapes}
            yield ordinary & (codes == code), code, marker
        yield ordinary & (codes < 0), MISSING, {"color": theme.RULE, **shapes}
    elif column and (column in fit.dataset.position or column in fit.dataset.times):
        values = colour_values(fit, column)[rows]
        if (known := ordinary & ~np.isnan(values)).any():
            yield (
                known,
                "",
                {"color": values, **_colour_scale(scene, column, values[known]), **shapes},
            )
        yield ordinary & ~known, MISSING, {"color": theme.RULE, **shapes}
    else:
        yield ordinary, "Fitted rows" if fit.new else "", {"color": theme.ACCENT, **shapes}
    new = fit.rows.is_new[rows] & ~ordinary
    yield ~ordinary & ~new, "Left out", {"color": theme.MUTED, "symbol": "circle-open"}
    colour = theme.INK if column else theme.group_colour(1) if ordinary.any() else theme.ACCENT
    yield new, "New rows", {"color": colour, "symbol": "diamond"}


def _colour_scale(scene: Scene, column: str, values: Floats) -> dict[str, Any]:
    dataset, chosen = scene.fit.dataset, scene.analysis.settings.label_by
    labels = dataset.annotations.get(
        likeliest_annotation(scene.fit) if chosen is None else chosen, {}
    )
    bar = theme.colour_bar(labels.get(column) or column)
    if column in dataset.times:
        ticks = np.linspace(values.min(), values.max(), 4)
        form = "%Y-%m-%d" if np.ptp(ticks) > _THREE_DAYS else "%d %b %H:%M"
        bar |= {
            "tickvals": ticks,
            "ticktext": pd.to_datetime(ticks, unit="ms").strftime(form).tolist(),
        }
    return {
        "cmin": values.min(),
        "cmax": values.max(),
        "colorscale": theme.SEQUENTIAL,
        "colorbar": bar,
    }


def has_long_legend(fit: Fit, *columns: str | None) -> bool:
    groups = [name for name in columns if name in group_columns(fit)]
    return (
        sum(len(categories(fit, name).categories) for name in groups if name) > _MOST_GROUPS_BELOW
    )


def _shape_key(points: Points) -> list[Trace]:
    if not points.shape_by:
        return []
    key = [(it.name, it.own_shape) for it in in_order(points.scene.styles(points.shape_by))]
    if (categories(points.scene.fit, points.shape_by).codes[points.rows] < 0).any():
        key.append((MISSING, theme.SYMBOLS[-1]))
    return [
        marks.dots(
            [None],
            [None],
            {"color": theme.MUTED, "symbol": symbol},
            name=f"{points.shape_by}: {level}",
        )
        for level, symbol in key
    ]
