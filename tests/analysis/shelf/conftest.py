import pandas as pd
import pytest

import sda_core as sda
from benchmarks.shelf_worlds import Cameras


@pytest.fixture(scope="session")
def cameras():
    return Cameras(0).answers(people=150, each=10, with_age=True)


@pytest.fixture(scope="session")
def logit(cameras):
    return sda.fit(cameras, "mnl")


@pytest.fixture(scope="session")
def personal(cameras):
    return sda.fit(cameras, "sda_personal")


@pytest.fixture
def trains():
    """Products for the models that `fitted` gives."""
    return pd.DataFrame(
        {"price": [50, 80, 65], "minutes": [120, 70, 100], "operator": ["red", "blue", "green"]},
        index=["Slow", "Fast", "Rival"],
    )


@pytest.fixture(scope="session")
def plain_logit():
    """It reads nothing of the chooser, so a shelf needs no data."""
    return sda.fit(Cameras(0).answers(people=150, each=10), "mnl")
