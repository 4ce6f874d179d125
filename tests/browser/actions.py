"""What a user does on any page."""

from playwright.sync_api import expect

from benchmarks.browsing import nav_link


def settle(page):
    """Wait for the script to finish its rerun."""
    page.wait_for_timeout(300)
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def visit(page, server, path):
    page.goto(f"{server.url}/{path}")
    expect(page.get_by_role("heading", level=1)).to_be_visible()
    settle(page)
    return page


def go_to(page, title):
    nav_link(page, title).click()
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


def unfold(page, title):
    """A list that is opened while its expander is still moving can be lost."""
    page.get_by_text(title).click()
    page.wait_for_function("document.getAnimations().length == 0")
    settle(page)


def choose_model(page, title):
    unfold(page, "Another model")
    select(page, "Model", title)


def choose(page, label, option):
    """Without the Escape that would clear an optional box again."""
    page.get_by_role("combobox", name=label).first.click()
    page.keyboard.type(option)
    page.get_by_role("option", name=option).first.click()
    settle(page)


def upload(page, name, text):
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator("input[type=file]").set_input_files(file)
    expect(page.get_by_text("File options")).to_be_visible()
    settle(page)


def answer(page):
    return page.locator(".st-key-answer")


def type_in_cell(page, row, across, text):
    """Edit the first table's cell that lies `across` arrow presses from the start of a row."""
    page.get_by_test_id("stDataFrame").first.click(position={"x": 30, "y": 50 + 33 * row})
    page.wait_for_timeout(200)
    for key in ["ArrowRight"] * across + ["Enter"]:
        page.keyboard.press(key, delay=60)
    box = page.locator("#portal").locator("input, textarea")
    box.press("ControlOrMeta+a")
    box.press("Delete")
    box.press_sequentially(text, delay=30)
    # The table commits what it has drawn, which lags behind the keys on a busy machine.
    page.wait_for_timeout(200)
    box.press("Enter")
    settle(page)


def shares(page):
    """The "after" column of the share bars, by option."""
    page.locator(".shares").wait_for()
    rows = (row.split("\t") for row in page.locator(".shares tr").all_inner_texts()[1:])
    return {row[0].strip(): row[3].strip() for row in rows}
