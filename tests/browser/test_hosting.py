"""What a hosted page promises: privacy, limits and recovery."""

import re
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.workbench import Workbench, file
from tests.servers import running_server
from tests.studies import TABLE_B, factors, with_column

TABS = ("Data", "Components", "Variables", "Samples", "Groups", "Outliers", "Learn", "Overview")
MARKUP = "<img src=//example.invalid/x onerror=alert(1)>"
# A server whose first job stands still until it is cancelled, so that no test depends on speed.
HELD = """
import time
import app
from pca_workbench.components.server import jobs

hear, jobs._MOMENT = jobs._Job.hear, 0

def hold(job, task, fraction):
    jobs._Job.hear = hear
    while True:
        hear(job, "Standing still", fraction)
        time.sleep(0.02)

jobs._Job.hear = hold
app.main()
"""
WAITING_FOR_CANCEL = (sys.executable, "-c", HELD)


def stored(server):
    return list((server.data_dir / "uploads").glob("*"))


def test_markup_stays_text_and_nothing_leaves_the_machine(workbench):
    names = ["<b>a</b>", "b.c $x^2$", '"%{x}\n2020-01"']
    text = with_column(TABLE_B, "<i>g</i>", ["<a href=/x>u</a>", "$v$"] * 3)
    text = text.replace("a,b,c", ",".join(names)).replace("s1", MARKUP)
    workbench.upload(file(f"{MARKUP[:4]}>.csv", text))
    expect(workbench.page.locator("#file-name")).to_have_text("<img>.csv")
    for tab in TABS:
        workbench.tab(tab)
        rendered = "img[src*=invalid], b:text-is('a'), i:text-is('g'), a[href='/x']"
        assert workbench.page.locator(rendered).count() == 0
        assert workbench.page.locator('.modebar-btn[data-title*="hare"]').count() == 0
    for shown in ("<b>a</b>", "b.c $x^2$", "%{x} 2020-01", "<a href=/x>u</a>", "<i>g</i>"):
        expect(workbench.card("biplot")).to_contain_text(shown)
    workbench.click_point("biplot", *next(iter(workbench.points("biplot").values())))
    expect(workbench.page.locator("#selection")).to_contain_text(MARKUP)
    assert workbench.tab("Variables").grid("variable-tables")[0]["variable"] == "<b>a</b>"
    assert workbench.page.url == workbench.url


def test_two_tabs_hold_two_analyses_and_another_browser_sees_neither(workbench, context, browser):
    workbench.upload(file("b.csv", TABLE_B))
    second = Workbench(context.new_page(), workbench.url).open()
    second.upload(file("more.csv", TABLE_B + "s7,3,3,3\n"))
    workbench.page.reload()
    assert (workbench.settle().finding[:6], second.finding[:6]) == ("6 rows", "7 rows")
    with browser.new_context() as elsewhere:
        stranger = Workbench(elsewhere.new_page(), workbench.url).open()
        stranger.page.evaluate(
            "(state) => pca.send({kind: 'restore', state})", workbench.page.evaluate("pca.state")
        )
        assert "another browser" in stranger.settle().alert
        assert stranger.page.locator("#finding").count() == 0


def test_a_bad_setting_in_a_link_is_refused(workbench):
    assert "no scaling named 'odd'" in workbench.open("?example=iris&scaling=odd").alert


def test_limit_expiry_and_deletion(page):
    with running_server(PCA_MAX_UPLOAD_MB=0.01) as server:
        workbench = Workbench(page, server.url).open().upload(file("b.csv", TABLE_B))
        workbench.upload(file("large.csv", "1,2\n" * 5000))
        expect(page.locator("#problem")).to_contain_text("limit of 0.01 MB")
        expect(page.locator("#file-name")).to_have_text("b.csv")

        stored(server)[0].unlink()  # as expiry does
        assert "no longer on the server" in workbench.tab("Samples").alert
        assert page.locator("[data-view]").count() == 0

        workbench.upload(file("b.csv", TABLE_B))
        page.once("dialog", lambda dialog: dialog.accept())
        workbench.click("Delete my data")
        expect(page.locator(".drop-zone")).to_be_visible()
        assert stored(server) == []


def test_a_full_quota_is_explained(page, problems):
    with running_server(PCA_DISK_QUOTA_MB=0.01) as server:
        Workbench(page, server.url).open().upload(file("large.csv", "1,2\n" * 5000))
        expect(page.locator("#problem")).to_contain_text("used up")
    assert "507" in problems.pop()


def test_a_restart_marks_the_plots_stale_then_carries_on(page, problems, tmp_path):
    with running_server(tmp_path) as server:
        workbench = Workbench(page, server.url).open().upload(file("b.csv", TABLE_B))
        server.kill()
        workbench.type("set:components", 3)
        expect(page.locator("#problem")).to_contain_text("may be out of date")
        expect(page.locator("#cards")).to_have_css("opacity", "0.3")
    with running_server(tmp_path, port=server.port):
        expect(page.locator("#finding")).to_contain_text("Three components")
        expect(page.locator("#problem")).to_be_hidden()
        assert len(workbench.settle().traces("scree")[0]["y"]) == 3
        page.reload()
        assert "Three components" in workbench.settle().finding
    assert any("ERR_CONNECTION" in problem for problem in problems)
    problems.clear()


