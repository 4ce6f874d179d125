"""A move counts once, for the set that it was made in, however late it or its reply is."""

import pytest
from playwright.sync_api import expect

from tests.browser.actions import answer, press, settle, shares, visit
from tests.browser.slow_line import SLOW_LINE, await_reply, slow_replies

# Past the two seconds after which a move was once sent again.
LONG_MS = 2_500


@pytest.fixture
def page(page, server):
    page.context.add_init_script(SLOW_LINE)
    page.sent = []
    page.on("websocket", lambda line: line.on("framesent", lambda frame: page.sent.append(frame)))
    visit(page, server, "what_if?run=swissmetro")
    expect(point(page)).to_be_visible()
    settle(page)
    return page


def point(page):
    return page.locator("svg [data-label=train]")


def drag(page):
    point(page).hover()
    box = point(page).bounding_box()
    page.mouse.down()
    page.mouse.move(box["x"] + 120, box["y"] - 30, steps=6)
    page.mouse.up()
    return point(page).get_attribute("aria-label")


def stays_quiet(page):
    count = len(page.sent)
    page.wait_for_timeout(LONG_MS)
    return len(page.sent) == count


def test_a_plane_that_is_removed_while_a_move_is_unanswered(page):
    before = shares(page)
    with slow_replies(page):
        released_at = drag(page)
        page.get_by_role("button", name="Empty set").click()
        await_reply(page)
    expect(point(page)).to_have_count(0)
    assert stays_quiet(page)
    press(page, "Undo")
    expect(answer(page)).to_contain_text("train falls")
    expect(point(page)).to_have_attribute("aria-label", released_at)
    press(page, "Undo")
    assert shares(page) == before
    expect(page.get_by_role("button", name="Undo")).to_be_disabled()


def test_replies_that_take_longer_than_two_seconds(page):
    before = shares(page)
    with slow_replies(page):
        released_at = drag(page)
        await_reply(page)
        assert stays_quiet(page)
    expect(answer(page)).to_contain_text("train falls")
    expect(point(page)).to_have_attribute("aria-label", released_at)
    once = shares(page)
    drag(page)
    settle(page)
    for earlier in (once, before):
        press(page, "Undo")
        assert shares(page) == earlier


def test_a_move_in_a_set_that_has_been_left_changes_nothing(page):
    first = page.get_by_label("Set id").input_value()
    with slow_replies(page):
        page.get_by_label("Set id").fill("2")
        page.keyboard.press("Enter")
        await_reply(page)
        drag(page)
        await_reply(page)
    expect(page.get_by_label("Set id")).to_have_value("2")
    page.wait_for_timeout(LONG_MS)
    expect(answer(page)).to_contain_text("This set is led by")
    press(page, "Undo")
    expect(page.get_by_label("Set id")).to_have_value(first)
