import pytest

from pca_analysis.exports.script_plan import obstacles
from tests.analysis.exports.studies import source, study_of
from tests.analysis.reading.samples import BODY, B


@pytest.mark.parametrize(
    ("content", "plain"),
    [
        (B, True),
        (BODY, True),
        (B.replace(",5,", ",NA,") + "\n", True),
        (B.replace(",5,", ",?,"), False),
        (B.replace(",5,", ",5%,"), False),
        (B.replace(",", ", "), False),
        (B + "Total,36,33,31\n", True),
        (B + ",,,\n", False),
        (B.replace(",", "  ").replace("s", "fish "), False),
        (B.replace("s2", '"s2'), False),
        (B.replace("s2", "NA"), False),
        (B.replace("s", "00"), False),
    ],
)
def test_a_script_reads_the_file_itself_only_if_that_gives_the_same_table(tmp_path, content, plain):
    study = study_of(source(tmp_path / "table.csv", content), missing="drop")
    assert (obstacles(study, "R", ()) == []) == plain
