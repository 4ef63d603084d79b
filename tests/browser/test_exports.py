import re
import zipfile
from xml.etree import ElementTree

import pandas as pd
from PIL import Image
from playwright.sync_api import expect
from pytest import approx

from tests.browser.workbench import file
from tests.studies import TABLE_B, factors


def texts_of(path):
    return [text.text for text in ElementTree.parse(path).findall(".//{*}text")]


def test_the_editor_styles_a_figure_and_the_page_keeps_the_style(workbench):
    page = workbench.open("?example=penguins").page
    workbench.card("biplot").locator(".legend .traces", has_text="Chinstrap").click()
    page.wait_for_timeout(400)  # plotly waits to see whether it is a double click
    workbench.settle().edit_figure("biplot").click("One column").type(
        "option:biplot:title", "Birds"
    )
    gentoo = f"style:{b'Species:Gentoo'.hex()}"
    workbench.type(f"{gentoo}:group_names", "Papua").click("Move Papua earlier")
    workbench.click("Colour of Papua").page.locator("#colour-input").fill("#aa0000")
    expect(page).to_have_url(re.compile("aa0000"))
    preview = workbench.settle().page.locator("#editor-preview img")
    svg = workbench.save_figure("SVG")
    texts = texts_of(svg)
    assert texts.index("Papua") < texts.index("Adelie") and "Birds" in texts
    assert "Chinstrap" not in texts and "#aa0000" in svg.read_text()
    with Image.open(workbench.save_figure("TIFF")) as tiff:
        assert tiff.width == 1004
        shape = preview.evaluate("(image) => image.naturalHeight / image.naturalWidth")
        assert shape == approx(tiff.height / tiff.width, abs=0.002)
    link = page.url.removeprefix(workbench.url)
    workbench.open().open(link)
    colours = workbench.graph("scores-3d").evaluate(
        "(g) => g.data.map((t) => [t.name, t.marker.color])"
    )
    assert ["Papua", "#aa0000"] in colours


def test_the_3d_plot_is_saved_from_its_angle_and_all_plots_as_a_zip(workbench):
    workbench.upload(file("t.csv", factors(30, 4).to_csv(index=False)))
    first = workbench.edit_figure("scores-3d").save_figure("SVG").read_bytes()
    box = workbench.click("Done").cloud().bounding_box()
    workbench.page.mouse.move(box["x"] + 200, box["y"] + 200)
    workbench.page.mouse.down()
    workbench.page.mouse.move(box["x"] + 300, box["y"] + 230, steps=5)
    workbench.page.mouse.up()
    assert workbench.settle().edit_figure("scores-3d").save_figure("SVG").read_bytes() != first
    workbench.choose("option:editor:with", "Scree plot")
    assert {"a", "b", "Eigenvalue"} <= set(texts_of(workbench.save_figure("SVG")))
    every = workbench.download(workbench.page.get_by_role("button", name="Every plot"))
    assert {"scree.pdf", "influence.pdf"} <= set(zipfile.ZipFile(every.path()).namelist())


def test_the_selected_rows_are_handed_over_with_their_scores(workbench):
    workbench.upload(file("b.csv", TABLE_B)).tab("Samples").type("ids:list", "S2, s5")
    saved = pd.read_parquet(workbench.export("Only the selected rows (.parquet)").path())
    assert saved[["id", "a"]].to_numpy().tolist() == [["s2", 4], ["s5", 8]]


def test_a_project_restores_the_analysis(workbench):
    workbench.upload(file("b.csv", TABLE_B)).choose("set:scaling", "Pareto")
    workbench.click_point("biplot", *workbench.points("biplot")["s1"]).click("Exclude and refit")
    before = workbench.finding, workbench.points("biplot")
    project = workbench.export("Project")
    workbench.click("PCA Workbench").upload(
        file(project.suggested_filename, project.path().read_bytes())
    )
    assert before[0].startswith("5 rows")
    assert (workbench.finding, workbench.points("biplot")) == before


def test_a_saved_model_scores_new_rows(workbench):
    model = workbench.upload(file("b.csv", TABLE_B)).export("Model").path().read_bytes()
    workbench.upload(file("b_model.json", model)).upload(file("new.csv", "c,b,a\n5,5,6\n9,1,30\n"))
    assert workbench.finding.startswith("A saved model of 6 rows")
    assert workbench.points("influence") == {
        "1": approx([0.022336, 0.016388], abs=1e-6),
        "2": approx([31.066900, 46.064412], abs=1e-6),
    }
    (alarm,) = workbench.grid("outlier-tables")
    assert alarm["row"] == "2"
    for tab in ("Overview", "Data", "Components", "Variables", "Samples", "Learn"):
        assert "unexpectedly" not in workbench.tab(tab).page.locator("main").inner_text()
