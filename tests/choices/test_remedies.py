"""Data that would give a confident wrong answer is named on reading, and its remedy works."""

import sys
from pathlib import Path

import numpy as np
import pytest

import sda_core as sda
from sda_core.cli.main import main
from sda_core.runs.library import Library
from sda_core.runs.workspace import Workspace
from tests.choosers import DEARER, choose, offers, read, true_change
from tests.marks import expects
from tests.pages import press, said, visit

pytestmark = expects("identical attributes")
FILES = Path(__file__).with_name("files")
ROLES = {"set_id": ["id", "obs"], "item": "alt", "chosen": "choice", "leave_out": "id"}
X = offers(1_000)
TABLE = choose(X)


def estimates(data, **options):
    return sda.fit(data, "mnl", **options).coefficients()["estimate"]


@expects("is missing in 6 rows")
def test_a_missing_code():
    with pytest.raises(sda.DataError, match='"price" runs from 2 to 8, but is -999 in 6 rows'):
        sda.read_choices(FILES / "missing-code-999.csv", **ROLES)
    data = sda.read_choices(FILES / "missing-code-999.csv", missing={"price": -999}, **ROLES)
    model = sda.fit(data, "mnl")
    assert model.coefficients()["estimate"]["price"] == pytest.approx(-0.556, abs=5e-4)
    assert model.predict(FILES / "missing-code-999.csv").equals(model.predict(data))


@expects("is missing in", "can separate")
@pytest.mark.parametrize("strays", [[9999], [-999, 998, 999]])
def test_typing_errors_and_several_codes(strays):
    table = TABLE.copy()
    table.loc[3 * np.arange(len(strays)), "price"] = strays
    with pytest.raises(sda.DataError, match=f"but is {strays[0]}.* in {len(strays)} row"):
        read(table)
    assert estimates(read(table, missing={"price": strays}))["price"] == pytest.approx(-1, abs=0.1)


def test_a_long_tail_is_no_trap():
    assert read(TABLE.assign(price=np.exp(TABLE["price"]))).notes[1:] == ()


def test_a_near_copy():
    table = TABLE.assign(euros=(0.92 * TABLE["price"]).round(1))
    data = read(table, attributes=["price", "quality", "euros"])
    assert (
        "seldom or never" in sda.Market(sda.fit(data, "mnl"), data).simulate(DEARER).cautions()[-1]
    )
    data = read(table, leave_out="euros")
    change = sda.Market(sda.fit(data, "mnl"), data).simulate(DEARER).shares()["change"]["a"]
    assert change == pytest.approx(true_change(X), abs=0.004)


def test_pooled_levels():
    roles = {"set_id": "set", "item": "item", "chosen": "chosen", "attributes": "item"}
    with pytest.warns(sda.DataWarning, match="60 levels, and the 10 rarest are pooled"):
        sda.read_choices(FILES / "sixty-items.csv", **roles)
    data = sda.read_choices(FILES / "sixty-items.csv", max_levels=60, **roles)
    assert sda.fit(data, "mnl").log_likelihood == pytest.approx(-965.67, abs=0.005)


@expects("identical attributes")
def test_the_log_of_small_amounts():
    path = FILES / "log-of-small-amounts.csv"
    for kind in ("log", "ln"):
        data = sda.read_choices(path, transforms={"price": kind}, **ROLES)
        assert estimates(data)[f"{kind} price"] == pytest.approx(-2.26, abs=0.005)
    data = sda.read_choices(path, transforms={"price": "log1p"}, **ROLES)
    assert "the logarithm of 1 + price" in sda.report(sda.fit(data, "mnl"), data)


@pytest.mark.parametrize(
    ("table", "button", "settled"),
    [
        (
            TABLE.assign(price=TABLE["price"].mask(TABLE.index < 9, -999)),
            "Treat as missing",
            lambda roles: roles.recipe.missing == {"price": (-999,)},
        ),
        (
            TABLE.assign(euros=(0.92 * TABLE["price"]).round(1)),
            "Leave it out",
            lambda roles: "euros" not in roles.features,
        ),
        (
            TABLE.assign(shop=[f"shop {'x' * (row % 61)}" for row in TABLE.index]),
            "Keep 61 levels",
            lambda roles: roles.recipe.max_levels == 61,
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_remedy_is_a_button(table, button, settled):
    page = visit("data")
    page.file_uploader[0].set_value([("t.csv", table.to_csv(index=False).encode(), "text/csv")])
    page.run().checkbox[-1].uncheck().run()
    press(page, button)
    assert button not in [own.label for own in page.button], said(page)
    press(page, "Keep this dataset")
    kept = Library(Workspace()).datasets
    assert settled(kept.data(kept.ids()[0]).roles)


def test_every_remedy_is_a_flag(tmp_path, monkeypatch):
    table = TABLE.assign(euros=TABLE["price"], price=TABLE["price"].mask(TABLE.index < 9, -999))
    table.to_csv(tmp_path / "t.csv", index=False)
    flags = "--missing price=-999 --leave-out euros --max-levels 7 --position item --save-recipe"
    monkeypatch.setattr(
        sys, "argv", ["sda", "check", str(tmp_path / "t.csv"), *flags.split(), str(tmp_path / "r")]
    )
    with pytest.raises(SystemExit, match="0"):
        main()
    with pytest.warns(sda.DataWarning, match='"price" is missing in 9 rows'):
        roles = sda.read_choices(table, recipe=tmp_path / "r").roles
    assert (roles.features, roles.recipe.max_levels) == (("price", "quality", "item"), 7)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"missing": {"price": "none"}}, "must be numbers"),
        ({"missing": {"prise": 9}}, 'Did you mean "price"'),
        ({"leave_out": "qualty"}, 'Did you mean "quality"'),
        ({"position": "slot"}, 'no column "slot"'),
        ({"max_levels": 1}, "Keep 2 to 1,000"),
    ],
)
def test_a_mistaken_remedy_is_named(options, cause):
    with pytest.raises(sda.DataError, match=cause):
        read(TABLE, **options)
