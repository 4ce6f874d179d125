"""The same choices give the same model in every layout."""

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import logsumexp

import sda_core as sda
from sda_core.choices.cleaning.guess import guess_roles
from sda_core.choices.layouts.templates import template
from sda_core.choices.read import read_new
from sda_core.choices.recipes.recipe import FileOptions
from sda_core.choices.sources.tables import open_tables
from tests.choices.tables import MODES, assert_same_fit, coefficients, read, trips, wide
from tests.marks import expects

# The survey's answers are random, with a liking for the first concept.
pytestmark = expects("learned little", "one past the last concept")
TRIPS = trips()
FEATURES = ["price", "time", "wifi", "class"]
AMOUNTS = ["price", "time", "wifi"]


def study(declined=0.0):
    """Sixty people answer one of three versions of four tasks. Returns design, answers, long."""
    random = np.random.default_rng(1)
    design = trips(12)[FEATURES].assign(
        Version=np.arange(36) // 12 + 1, Task=np.arange(36) // 3 % 4 + 1, Concept=[1, 2, 3] * 12
    )
    answers = pd.DataFrame({"sys_RespNum": range(101, 161), "sys_CBCVersion": [1, 2, 3] * 20})
    rows = []
    for task in range(1, 5):
        picks = np.where(random.random(60) < declined, 4, random.choice([1, 1, 2, 3], 60))
        answers[f"CBC_Random{task}"] = picks
        for (person, version), pick in zip(answers.iloc[:, :2].to_numpy(), picks, strict=True):
            shown = design[(design["Version"] == version) & (design["Task"] == task)]
            shown = shown.assign(mode=MODES, chosen=(shown["Concept"] == pick) * 1)
            if declined:
                none = {
                    "mode": ["none"],
                    "chosen": int(pick == 4),
                    "Version": version,
                    "Task": task,
                }
                shown = pd.concat([shown, pd.DataFrame(none)])
            rows.append(shown.assign(person=person, trip=10 * person + task))
    return design, answers, pd.concat(rows, ignore_index=True)


def counted(long):
    by_option = long.groupby(["Version", "Task", "mode"], as_index=False)
    return by_option.agg(n=("chosen", "sum"), **{name: (name, "first") for name in FEATURES})


def saved(folder, **tables):
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False)
    return [folder / f"{name}.csv" for name in tables]


@pytest.mark.parametrize("declined", [0.0, 0.2])
def test_four_layouts_give_the_same_coefficients(declined, tmp_path):
    design, answers, long = study(declined)
    none = {"none": "none"} if declined else {}
    one_row = wide(long).drop(columns=[f"{name}_none" for name in FEATURES], errors="ignore")
    files = saved(tmp_path, answers=answers, design=design, wide=one_row, counts=counted(long))
    expected = read(long, attributes=FEATURES, **none)
    counts = {"set_id": ["Version", "Task"], "item": "mode", "chosen": "n"}
    for data in (
        sda.read_choices(files[:2], layout="survey", amounts=AMOUNTS),
        sda.read_choices(files[2], layout="wide", chosen="choice", person="person", **none),
        sda.read_choices(files[3], layout="counts", **counts, **none),
    ):
        assert_same_fit(data, expected)
        assert data.weights.sum() == 240


def test_counts_match_a_multinomial_likelihood_maximised_by_scipy():
    table = counted(study()[2])
    x = (table[AMOUNTS] / [1000, 50, 1]).to_numpy().reshape(12, 3, 3)
    n = table["n"].to_numpy().reshape(12, 3)
    best = minimize(
        lambda b: -(n * (x @ b - logsumexp(x @ b, 1, keepdims=True))).sum(), np.zeros(3)
    )
    roles = {"set_id": ["Version", "Task"], "item": "mode", "chosen": "n", "attributes": AMOUNTS}
    model = sda.fit(sda.read_choices(table, layout="counts", **roles), "mnl")
    assert model.log_likelihood == pytest.approx(-best.fun)
    np.testing.assert_allclose(model.coefficients()["estimate"] * [1000, 50, 1], best.x, atol=1e-4)
    assert model.predict(table)[["mode", "n"]].equals(table[["mode", "n"]])


