"""What was typed or zoomed for one figure does not pass to another."""

import pytest
from pca_workbench.components.edits import parse_edit
from pca_workbench.components.state import Files, State

TYPED = {"x-title": "Size", "y-title": "Shape", "zoom": "0 1 0 1"}
EDITING = State(
    Files(example="penguins"),
    options={"biplot": TYPED, "editor": {"with": "scree"}},
    editing="biplot",
)


@pytest.mark.parametrize(
    ("edit", "kept"),
    [
        ({"kind": "option", "card": "biplot", "changes": {"y": 2}}, {"x-title"}),
        ({"kind": "set", "changes": {"scaling": "center"}}, set()),
        ({"kind": "set", "changes": {"width": 170}}, set(TYPED)),
        ({"kind": "edit", "card": ""}, {"x-title", "y-title"}),
    ],
)
def test_titles_and_zoom_last_only_while_they_are_true(edit, kept):
    assert parse_edit(edit).apply(EDITING).options["biplot"].keys() & TYPED.keys() == kept


def test_other_panels_go_when_the_editor_closes():
    assert parse_edit({"kind": "edit", "card": ""}).apply(EDITING).options["editor"] == {}
