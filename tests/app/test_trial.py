"""What if can show an effect that is not established."""

import numpy as np
import pytest

import sda_core as sda
from app.what_if import trial
from sda_core.errors import collecting_cautions
from tests.pages import components, press, said, visit
from tests.worlds import trips


def on_stage(app):
    (stage,) = (own for own in components(app) if "points" in own)
    return [float(bar["text"].strip("%")) / 100 for bar in stage["beside"][0]["bars"]]


def switch(app, label):
    return next(own for own in app.toggle if own.label == label)


@pytest.mark.slow
def test_a_switch_shows_the_refit_and_keeps_the_edits(shop, monkeypatch):
    data, off = shop.sample(250), {"set-dependent weights": False}
    with collecting_cautions():
        model = sda.fit(data, seed=3, context=off)
        refit = sda.fit(data, seed=3, context=off | {"dominance": True})
    run = sda.keep(model, data)
    app = press(visit("what_if", run=run), "Copy")
    session = app.session_state["what_if"][run]
    assert "Set-dependent weights" not in [own.label for own in app.toggle]

    def predicted(by):
        table = session.draft.after.rename_axis("option").reset_index().assign(visit=1)
        return by.predict(table)["probability"].to_numpy()

    def shows(by):
        assert not app.exception
        assert not app.error
        assert ("Not established: dominance" in said(app)) == (by is refit)
        np.testing.assert_allclose(session.draft.stage().shares, predicted(by), atol=1e-6)
        np.testing.assert_allclose(on_stage(app), predicted(by), atol=0.00051)

    session.apply(sda.Change("price", "amount", 5, (session.draft.options[-1],)))
    edited = session.draft.after
    assert np.abs(predicted(model) - predicted(refit)).max() > 0.002
    switch(app.run(), "Dominance").set_value(True).run()
    assert session.draft.after.equals(edited)
    shows(refit)
    press(press(app, "Undo"), "Undo")
    assert len(session.draft.after) == len(edited) - 1
    shows(refit)
    switch(app, "Dominance").set_value(False).run()
    shows(model)
    monkeypatch.setattr(trial, "refit_with_context", lambda *_: pytest.fail("fitted twice"))
    switch(app, "Dominance").set_value(True).run()
    shows(refit)


def test_only_what_was_tested_and_left_out_has_a_switch(fitted):
    assert [own.label for own in visit("what_if", run="shop-personal").toggle] == ["Dominance"]
    assert not visit("what_if", run=sda.keep(fitted("mnl"), trips())).toggle
