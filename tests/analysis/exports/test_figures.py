"""Sizes and text are read back from the saved files themselves."""

import zipfile
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pdfplumber
import pytest
from PIL import Image
from pytest import approx

import pca_workbench as pw
from pca_analysis.examples import DATA
from pca_analysis.views import wanted_views
from pca_workbench import cli
from tests.analysis.exports.studies import HOSTILE_NAMES
from tests.studies import factors

MM = 72 / 25.4
NAMES = [
    f"Dissolved {it} in the topsoil (mg/kg)" for it in ("iron", "zinc", "copper", "lead", "tin")
]


def sites(n=60, count=3):
    groups = [f"Sampling station {row % count + 1} upstream" for row in range(n)]
    return factors(n, 5).set_axis(NAMES, axis=1).assign(Site=groups)


def page_of(path):
    with pdfplumber.open(path) as pdf:
        (page,) = pdf.pages
        assert not page.images and page.chars
        return page


def texts_of(path):
    """The file's lines of text, in the order in which they were written."""
    return [it.text for it in ElementTree.parse(path).iter("{http://www.w3.org/2000/svg}text")]


def assert_legible(page):
    letters = [it for it in page.chars if it["text"].strip()]
    level = [it for it in letters if it["upright"] and not it["matrix"][1]]
    assert min(it["size"] for it in level) >= 5.99
    boxes = np.array([[it["x0"], it["top"], it["x1"], it["bottom"]] for it in letters])
    assert (boxes[:, :2] >= 0).all() and (boxes[:, 2:] <= [page.width, page.height]).all()
    middles = np.array([[it["x0"] + it["x1"], it["top"] + it["bottom"]] for it in level]) / 2
    apart = np.abs(middles[:, None] - middles) + 99 * np.eye(len(level))[:, :, None]
    assert not (apart < [1.2, 4]).all(axis=2).any()


@pytest.mark.filterwarnings("ignore:There is no room")
@pytest.mark.parametrize(("size", "n", "count"), [("85x70", 8, 2), ("170", 300, 25)])
def test_every_plot_has_its_size_and_legible_text(size, n, count, tmp_path):
    result = pw.fit(sites(n, count), clusters=2, transform="snv")
    for name in wanted_views(result.study):
        result.save(tmp_path / "plot.pdf", plot=name, size=size, select=[1, 2])
        page = page_of(tmp_path / "plot.pdf")
        assert [page.width, page.height][: len(size.split("x"))] == approx(
            [MM * float(it) for it in size.split("x")]
        )
        assert_legible(page)
        assert "…" not in page.extract_text(), name
    assert b"/Type3" not in (tmp_path / "plot.pdf").read_bytes()


@pytest.mark.parametrize("name", ["biplot", "variable-correlations", "strongest-variables"])
def test_long_names_are_whole(name, tmp_path):
    pw.fit(sites()).save(tmp_path / "plot.svg", plot=name, size=85)
    assert [it for it in NAMES if it not in " ".join(texts_of(tmp_path / "plot.svg"))] == []


def test_labels_that_find_no_room_are_owned_up_to(tmp_path):
    result = pw.fit(sites(140).rename(index="the sample numbered {}".format))
    with pytest.warns(UserWarning, match=r"no room for \d+ labels"):
        caption = result.save(tmp_path / "plot.pdf", plot="score-plot", size="85x70", labels="all")
    assert "no room for" in caption
    assert "no room for" in page_of(tmp_path / "plot.pdf").extract_text()
    assert_legible(page_of(tmp_path / "plot.pdf"))


@pytest.mark.parametrize("extension", [".png", ".tiff"])
def test_a_picture_has_its_pixels_and_records_its_resolution(extension, tmp_path):
    pw.fit(sites()).save(tmp_path / f"plot{extension}", size=(85, 70), dpi=200)
    with Image.open(tmp_path / f"plot{extension}") as image:
        assert (image.size, image.mode) == ((669, 551), "RGB")
        assert image.info["dpi"] == approx((200, 200), abs=0.01)
        assert image.getpixel((0, 0)) == (255, 255, 255) and len(image.getcolors(10**6)) > 100


def test_a_groups_style_is_the_same_on_paper_and_screen(tmp_path):
    first, last = "Sampling station 1 upstream", "Sampling station 3 upstream"
    style = {
        "group_names": {last: "Outfall"},
        "group_colours": {last: "red"},
        "group_order": [last],
    }
    pw.fit(sites(), **style).save(tmp_path / "study.pca")
    result = pw.load(tmp_path / "study.pca")
    for name in ("biplot", "scores-3d", "control-charts"):
        shown = min(
            (it for it in result.plot(name).data if it.showlegend and it.legendrank),
            key=lambda it: it.legendrank,
        )
        assert (shown.name, shown.marker.color) == ("Outfall", "#ff0000")
        result.save(tmp_path / "plot.svg", plot=name, title="Soils", x_title="Along")
        texts = texts_of(tmp_path / "plot.svg")
        assert texts.index("Outfall") < texts.index(first) and {"Soils", "Along"} <= set(texts)
        assert "#ff0000" in (tmp_path / "plot.svg").read_text(encoding="utf-8")
    with pytest.raises(pw.InputError, match="no group named 'Outfal'"):
        pw.fit(sites(), group_colours={"Outfal": "red"})


