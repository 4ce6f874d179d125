import pytest

import sda_core as sda


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """No test touches the real workspace."""
    folder = tmp_path / "workspace"
    monkeypatch.setenv("SDA_WORKSPACE", str(folder))
    return folder


@pytest.fixture(scope="session")
def swissmetro():
    return sda.load_example("swissmetro")


@pytest.fixture(scope="session")
def shop():
    return sda.load_example("shop")
