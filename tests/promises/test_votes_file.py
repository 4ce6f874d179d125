"""A votes file of each version opens, with the same votes. The fixtures are never remade."""

import shutil
from pathlib import Path

from sda_core.runs.votes import Votes
from sda_core.teaching.poll.ballots import votes_table


def test_version_1(tmp_path):
    with Votes(Path(shutil.copy(Path(__file__).with_name("votes-1.db"), tmp_path))) as votes:
        poll = votes.current()
        table = votes_table(poll.study, votes.votes(poll))
        assert (poll.study.title, poll.state, votes.counts(poll)) == (
            "Subscriptions",
            "closed",
            (3, 2),
        )
    prices = table[table["chosen"] == 1].groupby("participant")["Price ($)"].sum()
    assert prices.to_dict() == {1: 125 + 85 + 45 + 28, 2: 59 + 40 + 21 + 13}


def test_version_2(tmp_path):
    with Votes(Path(shutil.copy(Path(__file__).with_name("votes-2.db"), tmp_path))) as votes:
        poll = votes.current()
        cast = {ballot.number: ballot.picks for ballot in votes.votes(poll)}
        assert (poll.state, votes.counts(poll), cast) == ("closed", (3, 2), {1: "ABBA", 3: "BBAB"})
