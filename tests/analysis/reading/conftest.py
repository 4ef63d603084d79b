import itertools

import pytest

from pca_analysis.dataset import Source
from pca_analysis.reading import read_dataset
from pca_analysis.settings import ReadSettings


@pytest.fixture
def saved(tmp_path):
    """Stores text or bytes as an upload is stored: under a name that tells nothing."""
    numbers = itertools.count()

    def save(content, name="table"):
        path = tmp_path / f"upload{next(numbers)}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return Source(path, name)

    return save


@pytest.fixture
def read(saved):
    return lambda content, /, **settings: read_dataset(saved(content), ReadSettings(**settings))
