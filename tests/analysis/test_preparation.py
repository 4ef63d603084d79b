import msgspec
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import savgol_filter
from scipy.stats import gmean, zscore

from pca_analysis.data.settings import ModelSettings
from pca_analysis.data.wavelengths import wavelengths
from pca_analysis.preparation.sequence import Preparation, fit_preparation
from pca_analysis.preparation.steps import STEPS
from pca_core.errors import InputError

NAMES = tuple(str(1100 + 2 * step) for step in range(30))
EXPECTED = {
    "sum": lambda X: X / X.sum(1, keepdims=True),
    "median": lambda X: X / np.median(X, 1, keepdims=True),
    "log": np.log,
    "sqrt": np.sqrt,
    "log2": lambda X: np.log2(X + 1),
    "count-log": lambda X: np.log2(X + 8),
    "hellinger": lambda X: np.sqrt(X / X.sum(1, keepdims=True)),
    "undetected": lambda X: X,
    "size-factors": lambda X: X / gmean(np.sort(X / gmean(X))[:, 14:16], 1, keepdims=True),
    "msc": lambda X: np.array(
        [(x - (line := np.polyfit(X.mean(0), x, 1))[1]) / line[0] for x in X]
    ),
    "clr": lambda X: np.log(X / gmean(X, 1, keepdims=True)),
    "snv": lambda X: zscore(X, 1, ddof=1),
    "smooth": lambda X: savgol_filter(X, 11, 2),
    "derivative1": lambda X: savgol_filter(X, 11, 2, 1),
    "derivative2": lambda X: savgol_filter(X, 11, 2, 2),
}


@pytest.fixture
def spectra():
    return np.asfortranarray(np.random.default_rng(0).uniform(1, 9, (12, 30)) + np.arange(30) / 2)


def prepare(values, fitted=None, names=NAMES, **settings):
    fitted = np.ones(len(values), dtype=bool) if fitted is None else fitted
    return fit_preparation(values, names, None, 1.0 * fitted, ModelSettings(**settings))


def test_nothing_to_do_copies_nothing(spectra):
    preparation, values, notices = prepare(spectra)
    assert values is spectra
    assert preparation.apply(spectra, None) is spectra
    assert (preparation.outputs, notices) == (NAMES, ())


@pytest.mark.parametrize("name", STEPS)
def test_each_step_follows_its_formula(spectra, name):
    spectra.flags.writeable = False
    assert_allclose(prepare(spectra, transform=(name,))[1], EXPECTED[name](spectra), atol=1e-12)


@pytest.mark.parametrize("window", [3, 29])
def test_the_narrowest_and_widest_windows(spectra, window):
    values = prepare(spectra, transform=("derivative1",), window=window)[1]
    assert_allclose(values, savgol_filter(spectra, window, 2, 1), atol=1e-12)


@pytest.mark.parametrize("name", STEPS)
def test_a_gap_stays_a_gap_and_does_not_bias_its_row(name):
    whole = np.arange(1, 9)[:, None] * (5 + (np.arange(30.0) - 9) ** 2)
    gappy = whole.copy()
    gappy[2, [0, 14, 15, 29]] = gappy[5] = np.nan
    expected = np.where(np.isnan(gappy), np.nan, EXPECTED[name](whole))
    found = prepare(gappy, transform=(name,))[1]
    if name in ("size-factors", "msc"):  # their level is that of the rows that they learn from
        found *= expected[0, 0] / found[0, 0]
    assert_allclose(found, expected, atol=1e-9)


def test_a_derivative_needs_half_of_its_window(spectra):
    spectra[0, 5:14] = spectra[0, 15:24] = np.nan
    values = prepare(spectra, transform=("derivative1",))[1]
    assert np.isnan(values[0, 14])
    assert np.isfinite(values[1:]).all()


def test_zeros_become_half_the_smallest_fitted_value():
    X = np.array([[0, 0], [4, 0], [8, 0], [1, 0]], dtype=float)
    preparation, values, notices = prepare(X, np.arange(4) < 3, ("a", "b"), transform=("log",))
    assert_allclose(np.exp(values), [[2, 2], [4, 2], [8, 2], [1, 2]])
    assert "5 cells" in notices[0].text
    assert_allclose(preparation.apply(np.array([[0.0, 3]]), None), np.log([[2, 3]]))


