import re

from pca_analysis.data.limits import Limits
from tests.servers import ROOT


def test_the_docs_list_every_setting_with_its_default():
    rows = re.findall(r"^\| `PCA_(\w+)` \| (.+?) \|", (ROOT / "docs/hosting.md").read_text(), re.M)
    documented = {name.lower(): default.strip("`") for name, default in rows}
    assert documented.keys() == set(Limits.__struct_fields__)
    for name, default in documented.items():
        if actual := getattr(Limits(), name):
            assert default == str(actual)
