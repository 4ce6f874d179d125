import pytest

import sda_core as sda
from tests.training.personal.shoppers import answers, decoy_takers, read, tastes


@pytest.fixture(scope="session")
def truth():
    return tastes(200)


@pytest.fixture(scope="session")
def survey(truth):
    return answers(truth, 14, guessers=10)


@pytest.fixture(scope="session")
def model(survey, once):
    return once("survey", lambda: sda.fit(read(survey), "sda_personal", less_is_better="price"))


@pytest.fixture(scope="session")
def knowing(model, survey):
    return model.given(survey)


@pytest.fixture(scope="session")
def decoyed(once):
    return once("decoyed", lambda: sda.fit(decoy_takers(1500), "sda_personal"))
