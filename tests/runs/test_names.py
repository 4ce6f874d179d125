"""Results stay with the version of the data that they came from, under names that differ."""

import pytest

import sda_core as sda
from app.widgets.run_picker import run_title
from sda_core.analysis.compare.plan import make_plan
from sda_core.runs.job import Status
from sda_core.runs.library import Library
from sda_core.runs.run import Settings
from sda_core.runs.trash import Trash
from sda_core.runs.workspace import Workspace
from tests.pages import press, visit
from tests.worlds import read_trips, trips

TABLE = trips(60)
DATA = read_trips(TABLE)
FIRST_TRY = read_trips(TABLE, attributes=["price", "minutes"])


def library():
    return Library(Workspace())


def trained(dataset, seed=0):
    """A run that was cancelled before it began."""
    now = library()
    run = now.runs.create(now.data(dataset), now.title(dataset), Settings("mnl", seed))
    run.training.write(Status("cancelled"))
    return run


def titles(*works):
    return [library().title_of(work) for work in works]


def test_each_version_keeps_its_results_and_a_name_of_its_own():
    first = library().datasets.add(FIRST_TRY, "Trips")
    run = trained(first)
    plan = make_plan(FIRST_TRY, ["mnl"], splits=1)
    comparison = library().comparisons.create(FIRST_TRY, "Trips", plan, False)
    library().datasets.rename(first, "Spring")
    second = library().correct(first, DATA)
    later = trained(second)
    third = library().correct(second, read_trips(TABLE, transforms={"price": "sqrt"}))
    names = {third: "Spring", second: "Spring (version 2)", first: "Spring (version 1)"}
    assert library().datasets.titles() == names
    assert titles(run, comparison, later) == [names[first], names[first], names[second]]
    assert [list(library().runs_on(own)) for own in names] == [[], [later.id], [run.id]]
    assert library().datasets.record(third).earlier == (first, second)


def test_a_version_that_is_corrected_twice_keeps_its_number():
    first = library().datasets.add(FIRST_TRY, "Trips")
    trained(first)
    second = library().correct(first, DATA)
    rival = library().correct(first, read_trips(TABLE, transforms={"price": "sqrt"}))
    names = {second: "Trips", first: "Trips (version 1)"}
    assert library().datasets.titles() == {rival: "Trips (2)"} | names
    library().undo_correction(rival)
    assert library().datasets.titles() == names


def test_results_follow_a_correction_that_leaves_the_choices_as_they_were():
    first = library().datasets.add(DATA, "Trips")
    run = trained(first)
    second = library().correct(first, read_trips(TABLE, less_is_better="price"))
    assert library().datasets.titles() == {second: "Trips"}
    assert library().dataset_of(run) == second


@pytest.mark.parametrize("has_results", [False, True])
def test_a_correction_is_undone(has_results):
    first = library().datasets.add(FIRST_TRY, "Trips")
    if has_results:
        trained(first)
    second = library().correct(first, DATA)
    library().undo_correction(second)
    assert library().datasets.titles() == {first: "Trips"}
    assert [item.name for item in Trash(Workspace()).items()] == [second]


def test_data_that_is_no_longer_kept_is_not_called_what_other_data_is():
    first = library().datasets.add(FIRST_TRY, "Trips")
    old = trained(first)
    library().datasets.delete(first)
    assert titles(old) == ["Trips"]
    new = trained(library().datasets.add(DATA, "Trips"))
    assert titles(new) == ["Trips"] != titles(old)


def test_a_run_keeps_to_its_own_copy_of_a_table_that_was_kept_twice():
    kept = library().datasets
    first, second = kept.add(DATA, "Trips"), kept.add(DATA, "Trips")
    runs = trained(first), trained(second)
    kept.rename(first, "Spring")
    assert titles(*runs) == ["Spring", "Trips (2)"]
    kept.rename(second, "Trips")
    assert titles(*runs, trained(second)) == ["Spring", "Trips", "Trips"]


def test_a_restored_dataset_is_selected_again_in_place_of_its_runs_copy():
    dataset = library().datasets.add(DATA, "Trips")
    trained(dataset)
    app = press(visit("data", dataset=dataset), "Move to the trash")
    assert app.selectbox[0].value != "Trips"
    assert press(app, "Restore").selectbox[0].value == "Trips"
    assert app.query_params["dataset"] == dataset


def test_deleted_runs_are_told_apart():
    dataset = library().datasets.add(DATA, "Trips")
    runs = [trained(dataset, seed) for seed in range(4)]
    for run in runs[:2]:
        Workspace().delete(run.id)
    app = visit("train", dataset=dataset)
    press(press(app, "Move to the trash"), "Move to the trash")
    listed = {item.name: item.title for item in Trash(Workspace()).items()}
    assert len(set(listed.values())) == 4
    assert listed[runs[3].id] == run_title(runs[3], library())


@pytest.mark.parametrize(
    ("page", "button"),
    [
        ("train", "Show"),
        ("train", "Move to the trash"),
        ("train", "Restore"),
        ("data", "Save name"),
    ],
)
def test_a_stale_tab_is_not_told_of_ids(page, button):
    kept = library().datasets
    dataset, other = kept.add(DATA, "Trips"), kept.add(FIRST_TRY, "Other")
    trash_id = Workspace().delete(trained(other).id, listed_as="A run")
    trained(dataset)
    app = visit(page, dataset=dataset)
    for run_id in Workspace().ids():
        Workspace().delete(run_id)
    kept.delete(dataset)
    Trash(Workspace()).empty()
    (error,) = press(app, button).error
    assert trash_id[:8] not in error.value
    assert "swissmetro" not in error.value


def test_showing_a_run_leaves_the_uploader(fitted):
    run = sda.keep(fitted("mnl"), trips(), "From a notebook")
    app = visit("train", run=run)
    app.selectbox[0].select("Upload a table").run()
    assert app.file_uploader
    press(app, "Show")
    assert not app.file_uploader
    assert app.subheader[0].value.startswith("From a notebook")
