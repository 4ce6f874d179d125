"""No page loses or crosses work. Double clicks, two tabs and slow replies are browser tests."""

from typing import get_args

import pytest

import sda_core as sda
from app.lessons.scenes import Effects, Principles, Theory
from sda_core.analysis.compare.plan import make_plan
from sda_core.choices.recipes.recipe_file import recipe_json
from sda_core.runs.job import Status
from sda_core.runs.library import Library
from sda_core.runs.run import Settings
from sda_core.runs.scenarios import Scenarios
from sda_core.runs.trash import Trash
from sda_core.runs.worker import work
from sda_core.runs.workspace import Workspace
from tests.choices import tables
from tests.pages import press, said, visit
from tests.worlds import read_trips, trips

pytestmark = pytest.mark.filterwarnings("ignore::sda_core.errors.DataWarning")
DATA = read_trips(trips())
CARRY = "Make these edits in every set"


def library():
    return Library(Workspace())


def named(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def rules_of(app, run):
    return list(app.session_state["market"][run].scenario.rules)


def errors(app):
    assert not app.exception, (app.exception[0].stack_trace, app.exception[0].value)
    return " ".join(error.value for error in app.error).replace("\\", "").replace("\u2060", "")


@pytest.fixture
def run(fitted):
    return sda.keep(fitted("mnl"), DATA, "Trips")


def test_reset_leaves_other_lessons_alone_and_can_be_undone():
    app = visit("context_effects", v="2", lesson="attraction", first_a="11", menu="1")
    assert dict(press(app, "Reset").query_params) == {"v": "2", "first_a": "11"}
    app = press(visit("context_effects", v="2", lesson="hands", first_a="11"), "Reset")
    assert app.number_input[0].value == 15
    assert press(app, "Undo that").number_input[0].value == 11


@pytest.mark.parametrize("scene", [Principles, Effects, Theory])
def test_every_setting_is_reset_by_some_lesson(scene):
    assert set(scene.SETTINGS) == set(get_args(scene.model_fields["lesson"].annotation))
    assert {"lesson"}.union(*scene.SETTINGS.values()) == set(scene.model_fields)


@pytest.mark.slow
def test_edits_join_unsaved_rules_once(run):
    app = press(visit("market", run=run), "Add the rule")
    mine = rules_of(app, run)
    for _ in range(2):
        app.switch_page("app_pages/what_if.py").run()
        if "Undo" in [button.label for button in app.button if button.disabled]:
            press(app, "Remove")
        press(app, CARRY)
        assert rules_of(app, run) == [*mine, sda.Withdraw(("option 1",))]
    assert "after the 1 rule that you had" in said(app)


@pytest.mark.slow
def test_random_set_can_be_undone(run):
    app = press(visit("what_if", run=run), "Copy")
    sentence, set_id = app.markdown[0].value, app.text_input[0].value
    press(press(app, "Random set"), "Undo")
    assert (app.markdown[0].value, app.text_input[0].value) == (sentence, set_id)


@pytest.mark.slow
def test_reopening_over_unsaved_rules_and_removing_one_can_be_undone(run):
    Scenarios(Workspace()).save(sda.Scenario("Fewer", (sda.Withdraw(("option 3",)),)))
    app = press(visit("market", run=run), "Add the rule")
    mine = rules_of(app, run)
    for label, then in (("Reopen", [sda.Withdraw(("option 3",))]), ("", [])):
        assert rules_of(press(app, label), run) == then
        assert rules_of(press(app, "Undo that"), run) == mine


@pytest.mark.slow
def test_report_by_is_saved_and_reopened(run):
    app = press(visit("market", run=run), "Add the rule")
    named(app.selectbox, "Report by").select("operator").run()
    named(app.text_input, "Scenario name").set_value("Dearer")
    press(app, "Save")
    again = press(visit("market", run=run), "Reopen")
    assert named(again.selectbox, "Report by").value == "operator"
    assert "The share of operator " in said(again)


@pytest.mark.slow
def test_a_recipes_filter_and_transforms_can_be_changed():
    table = tables.trips().assign(wave=lambda table: 1 + (table["trip"] > 40))
    given = {"attributes": ["price", "time"], "less_is_better": "price"}
    recipe = tables.read(table, **given, only={"wave": 1}, transforms={"price": "log"}).roles
    app = visit("data")
    files = [("trips.csv", table.to_csv(index=False)), ("recipe.json", recipe_json(recipe))]
    as_bytes = [(name, body if isinstance(body, bytes) else body.encode()) for name, body in files]
    app.file_uploader[0].set_value([(name, body, "text/plain") for name, body in as_bytes]).run()
    assert "40 sets" in said(app)
    named(app.multiselect, "wave has the value").set_value(["2"])
    named(app.multiselect, "Logarithm of").unselect("price")
    named(app.multiselect, "Square root of").select("time").run()
    press(app, "Keep this dataset")
    kept = library().datasets.data(library().datasets.ids()[0])
    tables.assert_same_fit(
        kept, tables.read(table, **given, only={"wave": 2}, transforms={"time": "sqrt"})
    )
    assert kept.roles.less_is_better == ("price",)


@pytest.mark.slow
def test_data_without_picks_is_stopped_before_a_job_starts():
    dataset = library().datasets.add(tables.read(tables.trips(), chosen=None), "No picks")
    app = visit("train", dataset=dataset)
    assert named(app.button, "Start training").disabled
    assert "Correct the roles" in errors(app)
    app = press(visit("compare", dataset=dataset), "New comparison")
    assert "Correct the roles" in errors(app)
    assert "Start comparing" not in [button.label for button in app.button]


def test_resume_from_a_stale_page_does_nothing():
    run = Workspace().create(DATA, "Trips", Settings("mnl"))
    run.training.write(Status("cancelled"))
    stale = visit("train", run=run.id)
    work(run.training)
    Workspace().name_dimensions(run, {1: "Value"})
    press(stale, "Resume")
    assert not run.training.file("log").exists()
    assert (run.training.status().state, run.model().names) == ("finished", {1: "Value"})


def test_a_running_run_is_refused_by_its_title_and_the_page_stays():
    run = Workspace().create(DATA, "Trips", Settings("mnl"))
    with run.training.lock:
        run.training.write(Status("running"))
        app = press(visit("train", run=run.id), "Move to the trash")
        assert "Trips" in errors(app)
        assert run.id not in errors(app)
    assert {"Cancel", "Show", "Start training"} <= {button.label for button in app.button}


def test_training_that_is_under_way_is_not_started_again():
    dataset = library().datasets.add(DATA, "Trips")
    settings = Settings("sda_personal", test=0.2)
    run = Workspace().create(library().data(dataset), "Trips", settings)
    with run.training.lock:
        run.training.write(Status("running"))
        assert not errors(press(visit("train", dataset=dataset), "Start training"))
    assert Workspace().ids() == [run.id]


@pytest.mark.parametrize("page", ["data", "train", "market", "compare"])
def test_whatever_is_deleted_is_named_and_comes_back(page, run):
    kept, scenarios = library(), Scenarios(Workspace())
    dataset = kept.datasets.add(DATA, "Trips")
    scenarios.save(sda.Scenario("Trips"))
    comparison = kept.comparisons.create(DATA, "Trips", make_plan(DATA, ["mnl"], splits=1), False)
    comparison.job.write(Status("cancelled"))

    def contents():
        return [kept.datasets.ids(), kept.runs.ids(), kept.comparisons.ids(), scenarios.read_all()]

    before, app = contents(), visit(page, dataset=dataset)
    for way_back in ("Undo that", "Restore"):
        press(app, "Move to the trash")
        assert len(Trash(Workspace()).items()) == 1
        assert '"Trips' in app.info[0].value.replace("\\", "")
        assert "Swissmetro" not in said(app)
        assert not errors(press(app, way_back))
        assert contents() == before


def test_emptying_the_trash_spares_what_was_put_there_since():
    first, second = (library().datasets.add(DATA, title) for title in ("First", "Second"))
    library().datasets.delete(first)
    app = visit("data")
    library().datasets.delete(second)
    press(app, "Delete for good")
    assert len(Trash(Workspace()).items()) == 2
    press(app, "Delete for good")
    assert Trash(Workspace()).items() == []


@pytest.mark.parametrize("page", ["data", "train", "dimensions", "compare"])
def test_a_link_to_deleted_work_shows_no_example(page, run):
    Workspace().delete(run)
    app = visit(page, run=run)
    assert "not in this workspace" in said(app)
    assert "Swissmetro" not in said(app)


@pytest.mark.parametrize("file", ["comparison.json", "compare.result.json", "compare.json"])
def test_a_damaged_comparison_is_named_and_can_be_deleted(file, run):
    kept = library().comparisons.create(DATA, "Trips", make_plan(DATA, ["mnl"], splits=1), False)
    kept.job.write(Status("cancelled"))
    (kept.folder / file).write_text("{")
    app = visit("compare", run=run)
    assert file in errors(app) + said(app)
    press(app, "Move to the trash")
    assert library().comparisons.ids() == []


def test_a_damaged_stability_check_is_named_and_the_market_works(run):
    Workspace().open(run).stability.result.write_text("{")
    app = visit("market", run=run)
    assert "stability.result.json" in said(app)
    assert "As things stand" in said(app)


def test_a_damaged_run_leaves_the_others(run, fitted):
    damaged = Workspace().open(sda.keep(fitted("mnl"), DATA, "Trips"))
    (damaged.folder / "run.json").write_text("{")
    app = visit("train", run=run)
    assert "run.json" in errors(app)
    assert "Browse its dimensions" in [button.label for button in app.button]
