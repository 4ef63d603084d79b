"""The keyboard, axe-core, and layouts that hold with long names and many groups."""

from itertools import combinations

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.workbench import file
from tests.studies import factors

TABS = ("Overview", "Data", "Components", "Variables", "Samples", "Groups", "Outliers", "Learn")


def crowded_table():
    frame = factors(300, 14).round(3)
    frame.columns = [
        f"Concentration of a rather long-named compound no. {j} (µg/L)" for j in range(14)
    ]
    frame["Sampling site along the river"] = np.resize(
        [f"Monitoring station number {j}" for j in range(30)], 300
    )
    return file(
        "a_very_long_file_name_from_the_laboratory_system_2026_final_v2.csv",
        frame.to_csv(index=False),
    )


def serious_findings(page):
    violations = Axe().run(page).response["violations"]
    return [
        (found["id"], found["nodes"][0]["html"][:200])
        for found in violations
        if found["impact"] in ("serious", "critical")
    ]


def test_axe_finds_nothing_serious(workbench):
    found = serious_findings(workbench.page)
    workbench.open("?example=penguins")
    for heading in ("Prepare the data", "More files", "Why do my numbers differ?"):
        workbench.unfold(heading)
    workbench.click_point("biplot", *next(iter(workbench.points("biplot").values())))
    for tab in TABS:
        found += [(tab, *finding) for finding in serious_findings(workbench.tab(tab).page)]
    found += serious_findings(workbench.tab("Overview").edit_figure("biplot").page)
    assert found == []


def test_the_keyboard_is_enough(workbench):
    page = workbench.page

    def tab_to(text):
        for _ in range(80):
            page.keyboard.press("Tab")
            if page.locator("button:focus", has_text=text).count():
                return
        pytest.fail(f"Tab never reaches {text}")

    def press(*keys):
        for key in keys:
            page.keyboard.press(key)
            workbench.settle()

    tab_to("Iris flowers")
    press("Enter")
    tab_to("Standardise")
    press("Enter", "ArrowDown", "Enter")
    assert "centred" in workbench.finding
    expect(workbench.control("set:scaling").locator("button")).to_be_focused()
    press("Tab", "ArrowUp", "Enter")
    expect(page.locator("#finding")).to_contain_text("Three components")
    tab_to("Outliers")
    press("Enter")
    expect(page.locator('[data-tab="outliers"]')).to_be_focused()
    workbench.card("outlier-tables").locator('[row-index="0"] [col-id="c0"]').focus()
    press("Enter")
    tab_to("Exclude and refit")
    press("Enter")
    assert workbench.finding.startswith("149 rows")


@pytest.mark.parametrize("size", [(1280, 720), (1920, 1080), (820, 1180)], ids=str)
def test_long_names_and_thirty_groups_fit(workbench, size):
    page = workbench.page
    page.set_viewport_size({"width": size[0], "height": size[1]})
    workbench.upload(crowded_table())
    for tab in TABS:
        workbench.tab(tab)
        assert page.evaluate("document.documentElement.scrollWidth") <= size[0], tab
        for graph in page.locator(
            ".card.figure:not(:has(.refusal:not(:empty))) .js-plotly-plot"
        ).all():
            area = graph.evaluate("(g) => g._fullLayout._size")
            is_identity = graph.evaluate("(g) => !!g.closest('[data-view=component-correlations]')")
            assert min(area["w"], area["h"]) > (90 if is_identity else 180), tab
            boxes = graph.locator(".annotation-text").evaluate_all(
                "(t) => t.map((e) => e.getBoundingClientRect())"
            )
            for a, b in combinations(boxes, 2):
                across = min(a["right"], b["right"]) - max(a["left"], b["left"])
                down = min(a["bottom"], b["bottom"]) - max(a["top"], b["top"])
                assert min(across, down) < 3, tab


def test_the_first_screen_holds_the_findings_and_two_whole_plots(workbench):
    frame = factors(140, 9, strengths=(3, 3, 2)).assign(site=np.resize(list("ABCDEFG"), 140), lab=1)
    frame.iloc[0, :9], frame.iloc[5, 2] = 200, None
    workbench.page.set_viewport_size({"width": 1366, "height": 768})
    workbench.upload(file("sites.csv", frame.to_csv(index=False)))
    assert workbench.page.locator(".notice").count() >= 3
    expect(workbench.page.locator("#findings")).to_contain_text("rises with")
    for name in ("scree", "biplot"):
        box = workbench.card(name).bounding_box()
        assert box["y"] + box["height"] <= 768
    workbench.click("Dismiss the notes")
    assert (
        workbench.page.locator(".notice.info").count()
        == 0
        < workbench.page.locator(".notice").count()
    )
