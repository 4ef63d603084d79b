import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared_files():
    """The folder of real files, which belong to their authors and are not in this repository."""
    folder = os.environ.get("PCA_TEST_FILES")
    if not folder or not Path(folder).is_dir():
        pytest.skip("PCA_TEST_FILES does not name the folder of real files")
    return Path(folder)


@pytest.fixture
def table_b():
    """Six rows whose standardised eigenvalues are 2.317562, 0.594093 and 0.088345."""
    return np.array(
        [[2, 1, 9], [4, 5, 3], [5, 4, 7], [7, 6, 2], [8, 9, 6], [10, 8, 4]], dtype=float
    )
