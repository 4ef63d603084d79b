from playwright.sync_api import expect
from pytest import approx

from tests.browser.workbench import as_shown, file
from tests.studies import B_EIGENVALUES, TABLE_B, with_column

TURNED = "".join(
    ",".join(cells) + "\n"
    for cells in zip(*(line.split(",") for line in TABLE_B.split()), strict=True)
)


def eigenvalues(workbench):
    return [float(line["eigenvalue"]) for line in workbench.tab("Components").grid("variance")]


def test_one_switch_turns_a_table(workbench):
    workbench.upload(file("turned.csv", TURNED)).tab("Data")
    expect(workbench.control("set:samples_in")).to_contain_text("Rows")
    workbench.choose("set:samples_in", "Columns")
    assert workbench.grid("preview")[1] == {
        "row": "2",
        "sample": "s2",
        "a": "4",
        "b": "5",
        "c": "3",
    }
    assert eigenvalues(workbench) == as_shown(B_EIGENVALUES)


def test_a_missing_code_and_a_filter(workbench):
    text = with_column(TABLE_B.replace("s2,4,5", "s2,4,77") + "s7,1,1,1\n", "kind", "xxxxxxy")
    workbench.upload(file("b.csv", text)).tab("Data").type("set:missing_codes", "77")
    assert workbench.traces("missing-cells")[0]["z"][1] == [0, 100, 0, 0, 0, 0, 0]
    workbench.choose("set:keep", "kind: x").click("Leave those rows out")
    assert eigenvalues(workbench) == as_shown([2.542773, 0.409346, 0.047881])


def test_roles_change_for_ticked_or_found_columns(workbench):
    text = with_column(with_column(TABLE_B, "x1", [3, 5, 4, 9, 8, 12]), "x2", [1, 7, 3, 2, 9, 4])
    workbench.upload(file("b.csv", text)).tab("Data")
    for line in (1, 2):
        workbench.card("columns").locator(f'[row-index="{line}"] input').check()
    workbench.click("Ignored")
    roles = ["id", "ignored", "ignored", "variable", "variable", "variable"]
    assert [line["role"] for line in workbench.grid("columns")] == roles
    workbench.click("Undo").type("option:columns:search", "x").click("Supplementary")
    assert eigenvalues(workbench) == as_shown(B_EIGENVALUES)


def test_cells_pasted_from_a_spreadsheet(workbench):
    """It offers the cells as they are formatted, and also as HTML and as a picture."""
    rows = [line.split(",") for line in TABLE_B.split()[1:]]
    text = 'Site\t"Mass\n(g)"\tCover\tδ13C "raw"\r\n' + "".join(
        f"Tré {name}\t{int(a) * 1000:,.2f}\t{b}%\t${c}.00 \r\n" for name, a, b, c in rows
    )
    workbench.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    workbench.page.evaluate(
        """async (text) => navigator.clipboard.write([new ClipboardItem({
          "text/plain": text,
          "text/html": "<table><tr><td>Site</td></tr></table>",
          "image/png": await new Promise((done) => document.createElement("canvas").toBlob(done)),
        })])""",
        text,
    )
    workbench.page.keyboard.press("ControlOrMeta+v")
    expect(workbench.page.locator("#finding")).to_contain_text("6 rows, 3 variables")
    assert eigenvalues(workbench.settle()) == as_shown(B_EIGENVALUES)


def test_a_file_that_gives_no_result_can_be_read_another_way(workbench):
    workbench.upload(file("one-row.csv", "a,b,c\n1.5,2.5,7\n"))
    assert "only 1 row" in workbench.alert
    workbench.unfold("Read it another way")
    assert workbench.choose("retry:samples_in", "Columns").finding.startswith("3 rows, 1 variable")


def test_a_sample_sheet_dropped_after_its_data_is_joined(workbench):
    workbench.upload(file("b.csv", TABLE_B))
    workbench.upload(file("sheet.csv", "id,kind\ns1,X\ns3,X\ns5,X\ns2,Y\ns4,Y\ns6,Y\n"))
    (group,) = [t for t in workbench.traces("biplot") if t["name"] == "X"]
    assert sum(group["x"]) / 3 == approx(-0.790664, abs=1e-6)


def test_a_grid_pages_sorts_and_searches_on_the_server(workbench):
    workbench.open("?example=digits&tab=samples")
    card = workbench.card("row-tables")
    card.get_by_role("columnheader", name="PC1", exact=True).click()
    lowest = float(workbench.settle().grid("row-tables")[0]["PC1"])
    assert lowest == as_shown([min(x for x, _ in workbench.points("score-plot").values())])[0]
    assert card.locator(".ag-row").count() < 100


def test_a_correlation_matrix_gets_the_views_that_need_no_rows(workbench):
    workbench.upload(file("r.csv", ",a,b,c\na,1,0.6,0\nb,0.6,1,0\nc,0,0,1\n"))
    (arrows,) = workbench.traces("biplot")
    assert sorted(arrows["x"][1::3]) == approx([0, 0.8**0.5, 0.8**0.5], abs=1e-9)
    assert workbench.tab("Data").grid("preview")[1]["a"] == "0.6"
    assert eigenvalues(workbench) == [1.6, 1, 0.4]


def test_a_typed_condition_chooses_the_rows(workbench):
    workbench.upload(file("b.csv", TABLE_B)).tab("Data").type("set:where", "a >= 4; c < 7")
    assert set(workbench.tab("Overview").points("biplot")) == {"s2", "s4", "s5", "s6"}
