import base64
from contextlib import suppress
from itertools import combinations

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from pytest import approx
from scipy import stats

from pca_analysis.data.settings import DisplaySettings
from pca_analysis.examples import EXAMPLES
from pca_analysis.views import VIEWS
from pca_analysis.views.chart import Labels
from pca_analysis.views.frame import HALF_CARD, Frame
from pca_analysis.views.lasso import rows_inside
from pca_analysis.views.scene import Scene
from pca_analysis.views.screen import place_labels
from pca_analysis.views.theme import plain, shortened_apart
from pca_core.errors import InputError
from tests.studies import TABLE_B, example_study, factors, study, with_column


def draw(result, name, selection=(), colour_by=None, **given):
    scene = Scene(result.analysis, DisplaySettings(colour_by), np.array(selection, int), given)
    return VIEWS[name].draw(scene)


def traces(drawing, meta):
    return [trace for trace in drawing.figure["data"] if trace.get("meta") == meta]


def unpacked(values):
    if isinstance(values, dict):
        return np.frombuffer(base64.b64decode(values["bdata"]), values["dtype"])
    return np.array(values)


@pytest.mark.parametrize("name", EXAMPLES)
def test_every_figure_is_valid_plotly(name):
    result = example_study(name)
    drawn = set()
    for view in VIEWS:
        with suppress(InputError):
            go.Figure(draw(result, view, selection=[0, 1]).figure)
            drawn.add(view)
    relevant = {view for view in VIEWS if VIEWS[view].relevant(result.analysis)}
    assert relevant - drawn <= {"associations", "group-boxes"}


@pytest.mark.parametrize("text", ["x\n1\n4\n2\n9\n", "x,y\n1,2\n4,1\n", "x,y\n1,2\n2,4\n4,8\n"])
def test_one_component_gives_a_plot_or_a_reason(tmp_path, text):
    result = study(tmp_path, text)
    assert traces(draw(result, "scree"), "components")[0]["y"] == approx(
        [text.split()[0].count(",") + 1]
    )
    with pytest.raises(InputError, match="only 1"):
        draw(result, "biplot")
    for view in VIEWS:
        with suppress(InputError):
            draw(result, view)


def test_with_two_variables_the_3d_plot_says_why_there_is_no_third(tmp_path):
    with pytest.raises(InputError, match="only 2: there is one for each variable"):
        draw(study(tmp_path, TABLE_B, variables=["a", "b"]), "scores-3d")


def test_a_correlation_biplot_multiplies_back_to_the_standardised_data(tmp_path):
    drawing = draw(study(tmp_path, TABLE_B, variables=["a", "c"]), "biplot", keeps="correlation")
    (points,), (arrows,) = traces(drawing, "rows"), traces(drawing, "arrows")
    tips = np.array([arrows["x"][1::3], arrows["y"][1::3]])
    columns = {
        "a": stats.zscore([2, 4, 5, 7, 8, 10], ddof=1),
        "c": stats.zscore([9, 3, 7, 2, 6, 4], ddof=1),
    }
    expected = [columns[text[3]] for text in arrows["hovertext"][1::3]]
    assert np.column_stack([points["x"], points["y"]]) @ tips == approx(np.transpose(expected))


def test_small_groups_get_a_prediction_ellipse_or_a_word_in_the_legend(tmp_path):
    drawing = draw(
        study(tmp_path, with_column(TABLE_B, "g", "PPPQQR"), roles=[("g", "group")]),
        "biplot",
        outline="data",
    )
    names = [trace.get("name") for trace in drawing.figure["data"] if trace["showlegend"]]
    assert names == [
        "P",
        "Q (too small to outline)",
        "R (too small to outline)",
        "95% data ellipse",
    ]
    (ring,), points = traces(drawing, "outline"), traces(drawing, "rows")[0]
    rows = np.array([points["x"], points["y"]])
    offsets = np.array([ring["x"], ring["y"]]) - rows.mean(axis=1, keepdims=True)
    squared = (offsets * np.linalg.solve(np.cov(rows), offsets)).sum(axis=0)
    assert squared == approx(np.full(len(squared), 2 * 2 * 4 / 3 * stats.f.ppf(0.95, 2, 1)))


