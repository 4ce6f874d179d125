"""The exact logit, against published estimates."""

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from tests.marks import expects
from tests.worlds import read_trips, trips


def fit_swissmetro(table):
    columns = {
        "train": (table["mode"] == "train").astype(int),
        "car": (table["mode"] == "car").astype(int),
        "time": table["time"] / 100,
        "cost": table["cost"] / 100,
    }
    roles = {"set_id": "trip", "item": "mode", "chosen": "chosen", "attributes": list(columns)}
    return sda.fit(sda.read_choices(table.assign(**columns), leave_out="person", **roles), "mnl")


def test_published_swissmetro_fit(swissmetro):
    table = swissmetro.table
    model = fit_swissmetro(table[table["purpose"].isin(["commute", "business"])])
    assert model.record.sets == 6768
    assert model.log_likelihood == pytest.approx(-5331.252, abs=0.01)
    found = model.coefficients().loc[["train", "car", "time", "cost"]]
    np.testing.assert_allclose(found["estimate"], [-0.7012, -0.1546, -1.2779, -1.0838], rtol=1e-3)
    np.testing.assert_allclose(found["standard_error"], [0.0549, 0.0432, 0.0569, 0.0518], rtol=1e-3)


def test_published_modecanada_fit():
    table = sda.load_example("modecanada").table
    table = table[table.groupby("trip")["mode"].transform("size") == 4]
    by_mode = {}
    for mode in ("air", "bus", "car", "train"):
        by_mode[f"time {mode}"] = table["in-vehicle time"] * (table["mode"] == mode)
        if mode != "car":
            by_mode[f"income {mode}"] = table["income"] * (table["mode"] == mode)
    shared = ["cost", "departures", "out-of-vehicle time"]
    roles = {"set_id": "trip", "item": "mode", "chosen": "chosen"}
    data = sda.read_choices(
        table.assign(**by_mode), attributes=["mode", *shared, *by_mode], **roles
    )
    model = sda.fit(data, "mnl")
    assert len(data) == 2779
    assert model.log_likelihood == pytest.approx(-1874.343, abs=0.01)
    estimates = model.coefficients()["estimate"][shared]
    np.testing.assert_allclose(estimates, [-0.033339, 0.092530, -0.043004], rtol=1e-3)


def test_held_out_swissmetro_scores_agree_with_other_libraries(swissmetro):
    table = swissmetro.table
    held = table["person"] % 5 == 0
    roles = {"set_id": "trip", "item": "mode", "chosen": "chosen"}
    model = sda.fit(
        sda.read_choices(table[~held], attributes=["mode", "time", "cost"], **roles), "mnl"
    )
    scores = sda.evaluate(model, table[held])
    assert scores["log_loss"] == pytest.approx(0.8423, abs=5e-5)
    assert scores["top_1"] == pytest.approx(0.6326, abs=5e-5)


def test_a_separating_level_is_named_and_kept_finite():
    table = trips()
    table.loc[table.index[table["chosen"] == 0][:40], "operator"] = "never picked"
    with pytest.warns(sda.DataWarning, match="No exact fit exists.*never picked.*ridge of 1"):
        model = sda.fit(read_trips(table), "mnl")
    assert -5 < model.coefficients()["estimate"]["operator = never picked"] < -1


@expects("nearly a copy")
def test_a_column_that_others_determine_is_named_and_changes_nothing(fitted):
    table = trips().assign(with_tax=lambda table: 1.2 * table["price"] + 3)
    with pytest.warns(
        sda.DataWarning, match='"with_tax" cannot be estimated: determined by other attributes'
    ):
        model = sda.fit(
            read_trips(table, attributes=["price", "minutes", "operator", "with_tax"]), "mnl"
        )
    assert model.log_likelihood == pytest.approx(fitted("mnl").log_likelihood)


def test_ties_get_their_expected_credit(fitted):
    table = trips().iloc[[0] * 8].assign(option=range(8), chosen=[1] + [0] * 7)
    expected = {"log_loss": np.log(8), "top_1": 1 / 8, "top_5": 5 / 8, "mean_rank": 4.5}
    assert sda.evaluate(fitted("mnl"), table).to_dict() == pytest.approx(expected)


def test_coefficients_by_option_give_the_published_modecanada_fit():
    table = sda.load_example("modecanada").table
    table = table[table.groupby("trip")["mode"].transform("size") == 4]
    features = ["cost", "departures", "out-of-vehicle time", "in-vehicle time", "income"]
    data = sda.read_choices(table, set_id="trip", item="mode", chosen="chosen", attributes=features)
    model = sda.fit(data, "mnl", by_option=["in-vehicle time", "income"])
    assert model.log_likelihood == pytest.approx(-1874.343, abs=0.01)
    assert model.parameters == 3 + 3 + 4 + 3
    assert sda.evaluate(model, data)["log_loss"] * 2779 == pytest.approx(1874.343, abs=0.01)


def test_repeating_each_persons_choices_fools_classical_errors_but_not_clustered_ones(fitted):
    table = trips()
    repeated = pd.concat(table.assign(trip=table["trip"] + copy) for copy in "abcd")
    once, again = fitted("mnl").coefficients(), sda.fit(read_trips(repeated), "mnl").coefficients()
    np.testing.assert_allclose(again["standard_error"], once["standard_error"] / 2, rtol=1e-5)
    np.testing.assert_allclose(again["clustered_error"], once["clustered_error"], rtol=1e-5)


def test_without_people_clustered_errors_are_the_published_robust_ones(swissmetro):
    table = swissmetro.table
    found = fit_swissmetro(table[table["purpose"].isin(["commute", "business"])]).coefficients()
    robust = found.loc[["train", "car", "time", "cost"], "clustered_error"]
    np.testing.assert_allclose(robust, [0.0826, 0.0582, 0.104, 0.0682], rtol=5e-3)
