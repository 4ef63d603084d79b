import base64
import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from pca_analysis.data.dataset import Source
from pca_analysis.data.settings import Settings
from pca_analysis.examples import EXAMPLES
from pca_analysis.lessons import LESSONS, SLIDER_KEYS
from pca_analysis.lessons.numerals import from_logarithm, numeral
from pca_analysis.lessons.steps import STEPS
from pca_analysis.study import model_file
from pca_analysis.study.pipeline import Inputs, run
from pca_analysis.views.scene import Scene
from pca_core.errors import InputError

SHEETS = [("steps", step) for step in STEPS] + [(n, None) for n in LESSONS if n != "steps"]
SETTINGS = [
    {},
    *({"scaling": name} for name in ("center", "pareto", "range", "robust", "uncentered")),
    {"method": "robust"},
    {"method": "robust", "convention": "factominer"},
    {"roles": [["w", "weight"]], "scaling": "center"},
    {"column_weights": [["a", 4]]},
    {"convention": "factominer", "scaling": "center"},
    {"convention": "sklearn"},
    {"convention": "spss", "flip": [1], "rotation": "promax", "components": 2},
    {"exclude": [1, 2]},
]


def saved(frame, folder, **options):
    frame.to_csv(folder / "table.csv", **{"index": False, **options})
    return Inputs(Source(folder / "table.csv", "table.csv"))


def teach(inputs, lesson, changes=None, **given):
    study = run(inputs, Settings().changed(changes or {}))
    return LESSONS[lesson].draw(Scene(study.analysis, study.settings.display, given=given))


def number(text):
    return float(text.replace("−", "-").rstrip("%"))


def cells(matrix):
    return np.array([[number(cell) for cell in row[1:]] for row in matrix.rows])


def grey_levels(address):
    return np.asarray(Image.open(io.BytesIO(base64.b64decode(address.partition(",")[2]))))


@pytest.fixture(scope="module")
def frame():
    random = np.random.default_rng(1)
    values = random.normal(size=(60, 4)) @ random.normal(size=(4, 4)) + 3
    return pd.DataFrame(values, columns=list("abcd")).assign(w=random.uniform(1, 4, 60))


@pytest.fixture(scope="module")
def inputs(frame, tmp_path_factory):
    return saved(frame, tmp_path_factory.mktemp("lessons"))


@pytest.mark.parametrize("changes", SETTINGS, ids=str)
def test_every_claim_holds_under_every_setting(inputs, changes):
    changes = {"variables": list("abcd"), "image_size": [2, 2], **changes}
    sheets = {step or n: teach(inputs, n, changes, step=step) for n, step in SHEETS}
    assert {sheet.slider.key for sheet in sheets.values() if sheet.slider} == set(SLIDER_KEYS)

    eigenvalues, vectors = cells(sheets["eigen"].blocks[0])[:, 0], cells(sheets["eigen"].blocks[1])
    matrix = cells(sheets["matrix"].blocks[0])
    close = {"abs": 5e-4 * max(1, eigenvalues[0])}
    assert np.linalg.eigvalsh(matrix)[::-1] == pytest.approx(eigenvalues, **close)

    trace, determinant, flip, angles, scores, routes = (
        check.numbers for check in sheets["preserved"].blocks
    )
    assert trace.rows[0][1] == trace.rows[1][1]
    assert determinant.rows[0][1] == determinant.rows[1][1]
    assert cells(flip)[:, 0] == pytest.approx(cells(flip)[:, 1] * [-1, -1, 1])
    assert cells(angles) == pytest.approx(np.eye(3))
    assert cells(scores) == pytest.approx(np.diag(eigenvalues[:3]), abs=1e-4)
    assert cells(routes) == pytest.approx(np.tile(eigenvalues[:3, None], 2), abs=1e-4)

    first_score = cells(sheets["scaled"].blocks[0])[2] @ vectors[:, 0]
    third_fitted = 3 + len(changes.get("exclude", []))
    written = teach(inputs, "steps", changes, step="score", row=third_fitted).blocks[0]
    assert number(written.rows[-1][-1]) == pytest.approx(first_score, abs=3e-3)
    factors = cells(sheets["factor-scores"].blocks[0])
    assert factors[2, 0] == pytest.approx(first_score / eigenvalues[0] ** 0.5, abs=3e-3)
    assert factors[-1].tolist() == [1, 1, 1]

    for stop in sheets["compression"].slider.frames:
        assert stop.readings[1] == stop.readings[2]
    assert stop.readings == ["100.0%", "0.0000", "0.0000", "0.0000"]


