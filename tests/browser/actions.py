"""What a user does on any page."""

from playwright.sync_api import expect


def settle(page):
    """Wait for the script to finish its rerun."""
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def go_to(page, title):
    page.get_by_test_id("stTopNavLink").filter(has_text=title, visible=True).first.click()
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    settle(page)


def press(page, name):
    page.get_by_role("button", name=name).first.click()
    settle(page)


def select(page, label, option):
    page.get_by_role("combobox", name=label).first.click()
    page.keyboard.type(option)
    page.get_by_role("option", name=option).first.click()
    page.keyboard.press("Escape")
    settle(page)


def answer(page):
    return page.locator(".st-key-answer")
