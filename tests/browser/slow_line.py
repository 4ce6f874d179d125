"""A server whose replies come when the test says so."""

from contextlib import contextmanager

from tests.browser.actions import settle

# While `window.held` is a list, the server's replies wait in it.
SLOW_LINE = """
const listen = WebSocket.prototype.addEventListener;
WebSocket.prototype.addEventListener = function (kind, hear, ...rest) {
  const later = (event) => (window.held ? window.held.push(() => hear(event)) : hear(event));
  return listen.call(this, kind, kind === "message" ? later : hear, ...rest);
};
"""


@contextmanager
def slow_replies(page):
    page.evaluate("window.held = []")
    yield
    page.evaluate("() => { const all = held; window.held = null; all.forEach((hear) => hear()); }")
    settle(page)


def await_reply(page, earlier=0):
    """Until the server has answered, though the page has not heard it."""
    count = -1
    page.wait_for_function(f"held.length > {earlier}")
    while count != (count := page.evaluate("held.length")):
        page.wait_for_timeout(500)
