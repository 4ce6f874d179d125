"""Named references, gains and losses, and conditions: from the table to a model's tensors."""

import numpy as np
import pandas as pd
import pytest
import torch

import sda_core as sda
from sda_core.choices.cleaning.likely_references import likely_references
from sda_core.choices.correction import correct, kept_roles
from sda_core.choices.encoding.encoding import Encoding
from sda_core.choices.fingerprint import fingerprint
from sda_core.choices.read import read_like
from sda_core.choices.recipes.recipe_file import recipe_json
from sda_core.model.people import choosers_of
from sda_core.model.tensors import shape_of, to_batch
from sda_core.runs.datasets import Datasets
from sda_core.runs.workspace import Workspace
from tests import commuters
from tests.marks import expects
from tests.terminal import run_sda

ROLES = {"set_id": "set", "item": "item", "chosen": "chosen", "person": "person"}
TRIPS = pd.DataFrame(
    [
        (1, "ann", 2, "own", 1, 10, 30, 10, "a"),
        (1, "ann", 2, "new", 0, 14, 20, 10, "a"),
        (2, "ann", 1, "own", 0, 12, 35, 10, "a"),
        (2, "ann", 1, "new", 1, 8, 40, 10, "a"),
        (3, "ann", 3, "own", 0, 9, 30, 10, "a"),
        (3, "ann", 3, "new", 1, 10, 25, 10, "a"),
        (4, "bob", 1, "own", 1, 20, 30, 20, "b"),
        (4, "bob", 1, "new", 0, 16, 45, 20, "b"),
        (5, "bob", 2, "own", 1, 18, 25, 20, "b"),
        (5, "bob", 2, "new", 0, 25, 15, 20, "b"),
    ],
    columns=["set", "person", "task", "item", "chosen", "cost", "time", "usual", "group"],
)
NAN = np.nan


def trips(table=TRIPS, **reading):
    return sda.read_choices(table, **ROLES, **{"attributes": ["cost", "time"], **reading})


def shape(encoding):
    return shape_of(sda.catalog()["sda_personal"], encoding, 1)


def references(data, name, encoding=None):
    """By set and in the amount's own units, as a scorer finds them."""
    encoding = encoding or Encoding.learn(data, named_references=True)
    column = shape(encoding).references[encoding.spans[name].start]
    place, known = to_batch(data, encoding).context[:, column : column + 2].numpy().T
    assert set(known) <= {0, 1}
    assert not place[known == 0].any()
    amount = encoding.attribute(name)
    return np.where(known == 1, place * amount.scale + amount.mean, NAN)


def same(numbers):
    return pytest.approx(numbers, nan_ok=True)


def status_quo(data):
    return Encoding.learn(data).values(data.menus, "status quo").tolist()


def gambles(sets=600):
    rng = np.random.default_rng(0)
    gain, loss = rng.integers(5, 40, (2, sets))
    accepts = 0.2 * gain - 0.4 * loss + 3 + rng.logistic(size=sets) > 0
    columns = {"gain": gain, "loss": loss, "chosen": accepts.astype(int), "item": "gamble"}
    person = np.arange(sets) // 20
    return pd.DataFrame({"set": range(sets), "person": person, "age": 20 + person, **columns})


def with_rejections(offers, label):
    others = offers.assign(item=label, gain=0, loss=0, chosen=1 - offers["chosen"])
    return pd.concat([offers, others]).sort_values("set", kind="stable", ignore_index=True)


def test_a_column_and_a_number_reach_the_scorer_in_the_amounts_own_units():
    data = trips(references={"cost": "usual", "time": 30})
    assert references(data, "cost") == same([10, 10, 10, 20, 20])
    assert references(data, "time") == same([30] * 5)
    assert status_quo(data) == [1, 0, 0, 0, 0, 0, 1, 0, 0, 0]


