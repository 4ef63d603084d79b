import re
from collections import Counter

from tests.servers import ROOT


def test_no_two_classes_share_a_name():
    packages = ("components", "pca_analysis", "pca_core", "pca_workbench")
    names = Counter(
        name
        for package in packages
        for path in (ROOT / package).rglob("*.py")
        for name in re.findall(r"(?m)^class _?(\w+)", path.read_text(encoding="utf-8"))
    )
    assert len(names) > 50 and [name for name, count in names.items() if count > 1] == []
