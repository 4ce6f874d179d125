"""Undo takes back one change, and leaves those that came after it."""

import pytest

import sda_core as sda
from app.undo import undone
from tests.pages import press, visit
from tests.worlds import read_trips, trips


@pytest.fixture
def run(fitted):
    return sda.keep(fitted("mnl"), read_trips(trips()), "Trips")


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


@pytest.mark.parametrize(
    ("before", "after", "now", "right"),
    [
        ("abc", "ac", "acd", "abcd"),
        ("abc", "ab", "abd", "abcd"),
        ("abc", "bc", "Bc", "aBc"),
        ("abcd", "abd", "ABDe", "ABcDe"),
        ("ab", "x", "xy", "aby"),
        ("a", "", "y", "ay"),
        ("a", "ax", "axy", "ay"),
        ("ab", "bc", "bz", "az"),
    ],
)
def test_items_come_back_to_their_places(before, after, now, right):
    assert "".join(undone(tuple(before), tuple(after), tuple(now))) == right


def test_a_later_edit_of_the_same_value_stays():
    before = {"a": {"x": 1, "y": 1}, "b": 1, "c": 1}
    after = {"a": {"x": 2, "y": 2}, "c": 1, "d": 1, "e": 1}
    now = {"a": {"x": 3, "y": 2}, "c": 4, "d": 1, "e": 5}
    right = {"a": {"x": 3, "y": 1}, "b": 1, "c": 4, "e": 5}
    assert list(undone(before, after, now).items()) == list(right.items())


def test_a_removed_rule_comes_back_before_one_that_was_added_since(run):
    app = press(press(visit("market", run=run), "Add the rule"), "")
    labelled(app.number_input, "Value").set_value(25)
    press(press(app, "Add the rule"), "Undo that")
    assert [rule.value for rule in app.session_state["market"][run].scenario.rules] == [10, 25]


def test_a_removed_product_comes_back_beside_one_that_was_added_since(run):
    app = visit("shelf", run=run)
    session = app.session_state["shelf"][run]
    before = session.draft.products
    press(press(app, "Remove"), "Copy")
    (added,) = session.draft.products.keys() - before.keys()
    press(app, "Undo that")
    assert list(session.draft.products) == [*before, added]


def test_a_reset_is_undone_around_a_count_that_was_typed_since():
    app = visit("context_effects", v="2", lesson="hands", first_a="11", first_b="12")
    press(app, "Reset").number_input[1].set_value(3).run()
    assert [box.value for box in press(app, "Undo that").number_input[:2]] == [11, 3]


def test_a_refusal_goes_once_it_is_put_right_and_an_undo_with_its_model(run):
    app = visit("what_if", run=run)
    assert labelled(app.text_input, "Set id").set_value("no such").run().error
    assert not labelled(app.text_input, "Set id").set_value("t001").run().error

    app = press(press(visit("market", run=run), "Add the rule"), "")
    picker = labelled(app.selectbox, "Model")
    picker.select(next(title for title in picker.options if title.startswith("Shop"))).run()
    assert "Undo that" not in [button.label for button in app.button]
