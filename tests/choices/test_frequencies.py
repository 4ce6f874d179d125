"""A frequency counts as so many copies of its set, in every figure."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.model.held_out import Gain
from tests.choosers import choose, offers, read
from tests.marks import expects

TABLE = choose(offers(300), each=1).assign(region=lambda table: table["set"] % 2)
TIMES = np.where(TABLE.groupby("set")["price"].transform("std") > 1.2, 4, 1)
WEIGHTED = read(TABLE.assign(times=TIMES), frequency="times", person=None, leave_out="person")
COPIES = [
    TABLE[copy < TIMES].assign(set=lambda t, c=copy: t["set"] + 1000 * c) for copy in range(4)
]
COPIED = read(pd.concat(COPIES), person=None, leave_out="person")


@expects("identical attributes")
def test_frequencies_that_sum_to_one_are_rescaled():
    path = Path(__file__).with_name("files") / "weights-sum-to-one.csv"
    with pytest.warns(sda.DataWarning, match="rescaled to average 1"):
        data = sda.read_choices(
            path, set_id="obs", item="alt", chosen="choice", frequency="weights"
        )
    error = sda.fit(data, "mnl").coefficients()["standard_error"]["price"]
    assert error == pytest.approx(0.115, abs=5e-4)


@expects("the same for every option")
def test_errors_and_information_criteria():
    weighted, copied = sda.fit(WEIGHTED, "mnl"), sda.fit(COPIED, "mnl")
    pd.testing.assert_frame_equal(weighted.coefficients(), copied.coefficients())
    assert weighted.bic == pytest.approx(2 * np.log(len(COPIED)) - 2 * copied.log_likelihood)


def test_a_held_out_gain():
    def gain(data):
        return vars(Gain.of(data, data.table["price"].to_numpy()[data.first_rows]))

    assert gain(WEIGHTED) == pytest.approx(gain(COPIED))


def test_the_views_of_dimensions():
    model = sda.fit(
        WEIGHTED, sda.assemble(reference="mean", curve="kinked_tanh", weight="range_share")
    )
    weighted, copied = sda.Dimensions(model, WEIGHTED), sda.Dimensions(model, COPIED)
    for view in (
        lambda views: views.overview(),
        lambda views: views.attributes(1),
        lambda views: views.gain_loss_curve(1),
        lambda views: views.weight_by_size(1),
        lambda views: views.weight_by_spread(1, of=2),
        lambda views: views.weight_by_context(1, "region"),
    ):
        pd.testing.assert_frame_equal(view(weighted), view(copied), check_dtype=False)