def test_the_grey_palette_differs_in_lightness_and_shape():
    traces = [
        it
        for it in pw.fit(sites(), palette="greyscale").plot("score-plot").data
        if it.meta == "rows"
    ]
    greys = [
        Image.new("RGB", (1, 1), it.marker.color).convert("L").getpixel((0, 0)) for it in traces
    ]
    assert min(abs(a - b) for a, b in combinations(greys, 2)) > 60
    assert len({it.marker.symbol for it in traces}) == 3


def test_the_legend_neither_borrows_shapes_nor_fades():
    result = pw.fit(DATA / "penguins.csv")
    figure = result.plot("biplot", shape="Sex", select=["P001", "P002"])
    keys = [it for it in figure.data if it.showlegend and it.name in ("Adelie", "Gentoo")]
    assert [(it.marker.symbol, it.opacity) for it in keys] == [("circle", None)] * 2


def test_a_selection_is_labelled_but_not_ringed(tmp_path):
    result = pw.fit(DATA / "penguins.csv")
    result.save(tmp_path / "plain.svg", plot="score-plot")
    result.save(tmp_path / "chosen.svg", plot="score-plot", select=["P001", "P002"], labels="none")
    assert (tmp_path / "plain.svg").read_bytes() == (tmp_path / "chosen.svg").read_bytes()
    result.save(tmp_path / "found.svg", plot="biplot", find="P001, p153", label_with="Island")
    assert {"Torgersen", "Biscoe"} <= set(texts_of(tmp_path / "found.svg"))


def test_small_groups_get_hulls_and_hotellings_ellipse_is_the_limit():
    result = pw.fit(sites(8, 2), components=2)
    traces = {it.name: it for it in result.plot("score-plot", hotelling="show").data}
    assert "Convex hull" in traces and "95% data ellipse" not in traces
    ring = traces["95% Hotelling T²"]
    t_squared = np.square([ring.x, ring.y]).T @ (1 / result.variance["eigenvalue"])
    assert t_squared == approx(result.table("diagnostics")["t_squared_limit"].iloc[0])


def test_rows_are_joined_and_coloured_by_their_time(tmp_path):
    days = pd.Timestamp("2024-03-01") + pd.to_timedelta([3, 0, 2, 1, 5, 4], "D")
    result = pw.fit(factors(6, 3).assign(day=days))
    (path,) = [
        it for it in result.plot("score-plot", join="day").data if it.mode == "lines+markers"
    ]
    assert path.x == approx(result.scores["PC1"].iloc[days.argsort()].tolist())
    result.save(
        tmp_path / "plot.svg", plot="score-plot", colour_by="day", join="day", labels="none"
    )
    assert "2024-03-06" in texts_of(tmp_path / "plot.svg")


def test_users_text_stays_text(tmp_path):
    names = [*HOSTILE_NAMES[:5], "$x^2$ _\x07"]
    pw.fit(factors(30, 6).set_axis(names, axis=1)).save(
        tmp_path / "plot.svg", plot="strongest-variables", size=400
    )
    assert {"$x^2$ _", HOSTILE_NAMES[3]} <= set(texts_of(tmp_path / "plot.svg"))


def test_the_command_line_writes_panels_and_a_zip(tmp_path, capsys):
    out = ["--out", str(tmp_path / "figure.svg"), "--out", str(tmp_path / "some.zip")]
    cli.main(
        ["run", str(DATA / "iris.csv"), "--plot", "scree,associations", "--font-size", "9", *out]
    )
    assert {"a", "b", "* Adjusted p below 0.05."} <= set(texts_of(tmp_path / "figure.svg"))
    assert "(b) Metadata and components." in capsys.readouterr().err
    with zipfile.ZipFile(tmp_path / "some.zip") as archive:
        assert archive.namelist() == ["scree.pdf", "associations.pdf", "captions.txt"]
    with pytest.raises(pw.InputError, match="no room for the plot"):
        pw.fit(sites()).save(tmp_path / "plot.pdf", size=(40, 30), font_size=30)
    assert not (tmp_path / "plot.pdf").exists()


def test_a_zoom_leaves_out_the_names_of_limits_beyond_it(tmp_path):
    result = pw.fit(DATA / "process.csv")
    result.save(tmp_path / "whole.svg", plot="influence")
    result.save(tmp_path / "zoomed.svg", plot="influence", zoom="0,0.5,0,0.1")
    assert "95% limit" in texts_of(tmp_path / "whole.svg")
    assert "95% limit" not in texts_of(tmp_path / "zoomed.svg")


def test_four_panels_fit_a_slide(tmp_path):
    plots, out = "scree,biplot,score-plot,associations", str(tmp_path / "slide.svg")
    cli.main(
        ["run", str(DATA / "penguins.csv"), "--plot", plots, "--size", "254x143", "--out", out]
    )
    assert set("abcd") <= set(texts_of(tmp_path / "slide.svg"))


def test_a_figure_has_its_whole_legend_and_says_if_it_is_a_sample(tmp_path):
    pw.fit(sites(30_000, 30)).save(tmp_path / "plot.svg")
    text = " ".join(texts_of(tmp_path / "plot.svg"))
    assert "of 30,000 rows" in text and "station 30 upstream" in text
