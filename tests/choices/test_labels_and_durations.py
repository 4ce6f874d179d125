"""Amounts that Stata, SPSS and Excel show as something else are fitted as the plain numbers are."""

from dataclasses import replace
from datetime import time, timedelta

import numpy as np
import pandas as pd
import pyreadstat
import pytest

import sda_core as sda
from sda_core.choices.read import read_like
from sda_core.errors import collecting_cautions
from tests.choices import tables
from tests.marks import expects

TRIPS = tables.trips(400).drop(columns=["wifi", "class"])
LEVEL = np.random.default_rng(0).integers(0, 3, len(TRIPS))
ROLES = tables.ROLES | {"person": "person"}
WORDS = ["low", "middling", "high"]
pytestmark = expects("declared direction")


def read(source, **options):
    with collecting_cautions():
        return sda.read_choices(source, **ROLES | options)


@pytest.fixture(params=["sav", "dta"])
def labelled(request, tmp_path):
    def write(table, **labels):
        path = tmp_path / f"trips.{request.param}"
        getattr(pyreadstat, f"write_{request.param}")(table, path, variable_value_labels=labels)
        return path

    return write


@pytest.mark.parametrize(
    ("name", "codes", "labels", "options"),
    [
        ("price", [5, 10, 20], WORDS, {}),
        ("x", [5, 10, 20], [f"{n} francs a trip" for n in (5, 10, 20)], {}),
        ("x", [1, 2, 3], WORDS, {"less_is_better": "x"}),
    ],
)
def test_a_fully_labelled_amount(name, codes, labels, options, labelled):
    table = TRIPS.assign(**{name: np.take(codes, LEVEL)})
    path = labelled(table, **{name: dict(zip(codes, labels, strict=True))})
    data = read(path, **options)
    tables.assert_same_fit(data, read(table))
    tables.assert_same_fit(read(path, recipe=data.roles), data)
    assert set(read(path, categories=name).table[name]) == set(labels)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("price", {1: "low", 2: "middling", 3: "high"}),
        ("brand", {1: "Acme", 2: "Bolt", 9: "Don't know"}),
        ("line", {11: "Route 11", 24: "Route 24", 66: "Route 66"}),
        ("region", {11: "11. North", 12: "12. East", 21: "21. South"}),
    ],
)
def test_labelled_codes_stay_categories(name, labels, labelled):
    data = read(labelled(TRIPS.assign(**{name: np.take([*labels], LEVEL)}), **{name: labels}))
    assert name in data.roles.categories
    assert set(data.table[name]) == set(labels.values())


@pytest.mark.parametrize(("code", "label"), [(99, "Refused"), (99, "verweigert"), (-1, "ns/nc")])
def test_a_refusal_is_missing(code, label, labelled):
    refused = TRIPS.index % 20 == 3
    path = labelled(TRIPS.assign(time=TRIPS["time"].mask(refused, code)), time={code: label})
    data = read(path)
    tables.assert_same_fit(data, read(TRIPS.assign(time=TRIPS["time"].mask(refused))))
    assert any(label in note for note in data.notes)
    older = replace(data.roles, recipe=replace(data.roles.recipe, verbatim=True))
    with collecting_cautions():
        assert (read_like(path, older).table["time"][refused] == code).all()


def test_a_refusal_among_labelled_prices_is_missing(labelled):
    codes = np.where(TRIPS.index % 20 == 3, 9, LEVEL + 1)
    path = labelled(TRIPS.assign(price=codes), price={1: "$5", 2: "$8", 3: "$20", 9: "Refused"})
    expected = pd.Series(codes).map({1: 5, 2: 8, 3: 20})
    np.testing.assert_array_equal(read(path).table["price"], expected)


@pytest.mark.parametrize("labels", [{99: "99 or more"}, {0: "Immediate"}])
def test_a_labelled_value_that_is_real_stays(labels, labelled):
    table = TRIPS.assign(time=TRIPS["time"].mask(TRIPS.index % 20 == 3, *labels))
    np.testing.assert_array_equal(read(labelled(table, time=labels)).table["time"], table["time"])


SPELT = {
    "csv": lambda minutes: f"{minutes // 60}:{minutes % 60:02}",
    "parquet": lambda minutes: timedelta(minutes=minutes),
}


@pytest.mark.parametrize("kind", SPELT)
def test_a_duration_is_an_amount_in_minutes(kind, tmp_path):
    path = tmp_path / f"trips.{kind}"
    getattr(TRIPS.assign(time=TRIPS["time"].map(SPELT[kind])), f"to_{kind}")(path, index=False)
    data = read(path)
    tables.assert_same_fit(data, read(TRIPS))
    assert data.roles.units == {"time": "min"}


@pytest.mark.parametrize("is_wide", [False, True])
def test_excels_own_durations(is_wide, tmp_path):
    table = TRIPS.assign(time=TRIPS["time"] * 20)
    shown = tables.wide(table, attributes=("price", "time")) if is_wide else table
    with pd.ExcelWriter(tmp_path / "trips.xlsx", engine="xlsxwriter") as writer:
        timed = [name for name in shown if name.startswith("time")]
        shown.assign(**{name: shown[name] / 1440 for name in timed}).to_excel(writer, index=False)
        style = writer.book.add_format({"num_format": "[h]:mm"})
        for place in map(shown.columns.get_loc, timed):
            writer.sheets["Sheet1"].set_column(place, place, None, style)
    wide = {"layout": "wide", "set_id": (), "item": None, "chosen": "choice"} if is_wide else {}
    tables.assert_same_fit(read(tmp_path / "trips.xlsx", **wide), read(table))


def test_a_clocks_cell_is_a_duration_unless_it_is_named_as_a_time_of_day():
    cells = [time(1, 30), time(8, 0), time(17, 45)]
    data = read(TRIPS.assign(wait=np.take(cells, LEVEL), departure=np.take(cells, LEVEL[::-1])))
    np.testing.assert_array_equal(data.table["wait"], np.take([90, 480, 1065], LEVEL))
    assert data.roles.categories == ("departure",)
