import re

import pandas as pd
from playwright.sync_api import expect
from pytest import approx

from tests.browser.workbench import file
from tests.studies import TABLE_B, factors


def highlighted(workbench, card):
    rows = [trace for trace in workbench.traces(card) if trace["meta"] == "rows"]
    return {label for trace in rows if trace["opacity"] == 1 for label in trace["text"]}


def test_a_lasso_is_shared_by_every_plot_and_table(workbench):
    workbench.upload(file("b.csv", TABLE_B))
    right = {label for label, (x, _) in workbench.points("biplot").items() if x > 0}
    assert right == {"s4", "s5", "s6"}
    workbench.lasso("biplot", [(0.2, -1.4), (1.9, -1.4), (1.9, 1.4), (0.2, 1.4)])
    assert highlighted(workbench, "biplot") == highlighted(workbench, "scores-3d") == right
    assert highlighted(workbench.tab("Outliers"), "influence") == right
    assert highlighted(workbench.tab("Samples"), "score-matrix") == right
    assert {line["id"] for line in workbench.grid("row-tables")[:3]} == right
    expect(workbench.card("row-tables").locator('.selected-row [col-id="c0"]')).to_have_count(3)
    (bars,) = workbench.traces("selection-profile")
    assert bars["x"][0] == approx((25 - 11) / 3 / 8.4**0.5)
    assert highlighted(workbench.click("Clear"), "score-plot") == set()


def test_exclude_project_and_undo(workbench):
    workbench.upload(file("b.csv", TABLE_B)).tab("Samples")
    workbench.card("row-tables").get_by_role("gridcell", name="s2").click()
    workbench.settle().click("Exclude and refit")
    assert "s2" not in workbench.points("score-plot")
    assert workbench.points("score-plot")["s3"][0] == approx(-0.848315, abs=1e-6)
    assert "s2" in workbench.choose("option:score-plot:left-out", "Projected").points("score-plot")
    assert workbench.click("Undo").finding.startswith("6 rows")


def test_a_lasso_takes_the_rows_that_are_not_drawn(workbench):
    frame = factors(9000, 5).round(3)
    frame.iloc[:3000] += 40
    workbench.upload(file("many.csv", frame.to_csv(index=False))).tab("Samples")
    expect(workbench.card("score-plot")).to_contain_text("of 9,000 rows")
    workbench.lasso("score-plot", [(1.2, -1), (4.3, -1), (4.3, 1), (1.2, 1)])
    scores = pd.read_csv(workbench.export("Scores").path())
    inside = scores["PC1"].between(1.2, 4.3) & scores["PC2"].between(-1, 1)
    assert inside.sum() > len(workbench.points("score-plot")) > 0
    count = workbench.page.locator("#selection strong").inner_text().split()[0]
    assert int(count.replace(",", "")) == approx(inside.sum(), abs=10)


def test_a_lasso_along_a_time_axis(workbench):
    workbench.open("?example=process&tab=outliers&control-charts.along=Time")
    corners = [
        ("2024-03-07 21:15", 0.1),
        ("2024-03-07 23:15", 0.1),
        ("2024-03-07 23:15", 12),
        ("2024-03-07 21:15", 12),
    ]
    workbench.lasso("control-charts", corners)
    chosen = sorted(highlighted(workbench, "influence"))
    assert (chosen[0], chosen[-1], len(chosen)) == ("2024-03-07 21:20", "2024-03-07 23:10", 12)


def test_a_group_hidden_in_the_legend_is_neither_lassoed_nor_passed_on(workbench):
    workbench.open("?example=penguins&tab=samples")
    graph, hidden = (
        workbench.graph("score-plot"),
        "(g) => g._fullData.filter((t) => t.visible !== true).length",
    )
    graph.locator(".legend .traces", has_text="Chinstrap").locator(".legendtoggle").click()
    expect(graph.locator(".scatterlayer .point")).to_have_count(342 - 68)
    workbench.lasso("score-plot", [(-3, -2.3), (4, -2.3), (4, 2.9), (-3, 2.9)])
    assert workbench.page.locator("#selection strong").inner_text() == f"{342 - 68} rows selected"
    assert graph.evaluate(hidden) > 0
    workbench.click("Clear").choose("set:colour_by", "Island")
    assert graph.evaluate(hidden) == 0


def test_a_click_keeps_a_table_s_order(workbench):
    card = workbench.open("?example=wine&tab=outliers").card("outlier-tables")
    card.get_by_role("columnheader", name="Q", exact=True).click()
    before = workbench.settle().grid("outlier-tables")
    values = [float(line["Q"]) for line in before]
    assert values == sorted(values)
    card.locator('.ag-row[row-index="2"] [col-id="c1"]').click()
    expect(card.locator(".selected-row").first).to_have_attribute("row-index", "2")
    assert workbench.settle().grid("outlier-tables") == before


def test_a_row_without_scores_is_not_explained_by_another(workbench):
    workbench.open("?example=penguins&tab=samples")
    workbench.card("row-tables").get_by_role("gridcell", name="P004").click()
    workbench.settle().click("Is it odd?")
    expect(workbench.card("row-causes")).to_contain_text("P004 has no scores")


def test_turning_the_cloud_selects_nothing_but_a_click_does(workbench):
    workbench.open("?example=digits&rows=1.2.3")
    graph, mouse = workbench.cloud(), workbench.page.mouse
    graph.evaluate("(graph) => graph.scrollIntoView({block: 'center'})")
    box = graph.bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    eye = "(graph) => graph._fullLayout.scene._scene.getCamera().eye"

    def point_at_a_row():
        for step in range(40):
            mouse.move(x - 60 + 3 * step, y - 40)
            workbench.page.wait_for_timeout(100)
            if graph.locator(".hovertext").count():
                return
        raise AssertionError("No row is under the pointer.")

    before = graph.evaluate(eye)
    point_at_a_row()
    mouse.down()
    workbench.page.wait_for_timeout(300)
    mouse.move(x + 150, y, steps=6)
    mouse.up()
    assert workbench.settle().page.locator("#selection strong").inner_text() == "3 rows selected"
    turned = graph.evaluate(eye)
    assert turned != approx(before, abs=0.1)
    point_at_a_row()
    mouse.down()
    workbench.page.wait_for_timeout(300)
    mouse.up()
    expect(workbench.page.locator("#selection strong")).to_have_text(re.compile(r"D\d+ selected"))
    assert workbench.settle() and graph.evaluate(eye) == approx(turned, abs=0.05)


def test_shift_adds_alt_takes_away_and_a_selection_becomes_a_group(workbench):
    page, points = workbench.page, workbench.upload(file("b.csv", TABLE_B)).points("biplot")
    workbench.click_point("biplot", *points["s1"])
    page.keyboard.down("Shift")
    workbench.lasso("biplot", [(0.2, -1.4), (1.9, -1.4), (1.9, 1.4), (0.2, 1.4)])
    page.keyboard.up("Shift")
    page.keyboard.down("Alt")
    workbench.click_point("biplot", *points["s6"])
    page.keyboard.up("Alt")
    assert highlighted(workbench, "biplot") == {"s1", "s4", "s5"}
    assert highlighted(workbench.click("Undo"), "biplot") == {"s1", "s4", "s5", "s6"}
    workbench.click("Save as a group").tab("Groups")
    expect(workbench.card("group-boxes")).to_contain_text("Group 1 (n = 4)")
    expect(workbench.card("group-boxes")).to_contain_text("get no test")