@expects("The attributes are")
def test_a_reference_is_editable_but_describes_the_chooser_only_if_listed():
    named = {"references": {"cost": "usual"}}
    unlisted = sda.read_choices(TRIPS.drop(columns=["task", "group"]), **ROLES, **named)
    listed = trips(attributes=["cost", "time", "usual"], **named)
    for data, traits in [(unlisted, []), (listed, ["usual"])]:
        encoding = Encoding.learn(data, named_references=True)
        assert [each.name for each in encoding.columns.context] == ["usual"]
        assert [each.name for each in encoding.traits] == traits
        assert shape(encoding).references == {0: len(traits)}
        assert shape(encoding).context == len(traits) + 2


def test_a_reference_goes_through_its_amounts_transform():
    data = trips(references={"cost": "usual"}, transforms={"cost": "log"})
    assert references(data, "log cost") == same(np.log([10, 10, 10, 20, 20]))


@expects("blank in 1 set")
def test_a_blank_reference_is_unknown_and_a_person_has_the_mean_of_the_others():
    table = TRIPS.assign(usual=[NAN, NAN, 10, NAN, 14, 14, 20, 20, 20, 20])
    data = trips(table, references={"cost": "usual"})
    assert references(data, "cost") == same([NAN, 10, 14, 20, 20])
    encoding = Encoding.learn(data, named_references=True)
    cost = encoding.attribute("cost")
    choosers = choosers_of(to_batch(data, encoding), encoding)
    standard = (np.array([12, 20, 17]) - cost.mean) / cost.scale
    assert torch.allclose(choosers, torch.tensor([[standard[0], 1], [standard[1], 1]]))
    assert encoding.average_context == same([standard[2], 1])


@expects("not on offer in 1 set")
def test_the_status_quo_lends_its_values_to_amounts_that_have_no_other():
    table = TRIPS.assign(item=[*TRIPS["item"][:8], "other", "new"])
    data = trips(table, status_quo="own", references={"cost": "usual"})
    assert references(data, "time") == same([30, 35, 30, 30, NAN])
    assert references(data, "cost") == same([10, 10, 10, 20, 20])
    assert status_quo(data) == [1, 0] * 4 + [0, 0]


def test_a_constant_for_the_status_quo_makes_its_flag_needless():
    data = trips(attributes=["cost", "time", "item"], status_quo="own")
    assert "status quo" not in Encoding.learn(data).by_name


def test_the_last_pick_follows_the_order_and_not_the_rows():
    data = trips(last_pick="task")
    assert references(data, "cost") == same([8, NAN, 10, NAN, 20])
    assert references(data, "time") == same([40, NAN, 30, NAN, 30])
    assert status_quo(data) == [0, 1, 0, 0, 1, 0, 0, 0, 1, 0]


def test_a_table_to_score_shows_its_last_picks_or_is_given_them_or_has_none():
    data = trips(last_pick="task")
    encoding = Encoding.learn(data, named_references=True)

    def scored(table):
        return references(read_like(table, data.roles, with_picks=False), "cost", encoding)

    assert scored(TRIPS) == same([8, NAN, 10, NAN, 20])
    assert scored(data.table.drop(columns=["chosen", "task"])[4:]) == same([10, NAN, 20])
    with pytest.warns(sda.DataWarning, match="no last pick is known"):
        assert scored(TRIPS.drop(columns="chosen")) == same([NAN] * 5)


@pytest.mark.parametrize(
    ("columns", "reading", "said"),
    [
        ({"usual": "cheap"}, {"references": {"cost": "usual"}}, "write a number"),
        ({"usual": range(10)}, {"references": {"cost": "usual"}}, "must share it"),
        ({"usual": NAN}, {"references": {"cost": "usual"}}, "blank throughout"),
        ({}, {"references": {"cost": "usal"}}, 'no column "usal"'),
        ({}, {"references": {"group": 3}}, "no numeric attribute"),
        ({}, {"references": {"cost": NAN}}, "finite number"),
        ({}, {"references": {"cost": 0}, "transforms": {"cost": "log"}}, "above zero"),
        ({}, {"status_quo": "old"}, "no option"),
        ({}, {"status_quo": "own", "last_pick": "task"}, "Keep one"),
        ({"task": 1}, {"last_pick": "task"}, "no clear place"),
        ({"time": -TRIPS["time"]}, {"gain_loss": {"m": ("cost", "time")}}, "both sizes"),
        ({}, {"gain_loss": {"m": "cost"}}, "two columns"),
        ({"group": range(10)}, {"condition": "group"}, "same for every option"),
    ],
)
def test_what_cannot_be_meant_is_refused(columns, reading, said):
    with pytest.raises(sda.DataError, match=said):
        trips(TRIPS.assign(**columns), **reading)


