import base64
import xml.etree.ElementTree as ElementTree

import pytest
from PIL import Image
from pytest import approx

from tests.browser.workbench import file
from tests.studies import TABLE_B, factors


@pytest.mark.parametrize(
    ("query", "card", "shape", "least"),
    [
        ("?example=iris", "biplot", "path", 150),
        ("?example=iris", "variable-correlations", "rect", 16),
        ("?example=penguins&tab=data", "missing-cells", "rect", 400),
    ],
)
def test_an_svg_is_all_vectors(workbench, query, card, shape, least):
    svg = ElementTree.parse(workbench.open(query).save_figure(card, "Save SVG", width=85)).getroot()
    assert svg.get("width") == "85mm"
    assert svg.findall(".//{*}image") == []
    assert len(svg.findall(f".//{{*}}{shape}")) >= least


def test_a_png_has_the_chosen_size_and_resolution(workbench):
    workbench.open("?example=iris")
    with Image.open(
        workbench.save_figure("scores-3d", "Save PNG", width=127, height=102, dpi=200)
    ) as png:
        assert png.size == approx((1000, 803), abs=2)
        assert png.info["dpi"] == approx((200, 200), abs=0.1)
        assert len(png.convert("RGB").getcolors(1 << 24)) > 500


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


def test_a_saved_figure_has_its_whole_legend_and_says_if_it_is_a_sample(workbench):
    frame = factors(6000, 4).assign(site=[f"site {row % 30}" for row in range(6000)])
    workbench.upload(file("sites.csv", frame.to_csv(index=False)))
    workbench.page.goto(
        "data:image/svg+xml;base64,"
        + base64.b64encode(workbench.save_figure("biplot", "Save SVG").read_bytes()).decode()
    )
    page = workbench.page
    assert "of 6,000 rows" in page.locator(".gtitle").text_content()
    last, legend = page.locator(".legendtext").last, page.locator(".legend .bg")
    assert last.text_content() == "site 29"
    assert last.bounding_box()["y"] < legend.bounding_box()["y"] + legend.bounding_box()["height"]
