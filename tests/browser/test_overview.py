"""The main job: a table in, five plots out, and the controls that change them."""

import numpy as np
from playwright.sync_api import expect
from pytest import approx

from tests.browser.workbench import file
from tests.studies import B_EIGENVALUES, TABLE_B

FIVE = ["scree", "biplot", "scores-3d", "variable-correlations", "component-correlations"]


def eigenvalues(workbench):
    return [y for trace in workbench.traces("scree") if trace["type"] == "bar" for y in trace["y"]]


def test_a_dropped_workbook_gives_five_plots_by_family(workbench, shared_files):
    content = list((shared_files / "1.2 data.xlsx").read_bytes())
    transfer = workbench.page.evaluate_handle(
        """(bytes) => { const t = new DataTransfer();
        t.items.add(new File([new Uint8Array(bytes)], "1.2 data.xlsx")); return t; }""",
        content,
    )
    workbench.page.locator(".drop-zone").dispatch_event("drop", {"dataTransfer": transfer})
    workbench.settle()
    assert workbench.finding.endswith("Two components hold 89.7% of the variance.")
    cards = workbench.page.locator("[data-view]").evaluate_all(
        "(c) => c.map((e) => e.dataset.view)"
    )
    assert cards == FIVE
    assert eigenvalues(workbench)[:3] == approx([4.50218058, 1.77420306, 0.28306214])
    for plot in ("biplot", "scores-3d"):
        assert [t["name"] for t in workbench.traces(plot) if t["meta"] == "rows"] == ["0", "1", "2"]
    variances = np.var(list(workbench.points("scores-3d").values()), axis=0, ddof=1)
    assert variances == approx([4.50218058, 1.77420306, 0.28306214])
    assert workbench.traces(FIVE[3])[0]["z"][0][1] == approx(0.90374603 / 1.1594299 / 1.1330812)
    assert np.array(workbench.traces(FIVE[4])[0]["z"]) == approx(np.eye(7), abs=1e-9)


def test_controls_and_a_click_on_the_scree_plot(workbench):
    workbench.upload(file("b.csv", TABLE_B))
    assert eigenvalues(workbench) == approx(B_EIGENVALUES, abs=1e-6)
    workbench.click_point("scree", 3, 0.05)
    assert "Three components hold 100.0%" in workbench.finding
    expect(workbench.control("set:components").locator("input")).to_have_value("3")
    workbench.click("Decrease value")
    assert "Two components" in workbench.finding
    workbench.choose("option:biplot:y", "PC3")
    assert np.var([y for _, y in workbench.points("biplot").values()], ddof=1) == approx(
        0.088345, abs=1e-6
    )
    workbench.choose("set:colour_by", "a")
    assert workbench.traces("biplot")[0]["colour"] == [2, 4, 5, 7, 8, 10]
    workbench.choose("set:scaling", "Centre only")
    assert eigenvalues(workbench) == approx(
        np.array([15.785122, 3.646697, 0.624679]) * 59 / 50, abs=1e-5
    )


def test_two_quick_edits_both_count(workbench):
    workbench.upload(file("b.csv", TABLE_B))
    workbench.page.evaluate(
        """() => { pca.send({kind: "set", changes: {scaling: "center"}});
        setTimeout(() => pca.send({kind: "set", changes: {components: 1}}), 5); }"""
    )
    assert "centred. One component holds" in workbench.settle().finding


def test_bad_input_is_explained_and_the_result_stays(workbench):
    workbench.upload(file("b.csv", TABLE_B))
    for content, words in [
        ("", "empty"),
        ("a,b\n1,2\n", "only 1 row"),
        ("a,b\nx,y\nz,w\nq,r\n", "no column of numbers"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "picture"),
    ]:
        assert words in workbench.upload(file("bad.csv", content)).alert
    assert "from 1 to 3" in workbench.type("set:components", 7).alert
    expect(workbench.control("set:components").locator("input")).to_have_value("2")
    expect(workbench.page.locator("#file-name")).to_have_text("b.csv")
    assert eigenvalues(workbench) == approx(B_EIGENVALUES, abs=1e-6)


def test_the_same_file_loads_again(workbench, tmp_path):
    path = tmp_path / "b.csv"
    path.write_text(TABLE_B)
    workbench.upload(path)
    path.write_text(TABLE_B + "s7,3,3,3\n")
    assert workbench.upload(path).finding.startswith("7 rows")


def test_zoom_camera_and_selection_survive_a_change_of_option(workbench):
    workbench.click("Italian wines", exact=False)
    workbench.lasso("biplot", [(2, -1), (4.5, -1), (4.5, 3), (2, 3)])
    selected = workbench.page.locator("#selection strong").inner_text()
    workbench.card("biplot").get_by_text("More options").click()  # which takes room from the plot
    workbench.card("biplot").locator('[data-title="Zoom in"]').click()
    cloud = workbench.cloud()
    cloud.hover()
    workbench.page.mouse.down()
    box = cloud.bounding_box()
    workbench.page.mouse.move(
        box["x"] + box["width"] / 2 + 90, box["y"] + box["height"] / 2, steps=5
    )
    workbench.page.mouse.up()
    workbench.settle()

    def view():
        zoom = workbench.graph("biplot").evaluate("(g) => g._fullLayout.xaxis.range")
        return [
            *zoom,
            *cloud.evaluate("(g) => Object.values(g._fullLayout.scene._scene.getCamera().eye)"),
        ]

    before = view()
    assert before[1] - before[0] < 7
    assert before[2:] != approx([1.15, -1.65, 0.7], abs=0.1)
    workbench.choose("option:biplot:outline", "Hulls").choose("option:scores-3d:z", "PC4")
    assert view() == approx(before, rel=0.1)
    assert workbench.page.locator("#selection strong").inner_text() == selected


def test_a_number_off_its_step_is_refused_by_name(workbench):
    assert "'2.5' will not do" in workbench.open("?example=wine").type("set:components", 2.5).alert
