"""A program written against a release keeps working. Add to interface.txt; never take from it."""

from pathlib import Path

from tests.promises.interface import offered

RELEASED = Path(__file__).with_name("interface.txt").read_text(encoding="utf-8").splitlines()


def test_every_released_name_argument_flag_and_route_is_still_there():
    assert sorted(set(RELEASED) - set(offered())) == []


def test_every_name_argument_flag_and_route_is_pinned():
    assert sorted(set(offered()) - set(RELEASED)) == []
