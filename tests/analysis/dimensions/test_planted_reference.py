"""A reference price near one end of the set, where a fit that starts in the middle misses it."""

import re

import numpy as np
import pytest

import sda_core as sda
from benchmarks.references import bargain_hunters, reference_price
from sda_core.analysis.dimensions.cards.units import Unit
from tests.marks import expects
from tests.pages import visit


@pytest.mark.slow
@expects("identical attributes")
def test_the_page_finds_a_planted_reference_price():
    data = bargain_hunters(10_000)
    prices = data.table["price"].to_numpy().reshape(-1, 4)
    truth, allowed = reference_price(prices), 0.05 * np.ptp(prices, axis=1)
    model = sda.fit(data, "sda_personal")
    cards = sda.Dimensions(model, data).cards()
    found = cards.references()["price"]
    assert (np.abs(found - truth) < allowed).all()

    app = visit("dimensions", run=sda.keep(model, data))

    def drawn():
        return " ".join(own.proto.body for own in app.get("html"))

    def dollars(pattern):
        return float(re.search(pattern, drawn())[1])

    typical = next(
        card.reference.typical for card in cards if cards.attributes[card.dimension] == ["price"]
    )
    assert typical.estimate == pytest.approx(np.median(truth), abs=np.median(allowed))
    assert Unit("$").figure(typical) in drawn()
    app.session_state["view"] = "Sets"
    app.run().text_input[0].input("17")
    app.session_state["view"] = "Sets"
    app.run()
    assert dollars(r"<td>\$([\d.]+) \(") == pytest.approx(truth[17], abs=allowed[17])
    # These shoppers are all alike, so that row would hold only zeros.
    assert "People differ" not in drawn()
