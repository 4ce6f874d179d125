"""What if, Market and Shelf follow a named reference: each must agree with `predict`."""

from dataclasses import replace

import pandas as pd
import pytest
import torch

import sda_core as sda
from sda_core.analysis.scenarios.scenario import Change, Scenario
from sda_core.analysis.shelf.brief import Brief
from sda_core.analysis.shelf.saved import SavedShelf
from sda_core.choices.encoding.encoding import Encoding
from sda_core.model.tensors import shape_of
from sda_core.records import parse_record, record_bytes
from sda_core.scoring.scorer import build_scorer
from tests.commuters import FRAMINGS, read
from tests.marks import expects

pytestmark = expects("identical attributes")
PRODUCTS = pd.DataFrame({"cost": [8, 12, 10], "time": [35, 25, 30]}, ["north", "new", "SQ"])


def framed(name):
    """An untrained network, which every input moves, and its data."""
    data, spec = read(**FRAMINGS[name]), sda.catalog()["mlp"]
    encoding = Encoding.learn(data, named_references=True)
    assert len(encoding.references) == 2
    assert encoding.flags_status_quo
    with torch.random.fork_rng():
        torch.manual_seed(1)
        scorer = build_scorer(spec, shape_of(spec, encoding, 1))
        for parameter in scorer.parameters():
            torch.nn.init.normal_(parameter, std=0.2)
    logit = sda.fit(data, "mnl", constants=False)
    return replace(logit, scorer=scorer, encoding=encoding, covariance=None), data


def by_predict(model, table):
    return model.predict(table).groupby("route", sort=False)["probability"].mean()


def offered(data, products):
    choosers = data.table.drop_duplicates("set").drop(columns=["route", "chosen", *products])
    choosers = choosers.drop(columns="log cost", errors="ignore")
    return choosers.merge(products.rename_axis("route").reset_index(), how="cross")


@expects("no intervals", "not seen in training")
@pytest.mark.parametrize("name", FRAMINGS)
def test_a_shelf_and_its_price_curve_agree_with_predict(name):
    model, data = framed(name)
    shelf = sda.Shelf(model, PRODUCTS, data)
    expected = by_predict(model, offered(data, PRODUCTS))
    assert shelf.shares()["share"].tolist() == pytest.approx(expected.tolist())
    curve = shelf.price_curve("SQ", "cost", [9, 10, 12])
    tables = (offered(data, PRODUCTS.assign(cost=[8, 12, cost])) for cost in (9, 10, 12))
    assert curve["share"].tolist() == pytest.approx([by_predict(model, t)["SQ"] for t in tables])
    without = by_predict(model, offered(data, PRODUCTS.drop("SQ")))
    assert shelf.sources("SQ")["without"].tolist() == pytest.approx(without.tolist())


@expects("no intervals")
def test_a_shelf_can_give_everyone_one_reference_and_keeps_it():
    model, data = framed("columns")
    expected = by_predict(model, offered(data, PRODUCTS).assign(usual_cost=12)).tolist()
    saved = SavedShelf("a", {}, Brief(), references={"cost": 12}).with_products(model, PRODUCTS)
    saved = parse_record(record_bytes(saved), SavedShelf, "shelf", "a")
    for choosers in (data, None):
        assert saved.on(model, choosers).shares()["share"].tolist() == pytest.approx(expected)
    with pytest.raises(sda.SdaError, match="usual_cost"):
        sda.Shelf(model, PRODUCTS)
    with pytest.raises(sda.SdaError, match="named reference"):
        sda.Shelf(model, PRODUCTS, data, references={"comfort": 1})


@pytest.mark.parametrize(
    ("name", "column", "options"),
    [
        ("columns", "usual_cost", ()),
        ("columns", "time reference", ()),
        ("last pick", "cost last picked", ()),
        ("status quo", "time", ("SQ",)),
    ],
)
@expects("no intervals")
def test_a_market_edits_a_reference_as_an_edited_table_does(name, column, options):
    model, data = framed(name)
    table = data.table.copy()
    table[column] += 2 * (table["route"].isin(options) | (not options))
    scenario = Scenario("", (Change(column, "amount", 2, options),))
    shares = sda.Market(model, data).simulate(scenario).shares()
    expected = by_predict(model, table)
    assert shares["after"][expected.index].tolist() == pytest.approx(expected.tolist())
    assert shares["change"].abs().max() > 1e-4


def test_what_if_moves_the_reference_with_the_status_quo_and_keeps_its_name():
    model, data = framed("status quo")
    one_set = data.table[:3].drop(columns="log cost")
    draft = sda.WhatIf.start(model, one_set).change("SQ", {"cost": 15})
    expected = by_predict(model, one_set.assign(cost=[*one_set["cost"][:2], 15]))
    assert draft.shares()["after"].tolist() == pytest.approx(expected.tolist())
    assert draft.rename("north", "east").shares()["after"]["east"] == expected["north"]
    with pytest.raises(sda.SdaError, match="goes by name"):
        draft.rename("SQ", "mine")


def test_a_reference_cannot_leave_the_range_of_its_amounts_logarithm():
    data = read(references={"cost": "usual_cost"}, transforms={"cost": "log"})
    model = sda.fit(data, "mnl")
    with pytest.raises(sda.SdaError, match="below 0"):
        sda.WhatIf.start(model, data.table[:3]).change("SQ", {"usual_cost": -1})


@expects("no intervals")
def test_a_worth_in_money_allows_for_the_price_moving_the_reference():
    model, data = framed("status quo")
    worth = sda.Market(model, data).willingness_to_pay("time", -0.1, "cost", option="SQ")
    table = data.table.drop(columns="log cost")
    is_own = worth.contrast.rows
    time, cost = table["time"] - 0.1 * is_own, table["cost"] + worth.estimate * is_own
    after = by_predict(model, table.assign(time=time, cost=cost))["SQ"]
    assert after == pytest.approx(by_predict(model, table)["SQ"], abs=1e-6)
