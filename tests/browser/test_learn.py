import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from playwright.sync_api import expect

from pca_analysis.examples import EXAMPLES
from tests.browser.workbench import Workbench

WAFERS = np.array(
    [
        [7, 4, 6, 8, 8, 7, 5, 9, 7, 8],
        [4, 1, 3, 6, 5, 2, 3, 5, 4, 2],
        [3, 8, 5, 1, 7, 9, 3, 8, 5, 2],
    ]
).T
_CELLS = "(t) => [...t.tBodies[0].rows].map((r) => [...r.cells].slice(1).map((c) => c.textContent))"


@pytest.fixture
def bench(page, server):
    return Workbench(page, server)


def lesson(bench, example, name, more=""):
    return bench.open(f"?example={example}&tab=learn&learn.lesson={name}{more}")


def numbers(bench, place=0):
    rows = bench.card("learn").locator("table").nth(place).evaluate(_CELLS)
    return np.array([[float(cell.replace("−", "-") or "nan") for cell in row] for row in rows])


def readings(bench):
    return bench.page.locator("#learn-readouts strong")


def slider(bench):
    return bench.card("learn").get_by_role("slider")


def test_the_steps_give_the_handbooks_numbers_for_the_wafers(bench):
    """NIST/SEMATECH e-Handbook, section 6.5.5.2."""
    Z = (WAFERS - WAFERS.mean(axis=0)) / WAFERS.std(axis=0, ddof=1)
    lesson(bench, "wafers", "steps")
    assert numbers(bench).tolist() == WAFERS.tolist()
    fraction = bench.card("learn").locator('.formula [data-mml-node="mfrac"]')
    expect(bench.card("learn").locator(".formula svg").first).to_be_visible()
    expect(fraction).to_have_count(0)
    assert numbers(bench.click("Next"))[:, 0].tolist() == [6.9, 3.5, 5.1]
    expect(fraction).to_have_count(2)  # each step typesets its own formula
    assert numbers(bench.click("Next")) == pytest.approx(Z, abs=1e-4)
    assert numbers(bench.click("Next")) == pytest.approx(np.corrcoef(WAFERS.T), abs=1e-4)
    assert numbers(bench.click("Next"))[:, 0].round(3).tolist() == [1.769, 0.927, 0.304]
    first = numbers(bench, 1)[:, 0]
    assert first.round(2).tolist() == [0.64, 0.69, -0.34]
    bench.click("Next").choose("option:learn:row", "W02")
    assert numbers(bench)[-1, -1] == pytest.approx(Z[1] @ first, abs=1e-3)
    assert numbers(bench.click("Next"))[1, 0].round(2) == 0.91
    assert numbers(bench.click("Next"))[:, -1].tolist() == [0.8662, 0.8420, 0.9876]
    factors = Z @ numbers(bench.click("Next"))
    assert factors.var(axis=0, ddof=1) == pytest.approx([1, 1, 1], abs=1e-3)
    assert numbers(bench.click("Next")) == pytest.approx(np.vstack([factors, [1, 1, 1]]), abs=1e-3)
    series, *_, low, high = bench.traces("learn-control-chart")
    assert series["x"] == list(range(1, 11))
    assert series["y"] == pytest.approx(factors[:, 0], abs=1e-3)
    assert (low["y"], high["y"]) == ([-3, -3], [3, 3])
    expect(bench.page.get_by_role("button", name="Next")).to_be_disabled()

    bench.click("3 What is preserved")
    assert numbers(bench, 0).ravel().tolist() == [3, 3]
    assert numbers(bench, 1).ravel().round(3).tolist() == [0.499, 0.499]
    assert numbers(bench, 3).tolist() == np.eye(3).tolist()
    assert numbers(bench, 4).round(3).tolist() == np.diag([1.769, 0.927, 0.304]).tolist()


def test_a_link_survives_back_and_reload(bench, page):
    lesson(bench, "wafers", "steps", "&learn.step=communalities")
    point = page.locator("#learn-intro h2")
    page.get_by_role("button", name="Previous").press("Enter")
    expect(point).to_contain_text("Loadings")
    bench.settle()
    page.keyboard.press("Enter")  # the button keeps the focus
    expect(point).to_contain_text("A score")
    bench.settle().click("5 Compression")
    slider(bench).press("ArrowLeft")
    page.wait_for_url("**learn.k=1*")
    page.reload()
    expect(readings(bench).first).to_have_text("59.0%")
    for earlier in ("A score", "Loadings", "communality"):
        bench.settle()
        page.go_back()
        expect(point).to_contain_text(earlier)
    assert page.url.endswith(
        "?example=wafers&tab=learn&learn.lesson=steps&learn.step=communalities"
    )