@expects("letter case")
def test_a_condition_is_a_category_of_the_chooser_whose_rare_levels_stay_apart():
    offers = with_rejections(gambles(), "sure")
    table = offers.assign(arm=["a", "a", "b", "b", "C", *["c"] * (len(offers) - 5)])
    reading = {"attributes": ["gain", "loss", "age"], "gain_loss": {"money": ("gain", "loss")}}
    encoding = Encoding.learn(sda.read_choices(table, **ROLES, **reading, condition="arm"))
    assert encoding.attribute("arm").levels == ("c", "a", "b")
    assert (encoding.condition, shape(encoding).conditions) == ("arm", (1, 2, 3))
    with pytest.raises(sda.DataError, match="at most 12"):
        sda.read_choices(table.assign(arm=table["person"]), **ROLES, **reading, condition="arm")


@expects("joins every set", "is taken as", "numbered")
@pytest.mark.parametrize(
    ("table", "reading"),
    [
        (with_rejections(gambles(), "reject"), {"none": "reject"}),
        (with_rejections(gambles(), "reject"), {}),
        (with_rejections(gambles(), "sure"), {}),
        (gambles(), {"none": "no"}),
        (gambles().drop(columns="item"), {"item": None}),
    ],
)
def test_every_form_of_accept_or_reject_gives_the_same_logistic_regression(table, reading):
    sides = {"attributes": "age", "gain_loss": {"money": ("gain", "loss")}}
    data = sda.read_choices(table, **(ROLES | reading), **sides)
    assert (data.roles.more_is_better, data.roles.less_is_better) == (("gain",), ("loss",))
    with pytest.warns(sda.DataWarning, match='"age"'):
        model = sda.fit(data, "mnl", constants=data.roles.none is None)
    assert shape(model.encoding).gain_loss == ((0, 1),)

    offers = gambles()
    x, slopes = np.column_stack([offers[["gain", "loss"]], np.ones(len(offers))]), np.zeros(3)
    for _ in range(20):
        p = 1 / (1 + np.exp(-x @ slopes))
        slopes += np.linalg.solve(x.T * p * (1 - p) @ x, x.T @ (offers["chosen"] - p))
    estimates = model.coefficients().loc[["gain", "loss"], "estimate"]
    assert estimates.tolist() == pytest.approx(slopes[:2], rel=1e-3)


def test_an_offer_that_stands_alone_has_attributes_without_any_declaration():
    table = with_rejections(gambles(), "reject")
    data = sda.read_choices(table, **ROLES, attributes=["gain", "loss", "age"], none="reject")
    encoding = Encoding.learn(data)
    assert (encoding.inputs, encoding.context_inputs) == (
        ["gain", "loss", "none of these"],
        ["age"],
    )


def test_each_framing_is_other_data():
    framings = [
        {},
        {"references": {"time": 30}},
        {"references": {"time": 31}},
        {"status_quo": "own"},
        {"last_pick": "task"},
        {"gain_loss": {"money": ("time", "cost")}},
    ]
    assert len({fingerprint(trips(**framing)) for framing in framings}) == len(framings)


@expects("learned little")
def test_a_saved_model_keeps_its_framing(tmp_path):
    table = with_rejections(gambles(), "sure").assign(usual=lambda rows: rows["person"] % 3)
    named = {"gain": "usual", "loss": 0}
    reading = {"attributes": ["gain", "loss"], "references": named, "status_quo": "sure"}
    model = sda.fit(sda.read_choices(table, **ROLES, **reading), "mnl")
    model.save(tmp_path / "model.sda")
    loaded = sda.load(tmp_path / "model.sda")
    assert (loaded.roles, loaded.encoding) == (model.roles, model.encoding)
    assert loaded.predict(table).equals(model.predict(table))


