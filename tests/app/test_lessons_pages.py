"""Links, and every lesson drawn without a browser."""

import re
from typing import get_args
from urllib.parse import parse_qsl

import pytest
from hypothesis import given
from hypothesis import strategies as some

from app.lessons.scenes import Effects, Live, Principles, Theory
from app.lessons.stage import readings_of
from app.lessons.welcome import WHAT
from sda_core import SdaError, bundle
from sda_core.choices.examples import EXAMPLES
from sda_core.teaching.shop import shopper_model
from sda_core.teaching.shopper import DECOY, A, B, Option, Shopper
from sda_core.teaching.storefront import Storefront
from sda_core.teaching.view import View
from tests import pages

PAGES = {"principles": Principles, "context_effects": Effects, "theory": Theory}


def link(query):
    return dict(parse_qsl(query, keep_blank_values=True))


def visit(page, query=""):
    app = pages.visit(page, **link(query))
    assert not app.error
    return app


def said(app):
    return " ".join(text.value for text in app.markdown).replace("\\", "").replace("\u2060", "")


def test_a_version_1_link_keeps_its_meaning():
    scene = Principles.from_link(
        link("v=1&options=A_310_4.5~B_200_3~E_99.99_1&loss_aversion=3&utm=x")
    )
    assert scene.options == (Option("A", 310, 4.5), B, Option("E", 99.99, 1))
    assert scene.shopper == Shopper("mean", 3, 1, "range_share", 0.5)
    assert Principles.from_link({"v": "1"}).options == (A, B, Option("C", 325, 3.75))


def test_every_link_in_the_lecturers_guide_opens():
    guide = (bundle.APP.parent / "docs" / "teaching.md").read_text(encoding="utf-8")
    links = re.findall(r"`/(\w*)\?(\S+)`", guide)
    assert len(links) > 10
    for page, query in links:
        assert (PAGES | {"live": Live})[page or "principles"].from_link(
            link(query)
        ).to_link() == link(query)


@given(some.floats(50, 500), some.floats(1, 5), some.integers(10, 80), some.booleans())
def test_a_scene_survives_its_link(price, quality, twentieths, fitted):
    menu = (A, Option("B", price, quality))
    for scene in (
        Principles(options=menu, loss_aversion=twentieths / 20, guess="stays"),
        Principles(store=Storefront(names={"A": 'é & "b"'}, costs={"B": price})),
        Effects(moved=menu, fitted=fitted, target="a&b=~_"),
    ):
        assert type(scene).from_link(scene.to_link()) == scene


@pytest.mark.parametrize(
    "query",
    [
        "v=3&lesson=tour",
        "lesson=tour",
        "v=1&lesson=other",
        "v=1&options=",
        "v=1&options=A_300_4",
        "v=1&options=A_300_4~B_200",
        "v=1&options=A_300_4~B_200_3~B_1_1",
        "v=1&options=A_300_4~B_200_3~Z_100_1",
        "v=1&options=A_nan_4~B_200_3",
        "v=1&options=A_9000_4~B_200_3",
        "v=1&loss_aversion=inf",
        "v=1&reference=network",
        "v=1&step=6",
        "v=2&dominance=-1",
        "v=2&store={",
        pytest.param("v=2&store=" + "[" * 2_000, id="nested"),
        'v=2&store={"price":{"name":"p","low":5,"high":5}}',
        "v=1&shoppers=1000000",
    ],
)
def test_a_malformed_link_is_refused(query):
    with pytest.raises(SdaError, match="That link"):
        Principles.from_link(link(query))


@pytest.mark.parametrize(
    ("page", "lesson"),
    [
        (page, lesson)
        for page, scene in PAGES.items()
        for lesson in get_args(scene.model_fields["lesson"].annotation)
        if lesson != "bounds"
    ],
)
def test_every_lesson_opens_with_a_figure_and_leaves_the_workspace_alone(page, lesson, workspace):
    app = visit(page, f"v=1&lesson={lesson}")
    assert not app.warning
    assert any(character.isdigit() for character in said(app).removeprefix(WHAT)[:120])
    assert not workspace.exists()


@pytest.mark.slow
def test_the_bounds_lesson_says_what_it_does_not_certify():
    words = said(visit("theory", "v=1&lesson=bounds&sets=25&attributes=2&lipschitz=2"))
    assert "The bound is 3.01, which is more than any gap can be" in words
    assert "does not certify" in words


def test_the_tour_asks_before_it_tells():
    app = visit("principles", "v=1&lesson=tour&step=3")
    assert "for a decoy to work" not in said(app)
    next(button for button in app.button if button.label == "Falls").click().run()
    assert "rises from 50% to 64%. Under the logit it stays at 50%" in app.info[0].value
    assert "for a decoy to work" in said(app)


def test_the_tours_answer_is_withdrawn_once_the_shelf_is_moved():
    app = visit("principles", "v=2&lesson=tour&step=3&guess=rises&moved=A_300_4~B_200_3~C_100_2")
    assert not app.success
    assert "not for this shelf" in app.info[0].value
    next(button for button in app.button if button.label == "Put them back").click().run()
    assert "rises from 50% to 64%" in app.success[0].value


def test_leaving_the_tour_ends_it():
    app = visit("principles", "v=2&lesson=tour&step=5&guess=rises")
    next(button for button in app.button if button.label == "Now play freely").click().run()
    assert not app.query_params


def test_the_arithmetic_shows_its_division_by_the_range():
    view = View(shopper_model(Shopper(weight="range")), (A, B, DECOY))
    headings, price, _ = readings_of(view).arithmetic("A").rows
    assert headings[1:6] == ["value", "− reference", "= gap", "÷ range", "= gain or loss"]
    assert price[1:6] == ["0.00", "0.25", "−0.25", "1.25", "−0.20"]


def test_a_preset_turns_the_dials_and_reset_turns_them_back():
    app = visit("principles")
    app.selectbox[0].select("No loss aversion").run()
    assert app.slider[0].value == 1
    assert "A's share against B is 48%" in said(app)
    app.slider[0].set_value(3.0).run()
    assert app.selectbox[0].value is None
    next(button for button in app.button if button.label == "Reset").click().run()
    assert "A's share against B is 70%" in said(app)
    assert not app.query_params


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.slow
def test_the_decoy_map_runs_on_each_pretrained_model(example, workspace):
    app = visit("context_effects", f"v=1&lesson=map&model={example}&set=999999&x=gone&target=gone")
    assert app.selectbox[0].value == example
    assert "'s share" in said(app)
    assert not workspace.exists()


def test_an_empty_show_of_hands_asks_for_hands():
    app = visit("context_effects", "v=1&lesson=hands&first_a=0&first_b=0")
    assert "Nobody has chosen" in app.info[0].value


@pytest.mark.parametrize("count", ["2.5", "-3", "12000"])
def test_an_impossible_count_of_hands_is_named_and_leaves_no_result(count):
    app = visit("context_effects", "v=2&lesson=hands")
    app.number_input[0].set_value(float(count)).run()
    assert f"A has {count} hands" in app.info[0].value.replace("\\", "")
    assert "share against B" not in said(app)
