"""Every view of the Work pages draws, for every kind of model."""

import pytest
from streamlit.testing.v1 import AppTest

import sda_core as sda
from sda_core import bundle
from sda_core.runs.workspace import Workspace
from tests.worlds import trips

VIEWS = {
    "dimensions": ("view", ["Overview", "One dimension", "Sets", "Stability"]),
    "what_if": ("ask", ["Why", "Contributions", "Sweep", "Decoy map"]),
    "market": (
        "ask",
        [
            "Shares",
            "Segments",
            "Who gains",
            "Elasticities",
            "Willingness to pay",
            "Best price",
            "Compare",
        ],
    ),
}
FIRST_CLICK = {"what_if": "Copy", "market": "Add the rule"}


def keep(model):
    return Workspace().open(sda.keep(model, trips(), "trips"))


def visit(page, run_id):
    app = AppTest.from_file(str(bundle.APP / "main.py"), default_timeout=120)
    app.session_state["run_id"] = run_id
    return app.switch_page(f"app_pages/{page}.py").run()


def tour(page, run_id):
    """Make one edit, open each tab, and return all the warnings and captions on the way."""
    app, (key, tabs), said = visit(page, run_id), VIEWS[page], []
    if page in FIRST_CLICK:
        next(button for button in app.button if button.label == FIRST_CLICK[page]).click().run()
    for tab in tabs:
        app.session_state[key] = tab
        app.run()
        assert not app.exception, (tab, app.exception[0].stack_trace, app.exception[0].value)
        assert not app.error, (tab, app.error[0].value)
        assert next(drawn for drawn in app.tabs if drawn.label == tab).children
        said += [element.value for element in (*app.warning, *app.caption)]
    return " ".join(said)


@pytest.mark.parametrize("name", list(sda.catalog()))
def test_dimensions_and_what_if_work_for_every_model(name, fitted):
    run, spec = keep(fitted(name)), sda.catalog()[name]
    said = tour("dimensions", run.id)
    assert ("not identified" in said) == (not spec.identified)
    assert ("no reference point" in said) == (not spec.has_reference and not spec.is_ensemble)
    assert ("Shapley" if spec.is_aggregator else "cannot be split") in tour("what_if", run.id)


@pytest.mark.parametrize("name", ["mnl", "sda_anchored", "sda_ensemble"])
def test_market(name, fitted):
    assert ("members" if name == "sda_ensemble" else "resampled people only") in tour(
        "market", keep(fitted(name)).id
    )


@pytest.mark.parametrize("example", ["swissmetro", "modecanada", "electricity", "car", "shop"])
def test_every_example_opens_without_training(example):
    assert "refits" in tour("dimensions", example)
    for page in ("train", "what_if", "market"):
        app = visit(page, example)
        assert not app.exception
        assert not app.error


@pytest.mark.parametrize("example", ["swissmetro", "modecanada", "electricity", "car"])
def test_every_tab_of_a_bundled_comparison_draws(example):
    app = visit("compare", example)
    app.selectbox(key="comparison").select(example).run()
    labels = [tab.label for tab in app.tabs]
    assert len(labels) == 6
    for label in labels:
        app.session_state["show"] = label
        app.run()
        assert not app.exception, (label, app.exception[0].value)
        assert not app.error
        assert next(tab for tab in app.tabs if tab.label == label).children


@pytest.mark.parametrize("page", ["dimensions", "what_if", "market"])
def test_a_damaged_model_file_is_a_message_beside_the_picker(page, fitted):
    run = keep(fitted("mnl"))
    run.model_path.write_bytes(run.model_path.read_bytes()[:100])
    app = visit(page, run.id)
    assert "is damaged" in app.error[0].value
    assert not app.selectbox(key="run_picker").select("shop").run().error
