"""A tab that does not apply says why, and that is no error."""

import pytest

import sda_core as sda
from tests.pages import visit
from tests.worlds import trips


@pytest.mark.parametrize("tab", ["Willingness to pay", "Best price"])
def test_markets_tabs_wait_for_a_price(fitted, tab):
    app = visit("market", run=sda.keep(fitted("mnl"), trips()))
    next(box for box in app.selectbox if box.label.startswith("Price")).set_value("").run()
    app.session_state["ask"] = tab
    opened = next(own for own in app.run().tabs if own.label == tab)
    assert (len(opened.info), len(app.error), len(app.exception)) == (1, 0, 0)
