import re

import pytest
from playwright.sync_api import expect

from tests.browser.actions import answer, go_to, press, settle


@pytest.fixture
def playground(page, classroom):
    page.goto(classroom.url)
    expect(answer(page)).to_contain_text("A takes 59%")
    expect(point(page, "C")).to_be_visible()
    settle(page)
    return page


def point(page, label):
    return page.locator(f'.point[data-label="{label}"]')


def centre(page, label):
    box = point(page, label).locator(".dot").bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def beyond_a(page):
    """$400 and five stars: as far past A as B is short of it."""
    (a_x, a_y), (b_x, b_y) = centre(page, "A"), centre(page, "B")
    return 2 * a_x - b_x, 2 * a_y - b_y


def shares(page):
    return page.get_by_role("region", name="Share of all choices").locator(".figure")


def test_shares_follow_a_drag_and_its_link_gives_the_same_scene(playground):
    page = playground
    expect(shares(page)).to_have_text(["49%", "35%", "16%"])
    goal = beyond_a(page)
    page.mouse.move(*centre(page, "C"))
    page.mouse.down()
    page.mouse.move(*goal, steps=12)
    # Still held: the numbers must not wait for the release.
    expect(answer(page)).to_contain_text("A takes 81%")
    expect(shares(page)).to_have_text(["68%", "16%", "16%"])
    expect(page.get_by_text("reference: $300, 4.00 stars")).to_be_visible()
    page.mouse.up()
    expect(page).to_have_url(re.compile("C_400_5"))

    link = page.url
    page.goto("about:blank")
    page.goto(link)
    expect(shares(page)).to_have_text(["68%", "16%", "16%"])
    expect(page.get_by_text("The arithmetic for C")).to_be_visible()
    press(page, "Reset")
    expect(point(page, "C")).to_have_accessible_name(re.compile(r"\$325, 3.75"))
    expect(page).not_to_have_url(re.compile("options"))


def test_a_malformed_link_gives_the_default_scene_and_a_notice(page, classroom):
    page.goto(f"{classroom.url}/?v=1&loss_aversion=1&options=A_300_4~B_oops")
    expect(answer(page)).to_contain_text("A takes 59%")
    settle(page)
    expect(page.get_by_text("That link is damaged")).to_be_visible()


def test_the_keyboard_the_back_button_a_double_click_and_the_table_edit_the_shelf(playground):
    page = playground
    point(page, "B").focus()
    for key in ("ArrowRight", "ArrowRight", "Shift+ArrowUp"):
        page.keyboard.press(key)
    expect(page).to_have_url(re.compile("B_210_3.25"))
    settle(page)
    press(page, "Add option")
    expect(shares(page)).to_have_count(4)
    page.go_back()
    expect(shares(page)).to_have_count(3)

    point(page, "C").focus()
    page.keyboard.press("Delete")
    expect(shares(page)).to_have_count(2)
    x, y = centre(page, "B")
    page.mouse.dblclick(x, y + 80)
    expect(point(page, "C")).to_have_accessible_name(re.compile(r"\$210"))

    page.get_by_text("Edit the options as a table").click()
    page.get_by_label("A's price").fill("455")
    page.keyboard.press("Enter")
    expect(point(page, "A")).to_have_accessible_name(re.compile(r"\$455, 4\."))


def test_a_finger_drags_an_option(playground):
    page = playground
    screen = page.context.new_cdp_session(page)
    screen.send("Emulation.setTouchEmulationEnabled", {"enabled": True})
    (x, y), (to_x, to_y) = centre(page, "C"), beyond_a(page)
    for kind, part in [("touchStart", 0), ("touchMove", 0.3), ("touchMove", 0.6), ("touchMove", 1)]:
        finger = {"x": x + part * (to_x - x), "y": y + part * (to_y - y)}
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [finger]})
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(page).to_have_url(re.compile("C_400_5"))
    expect(answer(page)).to_contain_text("A takes 81%")
    page.go_back()
    expect(answer(page)).to_contain_text("A takes 59%")


def test_a_scene_outlives_a_switch_of_pages_and_the_next_plane_still_drags(playground):
    page = playground
    point(page, "A").focus()
    page.keyboard.press("ArrowLeft")
    expect(page).to_have_url(re.compile("A_295_4"))
    go_to(page, "Context effects")
    page.get_by_text("Decoy map").click()
    expect(answer(page)).to_contain_text("from 50% to 81%")
    settle(page)
    point(page, "A").focus()
    page.keyboard.press("Shift+ArrowRight")
    expect(answer(page)).not_to_contain_text("from 50%")
    go_to(page, "Four principles")
    expect(point(page, "A")).to_have_accessible_name(re.compile(r"\$295"))
    expect(page).to_have_url(re.compile("A_295_4"))


def test_teaching_serves_only_the_lessons(page, classroom):
    page.goto(f"{classroom.url}/train?v=1&lesson=train")
    expect(answer(page)).to_contain_text("Fitted to 1,000 simulated choices")
    settle(page)
    links = page.get_by_test_id("stTopNavLink").filter(visible=True)
    assert set(links.all_inner_texts()) == {"Four principles", "Context effects", "Theory"}
    expect(page.get_by_test_id("stPageLink")).to_have_count(1)
    assert not classroom.workspace.exists()