def test_the_best_line_is_the_first_component_of_the_pair(inputs, frame):
    slider = teach(inputs, "idea", {"scaling": "center"}, x=1, y=3).slider
    least, most = np.linalg.eigvalsh(frame[["a", "c"]].cov())
    readings = np.array([[number(text) for text in stop.readings] for stop in slider.frames])
    best = slider.shortcut[1]
    assert readings[best] == pytest.approx([most, least, most + least], abs=1e-4)
    assert readings[:, 0].max() == readings[best, 0]
    assert readings[0, :2] == pytest.approx([frame.a.var(), frame.c.var()], abs=1e-4)


def test_a_unit_moves_only_the_covariance_fit(inputs, frame):
    for stop in teach(inputs, "scaling", {"variables": list("abcd")}, variable=2).slider.frames:
        changed = frame[list("abcd")].assign(b=frame.b * 10.0**stop.value)
        spectra = [np.linalg.eigvalsh(matrix) for matrix in (changed.cov(), changed.corr())]
        shares = [100 * values[-1] / values.sum() for values in spectra]
        assert [number(text) for text in stop.readings] == pytest.approx(shares, abs=0.006)


def test_a_matrix_starts_at_its_own_step_and_says_what_needs_rows(frame, tmp_path):
    inputs, changes = saved(frame.cov(), tmp_path, index=True), {"content": "matrix"}
    shown = cells(teach(inputs, "steps", changes).blocks[0])
    assert shown == pytest.approx(frame.corr().to_numpy(), abs=1e-4)
    refused = set()
    for lesson, step in SHEETS:
        try:
            teach(inputs, lesson, changes, step=step)
        except InputError as error:
            assert "needs the rows" in str(error)
            refused.add(step or lesson)
    steps = {"data", "means", "scaled", "score", "factor-scores"}
    assert refused == steps | {"idea", "compression", "eigenfaces"}


def test_a_wide_table_shows_corners_and_has_no_volume(tmp_path):
    values = np.random.default_rng(2).normal(size=(12, 2500))
    inputs = saved(pd.DataFrame(values).add_prefix("gene "), tmp_path)
    changes = {"samples_in": "rows", "image_size": [50, 50]}
    sheets = {step or n: teach(inputs, n, changes, step=step) for n, step in SHEETS}
    assert sheets["matrix"].blocks[0].note == "A corner of 2,500 × 2,500."
    assert "only 11 of the 2,500 dimensions" in sheets["preserved"].blocks[1].text
    typed = teach(inputs, "idea", changes, x="2500").blocks[0].figure["layout"]["xaxis"]
    assert typed["title"]["text"] == "gene 2499"
    with pytest.raises(InputError, match="from 1 to 2500"):
        teach(inputs, "idea", changes, x="2501")


def test_a_truncated_fit_owns_up_to_the_missing_components():
    changes = {"method": "truncated", "leading": 3, "components": 2}
    wine = Inputs(EXAMPLES["wine"].source)
    trace, determinant, *_ = teach(wine, "preserved", changes).blocks
    assert "past the 3 that were computed" in trace.text
    assert determinant.numbers is None
    last = teach(wine, "compression", changes).slider.frames[-1]
    assert (last.value, last.readings[0], last.readings[1]) == (3, "66.5%", last.readings[2])


