import os

import pytest

from pca_analysis.data.settings import DisplaySettings
from pca_analysis.exports import write_output
from pca_analysis.exports.excerpts import excerpt
from pca_analysis.exports.methods import methods_paragraph
from pca_analysis.results.findings import component_meanings
from pca_analysis.tables import build_table
from pca_core.scaling import SCALINGS
from tests.analysis.exports.studies import (
    HOSTILE_NAMES,
    downloaded,
    measured,
    measurements,
    source,
    study_of,
)
from tests.browser.chromium import NoChromium, chromium, watch
from tests.studies import TABLE_B, example_study


@pytest.mark.parametrize(
    ("changes", "phrases"),
    [
        ({}, ["40 observations of 6 variables", "unit variance", "parallel analysis"]),
        ({"gaps": 8, "impute_components": 3}, ["8 missing values", "PCA with 3 components"]),
        ({"gaps": 1, "missing": "mean"}, ["1 missing value was replaced by the variable's mean"]),
        ({"gaps": 1, "exclude": [9]}, ["on 38", "1 excluded by the analyst and 1 with missing"]),
        ({"keep": [["site", "x"]]}, ["whose site was x", "20 outside that selection"]),
        ({"mass": "weight", "column_weights": [["b", 2]]}, ["weighted by mass", "2 for b"]),
        ({"transform": ["sqrt", "smooth"], "window": 5}, ["root-transformed, then", "5 points"]),
        ({"most_variable": 4}, ["Of 6 variables, the 4 with"]),
        ({"method": "robust"}, ["ROBPCA"]),
        ({"variance": 90}, ["target of 90%"]),
        ({"rotation": "promax", "flip": [2]}, ["obliquely", "sign of TC2", "have unit variance"]),
        ({"convention": "sklearn"}, ["divisor n − 1, and standard deviations use n."]),
        ({"convention": "factominer", "scaling": "center"}, ["not scaled", "the divisor n."]),
    ],
)
def test_the_methods_name_each_option_only_when_it_is_used(changes, phrases, tmp_path):
    changes = dict(changes)
    study = measured(tmp_path, measurements(gaps=changes.pop("gaps", 0)), "other.csv", **changes)
    plain = methods_paragraph(measured(tmp_path))
    for phrase in phrases:
        assert phrase in methods_paragraph(study)
        assert (phrase in plain) == (not changes and not study.analysis.fit.missing_cells)


def test_every_scaling_has_its_own_words(tmp_path):
    paragraphs = [methods_paragraph(measured(tmp_path, scaling=s)) for s in SCALINGS]
    assert len({paragraph.split(". ")[1] for paragraph in paragraphs}) == len(SCALINGS)


def test_a_component_is_described_by_its_strong_variables(tmp_path):
    # The first eigenvector is 0.613, 0.623, -0.486.
    meanings = component_meanings(
        study_of(source(tmp_path / "b.csv", TABLE_B)).analysis, DisplaySettings()
    )
    assert meanings[0] == ("PC1 (77.3%)", "rises with b and a, and falls with c.")


def test_a_long_table_is_cut_and_says_so():
    page = downloaded(example_study("penguins"), ".html")[1].decode()
    assert "the first 20 of 344 rows" in page
    assert "Left out 2 of 344 rows" in page


def test_an_excerpt_keeps_the_rows_that_matter():
    analysis = example_study("questionnaire").analysis
    labels = [row[0][0] for row in excerpt(analysis, "sorted-loadings", 5).rows]
    strongest = build_table(analysis, "rotated-loadings").abs().idxmax().tolist()
    assert labels == [*strongest, "Sum of squares", "% of variance"]
    alarms = build_table(analysis, "alarms")
    ratios = (alarms.q / alarms.q_limit).clip(lower=alarms.t_squared / alarms.t_squared_limit)
    assert excerpt(analysis, "alarms", 3).rows[0][0][0] == ratios.idxmax()


def test_a_matrix_and_a_saved_model_get_what_applies_to_them(tmp_path):
    matrix = source(tmp_path / "matrix.csv", measurements().iloc[:, :6].corr().to_csv())
    page = downloaded(study_of(matrix), ".html")[1].decode()
    assert "a correlation matrix of 6 variables" in page
    assert '<figure data-view="scree"' in page
    assert '<figure data-view="score-plot"' not in page
    study = measured(tmp_path)
    write_output(study, tmp_path / "model.json", None)
    applied = study_of(study.inputs.data, model=source(tmp_path / "model.json"))
    page = downloaded(applied, ".html")[1].decode()
    assert "40 observations were projected onto a saved" in page
    assert '<figure data-view="control-charts"' in page
    assert downloaded(applied, ".xlsx")[1].startswith(b"PK")


@pytest.fixture
def browser_context():
    try:
        with chromium() as browser:
            yield browser.new_context(offline=True)
    except NoChromium as reason:
        (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(str(reason))


def test_it_draws_offline_and_shows_names_as_typed(tmp_path, browser_context):
    study = measured(tmp_path, measurements(HOSTILE_NAMES), "<b>x.csv")
    write_output(study, tmp_path / "report.html", None)
    problems, page = watch(browser_context), browser_context.new_page()
    page.goto((tmp_path / "report.html").as_uri())
    page.locator("body[data-drawn]").wait_for(timeout=120_000)
    assert page.locator("figure").count() == page.locator(".js-plotly-plot").count() >= 10
    assert page.locator("h1").inner_text() == "<b>x.csv"
    assert set(HOSTILE_NAMES) < set(page.locator("#variables td").all_text_contents())
    assert not page.locator('img:not(.still), [data-title*="Share"]').count()
    page.emulate_media(media="print")
    assert page.locator('[data-view="scores-3d"] .still').is_visible()
    assert not problems

    refused = page.evaluate(
        """() => new Promise(resolve => {
            addEventListener("securitypolicyviolation", e => resolve(e.effectiveDirective));
            fetch("data:,probe").then(() => resolve("allowed"), () => {});
        })"""
    )
    assert refused == "connect-src"


def test_the_methods_name_a_check_only_where_it_was_made(tmp_path):
    study = measured(tmp_path)
    assert "Sensitivity" not in methods_paragraph(study)
    assert "Sensitivity" in methods_paragraph(study, ["stability"])
