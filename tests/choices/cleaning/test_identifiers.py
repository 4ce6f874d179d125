"""Nothing that says who somebody is reaches a model file, a report or `sda check`."""

import zipfile

import numpy as np
import pytest

import sda_core as sda
from tests.choices.cleaning.shoppers import QUIET, choose, offers, read
from tests.terminal import run_sda

pytestmark = QUIET
TABLE = choose(offers(people=60))
WHO = TABLE["person"]
PRIVATE = {
    "Q7": WHO.map("person{}@example.org".format),
    "Q8": WHO.map("192.0.2.{}".format),
    "Q9": WHO.map("+44 7700 9001{:02}".format),
    "Mobile": 7_700_900_100 + WHO,
    "RecipientLastName": WHO.map("Okonkwo{}".format),
    "ResponseId": WHO.map("R_{}xQz".format),
}
OWN = {
    "comment": WHO.map("I live at number {}".format).where(WHO % 2 == 0, "nothing"),
    "other": WHO.map("My neighbour{} said so".format).where(WHO < 4),
    "LocationLatitude": 51.50731 + WHO / 10,
    "Q10": 447_700_900_200 + WHO,
    "panel_id": 880_000 + WHO,
}


def leaked(text, columns):
    values = {name: set(own.dropna().astype(str)) - {"nothing"} for name, own in columns.items()}
    return [name for name, own in values.items() if any(value in text for value in own)]


def published(data, name, folder):
    model = sda.fit(data, name)
    model.save(folder / "m.sda")
    with zipfile.ZipFile(folder / "m.sda") as file:
        return file.read("model.json").decode() + sda.report(model, data)


def test_identifiers_are_not_attributes_and_traits_are():
    random = np.random.default_rng(0)
    traits = {
        "age": random.integers(18, 80, 60),
        "income": random.lognormal(10, 1, 60),
        "phone": random.choice(["iPhone", "Pixel", "Galaxy"], 60),
        "email": random.integers(0, 2, 60),
        "state": random.choice([f"State {n}" for n in range(25)], 60),
    }
    table = TABLE.assign(**PRIVATE, **OWN, **{name: own[WHO] for name, own in traits.items()})
    table["name"] = random.choice([f"Product {n}" for n in range(40)], len(table))
    assert read(table).roles.features == ("price", "quality", *traits, "name")


@pytest.mark.parametrize("name", ["mnl", pytest.param("sda_personal", marks=pytest.mark.slow)])
def test_models_and_reports_hold_none(name, tmp_path):
    table = TABLE.assign(**PRIVATE, **OWN)
    assert leaked(published(read(table), name, tmp_path), PRIVATE | OWN) == []
    # Earlier releases kept datasets that list them.
    listed = read(table, attributes=["price", "quality", *PRIVATE])
    assert leaked(published(listed, name, tmp_path), PRIVATE) == []


@pytest.mark.slow
def test_nor_do_they_hold_the_declared_ids(tmp_path):
    table = TABLE.assign(person=PRIVATE["Q7"], task=TABLE["task"] % 8)
    data = read(table, set_id=["person", "task"])
    assert leaked(published(data, "sda_personal", tmp_path), PRIVATE) == []


@pytest.mark.parametrize(
    "flags", [[], ["--attributes", "price,Q7,Q8,Mobile"], ["--set", "Q7,task", "--person", "Q7"]]
)
def test_check_prints_none(flags, tmp_path, capsys):
    table = TABLE.assign(**PRIVATE, **OWN, chosen=TABLE["chosen"] * (TABLE["task"] != 9))
    table.to_csv(tmp_path / "t.csv", index=False)
    assert run_sda("check", tmp_path / "t.csv", "--repairs", "no-pick", *flags) == 0
    assert leaked("".join(capsys.readouterr()), PRIVATE | OWN) == []


def test_check_does_not_take_respondents_for_options(tmp_path, capsys):
    answers = TABLE.assign(**PRIVATE).drop_duplicates("person")[[*PRIVATE, "price"]]
    place = np.arange(len(answers))
    answers.assign(wave=place // 20, response=place % 20 == 0).to_csv(tmp_path / "t", index=False)
    assert run_sda("check", tmp_path / "t") == 0
    assert leaked("".join(capsys.readouterr()), PRIVATE) == []