def test_a_group_keeps_its_colour_when_another_is_filtered_out():
    everything, some = example_study("iris"), example_study("iris", keep=[("Species", "virginica")])
    colours = {t["name"]: t["marker"]["color"] for t in traces(draw(everything, "biplot"), "rows")}
    (only,) = traces(draw(some, "biplot"), "rows")
    assert only["marker"]["color"] == colours["virginica"] != colours["setosa"]


def test_a_sample_keeps_rare_groups_and_extremes_and_a_lasso_finds_the_rest(tmp_path):
    frame = factors(12_000, 4).round(4)
    frame["kind"] = ["rare"] * 3 + ["common"] * (len(frame) - 3)
    result = study(tmp_path, frame, roles=[("kind", "group")])
    drawing = draw(result, "score-plot")
    drawn = set(np.concatenate([unpacked(t["customdata"]) for t in traces(drawing, "rows")]))
    x, y = result.analysis.scores([0, 1]).T
    assert len(drawn) < 3000
    assert {0, 1, 2, x.argmin(), x.argmax(), y.argmin(), y.argmax()} <= drawn
    assert f"{len(drawn):,} of 12,000 rows" in drawing.note
    inside = rows_inside(drawing, {"x": [0, 1], "y": [-1, 0.5]})
    assert inside.tolist() == np.flatnonzero((x > 0) & (x < 1) & (y > -1) & (y < 0.5)).tolist()


def test_labels_never_overlap():
    rng = np.random.default_rng(0)
    frame = Frame(np.full(2, -1.0), np.full(2, 1.0), HALF_CARD)
    labels = place_labels(
        Labels(frame, rng.normal(0.3, 0.1, (40, 2)), [f"name {j:02}" for j in range(40)])
    )
    per_unit = min(HALF_CARD) / 2
    centres = [(a["x"] * per_unit + a["ax"], a["y"] * per_unit - a["ay"]) for a in labels]
    assert len(centres) > 8
    assert all(abs(a[0] - b[0]) > 44 or abs(a[1] - b[1]) > 13 for a, b in combinations(centres, 2))


def test_the_heatmap_holds_the_correlations_in_either_order():
    result = example_study("wine")
    expected = pd.read_csv(result.inputs.data.path).corr(numeric_only=True)
    for order in ("file", "cluster"):
        (trace,) = draw(result, "variable-correlations", order=order).figure["data"]
        names = [text.split(" × ")[1] for text in trace["hovertext"][0]]
        assert np.array(trace["z"]) == approx(expected.loc[names, names].to_numpy(), abs=1e-9)
    assert abs(names.index("Flavanoids") - names.index("Total phenols")) == 1


def test_markup_and_templates_become_entities():
    assert plain('<b>"R&D"</b> %{x} $a$') == '&lt;b&gt;"R&amp;D"&lt;/b&gt; &#37;{x} &#36;a&#36;'


def test_long_names_stay_distinct():
    names = [f"Concentration of compound no. {j} (µg per litre)" for j in (7, 12)] + ["pH"]
    assert shortened_apart(names, 20) == ["…no. 7…", "…no. 12…", "pH"]


def test_no_loading_is_drawn_across_wavelengths_that_were_left_out(tmp_path):
    frame = factors(20, 30).set_axis(range(400, 460, 2), axis=1)
    result = study(tmp_path, frame, variables=["400..418", "440..458"])
    x = unpacked(draw(result, "loading-lines").figure["data"][0]["x"])
    np.testing.assert_array_equal(x, [*range(400, 420, 2), np.nan, *range(440, 460, 2)])


def test_hourly_rows_are_named_by_day_and_hour(tmp_path):
    lines = [f"2024-05-{1 + at // 4:02},{6 * (at % 4)}:00,{at % 5},{at % 3}" for at in range(12)]
    (rows,) = traces(
        draw(study(tmp_path, "\n".join(["day,hour,a,b", *lines])), "score-plot"), "rows"
    )
    assert rows["text"][:2] == ["2024-05-01 0:00", "2024-05-01 6:00"]
