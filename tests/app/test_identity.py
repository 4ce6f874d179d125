"""A dataset is known by its content, and one selection follows the user from page to page."""

from dataclasses import replace

import pytest

import sda_core as sda
from sda_core.analysis.compare.plan import make_plan
from sda_core.choices.examples import EXAMPLES
from sda_core.choices.fingerprint import fingerprint
from sda_core.runs.library import Library
from sda_core.runs.worker import work
from sda_core.runs.workspace import Workspace
from tests.choices import tables
from tests.marks import expects
from tests.pages import said, visit
from tests.worlds import read_trips, trips

TABLE = trips(60)
DATA = read_trips(TABLE)


def library():
    return Library(Workspace())


def with_results(data, title):
    """The ids of a kept dataset, a run and a comparison."""
    comparison = library().comparisons.create(
        data, title, make_plan(data, ["mnl"], splits=1), False
    )
    work(comparison.job)
    run = sda.keep(sda.fit(data, "mnl", constants=True), data, title)
    return library().datasets.add(data, title), run, comparison.id


def test_how_a_table_was_saved_and_what_is_declared_do_not_matter(tmp_path):
    TABLE.iloc[:, ::-1].to_csv(tmp_path / "t.csv", sep=";", decimal=",", index=False)
    again = read_trips(tmp_path / "t.csv", less_is_better="price", units={"price": "$"})
    assert fingerprint(again) == fingerprint(DATA)


def test_the_fingerprint_never_changes():
    table = TABLE.head(2).assign(trip="t", chosen=[0, 1], option=["a", "b"], price=[1, 2.5])
    assert (
        fingerprint(read_trips(table, attributes=["price"])) == "8e50d4ce3a423760c762eccc556bc4b2"
    )


@pytest.mark.parametrize(
    "other",
    [
        lambda: read_trips(TABLE.assign(price=TABLE["price"].mask(TABLE.index == 7, 1))),
        lambda: read_trips(TABLE.assign(chosen=TABLE["option"] == "option 1")),
        lambda: read_trips(TABLE.replace({"operator": {"red": "pink"}})),
        lambda: read_trips(TABLE, person=None, leave_out="person"),
        lambda: read_trips(TABLE, attributes=["price", "minutes"]),
        lambda: read_trips(TABLE, transforms={"price": "log"}),
        lambda: read_trips(TABLE.assign(count=2), frequency="count"),
    ],
)
def test_any_change_of_content_does(other):
    assert fingerprint(other()) != fingerprint(DATA)


@pytest.mark.parametrize(
    "read",
    [
        lambda table: tables.read(table, transforms={"price": "log", "class": "popularity"}),
        lambda table: tables.read(table, none="bus"),
        lambda table: sda.read_choices(tables.wide(table), layout="wide", chosen="choice"),
        lambda table: tables.read(table.assign(chosen=table["time"] % 4), layout="counts"),
    ],
    ids=["transforms", "none", "wide", "counts"],
)
@expects("count of zero")
def test_it_survives_storage(read):
    data = read(tables.trips())
    stored = library().data(library().datasets.add(data, "trips"))
    assert fingerprint(stored) == fingerprint(data)


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_bundled_run_is_joined_to_its_example(name):
    assert library().fingerprint(name) == fingerprint(sda.load_example(name))
    assert list(library().runs_on(name)) == [f"{name}-personal", name]


@expects("can separate")
def test_results_follow_a_rename_and_never_a_namesake():
    dataset, run, comparison = with_results(DATA, "Trips")
    library().datasets.rename(dataset, "Spring")
    namesake = library().datasets.add(read_trips(trips(60, seed=1)), "Trips")
    now = library()
    assert (list(now.runs_on(dataset)), list(now.comparisons_on(dataset))) == ([run], [comparison])
    assert now.title_of(now.runs.open(run)) == "Spring"
    assert now.runs_on(namesake) == now.comparisons_on(namesake) == {}


def test_a_verdict_is_not_lent_to_other_choices_of_the_same_size(swissmetro):
    table = swissmetro.table.assign(cost=swissmetro.table["cost"] + 1)
    assert library().comparisons.verdict_on(replace(swissmetro, table=table)) is None


@expects("can separate")
def test_a_link_to_a_run_selects_its_data_and_its_comparison_on_every_page():
    dataset, run, comparison = with_results(DATA, "Trips")
    app = visit("dimensions", run=run)
    assert dict(app.query_params) == {"dataset": dataset, "run": run}
    app.query_params.clear()
    app.switch_page("app_pages/compare.py").run()
    assert dict(app.query_params) == {"dataset": dataset, "run": run, "comparison": comparison}
    assert visit("train", **app.query_params).selectbox[0].value == "Trips"


@pytest.mark.parametrize("page", ["train", "dimensions", "what_if", "market", "compare"])
def test_data_without_results_never_gets_an_examples(page):
    app = visit(page, dataset=library().datasets.add(DATA, "Trips"))
    assert " yet." in said(app)
    assert "Swissmetro" not in said(app)


def test_data_that_only_a_run_holds_can_be_trained_on(fitted):
    app = visit("train", run=sda.keep(fitted("mnl"), trips(), "From a notebook"))
    assert app.selectbox[0].value == "From a notebook · not kept as a dataset"
    assert not app.error
