"""Finds and starts Chromium, and watches a page for what must never happen in one."""

import shutil
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

VIEWPORT = {"width": 1280, "height": 720}


class NoChromium(Exception):
    pass


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        if not path and not Path(playwright.chromium.executable_path).exists():
            raise NoChromium("no Chromium on PATH, and Playwright has none: run `make chromium`")
        browser = playwright.chromium.launch(executable_path=path)
        try:
            yield browser
        finally:
            browser.close()


def watch(context):
    """A list that gathers the errors of every page, and requests that leave a page's origin."""
    problems = []

    def on_console(message):
        if message.type == "error":
            problems.append(f"console: {message.text} ({message.location['url']})")

    def on_request(request):
        target = urlsplit(request.url)
        if target.scheme in ("data", "blob"):
            return
        if request.is_navigation_request():  # tests open their own servers and saved reports
            is_ours = target.scheme == "file" or target.hostname in ("127.0.0.1", "localhost")
        else:
            is_ours = target[:2] == urlsplit(request.frame.url)[:2]
        if not is_ours:
            problems.append(f"outside request: {request.url}")

    context.on("console", on_console)
    context.on("weberror", lambda error: problems.append(f"page error: {error.error}"))
    context.on("request", on_request)
    return problems
