"""`log` is the natural logarithm, and `log1p` is that of one more."""

from pathlib import Path

import numpy as np
import pytest

import sda_core as sda
from tests.choosers import choose, offers, read
from tests.marks import expects

X = offers(3000) * [0.25, 1] + [0.25, 0]
TABLE = choose(X, -2 * np.log(X[..., 0]) + 0.7 * X[..., 1])
OLDER = Path(__file__).parents[1] / "promises" / "v2" / "log-and-weights"


@pytest.mark.parametrize("unit", [1, 100])
def test_an_elasticity_is_found_whatever_the_unit(unit):
    data = read(TABLE.assign(price=TABLE["price"] * unit), transforms={"price": "log"})
    found = sda.fit(data, "mnl").coefficients().loc["log price"]
    assert found["estimate"] == pytest.approx(-2, abs=2.5 * found["standard_error"])
    assert found["standard_error"] < 0.15


@pytest.mark.parametrize("kind", ["log", "ln"])
@pytest.mark.parametrize("value", [0, -1])
def test_the_logarithm_of_zero_or_less_is_refused_with_a_remedy(kind, value):
    table = TABLE.assign(price=TABLE["price"].mask(TABLE.index == 4, value))
    with pytest.raises(sda.DataError, match="log1p"):
        read(table, transforms={"price": kind})


def test_log1p_takes_zero():
    table = TABLE.assign(price=TABLE["price"].mask(TABLE.index == 4, 0))
    data = read(table, transforms={"price": "log1p"})
    np.testing.assert_allclose(data.table["log1p price"], np.log(1 + table["price"]))


@expects("identical attributes")
def test_an_older_model_takes_its_own_log_of_data_that_was_read_with_todays():
    model = sda.load(OLDER / "sda_personal.sda")
    data = read(TABLE.head(30), transforms={"price": "log"})
    np.testing.assert_allclose(model.read(data).table["log price"], np.log1p(data.table["price"]))