def test_the_line_follows_the_hand_while_the_server_is_silent(bench, page):
    r = np.corrcoef(WAFERS.T)[0, 1]
    lesson(bench, "wafers", "idea")
    held = []
    page.route("**/_dash-update-component*", lambda route: held.append(route))
    page.get_by_role("button", name="Turn to PC1").click()
    expect(readings(bench)).to_have_text([f"{1 + r:.4f}", f"{1 - r:.4f}", "2.0000"])
    box = slider(bench).bounding_box()
    page.mouse.click(box["x"] + box["width"] - 1, box["y"] + box["height"] / 2)
    expect(slider(bench)).to_have_value("180")
    expect(readings(bench).first).to_have_text("1.0000")
    page.wait_for_timeout(400)
    assert held
    page.unroute("**/_dash-update-component*")
    page.wait_for_url("**learn.angle=180")
    feet = bench.settle().traces("learn-cloud")[-1]
    assert feet["y"] == [0] * 10
    expect(slider(bench)).to_have_value("180")


def test_a_late_answer_does_not_move_the_slider(bench, page):
    lesson(bench, "wine", "compression")
    held = []

    def hold_the_sheet(route):
        if "learn-motion" in route.request.post_data:
            held.append(route)
        else:
            route.continue_()

    page.route("**/_dash-update-component*", hold_the_sheet)
    bench.control("option:learn:row").locator(".dash-dropdown").click()
    with page.expect_request(lambda request: "learn-motion" in (request.post_data or "")):
        page.get_by_role("option", name="W002", exact=True).click()
    slider(bench).press("End")
    expect(readings(bench).first).to_have_text("100.0%")
    held[0].continue_()
    expect(bench.card("learn-row")).to_contain_text("W002")
    own, copy = bench.settle().traces("learn-row")
    assert copy["x"] == pytest.approx(own["x"])
    expect(slider(bench)).to_have_value("13")


def test_a_unit_moves_one_fit_and_the_figure_can_be_saved(bench, page):
    lesson(bench, "wine", "scaling")
    expect(readings(bench)).to_have_text(["99.81%", "36.20%"])
    slider(bench).press("Home")
    expect(readings(bench).first).not_to_have_text("99.81%")
    expect(readings(bench).last).to_have_text("36.20%")
    saved = bench.download(page.get_by_role("button", name="Save First eigenvector of the corr"))
    assert "Flavanoids" in saved.path().read_text()


def test_the_digits_are_rebuilt_exactly_from_all_components(bench):
    pictures = lesson(bench, "digits", "eigenfaces").card("learn").locator("figure")
    expect(pictures).to_have_count(2 + 5 + 10)
    expect(pictures.nth(2)).to_contain_text("zero")
    difference = """([a, b]) => {
      const levels = (figure) => {
        const canvas = new OffscreenCanvas(8, 8).getContext("2d");
        canvas.drawImage(figure.querySelector("img"), 0, 0);
        return canvas.getImageData(0, 0, 8, 8).data;
      };
      const other = levels(b);
      return Math.max(...levels(a).map((level, at) => Math.abs(level - other[at])));
    }"""
    assert pictures.evaluate_all(difference) > 20
    slider(bench).press("End")
    expect(pictures.nth(1)).to_have_text("Rebuilt from 61")
    bench.settle()
    assert pictures.evaluate_all(difference) <= 1


def test_a_row_of_pictures_is_saved_as_one(bench):
    card = lesson(bench, "digits", "eigenfaces", "&learn.row=1").card("learn")
    saved = bench.download(card.get_by_role("button", name="Save A picture and its copy"))
    first = np.asarray(Image.open(saved.path()).convert("L"))[54:504:60, 54:504:60]
    digit = pd.read_csv(EXAMPLES["digits"].source.path).select_dtypes("number").iloc[0]
    np.testing.assert_allclose(first.ravel(), digit * 255 / 16, atol=1)


def test_a_plain_table_is_told_its_picture_size(bench):
    lesson(bench, "digits", "eigenfaces", "&image_size=null")
    expect(bench.card("learn")).to_contain_text("Choose their size")
    bench.choose("set:image_size", "4 × 16")
    picture = bench.card("learn").locator("img").first
    assert picture.evaluate("(image) => [image.naturalWidth, image.naturalHeight]") == [4, 16]


def test_neighbours_in_a_zip_come_from_the_same_folder(bench, tmp_path):
    random = np.random.default_rng(0)
    with zipfile.ZipFile(tmp_path / "faces.zip", "w") as archive:
        for person in ("a", "b", "c", "d"):
            face = random.uniform(40, 200, (28, 23))
            for shot in range(6):
                file = io.BytesIO()
                levels = face + random.normal(0, 8, face.shape)
                Image.fromarray(levels.astype(np.uint8)).save(file, "PNG")
                archive.writestr(f"{person}/{shot}.png", file.getvalue())
    bench.open().upload(tmp_path / "faces.zip").tab("Learn").click("6 Eigenfaces")
    bench.choose("option:learn:row", "c/0.png")
    captions = bench.card("learn").locator("figcaption").all_inner_texts()
    assert sorted(captions[2:7]) == [f"c/{shot}.png" for shot in range(1, 6)]
    picture = bench.card("learn").locator("img").last
    assert picture.evaluate("(image) => [image.naturalWidth, image.naturalHeight]") == [23, 28]
    assert "?" not in bench.page.url
