"""A legend with whole names, beside the plot or under it."""

from dataclasses import dataclass

from matplotlib.legend import Legend

from ..views.chart import Chart
from .paper import Paper, height_of
from .traces import legend_key

_KEY, _GUTTER, _LEADING = 1.5, 1.1, 0.3  # times the text's size
_SHARE_BESIDE, _SHARE_BELOW = 0.3, 0.45


@dataclass(frozen=True)
class PlacedLegend:
    artist: Legend
    is_beside: bool
    width: float
    height: float
    left_out: int

    def move_to(self, left: float, top: float) -> None:
        self.artist.set_bbox_to_anchor((left / 72, top / 72), self.artist.figure.transFigure)


def make_legend(
    paper: Paper, chart: Chart, width: float, height: float | None
) -> PlacedLegend | None:
    """For a panel of this size. Entries that would crowd out the plot are left out, last first."""
    listed = [it for it in chart.traces if it.get("name") and it.get("showlegend", True)]
    listed.sort(key=lambda trace: trace.get("legendrank", 1000))
    if not listed or (wanted := paper.settings.legend) == "none":
        return None
    names, size = [trace["name"] + trace.get("_remark", "") for trace in listed], paper.small
    title = chart.layout.get("legend", {}).get("title", {}).get("text", "")

    def arranged(room: float, most_columns: int) -> tuple[list[str], int, float]:
        """The names as wrapped, in the number of columns that takes least height, and that."""
        options = []
        for columns in range(1, max(1, min(most_columns, len(names), int(room / (4 * size)))) + 1):
            each = (room - (columns - 1) * _GUTTER * size) / columns - _KEY * size
            words_fit = (
                max(paper.width_of(word, size) for name in names for word in name.split() or [""])
                <= each
            )
            if words_fit or columns == 1:
                texts, rows = (
                    [paper.wrapped(name, each, size) for name in names],
                    -(-len(names) // columns),
                )
                depths = [height_of(text, size) + _LEADING * size for text in texts]
                tallest = max(sum(depths[at : at + rows]) for at in range(0, len(names), rows))
                options.append((texts, columns, tallest + 1.6 * size * bool(title)))
        return min(options, key=lambda option: round(option[2]))

    side = _SHARE_BESIDE * width
    beside, below = arranged(side, 1), arranged(width, 8)
    if height and beside[2] > height:
        beside = arranged(side := _SHARE_BELOW * width, 3)
    is_beside = wanted == "right" or (
        wanted == "auto"
        and width > 45 * size
        and beside[2] <= (height or 0.6 * width)
        and bool(title)
    )
    (texts, columns, needed), room = (beside, side) if is_beside else (below, width)
    most = float("inf") if height is None else height * (1 if is_beside else _SHARE_BELOW)
    count = (
        len(texts)
        if needed <= most
        else max(1, int(len(texts) * most / needed) // columns) * columns
    )
    artist = paper.figure.legend(
        [legend_key(paper, trace) for trace in listed[:count]],
        texts[:count],
        title=paper.wrapped(title, room, size) or None,
        title_fontproperties={"size": size, "weight": "bold"},
        ncols=columns,
        loc="upper left",
        alignment="left",
        frameon=False,
        fontsize=size,
        borderpad=0,
        borderaxespad=0,
        handlelength=_KEY - 0.4,
        handletextpad=0.4,
        columnspacing=_GUTTER,
        labelspacing=_LEADING + 0.1,
    )
    return PlacedLegend(
        artist, is_beside, *paper.box([artist]).size, len(texts) - len(texts[:count])
    )
