"""The shares that a lesson link shows, by the title of each group of bars."""

import json
from urllib.parse import parse_qsl

from tests.pages import visit

TITLES = ("Share of all choices", "Real people", "The best MNL", "Set-dependent")


def shares_at(link):
    page, query = link.removeprefix("/").split("?")
    app = visit(page or "principles", **dict(parse_qsl(query)))
    assert not app.warning
    found = {}

    def look(node):
        if isinstance(node, dict) and node.get("title", "").startswith(TITLES):
            found[node["title"]] = [x["fraction"] for bar in node["bars"] for x in bar["pieces"]]
        elif isinstance(node, dict | list):
            for child in node.values() if isinstance(node, dict) else node:
                look(child)

    look([json.loads(drawn.proto.json) for drawn in app.get("bidi_component")])
    return found
