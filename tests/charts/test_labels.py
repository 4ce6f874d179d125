"""Labels, orders and charts that say what they mean."""

import numpy as np
import pytest

import sda_core as sda
from app.text import field_label, markdown
from sda_core.analysis.dimensions.trends import trend
from sda_core.charts.decoy import decoy_figure
from sda_core.runs.comparisons import BUNDLED, open_comparison
from tests.pages import said, visit

AGES = ["to 24", "25 to 39", "40 to 54", "55 to 65", "over 65", "unknown"]


def test_age_groups_run_from_young_to_old(pretrained, swissmetro):
    ones = np.ones(len(AGES))
    assert trend(ones, np.array(sorted(AGES), object), ones, "weight")["at"].tolist() == AGES
    outcome = sda.Market(pretrained("swissmetro"), swissmetro).simulate(sda.Scenario("As it is"))
    assert outcome.by_segment("age").index.unique("segment").tolist() == AGES


@pytest.mark.parametrize("label", ["cost (CHF)", "in_vehicle time", "price ($1,000 / log income)"])
def test_a_harmless_label_has_no_backslashes(label):
    assert field_label(label) == label


@pytest.mark.parametrize(
    "label", ["a $5$", "a _b_", "![a](b)", "1. a", "www.a.b", "a -- b", "a*b*"]
)
def test_any_other_label_is_escaped(label):
    assert field_label(label) == markdown(label) != label


def test_options_on_one_spot_of_a_map_nest(pretrained):
    car = sda.load_example("car")
    found = sda.decoy_map(
        pretrained("car"),
        car.table[car.set_of_row == 0],
        "price",
        "range",
        target="vehicle 1",
        rival="vehicle 2",
    )
    first, second = (
        x for x in decoy_figure(found, {}).data if x.name in ("vehicle 1", "vehicle 2")
    )
    assert (first.x, first.y) == (second.x, second.y)
    assert first.marker.size > second.marker.size


def test_a_download_can_name_models_as_the_screen_does():
    found = open_comparison(BUNDLED / "car").so_far()
    assert "| mlp |" in found.to_markdown()
    assert f"| {sda.catalog()['mlp'].title} |" in found.to_markdown(titles=True)


@pytest.mark.parametrize(("example", "has_top_5"), [("swissmetro", False), ("car", True)])
def test_top_5_is_shown_only_for_larger_sets(example, has_top_5):
    train = visit("train", run=example)
    assert ("Top-5" in [metric.label for metric in train.metric]) == has_top_5
    assert "Top-1" in [metric.label for metric in train.metric]
    compare = visit("compare", run=example)
    compare.session_state["show"] = "Scores"
    assert ("top_5" in compare.run().dataframe[0].value) == has_top_5
    compare.session_state["show"] = "Differences"
    assert ("top_5" in compare.run().dataframe[0].value) == has_top_5
    assert ("Top-5" in open_comparison(BUNDLED / example).so_far().to_markdown()) == has_top_5


def test_sets_of_one_size_get_no_chart_by_size():
    app = visit("compare", run="electricity")
    app.session_state["show"] = "By set size"
    assert "all of one size" in said(app.run())


def test_the_tuning_caption_follows_the_trials_typed():
    app = visit("train")
    next(box for box in app.radio if box.label == "Which model?").set_value("Another model").run()
    next(box for box in app.selectbox if box.label == "Model").set_value("mlp").run()
    next(box for box in app.toggle if "Tune" in box.label).set_value(True).run()
    next(box for box in app.number_input if box.label == "Trials").set_value(7).run()
    assert "Up to 7 trials in 5 minutes" in said(app)
