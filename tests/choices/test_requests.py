"""What a user can ask of a reading: filters, base levels, interactions and holdouts."""

import numpy as np
import pytest

import sda_core as sda
from sda_core.choices.fingerprint import fingerprint
from sda_core.runs.datasets import Datasets
from sda_core.runs.workspace import Workspace
from tests.choices.tables import coefficients, read, trips

pytestmark = pytest.mark.filterwarnings("ignore::sda_core.errors.DataWarning")
TRIPS = trips().assign(age=lambda table: 18 + 2 * table["person"])
AGE, AMOUNTS = TRIPS["age"], ["price", "time"]


@pytest.mark.parametrize(
    ("filters", "rows"),
    [
        ({"only": {"age": [20, 24, 30]}}, AGE.isin([20, 24, 30])),
        ({"only": {"age": "30..50"}}, AGE.between(30, 50)),
        ({"only": {"age": ["..24", "70.."]}}, (AGE <= 24) | (AGE >= 70)),
        ({"exclude": {"age": [20, "60.."]}}, (AGE != 20) & (AGE < 60)),
        ({"only": {"age": "..50"}, "exclude": {"person": 3}}, (AGE <= 50) & (AGE != 24)),
    ],
)
def test_filters(filters, rows):
    data = read(TRIPS, attributes=AMOUNTS, **filters)
    assert data.table.index.equals(TRIPS.index[rows])
    datasets = Datasets(Workspace())
    assert fingerprint(datasets.data(datasets.add(data, "Some"))) == fingerprint(data)
    model = sda.fit(data, "mnl")
    assert (len(model.predict(TRIPS)), len(model.read(TRIPS))) == (len(TRIPS), len(data))


def test_one_column_is_left_out():
    assert read(TRIPS, leave_out="wifi").roles.features == ("price", "time", "class", "age")


def test_one_attribute_needs_no_list():
    assert read(TRIPS, attributes="price").roles.features == ("price",)


def test_a_base_level_is_what_the_others_are_read_against():
    flags = {f"class = {name}": (TRIPS["class"] == name) * 1 for name in ("Première", "Économie")}
    expected = coefficients(read(TRIPS.assign(**flags), attributes=[*AMOUNTS, *flags]))
    found = coefficients(read(TRIPS, attributes=[*AMOUNTS, "class"], base={"class": "salon"}))
    assert found.index.equals(expected.index)
    np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_an_interaction_is_a_product_that_follows_edits(tmp_path):
    def multiplied(table):
        salon = table["class"] == "Salon"
        first = table["class"] == "Première"
        return table.assign(
            a=table["price"] * table["age"], b=table["time"] * salon, c=table["time"] * first
        )

    features = [*AMOUNTS, "class"]
    by_hand = sda.fit(read(multiplied(TRIPS), attributes=[*features, *"abc"]), "mnl")
    asked = {"interactions": ["price*age", ("time", "class")], "base": {"class": "Économie"}}
    sda.fit(read(TRIPS, attributes=features, **asked), "mnl").save(tmp_path / "m.sda")
    model = sda.load(tmp_path / "m.sda")
    found, expected = model.coefficients()["estimate"], by_hand.coefficients()["estimate"]
    terms = ["price", "time", "price × age", "time × (class = Salon)"]
    np.testing.assert_allclose(found[terms], expected[[*AMOUNTS, "a", "b"]], rtol=1e-4)
    dearer = TRIPS.assign(price=TRIPS["price"] * np.where(TRIPS["mode"] == "car", 2, 1))
    np.testing.assert_allclose(
        model.predict(dearer)["probability"],
        by_hand.predict(multiplied(dearer))["probability"],
        rtol=1e-4,
    )


@pytest.mark.slow
@pytest.mark.parametrize("name", ["mnl", "sda_ensemble"])
def test_an_interaction_is_an_attribute_in_every_view(name):
    data = read(TRIPS.assign(kids=TRIPS["person"] % 3), interactions=["price*age", "age*kids"])
    model = sda.fit(data, name)
    views = sda.Dimensions(model, data)
    for dimension in range(1, model.dimensions + 1):
        if "price × age" in (best := views.extremes(dimension)):
            row = TRIPS.merge(best[["trip", "mode", "price × age"]])
            np.testing.assert_allclose(row["price × age"], row["price"] * row["age"])
    assert len(views.weight_by_context(1, "age × kids")) > 1
    assert "price × age" in sda.report(model, data)


def test_any_table_can_mark_holdouts():
    held = TRIPS["trip"] % 4 == 0
    data = read(TRIPS.assign(test=held * 1), attributes=AMOUNTS, holdout="test")
    assert fingerprint(data) == fingerprint(read(TRIPS[~held], attributes=AMOUNTS))
    assert fingerprint(data.holdout) == fingerprint(read(TRIPS[held], attributes=AMOUNTS))


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"base": {"class": "Saloon"}}, 'Did you mean "Salon"'),
        ({"interactions": "price"}, "An interaction is two attributes"),
        ({"interactions": "price*price"}, "two different attributes"),
        ({"interactions": "price*aeg"}, 'no column "aeg"'),
        ({"exclude": {"age": "0.."}}, 'No rows where "age" is at least 0 are kept'),
        ({"pick": "ja"}, 'no value in "chosen" called "ja"'),
        ({"pick": 1, "layout": "counts"}, 'no use for "pick"'),
        ({"holdout": "age"}, "Mark holdout sets with 1"),
        ({"layout": "ranks", "chosen": "rnak"}, 'no column "rnak"'),
        ({"layout": "qualtrics"}, "No columns hold a conjoint"),
    ],
)
def test_a_mistake_is_named(mistake, message):
    with pytest.raises(sda.DataError, match=message):
        read(TRIPS, **mistake)
