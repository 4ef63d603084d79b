"""Five real jobs from start to finish. Expected numbers are published, or worked out here."""

import json
import shutil
import subprocess
import xml.etree.ElementTree as ElementTree
import zipfile

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from pytest import approx
from scipy import signal, stats


def reference_pca(values):
    """Eigenvalues, scores and eigenvectors of the standardised values."""
    left, singular, right = np.linalg.svd(stats.zscore(values, ddof=1), full_matrices=False)
    return singular**2 / (len(values) - 1), left * singular, right.T


def test_omics(workbench, shared_files):
    files = [shared_files / "w4m_dataMatrix.tsv", shared_files / "w4m_sampleMetadata.tsv"]
    amounts = pd.read_csv(files[0], sep="\t", index_col=0).T
    logs = np.log(amounts.mask(amounts == 0, amounts[amounts > 0].min() / 2, axis=1))
    top = logs[logs.var().nlargest(500).index]
    eigenvalues, scores, vectors = reference_pca(top.to_numpy())

    assert workbench.upload(files).finding.startswith("24 rows, 2,341 variables")
    workbench.unfold("Prepare the data")
    workbench.choose("set:transform", "Logarithm").type("set:most_variable", 500)
    assert workbench.finding.startswith("24 rows, 500 variables, logged")
    assert workbench.traces("scree")[0]["y"][:2] == approx(eigenvalues[:2])
    assert [t["name"] for t in workbench.traces("biplot") if t["meta"] == "rows"] == ["C", "T"]

    (heatmap,) = workbench.tab("Samples").traces("associations")
    treated = np.arange(24) >= 12
    assert heatmap["z"][0][0] == approx(np.corrcoef(scores[:, 0], treated)[0, 1] ** 2)

    label, point = max(workbench.points("score-plot").items(), key=lambda item: np.hypot(*item[1]))
    workbench.click_point("score-plot", *point).click("Exclude and refit")
    assert workbench.finding.startswith("23 rows")
    assert label in workbench.notices
    assert workbench.click("Undo").finding.startswith("24 rows")

    strongest = top.columns[np.abs(vectors[:, 0]).argmax()]
    expect(
        workbench.tab("Variables").card("strongest-variables").locator(".ytick").first
    ).to_have_text(strongest)
    svg = ElementTree.parse(
        workbench.edit_figure("strongest-variables").save_figure("SVG")
    ).getroot()
    assert strongest in "".join(svg.itertext())
    saved = pd.read_csv(workbench.export("Scores").path(), index_col=0)
    assert saved["PC1"].abs().to_numpy() == approx(np.abs(scores[:, 0]))
    assert saved["traitment"].tolist() == ["C"] * 12 + ["T"] * 12


def test_spectra(workbench, shared_files):
    corn = pd.read_csv(shared_files / "corn.csv", index_col=0)
    snv = stats.zscore(corn.loc[:, "1100":].to_numpy(), axis=1, ddof=1)
    eigenvalues, _, vectors = reference_pca(signal.savgol_filter(snv, 11, 2, deriv=1))

    assert "Moisture#target" in workbench.upload(shared_files / "corn.csv").notices
    workbench.unfold("Prepare the data")
    workbench.choose("set:transform", "Standard normal variate (SNV)")
    workbench.choose("set:transform", "First derivative")
    assert workbench.finding.startswith("80 rows, 700 variables, treated as spectra: SNV")
    workbench.choose("set:scaling", "Standardise")
    assert workbench.traces("scree")[0]["y"][:2] == approx(eigenvalues[:2])

    errors, best = workbench.tab("Components").traces("cross-validation")
    assert errors["y"][int(best["x"][0])] < errors["y"][0] / 4
    rules = {line["rule"]: line["components"] for line in workbench.grid("retention")}
    assert rules["Cross-validation"] == str(best["x"][0])

    first = workbench.tab("Variables").traces("loading-lines")[0]
    assert first["x"] == list(range(1100, 2500, 2))
    assert np.abs(first["y"]) == approx(np.abs(vectors[:, 0]) * eigenvalues[0] ** 0.5, abs=1e-8)

    workbench.choose("set:colour_by", "Moisture#target").tab("Samples")
    assert workbench.traces("score-plot")[0]["colour"] == corn["Moisture#target"].tolist()
    model = json.loads(workbench.export("Model").path().read_bytes())
    assert [step["name"] for step in model["recipe"]["preparation"]["steps"]] == [
        "snv",
        "derivative1",
    ]


