import pytest

import sda_core as sda
from benchmarks.shelf_worlds import Cameras
from tests.shelf.conftest import cameras, personal  # noqa: F401


@pytest.fixture(scope="package")
def logit():
    """It reads nothing of the chooser, so a shelf needs no data."""
    return sda.fit(Cameras(0).answers(people=150, each=10), "mnl")
