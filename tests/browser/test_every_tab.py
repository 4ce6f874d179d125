"""Every tab and toggle of every page."""

import pytest
from playwright.sync_api import expect

from app.navigation import LEARN, WORK
from tests.browser.actions import settle

GROUPS = '[role="tablist"], [role="radiogroup"], [data-testid="stCheckbox"]'
CHOICES = '[role="tab"], button[role="radio"], label:has(input)'
ERRORS = '[data-testid="stException"], [data-testid="stAlertContentError"]'
LABELS = f"groups => groups.map(g => [...g.querySelectorAll(`{CHOICES}`)].map(c => c.innerText))"


def press_all(page, seen):
    """Each group's choices in the order shown. A page's lower groups depend on its upper ones,
    so they go first, while they are there.
    """
    groups = page.get_by_test_id("stMain").locator(GROUPS).filter(visible=True)

    def on_screen():
        return list(map(tuple, groups.evaluate_all(LABELS)))

    fresh = [labels for labels in dict.fromkeys(on_screen()) if labels not in seen]
    seen.update(fresh)
    for labels in reversed(fresh):
        is_toggle = len(labels) == 1
        # The first of several is chosen already, and so comes last. A toggle goes on and off.
        for place in [0, 0] if is_toggle else [*range(1, len(labels)), 0]:
            groups.nth(on_screen().index(labels)).locator(CHOICES).nth(place).click()
            settle(page)
            assert page.locator(ERRORS).all_inner_texts() == [], labels[place]
            press_all(page, seen)


@pytest.mark.parametrize("name", LEARN | WORK)
def test_no_tab_or_toggle_meets_an_error(page, server, name):
    page.goto(f"{server.url}/{name}" + ("?run=swissmetro-personal" if name in WORK else ""))
    expect(page.get_by_role("heading", name=(LEARN | WORK)[name], exact=True)).to_be_visible()
    settle(page)
    seen = set()
    press_all(page, seen)
    print(seen)
    assert any(len(labels) > 1 for labels in seen)
