"""The real page in Chromium: opening a file, changing a control, and the largest tables."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import cycle
from pathlib import Path
from typing import Any

from components.tabs import TABS
from tests.browser.workbench import Workbench
from tests.servers import running_server

from .browsing import NotDrawn, browser, choose_file, open_tab, send_edit, start_screen
from .inputs import table_file
from .measuring import (
    MEGABYTE,
    METHOD,
    Contender,
    Options,
    Run,
    Shape,
    Skipped,
    race,
    relative_error,
    resident_megabytes,
)
from .reporting import Row, agreement, at_least, at_most, duration, table
from .scorepilot import running_scorepilot, upload_and_fit

PEER_COMPONENTS = 3  # the fewest that the Overview's plots need
OVERVIEW_CARDS = 5

# Each change goes back and forth between two values.
CHANGES: dict[str, list[dict[str, Any]]] = {
    "components": [{"kind": "set", "changes": {"components": k}} for k in (3, 4)],
    "axes": [{"kind": "option", "card": "biplot", "changes": {"y": j}} for j in (2, 1)],
    "colour": [{"kind": "set", "changes": {"colour_by": name}} for name in ("batch", "group")],
}


def page(options: Options) -> Iterator[str]:
    shapes = (options.shape(200_000, 50), options.shape(100, 20_000))
    with ExitStack() as stack:
        chromium, server = stack.enter_context(browser()), stack.enter_context(running_server())
        ours = partial(_overview, chromium, server.url)
        sides: dict[str, Callable[[Path], Run]] = {"ours": ours}
        try:
            peer = stack.enter_context(running_scorepilot())
            sides["theirs"] = partial(upload_and_fit, peer, components=PEER_COMPONENTS)
        except Skipped as reason:
            yield f"The peer is skipped: {reason}."
        for side in sides.values():
            side(table_file(Shape(150, 12)))
        rows = [_opening(shape, sides) for shape in shapes if options.wants(str(shape))]
        yield (
            "From choosing the file until all five cards are drawn in Chromium "
            f"{chromium.version}, with an empty browser cache, against ScorePilot's upload and fit "
            f"calls alone, for {PEER_COMPONENTS} components. {METHOD} The warm-up is a small file."
        )
        yield table(rows)


def redraw(options: Options) -> Iterator[str]:
    shapes = (options.shape(200_000, 50), options.shape(150, 50))
    rows = []
    with browser() as chromium, running_server() as server, ExitStack() as stack:
        pages = [stack.enter_context(start_screen(chromium, server.url)) for _ in shapes]
        for workbench, shape in zip(pages, shapes, strict=True):
            choose_file(workbench, table_file(shape))
        for name in filter(options.wants, CHANGES):
            many, few = race(
                {"many": _changing(pages[0], name), "few": _changing(pages[1], name)}
            ).values()
            rows.append(
                {
                    "Change": name,
                    f"{shapes[0].rows:,} rows": duration(many.seconds),
                    f"{shapes[1].rows:,} rows": duration(few.seconds),
                    "Ratio": at_most(many.seconds / few.seconds, 3),
                }
            )
    yield f"From a control's new value until the Overview is redrawn, with 50 variables. {METHOD}"
    yield table(rows)


def large(options: Options) -> Iterator[str]:
    shapes = (options.shape(2_500_000, 50), options.shape(100, 50_000))
    with browser() as chromium:
        rows = [_every_tab(chromium, shape) for shape in shapes if options.wants(str(shape))]
    yield (
        "One visit to every tab, on a new server with the default limits. Memory is the server's "
        "resident peak, less its idle size, over the size of the numbers at 8 bytes each."
    )
    yield table(rows)


def _opening(shape: Shape, sides: dict[str, Callable[[Path], Run]]) -> Row:
    path = table_file(shape)
    runs = race({name: partial(side, path) for name, side in sides.items()}, warm=True)
    ours = runs["ours"]
    row = {"CSV": _described(shape), "Ours": duration(ours.seconds)}
    if theirs := runs.get("theirs"):
        row |= {
            "ScorePilot": duration(theirs.seconds),
            "Eigenvalues": agreement(relative_error(ours.answer, theirs.answer), 1e-4),
            "Speed-up": at_least(theirs.seconds / ours.seconds, 5),
        }
    return row


def _overview(chromium: Any, url: str, path: Path) -> Run:
    """Answers with the heights of the scree plot's first bars."""
    with start_screen(chromium, url) as workbench:
        run = _all_drawn(workbench, choose_file(workbench, path))
        bars = [trace["y"] for trace in workbench.traces("scree") if trace["type"] == "bar"]
    return Run(run.seconds, [height for part in bars for height in part][:PEER_COMPONENTS])


def _changing(workbench: Workbench, name: str) -> Contender:
    edits = cycle(CHANGES[name])

    def change() -> Run:
        before = workbench.traces("scree"), workbench.traces("biplot")
        run = _all_drawn(workbench, send_edit(workbench, next(edits)))
        if before == (workbench.traces("scree"), workbench.traces("biplot")):
            raise NotDrawn(f"a change of {name} left the plots as they were")
        return run

    return change


def _all_drawn(workbench: Workbench, run: Run) -> Run:
    if run.answer or workbench.page.locator(".card .js-plotly-plot").count() != OVERVIEW_CARDS:
        raise NotDrawn(f"the Overview is incomplete. {' '.join(run.answer)}")
    return run


def _every_tab(chromium: Any, shape: Shape) -> Row:
    path = table_file(shape)
    row, declined = {"CSV": _described(shape)}, []
    with running_server() as server, start_screen(chromium, server.url) as workbench:
        idle = resident_megabytes(server.process.pid)
        try:
            for name, tab in TABS.items():
                is_first = name == "overview"
                run = choose_file(workbench, path) if is_first else open_tab(workbench, name)
                row[tab.title] = duration(run.seconds)
                declined += [f"{tab.title}: {reason}" for reason in run.answer]
        except NotDrawn as failure:
            return row | {"Declined": f"**failed**: {failure}"}
        peak = resident_megabytes(server.process.pid, peak=True)
    return row | {
        "Idle, numbers, peak": f"{idle:,.0f}, {shape.megabytes:,.0f}, {peak:,.0f} MB",
        "Memory": at_most((peak - idle) / shape.megabytes, 3),
        "Declined": " ".join(declined),
    }


def _described(shape: Shape) -> str:
    return f"{shape} ({table_file(shape).stat().st_size / MEGABYTE:,.0f} MB)"
