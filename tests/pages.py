"""Pages drawn without a browser."""

import json

from streamlit.testing.v1 import AppTest

from sda_core import bundle

TABS = {
    # Its tabs depend on the model.
    "dimensions": ("view", []),
    "what_if": ("ask", ["Why", "Sweep", "Decoy map"]),
    "market": (
        "ask",
        [
            "Shares",
            "Segments",
            "Who gains",
            "Elasticities",
            "Willingness to pay",
            "Best price",
            "Compare",
        ],
    ),
}
FIRST_CLICK = {"what_if": "Copy", "market": "Add the rule"}


def visit(page, **address):
    app = AppTest.from_file(str(bundle.APP / "main.py"), default_timeout=120)
    app.switch_page(f"app_pages/{page}.py")
    app.query_params.update(address)
    app.run()
    assert not app.exception, (app.exception[0].stack_trace, app.exception[0].value)
    return app


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def said(app):
    """The page's words, without Markdown's escapes."""
    elements = (*app.markdown, *app.subheader, *app.info, *app.warning, *app.caption)
    return " ".join(own.value for own in elements).replace("\\", "").replace("\u2060", "")


def components(app):
    """The data that the page sends to each of its own components."""
    return [json.loads(own.proto.json or "{}") for own in app.get("bidi_component")]


def tour(page, run_id):
    """Make one edit, open each tab, and return all that was said on the way."""
    app, (key, tabs), words = visit(page, run=run_id), TABS[page], []
    if page in FIRST_CLICK:
        press(app, FIRST_CLICK[page])
    if not app.tabs:
        assert not tabs
        assert not app.error, app.error[0].value
        return said(app)
    for tab in tabs or [drawn.label for drawn in app.tabs]:
        app.session_state[key] = tab
        app.run()
        assert not app.exception, (tab, app.exception[0].stack_trace, app.exception[0].value)
        assert not app.error, (tab, app.error[0].value)
        assert next(drawn for drawn in app.tabs if drawn.label == tab).children
        words.append(said(app))
    return " ".join(words)
