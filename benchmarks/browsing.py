"""Acts in the real page, each timed inside it until everything is drawn."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from tests.browser.chromium import VIEWPORT, NoChromium, chromium
from tests.browser.workbench import Workbench

from .measuring import Run, Skipped

_STOPWATCH = Path(__file__).with_name("stopwatch.js").read_text().strip().removesuffix(";")
_SEND = "(edit) => { dispatchEvent(new Event('pca-act')); dash_clientside.pca.send(edit); }"
_PATIENCE = 600


class NotDrawn(Exception):
    """The page showed an error, or took too long."""


@contextmanager
def browser() -> Iterator[Any]:
    try:
        with chromium() as running:
            yield running
    except NoChromium as reason:
        raise Skipped(reason) from None


@contextmanager
def start_screen(running: Any, url: str) -> Iterator[Workbench]:
    """A new visitor, who has nothing in the browser's cache."""
    with running.new_context(viewport=VIEWPORT) as context:
        yield Workbench(context.new_page(), url).open()


def choose_file(workbench: Workbench, path: Path, cap: float = _PATIENCE) -> Run:
    chooser = workbench.page.locator("#upload-input")
    return _until_drawn(workbench, lambda: chooser.set_input_files(path), cap)


def open_tab(workbench: Workbench, name: str, cap: float = _PATIENCE) -> Run:
    return _until_drawn(workbench, workbench.page.locator(f'#tabs [data-tab="{name}"]').click, cap)


def send_edit(workbench: Workbench, edit: dict[str, Any]) -> Run:
    """As a control does, once it has its new value."""
    return _until_drawn(workbench, lambda: workbench.page.evaluate(_SEND, edit), _PATIENCE)


def _until_drawn(workbench: Workbench, act: Callable[[], object], cap: float) -> Run:
    """The answer is the reasons of the cards that declined to draw."""
    page = workbench.page
    page.evaluate(_STOPWATCH, cap)
    act()
    outcome = page.evaluate("window.stopwatch")
    if outcome["isLate"]:
        page.evaluate("dash_clientside.pca.actions.cancel()")
        raise NotDrawn(f"cancelled after {cap:g} s")
    if outcome["problem"]:
        raise NotDrawn(outcome["problem"])
    return Run(outcome["seconds"], outcome["refusals"])