def test_the_copies_of_a_counted_set_stay_on_one_side_of_a_split():
    roles = {"set_id": ["Version", "Task"], "item": "mode", "chosen": "n"}
    sides = sda.read_choices(counted(study()[2]), layout="counts", **roles).split(0.5)
    first, second = ({*map(tuple, side.table[["Version", "Task"]].to_numpy())} for side in sides)
    assert len(first) == len(second) == 6
    assert not first & second


@pytest.mark.parametrize(
    "name", ["{attribute}_{option}", "{attribute}.{option}", "{option}_{attribute}"]
)
def test_wide_names(name):
    data = sda.read_choices(wide(TRIPS, name), layout="wide", chosen="choice", person="person")
    assert_same_fit(data, read(TRIPS))


@expects("the same for every option")
def test_numbered_columns_and_a_chooser_whose_name_ends_in_a_number():
    numbered = TRIPS.assign(mode=TRIPS["mode"].map({"bus": 1, "car": 2, "train": 3}))
    table = wide(numbered, "{attribute}{option}").assign(hsg2=np.arange(120) % 2)
    table["choice"] = "choice" + table["choice"].astype(str)
    data = sda.read_choices(table, layout="wide", chosen="choice", person="person")
    assert data.roles.features == (*FEATURES, "hsg2")
    assert_same_fit(data, read(TRIPS))


@expects("Left out")
def test_codes_are_asked_for_and_unavailable_options_are_not_free():
    offered = (TRIPS["mode"] != "car") | (TRIPS["chosen"] == 1) | (TRIPS["trip"] % 2 == 0)
    long = TRIPS.assign(AV=offered * 1, price=TRIPS["price"] * offered)
    table = wide(long, "{option}_{attribute}", ["AV", *FEATURES]).drop(columns="train_AV")
    table["choice"] = (
        table["choice"].map({"train": 1, "bus": 2, "car": 3}).mask(table.index == 1, 0)
    )
    roles = {"layout": "wide", "chosen": "choice", "person": "person"}
    with pytest.raises(sda.DataError, match=r'holds "0", "1", "2", "3".*Give the codes'):
        sda.read_choices(table, **roles)
    data = sda.read_choices(table, codes={1: "train", 2: "bus", 3: "car", 0: None}, **roles)
    expected = read(TRIPS[offered & (TRIPS["trip"] != 1)])
    assert_same_fit(data, expected)
    assert_same_fit(read(long[long["trip"] != 1], available="AV"), expected)
    assert "1 row" in data.notes[0]


@expects("taken as 0")
def test_an_attribute_of_some_options_is_zero_for_the_others():
    table = wide(TRIPS).drop(columns="wifi_car")
    data = sda.read_choices(table, layout="wide", chosen="choice", person="person")
    assert_same_fit(data, read(TRIPS.assign(wifi=TRIPS["wifi"] * (TRIPS["mode"] != "car"))))
    assert '"wifi" has no column for "car"' in data.notes[0]


def test_a_frequency_of_two_is_a_repeated_set_in_every_layout():
    design, answers, long = study()
    twice = long[long["person"] % 2 == 0]
    expected = read(pd.concat([long, twice.assign(trip=-twice["trip"])]), attributes=FEATURES)
    one_row = wide(long)
    one_row["w"], answers["w"] = 2 - one_row["person"] % 2, 2 - answers["sys_RespNum"] % 2
    for data in (
        read(long.assign(w=2 - long["person"] % 2), attributes=FEATURES, frequency="w"),
        sda.read_choices(one_row, layout="wide", chosen="choice", person="person", frequency="w"),
        sda.read_choices([design, answers], layout="survey", amounts=AMOUNTS, frequency="w"),
    ):
        assert_same_fit(data, expected)


