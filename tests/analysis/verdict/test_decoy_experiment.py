"""A decoy experiment as a laboratory saves it: a row per trial, with controls."""

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.analysis.verdict.controls import control
from sda_core.analysis.verdict.triples import targets_and_rivals
from sda_core.choices.values.placeholders import are_placeholders
from sda_core.errors import collecting_cautions

ROLES = {"layout": "wide", "chosen": "choice", "person": "participant"}
ROLES |= {"less_is_better": "price", "more_is_better": "quality"}
ALONE, BESIDE_THE_DECOY = 0.45, 0.65


def trials(people, seed=0):
    """People lean to A or B by up to 30 points. Nobody takes C, which is always A's decoy."""
    random = np.random.default_rng(seed)
    person, pair = np.arange(people).repeat(8), np.tile(np.arange(8), people)
    decoyed = (person + pair) % 2 == 0
    chance = np.where(decoyed, BESIDE_THE_DECOY, ALONE) + random.uniform(-0.3, 0.3, people)[person]
    table = {"participant": person, "condition": np.where(decoyed, "decoy", "control")}
    table |= {"price_A": 20 + pair, "quality_A": 50 + pair % 3}
    table |= {"price_B": 40 + 2 * pair, "quality_B": 70 + pair}
    table |= {"price_C": np.where(decoyed, 23 + pair, np.nan)}
    table |= {"quality_C": np.where(decoyed, 46, np.nan)}
    return pd.DataFrame(table).assign(choice=np.where(random.random(len(pair)) < chance, "A", "B"))


def read(table, attributes=("price", "quality")):
    with collecting_cautions():
        return sda.read_choices(table, attributes=attributes, **ROLES)


def lift_in(data):
    return control(data, targets_and_rivals(data)["attraction"], 30)


@pytest.mark.parametrize("also", [[], ["option"], ["condition"]])
def test_the_effect_is_the_difference_between_conditions(also):
    table = trials(60)
    shares = (table["choice"] == "A").groupby(table["condition"]).mean()
    found = lift_in(read(table, ["price", "quality", *also]))
    assert found.share == pytest.approx(shares["control"])
    assert found.lift.mean == pytest.approx(shares["decoy"] - shares["control"])


def test_a_decoy_that_nobody_picks_is_still_on_offer():
    assert read(trials(10)).table["option"].value_counts().to_dict() == {"A": 80, "B": 80, "C": 40}


def test_its_interval_is_that_of_a_paired_test():
    table = trials(400)
    by_person = (table["choice"] == "A").groupby([table["participant"], table["condition"]]).mean()
    gaps = by_person.unstack().pipe(lambda own: own["decoy"] - own["control"])
    lift = lift_in(read(table)).lift
    assert lift.high - lift.mean == pytest.approx(1.966 * gaps.sem(), rel=0.03)
    assert lift.low < BESIDE_THE_DECOY - ALONE < lift.high


def test_without_controls_there_is_no_such_figure():
    assert lift_in(read(trials(60).query("condition == 'decoy'"))) is None


@pytest.mark.slow
def test_a_fitted_model_gives_the_verdicts_own_table():
    data = read(trials(120))
    with collecting_cautions():
        model = sda.fit(data, "sda_personal")
    found = sda.verdict(data, model=model)
    assert found.effects_table()["lift_low"]["attraction"] > 0
    columns = ["observed", "logit", "alone", "lift"]
    pd.testing.assert_frame_equal(
        found.effects_table()[columns], sda.verdict(data).effects_table()[columns]
    )


def test_a_condition_or_a_response_time_is_not_quietly_taken_for_the_chooser():
    with collecting_cautions():
        data = sda.read_choices(trials(40).assign(rt=np.arange(320) % 7), **ROLES)
    assert not {"condition", "rt"} & set(data.roles.features)


def test_labels_that_only_tell_options_apart():
    for labels in ("A B C", "Alt_a Alt_b", "1 2", "target competitor decoy", "Left Right"):
        assert are_placeholders(labels.split())
    assert not are_placeholders(["bus", "car"])
    assert not are_placeholders(["Canon", "B"])