def test_a_column_is_offered_if_it_is_per_set_and_named_and_scaled_like_an_amount():
    table = TRIPS.assign(
        cost_per_year=TRIPS["usual"] * 365,
        cost_rank=TRIPS["cost"] + 1,
        own_cost=TRIPS["usual"].map("${}".format),
        age=30,
    )
    assert likely_references(trips(table)) == {"cost": "own_cost"}
    assert likely_references(trips(table, references={"cost": "usual"})) == {}


@expects("identical attributes")
def test_a_wide_file_has_the_same_references_and_last_picks_as_a_long_one():
    wide = TRIPS.pivot(index=["person", "task", "usual"], columns="item", values=["cost", "time"])
    wide = wide.set_axis(wide.columns.map("_".join), axis=1).reset_index()
    wide = wide.rename(columns={"usual": "cost_usual"})
    wide["pick"] = ["new", "own", "new", "own", "own"]
    framing = {"references": {"cost": "cost_usual"}, "last_pick": "task"}
    with pytest.warns(sda.DataWarning):
        data = sda.read_choices(wide, layout="wide", chosen="pick", person="person", **framing)
    assert data.roles.features == ("cost", "time")
    encoding = Encoding.learn(data, named_references=True)
    for each in (data, read_like(wide, data.roles, with_picks=False)):
        assert references(each, "cost", encoding) == same([10, 10, 10, 20, 20])
        assert references(each, "time", encoding) == same([NAN, 40, 30, NAN, 30])


@expects("identical attributes")
@pytest.mark.parametrize("name", commuters.FRAMINGS)
def test_a_kept_dataset_and_a_recipe_hold_the_framing(name, tmp_path):
    data = commuters.read(**commuters.FRAMINGS[name])
    datasets = Datasets(Workspace(tmp_path))
    kept = datasets.data(datasets.add(data, "Routes"))
    (tmp_path / "recipe.json").write_bytes(recipe_json(data.roles))
    again = sda.read_choices(commuters.commutes(), recipe=tmp_path / "recipe.json")
    corrected = correct(kept, kept_roles(kept)).checked()
    for other in (kept, again, corrected):
        assert (other.roles, fingerprint(other)) == (data.roles, fingerprint(data))


@expects("identical attributes")
def test_a_stream_takes_named_references_and_refuses_the_last_pick(tmp_path):
    commuters.commutes().to_parquet(path := tmp_path / "routes.parquet")
    roles, framing = commuters.ROLES | {"attributes": ["cost", "time"]}, commuters.FRAMINGS
    stream = sda.stream_choices(path, **roles, **framing["columns"])
    assert fingerprint(stream.sample) == fingerprint(commuters.read(**framing["columns"]))
    with pytest.raises(sda.DataError, match="last pick"):
        sda.stream_choices(path, **roles, **framing["last pick"])


@pytest.mark.parametrize(
    ("flags", "framing"),
    [
        ("--references cost=usual,time=30", {"references": {"cost": "usual", "time": 30}}),
        ("--status-quo own --condition group", {"status_quo": "own", "condition": "group"}),
        ("--last-pick task", {"last_pick": "task"}),
        ("--gain-loss money=time:cost", {"gain_loss": {"money": ("time", "cost")}}),
    ],
)
def test_the_flags_say_what_the_arguments_do(flags, framing, tmp_path):
    TRIPS.to_csv(path := tmp_path / "trips.csv", index=False)
    roles = "--set set --item item --chosen chosen --person person --attributes cost,time"
    words = f"{roles} {flags} --save-recipe".split()
    assert run_sda("check", path, *words, recipe := tmp_path / "recipe.json") == 0
    assert fingerprint(sda.read_choices(path, recipe=recipe)) == fingerprint(trips(**framing))
