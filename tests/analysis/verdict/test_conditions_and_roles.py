"""The table of classic effects, where an experiment has conditions or declares its roles."""

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.analysis.verdict.effects import classic_effects
from sda_core.analysis.verdict.sentences import of_a_miss
from sda_core.analysis.verdict.triples import check_roles, targets_and_rivals
from sda_core.errors import collecting_cautions
from tests.analysis.verdict.test_decoy_experiment import ROLES, trials
from tests.pages import press, said, visit


@pytest.fixture(scope="module")
def hurried():
    """Everyone answers half of the trials in a hurry, and then the decoy does not help."""
    table = trials(400).rename(columns={"condition": "kind"})
    table["pace"] = np.where(table["price_A"] < 24, "calm", "hurried")
    gives_up = (table["pace"] == "hurried") & (table["kind"] == "decoy")
    table.loc[gives_up & (np.random.default_rng(1).random(len(table)) < 0.3), "choice"] = "B"
    with collecting_cautions():
        data = sda.read_choices(table, attributes=["price", "quality"], condition="pace", **ROLES)
        return table, data, sda.fit(data, "mnl")


def test_each_condition_has_its_own_share_and_control(hurried):
    table, data, model = hurried
    shares = (table["choice"] == "A").groupby([table["pace"], table["kind"]]).mean()
    effects, _ = classic_effects(data, model)
    assert [each.condition for each in effects] == [None, "calm", "hurried"]
    for effect in effects[1:]:
        assert effect.observed.mean == pytest.approx(shares[effect.condition, "decoy"])
        assert effect.control.share == pytest.approx(shares[effect.condition, "control"])


def test_a_difference_within_people_has_the_interval_of_a_paired_test(hurried):
    table, data, model = hurried
    decoyed = table[table["kind"] == "decoy"]
    by_person = (decoyed["choice"] == "A").groupby([decoyed["participant"], decoyed["pace"]]).mean()
    gaps = by_person.unstack().pipe(lambda shares: shares["hurried"] - shares["calm"])
    _, (difference,) = classic_effects(data, model)
    assert (difference.condition, difference.versus) == ("hurried", "calm")
    assert difference.share.mean == pytest.approx(gaps.mean())
    assert difference.share.high - gaps.mean() == pytest.approx(1.966 * gaps.sem(), rel=0.01)


def test_a_logit_misses_a_decoy_effect_only_where_there_is_one():
    table = trials(400)
    shuffled = table.assign(choice=np.random.default_rng(0).permutation(table["choice"]))
    for choices, names in ((table, ["attraction"]), (shuffled, [])):
        with collecting_cautions():
            data = sda.read_choices(choices, attributes=["price", "quality"], **ROLES)
            model = sda.fit(data, "mnl", constants=False)
        assert [each.name for each in sda.missed_effects(model, data)] == names


def test_what_if_says_so_once_an_option_is_added():
    with collecting_cautions():
        data = sda.read_choices(trials(400), attributes=["price", "quality"], **ROLES)
        model = sda.fit(data, "mnl", constants=False)
    (missed,) = sda.missed_effects(model, data)
    app = visit("what_if", run=sda.keep(model, data))
    assert of_a_miss(missed) not in said(app)
    assert of_a_miss(missed) in said(press(app, "Copy"))
    # Any set of three has the warning, edited or not.
    assert of_a_miss(missed) in said(press(app, "Keep as start"))


def on_a_line(menus):
    """Each menu has the prices of a target, a competitor and a decoy. Quality equals price."""
    table = pd.DataFrame({"price": np.ravel(menus), "option": range(3 * len(menus))})
    table = table.assign(quality=table["price"], task=table.index // 3, chosen=table.index % 3 == 0)
    table["role"] = ["Target", "Competitor", "Decoy"] * len(menus)
    roles = {"set_id": "task", "item": "option", "chosen": "chosen"}
    directions = {"less_is_better": "price", "more_is_better": "quality"}
    with collecting_cautions():
        return sda.read_choices(table, attributes=["price", "quality"], **roles, **directions)


def test_the_rival_is_the_option_that_takes_its_turn_as_target():
    """The target 20 meets its decoy 30 more often than it meets either competitor."""
    data = on_a_line([(20, 13, 30), (13, 20, 8), (20, 12, 30), (12, 20, 7)])
    assert (targets_and_rivals(data)["compromise"] % 3).tolist() == [[0, 1]] * 4


def test_declared_roles_overrule_the_guess():
    data = on_a_line([(20, 13, 30), (20, 12, 30), (20, 11, 30)])
    assert (targets_and_rivals(data)["compromise"] % 3).tolist() == [[0, 2]] * 3
    assert (targets_and_rivals(data, "role")["compromise"] % 3).tolist() == [[0, 1]] * 3
    for column in ("part", "task"):
        with pytest.raises(sda.SdaError, match=column):
            check_roles(data, column)
