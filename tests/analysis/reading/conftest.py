import itertools

import pytest

from pca_analysis.data.dataset import Source
from pca_analysis.data.read_settings import ReadSettings
from pca_analysis.reading import read_dataset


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
