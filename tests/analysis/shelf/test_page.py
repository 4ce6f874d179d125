"""The Shelf page, without a browser."""

import pytest
from bs4 import BeautifulSoup
from pydantic import TypeAdapter

import sda_core as sda
from app.shelf.reporting import on_screen
from app.shelf.session import SearchedDraft, ShelfSession
from sda_core.runs.shelves import Shelves
from sda_core.runs.workspace import Workspace
from tests.pages import press, said, visit
from tests.worlds import trips

TABS = ["Shares", "Price curve", "Worth in money", "Source of share", "Segments", "Compare"]
TABS += ["Best line-up"]


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def on_tab(app, tab):
    app.session_state["question"] = tab
    app.run()
    assert not app.exception, (tab, app.exception[0].stack_trace, app.exception[0].value)
    return app


def with_a_product(model):
    app = on_tab(visit("shelf", run=sda.keep(model, trips(), "trips")), "Best line-up")
    own = labelled(app.multiselect, "Your products")
    own.select(own.options[0])
    return on_tab(app, "Best line-up")


def press_in_tab(app, label):
    labelled(app.button, label).click()
    return on_tab(app, "Best line-up")


def draft(app):
    return next(iter(app.session_state["shelf"].values())).draft


def test_without_costs_the_objective_reads_as_revenue_and_with_one_as_profit(fitted):
    app = with_a_product(fitted("mnl"))
    assert labelled(app.selectbox, "Maximise").options == ["revenue", "share"]
    next(box for box in app.number_input if "Unit cost" in box.label).set_value(5)
    box = labelled(on_tab(app, "Best line-up").selectbox, "Maximise")
    assert (box.value, box.options[0]) == ("profit", "profit")


def test_a_new_visit_opens_the_shelf_that_was_saved_last(fitted):
    app = with_a_product(fitted("mnl"))
    session = next(iter(app.session_state["shelf"].values()))
    session.save("Spring")
    again = visit("shelf", run=session.opened.run.id)
    assert draft(again) == session.draft
    assert "Saved." in said(again)


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("sda_personal", "a decoy has no support"),
        ("lam", "does not test its context"),
    ],
)
@pytest.mark.slow
def test_every_tab_draws_and_a_search_is_made(name, words, fitted):
    app = with_a_product(fitted(name))
    for tab in TABS:
        assert not on_tab(app, tab).error
    assert words in said(press_in_tab(app, "Find the best line-up"))
    before = draft(app).products
    press_in_tab(app, "Put it on the shelf")
    assert draft(app).products != before
    press_in_tab(app, "Undo that")
    assert draft(app).products == before


def test_the_recommendation_is_in_the_report_after_a_reload(fitted):
    app = press_in_tab(with_a_product(fitted("mnl")), "Find the best line-up")
    before = next(iter(app.session_state["shelf"].values()))
    adapter = TypeAdapter(SearchedDraft)
    after = ShelfSession(before.start, before.start, opened=before.opened, audience=before.audience)
    after.reload(adapter.validate_json(adapter.dump_json(before)))
    html = sda.report(before.opened.model, before.opened.data, shelves=[on_screen(after)])
    assert before.found.summary() in BeautifulSoup(html, "html.parser").get_text()
    after.set_brief(maximise="share")
    assert on_screen(after).best is None


def test_an_impossible_rule_is_a_message_and_the_question_stays(fitted):
    app = with_a_product(fitted("mnl"))
    labelled(app.number_input, "Your products' least share (%)").set_value(99.9)
    asked = draft(on_tab(app, "Best line-up"))
    press_in_tab(app, "Find the best line-up")
    assert "No line-up keeps every rule" in app.session_state["notice"].text
    assert draft(app) == asked
    assert asked.brief.least_share == pytest.approx(0.999)


def test_a_saved_shelf_goes_to_the_trash_and_comes_back(fitted):
    app, store = with_a_product(fitted("mnl")), Shelves(Workspace())
    labelled(app.text_input, "Shelf name").set_value("Spring")
    press(app, "Save")
    assert store.find("Spring") == draft(app)
    press(app, "Copy")
    assert on_tab(app, "Compare").dataframe[-2].value.index.tolist() == ["Spring", "On screen"]
    press(app, "Reopen")
    press(app, "Move to the trash")
    assert store.read_all() == ({}, [])
    press(app, "Undo that")
    assert store.find("Spring") == draft(app)


@pytest.mark.parametrize("page", ["shelf", "market"])
def test_one_person_gets_other_figures_than_everyone(page, personal, cameras):
    app = visit(page, run=sda.keep(personal, cameras, "cameras"))
    everyone = app.dataframe[-1].value
    labelled(app.segmented_control, "For whom").set_value("One person").run()
    assert not app.exception
    assert not app.error
    assert app.dataframe[-1].value.index.equals(everyone.index)
    assert not app.dataframe[-1].value.equals(everyone)