def test_a_saved_preparation_replays_on_single_rows(spectra):
    spectra[3, 8], spectra[4, 9] = np.nan, 0
    preparation, values, _ = prepare(
        spectra,
        np.arange(12) > 1,
        transform=("sum", "log", "smooth", "snv"),
        wavelength_from=1104,
        wavelength_to=1150,
        most_variable=7,
    )
    assert preparation.inputs == NAMES[2:26]
    loaded = msgspec.json.decode(msgspec.json.encode(preparation), type=Preparation)
    assert_allclose(
        np.vstack([loaded.chosen(loaded.apply(row[None, 2:26], None)) for row in spectra]), values
    )
    assert values.shape == (12, 7)


def test_the_most_variable_columns_are_judged_on_fitted_rows(spectra):
    spectra[:, [20, 3]] *= 50
    spectra[0, 7] = 1e6
    preparation, values, _ = prepare(spectra, np.arange(12) > 0, most_variable=2)
    assert preparation.outputs == (NAMES[3], NAMES[20])
    assert_array_equal(values, spectra[:, [3, 20]])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("log", "'1100' is -1 in row 5"),
        ("sqrt", "negative"),
        ("clr", "negative"),
        ("sum", "Row 5 has no positive sum"),
        ("median", "Row 5 has no positive median"),
        ("snv", "Row 5 is flat"),
    ],
)
def test_a_row_that_a_step_cannot_take_is_refused_unless_left_out(spectra, name, message):
    spectra[4] = -1
    with pytest.raises(InputError, match=message):
        prepare(spectra, transform=(name,))
    preparation, values, notices = prepare(spectra, np.arange(12) != 4, transform=(name,))
    assert np.isnan(values).sum() == np.isnan(values[4]).sum() == 30
    assert notices[0].text.endswith("no scores: 5.")
    np.testing.assert_array_equal(preparation.apply(spectra, None), values)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"transform": ("cube",)}, "choose from sum"),
        ({"transform": ("smooth",), "window": 10}, "odd number"),
        ({"transform": ("smooth",), "window": 31}, r"variables \(30\)"),
        ({"wavelength_from": 2000}, "from 1100 to 1158"),
        ({"wavelength_to": 9, "names": [f"V{i}" for i in range(30)]}, "not wavelengths"),
    ],
)
def test_bad_settings_are_named(spectra, settings, message):
    with pytest.raises(InputError, match=message):
        prepare(spectra, **settings)


def test_a_filter_warns_of_a_jump_in_the_axis(spectra):
    names = NAMES[:15] + tuple(str(1500 + 2 * step) for step in range(15))
    (notice,) = prepare(spectra, names=names, transform=("smooth",))[2]
    assert notice.level == "warning"
    assert "after 1128" in notice.text


@pytest.mark.parametrize(
    "change",
    [
        {"outputs": ["z"]},
        {"steps": [{"name": "cube"}]},
        {"steps": [{"name": "smooth"}]},
        {"steps": [{"name": "log", "replacements": [1, -1]}]},
        {"steps": [{"name": "sum", "typical": [1]}]},
    ],
)
def test_a_damaged_preparation_does_not_load(change):
    with pytest.raises(msgspec.ValidationError):
        msgspec.convert({"inputs": ["a", "b"], "outputs": ["a", "b"]} | change, Preparation)


@pytest.mark.parametrize("form", ["{}", "{} nm", "X{}", "{}.0", "nm_{}", "{} cm-1"])
@pytest.mark.parametrize("axis", [range(1100, 1140, 2), range(4000, 3900, -4), range(400, 420)])
def test_wavelengths_are_recognised(form, axis):
    assert_array_equal(wavelengths([form.format(number) for number in axis]), axis)


@pytest.mark.parametrize(
    "names",
    [
        *([f"{stem}{i}" for i in range(1, 200)] for stem in ("V", "Q", "X", "", "pixel")),
        [str(year) for year in range(1960, 2020)],
        [f"ENSG{i:011}" for i in range(3, 900, 7)],
        NAMES[:5],
        (*NAMES, "moisture"),
        (*NAMES[10:], *NAMES[:10]),
    ],
)
def test_other_names_are_not_wavelengths(names):
    assert wavelengths(names) is None
