"""What the personal model switches on, and what it leaves off."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

import sda_core as sda
from sda_core.analysis.dimensions.intervals import DimensionIntervals
from sda_core.errors import StopRequestedError
from sda_core.specs.solvers import FitSettings
from sda_core.training.checkpoints import Checkpoints
from sda_core.training.fit import fit_with
from sda_core.training.personal import search
from tests.training.personal.shoppers import answers, decoy_takers, read, tastes
from tests.worlds import World, read_trips, trips


def shares(model, table):
    return model.predict(table)["probability"]


def members(views):
    return {frozenset(views.attributes(n)["attribute"]) for n in views.overview().index}


def test_people_who_only_differ_are_given_no_context(model, survey):
    offers = model.offers
    assert [offers.reference_points, offers.set_weights, offers.dominance] == [False] * 3
    fewer = survey[survey["option"] != "a"]
    assert (shares(model, fewer) > shares(model, survey)[fewer.index]).all()
    assert not model.context_effects()["established"].any()


def test_an_attribute_moves_one_dimension(model, survey):
    before = model.explain(survey).value
    for name, other in {"price": 99, "zoom": 3, "brand": "Bolt"}.items():
        moved = np.abs(model.explain(survey.assign(**{name: other})).value - before).max(axis=0)
        assert (moved > 1e-12).sum() == 1


def test_planted_dominance_is_found_at_its_size(decoyed):
    offers = decoyed.offers
    assert [offers.reference_points, offers.set_weights, offers.dominance] == [False, False, True]
    pair = pd.DataFrame({"task": 1, "option": ["a", "b"], "size": [1, 2.0], "speed": [2.0, 1]})
    edit = sda.WhatIf.start(decoyed, pair).add("decoy", {"size": 0.9, "speed": 1.9})
    odds = edit.shares().loc["a"] / edit.shares().loc["b"]
    assert np.log(odds["after"] / odds["before"]) == pytest.approx(1.0, abs=0.3)
    assert edit.parts().loc["a"].idxmax() == "dominance"
    said = sda.Dimensions(decoyed, decoy_takers(300)).cards().dominance()
    low, high = re.search(r"beating a rival .*?\(([\d.]+) to ([\d.]+)\)", said).groups()
    assert float(low) < np.exp(1.0) < float(high)


@pytest.mark.slow
def test_attributes_that_people_add_up_are_pooled():
    data, values, _ = World([[0.8, 0.6, 0, 0], [0, 0, -0.8, 0.6]], 2.25).draw(4000)
    model = sda.fit(data, "sda_personal")
    views = sda.Dimensions(model, data)
    assert members(views) == {frozenset(["x0", "x1"]), frozenset(["x2", "x3"])}
    assert np.corrcoef(values.T, views.explanation.value.T)[:2, 2:].max(axis=1).min() > 0.98
    bands = DimensionIntervals(views).table()
    assert ((bands["loss_aversion_low"] < 2.25) & (bands["loss_aversion_high"] > 2.25)).all()
    assert (bands["loss_aversion_low"] > 1).all()


def test_a_user_can_group_amounts():
    data = read_trips(trips(120), person=None, leave_out="person")
    model = sda.fit(data, "sda_personal", groups=[["price", "minutes"]])
    assert members(sda.Dimensions(model, data)) == {
        frozenset(["price", "minutes"]),
        frozenset(["operator"]),
    }


@pytest.mark.parametrize(
    ("groups", "name", "message"),
    [
        ([["price", "minutes"]], "mnl", 'Only "sda_personal"'),
        (["price", "minutes"], "sda_personal", "two attributes or more"),
        ([["price", "minutes"], ["price", "age"]], "sda_personal", "in two groups"),
        ([["price", "operator"]], "sda_personal", "is a category"),
        ([["price", "age"]], "sda_personal", "does not differ within sets"),
        ([["price", "minuets"]], "sda_personal", "minutes"),
    ],
)
def test_a_bad_group_is_refused(groups, name, message):
    with pytest.raises(sda.SdaError, match=message):
        sda.fit(read_trips(trips(30)), name, groups=groups)


@pytest.mark.slow
def test_favoured_labels_stand_in_for_positions_and_are_no_dimension():
    random = np.random.default_rng(0)
    price = random.uniform(1, 5, (900, 3))
    luck = -price + [1, 0, 0] + random.gumbel(size=price.shape)
    table = pd.DataFrame({"price": price.ravel(), "slot": [1, 2, 3] * 900}).assign(
        task=np.arange(900).repeat(3), chosen=(luck == luck.max(axis=1, keepdims=True)).ravel()
    )
    data = sda.read_choices(table, set_id="task", item="slot", chosen="chosen")
    model = sda.fit(data, "sda_personal")
    assert model.dimensions == 1
    first, second, _ = shares(model, table.head(3).assign(price=3))
    assert np.log(first / second) == pytest.approx(1, abs=0.3)


@pytest.mark.slow
def test_a_weight_of_two_is_the_same_person_twice():
    table = answers(tastes(40), 8)
    twin = table.assign(task=table["task"] + 1000, person=table["person"] + 1000)
    twice = sda.fit(read(pd.concat([table, twin], ignore_index=True)), "sda_personal")
    weighted = sda.fit(read(table.assign(count=2), frequency="count"), "sda_personal")
    assert weighted.log_likelihood == pytest.approx(twice.log_likelihood, rel=0.01)
    assert np.abs(shares(weighted, table) - shares(twice, table)).mean() < 0.01


@pytest.mark.slow
def test_with_few_people_context_is_not_tested():
    data = read(answers(tastes(3), 60))
    model = sda.fit(data, "sda_personal")
    assert sda.Dimensions(model, data).context_summary().startswith("This data does not allow")
    assert len(model.given(data).people()) == 3


def test_one_person_is_said_to_be_one():
    with pytest.warns(sda.DataWarning, match="that person alone"):
        assert not sda.fit(read(answers(tastes(1), 150)), "sda_personal").offers.personal


@pytest.mark.slow
def test_a_stopped_fit_resumes_to_the_same_model(tmp_path, monkeypatch):
    data, spec = decoy_takers(300), sda.catalog()["sda_personal"]
    whole = fit_with(data, spec, FitSettings())

    def stop(epoch):
        if epoch.number == len(whole.record.history) - 1:
            raise StopRequestedError

    with pytest.raises(StopRequestedError):
        fit_with(data, spec, FitSettings(), on_epoch=stop, checkpoints=Checkpoints(tmp_path))
    solved, maximise = [], search.maximise
    monkeypatch.setattr(search, "maximise", lambda *args: solved.append(1) or maximise(*args))
    resumed = fit_with(data, spec, FitSettings(), checkpoints=Checkpoints(tmp_path))
    assert len(solved) == 1
    assert resumed.record == whole.record
    pd.testing.assert_frame_equal(resumed.predict(data), whole.predict(data), check_exact=True)


@pytest.mark.slow
def test_structure_is_found_on_a_sample_and_then_everyone_is_fitted():
    solver = replace(sda.catalog()["sda_personal"].solver, sample_rows=4500)
    data = decoy_takers(3000)
    model = sda.fit(data, "sda_personal", solver=solver)
    assert model.record.history[-1].stage == "Fitting everyone"
    assert model.offers.dominance
    unsampled = sda.fit(data, "sda_personal")
    assert model.log_likelihood == pytest.approx(unsampled.log_likelihood, abs=8)


@pytest.mark.parametrize("who", ["stranger", "known", "decoy"])
def test_the_split_of_a_change_is_exact(who, model, knowing, decoyed, survey):
    if who == "decoy":
        edit = sda.WhatIf.start(decoyed, decoy_takers(30).table.head(3)).change("a", {"size": 3})
    else:
        one = survey[survey["task"] == 500]
        edit = sda.WhatIf.start(knowing if who == "known" else model, one)
        np.testing.assert_allclose(edit.shares()["before"], shares(edit.model, one))
        edit = edit.change("a", {"price": 60, "brand": "Acme"})
        # No context, and only two dimensions were touched.
        assert (edit.parts_by_dimension("a").drop(0).abs().sum(axis=1) > 1e-12).sum() <= 2
        assert edit.parts()[["reference points", "weights"]].abs().max(axis=None) < 1e-12
    edit = edit.remove("b")
    np.testing.assert_allclose(edit.parts().sum(axis=1), edit.shares()["change"], atol=1e-12)
    odds = np.exp(edit.contributions().sum())
    np.testing.assert_allclose(odds / odds.sum(), edit.shares()["after"][odds.index])


@pytest.mark.slow
def test_figures_have_intervals_without_refits(model, survey):
    market = sda.Market(model, survey)
    worth = market.willingness_to_pay("zoom", 1, "price")
    assert worth.low < 0.15 / 0.02 < worth.high < 2 * worth.low
    views = sda.Dimensions(model, survey)
    price = views.overview()["name"].tolist().index("Low price") + 1
    curve = views.value_curves(price).join(DimensionIntervals(views).curve_band(price))
    cheapest = curve.iloc[0]
    assert cheapest["low"] < 0.02 * 100 < cheapest["high"]
    page = BeautifulSoup(sda.report(model, survey), "html.parser").get_text()
    said = [sentence for card in views.cards() for sentence in card.sentences()]
    said += [
        sda.verdict(survey, model=model).summary(),
        sda.People(model, survey).segments.summary(),
    ]
    assert [sentence for sentence in said if sentence not in page] == []


def test_low_time_never_prefers_the_slower_of_one_mode(swissmetro):
    model = sda.load_pretrained("swissmetro", "sda_personal")
    names = sda.Dimensions(model, swissmetro.sample(300)).overview()["name"]
    data = swissmetro.sample(500)
    explained = model.explain(data)
    assert explained.other_terms == ("people differ",)
    value = explained.value[:, names.tolist().index("Low time")]
    in_order = data.table.assign(value=value).sort_values("time")
    assert in_order.groupby("mode")["value"].diff().max() <= 1e-9

    terms = explained.to_frame().groupby(["trip", "mode"], sort=False, observed=True)
    odds = np.exp(terms["contribution"].sum())
    from_terms = odds / odds.groupby("trip").transform("sum")
    np.testing.assert_allclose(from_terms, model.predict(data)["probability"])
