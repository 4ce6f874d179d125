"""The votes file."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from sda_core import SdaError
from sda_core.runs import votes as module
from sda_core.runs.votes import Votes
from sda_core.runs.votes_file import connect
from sda_core.teaching.poll.ready import READY

STUDY = READY["attraction"]


@pytest.fixture
def votes(tmp_path):
    with Votes(tmp_path / "votes.db") as opened:
        yield opened


def alter(path, statement):
    with closing(connect(path)) as db, db:
        db.execute(statement)


def test_a_device_has_one_ballot_and_its_first_vote_stands(votes):
    poll = votes.start(STUDY)

    def vote(attempt):
        number = votes.hand_out(poll, f"device {attempt % 10}").number
        return number, votes.cast(poll, f"device {attempt % 10}", "AB"[attempt // 10 % 2] * 4).picks

    with ThreadPoolExecutor(8) as pool:
        receipts = set(pool.map(vote, range(80)))
    assert receipts == {(ballot.number, ballot.picks) for ballot in votes.votes(poll)}
    assert votes.counts(poll) == (10, 10)


@pytest.mark.parametrize("picks", ["", "AAA", "AAAAA", "AAAF", "CCCC"])
def test_a_pick_must_be_on_its_menu(votes, picks):
    poll = votes.start(STUDY)
    votes.hand_out(poll, "phone")
    with pytest.raises(SdaError, match="Pick one option"):
        votes.cast(poll, "phone", picks)
    assert votes.cast(poll, "phone", "ABAB").picks == "ABAB"


def test_a_poll_opens_closes_and_once_revealed_stays_closed(votes):
    poll = votes.start(STUDY)
    votes.hand_out(poll, "slow")
    with pytest.raises(SdaError, match="is still open"):
        votes.start(READY["compromise"])
    votes.reveal(poll.id)
    assert [found.state for found in votes.polls()] == ["open"]
    votes.close(poll.id)
    with pytest.raises(SdaError, match="Voting has closed"):
        votes.cast(poll, "slow", "AAAA")
    with pytest.raises(SdaError, match="Voting has closed"):
        votes.hand_out(poll, "late")
    votes.open(poll.id)
    votes.cast(poll, "slow", "AAAA")
    votes.close(poll.id)
    votes.reveal(poll.id)
    with pytest.raises(SdaError, match="cannot open again"):
        votes.open(poll.id)
    assert votes.counts(poll) == (1, 1)


def test_a_deleted_poll_comes_back_whole_and_an_erased_one_leaves_no_trace(votes):
    poll = votes.start(STUDY.changed(title="To be forgotten"))
    votes.hand_out(poll, "phone")
    cast = votes.cast(poll, "phone", "ABBA")
    votes.erase(poll.id)
    votes.delete(poll.id)
    assert (votes.current(), votes.polls()) == (None, [])
    votes.restore(poll.id)
    assert (votes.current().state, votes.votes(poll)) == ("closed", [cast])
    votes.delete(poll.id)
    votes.erase(poll.id)
    stored = b"".join(path.read_bytes() for path in votes.path.parent.glob("votes.db*"))
    assert b"To be forgotten" not in stored
    assert b"ABBA" not in stored


def test_a_copy_of_the_one_file_has_every_vote_of_an_open_poll(votes, tmp_path):
    poll = votes.start(STUDY)
    votes.hand_out(poll, "phone")
    cast = votes.cast(poll, "phone", "ABBA")
    (tmp_path / "copy.db").write_bytes(votes.path.read_bytes())
    with Votes(tmp_path / "copy.db") as copy:
        assert copy.votes(copy.current()) == [cast]


def test_a_full_poll_and_a_full_file_say_so(votes, monkeypatch):
    monkeypatch.setattr(module, "MOST_BALLOTS", 1)
    monkeypatch.setattr(module, "MOST_POLLS", 1)
    poll = votes.start(STUDY)
    first = votes.hand_out(poll, "first")
    with pytest.raises(SdaError, match="This poll is full"):
        votes.hand_out(poll, "second")
    with pytest.raises(SdaError, match="Start another file"):
        votes.add(STUDY)
    assert votes.hand_out(poll, "first") == first


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda path: path.write_text("name,mark\n" * 50), "not a database"),
        (lambda path: alter(path, "CREATE TABLE marks (name)"), "is not a votes file"),
    ],
)
def test_somebody_elses_file_is_refused_and_left_as_it_was(tmp_path, make, words):
    make(path := tmp_path / "marks")
    before = path.read_bytes()
    with pytest.raises(SdaError, match=words):
        Votes(path)
    assert path.read_bytes() == before


def test_a_newer_or_damaged_file_is_named(votes):
    votes.start(STUDY)
    alter(votes.path, "UPDATE polls SET study = '{'")
    with pytest.raises(SdaError, match=r"votes\.db.*damaged"):
        votes.current()
    alter(votes.path, "PRAGMA user_version = 3")
    with pytest.raises(SdaError, match="votes format 3, from a newer release"):
        Votes(votes.path)
