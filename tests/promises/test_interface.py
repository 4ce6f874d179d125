"""The names that a release's manual shows keep working. `names.txt` has them, by their owner."""

from pathlib import Path

from tests.promises.interface import offered


def test_every_name_that_the_manual_showed_is_still_there():
    today, gone = dict(offered()), []
    for line in Path(__file__).with_name("names.txt").read_text(encoding="utf-8").splitlines():
        owner, names = line.split(":")
        has = today[owner]
        gone += [f"{owner} {name}" for name in names.split() if name not in has]
    assert gone == []