@expects("time = ", "no level numbers", "5 unanswered")
def test_a_survey_has_level_codes_blank_answers_and_chooser_attributes():
    design, answers, _ = study()
    answers = answers.assign(age=np.arange(60) + 20, CBC_Random2=answers["CBC_Random2"][5:])
    data = sda.read_choices([design, answers], layout="survey")
    assert len(data) == 235
    assert set(data.roles.categories) == {"time", "wifi", "class"}
    assert (data.table["age"] == data.table["sys_RespNum"] - 81).all()
    scored = sda.fit(data, "mnl").predict([design, answers])
    assert len(scored) == 3 * 235
    with pytest.raises(sda.DataError, match="design has no Version/Task 9/1"):
        sda.read_choices([design, answers.assign(sys_CBCVersion=9)], layout="survey")


def test_a_design_alone_can_be_scored():
    design, answers, _ = study(0.2)
    model = sda.fit(sda.read_choices([design, answers], layout="survey", amounts=AMOUNTS), "mnl")
    totals = model.predict(design).groupby(["Version", "Task"])["probability"].agg(["sum", "size"])
    np.testing.assert_allclose(totals, [[1, 4]] * 12)


def test_a_pick_can_be_an_x_or_the_chosen_label_on_every_row():
    label = TRIPS["trip"].map(TRIPS[TRIPS["chosen"] == 1].set_index("trip")["mode"])
    for column in (label.str.upper(), TRIPS["chosen"].map({1: "x"})):
        assert read(TRIPS.assign(chosen=column)).picks.tolist() == TRIPS["chosen"].tolist()


def test_next_month_is_read_by_the_saved_models_recipe(tmp_path):
    def export(long):
        table = wide(long)
        return table.assign(choice=table["choice"].map({"train": 1, "bus": 2, "car": 3}))

    later = trips(20, seed=5)
    steps = {"codes": {1: "train", 2: "bus", 3: "car"}, "transforms": {"price": "log"}}
    data = sda.read_choices(export(TRIPS), layout="wide", chosen="choice", person="person", **steps)
    sda.fit(data, "mnl").save(tmp_path / "m.sda")
    model = sda.load(tmp_path / "m.sda")
    export(later).rename(columns=str.upper).to_csv(tmp_path / "next.csv", sep=";", decimal=",")

    by_hand = sda.fit(read(TRIPS.assign(price=np.log(TRIPS["price"]))), "mnl")
    expected = by_hand.predict(later.assign(price=np.log(later["price"])))["probability"]
    np.testing.assert_allclose(model.predict(tmp_path / "next.csv")["probability"], expected)
    # A clean table is not reshaped or transformed a second time, so an edit to it counts.
    np.testing.assert_allclose(model.log_probability(data.table), model.log_probability(data))
    edited = data.table.assign(**{"log price": 1.0})
    assert not np.allclose(model.log_probability(edited), model.log_probability(data))


def guessed(*tables):
    opened = open_tables(list(tables), FileOptions())
    return read_new(opened, guess_roles(opened))


def test_layouts_and_roles_are_guessed():
    design, answers, _ = study()
    nameless = TRIPS.rename(columns={"trip": "a", "mode": "b", "chosen": "c"})
    restarting = TRIPS.assign(trip=TRIPS["trip"] % 4).sample(frac=1, random_state=0)
    for table in (TRIPS, nameless, restarting, wide(TRIPS)):
        assert_same_fit(guessed(table), read(TRIPS))
    assert len(guessed(answers, design)) == 240
    assert coefficients(guessed(template("counts"))).index.tolist() == ["price", "time"]
    assert sorted(guessed(template("wide")).sizes) == sorted(guessed(template("long")).sizes)
