from functools import cache

import pytest
import torch
from streamlit.components.v2.component_manager import BidiComponentManager

import sda_core as sda
from tests.worlds import read_trips, trips

# Test models are too small to gain from threads, and workers and browsers need the other cores.
torch.set_num_threads(1)


@pytest.fixture(autouse=True)
def workspace(tmp_path, monkeypatch):
    """No test touches the real workspace."""
    folder = tmp_path / "workspace"
    monkeypatch.setenv("SDA_WORKSPACE", str(folder))
    return folder


@pytest.fixture(autouse=True)
def no_search_for_components(monkeypatch):
    """Each AppTest would read every installed package's metadata. Our components are inline."""
    monkeypatch.setattr(
        BidiComponentManager, "discover_and_register_components", lambda *_, **__: None
    )


@pytest.fixture(scope="session")
def swissmetro():
    return sda.load_example("swissmetro")


@pytest.fixture(scope="session")
def shop():
    return sda.load_example("shop")


@pytest.fixture(scope="session")
def fitted():
    """Any catalog model by name, fitted once to `trips()`."""
    return cache(lambda name: sda.fit(read_trips(trips()), name))


@pytest.fixture(scope="session")
def pretrained():
    """A bundled example's model, by the example's name."""
    return cache(sda.load_pretrained)
