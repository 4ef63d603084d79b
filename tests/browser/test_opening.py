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
    assert workbench.click("Analyse that file instead").finding.startswith("24 rows, 1 variable")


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
    assert workbench.settle().finding.startswith("200 rows, 8 variables, logged and standardised")


def test_a_sheet_of_numbers_is_known_by_its_ids(workbench):
    sheet = pd.DataFrame({f"m{j}": np.linspace(1, 2, 24) ** j for j in range(1, 7)}, WIDE.index)
    workbench.upload(file("wide.csv", WIDE.to_csv())).upload(file("s.csv", sheet[::-1].to_csv()))
    assert workbench.finding.startswith("24 rows, 40 variables")
    assert "Joined with s.csv" in workbench.page.locator("#sidebar").inner_text()


def test_a_sheet_with_other_ids_says_so_and_undo_brings_back_a_replaced_table(workbench):
    workbench.upload(file("wide.csv", WIDE.to_csv())).type("set:components", 4)
    workbench.upload(file("sheet.csv", SHEET.rename("x{}y".format).to_csv()))
    assert "its ids differ: it has xs0y" in workbench.alert
    assert workbench.click("Open it instead").finding.startswith("24 rows, 1 variable")
    assert "40 variables, standardised. Four components" in workbench.click("Undo").finding


def test_a_second_table_of_the_same_rows_is_asked_about(workbench):
    workbench.upload(file("wide.csv", WIDE.to_csv()))
    workbench.upload(file("other.csv", WIDE.add_prefix("other_").to_csv()))
    assert "a sample sheet, or another table?" in workbench.alert
    assert workbench.click("Join it as a sample sheet").alert == ""
    workbench.upload(file("corrected.csv", WIDE[:20].to_csv()))
    assert workbench.finding.startswith("20 rows, 40 variables")


def test_cells_are_pasted_from_within_a_field_and_as_one_row(workbench):
    def paste(text):
        workbench.control("set:components").locator("input").evaluate(
            """(field, text) => { const clipboardData = new DataTransfer();
            clipboardData.setData("text/plain", text);
            field.dispatchEvent(new ClipboardEvent("paste", {clipboardData, bubbles: true})); }""",
            text,
        )
        return workbench.settle()

    workbench.open("?example=iris")
    assert paste("3").finding.startswith("150 rows")
    assert "1 row" in paste("1.5\t2.5\t7\r\n").alert
    assert paste(TABLE_B.replace(",", "\t")).finding.startswith("6 rows, 3 variables")
