"""The verdict on choosers whose truth is known. benchmarks/verdict.py runs forty such datasets."""

import pytest

import sda_core as sda
from benchmarks.choosers import simulate
from tests.worlds import read_trips, trips

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("kind", "rung"), [("curved", "flexible"), ("two segments", "tastes")])
def test_beating_a_logit_is_not_taken_for_context(kind, rung):
    found = sda.verdict(simulate(kind, 2_500, seed=100))
    assert found.conclusion == "no sign"
    assert found.steps[rung].low > 0.005
    assert "no context effect" in found.caveats()[0]


@pytest.mark.parametrize(
    ("kind", "mechanism"), [("range weights", "weights"), ("loss aversion", "references")]
)
def test_a_planted_effect_is_found_with_its_size_and_mechanism(kind, mechanism):
    found = sda.verdict(simulate(kind, 2_500, seed=100, worth=0.06))
    assert (found.conclusion, found.mechanism) == ("context", mechanism)
    assert found.log_loss["mnl"] - found.log_loss["both"] == pytest.approx(0.06, abs=0.025)


def test_a_small_table_is_too_little_to_tell():
    found = sda.verdict(read_trips(trips(200), none="option 1"))
    assert "too little data" in found.summary()
    assert len(found.table()) == 6


def test_a_tiny_table_is_refused():
    with pytest.raises(sda.DataError, match="at least 10 sets"):
        sda.verdict(read_trips(trips(6)))
