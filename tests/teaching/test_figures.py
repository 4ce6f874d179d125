"""A lesson's headline has the figures of its picture, and its controls do what they say."""

import json
import re

import pytest

from app.lessons.scenes import Principles
from sda_core.charts.hands import chance_figure
from sda_core.teaching.hands import show_of_hands
from sda_core.teaching.poll.ballots import Ballot, Question
from sda_core.teaching.poll.finding import Finding
from sda_core.teaching.poll.ready import READY
from sda_core.teaching.shopper import PLAIN
from tests.pages import press, visit


def headline(app):
    words = next(own for own in app.markdown if "share against" in own.value).value
    return words.replace("\\", "").replace("\u2060", "")


def percents(words):
    return [int(number) for number in re.findall(r"(\d+)%(?! interval)", words)]


def bars(app, title):
    for component in app.get("bidi_component"):
        for section in json.loads(component.proto.json).get("sections", []):
            if section["title"].startswith(title):
                return section["bars"]
    raise LookupError(title)


def test_a_class_is_told_its_counted_shares_and_that_its_change_is_adjusted():
    """Counted, A has 4 of 8 and 7 of 8."""
    picks = {(0, 0): "AA", (0, 1): "AAAAAA", (1, 0): "AABBBB", (1, 1): "AB"}
    asked = [(Question(*at, "ABC"), pick) for at, own in picks.items() for pick in own]
    votes = [Ballot(number, (one,), pick) for number, (one, pick) in enumerate(asked, 1)]
    found = Finding.of(READY["attraction"], votes)
    assert percents(found.sentence()) == [50, 88]
    # The products weigh the same, and their changes are 0 and 1/2 - 1/3.
    assert found.effect.change == pytest.approx(1 / 12)
    assert "Adjusted" in found.sentence()
    assert "Adjusted" not in Finding.of(READY["attraction"], votes[8:]).sentence()


@pytest.mark.parametrize(("students", "sample"), [(6, 0), (6, 1), (12, 2)])
def test_a_small_class_reads_the_shares_that_its_bars_show(students, sample):
    scene = {"students": str(students), "sample": str(sample), "revealed": "True"}
    app = visit("live", v="2", lesson="rehearse", **scene)
    drawn = bars(app, "Simulated class")
    pairs = [[piece["fraction"] for piece in bar["pieces"][:2]] for bar in drawn]
    counted = [100 * a / (a + b) for a, b in pairs]
    assert percents(headline(app)) == pytest.approx(counted, abs=0.51)
    assert percents(" ".join(bar["text"] for bar in drawn)) == percents(headline(app))


def test_a_rehearsal_follows_free_plays_dials():
    app = visit("live", v="2", lesson="rehearse", study="own", students="1000", revealed="True")
    first, second = percents(headline(app))
    assert second - first > 30
    app.session_state["scene_Principles"] = Principles(**vars(PLAIN))
    first, second = percents(headline(app.run()))
    # Of 2,000 picks a menu, the standard error is under 2 points.
    assert abs(second - first) < 5


def test_the_tour_says_nothing_falls_where_the_answer_is_that_it_stays():
    app = visit("principles", v="2", lesson="tour", step="2", guess="stays")
    assert set(percents(headline(app))) == {50}


@pytest.mark.parametrize("hands", [((1, 0), (0, 1)), ((0, 2), (3, 0)), ((1, 0), (1, 0))])
def test_the_axis_of_a_show_of_hands_ends_where_a_difference_of_shares_does(hands):
    poll = show_of_hands(*hands)
    low, high = chance_figure(poll).layout.xaxis.range
    assert -1.1 < low < poll.difference < high < 1.1


def test_a_new_option_has_neither_the_name_nor_the_cost_of_one_that_was_removed():
    store = {"names": {"A": "Ours", "C": "Decoy"}, "costs": {"A": 100, "C": 90}}
    app = visit("principles", v="2", store=json.dumps(store))
    scene = press(press(app, "Remove C"), "Add option").session_state["scene_Principles"]
    assert [option.label for option in scene.options] == ["A", "B", "C"]
    assert (scene.store.names, scene.store.costs) == ({"A": "Ours"}, {"A": 100})
