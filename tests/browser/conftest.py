import os

import pytest

from tests.browser.chromium import VIEWPORT, NoChromium, chromium, watch
from tests.browser.workbench import Workbench
from tests.servers import running_server


@pytest.fixture(scope="session")
def server():
    """The base URL, ending in a slash, of a dashboard with the default settings."""
    with running_server() as running:
        yield running.url


@pytest.fixture(scope="session")
def browser():
    try:
        with chromium() as launched:
            yield launched
    except NoChromium as reason:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(reason))


@pytest.fixture
def context(browser):
    with browser.new_context(viewport=VIEWPORT) as fresh:
        yield fresh


@pytest.fixture
def problems(context):
    """What went wrong in the page. A test that provokes an error asserts it, then clears this."""
    found = watch(context)
    yield found
    assert found == []


@pytest.fixture
def page(context, problems):
    return context.new_page()


@pytest.fixture
def workbench(page, server):
    """The start screen."""
    return Workbench(page, server).open()
