"""Files that come together, or one after another."""

import numpy as np
import pandas as pd

from tests.browser.workbench import file
from tests.studies import TABLE_B, factors

WIDE = factors(24, 40).rename("s{}".format).rename_axis("id")
SHEET = pd.DataFrame({"diet": ["fat", "lean"] * 12, "age": np.linspace(20, 70, 24)}, WIDE.index)


def test_a_sheet_with_numbers_joins_the_table_on_the_page(workbench):
    workbench.upload(file("wide.csv", WIDE.to_csv())).upload(file("sheet.csv", SHEET.to_csv()))
    assert workbench.finding.startswith("24 rows, 40 variables")
    assert {"fat", "lean"} <= {trace["name"] for trace in workbench.traces("biplot")}
    assert workbench.click("Open that alone").finding.startswith("24 rows, 1 variable")


def test_of_two_files_the_sheet_may_be_the_larger(workbench):
    sheet = "id,site\n" + "".join(f"s{row},{'XY'[row % 2] * 40}\n" for row in range(1, 7))
    workbench.upload([file("sheet.csv", sheet), file("b.csv", TABLE_B)])
    assert workbench.finding.startswith("6 rows, 3 variables")


def test_a_model_goes_on_scoring_batches_until_told_to_fit(workbench):
    workbench.upload(file("wide.csv", WIDE.to_csv()))
    model = file("model.json", workbench.export("Model").path().read_bytes())
    workbench.upload([model, file("monday.csv", WIDE[:5].to_csv())])
    assert workbench.finding.startswith("A saved model of 24 rows")
    workbench.upload(file("tuesday.csv", WIDE[5:12].to_csv()))
    assert "of 7 new rows" in workbench.page.locator("#alarm-count").inner_text()
    assert workbench.click("Fit these rows instead").finding.startswith("7 rows, 40 variables")


def test_a_model_is_left_only_on_request(workbench):
    workbench.upload(file("wide.csv", WIDE.to_csv()))
    model = file("model.json", workbench.export("Model").path().read_bytes())
    workbench.upload([model, file("monday.csv", WIDE[:5].to_csv())])
    workbench.upload(file("tuesday.csv", WIDE[5:12].rename(columns=str.upper).to_csv()))
    assert "of 7 new rows" in workbench.page.locator("#alarm-count").inner_text()
    assert "lacks 40 of the model's 40" in workbench.upload(file("b.csv", TABLE_B)).alert
    assert workbench.finding.startswith("A saved model of 24 rows")
    assert workbench.click("Leave the model, and fit this file").finding.startswith("6 rows")


def test_a_project_brings_back_each_plots_choices_and_the_selection(workbench):
    workbench.open("?example=iris&biplot.x=2&rows=42")
    project = file("iris.pca", workbench.export("Project").path().read_bytes())
    workbench.open("?example=wine").upload(project)
    assert workbench.card("biplot").locator(".xtitle").text_content().startswith("PC3")
    assert workbench.page.locator("#selection strong").inner_text() == "F042 selected"


def test_a_double_click_applies_a_fix_once(workbench):
    skewed = np.exp(factors(200, 8) / 2).round(3) + 1.001
    workbench.upload(file("amounts.csv", skewed.to_csv(index=False)))
    workbench.page.get_by_role("button", name="Take logs").dblclick()
    assert workbench.settle().finding.startswith("200 rows, 8 variables, logarithm, standardised")
