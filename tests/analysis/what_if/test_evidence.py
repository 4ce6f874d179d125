"""What if claims no more than its intervals show."""

from dataclasses import replace

import pandas as pd
from bs4 import BeautifulSoup

import sda_core as sda
from app.widgets.share_bars import share_bars
from tests.worlds import shelf


def test_regularity_is_broken_only_by_a_gain_that_is_clear_of_zero():
    model = sda.load_pretrained("shop", "sda_personal")

    def with_a_decoy(variance):
        scaled = replace(model, covariance=variance * model.covariance)
        pair = sda.WhatIf.start(scaled, shelf(A=(-0.5, 0.5), B=(0.5, -0.5)))
        return pair.add("C", {"price": 400, "quality": 3.4})

    for variance, is_clear in ((1e-4, True), (10_000, False)):
        edit = with_a_decoy(variance)
        assert edit.bands()["change"]["A"] > 0
        assert (edit.bands()["change_low"]["A"] > 0) == is_clear
        assert any(each.rule == "Regularity" for each in edit.violations()) == is_clear


def test_a_logits_change_stands_beside_its_own_starting_share(fitted):
    def table(before, after):
        return pd.DataFrame({"before": before, "after": after, "change": after - before}, ["a"])

    drawn = share_bars(table(0.218, 0.1), fitted("mnl"), {"a": "red"}, logit=table(0.6, 0.216))
    assert BeautifulSoup(drawn, "html.parser").find_all("td")[-1].text == "-38.4from 60.0%"
