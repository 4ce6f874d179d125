"""The stage in `figures` and in the report."""

import re

import numpy as np
import pytest
from bs4 import BeautifulSoup

import sda_core as sda
from tests.worlds import read_trips, trips


def test_an_edits_figures_have_the_stage_of_the_edited_set(fitted):
    model, rows = fitted("mnl"), trips().query("trip == 't000'")
    edit = sda.WhatIf.start(model, rows).change("option 1", {"price": 9})
    (bars,) = sda.figures(edit)["stage"].select_traces({"name": "shares"})
    edited = rows.assign(price=rows["price"].mask(rows["option"] == "option 1", 9))
    np.testing.assert_allclose(bars.x, model.predict(edited)["probability"])


def test_the_report_draws_a_real_set_with_its_reference_and_shares(shop, pretrained):
    model, data = pretrained("shop", "sda_personal"), shop.sample(100)
    views = sda.Dimensions(model, data)
    page = BeautifulSoup(sda.report(model, data, views=views), "html.parser")
    drawn, set_id = page.select_one(".stage"), views.sets.telling_example()
    rows = model.predict(views.sets.find(set_id))
    shares = [float(own.text.strip("%")) for own in drawn.select(".shares td:last-child")]
    np.testing.assert_allclose(shares, 100 * rows["probability"], atol=0.051)

    reference = views.cards().one_set(set_id).references["Low price"].estimate
    said = re.search(r"price \$([\d.]+)", drawn.select_one(".plane .note").text)[1]
    assert float(said) == pytest.approx(reference, abs=0.51)
    marks = [*drawn.select(".plane .option"), drawn.select_one(".plane s")]
    across = [float(re.search(r"left: \D*([\d.]+)", own["style"])[1]) for own in marks]
    prices = [*views.sets.find(set_id).table["price"], reference]
    assert np.corrcoef(across, prices)[0, 1] > 0.9999
    assert drawn.select(".signed .line")


def test_an_options_name_stays_text_on_the_reports_stage():
    data = read_trips(trips().replace({"option 1": "<i>first</i>"}))
    page = BeautifulSoup(sda.report(sda.fit(data, "mnl"), data), "html.parser")
    assert "<i>first</i>" in page.select_one(".stage .shares").text
    assert not page.select("i")