def test_one_card_that_cannot_be_drawn_leaves_the_rest(workbench):
    workbench.upload(file("two.csv", "x,y\n1,2\n4,1\n3,7\n9,8\n"))
    expect(workbench.card("scores-3d")).to_contain_text("have only 2")
    assert len(workbench.points("biplot")) == 4


@pytest.fixture
def slow_table():
    return file("slow.csv", factors(1500, 900).round(2).to_csv(index=False))


def test_long_work_shows_progress_and_can_be_cancelled(workbench, slow_table):
    page = workbench.upload(slow_table).tab("Components").page
    page.get_by_role("button", name="Resample the rows").click()
    expect(page.locator("#progress progress[value]")).to_be_visible()
    page.get_by_role("button", name="Cancel").first.click()
    expect(workbench.card("bootstrap")).to_contain_text("cancelled")
    expect(page.locator("#progress")).to_be_hidden()


def cancel_held_job(page):
    expect(page.locator("#progress")).to_contain_text("Standing still")
    page.get_by_role("button", name="Cancel").first.click()
    expect(page.locator("#alert")).to_contain_text("cancelled")


def test_cancelling_a_reload_loses_no_setting(page, tmp_path):
    with running_server(tmp_path) as server:
        workbench = Workbench(page, server.url).open().upload(file("b.csv", TABLE_B))
        finding = workbench.choose("set:method", "Singular values (SVD)").finding
    with running_server(tmp_path, port=server.port, command=WAITING_FOR_CANCEL):
        page.reload()
        cancel_held_job(page)
        workbench.settle()
        expect(page.get_by_role("button", name="Try again")).to_be_visible()
        page.reload()
        assert workbench.settle().finding == finding
        expect(workbench.control("set:method")).to_contain_text("Singular values")


def test_cancelling_after_a_reconnection_keeps_the_upload(page, tmp_path):
    with running_server(tmp_path) as server:
        workbench = Workbench(page, server.url).open().upload(file("b.csv", TABLE_B))
        finding = workbench.finding
    with running_server(tmp_path, port=server.port, command=WAITING_FOR_CANCEL):
        page.evaluate("pca.redraw()")
        cancel_held_job(page)
        assert workbench.settle().click("Try again").finding == finding
        assert len(stored(server)) == 1


def test_an_expired_file_gets_its_settings_back_and_a_refused_one_goes(page):
    with running_server() as server:
        workbench = Workbench(page, server.url).open().upload(file("b.csv", TABLE_B))
        finding = workbench.choose("set:scaling", "Centre only").finding
        stored(server)[0].unlink()  # as expiry does
        assert workbench.tab("Samples").upload(file("b.csv", TABLE_B)).finding == finding
        for _ in range(3):
            assert (
                "no column of numbers" in workbench.upload(file("w.csv", "a,b\nx,y\nz,w\n")).alert
            )
        assert len(stored(server)) == 2


def test_deleting_clears_the_other_tabs(workbench, context):
    workbench.upload(file("b.csv", TABLE_B))
    other = Workbench(context.new_page(), workbench.url).open().upload(file("c.csv", TABLE_B))
    workbench.page.once("dialog", lambda dialog: dialog.accept())
    workbench.click("Delete my data")
    expect(other.page.locator(".drop-zone")).to_be_visible()


def test_an_expired_sign_in_is_named_and_loses_nothing(workbench, problems):
    page, downloads, is_signed_in = workbench.page, [], []
    workbench.upload(file("b.csv", TABLE_B))
    page.on("download", lambda download: downloads.append(download))
    sign_in_page = {"content_type": "text/html", "body": "<h1>Sign in</h1>"}
    page.route(
        re.compile(r"_dash-update|download\?|health"),
        lambda route: route.continue_() if is_signed_in else route.fulfill(**sign_in_page),
    )
    page.evaluate("pca.actions.download('export=.xlsx')")
    expect(page.locator("#problem")).to_contain_text("Sign in again")
    page.evaluate("pca.send({kind: 'set', changes: {components: 3}})")
    is_signed_in.append(True)
    expect(page.locator("#finding")).to_contain_text("Three components")
    assert downloads == []
    workbench.settle()
    problems.clear()  # Dash logs each answer that it was denied


def test_a_full_disk_is_named_when_an_export_meets_it(page, problems):
    limited = (
        "import resource, app; resource.setrlimit(resource.RLIMIT_FSIZE, (9000, 9000)); app.main()"
    )
    with running_server(command=(sys.executable, "-B", "-c", limited)) as server:
        Workbench(page, server.url).open("?example=wine")
        page.evaluate("pca.actions.download('export=.xlsx')")
        expect(page.locator("#problem")).to_contain_text("disk is full")
    problems.clear()
