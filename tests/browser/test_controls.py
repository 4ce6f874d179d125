"""Controls do what they say, and leave alone what they do not."""

import json
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from tests.browser.actions import answer, choose, press, settle, unfold


def address(page):
    return dict(parse_qsl(urlsplit(page.url).query))


def enter(page, label, text):
    page.get_by_label(label, exact=True).fill(text)
    page.keyboard.press("Enter")
    settle(page)


def test_a_choice_outlives_a_change_of_its_label(page, classroom):
    page.goto(f"{classroom.url}/?v=2&reference=zero")
    unfold(page, "Use your own products")
    enter(page, "Price: unit", "€")
    enter(page, "A's name", "Ours")
    expect(answer(page)).to_contain_text("Ours")
    assert address(page)["reference"] == "zero"
    expect(page.get_by_role("combobox", name="Reference point")).to_have_value(
        "Fixed at €300, 3 stars"
    )
    expect(page.get_by_test_id("stAlertContentError")).to_have_count(0)


def test_a_unit_cost_is_cleared(page, classroom):
    page.goto(f"{classroom.url}/?v=2&store={json.dumps({'costs': {'A': 100}})}")
    unfold(page, "Use your own products")
    cost = page.get_by_label("A's unit cost", exact=True)
    expect(cost).to_have_value("100")
    enter(page, "A's unit cost", "120")
    assert json.loads(address(page)["store"]) == {"costs": {"A": 120}}
    enter(page, "A's unit cost", "")
    expect(cost).to_have_value("")
    assert "store" not in address(page)


def test_escape_from_a_new_comparison_leaves_the_data_as_it_was(page, server):
    page.goto(f"{server.url}/compare?dataset=swissmetro")
    before = answer(page).inner_text()
    press(page, "New comparison")
    choose(page, "Data", "Electricity")
    page.get_by_role("dialog").get_by_text("Results appear as they come").click()
    page.keyboard.press("Escape")
    expect(page.get_by_role("dialog")).to_have_count(0)
    settle(page)
    assert (address(page)["dataset"], answer(page).inner_text()) == ("swissmetro", before)


def test_theorem_1s_menus_keep_their_size_on_a_phone(phone, classroom):
    page = phone()
    page.goto(f"{classroom.url}/theory?v=2&lesson=regions")
    menus = page.locator(".menus > div:has(b)")
    expect(menus).to_have_count(57)
    boxes = menus.evaluate_all("all => all.map(own => own.getBoundingClientRect().toJSON())")
    assert all(box["width"] >= 14 and box["right"] <= 390 for box in boxes)
    # The best single score is right on 43 of them, and the aggregator on all.
    expect(page.locator(".menus").get_by_text("✕")).to_have_count(57 - 43)
