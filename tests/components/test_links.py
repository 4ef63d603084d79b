import pytest
from msgspec.structs import replace

from components.links import follow_link, link_to
from components.state import Files, packed_rows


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


def test_a_link_to_a_lesson_names_the_selected_row():
    state = replace(follow_link("?example=wafers&tab=learn"), selection=packed_rows([4], 10))
    assert follow_link(link_to(state)).options == {"learn": {"row": 5}}
