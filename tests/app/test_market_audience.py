"""A scenario is written for everyone, and a rule may match nothing of one person's."""

import pytest

import sda_core as sda
from tests.pages import press, visit
from tests.worlds import read_trips, trips


def test_rules_do_to_some_sets_what_they_do_to_those_sets_among_all(fitted):
    table = trips()
    some = table.groupby("trip").filter(lambda rows: "option 4" not in set(rows["option"]))
    rules = (
        sda.Change("price", "amount", 5, ("option 4",)),
        sda.Launch("twin", like="option 4"),
        sda.Change("price", "amount", 7, ("twin", "option 1")),
        sda.Withdraw(("option 4",)),
    )
    part = sda.Market(fitted("mnl"), read_trips(some))
    only = sda.Change("price", "amount", 7, ("option 1",))
    assert part.rules_here(rules) == [None, None, only, None]
    assert sda.Market(fitted("mnl"), read_trips(table)).rules_here(rules) == list(rules)


@pytest.mark.slow
def test_the_page_shows_no_change_for_a_person_whom_a_rule_misses():
    run = "swissmetro-personal"
    app = visit("market", run=run)
    session = app.session_state["market"][run]
    dearest = float(session.opened.data.table["cost"].max())
    session.add(sda.Change("cost", "percent", 10, where=(sda.Where("cost", at_least=dearest),)))
    next(own for own in app.button_group if own.label == "For whom").set_value("One person").run()
    assert not app.error
    assert session.idle_rules == [1]
    assert (session.outcome.shares()["change"] == 0).all()
    press(app, "Add the rule")
    assert session.outcome.shares()["change"].abs().max() > 0
