"""Part-worths where a level fixes an amount, so that the amount's zeros are not amounts."""

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from tests.marks import expects
from tests.training.personal.shoppers import read


@pytest.fixture(scope="module")
def electricity():
    return sda.load_example("electricity"), sda.load_pretrained("electricity", "sda_personal")


def test_electricitys_part_worths_in_cents_are_near_the_logits(electricity):
    data, model = electricity
    found = model.given(data).people().median()
    logit = sda.fit(data, "mnl").coefficients()["estimate"]
    for name in ("local supplier", "time-of-day rates", "seasonal rates"):
        in_cents = logit[name] / logit["fixed price"]
        assert found[name] / found["fixed price"] == pytest.approx(in_cents, rel=0.35)


def test_one_person_alone_gets_the_same(electricity):
    data, model = electricity
    alone = model.given(data.table[data.table["person"] == 17]).people()
    pd.testing.assert_frame_equal(alone, model.given(data).people().loc[["17"]], atol=0.1, rtol=0.1)


def plans(kind):
    """A flexible plan has no contract, and so 0 months. The others' months run from 30 to 36."""
    random, rows = np.random.default_rng(0), 300 * 12 * 4
    plan = random.choice(["flexible", "basic", "plus"], rows)
    table = pd.DataFrame(
        {
            "task": np.arange(rows) // 4,
            "option": ["a", "b", "c", "none"] * (rows // 4),
            "person": np.arange(rows) // 48,
            "price": random.uniform(10, 40, rows),
            "months": random.choice([30, 33, 36], rows) * (plan != "flexible"),
            "plan": {"levels": plan, "yes": plan == "flexible", "no": plan != "flexible"}[kind],
        }
    )
    keenness = np.exp(0.3 * random.normal(size=300))[table["person"]]
    utility = -0.1 * keenness * table["price"] - 0.25 * table["months"] - 8 * (plan == "flexible")
    utility = utility.where(table["option"] != "none", -10.0)
    luck = utility + random.gumbel(size=rows)
    table["chosen"] = (luck == luck.groupby(table["task"]).transform("max")).astype(int)
    return table


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["levels", "yes", "no"])
@expects("nearly a copy")
def test_planted_coefficients_are_found(kind):
    table = plans(kind)
    data = read(table, attributes=["price", "months", "plan"])
    found = sda.fit(data, "sda_personal").given(data).people().mean()
    if kind == "levels":
        flexible = found["plan = flexible"] - found[["plan = basic", "plan = plus"]].mean()
    else:
        flexible = found["plan"] if kind == "yes" else -found["plan"]
    assert [found["months"], flexible] == pytest.approx([-0.25, -8], rel=0.15)
    # Against a basic plan of 33 months, at a price of 25.
    basic = {"levels": found.get("plan = basic"), "yes": 0, "no": found.get("plan")}[kind]
    option = 25 * found["price"] + 33 * found["months"] + basic
    assert found["none of these"] - option == pytest.approx(-10 + 2.5 + 8.25, abs=0.2)