def test_process(workbench, shared_files):
    workbench.upload(shared_files / "d00.dat").tab("Outliers")
    assert workbench.finding.startswith("500 rows, 52 variables, standardised. 11 components")
    workbench.choose("set:confidence", "99%")
    with workbench.page.expect_file_chooser() as chooser:
        workbench.page.get_by_role("button", name="Add new rows…").click()
    chooser.value.set_files(shared_files / "d01_te.dat")
    expect(workbench.settle().page.locator("#alarm-count")).to_contain_text("begins at new row 163")

    t_squared = np.array(
        next(t for t in workbench.traces("control-charts") if t["meta"] == "rows")["y"]
    )
    assert ((t_squared[:160] > 25.6902).sum(), (t_squared[160:] > 25.6902).sum()) == (0, 794)
    # The fault is a step in the A/C feed ratio, which feed A (1) and its valve (44) answer.
    workbench.click_point("control-charts", 600, t_squared[599])
    assert set(workbench.card("row-causes").locator(".ytick").all_text_contents()[:2]) == {
        "V1",
        "V44",
    }

    saved = workbench.download(
        workbench.card("outlier-tables").get_by_role("button", name="Save Alarms")
    )
    rows = pd.read_csv(saved.path())["row"].str.removeprefix("new ").astype(int)
    assert (rows > 160).sum() >= 790
    assert (rows <= 160).sum() <= 4


def test_questionnaire(workbench, shared_files):
    workbench.upload(shared_files / "bfi.csv").click("Leave those rows out").tab("Components")
    assert workbench.finding.startswith("2,436 rows, 25 variables, standardised. Five components")
    adequacy = {line["statistic"]: float(line["value"]) for line in workbench.grid("adequacy")}
    assert (adequacy["KMO overall"], adequacy["Bartlett chi-square"]) == (0.849, 18146)
    assert workbench.grid("retention")[0]["components"] == "5"

    workbench.unfold("Why do my numbers differ?")
    workbench.choose("set:convention", "SPSS, psych, jamovi").tab("Variables")
    workbench.choose("set:rotation", "Varimax")
    workbench.choose("option:variable-tables:table", "Sorted loadings, for a paper")
    saved = workbench.download(workbench.card("variable-tables").get_by_role("button", name="Save"))
    table = pd.read_csv(saved.path(), index_col=0)
    # psych stops its rotation earlier, which shows in the third decimal.
    published = [3.18459, 3.10002, 2.61904, 2.37797, 2.14776]
    assert table.loc["Sum of squares"].tolist()[:5] == approx(published, abs=5e-3)
    assert "".join(name[0] for name in table.index[:25]) == "".join(scale * 5 for scale in "NECAO")
    workbench.choose("option:variable-tables:table", "Sorted loadings, small ones blank")
    saved = workbench.download(workbench.card("variable-tables").get_by_role("button", name="Save"))
    salient, loadings = pd.read_csv(saved.path(), index_col=0).iloc[:25, :5], table.iloc[:25, :5]
    pd.testing.assert_frame_equal(salient, loadings[loadings.abs() >= 0.3])


def test_classroom(workbench, context, tmp_path):
    workbench.open("?example=wafers&tab=learn&learn.lesson=steps")
    card = workbench.card("learn")
    for _ in range(12):
        if "learn.step=communalities" in workbench.page.url:
            break
        workbench.click("Next", exact=False)
    for communality in ("0.8662", "0.8420", "0.9876"):
        expect(card).to_contain_text(communality)

    workbench.export("Report").save_as(tmp_path / "report.html")
    script = workbench.export("R script")
    context.set_offline(True)
    report = context.new_page()
    report.goto((tmp_path / "report.html").as_uri())
    expect(report.locator("body")).to_contain_text("Two components hold 89.9% of the variance")
    bars = report.locator(".js-plotly-plot").first.evaluate("(g) => [...g._fullData[0].y]")
    assert bars == approx([1.769, 0.927], abs=5e-4)

    zipfile.ZipFile(script.path()).extractall(tmp_path)
    (code,) = tmp_path.glob("*.R")
    if shutil.which("Rscript"):  # CI has it
        done = subprocess.run(
            ["Rscript", code], cwd=tmp_path, capture_output=True, text=True, check=True
        )
        assert "1.76877" in done.stdout