def test_pictures_keep_their_constant_pixels_and_find_true_neighbours():
    digits = EXAMPLES["digits"]
    table = pd.read_csv(digits.source.path)
    pixels = table.iloc[:, 2:].to_numpy(float)
    sheet = teach(Inputs(digits.source), "eigenfaces", digits.settings, row=8)
    last = sheet.slider.frames[-1]
    expected = 255 / 16 * pixels[7].reshape(8, 8)
    for address in (
        sheet.blocks[0].pictures[0].address,
        sheet.slider.addresses[last.pictures["rebuilt"][0]],
    ):
        assert grey_levels(address) == pytest.approx(expected, abs=0.51)
    mean = grey_levels(sheet.blocks[2].pictures[0].address)
    assert mean.ravel() == pytest.approx(255 / 16 * pixels.mean(axis=0), abs=0.51)
    nearest = np.argsort(np.square(pixels - pixels[7]).sum(axis=1))[1:4]
    captions = [last.pictures[f"near-{place}"][1] for place in range(3)]
    assert captions == [f"{table.Image[row]} ({table.Digit[row]})" for row in nearest]
    with pytest.raises(InputError, match="has 63 pixels"):
        teach(Inputs(digits.source), "eigenfaces", {"image_size": [7, 9]})


def test_numerals_suit_their_size():
    assert [numeral(-1e-17, 1), numeral(-0.5), numeral(2.5e-7)] == [
        "0.0000",
        "−0.5000",
        "2.500×10⁻⁷",
    ]
    assert from_logarithm(-400.5) == "3.162×10⁻⁴⁰¹"


def test_a_saved_model_teaches_all_that_needs_no_fitted_rows(inputs, tmp_path):
    changes = {"variables": list("abcd"), "method": "robust"}
    with (tmp_path / "model.json").open("wb") as file:
        model_file.write_model(run(inputs, Settings().changed(changes)).analysis, file)
    applied = Inputs(inputs.data, model=Source(tmp_path / "model.json", "model.json"))
    refused = set()
    for lesson, step in SHEETS:
        try:
            sheet = teach(applied, lesson, {"image_size": [2, 2]}, step=step)
            assert "comes from a file" in sheet.note
        except InputError as error:
            assert "needs the fitted rows" in str(error)
            refused.add(step or lesson)
    assert refused == {"idea", "matrix", "preserved", "scaling"}


@pytest.mark.parametrize(
    ("value", "largest", "shown"),
    [
        (0.00304, 54000, "3.040×10⁻³"),
        (0.5123, 54000, "0.5123"),
        (2e-6, 40, "2.000×10⁻⁶"),
        (1e-17, 1, "0.0000"),
    ],
)
def test_only_rounding_error_is_printed_as_zero(value, largest, shown):
    assert numeral(value, largest) == shown


def test_the_data_step_holds_all_that_a_hand_calculation_needs(tmp_path):
    frame = pd.DataFrame({"a": [9, 1, 2, 4, 7], "b": [3, 5, 1, 8, 2], "w": [1, 1, 2, 2, 3]})
    changes = {"roles": [["w", "weight"]], "exclude": [1]}
    (data,) = teach(saved(frame, tmp_path), "steps", changes, step="data").blocks
    assert [[float(cell) for cell in line[1:]] for line in data.rows] == [
        [1, 5, 0.5],
        [2, 1, 1],
        [4, 8, 1],
        [7, 2, 1.5],
    ]


def test_both_routes_give_a_wide_table_s_own_eigenvalues(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 450))).add_prefix("v")
    *_, routes = teach(saved(frame, tmp_path), "preserved").blocks
    first = np.linalg.eigvalsh(frame.corr())[-1]
    assert routes.numbers.rows[0] == ["PC1", f"{first:.4f}", f"{first:.4f}"]
