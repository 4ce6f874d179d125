"""Learning a person's tastes from their answers."""

import zipfile

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from tests.marks import expects
from tests.terminal import run_sda
from tests.training.personal.shoppers import answers, read, tastes


def test_part_worths_are_each_persons_own_in_the_users_units(knowing, truth):
    found, truth = knowing.people().iloc[10:], truth.iloc[10:]
    assert found.index.tolist() == [str(number) for number in truth.index]
    assert (found["answers"] == 14).all()
    found = found.assign(**{"brand = Acme": found["brand = Acme"] - found["brand = Bolt"]})
    for name in ("price", "zoom", "brand = Acme"):
        assert np.corrcoef(found[name], truth[name])[0, 1] > 0.6
        assert found[name].mean() == pytest.approx(truth[name].mean(), rel=0.25)
    against_average = truth["none of these"] - truth.iloc[:, :3] @ [150, 5.5, 0.5]
    # Amounts count from zero, and brands from their average.
    none = found["none of these"] - found[["price", "zoom"]] @ [150, 5.5]
    assert np.corrcoef(none, against_average)[0, 1] > 0.8


def test_a_declared_direction_holds_even_for_one_who_always_picks_the_dearest(model, survey):
    own = survey[survey["person"] == 20]
    own = own.assign(chosen=own["price"] == own.groupby("task")["price"].transform("max"))
    assert model.given(own).people()["price"].item() < 0


def test_people_who_answer_at_random_are_found(knowing):
    guessing = knowing.people()["guessing"]
    assert guessing.iloc[:10].mean() > 0.4
    assert guessing.iloc[10:].mean() < 0.05


def test_known_people_are_predicted_better_and_strangers_as_before(model, knowing, truth):
    more = answers(truth, 4, seed=1, guessers=10)
    assert sda.evaluate(knowing, more)["log_loss"] < sda.evaluate(model, more)["log_loss"] - 0.1
    mixed = more.assign(person=more["person"].where(more["person"] % 2 == 0, -1))
    known = mixed["person"] >= 0
    expected = knowing.predict(more).where(known, model.predict(more))["probability"]
    np.testing.assert_allclose(knowing.predict(mixed)["probability"], expected)
    nameless = knowing.predict(more.drop(columns="person"))["probability"]
    np.testing.assert_allclose(nameless, model.predict(more)["probability"])


def test_one_answer_updates_a_share_by_bayes_rule(model, survey):
    """Over a stranger's possible answers, what is then predicted averages to what was before."""
    first, second = (survey[survey["task"] == task] for task in (300, 301))
    before = model.predict(first)["probability"].to_numpy()
    after = [
        model.given(first.assign(chosen=np.arange(4) == pick)).predict(second)["probability"]
        for pick in range(4)
    ]
    np.testing.assert_allclose(before @ after, model.predict(second)["probability"], atol=0.01)


def test_people_are_known_by_id_whatever_their_order_or_type(model, knowing, survey):
    shuffled = survey.sample(frac=1, random_state=0).astype({"person": float})
    again = model.given(shuffled).people().loc[knowing.people().index]
    pd.testing.assert_frame_equal(again, knowing.people(), atol=0.05, rtol=0.05)


def test_more_people_are_added_and_a_repeat_replaces(model, survey):
    first, second = (survey[survey["person"].isin(some)] for some in ([11, 12], [13]))
    both = model.given(first).given(second)
    assert both.people().index.tolist() == ["11", "12", "13"]
    with pytest.warns(sda.DataWarning, match="already knew 1 of these people"):
        pd.testing.assert_frame_equal(both.given(second).people(), both.people())


def test_a_file_holds_people_only_if_it_was_given_them(model, survey, tmp_path):
    named = survey.assign(person="respondent " + survey["person"].astype(str))
    knowing = model.given(named[named["task"] < 140])
    for name, own in {"plain": model, "knowing": knowing}.items():
        own.save(tmp_path / name)
        with zipfile.ZipFile(tmp_path / name) as archive:
            assert (b"respondent" in archive.read("model.json")) == (own is knowing)
        pd.testing.assert_frame_equal(sda.load(tmp_path / name).predict(named), own.predict(named))
    assert not len(sda.load(tmp_path / "plain").scorer.known_mean)
    pd.testing.assert_frame_equal(sda.load(tmp_path / "knowing").people(), knowing.people())


def test_what_cannot_be_learned_is_said(model, survey, fitted):
    assert fitted("mnl").given(survey) is fitted("mnl")
    with pytest.raises(sda.SdaError, match="no personal tastes"):
        fitted("mnl").people()
    with pytest.raises(sda.SdaError, match="knows nobody yet"):
        model.people()
    with pytest.raises(sda.DataError, match="chosen column"):
        model.given(survey.drop(columns="chosen"))
    with pytest.warns(sda.DataWarning, match="name no person"):
        assert not model.given(survey.drop(columns="person")).encoding.people


@pytest.mark.slow
def test_the_command_line_gives_the_same_people(model, knowing, survey, tmp_path, capsys):
    def sda_says(*words):
        assert run_sda(*words) == 0
        return capsys.readouterr().out

    model.save(plain := tmp_path / "model.sda")
    survey.to_csv(file := tmp_path / "survey.csv", index=False)
    saved, table = tmp_path / "knowing.sda", tmp_path / "people.csv"
    sda_says("people", plain, file, "--out", table, "--save", saved)
    np.testing.assert_allclose(pd.read_csv(table, index_col="person"), knowing.people(), atol=1e-6)
    assert sda_says("evaluate", saved, file) == sda_says("evaluate", plain, file, "--given", file)
    assert sda_says("predict", saved, file) == sda_says("predict", plain, file, "--given", file)
    assert sda_says("predict", saved, file) != sda_says("predict", plain, file)


@pytest.mark.slow
@expects("converged")
def test_a_comparison_can_hold_out_each_persons_sets():
    data = read(answers(tastes(80), 16))
    gains = {
        what: -sda.compare(data, ["mnl", "sda_personal"], splits=1, hold_out=what)
        .differences()["log_loss"]
        .item()
        for what in ("people", "sets")
    }
    assert gains["sets"] > gains["people"] + 0.08
    with pytest.raises(sda.DataError, match="each answered several"):
        sda.compare(read(data.table, person=None, leave_out="person"), ["mnl"], hold_out="sets")
