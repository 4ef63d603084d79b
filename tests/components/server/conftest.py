import pytest

from tests.components.server.bare_app import build


@pytest.fixture(autouse=True)
def data_dir(tmp_path, monkeypatch):
    monkeypatch.setenv("PCA_DATA_DIR", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def app():
    return build()


@pytest.fixture
def client(app):
    return app.server.test_client()
