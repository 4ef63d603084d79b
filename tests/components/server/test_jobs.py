from concurrent.futures import ThreadPoolExecutor

import pytest

from components.server import jobs
from components.server.cache import CACHE, ResultCache
from tests.components.server.bare_app import released
from tests.servers import wait_until

QUEUED = "Waiting for other computations to finish"


class Browser:
    def __init__(self, app, pool):
        self.client, self.pool, self.names = app.server.test_client(), pool, []
        self.client.get("/")

    def start(self, tab, name, **options):
        query = {"tab": tab, "name": name, **options}
        self.names.append(name)
        return self.pool.submit(lambda: self.client.get("/work", query_string=query).json)

    def progress(self, tab):
        return self.client.get(f"/progress?tab={tab}").json

    def await_task(self, tab, task):
        wait_until(lambda: self.progress(tab).get("task") == task)


@pytest.fixture
def browser(app, monkeypatch):
    monkeypatch.setenv("PCA_HEAVY_JOBS", "1")
    monkeypatch.setattr(jobs, "_MOMENT", 0.05)
    released.clear()
    monkeypatch.setattr(CACHE, "__dict__", vars(ResultCache()))
    with ThreadPoolExecutor(4) as pool:
        browser = Browser(app, pool)
        yield browser
        released.update(browser.names)


def test_light_work_touches_no_disk(client, data_dir):
    released.add("done")
    assert client.get("/work?tab=a&name=done").json == {"value": "done"}
    assert client.get("/progress?tab=a").json == {}
    assert not data_dir.exists()


@pytest.mark.parametrize("tab", ["", "../a", "a*", "a" * 65])
def test_a_bad_tab_id_is_refused(client, tab):
    for method, path in [("GET", "/progress"), ("POST", "/cancel"), ("GET", "/work")]:
        response = client.open(path, method=method, query_string={"tab": tab, "name": "x"})
        assert response.status_code == 400


def test_heavy_work_takes_turns_and_light_work_passes(browser, data_dir):
    first = browser.start("a", "first")
    wait_until(lambda: jobs._queue)
    assert browser.progress("a") == {"task": "Working on first", "fraction": 0.25}
    second = browser.start("b", "second")
    browser.await_task("b", QUEUED)
    released.add("light")
    assert browser.start("c", "light").result(30) == {"value": "light"}
    released.add("first")
    browser.await_task("b", "Working on second")
    released.add("second")
    assert [first.result(30), second.result(30)] == [{"value": "first"}, {"value": "second"}]
    assert browser.progress("b") == {} and list((data_dir / "jobs").iterdir()) == []


def test_cancel_ends_what_that_tab_of_that_browser_has_running(app, browser):
    running = browser.start("a", "running")
    wait_until(lambda: jobs._queue)
    queued = browser.start("b", "queued")
    browser.await_task("b", QUEUED)
    stranger = app.server.test_client()
    assert stranger.get("/progress?tab=a").json == {}
    stranger.post("/cancel?tab=a")
    browser.client.post("/cancel?tab=b")
    assert "cancelled" in queued.result(30)["error"]
    later = browser.start("b", "later")
    browser.await_task("b", QUEUED)
    assert not running.done()
    browser.client.post("/cancel?tab=a")
    assert "cancelled" in running.result(30)["error"]
    released.add("later")
    assert later.result(30) == {"value": "later"}


def test_a_tab_takes_over_shared_work_that_another_cancelled(browser):
    first = browser.start("a", "common", shared="yes")
    browser.await_task("a", "Working on common")
    second = browser.start("b", "common", shared="yes")
    browser.await_task("b", jobs.WAITING)
    browser.client.post("/cancel?tab=a")
    assert "cancelled" in first.result(30)["error"]
    browser.await_task("b", "Working on common")
    released.add("common")
    assert second.result(30) == {"value": "common"}


def test_a_job_gives_up_its_turn_while_it_waits_for_a_queued_jobs_result(browser):
    holder = browser.start("a", "first", then="common")
    wait_until(lambda: jobs._queue)
    browser.start("b", "common", shared="yes")
    browser.await_task("b", QUEUED)
    released.add("first")
    browser.await_task("b", "Working on common")
    released.add("common")
    assert holder.result(30) == {"value": "first"}


def test_slow_jobs_cannot_take_every_thread(browser, monkeypatch):
    monkeypatch.setattr(jobs, "MAX_SLOW_JOBS", 1)
    browser.start("a", "first")
    browser.await_task("a", "Working on first")
    assert "too busy" in browser.start("b", "second").result(30)["error"]
