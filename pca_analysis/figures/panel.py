"""One plot on the paper, with its letter, title, legend and footnote."""

from dataclasses import replace

from ..data.notices import counted
from ..views import theme
from ..views.chart import Chart
from ..views.scene import Drawing
from .area import PlotArea
from .legend import make_legend
from .paper import Paper, height_of
from .space import flattened
from .traces import print_in_cells
from .writing import without_overlaps, write_labels, write_notes

_LONGEST_NAME_TWICE = 9  # times the text's size


def draw_panel(
    paper: Paper,
    drawing: Drawing,
    letter: str,
    corner: tuple[float, float],
    width: float,
    height: float | None,
    expected: str,
) -> tuple[float, str]:
    """From its top left `corner`. Gives the height taken, and what had to be left out.

    That is known only at the end, so the footnote is given room for what is `expected`.
    """
    (left, top), gap = corner, 0.7 * paper.size
    chart = _for_print(paper, drawing.chart, width)
    heading = _heading(paper, letter, chart.layout.get("title", {}).get("text", ""), corner, width)

    def footnote(left_out: str) -> str:
        text = f"{drawing.footnote} {left_out}" * paper.settings.footnotes
        return paper.wrapped(text, width, paper.small)

    room = height and height - heading - height_of(footnote(expected), paper.small) - gap * bool(
        footnote(expected)
    )
    legend = make_legend(paper, chart, width, room)
    beside = legend.width + 2 * gap if legend and legend.is_beside else 0
    below = legend.height + gap if legend and not legend.is_beside else 0
    area = PlotArea(paper, chart, width - beside)
    notes = write_notes(area)
    taken = area.fit_into(left, top - heading, room and room - below)
    area.draw_zero_lines()
    if legend and legend.is_beside:
        legend.move_to(
            left + width - legend.width, top - heading - max(taken - legend.height, 0) * 0.4
        )
        taken = max(taken, legend.height)
    elif legend:
        legend.move_to(left + (width - legend.width) / 2, top - heading - taken - gap)

    blocked = without_overlaps(area, notes)
    labels = write_labels(area, chart.labels, blocked) if chart.labels and chart.labels.names else 0
    for trace in chart.traces:
        if "texttemplate" in trace:
            print_in_cells(paper, area.main, trace)
    counts = {
        "label": labels + area.names_left_out,
        "legend line": legend.left_out if legend else 0,
    }
    left_out = " and ".join(counted(count, noun) for noun, count in counts.items() if count)
    left_out = left_out and f"There is no room for {left_out}."
    taken += heading + below
    if text := footnote(left_out):
        paper.write(text, left, top - taken - gap, size=paper.small, color=theme.MUTED)
        taken += gap + height_of(text, paper.small)
    return taken, left_out


def _for_print(paper: Paper, chart: Chart, width: float) -> Chart:
    """Flat, without hidden groups, and with numbers across for names that both axes have."""
    chart = replace(chart, traces=[it for it in chart.traces if it.get("visible") != "legendonly"])
    if "scene" in chart.layout:
        return flattened(chart)
    across, down = (chart.layout.get(key, {}) for key in ("xaxis", "yaxis"))
    names = across.get("ticktext")
    if not names or names != down.get("ticktext"):
        return chart
    longest = max(paper.width_of(name, paper.small) for name in names)
    if longest <= _LONGEST_NAME_TWICE * paper.size and len(names) * paper.size < 0.6 * width:
        return chart
    numbers = [str(at + 1) for at in range(len(names))]
    numbered = [f"{name} ({number})" for name, number in zip(names, numbers, strict=True)]
    axes = {
        "xaxis": across | {"ticktext": numbers, "_is_counter": True},
        "yaxis": down | {"ticktext": numbered},
    }
    return replace(chart, layout=chart.layout | axes)


def _heading(
    paper: Paper, letter: str, title: str, corner: tuple[float, float], width: float
) -> float:
    (left, top), size = corner, paper.size + 1
    indent = 1.5 * size * bool(letter)
    title = paper.wrapped(title, 0.88 * (width - indent), size)  # bold is wider
    for text, x in ((letter, left), (title, left + indent)):
        if text:
            paper.write(text, x, top, size=size, weight="bold")
    return height_of(title or letter, size) + 0.4 * size * bool(title or letter)
