"""Logit shoppers, to whose table each test adds a trap."""

import numpy as np
import pandas as pd
import pytest

import sda_core as sda

ROLES = {"set_id": "task", "item": "slot", "chosen": "chosen", "person": "person"}
PRICE = -0.012
QUIET = pytest.mark.filterwarnings("ignore::sda_core.errors.DataWarning")


def offers(seed=0, people=200):
    random, rows = np.random.default_rng(seed), np.arange(people * 24)
    table = pd.DataFrame({"person": rows // 24, "task": rows // 3, "slot": rows % 3 + 1})
    return table.assign(
        price=random.integers(50, 300, len(rows)), quality=random.integers(10, 50, len(rows)) / 10
    )


def choose(table, bonus=0):
    luck = np.random.default_rng(table["price"].sum()).gumbel(size=len(table))
    utility = PRICE * table["price"] + 0.6 * table["quality"] + bonus + luck
    return table.assign(chosen=(utility == utility.groupby(table["task"]).transform("max")) * 1)


def read(table, **options):
    return sda.read_choices(table, **ROLES | options)


def refusal(table, **options):
    with pytest.raises(sda.DataError) as refused:
        read(table, **options)
    (problem,) = refused.value.problems
    return problem


def estimates(data):
    return sda.fit(data, "mnl").coefficients()["estimate"]


def finds_price(data):
    return estimates(data)["price"] == pytest.approx(PRICE, rel=0.15)


def with_zeros(label, fill=0):
    """The third option is to buy nothing."""
    table = offers()
    out = table["slot"] == 3
    table = choose(
        table.assign(price=table["price"] * ~out, quality=table["quality"] * ~out), -3 * out
    )
    empty = {name: table[name].mask(out, fill) for name in ("price", "quality")}
    return table.assign(slot=table["slot"].astype(str).mask(out, label), **empty)


def with_levels(name):
    """The second of four levels is liked, and the third is not."""
    table = offers()
    levels = np.random.default_rng(1).integers(1, 5, len(table))
    return choose(table.assign(**{name: levels}), np.array([0, 0, 1.5, -1, 1])[levels])


TABLE = choose(offers())
CODED = TABLE.assign(price=TABLE["price"].mask(TABLE.index % 50 == 7, -999))
