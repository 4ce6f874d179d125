"""A reference price near one end of the set, where a fit that starts in the middle misses it."""

import re

import numpy as np
import pytest

import sda_core as sda
from benchmarks.references import bargain_hunters, reference_price
from sda_core.analysis.dimensions.cards.units import Unit
from tests.marks import expects
from tests.pages import components, visit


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

    run = sda.keep(model, data)
    app = visit("dimensions", run=run)

    def drawn():
        return " ".join(own.proto.body for own in app.get("html"))

    typical = next(
        card.reference.typical for card in cards if cards.attributes[card.dimension] == ["price"]
    )
    assert typical.estimate == pytest.approx(np.median(truth), abs=np.median(allowed))
    assert Unit("$").figure(typical) in drawn()

    app = visit("what_if", run=run)
    next(box for box in app.text_input if box.label == "Set id").input("17").run()
    (stage,) = (own for own in components(app) if "points" in own)
    dollars = float(re.search(r"\$([\d.]+)", stage["reference"]["label"])[1])
    assert dollars == pytest.approx(truth[17], abs=allowed[17])
