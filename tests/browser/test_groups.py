"""From a kind of data to a conclusion, in the page."""

from playwright.sync_api import expect


def test_counts_get_their_steps_and_a_paired_test(workbench, shared_files):
    page = workbench.page
    workbench.upload([shared_files / "airway_counts.csv.gz", shared_files / "airway_samples.csv"])
    expect(page.locator("#findings")).to_contain_text("It separates dex")
    workbench.type("set:variable:colour_by", "ENSG00000103196").click("Move log2(x + 8) earlier")
    assert "sequencing counts: logged, normalised by size factors" in workbench.finding
    assert "logged and centred" in workbench.click("Remove Divide rows by a size factor").finding
    workbench.click("Undo").click("Undo").tab("Groups").choose("set:blocks", "celltype")
    expect(workbench.card("group-boxes")).to_contain_text("no p could be below 0.12")
    assert "standardised" in workbench.click("Treat as plain measurements").finding


def test_clusters_colour_and_filter_and_an_alternative_is_adopted(workbench):
    workbench.open("?example=penguins&tab=groups").choose("set:clusters", "Automatic")
    expect(workbench.card("cluster-tree")).to_contain_text("2 clusters stand apart")
    assert workbench.grid("cluster-tables")[1]["rows"] == "123"
    assert workbench.tab("Data").choose("set:keep", "cluster: 2").finding.startswith("123 rows")
    workbench.tab("Components").click("Try the alternatives")
    stability = workbench.card("stability")
    stability.get_by_role("button", name="Enlarge").click()
    assert stability.bounding_box() == {"x": 0, "y": 0, **workbench.page.viewport_size}
    assert "logged" in workbench.click("Logged").finding
