import pytest
from msgspec.structs import replace

from components.links import follow_link, link_to
from components.state import Files
from pca_analysis.data.packed_rows import packed_rows, unpacked_rows
from pca_core.errors import InputError


@pytest.mark.parametrize(
    "changes",
    [
        {"scaling": "standardize", "components": 4, "flip": [2]},
        {"colour_by": "", "transform": [], "confidence": 0.99},
        {"colour_by": "1100", "keep": [["a&b", "c=d"]], "exclude": [3, 17]},
        {"colour_by": "null", "sheet": "2024"},
    ],
)
def test_a_link_brings_back_its_state(changes):
    start = follow_link("?example=omics&utm_source=mail")
    options = {"biplot": {"x": 2, "outline": "hull"}, "score-plot": {"find": "12", "shape": "7"}}
    state = replace(start, settings=start.settings.changed(changes), tab="samples", options=options)
    assert follow_link(link_to(state)) == state


def test_nothing_uploaded_has_a_link():
    state = follow_link("?example=iris")
    assert link_to(state) == "?example=iris"
    for files in (Files(data="token"), Files(example="iris", metadata="token")):
        assert link_to(replace(state, files=files)) == ""


@pytest.mark.parametrize("rows", [[4], [0, 9, 120], range(0, 150, 3)])
def test_a_link_keeps_the_selection(rows):
    state = replace(follow_link("?example=iris&tab=outliers"), selection=packed_rows(list(rows)))
    assert unpacked_rows(follow_link(link_to(state)).selection, 150).tolist() == list(rows)


def test_a_link_takes_options_as_the_library_does():
    state = follow_link("?example=wine&biplot.x=PC3&biplot.outline=hull")
    assert state.options == {"biplot": {"x": 2, "outline": "hull"}}
    for wrong in ("x=PC30", "outline=hul"):
        with pytest.raises(InputError, match="Its choices are"):
            follow_link(f"?example=wine&biplot.{wrong}")
