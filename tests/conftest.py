import gc
import pickle
from functools import cache

import pytest
import torch
from filelock import FileLock
from streamlit import config
from streamlit.components.v2.component_manager import BidiComponentManager

import sda_core as sda
from tests.hasty import hurry
from tests.worlds import read_trips, trips

# Test models are too small to gain from threads, and workers and browsers need the other cores.
torch.set_num_threads(1)
# As in app/.streamlit/config.toml, which an AppTest does not read.
config.set_option("runner.magicEnabled", False)


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent.name == "browser" or "browser" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


def pytest_collection_finish():
    """Torch, pandas and Streamlit are a million objects, which each collection would look over."""
    gc.freeze()
    gc.set_threshold(20_000)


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
def once(tmp_path_factory, worker_id):
    """`once(name, make)` makes a thing once for all of this run's processes."""
    own = tmp_path_factory.getbasetemp()
    folder = own if worker_id == "master" else own.parent

    def shared(name, make):
        # Pickled, so that tests of the model file compare it with a model that never was in one.
        path = folder / f"{name}.pickle"
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                path.write_bytes(pickle.dumps(make()))
        return pickle.loads(path.read_bytes())

    return shared


@pytest.fixture(scope="session")
def fitted(once):
    """Any catalog model by name, fitted to `trips()`."""
    return cache(lambda name: once(name, lambda: sda.fit(read_trips(trips()), name)))


@pytest.fixture
def hasty(monkeypatch, fitted):
    """Short anchored fits. The shared one is made first, so that it stays whole."""
    fitted("sda_anchored")
    hurry(monkeypatch.setitem)


@pytest.fixture(scope="session")
def pretrained():
    """A bundled example's model, which is the anchored one unless another is named."""
    return cache(lambda name, model="sda_anchored": sda.load_pretrained(name, model))
