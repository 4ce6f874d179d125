"""Comparisons, against the same fits made one by one."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import sda_core as sda
from sda_core.analysis.compare.plan import make_plan
from sda_core.analysis.compare.violations import violation_capacity
from sda_core.runs.comparisons import Comparisons
from sda_core.runs.worker import work
from sda_core.runs.workspace import Workspace
from tests.worlds import read_trips, trips

DATA = read_trips(trips())


def losses(name, data=DATA, splits=3):
    pairs = [data.split(0.2, seed) for seed in range(splits)]
    return np.array([sda.evaluate(sda.fit(train, name), test)["log_loss"] for train, test in pairs])


@pytest.fixture(scope="module")
def found():
    return sda.compare(DATA, ["lam", "mnl", "random"])


def test_means_errors_and_paired_differences(found):
    logit, lam, widening = losses("mnl"), losses("lam"), np.sqrt(1 / 3 + 0.2 / 0.8)
    for row, expected in (
        (found.table().loc["mnl"], logit),
        (found.differences().loc["lam"], lam - logit),
    ):
        assert row["log_loss"] == pytest.approx(expected.mean(), abs=1e-5)
        assert row["log_loss_error"] == pytest.approx(expected.std(ddof=1) * widening, abs=1e-5)
    assert list(found.table().index) == ["lam", "mnl", "random"]
    assert list(found.table()["parameters"][1:]) == [5, 0]
    ranking, lead = found.ranking()
    assert ranking[-1].model == "random"
    assert lead.mean == pytest.approx(abs((lam - logit).mean()), abs=1e-5)
    # Student's t, with two degrees of freedom.
    assert lead.margin == pytest.approx(4.303 * (lam - logit).std(ddof=1) * widening, abs=1e-4)


def test_random_guessing_by_set_size_and_its_calibration(found):
    by_size = found.by_size().loc["random"]
    np.testing.assert_allclose(by_size["top_1"], 1 / by_size.index, atol=1e-4)
    np.testing.assert_allclose(by_size["log_loss"], np.log(by_size.index), atol=1e-4)
    bands = found.calibration().loc["random"]
    np.testing.assert_allclose(bands["observed"], bands["predicted"], atol=1e-4)


def test_exports_hold_the_same_figures(found):
    figure = f"{found.table()['log_loss']['mnl']:.3f}"
    assert f"| mnl | {figure} ± " in found.to_markdown()
    assert f"mnl & {figure} $\\pm$ " in found.to_latex()
    assert "Top-1 \\%" in found.to_latex()


def test_violation_capacity_matches_removing_options_one_by_one(fitted, pretrained, shop):
    sets, model, changes = shop.sample(40), pretrained("shop"), []
    for _, options in sets.table.groupby("visit"):
        leader = model.predict(options)["probability"].idxmax()
        for gone in options.index.drop(leader) if len(options) > 2 else []:
            changes.append(model.predict(options.drop(gone))["probability"].idxmax() != leader)
    assert violation_capacity(model, sets) == pytest.approx(np.mean(changes))
    assert any(changes)
    assert violation_capacity(fitted("mnl"), DATA) == 0


def test_the_layout_by_set_size_leaves_larger_sets_out():
    table = sda.compare(DATA, ["mnl"], layout="sizes", splits=2).table()
    assert list(table.index.get_level_values("max_set_size")) == [2, 3, 4, 5]
    expected = losses("mnl", DATA.select(DATA.sizes <= 3), splits=2).mean()
    assert table.loc[("mnl", 3), "log_loss"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.slow
def test_the_layout_by_dimensions_fits_only_what_a_model_can_have():
    found = sda.compare(DATA, ["sdw", "mnl"], layout="dimensions", steps=[1, 3], splits=1)
    parameters = found.table()["parameters"]
    assert list(parameters.index) == [("sdw", 1), ("sdw", 3), ("mnl", 1)]
    assert parameters["sdw", 3] > parameters["sdw", 1]
    assert found.ranking()[0][0][:2] == found.table()["log_loss"].idxmin()


def test_one_failure_is_shown_and_loses_nothing(monkeypatch):
    monkeypatch.setattr("sda_core.training.likelihood.maximise", lambda *_: 1 / 0)
    found = sda.compare(DATA, ["lam", "mnl"], splits=2)
    assert found.failures() == {"lam": "ZeroDivisionError: division by zero"}
    assert found.printed()["Log-loss"]["lam"] == "failed"
    assert found.table()["log_loss"]["mnl"] == pytest.approx(
        losses("mnl", splits=2).mean(), abs=1e-5
    )
    assert found.differences().empty


def test_a_stopped_comparison_resumes_without_fitting_anything_twice(found):
    kept = Comparisons(Workspace()).create(DATA, "trips", found.plan, verdict=False)
    stopped = work(kept.job, lambda status: status.done > 0.5 and kept.job.cancel())
    before = kept.so_far().results
    assert (stopped.state, len(before)) == ("cancelled", 4)
    kept.job.file("cancel").unlink()
    assert work(kept.job).state == "finished"
    assert kept.so_far().results[:4] == before
    pd.testing.assert_frame_equal(kept.so_far().printed(), found.printed())


def test_an_assembled_model_can_be_compared():
    own = replace(sda.assemble(reference="midpoint", curve="kinked_linear"), name="mine")
    table = sda.compare(DATA, [own, "lam"], splits=1).table()
    assert table["log_loss"]["mine"] == table["log_loss"]["lam"]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"models": ["mln"]}, "no model"),
        ({"splits": 0}, "1 to 100"),
        ({"layout": "x"}, "no layout"),
    ],
)
def test_mistakes_are_refused_before_any_fit(settings, message):
    with pytest.raises(sda.SdaError, match=message):
        make_plan(DATA, **settings)


def test_a_number_of_trials_is_enough_to_ask_for_tuning():
    assert sda.compare(DATA, ["mnl"], splits=1, trials=2).plan.search.trials == 2


def test_a_kept_verdict_is_offered_only_for_the_data_that_it_is_about(swissmetro):
    kept = Comparisons(Workspace())
    assert kept.verdict_on(swissmetro) == kept.open("swissmetro").so_far().verdict
    assert kept.verdict_on(swissmetro.sample(500)) is None
    assert kept.verdict_on(DATA) is None
