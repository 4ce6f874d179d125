"""The paper's three recipes, on made-up files with the published columns."""

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.choices.recipes.papers import PAPERS
from sda_core.runs.run import Settings
from sda_core.runs.workspace import Workspace
from tests.choices.tables import read, trips
from tests.marks import expects

# These small files have the shape of the real ones, and random contents.
pytestmark = expects(
    "learned little", "so it is left out", "amounts this small", "the same for every option"
)


def published(recipe, sets, item, pick):
    """Sixty sets of two to five options, with small whole numbers for the recipe's features."""
    random = np.random.default_rng(0)
    sizes = np.arange(60) % 4 + 2
    table = pd.DataFrame({sets: np.arange(60).repeat(sizes)})
    table[item] = table.groupby(sets).cumcount() + table[sets] % 7
    table[pick] = (table.groupby(sets).cumcount() == table[sets] % 2) * 1
    features = PAPERS[recipe].roles.features
    return table.assign(**{name: random.integers(1, 6, len(table)) for name in features})


@expects("no chosen option", "more than 4 options")
def test_amadeus(tmp_path):
    table = published("amadeus", "individual", "alternative", "choice").assign(outDepTime=27000)
    table.loc[table["individual"] == 0, "choice"] = 0
    table.to_csv(tmp_path / "a.csv", index=False)
    data = sda.read_choices(tmp_path / "a.csv", recipe="amadeus", max_set_size=4)
    assert (len(data), data.sizes.max()) == (44, 4)
    assert "alternative" not in data.roles.features
    assert data.roles.less_is_better == ("log totalPrice",)
    assert set(data.table["outDepTime in hours"]) == {7.5}
    # The cap chooses what to learn from. Scoring keeps every set.
    assert len(sda.fit(data, "mnl").predict(tmp_path / "a.csv")) == len(table)


@expects("is missing in", "Left out", "runs against")
def test_expedia(tmp_path):
    table = published("expedia", "srch_id", "prop_id", "click_bool")
    table = table.assign(
        random_bool=(table["srch_id"] >= 50) * 1,
        date_time=np.where(table["srch_id"] % 2, "2013-04-04 08:32:15", "2012-12-31 23:59:00"),
        booking_bool=table["click_bool"],
        prop_location_score2=table["prop_location_score2"].mask(table.index % 5 == 0),
    )
    table.loc[table["srch_id"] == 3, "click_bool"] = 1
    table.to_csv(tmp_path / "train.csv", index=False, na_rep="NULL")
    data = sda.read_choices(tmp_path / "train.csv", recipe="expedia")
    assert set(data.table["srch_id"]) == set(range(50)) - {3}
    assert "booking_bool" not in data.roles.features
    seasons = data.table[["date_time week", "date_time month"]].drop_duplicates()
    assert seasons.to_numpy().tolist() == [[1, 12], [14, 4]]
    np.testing.assert_allclose(
        data.table["sqrt srch_length_of_stay"] ** 2, data.table["srch_length_of_stay"]
    )
    inputs = sda.fit(data, "mnl").encoding.inputs
    assert {"prop_starrating = 3", "prop_location_score2 is missing"} < set(inputs)


def test_outbrain_tells_the_page_read_from_the_page_promoted(tmp_path):
    clicks = published("outbrain", "display_id", "ad_id", "clicked").iloc[:, :3]
    displays, ads = np.arange(60), np.arange(11)
    files = {
        "promoted_content": pd.DataFrame(
            {
                "ad_id": ads,
                "document_id": 100 + ads % 3,
                "campaign_id": ads,
                "advertiser_id": ads % 4,
            }
        ),
        "clicks_train": clicks,
        "events": pd.DataFrame(
            {"display_id": displays, "uuid": displays // 2, "document_id": 100 + displays % 2}
        ).assign(timestamp=61, platform=["1", "\\N"] * 30, geo_location=["US>CA>807", "GB"] * 30),
        "documents_categories": pd.DataFrame(
            [(100, 9, 0.07), (100, 1, 0.92), (101, 2, 0.9)],
            columns=["document_id", "category_id", "confidence_level"],
        ),
    }
    paths = [tmp_path / f"{name}.csv.zip" for name in files]
    for path, table in zip(paths, files.values(), strict=True):
        table.to_csv(path, index=False)
    data = sda.read_choices(paths, recipe="outbrain")
    table = data.table
    assert table["page category"].tolist() == (clicks["display_id"] % 2 + 1).tolist()
    promoted = (clicks["ad_id"] % 3).map({0: "1", 1: "2", 2: ""})
    assert table["ad category"].fillna("").tolist() == promoted.tolist()
    assert (set(table["country"]), data.people) == ({"US", "GB"}, 30)
    run = Workspace().create(data, "outbrain", Settings("mnl", test=0.3))
    as_met = sda.fit(data, "mnl").read(run.data()).table
    pd.testing.assert_frame_equal(as_met, data.table, check_like=True)
    model = sda.fit(data.split(0.3)[0], "mnl")
    np.testing.assert_allclose(
        model.predict(paths)["probability"], model.predict(data)["probability"]
    )
    with pytest.raises(sda.DataError, match=r"also needs \"documents_categories\.csv\""):
        sda.read_choices(paths[:3], recipe="outbrain")


def test_popularity_comes_from_training_rows_alone():
    table = trips()
    training, test = read(table, transforms={"mode": "popularity"}).split(0.3)
    by_mode = training.table.groupby("mode")["chosen"]
    by_hand = (by_mode.sum() + 5) / (by_mode.size() / 3 + 5)
    np.testing.assert_allclose(test.table["mode popularity"], test.table["mode"].map(by_hand))

    table.loc[test.table.index, "chosen"] = (test.table["mode"] == "car") * 1
    again, _ = read(table, transforms={"mode": "popularity"}).split(0.3)
    assert again.table.equals(training.table)


def test_a_rows_own_pick_is_no_part_of_its_popularity():
    shown_once = trips().assign(mode=range(360))
    data = read(shown_once, transforms={"mode": "popularity"})
    assert set(data.table["mode popularity"]) == {1.0}
