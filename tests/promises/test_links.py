"""A version 1 link shows the shares that its release showed."""

import json
from pathlib import Path

import pytest

from tests.promises.links import shares_at

SHOWN = json.loads((Path(__file__).parent / "v1" / "links.json").read_text(encoding="utf-8"))


@pytest.mark.parametrize("link", SHOWN)
def test_a_link_gives_the_same_shares(link):
    found = shares_at(link)
    assert found.keys() == SHOWN[link].keys()
    for title, shares in SHOWN[link].items():
        assert found[title] == pytest.approx(shares, abs=1e-3)
