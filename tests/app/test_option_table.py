"""The one table in which options and products are edited."""

import numpy as np
import pytest

import sda_core as sda
from tests.choosers import choose, offers, read
from tests.pages import press, visit


@pytest.mark.parametrize(("page", "noun"), [("what_if", "option"), ("shelf", "product")])
def test_an_attribute_may_share_the_heading_of_the_names(page, noun):
    levels = np.random.default_rng(0).choice(["plain", "fancy"], 600)
    data = read(choose(offers(200)).assign(**{noun: levels}))
    app = press(visit(page, run=sda.keep(sda.fit(data, "mnl"), data)), "Copy")
    table = app.dataframe[0].value
    assert table.shape == (4, 4)
    assert table.iloc[3, 0] == f"{table.iloc[0, 0]} copy"
    assert table.iloc[3, 1:].equals(table.iloc[0, 1:])
    assert set(table[noun]) <= {"plain", "fancy"}
