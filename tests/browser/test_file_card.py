"""The Data tab's card of the file as it was typed."""

import io

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from tests.browser.test_data_tab import eigenvalues
from tests.browser.workbench import as_shown, file
from tests.studies import B_EIGENVALUES, TABLE_B, factors, with_column

KINDS = with_column(TABLE_B, "kind", ["low", "High", "mid", "low", "high ", "mid"])


def painted(workbench, kind):
    return workbench.card("file").locator(f"td.{kind}").all_inner_texts()


def test_the_reading_is_painted_and_a_click_changes_it(workbench):
    text = "Harvest of 2024\n" + TABLE_B.replace("s2,4,5", "s2,4,n/a") + "s2b,4,5,3\n"
    workbench.upload(file("b.csv", text)).tab("Data")
    assert painted(workbench, "as-left-out")[0] == "Harvest of 2024"
    assert painted(workbench, "as-header")[1:] == ["a", "b", "c"]
    assert painted(workbench, "missing") == ["n/a"]
    workbench.click("Row 4: sample").click("Leave it out")
    assert "s2" in painted(workbench, "as-left-out")
    assert eigenvalues(workbench) == as_shown(B_EIGENVALUES)
    workbench.tab("Data").click("Bring it back").click("Column 3: variable")
    workbench.click("Supplementary")
    assert workbench.finding.startswith("7 rows, 2 variables")
    assert painted(workbench, "as-supplementary")[:2] == ["1", "n/a"]


def test_a_renamed_column_keeps_its_role_and_its_levels_merge_and_are_ordered(workbench):
    workbench.upload(file("b.csv", KINDS)).tab("Data").choose("set:colour_by", "kind")
    workbench.click("Column 5: group").type("relabel:4:1", "high").type("rename:4:name", "dose")
    levels = workbench.card("file").locator(".levels input")
    assert sorted(it.input_value() for it in levels.all()) == ["high", "low", "mid"]
    expect(workbench.control("set:colour_by")).to_contain_text("dose")
    assert "already a column named 'a'" in workbench.type("rename:4:name", "a").alert
    workbench.click("Move mid earlier")
    assert [it.input_value() for it in levels.all()] == ["low", "mid", "high"]
    assert workbench.finding.startswith("6 rows, 3 variables")
    workbench.click("Variable")
    numbered = pd.read_csv(io.StringIO(TABLE_B), index_col=0).assign(dose=[1, 3, 2] * 2)
    assert eigenvalues(workbench) == as_shown(np.linalg.eigvalsh(numbered.corr())[::-1])


def test_a_long_table_is_pivoted_on_request(workbench):
    long = pd.read_csv(io.StringIO(TABLE_B)).melt("id")
    workbench.upload(file("long.csv", long.to_csv(index=False))).tab("Data")
    workbench.click("Pivot a long table…").click("Keep the rows as they are")
    assert workbench.finding.startswith("18 rows, 1 variable")
    for part, column in {"sample": "id", "name": "variable", "value": "value"}.items():
        workbench.choose(f"option:file:{part}", column)
    assert eigenvalues(workbench.click("Pivot")) == as_shown(B_EIGENVALUES)


def test_what_was_said_of_one_sheet_is_not_said_of_the_next(workbench):
    with pd.ExcelWriter(book := io.BytesIO()) as writer:
        factors(12, 9).to_excel(writer, sheet_name="First", index=False)
        factors(20, 4).to_excel(writer, sheet_name="Second", index=False)
    workbench.upload(file("book.xlsx", book.getvalue())).tab("Data")
    workbench.choose("set:sheet", "First").choose("set:samples_in", "Columns")
    assert workbench.choose("set:sheet", "Second").finding.startswith("20 rows, 4 variables")


def test_steps_survive_a_turn(workbench):
    workbench.upload(file("b.csv", TABLE_B)).tab("Data").unfold("Prepare the data")
    workbench.choose("set:transform", "Logarithm").choose("set:samples_in", "Columns")
    assert workbench.finding.startswith("3 rows, 6 variables, logged")


def test_a_search_keeps_the_ticks(workbench):
    workbench.upload(file("wide.csv", factors(60, 30).to_csv(index=False))).tab("Data")
    for name in ("v7", "nothing", "v23", ""):
        workbench.type("option:columns:search", name)
        if name.startswith("v"):
            assert [line["column"] for line in workbench.grid("columns")] == [name]
            workbench.card("columns").locator('[row-index="0"] input').check()
    expect(workbench.card("columns").locator('[row-index="6"] input')).to_be_checked()
    assert workbench.click("Ignored").finding.startswith("60 rows, 28 variables")


def test_no_reading_is_offered_for_what_is_no_table(workbench):
    assert "a PDF" in workbench.upload(file("paper.pdf", b"%PDF-1.7\n1,2\n")).alert
    assert "another way" not in workbench.alert
