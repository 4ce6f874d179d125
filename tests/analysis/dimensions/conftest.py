import pytest

import sda_core as sda
from tests.analysis.dimensions.worlds import commuters


@pytest.fixture(scope="session")
def commuting():
    data = commuters(3000)
    return sda.Dimensions(sda.fit(data, "sda_personal"), data)
